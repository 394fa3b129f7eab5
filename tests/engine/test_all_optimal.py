"""Every cheapest path, against NetworkX, brute force and closed forms."""

import itertools
import math
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import estrella as es
from estrella.engine import cheapest
from tests.cube import simulator
from tests.oracles import FLOATS, INTEGERS


def brute_force(case):
    """Return the start and edges of every cheapest path that repeats no node."""
    best, found = case.best(), []

    def extend(nodes, numbers, cost):
        if nodes[-1] in case.goals:
            found.append((nodes, numbers))
        for number, (a, b, price) in enumerate(case.edges):
            if a == nodes[-1] and b not in nodes and cost + price <= best + 1e-9:
                extend([*nodes, b], [*numbers, number], cost + price)

    for start in set(case.starts) if best < math.inf else ():
        extend([start], [], 0)
    return sorted(found)


@pytest.mark.parametrize("family", [INTEGERS, FLOATS], ids=["int", "float"])
def test_random_problems(family, compile):
    for case in family.cases[: 60 if compile else None]:
        paths = es.all_optimal(family.problem(case, compile=compile))
        expected = brute_force(case)
        assert sorted(([n for _, n in r.path], r.actions) for r in paths) == expected
        assert (paths.count, bool(paths)) == (len(expected), bool(expected))
        assert {n for _, n in paths.states} == {n for p, _ in expected for n in p}
        assert all(r.optimal and r.cost == pytest.approx(case.best()) for r in paths)


@pytest.mark.parametrize("weights", [[1], [1, 2, 3], [0, 1, 1, 2], [0, 0, 1]])
@pytest.mark.parametrize("directed", [False, True])
def test_it_matches_networkx(weights, directed):
    for seed in range(40):
        graph, dice = nx.gnm_random_graph(12, 26, seed, directed), random.Random(seed)
        for edge in graph.edges.values():
            edge["weight"] = dice.choice(weights)
        expected = set()
        if nx.has_path(graph, 0, 11):
            expected = set(map(tuple, nx.all_shortest_paths(graph, 0, 11, "weight")))
        paths = es.all_optimal(es.Graph.from_networkx(graph).problem(0, 11))
        assert sorted(tuple(result.path) for result in paths) == sorted(expected)
        assert paths.count == len(expected)
        assert paths.states == {node for path in expected for node in path}


def test_grids():
    def paths(rows, columns, diagonal):
        grid = es.Grid(walls=np.zeros((rows, columns), bool), diagonal=diagonal)
        return es.all_optimal(grid.problem((0, 0), (rows - 1, columns - 1)))

    straight = paths(20, 20, diagonal=False)
    assert (straight.count, len(straight.states)) == (35_345_263_800, 400)
    assert len({tuple(r.path) for r in itertools.islice(straight, 100)}) == 100
    assert np.asarray(next(straight).path).shape == (39, 2)
    assert paths(120, 300, diagonal=True).count == math.comb(299, 119)


def test_a_road_path_has_every_point():
    roads = es.RoadMap.read("tests/saved/roads-1.estrella")
    ends = (42.500, 1.501), (42.502, 1.504)
    (only,) = es.all_optimal(roads.problem(*ends))
    route = roads.route(*ends)
    assert (only.path, only.metres) == (route.path, route.metres)


def test_puzzles_and_cubes():
    paths = es.all_optimal(es.SlidingPuzzle("6 4 7 8 5 0 3 2 1"))
    assert paths.count == len({"".join(r.actions) for r in paths}) == 40
    assert es.all_optimal(es.SlidingPuzzle("2 1 3 4 5 6 7 8 0")).count == 0
    cube = es.Cube("R2 U2 F2", size=2, metric="quarter")
    solutions = [result.actions for result in es.all_optimal(cube)]
    assert len(solutions) == len(set(map(tuple, solutions))) >= 8
    assert all(simulator.solves(cube.start, actions) for actions in solutions)


@pytest.mark.parametrize("unit", [Fraction(1, 3), 10**20 + 1, 0.1])
def test_any_kind_of_cost(unit):
    def successors(n):
        return [(n + 1, unit), (n + 2, 2 * unit), (n + 3, 3 * unit + Fraction(1, 1000))]

    assert es.all_optimal(es.Problem(0, successors, goal=10)).count == 89


def test_steps_that_cannot_be_told_apart_are_one():
    problem = es.Problem(0, neighbors=lambda n: [n + 1, n + 1], goal=3)
    assert es.all_optimal(problem).count == len(list(es.all_optimal(problem))) == 1


def test_a_very_long_path():
    paths = es.all_optimal(es.Problem(0, neighbors=lambda n: [n + 1], goal=100_000))
    assert (paths.count, len(next(paths).path)) == (1, 100_001)


def test_a_heuristic_that_may_overestimate_hides_no_path():
    roads = {"A": [("B", 1), ("C", 3)], "B": [("C", 2)], "C": []}
    guess = {"A": 0, "B": 9, "C": 0}
    problem = es.Problem("A", roads.get, goal="C", heuristic=guess, admissible=False)
    assert es.all_optimal(problem).count == 2


def test_free_cycles_are_counted_or_refused(monkeypatch):
    problem = es.Problem(0, lambda n: [(m, 0) for m in range(12)], goal=11)
    assert es.all_optimal(problem).count == sum(math.perm(10, k) for k in range(11))
    monkeypatch.setattr(cheapest, "MOST_DETOURS", 100)
    paths = es.all_optimal(problem)
    with pytest.raises(es.LimitError, match="12 states that reach each other"):
        paths.count  # noqa: B018
    assert next(paths).cost == 0


def test_a_limit_never_gives_a_wrong_count():
    puzzle = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1")
    for limit in 10, es.solve(puzzle).stats.expanded + 10:
        with pytest.raises(es.LimitError, match="not all known"):
            es.all_optimal(puzzle, max_expansions=limit)
    assert es.all_optimal(puzzle, max_cost=30).count == 0
    assert es.all_optimal(puzzle, max_cost=31).count == 40
