import math
import random
from collections import defaultdict
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import estrella as es
from estrella.graph.edges import read_estimates

LINE = es.Graph.from_edges([("Arad", "Sibiu", 1), ("Sibiu", "Iași", 2)])


class Frame(dict):
    """The part of a data frame that `from_edges` uses."""

    @property
    def columns(self):
        return list(self)


@pytest.mark.parametrize("directed", [True, False])
def test_routes_and_distances_agree_with_networkx(directed):
    rng = random.Random(1)
    for _ in range(60):
        edges = [
            (rng.randrange(9), rng.randrange(9), rng.choice([0, 1, 2, 7, 0.5]))
            for _ in range(rng.randint(1, 20))
        ]
        graph = es.Graph.from_edges(iter(edges), directed=directed)
        oracle = nx.MultiDiGraph() if directed else nx.MultiGraph()
        oracle.add_weighted_edges_from(edges)
        node = rng.choice(list(oracle))
        costs = nx.shortest_path_length(oracle, source=node, weight="weight")
        assert dict(graph.distances(start=node)) == costs
        assert dict(graph.distances(goal=node)) == dict(
            nx.shortest_path_length(oracle, target=node, weight="weight")
        )
        for goal in oracle:
            result = graph.route(node, goal)
            assert result.cost == costs.get(goal, math.inf)
            if result:
                assert result.optimal
                assert nx.path_weight(oracle, result.path, "weight") == result.cost


def test_any_hashable_is_a_node_and_costs_stay_exact():
    graph = es.Graph.from_edges(
        [(None, 0, 2**70), (0, (), np.uint8(200)), ((), "", Fraction(1, 3))]
    )
    result = graph.route("", None)
    assert result.path == ["", (), 0, None]
    assert result.cost == 2**70 + 200 + Fraction(1, 3)


def test_an_infinite_edge_is_closed():
    assert es.Graph.from_edges([(1, 2, math.inf)]).route(1, 2).status == "no_solution"


def test_arrays_and_frames():
    frame = Frame(cost=np.array([0.5, 2]), id=[7, 8], target=[2, 3], source=[1, 2])
    assert es.Graph.from_edges(frame).route(1, 3).cost == 2.5
    assert es.Graph.from_edges(frame, weight="id").route(1, 3).cost == 15
    assert es.Graph.from_edges(np.array([[1, 2, 5]])).route(2, 1).path == [2, 1]


def test_route_takes_goals_estimates_and_limits():
    assert LINE.route("Arad", goals=iter(["Iași", "Sibiu"])).cost == 1
    assert LINE.route("Arad", "Ias\u0326i", heuristic=defaultdict(int)).cost == 3
    assert LINE.route("Arad", "Iași", max_cost=2).status == "no_solution"
    assert dict(LINE.distances("Arad", max_cost=1)) == {"Arad": 0, "Sibiu": 1}


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ([(1, 2, -1)], {}, "edge from 1 to 2 must be a number, 0 or more"),
        ([(1, 2, math.nan)], {}, "not nan"),
        ([(1, 2, "3")], {}, "not '3'"),
        ([(1, 2)], {}, r"An edge is \(source, target, cost\)"),
        ([([1], 2, 3)], {}, "not hashable"),
        ([(math.nan, 2, 3)], {}, "lacks a node"),
        ([(1, 2, 3), (2, 1, 4)], {}, "costs 3, but 4 the other way"),
        ([(1, 2, 3)], {"weight": "km"}, "tuples have none"),
        ([(1, 2, 3)], {"direted": True}, "did you mean 'directed'"),
        (Frame(u=[1], v=[2], km=[3]), {"weight": "cost"}, "are 'u', 'v', 'km'"),
        (Frame(u=[1], v=[2], km=[3], time=[4]), {}, "which column is the weight"),
        ("roads.csv", {}, "Graph.read opens a file"),
    ],
)
def test_bad_edges(edges, options, message):
    with pytest.raises(es.InputError, match=message):
        es.Graph.from_edges(edges, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goal": "sibu"}, "no node 'sibu'; did you mean 'Sibiu'"),
        ({"goals": ["Iași", "Paris"]}, "no node 'Paris'"),
        ({"goal": ["Iași"]}, "not hashable"),
        ({"heuristic": {"Arad": 0}}, "lack 'Sibiu' and 1 other node"),
        ({"heuristic": {"Sibu": 0}}, "not in the graph; did you mean 'Sibiu'"),
    ],
)
def test_bad_queries(options, message):
    with pytest.raises(es.InputError, match=message):
        LINE.problem("Arad", **options)


def test_faults_in_files_name_their_line(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("from,to,km\n1,2,3\n2,3,-4\n")
    with pytest.raises(es.InputError, match="line 3: the cost must be a number, 0"):
        es.Graph.read(path)
    path.write_text("Arad,3\nArad,4\n")
    with pytest.raises(es.InputError, match="line 2: 'Arad' already has"):
        read_estimates(path)


def test_a_name_typed_in_two_ways_is_pointed_out(tmp_path):
    path = tmp_path / "roads.csv"
    path.write_text("a,Sibiu,1\nSIBIU,A,2\n")
    with pytest.warns(UserWarning, match="'Sibiu' and 'SIBIU'") as caught:
        assert len(es.Graph.read(path).nodes) == 4
    assert caught[0].filename == __file__
