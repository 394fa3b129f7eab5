import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from estrella import InputError
from estrella.graph.readers import from_edges, from_networkx, from_scipy, read

EDGES = [(2, 0, 1), (0, 1, 1)]
ROWS = [[5, 6], [1, 2], [3, 4]]
"""The coordinates of the nodes 2, 0 and 1."""
FRAME = pd.DataFrame({"y": [2, 4, 6], "x": [1, 3, 5]})


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx(arcs, kind):
    graph = kind()
    graph.add_node("alone")
    graph.add_weighted_edges_from([(1, (2,), 3), (1, (2,), 2), ((2,), 1, 5), (1, 1, 0)])
    edges = from_networkx(graph)
    assert edges.nodes == ["alone", 1, (2,)]
    assert arcs(edges) == set(graph.to_directed().edges(data="weight"))
    assert set(from_networkx(graph, weight=None).costs) == {1}


def test_a_weight_function_is_called_as_networkx_calls_it(arcs):
    def climb(u, v, data):
        return None if v == 0 else max(v - u, 0)

    assert arcs(from_networkx(nx.path_graph(3), weight=climb)) == {
        (0, 1, 1),
        (1, 2, 1),
        (2, 1, 0),
    }
    graph = nx.MultiGraph([(0, 1, {"km": 2}), (0, 1, {"km": 3})])
    edges = from_networkx(graph, weight=lambda u, v, keyed: keyed[1]["km"])
    assert (arcs(edges), edges.directed) == ({(0, 1, 3), (1, 0, 3)}, False)


def test_a_missing_weight_is_refused():
    graph = nx.Graph([(1, 2, {"length": 1, "toll": 2}), (2, 3, {"length": 1})])
    with pytest.raises(InputError, match="'length', 'toll'; did you mean 'length'"):
        from_networkx(graph, weight="lenght")
    with pytest.raises(InputError, match="from 2 to 3 has no 'toll'"):
        from_networkx(graph, weight="toll")


@pytest.mark.parametrize(
    ("attributes", "crs", "row"),
    [
        ({"x": 1, "y": 2}, None, [1, 2]),
        ({"x": 1, "y": 2, "lon": 3, "lat": 4}, "EPSG:32631", [1, 2]),
        ({"x": "1", "y": "2"}, "epsg:4326", [2, 1]),
        ({"lon": 1, "lat": 2}, None, [2, 1]),
        ({"pos": (1, 2, 3)}, None, [1, 2, 3]),
        ({"pos": "noun"}, None, None),
    ],
)
def test_networkx_nodes_bring_their_coordinates(attributes, crs, row):
    graph = nx.Graph(crs=crs)
    graph.add_node("a", **attributes)
    rows = from_networkx(graph).coordinates
    assert (None if rows is None else rows[0].tolist()) == row


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "lil"])
def test_a_stored_zero_is_an_edge(arcs, form):
    matrix = sparse.coo_array((np.uint8([0, 200]), ([0, 1], [1, 2])), shape=(4, 4))
    edges = from_scipy(matrix.asformat(form))
    assert (len(edges.nodes), edges.costs.dtype) == (4, np.int64)
    assert arcs(edges) == {(0, 1, 0), (1, 2, 200)}


def test_padding_is_no_edge(arcs):
    matrix = sparse.bsr_array([[0, 3], [0, 0]], blocksize=(2, 2))
    assert arcs(from_scipy(matrix)) == {(0, 1, 3)}


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.eye(2), "csr_array makes one"),
        (sparse.csr_array((2, 3)), "must be square"),
        (sparse.csr_array([[0, -1], [0, 0]]), "from 0 to 1 must be a number.*not -1"),
        (sparse.csr_array([[0, 1j], [0, 0]]), "must be a number"),
    ],
)
def test_bad_matrices(matrix, message):
    with pytest.raises(InputError, match=message):
        from_scipy(matrix)


@pytest.mark.parametrize(
    "coordinates",
    [
        {0: (1, 2), 1: [3, 4], 2: np.array([5, 6]), 9: (0, 0)},
        np.array([[1, 2], [3, 4], [5, 6]]),
        FRAME,
        FRAME.assign(name="n", id=[0, 1, 2]),
        FRAME.assign(size=1).rename_axis("osmid"),
    ],
)
def test_every_form_of_coordinates(coordinates):
    assert from_edges(EDGES, coordinates=coordinates).coordinates.tolist() == ROWS


def test_ids_in_files_match_integers(write):
    points = write("nodes.csv", "0,1,2\n1,3,4\n2,5,6")
    assert from_edges(EDGES, coordinates=points).coordinates.tolist() == ROWS
    roads = write("roads.csv", "2,0,1\n0,1,1")
    assert read(roads, coordinates=FRAME).coordinates.tolist() == ROWS
    assert read(roads, coordinates=ROWS).coordinates.tolist() == ROWS


def test_degrees_are_held_latitude_first():
    named = from_edges(
        EDGES, coordinates=FRAME.rename(columns={"y": "Lat", "x": "Lng"})
    )
    told = from_edges(EDGES, coordinates=FRAME, geographic=True)
    pairs = from_edges(EDGES, coordinates=FRAME.to_numpy(), geographic=True)
    for edges in named, told, pairs:
        assert (edges.coordinates[0].tolist(), edges.geographic) == ([6, 5], True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"coordinates": {0: (1, 2), 2: (1, 2)}}, "no coordinates for 1"),
        ({"coordinates": [(1, 2), (1, np.nan), (1, 2)]}, "no coordinates for 1"),
        ({"coordinates": [(1, 2)]}, "but there are 3 nodes"),
        ({"coordinates": {0: 1, 1: 2, 2: 3}}, "two or three numbers"),
        ({"coordinates": FRAME.assign(id=[0, 1, 1])}, "puts 1 in two places"),
        ({"coordinates": FRAME * 20, "geographic": True}, "not a latitude"),
        ({"geographic": True}, "needs coordinates"),
    ],
)
def test_bad_coordinates(options, message):
    with pytest.raises(InputError, match=message):
        from_edges(EDGES, **options)


def test_repeated_narrow_entries_add_up_without_wrapping():
    costs = np.array([200, 100], np.uint8)
    matrix = sparse.coo_array((costs, ([0, 0], [1, 1])), shape=(2, 2))
    assert from_scipy(matrix).costs.tolist() == [300]
