"""Files as editors, servers and clipping tools write them, and files that are bad."""

import gzip
import subprocess
import sys
from pathlib import Path

import osmium
import pytest

import estrella as es
from tests.roads.maps import write_osm

VILLAGE = Path("examples/village.osm")
ENDS = (42.5, 1.501), (42.502, 1.504)
STREET = {"highway": "residential"}


def test_pbf_and_gzip_read_as_xml_does(tmp_path, village):
    with osmium.SimpleWriter(tmp_path / "v.osm.pbf") as writer:
        osmium.apply(VILLAGE, writer)
    (tmp_path / "v.OSM.gz").write_bytes(gzip.compress(VILLAGE.read_bytes()))
    for file in tmp_path.iterdir():
        assert es.RoadMap.read(file).route(*ENDS).path == village.route(*ENDS).path


def test_ways_may_come_first_and_nodes_in_any_order(tmp_path, village):
    lines = VILLAGE.read_text().splitlines()
    nodes = [line for line in lines if "<node" in line]
    others = [line for line in lines if line not in nodes]
    file = tmp_path / "v.osm"
    file.write_text("\n".join(others[:-1] + nodes[::-1] + others[-1:]))
    assert es.RoadMap.read(file).route(*ENDS).path == village.route(*ENDS).path


def test_negative_and_huge_ids_and_all_seven_decimals(tmp_path):
    places = [(-33.8688197, 151.2092955), (-33.8690001, 151.2099999), (-33.87, 151.21)]
    nodes = {i: (*place, {}) for i, place in zip([-1, 1, 2**40], places, strict=True)}
    ways = {-7: ([-1, 1, 1, 2**40, -9], STREET), 8: ([1], STREET), 9: ([], STREET)}
    roads = es.RoadMap.read(write_osm(tmp_path / "new.osm", nodes, ways))
    assert roads.route(places[0], places[-1]).path == places
    assert roads.update([(-7, 2)]) == [(-7, 1)]


def test_a_way_is_split_at_a_missing_node(sketch):
    town = sketch("ab cd", "abzcd")
    assert [town.route(ends) for ends in ("ab", "cd", "ad")] == ["ab", "cd", ""]


def test_a_deleted_way_is_no_road(tmp_path):
    file = tmp_path / "v.osm"
    file.write_text(VILLAGE.read_text().replace('id="12"', 'id="12" visible="false"'))
    assert "Mill Lane" not in es.RoadMap.read(file).route(*ENDS).streets


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.osm", None, "no file"),
        ("a.csv", "a,b,1", "not a saved map"),
        ("a.osm", "", "not OpenStreetMap data"),
        ("a.osm.pbf", "<html>Not found</html>", "not OpenStreetMap data"),
        ("a.osm", VILLAGE.read_text()[:500], "not OpenStreetMap data"),
        ("a.osm", VILLAGE.read_text().replace("42.502", "42,502"), "42,502|,502"),
        ("a.osm", '<osm version="0.6"/>', "no road that the car profile"),
        ("a.osm", VILLAGE.read_text().replace('ref="', 'ref="9'), "none of the nodes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file(tmp_path, name, text, message):
    if text is not None:
        (tmp_path / name).write_text(text)
    with pytest.raises(es.InputError, match=message):
        es.RoadMap.read(tmp_path / name)


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "osmium", None)
    with pytest.raises(es.InputError, match=r"pip install osmium$"):
        es.RoadMap.read(VILLAGE)


def test_libraries_are_loaded_only_when_needed():
    script = f"""
import sys, estrella.roads, estrella as es
assert not {{"numpy", "scipy", "numba", "osmium"}} & set(sys.modules)
assert es.RoadMap.read("{VILLAGE.as_posix()}").route(*{ENDS})
assert not {{"numba", "PIL"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
