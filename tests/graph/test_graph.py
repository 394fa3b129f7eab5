import math
import random
import subprocess
import sys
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


@pytest.mark.parametrize("prepared", [False, True])
def test_updates_and_their_undoing(prepared):
    graph = es.Graph.from_edges([(1, 2, 1), (1, 2, 3), (2, 3, 1), (1, 3, 9), (4, 4, 0)])
    if prepared:
        graph.prepare()
    problem = graph.problem(3, 1)
    undo = graph.update([(2, 1, 0), (1, 2, math.inf), (1, 3, 7)])
    assert (graph.route(3, 1).cost, es.astar(problem).cost) == (7, 7)
    assert graph.cost_matrix([1, 4], [2, 3]).tolist() == [[8, 7], [math.inf] * 2]
    graph.update(undo)
    assert repr([r.cost for r in graph.route_many([1, 3], [3, 4])]) == "[2, inf]"
    graph.update([(3, 2, 0.25)])
    assert graph.distances(goal=3) == {3: 0, 2: 0.25, 1: 1.25}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("Arad", "Iași", 1), "no edge from 'Arad' to 'Iași'"),
        (("Arad", "Sibiu", -1), "must be a number, 0 or more"),
        (("Arad", "Sibiu"), r"A change is \(source, target, cost\)"),
        (("Arad", "Sibiu", Fraction(1, 3)), "cannot hold the cost 1/3 exactly"),
    ],
)
def test_a_bad_update_changes_nothing(change, message):
    with pytest.raises(es.InputError, match=message):
        LINE.update([("Sibiu", "Iași", 7), change])
    assert LINE.route("Arad", "Iași").cost == 3


def test_a_search_cannot_be_resumed_after_an_update():
    graph = es.Graph.from_edges([(1, 2, 1), (2, 3, 1)])
    search = es.Search(graph.problem(1, 3))
    assert search.run(max_expansions=1).status == "stopped"
    graph.update([(1, 2, 5)])
    with pytest.raises(es.InputError, match="updated after this search began"):
        search.run()


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_straight_line_helps_and_is_admissible_in_any_units(unit):
    lattice = nx.grid_2d_graph(9, 9)
    edges = [(a, b, unit) for a, b in lattice.edges] + [((0, 0), "twin", 0)]
    places = {node: node for node in lattice} | {"twin": (0, 0)}
    graph = es.Graph.from_edges(edges, coordinates=places)
    problem = graph.problem((4, 0), (4, 8))
    assert (
        es.astar(problem).stats.expanded < es.uniform_cost(problem).stats.expanded / 2
    )
    estimate = problem.heuristic((4, 0))
    for cost in unit / 7, 0, unit:
        graph.update([((4, 7), (4, 8), cost)])
        for node, left in graph.distances(goal=(4, 8)).items():
            assert problem.heuristic(node) <= left
    assert problem.heuristic((4, 0)) == pytest.approx(estimate, abs=unit)


def test_nearest_on_the_globe():
    places = {"west": (0, -179.9), "east": (0, 179), "pole": (90, 0)}
    edges = [("west", "east", 1), ("east", "pole", 1)]
    graph = es.Graph.from_edges(edges, coordinates=places, geographic=True)
    nodes, metres = graph.nearest([(0, 179.9), (89, 55)])
    assert nodes == ["west", "pole"]
    assert metres == pytest.approx([22_239, 111_195], abs=1)
    for points in (91, 0), (1, 2, 3), "here", [(0, math.nan)]:
        with pytest.raises(es.InputError, match=r"Expected \(latitude, longitude\)"):
            graph.nearest(points)
    with pytest.raises(es.InputError, match="given coordinates="):
        LINE.nearest((0, 0))


def test_a_large_matrix_prepares_the_graph():
    graph = es.Graph.from_edges([(n, n + 1, 1) for n in range(11_000)])
    nodes = np.arange(0, 11_000, 100)
    assert (graph.cost_matrix(nodes, nodes) == abs(nodes[:, None] - nodes)).all()
    assert graph.prepared


def test_many_routes_prepare_the_graph_only_if_they_are_long():
    graph = es.Graph.from_edges([(n, n + 1, 1) for n in range(11_000)])
    for length in 3, 10_000:
        routes = graph.route_many(range(900), range(length, length + 900))
        assert {route.cost for route in routes} == {length}
        assert graph.prepared == (length > 3)


def test_a_small_graph_never_imports_numba():
    code = """if True:
        import sys, estrella as es
        roads = es.Graph.read("examples/romania/roads.csv")
        roads.update([("Arad", "Sibiu", 1)])
        assert roads.route("Arad", "Bucharest").cost == 279
        assert roads.cost_matrix(["Arad"], ["Sibiu"]) == 1
        assert "numba" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_graphs_with_nothing_to_search(tmp_path):
    empty, lone = es.Graph.from_edges([]), es.Graph.from_edges([(1, 1, 0)])
    for graph in empty, lone:
        graph.prepare()
        graph.save(tmp_path / "graph")
        assert es.Graph.read(tmp_path / "graph").nodes == graph.nodes
        assert graph.cost_matrix([], graph.nodes).shape == (0, len(graph.nodes))
    assert (lone.route(1, 1).path, lone.route(1, 1).actions) == ([1], [])
    with pytest.raises(es.InputError, match="needs goal="):
        lone.route(1)


@pytest.mark.parametrize("kind", [es.Graph, es.RoadMap])
def test_the_constructor_names_the_way_to_make_one(kind):
    with pytest.raises(es.InputError, match=rf"{kind.__name__}\.read"):
        kind("roads")


def test_a_direction_column_may_hold_words(tmp_path):
    file = tmp_path / "roads.csv"
    file.write_text("from,to,km,direction\na,b,1,One-way\nb,c,2,both\n")
    costs = es.Graph.read(file).cost_matrix(["a", "c"], ["a", "b"])
    assert costs.tolist() == [[0, 1], [math.inf, 2]]
    file.write_text("from,to,km,direction\na,b,1,north\n")
    assert not es.Graph.read(file).directed


def test_a_reverse_cost_is_not_ignored_in_silence(tmp_path):
    file = tmp_path / "roads.csv"
    file.write_text("source,target,cost,reverse_cost\na,b,1,-1\n")
    with pytest.raises(es.InputError, match="reverse_cost is not read"):
        es.Graph.read(file)
    assert not es.Graph.read(file, directed=True).route("b", "a")


def test_floats_among_huge_integers_round_no_total_down():
    graph = es.Graph.from_edges([(0, 1, 2**53 + 1), (1, 2, 0.5), (2, 3, 1)])
    assert graph.route(0, 3).cost == 2**53 + Fraction(5, 2)
    graph.update([(1, 2, 0.25)])
    assert graph.distances(0)[3] == 2**53 + Fraction(9, 4)


def test_a_huge_round_integer_among_floats_leaves_the_graph_quick():
    graph = es.Graph.from_edges([(0, 1, 10**18), (1, 2, 0.5)])
    graph.prepare()
    assert graph.prepared
    assert graph.route(1, 2).cost == 0.5


def test_an_update_cannot_take_a_total_past_the_floats():
    graph = es.Graph.from_edges([(0, 1, 1.0), (1, 2, 1.0)])
    with pytest.raises(es.InputError, match="over 1e308"):
        graph.update([(0, 1, 1e308), (1, 2, 1e308)])
