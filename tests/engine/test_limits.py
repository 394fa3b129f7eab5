"""Limits, progress, interruptions and memory."""

import math
import os
import signal
import subprocess
import sys
import threading
import tracemalloc

import pytest

import estrella as es
from tests.oracles import counts

NAMES = ["astar", "uniform_cost", "greedy", "idastar", "smastar"]


def endless(compile=False):
    return es.Problem(
        (0, 0),
        neighbors=lambda s: [(s[0] + 1, s[1]), (s[0], s[1] + 1)],
        goal=(-1, -1),
        compile=compile,
    )


def run_python(code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", NAMES)
def test_limits_count_from_each_run(name, compile):
    search = es.Search(endless(compile), name, max_expansions=5000)
    assert [search.run().stats.expanded for _ in range(2)] == [5000, 10_000]
    result = search.run(max_expansions=None, time_limit=0.02)
    assert (result.status, result.cost, result.path) == ("stopped", math.inf, [])
    assert "time limit" in result.reason
    assert result.stats.expanded > 10_000


def test_a_new_max_cost_starts_afresh():
    search = es.Search(es.Problem(0, neighbors=lambda n: [n + 1], goal=5))
    assert search.run(max_cost=4).status == "no_solution"
    assert search.run().status == "no_solution"
    assert search.run(max_cost=5).cost == 5


def test_memory_stops_astar_with_its_bound_and_more_lets_it_go_on(compile):
    search = es.Search(endless(compile), "astar")
    small, large = (search.run(memory_limit=size) for size in ("1MB", "4MB"))
    assert (small.status, small.reason) == (
        "stopped",
        "The memory limit of 1 MB was reached.",
    )
    assert 0 < small.lower_bound < large.lower_bound


@pytest.mark.parametrize("state_size", [0, 2000])
def test_the_memory_limit_holds(state_size, compile):
    problem = endless(compile)
    if state_size and not compile:
        steps = problem.successors
        problem.successors = lambda s: [
            ((*c, "x" * state_size), 1) for c, _ in steps(s)
        ]
    es.astar(problem, max_expansions=1)
    tracemalloc.start()
    es.astar(problem, memory_limit="6MB")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 2_000_000 < peak < 6_300_000


@pytest.mark.skipif(sys.platform != "linux", reason="uses RLIMIT_AS")
def test_by_default_a_search_stops_within_the_memory_there_is(compile):
    output = run_python(f"""
import resource, psutil, estrella as es
problem = es.Problem(1, neighbors=lambda n: [n + 1], goal=0, compile={compile})
es.astar(problem, max_expansions=1)
cap = psutil.Process().memory_info().vms + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
result = es.astar(problem)
print(result.status, result.lower_bound > 100_000, result.reason)
""")
    assert output.startswith("stopped True The memory limit of")


def test_solve_goes_on_with_idastar_in_a_tree(compile):
    problem = es.Problem(
        1, neighbors=lambda n: [2 * n, 2 * n + 1], goal=50_000, compile=compile
    )
    assert es.astar(problem, memory_limit="200kB").status == "stopped"
    result = es.solve(problem, memory_limit="200kB")
    assert (result.cost, result.optimal, result.stats.algorithm) == (
        15,
        True,
        "idastar",
    )
    assert result.stats.thresholds[0] > 0


def test_solve_goes_on_with_smastar_where_paths_meet(compile):
    def neighbors(cell):
        x, y = cell
        return [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]

    problem = es.Problem((0, 0), neighbors=neighbors, goal=(4, 4), compile=compile)
    limit = next(
        size
        for size in range(70_000, 0, -500)
        if not es.astar(problem, memory_limit=size)
    )
    result = es.solve(problem, memory_limit=limit)
    assert (result.cost, result.optimal, result.stats.algorithm) == (8, True, "smastar")


def test_the_stages_of_solve_share_its_limits():
    result = es.solve(endless(), memory_limit="100kB", max_expansions=3000)
    assert result.stats.algorithm != "astar"
    assert (result.status, result.stats.expanded) == ("stopped", 3000)


def test_distances_raise_at_a_limit(compile):
    with pytest.raises(es.LimitError, match="100 expansions"):
        es.distances(endless(compile), max_expansions=100)
    with pytest.raises(es.LimitError, match="memory"):
        es.distances(endless(compile), memory_limit="1MB")


def test_progress_is_reported(compile, capsys):
    reports = []
    result = es.idastar(endless(compile), time_limit=0.3, progress=reports.append)
    expanded = [stats.expanded for stats in reports]
    assert expanded == sorted(expanded)
    assert expanded[-1] == result.stats.expanded
    es.idastar(endless(compile), time_limit=0.8, progress=True)
    out, err = capsys.readouterr()
    assert (out, err[:8]) == ("", "idastar:")


@pytest.mark.parametrize("name", ["astar", "idastar", "smastar"])
def test_ctrl_c_gets_through_and_the_search_can_go_on(name, compile):
    search = es.Search(endless(compile), name)
    search.run(max_expansions=1)
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        search.run()
    resumed = search.run(max_expansions=10)
    whole = es.Search(endless(compile), name).run(max_expansions=resumed.stats.expanded)
    assert counts(resumed) == counts(whole)


@pytest.mark.parametrize("name", NAMES)
def test_the_users_exception_arrives_unchanged_and_loses_nothing(name):
    faults = [TypeError("unhashable type, and the user's own")]

    def neighbors(n):
        if n == 3 and faults:
            raise faults.pop()
        return [n + 1]

    search, fault = (
        es.Search(es.Problem(0, neighbors=neighbors, goal=5), name),
        faults[0],
    )
    with pytest.raises(TypeError) as caught:
        search.run()
    assert caught.value is fault
    assert fault.__context__ is None
    assert search.run().cost == 5


def test_a_compiled_state_may_have_very_many_successors():
    def successors(n):
        for child in range(1, 20_000 if n == 1 else 2):
            yield n + child, child % 7

    problem = es.Problem(0, successors, goal=7001, compile=True)
    assert es.astar(problem, max_expansions=1002).cost == 1


def test_an_uncompiled_search_never_imports_numba():
    output = run_python("""
import sys, estrella as es
es.solve(es.Problem(0, neighbors=lambda n: [n + 1], goal=50_000))
es.solve(es.SlidingPuzzle("867254301"))
print({"numba", "numpy"} & set(sys.modules))
""")
    assert output == "set()\n"


def wide(compile):
    """The start has one successor, and the other inner nodes thirty."""

    def neighbors(n):
        for i in range(0 if n >= 900 else 30 if n else 1):
            yield 30 * n + i if n else 1

    return es.Problem(0, neighbors=neighbors, goal=1799, compile=compile)


def test_smastar_makes_room_for_what_it_remembers(compile):
    result = es.smastar(wide(compile), memory_limit=20_000 if compile else 100_000)
    assert (result.cost, result.optimal) == (3, True)
    assert result.stats.peak_nodes < 200


def test_smastar_stops_in_the_middle_of_a_long_expansion():
    problem = es.Problem(0, neighbors=lambda n: range(1, 20_000), goal=-1)
    result = es.smastar(problem, max_nodes=5, time_limit=1e-9)
    assert (result.status, result.stats.expanded) == ("stopped", 1)
    assert result.stats.generated < 100


def test_a_quick_solve_tries_a_greater_weight_before_an_exact_search():
    def neighbors(cell):
        x, y = cell
        return [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]

    def weak(cell):
        return (abs(40 - cell[0]) + abs(40 - cell[1])) // 10

    problem = es.Problem((0, 0), neighbors=neighbors, goal=(40, 40), heuristic=weak)
    result = es.solve(problem, optimal=False, memory_limit="1MB")
    assert (result.status, result.stats.algorithm) == ("solved", "anytime")
    assert 8 <= result.lower_bound <= 80 <= result.cost


@pytest.mark.parametrize("name", ["astar", "idastar", "smastar"])
@pytest.mark.parametrize("stride", [50, -50])
def test_a_compiled_state_may_outgrow_its_bytes(name, stride):
    def problem(compile):
        return es.Problem(
            (0, 1, 2, 3, 4),
            neighbors=lambda s: [(*s[1:], s[0] + stride), (s[1], s[0], *s[2:])],
            is_goal=lambda s: abs(s[4]) > 110 and abs(sum(s)) > 400,
            compile=compile,
        )

    plain, compiled = (es.Search(problem(c), name).run() for c in (False, True))
    assert max(map(abs, plain.path[-1])) > 128
    assert counts(plain) == counts(compiled)
