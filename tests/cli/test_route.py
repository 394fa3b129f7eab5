import json
import subprocess
import sys
from pathlib import Path

import pytest

import estrella as es
from estrella.cli import kept

GR = {
    "g.gr": "p sp 3 3\na 1 2 5\na 2 3 6\na 1 3 20\n",
    "g.co": "c lon lat\np aux sp co 3\nv 1 0 0\nv 2 1000000 0\nv 3 1000000 2000000\n",
}
OSM = {
    "town.osm": """<osm version="0.6">
    <node id="1" lat="-33" lon="-70"/><node id="2" lat="-33.01" lon="-70"/>
    <node id="3" lat="-33.02" lon="-70"/>
    <way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/>
      <tag k="name" v="Alameda"/><tag k="oneway" v="yes"/></way>
    <way id="2"><nd ref="2"/><nd ref="3"/><tag k="highway" v="primary"/>
      <tag k="name" v="Ñuble"/></way></osm>"""
}
SOUTH = "route town.osm -33,-70 -33.02,-70"
METRES = pytest.approx(2224, abs=10)


@pytest.fixture
def reads(monkeypatch, tmp_path):
    """Keep every map, however small, and list the names of the files that are read."""
    monkeypatch.setattr(kept, "folder", lambda: tmp_path / "maps")
    monkeypatch.setattr(kept, "LEAST_BYTES", 0)
    names, read = [], es.Graph.read

    def spy(path, **options):
        names.append(Path(path).suffix)
        return read(path, **options)

    monkeypatch.setattr(es.Graph, "read", spy)
    return names


def test_dimacs_nodes_are_integers(estrella):
    assert estrella("route g.gr 1 3", GR).out.startswith("1 -> 2 -> 3\n")
    files = {"q": "1 3\n3,1", "h.csv": "1,11\n2,6\n3,0"}
    run = estrella("route g.gr --file q --json", files)
    assert [record["path"] for record in run.records] == [[1, 2, 3], []]
    assert estrella("route g.gr 1 3 --estimates h.csv --json").records[0]["cost"] == 11


def test_a_geographic_graph_is_exported(estrella):
    assert estrella("route g.gr 1 3 --output r.geojson", GR).status == 0
    (feature,) = json.loads(Path("r.geojson").read_text())["features"]
    assert feature["geometry"]["coordinates"] == [[0, 0], [1, 0], [1, 2]]
    run = estrella("route g.gr 3 1 --output none.gpx")
    assert (run.status, Path("none.gpx").exists()) == (1, False)


def test_roads_in_words_and_in_json(estrella):
    out = estrella(SOUTH, OSM).out
    assert out.startswith("  Alameda\n  Ñuble\n2.22 km in ")
    for options in "", "--algorithm idastar":
        (record,) = estrella(f"{SOUTH} --json {options}").records
        assert (record["metres"], record["streets"]) == (METRES, ["Alameda", "Ñuble"])
        assert record["seconds"] == record["cost"]
        assert record["path"] == [[-33, -70], [-33.01, -70], [-33.02, -70]]
    assert estrella(f"{SOUTH} --by distance --json").records[0]["cost"] == METRES


def test_a_file_of_road_queries(estrella):
    queries = "-33,-70 -33.02,-70\n-33.02;-70;-33;-70\n-33,-70\n"
    line = "route town.osm --file q --json --profile foot --output r.gpx"
    run = estrella(line, OSM | {"q": queries})
    assert [record["metres"] for record in run.records] == [METRES, METRES]
    assert "line 3: A query is lat,lon lat,lon" in run.err
    assert Path("r.gpx").read_text().count("<trk>") == 2


def test_saved_maps_of_both_kinds(estrella):
    expected = estrella(f"{SOUTH} --json", OSM).records[0]["cost"]
    es.RoadMap.read("town.osm").save("town")
    es.Graph.from_edges([(-1, 2.5, 7)]).save("graph")
    assert (
        estrella("route town -33,-70 -33.02,-70 --json").records[0]["cost"] == expected
    )
    assert estrella("route graph -1 2.5").out.startswith("-1 -> 2.5\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("route town.osm Alameda -33,-70", "is lat,lon"),
        ("route town.osm -70,-33 -33,-70", "swapped"),
        ("route town.osm nan,0 -33,-70", "nan"),
        ("route town.osm -33,-70.001 -33,-70 --snap-limit 10", "snap"),
        ("route g.gr 1 3 --snap-limit 10", "--snap-limit does not apply"),
        (f"{SOUTH} --profile boat", "car, bike, foot"),
        (f"{SOUTH} --weight-column km", "--weight-column does not apply"),
        (f"{SOUTH} --output r.kml", "must end in one of"),
        ("route g.gr 1 3 --by time", "--by does not apply"),
        ("route g.gr 1 9", "no node"),
        ("route roads.csv Arad Sibiu --output r.gpx", "give --coordinates"),
        ("route roads.csv Arad Sibiu --coordinates g.co", "no coordinates for 'Arad'"),
    ],
)
def test_bad_input_gets_one_line(estrella, line, message):
    run = estrella(line, OSM | GR)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_a_kept_map_follows_the_content_and_the_options(estrella, reads):
    def cost(line, files=None):
        return estrella(f"route g.gr {line} --json", files).records[0]["cost"]

    assert (cost("1 3", GR), cost("3 1")) == (11, None)
    assert cost("3 1 --undirected") == 11
    assert cost("1 3", {"g.gr": GR["g.gr"].replace("20", "10")}) == 10
    assert cost("1 3", {"g.co": GR["g.co"].replace("2000", "3000")}) == 10
    assert cost("1 3", GR) == 11
    assert reads == [".gr", ".map", ".gr", ".gr", ".gr", ".map"]


def test_a_map_is_prepared_once(estrella, reads):
    assert "Preparing" in estrella("route g.gr 1 3 --prepare", GR).err
    run = estrella("route g.gr 1 3 --prepare --json")
    assert "Preparing" not in run.err
    assert (run.records[0]["cost"], reads) == (11, [".gr", ".map"])


@pytest.mark.parametrize("size", [0, 20, -1])
def test_a_damaged_map_is_read_again(estrella, reads, size):
    estrella("route g.gr 1 3", GR)
    (entry,) = kept.folder().iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:size])
    assert estrella("route g.gr 1 3 --json").records[0]["cost"] == 11
    assert entry.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_only_time(estrella, reads):
    kept.folder().write_text("a file, where the folder should be")
    run = estrella("route g.gr 1 3 --json", GR)
    assert (run.status, run.records[0]["cost"]) == (0, 11)
    assert "cannot be kept" in run.err


def test_only_the_latest_maps_are_kept(estrella, reads, monkeypatch):
    monkeypatch.setattr(kept, "MOST_MAPS", 2)
    for option in "", "--directed", "--undirected":
        estrella(f"route g.gr 1 3 {option}", GR)
    assert len(list(kept.folder().iterdir())) == 2


def test_a_small_graph_is_not_kept_and_imports_nothing_heavy(estrella, monkeypatch):
    monkeypatch.setenv("ESTRELLA_CACHE", "cache")
    command = [sys.executable, "-X", "importtime", "-m", "estrella", "route"]
    command += ["roads.csv", "Arad", "Sibiu"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert not imported & {"numba", "scipy"}
    assert not Path("cache").exists()
