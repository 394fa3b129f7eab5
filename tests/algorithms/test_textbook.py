"""The worked examples of the textbooks, number by number."""

import math

import pytest

import estrella as es
from tests.textbook import CITIES, ROADS, TREE, TREE_ESTIMATES, edges_of


def numbered(text, estimates, start, goals, *, two_way, compile):
    """Return a problem on the nodes' numbers, and their names."""
    names = list(estimates)
    edges = edges_of(text, two_way)
    edges = tuple((names.index(a), names.index(b), cost) for a, b, cost in edges)
    h = tuple(estimates.values())
    problem = es.Problem(
        names.index(start),
        lambda node: [(b, cost) for a, b, cost in edges if a == node],
        goals=map(names.index, goals),
        heuristic=lambda node: h[node],
        compile=compile,
    )
    return problem, names


@pytest.fixture
def romania(compile):
    return numbered(ROADS, CITIES, "Arad", ["Bucharest"], two_way=True, compile=compile)


@pytest.fixture
def tree(compile):
    return numbered(TREE, TREE_ESTIMATES, "A", "DFIJ", two_way=False, compile=compile)


def test_astar_on_romania(romania):
    problem, names = romania
    search = es.Search(problem, "astar")
    results = [search.run(max_expansions=n) for n in (0, 1, 1, 1, 1, 1)]
    assert [r.lower_bound for r in results] == [366, 393, 413, 415, 417, 418]
    result = results[-1]
    path = [names[city] for city in result.path]
    assert path == ["Arad", "Sibiu", "Rimnicu", "Pitesti", "Bucharest"]
    assert (result.cost, result.optimal, result.stats.expanded) == (418, True, 5)


def test_astar_expands_romania_in_the_textbook_order():
    problem, names = numbered(
        ROADS, CITIES, "Arad", ["Bucharest"], two_way=True, compile=False
    )
    order, successors = [], problem.successors
    problem.successors = lambda city: order.append(names[city]) or successors(city)
    es.astar(problem)
    assert order == ["Arad", "Sibiu", "Rimnicu", "Pitesti", "Fagaras"]


def test_greedy_goes_by_fagaras(romania):
    problem, names = romania
    result = es.greedy(problem)
    assert [names[city] for city in result.path][2] == "Fagaras"
    assert (result.cost, result.optimal) == (450, False)


def test_idastar_on_romania(romania):
    problem, _ = romania
    assert es.idastar(problem).stats.thresholds == [366, 393, 413, 415, 417, 418]
    assert es.idastar(problem, max_cost=418).cost == 418
    refused = es.idastar(problem, max_cost=417)
    assert (refused.status, refused.lower_bound) == ("no_solution", 418)


def test_smastar_with_three_nodes(tree):
    problem, names = tree
    result = es.smastar(problem, max_nodes=3)
    assert [names[node] for node in result.path] == ["A", "B", "D"]
    assert (result.cost, result.optimal, result.lower_bound) == (20, False, 18)
    assert (result.stats.generated, result.stats.peak_nodes) == (7, 3)


def test_smastar_adds_nodes_in_the_textbook_order():
    problem, names = numbered(
        TREE, TREE_ESTIMATES, "A", "DFIJ", two_way=False, compile=False
    )
    order, heuristic = [], problem.heuristic
    problem.heuristic = lambda node: order.append(names[node]) or heuristic(node)
    es.smastar(problem, max_nodes=3)
    assert order[:8] == list("ABGHIBCD")


def test_smastar_with_other_memories(tree):
    problem, _ = tree
    assert es.smastar(problem, max_nodes=4).optimal
    cramped = es.smastar(problem, max_nodes=2)
    assert (cramped.status, cramped.cost, cramped.lower_bound) == (
        "stopped",
        math.inf,
        13,
    )


def test_ties_go_to_the_larger_g_and_then_to_the_first_generated(compile):
    problem = es.Problem(
        (0, 0),
        neighbors=lambda s: [(s[0] + 1, s[1]), (s[0], s[1] + 1)],
        goal=(9, 9),
        heuristic=lambda s: abs(9 - s[0]) + abs(9 - s[1]),
        compile=compile,
    )
    result = es.astar(problem)
    assert (result.stats.expanded, result.path[9]) == (18, (9, 0))


@pytest.mark.parametrize("search", [es.idastar, es.astar, es.smastar])
def test_a_path_of_a_hundred_thousand_steps(search, compile):
    problem = es.Problem(
        0,
        neighbors=lambda n: [n + 1],
        goal=100_000,
        heuristic=lambda n: 100_000 - n,
        compile=compile,
    )
    assert search(problem).path == list(range(100_001))


@pytest.mark.parametrize("diagonal", [math.inf, 2**0.5])
@pytest.mark.parametrize("roughness", [0, 1])
def test_smastar_needs_few_more_nodes_than_astar_on_an_open_grid(diagonal, roughness):
    def successors(cell):
        for x in range(max(cell[0] - 1, 0), min(cell[0] + 2, 30)):
            for y in range(max(cell[1] - 1, 0), min(cell[1] + 2, 30)):
                length = diagonal if x != cell[0] and y != cell[1] else 1
                yield (x, y), length * (1 + roughness * hash((x, y)) % 9)

    problem = es.Problem((0, 0), successors, goal=(29, 29))
    astar, smastar = es.astar(problem), es.smastar(problem)
    assert smastar.cost == pytest.approx(astar.cost)
    assert smastar.stats.peak_nodes <= 1.5 * astar.stats.peak_nodes
