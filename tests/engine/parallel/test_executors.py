"""One search in other processes."""

import os
import signal
from concurrent.futures import Executor, Future

import pytest

import estrella as es
from tests.engine.parallel.problems import KORF_2, korf, outcome, tree, words, work


@pytest.fixture(params=["processes", "cluster"])
def executor(request):
    return request.getfixturevalue(request.param)


def test_successors_in_another_order(executor, at_once, reports):
    shared = es.idastar(words("x"), executor=executor, max_cost=8)
    assert work(shared) == work(es.idastar(words("x"), max_cost=8))
    result = es.idastar(words("cabbacab"), executor=executor)
    assert result.path == [frozenset(["cabbacab"[:n]]) for n in range(9)]
    assert reports


def test_a_puzzle_with_tables(cluster, at_once, reports):
    puzzle = korf(KORF_2, heuristic="patterns").prepare(table_limit="1MB")
    shared = es.idastar(puzzle, executor=cluster, max_cost=53)
    assert work(shared) == work(es.idastar(puzzle, max_cost=53))
    assert es.solve(puzzle, executor=cluster).cost == 55
    assert reports


def test_a_compiled_problem_while_a_worker_is_killed(cluster, at_once, reports):
    victims = [*cluster.run(os.getpid).values()][:1]

    def kill(stats):
        if victims and reports:
            os.kill(victims.pop(), signal.SIGKILL)

    problem = tree(0, compile=True)
    shared = es.idastar(problem, executor=cluster, max_cost=23, progress=kill)
    assert not victims
    assert work(shared) == work(es.idastar(problem, max_cost=23))
    problem = tree(5_000_000, compile=True)
    shared = es.idastar(problem, executor=cluster)
    assert outcome(shared) == outcome(es.idastar(problem))
    cluster.wait_for_workers(2)


def test_the_users_exception_arrives(processes, at_once):
    problem = es.Problem(1, lambda n: [(2 * n, 1), (2 * n + 1, 1 % (n ^ 9000))], goal=0)
    with pytest.raises(ZeroDivisionError):
        es.idastar(problem, executor=processes)


class Unreliable(Executor):
    """Runs tasks where it stands, but loses every fifth."""

    calls = 0

    def submit(self, function, *arguments):
        self.calls += 1
        future = Future()
        if self.calls % 5:
            future.set_result(function(*arguments))
        else:
            future.set_exception(ConnectionError())
        return future


def test_a_lost_task_is_searched_again(crumbs):
    search = es.Search(tree(0), "idastar", executor=Unreliable(), max_cost=5)
    losses = 0
    while True:
        try:
            result = search.run()
            break
        except ConnectionError:
            losses += 1
    assert losses > 3
    assert work(result) == work(es.idastar(tree(0), max_cost=5))


def test_states_that_cannot_be_told_apart_are_refused(crumbs):
    problem = es.Problem(0, neighbors=lambda state: [object(), object()], goal=1)
    with pytest.raises(es.InputError, match="cannot tell the states"):
        es.idastar(problem, executor=Unreliable())
