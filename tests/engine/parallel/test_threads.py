"""One search on several threads gives what one thread gives."""

import math
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import estrella as es
from tests.cube import simulator
from tests.engine.parallel.problems import (
    KORF_2,
    KORF_12,
    binary,
    korf,
    outcome,
    tree,
    work,
)
from tests.oracles import Family, random_case

COSTS = {"whole": [0, 1, 1, 2, 3, 5], "real": [0.0, 0.1, 0.7, 2**0.5, math.pi]}


@pytest.fixture(scope="module", params=COSTS)
def family(request):
    return Family([random_case(n, 14, COSTS[request.param]) for n in range(100)])


@pytest.fixture(autouse=True)
def _no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert not [t for t in set(threading.enumerate()) - before if "estrella" in t.name]


def test_random_graphs(family, compile, crumbs, reports):
    for case in family.cases:
        problem = family.problem(case, compile=compile)
        alone, shared = es.idastar(problem), es.idastar(problem, workers=3)
        assert shared.cost == pytest.approx(case.best())
        assert shared.stats.thresholds == alone.stats.thresholds
        assert (shared.status, shared.optimal) == (alone.status, alone.optimal)
        if shared:
            case.check_path(shared)
        else:
            assert work(shared) == work(alone)
    assert len(reports) > 200


def test_doubling_thresholds(family, crumbs):
    for case in family.cases:
        result = es.idastar(family.problem(case), doubling=True, workers=3)
        assert result.cost == pytest.approx(case.best())
        assert result.optimal == bool(result)


def test_doubling_goes_on_past_a_dear_goal(at_once, reports):
    costs = {"U": 1, "D": 2**0.5, "L": 3**0.5, "R": math.pi / 2}
    for seed in range(4):
        options = {"costs": costs, "heuristic": "misplaced", "compile": False}
        puzzle = es.SlidingPuzzle.random((2, 4), seed, **options)
        result = es.idastar(puzzle, doubling=True, workers=2, max_expansions=20_000)
        best = es.astar(puzzle).cost
        assert result.lower_bound <= best + 1e-9 <= result.cost + 2e-9
        assert not result.optimal or result.cost == pytest.approx(best)
    assert reports


def test_batched_contours_are_searched_exactly_once(compile, at_once, reports):
    puzzle = korf(KORF_2 if compile else KORF_12, compile=compile)
    max_cost = 53 if compile else 43
    shared = es.idastar(puzzle, workers=3, max_cost=max_cost)
    assert work(shared) == work(es.idastar(puzzle, max_cost=max_cost))
    assert outcome(es.idastar(puzzle, workers=3)) == outcome(es.idastar(puzzle))
    assert reports


def test_a_search_in_pieces_never_exceeds_its_expansions(crumbs):
    search, expanded = es.Search(tree(0), "idastar", workers=3, max_cost=7), 0
    while (result := search.run(max_expansions=37)).status == "stopped":
        assert result.stats.expanded == (expanded := expanded + 37)
    assert work(result) == work(es.idastar(tree(0), max_cost=7))


def test_a_time_limit_and_a_memory_limit(at_once):
    result = es.idastar(tree(0), workers=2, time_limit=0.2)
    assert "time limit" in result.reason
    assert result.lower_bound == result.stats.thresholds[-1]

    def comb(n):
        return [(-1, 0), (n + 1, 0)] if n >= 0 else []

    result = es.idastar(es.Problem(0, comb, goal=-2), workers=2, memory_limit="2MB")
    assert "memory limit" in result.reason


def test_ctrl_c_loses_nothing(at_once):
    problem = korf(KORF_2, heuristic="manhattan", compile=True)
    search = es.Search(problem, "idastar", workers=2, max_cost=53)
    search.run(max_expansions=1)
    timer = threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        search.run()
        timer.join()
    result, alone = search.run(), es.idastar(problem, max_cost=53)
    assert outcome(result) == outcome(alone)
    assert result.stats.expanded >= alone.stats.expanded


def test_the_users_exception_arrives_unchanged(crumbs):
    error = KeyError("mine")

    def successors(n):
        if n == 77:
            raise error
        return binary(n)

    with pytest.raises(KeyError) as caught:
        es.idastar(es.Problem(1, successors, goal=0), workers=2)
    assert caught.value is error
    assert error.__context__ is None


def test_a_compiled_fault_and_the_engines_restarts(crumbs):
    def successors(state):
        n = state[0]
        for i in range(300 if n == 70 else 2):  # More than the first buffer holds.
            yield (2 * n + i, 0, 0, 0, 1 // (n - 600)), 1  # Soon too wide for a byte.

    options = {"is_goal": lambda state: state[0] == 420, "compile": True}
    problem = es.Problem((1, 0, 0, 0, 0), successors, **options)
    assert outcome(es.idastar(problem, workers=2)) == outcome(es.idastar(problem))
    with pytest.raises(ZeroDivisionError):
        es.idastar(es.Problem((75, 0, 0, 0, 0), successors, **options), workers=2)


def test_huge_costs_are_widened(crumbs):
    problem = es.Problem(1, lambda n: [(2 * n, 1 << 51), (2 * n + 1, 1 << 51)], goal=99)
    assert es.idastar(problem, workers=2).cost == 6 << 51


def test_plain_functions_stay_on_one_thread_unless_asked(crumbs, tmp_path):
    class Threads(set):
        def __reduce__(self):
            return set, ()

    threads = Threads()

    def successors(n):
        threads.add(threading.get_ident())
        return binary(n)

    problem = es.Problem(1, successors, goal=700)
    assert es.solve(problem, memory_limit="50kB").stats.algorithm == "idastar"
    assert es.idastar(problem, checkpoint=tmp_path / "file").cost == 9
    assert es.idastar(problem, workers=2, trace=True).trace.complete
    assert threads == {threading.get_ident()}
    with ThreadPoolExecutor(2) as executor:
        assert es.idastar(problem, executor=executor).cost == 9
    assert len(threads) > 1


def test_an_overestimate_gives_the_one_thread_cost(crumbs):
    costs = {"goals": [64, 3 << 6], "heuristic": lambda n: 9 * (n == 1)}
    problem = es.Problem(1, binary, admissible=False, **costs)
    assert outcome(es.idastar(problem, workers=3)) == outcome(es.idastar(problem))


def test_solve_is_not_lost_where_many_paths_meet():
    def right_or_down(cell):
        return [(cell[0] + 1, cell[1]), (cell[0], cell[1] + 1)]

    problem = es.Problem((0, 0), neighbors=right_or_down, goal=(150, 150))
    result = es.solve(problem, workers=2)
    assert (result.cost, result.optimal, result.stats.algorithm) == (300, True, "astar")
    assert result.stats.expanded == es.astar(problem).stats.expanded


def test_solve_gives_the_workers_a_tree(at_once, reports):
    result = es.solve(tree(1 << 17), workers=2, memory_limit="8MB")
    assert (result.cost, result.optimal) == (17, True)
    assert reports


def test_solve_on_a_puzzle_with_tables(at_once, reports):
    puzzle = korf(KORF_2, heuristic="patterns")
    result = es.solve(puzzle, workers=2, table_limit="1MB")
    assert (result.cost, result.optimal, result.path[-1]) == (55, True, puzzle.goal)
    assert reports


def test_solve_on_a_cube(at_once, reports):
    """Reid proved that no stretch of his superflip has a shorter form."""
    cube = es.Cube("U R2 F B R B2 R U2 L B2 R U' D' R2")
    result = es.solve(cube, workers=2, table_limit="60MB")
    assert (result.cost, result.optimal) == (14, True)
    assert simulator.solves(cube.start, result.actions)
    assert reports


@pytest.mark.parametrize("options", [{"workers": 0}, {"executor": "dask"}])
def test_bad_options_are_refused(options):
    for search in es.solve, es.idastar:
        with pytest.raises(es.InputError, match=f"^{next(iter(options))} must be"):
            search(tree(5), **options)
