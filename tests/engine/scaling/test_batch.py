"""`solve_many` gives what `solve` gives, wherever it runs."""

import functools
import os
import signal
import socket
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import estrella as es
from estrella.engine.scaling.parcel import pack
from estrella.engine.scaling.pool import Pool
from estrella.tiles.patterns import database, ladder

EXAMPLES = Path(__file__).parents[3] / "examples"


def doubling(goal=100, **options):
    return es.Problem(1, neighbors=lambda n: [n + 1, 2 * n], goal=goal, **options)


def every_kind():
    @dataclass(frozen=True)
    class Word:
        text: str

    @functools.cache
    def longer(word):
        return [Word(word.text + letter) for letter in "ab"]

    costs = np.random.default_rng(0).uniform(1, 5, (100, 100))
    grid = es.Grid(costs=costs, diagonal=True)
    grid.update([((1, 1), np.inf)])
    graph = es.Graph.read(EXAMPLES / "romania" / "roads.csv")
    roads = es.RoadMap.read(EXAMPLES / "village.osm")
    return [
        doubling(),
        doubling(compile=True),
        es.Problem(Word(""), neighbors=longer, goal=Word("aba")),
        es.SlidingPuzzle.random((3, 3), 1, costs={"U": 2}),
        es.SlidingPuzzle.random((2, 3), 2, heuristic=lambda board: 0),
        es.SlidingPuzzle("2 1 / 3 _"),
        es.Cube("R U F'", size=2),
        graph.problem("Arad", "Bucharest"),
        roads.problem((42.5, 1.501), (42.502, 1.504)),
        grid.problem((0, 0), (9, 20)),
        grid.problem((5, 5), (0, 0)),
        es.RobotMap([[0, 0, 0]], 1).problem((0, 0), (2, 0)),
    ]


@pytest.mark.parametrize("where", ["default", "threads", "processes", "cluster"])
def test_every_kind_of_problem_has_its_one_thread_answer(where, request):
    problems = every_kind()
    expected = [es.solve(problem, workers=1) for problem in problems]
    options = {"default": {}, "threads": {"workers": 3}}.get(where)
    if options is None:
        options = {"executor": request.getfixturevalue(where)}
    results = es.solve_many(iter(problems), **options)
    for problem, result, alone in zip(problems, results, expected, strict=True):
        assert (result.status, result.optimal) == (alone.status, alone.optimal)
        assert result.cost == pytest.approx(alone.cost)
        assert result.path[:1] == alone.path[:1]
        assert not result or problem.is_goal(result.path[-1])
    assert results[8].streets == ["High Street", "Mill Lane"]
    assert results[3].subject is problems[3]


def test_tasks_run_elsewhere_and_are_not_deduplicated(cluster):
    with Pool(executor=cluster) as pool:
        tasks = [pool.submit(lambda _: (os.getpid(), os.urandom(8)), 0) for _ in "ab"]
        (first, noise), (second, other_noise) = (task.result() for task in tasks)
    assert os.getpid() not in (first, second)
    assert noise != other_noise


def test_tables_never_travel():
    puzzle = es.SlidingPuzzle.random((3, 3), 1).prepare("1MB")
    assert puzzle.rung.size > 2000 > len(pack(puzzle, ""))


def test_a_problem_that_cannot_travel_is_refused(processes):
    with socket.socket() as line:
        problem = doubling(heuristic=lambda n: 0 * line.fileno())
        with pytest.raises(es.InputError, match="cannot be sent to another process"):
            es.solve_many([problem, problem], executor=processes)


def test_the_users_exception_comes_back(processes):
    class OddError(Exception):
        def __init__(self, state, why):
            super().__init__(f"{state} is {why}")
            self.state = state

    def fail(n):
        raise OddError(n, "odd")

    for options in {}, {"workers": 2}, {"executor": processes}:
        with pytest.raises(OddError, match=r"^1 is odd$") as caught:
            es.solve_many([doubling(), doubling(heuristic=fail)], **options)
        assert caught.value.state == 1
        assert "in fail" in "".join(traceback.format_exception(caught.value))
        with pytest.raises(SystemExit):  # As when Ctrl-C reaches a worker.
            es.solve_many([doubling(), doubling(heuristic=sys.exit)], **options)


def test_uncompiled_functions_leave_the_calling_thread_only_if_asked():
    threads = set()

    def note(state):
        threads.add(threading.current_thread())
        return 0

    problems = [doubling(heuristic=note), es.SlidingPuzzle("_ 1 / 3 2", heuristic=note)]
    es.solve_many([*problems, es.SlidingPuzzle.random((3, 3), 1)] * 3)
    assert threads == {threading.current_thread()}
    meeting = threading.Barrier(2, timeout=20)
    pair = [doubling(1, is_goal=None, heuristic=lambda n: 0) for _ in "ab"]
    for problem in pair:
        problem.is_goal = lambda n: meeting.wait() >= 0
    assert all(es.solve_many(pair, workers=2))


def test_the_users_executor_is_left_open():
    with ThreadPoolExecutor(2) as executor:
        assert len(es.solve_many([doubling()] * 3, executor=executor)) == 3
        assert executor.submit(abs, -1).result() == 1


def test_limits_hold_for_each_problem_and_memory_is_shared(monkeypatch):
    results = es.solve_many([doubling(10**9)] * 3, max_expansions=50, workers=2)
    assert [result.stats.expanded for result in results] == [50] * 3
    given = []

    def solve(problem, memory_limit, **options):
        given.append(memory_limit)
        return es.solve(problem)

    monkeypatch.setattr("estrella.engine.scaling.batch.solve", solve)
    es.solve_many([doubling()] * 2, memory_limit=10**8, workers=4)
    es.solve_many([doubling()] * 2, memory_limit=10**8)
    assert given == [5 * 10**7] * 2 + [10**8] * 2


def test_progress_follows_the_whole_batch():
    seen = []
    results = es.solve_many([doubling()] * 3, workers=2, progress=seen.append)
    assert seen[-1].expanded == sum(result.stats.expanded for result in results)


def test_threads_load_a_table_once(monkeypatch):
    loads, load = [], database.load
    monkeypatch.setattr(ladder, "_loaded", {})
    monkeypatch.setattr(
        database,
        "load",
        lambda pattern, *rest: loads.append(pattern) or load(pattern, *rest),
    )
    boards = [
        es.SlidingPuzzle.random((3, 3), i, heuristic="patterns") for i in range(8)
    ]
    results = es.solve_many(boards, workers=4)
    assert 0 < len(loads) == len(set(loads))
    plain = [es.SlidingPuzzle(board.start) for board in boards]
    assert [r.cost for r in results] == [es.astar(board).cost for board in plain]


def test_ctrl_c_stops_every_thread():
    threads = set()

    def interrupt(n):
        threads.add(threading.current_thread())
        if n == -500:
            signal.raise_signal(signal.SIGINT)
        return [n + (1 if n > 0 else -1)]

    endless = [es.Problem(start, neighbors=interrupt, goal=0) for start in (1, -1)]
    with pytest.raises(KeyboardInterrupt):
        es.solve_many(endless, workers=2)
    for thread in threads:
        thread.join(10)
    assert not any(thread.is_alive() for thread in threads)


@pytest.mark.parametrize(
    ("problems", "options", "message"),
    [
        (doubling(), {}, "a list of problems"),
        ([doubling(), "8 6 7"], {}, "Expected a problem"),
        ([], {"workers": 0}, "workers must be"),
        ([], {"executor": "tcp://host"}, "executor must be"),
        ([], {"time_limit": -1}, "time_limit"),
        ([], {"worker": 2}, "did you mean 'workers'"),
    ],
)
def test_bad_input(problems, options, message):
    with pytest.raises(es.InputError, match=message):
        es.solve_many(problems, **options)


def maps():
    random = np.random.default_rng(0)
    costs, cells = random.uniform(1, 5, (30, 30)), random.integers(30, size=(9, 2))
    yield es.Grid(costs=costs, diagonal=True), cells
    yield es.RobotMap(np.zeros((30, 30), int), 1), cells
    places = [(42.5, 1.501), (42.502, 1.504), (42.5, 1.503)]
    yield es.RoadMap.read(EXAMPLES / "village.osm"), places
    graph = es.Graph.read(EXAMPLES / "romania" / "roads.csv")
    yield graph, list(graph.nodes)
    graph.prepare()
    yield graph, list(graph.nodes) * 4


def test_maps_give_the_same_on_any_number_of_threads():
    for world, starts in maps():
        goals = starts[::-1]
        expected = [[world.route(a, b).cost for b in goals] for a in starts]
        matrix = world.cost_matrix(starts, goals, workers=3)
        assert matrix == pytest.approx(np.array(expected))
        routes = world.route_many(starts, goals, workers=3)
        assert [route.cost for route in routes] == pytest.approx(matrix.diagonal())
        for method in world.cost_matrix, world.route_many:
            with pytest.raises(es.InputError, match="workers must be"):
                method(starts, goals, workers=0)
