"""The checker, against brute force and on the mistakes that people make."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import estrella as es
from estrella.engine import budget, driver, run
from estrella.explain import checker
from tests.oracles import Family, bellman_ford, random_case


def spoiled(number, costs):
    """A random graph. Its heuristic is exact, admissible, or wrong here and there."""
    case, generator = random_case(number, 12, costs), random.Random(-number)
    left = true_costs(case)
    if number % 4 == 0:
        case.estimates = [left.get(n, 1000) for n in range(len(case.estimates))]
    for _ in range(number % 4 - 1):
        wrong = [1, 3, 40, -1] + [math.inf] * isinstance(costs[-1], float)
        case.estimates[generator.randrange(len(case.estimates))] += generator.choice(
            wrong
        )
    return case


def true_costs(case):
    return bellman_ford([(b, a, cost) for a, b, cost in case.edges], case.goals)


def brute_force(case):
    reached, left = bellman_ford(case.edges, case.starts), true_costs(case)
    h, faults = [max(value, 0) for value in case.estimates], Counter()
    for node in reached:
        faults["negative"] += case.estimates[node] < 0
        if h[node] > left.get(node, math.inf):
            kind = "dead_end" if h[node] == math.inf else "overestimate"
            faults["nonzero_goal" if node in case.goals else kind] += 1
    for a, b, cost in case.edges:
        faults["inconsistent"] += a in reached and h[a] > cost + h[b]
    return +faults, reached


def check_proofs(report, case):
    for example in report.counterexamples:
        assert example.estimate == case.estimates[example.state[1]]
        if example.kind == "negative":
            assert example.estimate < 0
            continue
        nodes = [node for _, node in example.path]
        assert example.path[0] == example.state
        prices = [
            [c for *ends, c in case.edges if tuple(ends) == s] for s in pairwise(nodes)
        ]
        if example.kind == "inconsistent":
            assert example.cost in prices[0]
            assert example.next_estimate == max(case.estimates[nodes[1]], 0)
            assert example.estimate > example.cost + example.next_estimate
        else:
            assert nodes[-1] in case.goals
            assert example.estimate > example.cost >= sum(map(min, prices))


@pytest.fixture(
    scope="module",
    params=[
        ([0, 1, 2, 7], False),
        ([0, 1, 2, 7], True),
        ([0.0, 0.25, 1.5, 7.0], False),
        ([0.0, 0.25, 1.5, 7.0], True),
        ([0, Fraction(1, 3), Fraction(5, 7)], False),
        ([1, 10**30, 10**30 + 1, Fraction(10**30)], False),
    ],
    ids=["int", "int-compiled", "float", "float-compiled", "fraction", "huge"],
)
def graphs(request):
    costs, compile = request.param
    family = Family([spoiled(number, costs) for number in range(120)])
    return [(case, family.problem(case, compile=compile)) for case in family.cases]


def test_agrees_with_brute_force(graphs):
    verdicts = set()
    for case, problem in graphs:
        report, (faults, reached) = es.check_heuristic(problem), brute_force(case)
        assert report.counts == faults
        assert report.states == len(reached)
        assert report.optimal_cost == case.best()
        faults.pop("negative", 0)
        assert report.consistent is (not faults)
        assert report.admissible is (faults.keys() <= {"inconsistent"})
        check_proofs(report, case)
        verdicts.add((report.admissible, report.consistent))
        left, h = true_costs(case), [max(value, 0) for value in case.estimates]
        over = [n for n in reached if left.get(n, math.inf) < h[n] < math.inf]
        if over := [left[n] for n in over if n not in case.goals]:
            first = next(c for c in report.counterexamples if c.kind == "overestimate")
            assert first.cost == min(over)
        if report.consistent and case.best() < math.inf:
            assert (report.must_expand, report.must_expand_blind) == (
                sum(g + h[n] < case.best() for n, g in reached.items()),
                sum(g < case.best() for g in reached.values()),
            )
    assert len(verdicts) == 3


@pytest.mark.parametrize(
    "limits",
    [{"max_expansions": n} for n in (0, 2, 5, 9)]
    + [{"max_cost": 1}, {"memory_limit": 0}],
    ids=str,
)
def test_a_limit_never_makes_it_wrong(graphs, limits, monkeypatch):
    monkeypatch.setattr(checker, "_TOO_FEW_TO_SHARE", 0)
    monkeypatch.setattr(checker, "_FIRST_SHARE", 0.3)
    verdicts = set()
    for case, problem in graphs:
        report, (faults, _) = es.check_heuristic(problem, **limits), brute_force(case)
        check_proofs(report, case)
        if report.reason:
            assert True not in (report.admissible, report.consistent)
        else:
            assert report.counts == faults
        verdicts.add(report.admissible)
    assert None in verdicts


def manhattan(board, side=3, blank=False):
    homes = (
        (cell, (tile - 1) % side**2) for cell, tile in enumerate(board) if tile or blank
    )
    return sum(abs(a // side - b // side) + abs(a % side - b % side) for a, b in homes)


def test_proves_manhattan_on_the_eight_puzzle():
    puzzle = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1", heuristic="manhattan", compile=True)
    report = es.check_heuristic(puzzle)
    assert (report.admissible, report.consistent) == (True, True)
    assert (report.states, report.optimal_cost) == (math.factorial(9) // 2, 31)
    assert report.must_expand <= es.astar(puzzle).stats.expanded
    assert report.must_expand_blind == report.states - 2


@pytest.mark.parametrize("side", [3, 4])
def test_catches_counting_the_blank_far_from_the_goal(side):
    puzzle = es.SlidingPuzzle.random(
        (side, side), seed=1, heuristic=lambda board: manhattan(board, side, blank=True)
    )
    report = es.check_heuristic(puzzle, max_expansions=40_000 if side == 4 else 12_000)
    first = report.counterexamples[0]
    assert (report.admissible, report.consistent, report.factor) == (False, False, None)
    assert (first.kind, first.estimate, first.cost) == ("overestimate", 2, 1)
    assert first.path == [first.state, puzzle.goal]


def test_names_metres_against_seconds():
    def drive(x):
        return [(x + d, 100 / (10 + x % 7)) for d in (-100, 100) if 0 <= x + d <= 3000]

    report = es.check_heuristic(
        es.Problem(0, drive, goal=3000, heuristic=lambda x: 3000 - x)
    )
    assert report.admissible is False
    assert 10 <= report.factor <= 16
    assert "same units" in str(report)
    assert (report.counts["overestimate"], len(report.counterexamples)) == (30, 10)


@pytest.mark.parametrize(
    ("cost", "h", "admissible"),
    [
        (0.3, 0.1 + 0.2, True),
        (1e12, 1e12 + 1, True),
        (1.0, 1 + 1e-8, False),
        (10**12, 10**12 + 1, False),
        (10**30, 10**30 + 1, False),
        (Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**20), False),
        (Fraction(1, 10), 0.1, True),
        (np.uint8(200), np.uint8(201), False),
    ],
)
def test_only_floats_round(cost, h, admissible):
    steps = {0: [(1, cost), (2, cost)], 1: [], 2: []}
    problem = es.Problem(0, steps.get, goal=1, heuristic={0: h, 1: 0, 2: math.inf})
    report = es.check_heuristic(problem)
    assert report.admissible is report.consistent is admissible


def test_reports_nan(compile):
    problem = es.Problem(
        0,
        neighbors=lambda n: [min(n + 1, 3)],
        goal=3,
        heuristic=lambda n: math.nan if n == 1 else 3.0 - n,
        compile=compile,
    )
    report = es.check_heuristic(problem)
    assert (report.admissible, report.counts) == (False, {"nan": 1})
    assert report.counterexamples[0].state == 1


def test_looks_beyond_the_goal():
    ring = es.Problem(
        0, neighbors=lambda n: [(n + 1) % 3], goal=1, heuristic=[1, 0, 9].__getitem__
    )
    assert es.check_heuristic(ring).counterexamples[0].path == [2, 0, 1]


def test_an_infinite_space_ends_by_default(monkeypatch):
    monkeypatch.setattr(checker, "DEFAULT_SECONDS", 0.1)
    endless = {"neighbors": lambda n: [n + 1], "goal": -1}
    report = es.check_heuristic(es.Problem(0, **endless))
    assert (report.admissible, report.consistent) == (None, None)
    assert "default limits" in str(report)
    report = es.check_heuristic(es.Problem(0, **endless, heuristic=lambda n: 1))
    assert (report.admissible, report.counts) == (False, {"nonzero_goal": 1})


@pytest.mark.parametrize(
    "pose",
    [
        lambda **h: es.SlidingPuzzle("4 5 _ / 1 2 3", costs={"U": Fraction(1, 3)}, **h),
        lambda **h: es.Grid(
            costs=np.arange(1.0, 10).reshape(3, 3), diagonal=True
        ).problem((0, 0), (2, 2), **h),
        lambda **h: es.Graph.read("examples/romania/roads.csv").problem(
            "Arad", "Iasi", **h
        ),
        lambda **h: es.RoadMap.read("examples/village.osm").problem(
            (42.5, 1.501), (42.5, 1.503), **h
        ),
    ],
    ids=["puzzle", "grid", "graph", "roads"],
)
def test_every_kind_of_problem(pose):
    report = es.check_heuristic(pose())
    assert report.consistent is True
    assert report.states == len(es.distances(pose()))
    assert report.optimal_cost == pytest.approx(es.solve(pose()).cost)
    assert es.check_heuristic(pose(heuristic=lambda state: 10**6)).admissible is False


def test_refuses_bad_input():
    with pytest.raises(es.InputError, match="needs goal"):
        es.check_heuristic(es.Problem(0, lambda n: []))
    with pytest.raises(es.InputError, match="0 or more"):
        es.check_heuristic(es.Problem(0, lambda n: [(1, -1)], goal=1))
    with pytest.raises(es.InputError, match="no estimate for 1"):
        es.check_heuristic(es.Problem(0, lambda n: [(1, 1)], goal=1, heuristic={0: 1}))


@pytest.mark.parametrize(
    ("rate", "offset", "factor"), [(9, 4, 9), (1, 40, None), (9, math.inf, None)]
)
def test_units_are_told_from_an_offset_at_the_goal(rate, offset, factor):
    problem = es.Problem(
        0,
        lambda n: [(n + 1, 1)] * (n < 20),
        goal=20,
        heuristic=lambda n: rate * (20 - n) + offset,
    )
    assert es.check_heuristic(problem).factor == factor


def test_judging_fits_in_the_time_limit(monkeypatch):
    calls = []

    def slow(n):
        calls.append(n)
        return 0

    for module in checker, budget, driver, run:  # Each estimate takes a millisecond.
        monkeypatch.setattr(module, "perf_counter", lambda: len(calls) / 1000)
    problem = es.Problem(0, lambda n: [(n + 1, 1)], goal=5, heuristic=slow)
    report = es.check_heuristic(problem, time_limit=1)
    assert report.admissible is None
    assert 550 < report.states <= len(calls) < 700
