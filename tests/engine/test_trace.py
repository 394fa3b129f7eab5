"""What a trace records, on both engines."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest

import estrella as es
from estrella.engine import driver, plans
from tests.oracles import Family, counts, random_case

SEARCHES = [
    ("astar", {}),
    ("astar", {"max_cost": 4}),
    ("greedy", {}),
    ("uniform_cost", {}),
    ("idastar", {}),
    ("smastar", {}),
    ("smastar", {"max_nodes": 3}),
    ("smastar", {"max_nodes": 5, "max_cost": 6}),
]
SUCCESSORS = "generate", "improve", "reopen", "repeat", "prune"
HARDEST = "8 6 7 2 5 4 3 0 1"


@pytest.fixture(scope="module")
def family():
    return Family([random_case(n, 10, [0, 1, 1, 2, 3, 5]) for n in range(150)])


def doubling(goal=100, **options):
    return es.Problem(1, neighbors=lambda n: [n + 1, 2 * n], goal=goal, **options)


@pytest.mark.parametrize(("name", "options"), SEARCHES)
def test_events_agree_with_the_stats_and_leave_the_result_alone(family, name, options):
    for case in family.cases:
        problem = family.problem(case)
        result = es.Search(problem, name, trace=True, **options).run()
        plain = es.Search(problem, name, **options).run()
        assert (plain.trace, counts(plain)) == (None, counts(result))
        events, stats = result.trace.events, result.stats
        kinds = Counter(event.kind for event in events)
        born = [e for e in events if e.kind in SUCCESSORS and e.parent is not None]
        assert (kinds["expand"], len(born)) == (stats.expanded, stats.generated)
        assert (kinds["reopen"], kinds["goal"]) == (stats.reopened, bool(result))
        assert [e.f for e in events if e.kind == "threshold"] == stats.thresholds
        if result:
            goal = result.trace.expansions[-1]
            assert (goal.state, goal.g) == (result.path[-1], result.cost)


@pytest.mark.parametrize(("name", "options"), [SEARCHES[i] for i in (0, 1, 4, 6)])
def test_both_engines_record_the_same(family, name, options):
    for case in family.cases[:60]:
        plain, compiled = (
            es.Search(family.problem(case, compile=c), name, **options).run(trace=True)
            for c in (False, True)
        )
        assert compiled.stats.compiled
        assert compiled.trace == plain.trace


@pytest.mark.parametrize(("name", "options"), SEARCHES)
def test_a_resumed_search_has_one_trace(family, name, options):
    for case in family.cases[:50]:
        problem = family.problem(case)
        whole = es.Search(problem, name, trace=True, **options).run().trace
        search = es.Search(problem, name, trace=True, **options)
        parts = [search.run(max_expansions=1).trace for _ in whole.expansions]
        assert search.run().trace == whole
        for number, part in enumerate(parts[:-1], 1):
            assert part.events == whole.events[: len(part.events)]
            assert sum(event.kind == "expand" for event in part.events) == number


def test_a_trace_asked_for_late_still_begins_at_the_start():
    search = es.Search(doubling())
    assert search.run(max_expansions=5).trace is None
    search.run(max_expansions=1, trace=True)
    assert search.run().trace == es.astar(doubling(), trace=True).trace


def test_starting_again_with_checks_repeats_no_event():
    def successors(n):
        return [(n + 1, np.int8(1) if n == 3 else 1)]

    trace = es.astar(es.Problem(0, successors, goal=5), trace=True).trace
    assert [node.state for node in trace.expansions] == [0, 1, 2, 3, 4, 5]


def test_starting_again_compiled_repeats_no_event(monkeypatch):
    monkeypatch.setattr(driver, "START_UP_SECONDS", math.inf)
    whole = es.astar(es.SlidingPuzzle("4 5 0 / 1 2 3"), trace=True).trace
    search = es.Search(es.SlidingPuzzle("4 5 0 / 1 2 3"), trace=True)
    assert not search.run(max_expansions=10).stats.compiled
    monkeypatch.setattr(driver, "START_UP_SECONDS", 0)
    result = search.run()
    assert result.stats.compiled
    assert result.trace == whole


def test_a_dead_end_is_pruned_at_infinity(compile):
    problem = es.Problem(
        (0, 1),
        neighbors=lambda s: [(0, s[1] + 1), (0, s[1] + 2)],
        goal=(0, 3),
        heuristic=lambda s: math.inf if s[1] == 2 else 0,
        compile=compile,
    )
    pruned = [e for e in es.astar(problem, trace=True).trace.events if e[0] == "prune"]
    assert [(e.state, e.h, e.f) for e in pruned] == [((0, 2), math.inf, math.inf)]


def test_f_is_what_the_algorithm_ranks_by():
    problem = es.Problem(0, lambda n: [(n + 1, 3)], goal=2, heuristic=lambda n: 2 - n)

    def values(search, **options):
        return [
            node.f for node in search(problem, trace=True, **options).trace.expansions
        ]

    assert values(es.astar, weight=2) == [4, 5, 6]
    assert values(es.greedy) == [2, 1, 0]
    assert values(es.uniform_cost) == [0, 3, 6]


@pytest.mark.parametrize("name", ["astar", "idastar", "smastar"])
def test_a_short_trace_is_the_beginning_of_the_whole(name):
    options = {"max_nodes": 6} if name == "smastar" else {}
    whole = es.Search(doubling(12), name, trace=True, **options).run()
    length = len(whole.trace.events)
    for limit in range(2, length + 2):
        result = es.Search(doubling(12), name, trace=limit, **options).run()
        assert result.trace.events == whole.trace.events[:limit]
        assert result.trace.complete == (limit >= length)
        assert counts(result) == counts(whole)


def test_a_long_search_keeps_its_first_events_and_says_so():
    result = es.astar(
        es.Problem(0, neighbors=lambda n: [n + 1], goal=60_000), trace=True
    )
    assert (result.cost, len(result.trace.events)) == (60_000, 100_000)
    assert repr(result.trace) == "<Trace of astar: the first 100,000 events>"


@pytest.mark.parametrize("trace", ["yes", -1, 2.5, math.nan, 10**9, [], np.zeros(2)])
def test_a_bad_trace_is_refused(trace):
    with pytest.raises(es.InputError, match="trace"):
        es.solve(doubling(), trace=trace)


def test_a_traced_result_can_be_pickled():
    result = es.solve(doubling(), trace=True)
    assert pickle.loads(pickle.dumps(result)) == result


def test_solve_traces_a_puzzle_in_boards():
    puzzle = es.SlidingPuzzle("4 1 3 / 7 2 6 / 5 8 0", compile=False)
    result = es.solve(puzzle, trace=True)
    assert (result.cost, result.optimal) == (es.solve(puzzle).cost, True)
    assert set(result.path) <= {node.state for node in result.trace.expansions}
    assert "413/726/58_" in str(result.trace)


@pytest.mark.parametrize("optimal", [True, False])
def test_once_the_trace_is_full_the_usual_plan_answers(optimal):
    puzzle = es.SlidingPuzzle(HARDEST, compile=False)
    result = es.solve(puzzle, optimal=optimal, trace=50)
    assert (result.cost, result.optimal) == (31, optimal)
    assert result.trace == es.astar(puzzle, trace=50, max_expansions=50).trace


def test_limits_hold_across_a_traced_plan():
    puzzle = es.SlidingPuzzle(HARDEST, compile=False)
    result = es.solve(puzzle, trace=50, max_expansions=1500)
    assert (result.status, result.stats.expanded) == ("stopped", 1500)


def test_a_traced_plan_names_the_limit_that_struck():
    puzzle = es.SlidingPuzzle(HARDEST, compile=False)
    result = es.solve(puzzle, trace=True, max_expansions=1500)
    assert result.reason == "The limit of 1,500 expansions was reached."


def test_a_trace_leaves_most_of_the_time_to_the_usual_plan(monkeypatch):
    monkeypatch.setattr(plans, "_TRACED_SHARE", 0)
    puzzle = es.SlidingPuzzle(HARDEST, compile=False)
    result = es.solve(puzzle, optimal=False, trace=True, time_limit=60)
    assert result
    assert 0 < len(result.trace.expansions) < 1000
    assert result.trace.note.endswith(f"another search: {result.stats.algorithm}.")


def test_idastar_follows_one_path_on_a_large_board():
    board = "1 5 2 4 / 9 6 3 8 / 10 14 7 11 / 13 0 12 15"
    puzzle = es.SlidingPuzzle(board, heuristic="misplaced", compile=False)
    last = None
    for event in es.idastar(puzzle, trace=True, max_expansions=500).trace.events:
        if event.kind in SUCCESSORS:
            assert event.parent == last
        else:
            last = event.node


def test_an_unsolvable_board_has_an_empty_trace():
    trace = es.solve(es.SlidingPuzzle("2 1 / 3 0"), trace=True).trace
    assert (trace.events, str(trace)) == ([], "The steps of A*: none.")


@pytest.mark.parametrize("trace", [True, 4])
@pytest.mark.parametrize(
    ("make", "start", "goal"),
    [
        (lambda: es.Graph.read("examples/romania/roads.csv"), "Arad", "Bucharest"),
        (
            lambda: es.Grid(costs=np.arange(1, 2501).reshape(50, 50), diagonal=True),
            (0, 0),
            (49, 49),
        ),
        (lambda: es.RobotMap([[0, 100, 0], [0, 0, 0]], 2), (1, 1), (5, 1)),
        (lambda: es.RoadMap.read("examples/village.osm"), (42.5, 1.5), (42.502, 1.504)),
    ],
    ids=["graph", "grid", "robot", "roads"],
)
def test_a_route_is_traced_in_the_maps_terms(
    make, start, goal, trace, monkeypatch, request
):
    monkeypatch.chdir(request.config.rootpath)
    monkeypatch.setattr(driver, "START_UP_SECONDS", math.inf)
    world = make()
    plain, traced = world.route(start, goal), world.route(start, goal, trace=trace)
    assert type(traced) is type(plain)
    assert (traced.cost, traced.optimal) == (pytest.approx(plain.cost), True)
    assert traced.trace.expansions[0].state == start
    assert traced.trace.complete == (trace is True)
    if trace is True:
        assert traced.trace.expansions[-1].state == goal


def test_a_traced_route_keeps_its_options_or_refuses_them(monkeypatch):
    monkeypatch.setattr(driver, "START_UP_SECONDS", math.inf)
    grid = es.Grid(walls=[[0, 0, 0], [0, 0, 0]], diagonal=False)
    assert grid.route((0, 0), (0, 2), avoid=[(0, 1)], trace=True).cost == 4
    assert grid.route((0, 0), (0, 2), nearest=True, trace=False).trace is None
    for world in grid, es.RobotMap([[0, 0], [0, 0]], 1):
        with pytest.raises(es.InputError, match="go only with"):
            world.route((0, 0), (1, 1), any_angle=True, trace=True)


def test_distances_can_be_traced():
    costs = es.distances(es.Problem(0, lambda n: [(n + 1, 2)]), max_cost=4, trace=True)
    assert {step.state: step.g for step in costs.trace.expansions} == costs
