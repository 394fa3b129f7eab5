import random

import networkx as nx
import numpy as np
import pytest

from estrella import Graph, InputError
from estrella.graph.readers import read

GR = "c roads\np sp 4 3\na 1 2 7\nc late\n\na  2\t3 0\na 1 2 9007199254740993\n"
CO = "p aux sp co 4\nv 2 3000000 4000000\nv 1 -1000000 2000000\nv 3 0 0\nv 4 0 0\n"
KEY = '<key id="w" for="edge" attr.name="length" attr.type="string"/>'
EDGE = '<edge source="a" target="b"><data key="w">{}</data></edge>'


def graphml(body, keys=KEY, default="directed"):
    return f'<graphml>{keys}<graph edgedefault="{default}">\n{body}</graph></graphml>'


@pytest.mark.parametrize("name", ["g.gr", "g.GR.gz"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_dimacs(write, arcs, name, newline):
    edges = read(write(name, GR.replace("\n", newline)))
    assert list(edges.nodes) == [1, 2, 3, 4]
    assert arcs(edges) == {(1, 2, 7), (2, 3, 0), (1, 2, 2**53 + 1)}
    assert edges.coordinates is None


def test_dimacs_with_decimals_or_no_arcs(write, arcs):
    assert arcs(read(write("g.gr", "p sp 2 1\na 1 2 2.5"))) == {(1, 2, 2.5)}
    assert arcs(read(write("g.gr", "p sp 2 0\n"))) == set()


def test_bad_coordinates_beside_a_graph_only_warn(write):
    write("g.co", CO[:-8])
    with pytest.warns(UserWarning, match="no coordinates.*g.co has 3 lines"):
        assert read(write("g.gr", GR)).coordinates is None


def test_dimacs_finds_its_coordinates(write):
    path = write("g.gr", GR)
    write("g.co.gz", "c London\n" + CO)
    plane = read(path)
    assert (plane.coordinates[0].tolist(), plane.geographic) == ([-1e6, 2e6], False)
    globe = read(path, coordinates=write("other.co", "c v id lon lat\n" + CO))
    assert (globe.coordinates[0].tolist(), globe.geographic) == ([2, -1], True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p sp 1000000000 1\na 1 2 3", "claims 1,000,000,000 nodes for 1 arc"),
        ("p sp 1000000000 1000000000\na 1 2 3", "has 1 line of the form"),
        (GR + "a 1 2 3", "problem line says 3"),
        (GR.replace("3 0", "5 0"), "line 6: there is no node 5"),
        (GR.replace("a 1 2 7", "a 0 2 7"), "line 3: there is no node 0"),
        (GR.replace("7\n", "-7\n"), "line 3: the cost must be a number, 0 or more"),
        (GR.replace("3 0", "3"), "line 6: .* is not of the form 'a FROM TO COST'"),
        (GR.replace("3 0", "3 nan"), "line 6"),
        (GR.replace("3 0", "3.5 0"), "line 6"),
        (GR.replace("3 0", "3 " + "9" * 20), "at most 18 digits"),
        (GR.replace("a 1 2 7", "e 1 2 7"), "line 3"),
        (GR.replace("p sp", "p edge"), "does not begin with a line 'p sp NODES ARCS'"),
        ("", "does not begin"),
    ],
)
def test_bad_dimacs(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("g.gr", text))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_graphml_gives_back_what_networkx_wrote(tmp_path, arcs, kind):
    rng, graph = random.Random(1), kind()
    names = [f"<{i}> & é" for i in range(12)]
    graph.add_nodes_from((name, {"x": i, "y": 0.5}) for i, name in enumerate(names))
    for _ in range(40):
        cost = rng.choice([1, 2.5, 1e-7, 0])
        graph.add_edge(*rng.choices(names[:-1], k=2), time=cost, length=9, name="x")
    nx.write_graphml(graph, tmp_path / "g.graphml.gz")
    edges = read(tmp_path / "g.graphml.gz", weight="time")
    assert edges.nodes == names
    assert arcs(edges) == set(graph.to_directed().edges(data="time"))
    assert edges.coordinates.tolist() == [[i, 0.5] for i in range(12)]
    with pytest.raises(InputError, match=r"which column is the weight.*'length'"):
        read(tmp_path / "g.graphml.gz")
    with pytest.raises(InputError, match="did you mean 'time'"):
        read(tmp_path / "g.graphml.gz", weight="tme")


def test_graphml_defaults_directions_and_nesting(write, arcs):
    keys = """<key id="cost"><default> 4 </default></key><key id="c" attr.name="crs"
        for="graph"/><key id="x" for="node"/><key id="y" for="node"/>"""
    body = """<edge source="a" target="b"/><data key="c">EPSG:4326</data>
        <node id="a"><data key="x">2.5</data><data key="y">48</data>
          <data key="cost">1</data>
          <graph edgedefault="directed"><node id="c"/><edge source="c" target="a"/>
          </graph>
        </node>
        <edge source="b" target="c" directed="true"><data key="cost">7</data></edge>"""
    edges = read(write("g.graphml", graphml(body, keys, "undirected")))
    assert arcs(edges) == {("a", "b", 4), ("b", "a", 4), ("c", "a", 4), ("b", "c", 7)}
    assert (edges.coordinates[0].tolist(), edges.geographic) == ([48, 2.5], True)
    assert np.isnan(edges.coordinates[1:]).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE g [<!ENTITY e "1">]>' + graphml(EDGE.format("&e;")), "entities"),
        (graphml(EDGE.format(1))[:-12], "line 2: this is not valid XML"),
        (graphml(EDGE.format("[1, 2]")), r"line 2: '\[1, 2\]' is not a number"),
        (graphml(EDGE.format(-1)), "line 2: the cost must be a number, 0 or more"),
        (graphml('<edge source="a" target="b"/>'), "line 2: the edge has no 'length'"),
        (graphml('<edge source="a"/>'), "lacks its attribute 'target'"),
        (graphml("<hyperedge/>"), "hyperedge"),
        (graphml("</graph><graph>"), "second graph"),
        (graphml(EDGE.format(1), keys=""), "no column for the weight"),
        ('<?xml version="1.0" encoding="shift_jis"?><graphml/>', "save it again"),
        ("<html/>", "no GraphML nodes"),
    ],
)
def test_bad_graphml(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("g.graphml", text))


def test_a_keyword_or_file_of_another_format_is_refused(write):
    with pytest.raises(InputError, match="no weight column"):
        read(write("g.gr", GR), weight="km")
    with pytest.raises(InputError, match=r"RoadMap\.read"):
        read("town.osm.pbf")
    with pytest.raises(InputError, match="Expected the path of a file"):
        Graph.read([(1, 2, 3)])
