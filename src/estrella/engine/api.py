"""The search functions."""

import dataclasses
import sys
from os import PathLike
from typing import Any, Unpack

from estrella.algorithms.best_first import BestFirst
from estrella.algorithms.loop import EXHAUSTED, FULL
from estrella.core.costs import Cost, State
from estrella.core.errors import InputError, LimitError, refuse_unknown
from estrella.core.problem import Problem
from estrella.core.result import Result
from estrella.core.sizes import parse_limit
from estrella.core.trace import Trace
from estrella.engine import methods
from estrella.engine.attempt import require_problem
from estrella.engine.budget import Budget, Keywords, Limits
from estrella.engine.domain import Domain
from estrella.engine.driver import Driver
from estrella.engine.encoding import Purpose
from estrella.engine.memory import DICT_ITEM_BYTES
from estrella.engine.parallel.team import TEAM_OPTIONS, Team
from estrella.engine.plans import best_plan
from estrella.engine.search import Search

_SOLVE_OPTIONS = ["optimal", "table_limit", *TEAM_OPTIONS, *Keywords.__annotations__]


def solve(
    problem: Problem,
    *,
    optimal: bool = True,
    table_limit: int | str | None = None,
    workers: int | None = None,
    executor: Any = None,
    checkpoint: str | PathLike[str] | None = None,
    trace: bool | int | None = False,
    **limits: Unpack[Limits],
) -> Result:
    """Find a cheapest path by the method that suits the problem best.

    Args:
        problem: Any problem.
        optimal: False asks for a good answer at once, with a lower bound. On your own
            problem or a cube, a `time_limit` is then spent on improving it.
        table_limit: The most memory for a puzzle's or a cube's tables; 3 GB by default.
        workers: The number of threads. By default a long, compiled IDA* has every core.
        executor: A `concurrent.futures.Executor` or a Dask `Client` to search on.
        checkpoint: A file in which IDA* keeps its progress, and from which it resumes.
            It does not go with `optimal=False` or `trace`.
        trace: True records the search in `result.trace`. A built-in problem is then
            searched by A*, for as long as the trace has room.
        limits: `max_cost`, `max_expansions`, `time_limit`, `memory_limit`, `progress`.

    >>> import estrella as es
    >>> result = es.solve(es.Problem(1, neighbors=lambda n: [n + 1, 2 * n], goal=100))
    >>> result.cost, result.optimal
    (8, True)
    """
    require_problem(problem)
    refuse_unknown(limits, _SOLVE_OPTIONS)
    if checkpoint is not None and not optimal:
        raise InputError("A quick search has no checkpoint; ask for an optimal one.")
    team = Team(problem, workers, executor, checkpoint)
    tables = parse_limit(table_limit, "table_limit")
    with Budget(limits, trace) as budget, team.serving(budget):
        result = best_plan(problem, budget, optimal, tables)
        if isinstance(problem, Domain):
            result.subject = problem
        return budget.finish(result)


def astar(problem: Problem, weight: Cost = 1.0, **limits: Unpack[Keywords]) -> Result:
    """Expand the node of least g + weight * h, until it is a goal.

    With an admissible heuristic, consistent or not, the path is a cheapest one. With
    a weight above 1 it is found sooner, and costs at most that many times as much.

    >>> import estrella as es
    >>> roads = {"A": [("B", 1), ("C", 5)], "B": [("C", 2)], "C": []}
    >>> es.astar(es.Problem("A", roads.get, goal="C")).path
    ['A', 'B', 'C']
    """
    return Search(problem, "astar", weight=weight, **limits).run()


def uniform_cost(problem: Problem, **limits: Unpack[Keywords]) -> Result:
    """Expand the node of least g. It is optimal, and never calls the heuristic.

    >>> import estrella as es
    >>> es.uniform_cost(es.Problem(0, lambda n: [(n + 1, 2), (n + 3, 5)], goal=4)).cost
    7
    """
    return Search(problem, "uniform_cost", **limits).run()


def greedy(problem: Problem, **limits: Unpack[Keywords]) -> Result:
    """Expand the node of least h. It is quick, and its path may cost any amount.

    >>> import estrella as es
    >>> roads = {"A": [("B", 1), ("C", 5)], "B": [("C", 2)], "C": []}
    >>> guess = {"A": 3, "B": 2, "C": 0}
    >>> es.greedy(es.Problem("A", roads.get, goal="C", heuristic=guess)).cost
    5
    """
    return Search(problem, "greedy", **limits).run()


def idastar(
    problem: Problem,
    *,
    doubling: bool = False,
    workers: int | None = None,
    executor: Any = None,
    checkpoint: str | PathLike[str] | None = None,
    **limits: Unpack[Keywords],
) -> Result:
    """Search depth-first within a rising bound on f, in memory linear in the depth.

    It is optimal with an admissible heuristic. It suits spaces where few paths meet.
    If costs take many values, ask for thresholds that are `doubling` the work.
    `workers`, `executor` and `checkpoint` are as for `solve`, but by default it has
    one thread.

    >>> import estrella as es
    >>> problem = es.Problem(1, neighbors=lambda n: [n + 1, 2 * n], goal=5)
    >>> es.idastar(problem).stats.thresholds
    [0, 1, 2, 3]
    """
    team = {"workers": workers, "executor": executor, "checkpoint": checkpoint}
    return Search(problem, "idastar", doubling=doubling, **team, **limits).run()


def smastar(
    problem: Problem, max_nodes: int | None = None, **limits: Unpack[Keywords]
) -> Result:
    """Find the cheapest path of fewer than `max_nodes` steps, holding that many nodes.

    By default it holds as many as `memory_limit` allows. The successors of a state
    must come in the same order each time.

    >>> import estrella as es
    >>> roads = {"A": [("B", 1), ("C", 5)], "B": [("C", 2)], "C": []}
    >>> result = es.smastar(es.Problem("A", roads.get, goal="C"), max_nodes=2)
    >>> result.path, result.optimal
    (['A', 'C'], False)
    """
    return Search(problem, "smastar", max_nodes=max_nodes, **limits).run()


class Distances(dict[State, Cost]):
    """The cost of each state, with the `trace` of the search if one was asked for."""

    trace: Trace | None = None


def distances(problem: Problem, **limits: Unpack[Keywords]) -> Distances:
    """Return the least cost from the start to each state within `max_cost`.

    The goal and the heuristic play no part. With `trace=True`, the dict has a `trace`.

    Raises:
        LimitError: Another limit struck first.

    >>> import estrella as es
    >>> es.distances(es.Problem(0, lambda n: [(n + 1, 2)]), max_cost=4)
    {0: 0, 1: 2, 2: 4}
    """
    require_problem(problem)
    method = dataclasses.replace(methods.uniform_cost(problem), purpose=Purpose.EXPLORE)
    with Budget(limits, limits.pop("trace", None)) as budget:
        driver = Driver(problem, method, budget.max_cost, budget.events)
        driver.proceed(budget)
    if driver.outcome == FULL:
        raise LimitError(f"{budget.out_of_memory()} Some distances are still unknown.")
    if driver.outcome != EXHAUSTED:
        raise LimitError(f"{budget.spent()} Some distances are still unknown.")
    loop, encoding = driver.run.loop, driver.run.encoding
    assert isinstance(loop, BestFirst)
    # A dict of Python's objects is several times the size of compiled nodes.
    size = loop.most_held() * (DICT_ITEM_BYTES + sys.getsizeof(problem.start))
    if encoding.compiled and size > budget.memory(0, size):
        raise LimitError(f"{budget.out_of_memory()} The distances do not fit in it.")
    costs = Distances(
        (encoding.decode(s), encoding.decode_cost(g)) for s, g in loop.distances()
    )
    costs.trace = driver.trace()
    return costs
