"""Anytime search, and the lower bounds of every algorithm at every pause."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

import estrella as es
from estrella.engine import anytime, budget, methods
from tests.cube import simulator
from tests.oracles import FLOATS, INTEGERS


@pytest.fixture(params=[INTEGERS, FLOATS], ids=["int", "float"])
def family(request):
    return request.param


def terrain(seed=0, unit=1, size=40, **options):
    """Hills that make weighted A* take detours."""

    def successors(cell):
        x, y = cell
        for a, b in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if 0 <= a <= size and 0 <= b <= size:
                yield (a, b), (4 + (a * a * 31 + b * b * b + a * b + seed) % 7) * unit

    def heuristic(cell):
        return (2 * size - cell[0] - cell[1]) * 4 * unit

    goal = size, size
    return es.Problem((0, 0), successors, goal=goal, heuristic=heuristic, **options)


def check(results, best):
    for a, b in itertools.pairwise(results):
        assert a.cost > b.cost
        assert a.lower_bound <= b.lower_bound
        assert not a.optimal
    assert results[-1].optimal
    assert results[-1].cost == pytest.approx(best, rel=1e-11) == results[-1].lower_bound


def test_random_graphs(family, compile):
    for case in family.cases:
        problem, best = family.problem(case, compile=compile), case.best()
        results = list(es.anytime(problem))
        if best == math.inf:
            assert [result.status for result in results] == ["no_solution"]
            continue
        check(results, best)
        for result in results:
            case.check_path(result)
        check(list(es.anytime(problem, max_cost=best)), best)
        if best:
            (refused,) = es.anytime(problem, max_cost=best * 0.999)
            assert refused.status == "no_solution"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(name, {}) for name in [*methods.METHODS, "anytime"]],
        ("astar", {"weight": 1.5}),
        ("astar", {"weight": 7}),
        ("idastar", {"doubling": True}),
        ("smastar", {"max_nodes": 5}),
    ],
)
def test_every_lower_bound_is_true_and_rises(name, options, family, compile):
    for case in family.cases:
        search = es.Search(family.problem(case, compile=compile), name, **options)
        best, bound, expanded = case.best(), 0, -1
        while (result := search.run(max_expansions=1)).stats.expanded > expanded:
            assert bound - 1e-12 <= result.lower_bound <= best + 1e-12
            assert not result.optimal or result.cost == pytest.approx(best)
            bound, expanded = result.lower_bound, result.stats.expanded
        if "weight" in options:
            assert result.cost <= options["weight"] * best + 1e-12


@pytest.mark.parametrize("unit", [1, 0.37])
def test_it_improves_alike_on_both_engines_and_reuses_its_work(unit):
    exact = es.astar(terrain(unit=unit))
    plain, compiled = (
        list(es.anytime(terrain(unit=unit, compile=c))) for c in (False, True)
    )
    check(plain, exact.cost)
    assert len(plain) > 2
    assert plain[0].stats.expanded < exact.stats.expanded / 5
    assert plain[-1].stats.expanded < exact.stats.expanded * 2
    for a, b in zip(plain, compiled, strict=True):
        assert (a.path, a.stats.expanded) == (b.path, b.stats.expanded)


@pytest.mark.parametrize("unit", [Fraction(1, 3), 10**20 + 1, 10**400, 1e-9])
def test_any_kind_of_cost(unit):
    problem = terrain(unit=unit, size=12)
    *_, last = es.anytime(problem)
    assert last.optimal
    assert abs(last.cost - es.astar(problem).cost) <= (1e-18 if unit == 1e-9 else 0)


def test_the_lower_bound_rises_long_before_the_proof():
    exact = es.astar(terrain(size=60))
    work = exact.stats.expanded // 3
    early = es.Search(terrain(size=60), "anytime").run(max_expansions=work)
    unhurried = es.astar(terrain(size=60), max_expansions=work // 50)
    assert early
    assert unhurried.lower_bound <= early.lower_bound < exact.cost


def test_a_rising_weight_loses_nothing(monkeypatch, compile):
    monkeypatch.setattr(methods, "PATIENCE", 1)
    for case in INTEGERS.cases:
        if (best := case.best()) < math.inf:
            check(list(es.anytime(INTEGERS.problem(case, compile=compile))), best)


def test_a_late_proof_is_added_to_the_last_result(monkeypatch):
    monkeypatch.setattr(anytime, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(anytime, "_GRACE_SHARE", 0)
    monkeypatch.setattr("estrella.engine.plans._REPORT_SECONDS", 0)
    puzzle = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1", heuristic="manhattan")
    seen = [(result, result.optimal) for result in es.anytime(puzzle)]
    assert not any(optimal for _, optimal in seen)
    check([result for result, _ in seen], 31)


def test_limits():
    best = es.astar(terrain()).cost
    (stopped,) = es.anytime(terrain(), max_expansions=5)
    assert (stopped.status, stopped.stats.expanded) == ("stopped", 5)
    *_, last = es.anytime(terrain(), max_expansions=500)
    assert (last.status, last.optimal, last.stats.expanded) == ("solved", False, 500)
    assert last.lower_bound < best <= last.cost
    with pytest.raises(es.InputError, match="time_limit"):
        es.anytime(terrain(), time_limit=-1)


def test_it_goes_on_when_memory_runs_out():
    puzzle = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1")
    problem = es.Problem(
        puzzle.start, puzzle.successors, goal=puzzle.goal, heuristic=puzzle.heuristic
    )
    results = list(es.anytime(problem, memory_limit="300kB"))
    check(results, 31)
    assert results[-1].stats.algorithm == "idastar"


def test_the_time_between_items_does_not_count(monkeypatch):
    now = 0
    for module in (anytime, budget):
        monkeypatch.setattr(module, "perf_counter", lambda: now)
    for result in es.anytime(terrain(), time_limit=1):  # noqa: B007
        now += 100
    assert result.optimal


def test_a_heuristic_that_may_overestimate_proves_nothing():
    roads = {"A": [("B", 1), ("C", 4)], "B": [("C", 2)], "C": []}
    guess = {"A": 9, "B": 9, "C": 0}
    given = {"goal": "C", "heuristic": guess}
    results = list(es.anytime(es.Problem("A", roads.get, admissible=False, **given)))
    with pytest.warns(es.HeuristicWarning):
        caught = list(es.anytime(es.Problem("A", roads.get, **given)))
    for each in (results, caught):
        check(each, 3)
        assert not each[-1].assumes_admissible


def test_a_quick_solve_takes_the_first_answer_or_the_time_it_is_given():
    first, *_, last = es.anytime(terrain())
    quick = es.solve(terrain(), optimal=False)
    assert (quick.path, quick.optimal) == (first.path, False)
    assert es.solve(terrain(), optimal=False, time_limit=60).cost == last.cost
    assert es.Search(terrain(), "anytime").run().cost == last.cost


def test_a_trace_ends_where_the_weight_changes():
    first, *_, last = es.anytime(terrain(), trace=True)
    assert (first.trace.complete, last.trace.complete) == (True, False)
    assert first.trace.expansions[-1].g == first.cost
    assert last.trace.events == first.trace.events


def test_puzzles():
    for seed in range(10):
        puzzle = es.SlidingPuzzle.random((3, 3), seed)
        check(list(es.anytime(puzzle)), es.astar(puzzle).cost)
    for seed in range(2):
        puzzle = es.SlidingPuzzle.random((3, 4), seed, heuristic="linear_conflict")
        check(list(es.anytime(puzzle)), es.idastar(puzzle).cost)
    (unsolvable,) = es.anytime(es.SlidingPuzzle("2 1 3 4 5 6 7 8 0"))
    assert unsolvable.status == "no_solution"


def test_cubes():
    cube = es.Cube.random(seed=1)
    first, second = itertools.islice(es.anytime(cube), 2)
    assert first.cost > second.cost > second.lower_bound >= first.lower_bound
    assert simulator.solves(cube.start, second.actions)
    check(list(es.anytime(es.Cube("R U F2", size=2))), 3)


def test_maps():
    costs = np.array(random.Random(0).choices([1, 2, 9], k=400)).reshape(20, 20)
    problem = es.Grid(costs=costs, diagonal=True).problem((0, 0), (19, 19))
    graph = es.Graph.from_edges([("a", "b", 1), ("b", "c", 1), ("a", "c", 3)])
    for limits in {}, {"memory_limit": "1GB"}, {"trace": True}:
        check(list(es.anytime(problem, **limits)), es.astar(problem).cost)
        check(list(es.anytime(graph.problem("a", "c"), **limits)), 2)
