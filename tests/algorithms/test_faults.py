"""Faults that search libraries have shipped, in every algorithm and on both engines."""

import math
import random
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import estrella as es

EXACT = [es.solve, es.astar, es.uniform_cost, es.idastar, es.smastar]
exact = pytest.mark.parametrize("search", EXACT)
every = pytest.mark.parametrize("search", [*EXACT, es.greedy])
informed = pytest.mark.parametrize(
    "search", [es.solve, es.astar, es.idastar, es.smastar]
)


def graph(edges, h=None, start=0, **options):
    """Return a problem on a tuple of (from, to, cost), and one of estimates."""
    return es.Problem(
        start,
        lambda node: [(b, cost) for a, b, cost in edges if a == node],
        heuristic=h and (lambda node: h[node]),
        **options,
    )


@exact
def test_a_closed_node_is_reopened(search, compile):
    edges = (0, 1, 1), (0, 2, 3), (1, 2, 1), (2, 3, 5)
    result = search(graph(edges, (0, 6, 0, 0), goal=3, compile=compile))
    assert (result.path, result.cost, result.optimal) == ([0, 1, 2, 3], 7, True)
    assert result.stats.reopened == (search in (es.solve, es.astar))


@exact
def test_the_goal_is_not_accepted_when_generated(search, compile):
    edges = (0, 2, 10), (0, 1, 1), (1, 2, 1)
    assert search(graph(edges, goal=2, compile=compile)).cost == 2


class Unordered:
    def __lt__(self, other):
        raise AssertionError("States must not be ordered.")

    __gt__ = __le__ = __ge__ = __lt__


@every
def test_ties_never_compare_states(search):
    start, goal, *middle = (Unordered() for _ in range(600))
    links = {start: middle, goal: [], **{state: [goal] for state in middle}}
    assert search(es.Problem(start, neighbors=links.get, goal=goal)).cost == 2


@every
@pytest.mark.parametrize("turn", range(5))
def test_falsy_states_are_states(search, turn):
    states = [0, "", (), None, frozenset()]
    states = states[turn:] + states[:turn]
    links = {state: states[i + 1 : i + 2] for i, state in enumerate(states)}
    problem = es.Problem(states[0], neighbors=links.get, goal=states[-1])
    assert search(problem).path == states


@every
def test_falsy_limits_are_limits(search, compile):
    edges = (0, 1, 0), (1, 2, 1)
    assert search(graph(edges, goal=1, compile=compile), max_cost=0).cost == 0
    problem = graph(edges, goal=2, compile=compile)
    assert search(problem, max_cost=0).status == "no_solution"
    for limit in "max_expansions", "time_limit", "memory_limit":
        stopped = search(problem, **{limit: 0})
        assert (stopped.status, stopped.stats.expanded) == ("stopped", 0)


@exact
def test_corner_cases_of_graphs(search, compile):
    edges = (0, 0, 0), (0, 1, 5), (0, 1, 2), (0, 1, 7), (1, 0, 0), (1, 2, 1), (3, 0, 1)
    here = search(graph(edges, goal=0, compile=compile))
    assert (here.path, here.actions, here.cost, here.stats.expanded) == ([0], [], 0, 0)
    assert here
    assert search(graph(edges, goals=[3, 2, 1], compile=compile)).cost == 2
    nowhere = search(graph(edges, goal=3, compile=compile))
    assert (nowhere.status, nowhere.path, nowhere.cost) == ("no_solution", [], math.inf)
    assert not nowhere
    assert nowhere.reason


@every
def test_free_cycles_end(search, compile):
    edges = (0, 1, 0), (1, 2, 0), (2, 0, 0)
    assert search(graph(edges, goal=3, compile=compile)).status == "no_solution"


@every
@pytest.mark.parametrize("cost", [-1.0, math.nan])
@pytest.mark.parametrize("target", [0, 2])
def test_a_bad_cost_is_refused_by_its_step(search, cost, target, compile):
    edges = (0, 1, 5.0), (1, target, cost), (1, 3, 1.0)
    with pytest.raises(es.InputError, match=f"step from 1 to {target}"):
        search(graph(edges, goal=3, compile=compile))


@informed
def test_a_nan_estimate_is_refused(search, compile):
    problem = graph(
        ((0, 1, 1), (1, 2, 1)), (0.0, math.nan, 0.0), goal=2, compile=compile
    )
    with pytest.raises(es.InputError, match="estimate for 1"):
        search(problem)


@informed
def test_a_negative_estimate_does_not_hasten_a_dear_goal(search, compile):
    edges = (0, 2, 10), (0, 1, 1), (1, 3, 1)
    assert search(graph(edges, (0, 0, -20, 0), goals=[2, 3], compile=compile)).cost == 2


@informed
@pytest.mark.parametrize("h", [(0, 9000, 3000, 0), (0, 0, 0, 1)])
def test_an_overestimate_voids_the_proof(search, h, compile):
    edges = (0, 1, 1), (0, 2, 5), (1, 3, 9), (2, 3, 30)
    with pytest.warns(es.HeuristicWarning, match="not admissible") as caught:
        result = search(graph(edges, h, goal=3, compile=compile))
    assert (result.status, result.optimal, result.lower_bound) == ("solved", False, 0)
    assert caught[0].filename == __file__


@informed
def test_an_excess_that_is_only_rounding_is_no_overestimate(search, compile):
    h = 1 + 1e-11, 0.0
    assert search(graph(((0, 1, 1.0),), h, goal=1, compile=compile)).optimal


@informed
def test_no_proof_rests_on_a_heuristic_declared_inadmissible(search, compile):
    edges, h = ((0, 1, 1), (1, 2, 1)), (0.0, math.inf, 0.0)
    assert search(graph(edges, h, goal=2, compile=compile)).status == "no_solution"
    result = search(graph(edges, h, goal=2, admissible=False, compile=compile))
    assert (result.cost, result.optimal) == (2, False)


@exact
def test_costs_are_exact(search, compile):
    big = 2**60
    edges = (0, 2, big + 2), (0, 1, big), (1, 2, 1)
    cost = search(graph(edges, goal=2, compile=compile)).cost
    assert (cost, type(cost)) == (big + 1, int)
    edges = (0, 2, 1.0), (0, 1, 0.4), (1, 2, 0.4)
    assert search(graph(edges, goal=2, compile=compile)).cost == 0.8


@exact
def test_costs_past_64_bits_are_exact_or_refused(search):
    edges = tuple((n, n + 1, 2**60) for n in range(20))
    assert search(graph(edges, goal=20)).cost == 20 * 2**60
    with pytest.raises(es.CompileError, match="overflow"):
        search(graph(edges, goal=20, compile=True))


@exact
def test_fractions_stay_fractions(search):
    edges = (0, 1, Fraction(1, 3)), (1, 2, Fraction(1, 6)), (0, 2, Fraction(2, 3))
    cost = search(graph(edges, goal=2), max_cost=Fraction(1, 2)).cost
    assert (cost, type(cost)) == (Fraction(1, 2), Fraction)


@exact
def test_narrow_numpy_costs_do_not_wrap(search, compile):
    costs = np.array([200, 100, 250], np.uint8)

    def successors(node):
        if node < 2:
            yield node + 1, costs[node]
        if node == 0:
            yield 2, costs[2]

    cost = search(es.Problem(0, successors, goal=2, compile=compile)).cost
    assert (cost, type(cost)) == (250, int)


def test_rounding_repeats_no_work(compile):
    def successors(cell):
        x, y = cell
        if x < 7:
            yield (x + 1, y), 0.1
        if y < 7:
            yield (x, y + 1), 0.7

    problem = es.Problem(
        (0, 0),
        successors,
        goal=(7, 7),
        heuristic=lambda cell: (7 - cell[0]) * 0.1 + (7 - cell[1]) * 0.7,
        compile=compile,
    )
    assert es.astar(problem).stats.reopened == 0
    assert es.idastar(problem).stats.thresholds == [pytest.approx(5.6)]


def test_smastar_refuses_successors_in_a_changing_order():
    shuffle = random.Random(0).sample
    problem = es.Problem(
        0, neighbors=lambda n: shuffle([n + 1, n + 2, n + 3], 3), goal=9
    )
    assert es.astar(problem).cost == 3
    with pytest.raises(es.InputError, match="same order"):
        es.smastar(problem)


@pytest.mark.parametrize("search", [*EXACT, partial(es.astar, weight=0.5)])
def test_a_float_estimate_or_weight_does_not_round_huge_costs(search):
    big = 10**17
    edges, h = ((0, 2, big + 2), (0, 1, big), (1, 2, 1)), (0.0, 0.5, 0.0)
    result = search(graph(edges, h, goal=2))
    assert (result.cost, result.lower_bound, result.optimal) == (big + 1, big + 1, True)


def test_a_compiled_float_weight_refuses_huge_costs():
    with pytest.raises(es.CompileError, match="overflow"):
        es.astar(graph(((0, 1, 10**17),), goal=1, compile=True), weight=0.5)
