"""Every cheapest path."""

import functools
from collections.abc import Iterator
from typing import Any, Unpack

from estrella.algorithms.loop import EXHAUSTED, FULL
from estrella.core.costs import State
from estrella.core.errors import LimitError
from estrella.core.primitives import rounding
from estrella.core.problem import Problem
from estrella.core.result import Result, Status, show
from estrella.engine import methods
from estrella.engine.attempt import Attempt, require_problem
from estrella.engine.budget import Budget, Keywords
from estrella.engine.cheapest import CheapestSteps
from estrella.engine.domain import Domain
from estrella.engine.interpreted import checked_steps
from estrella.engine.plans import best_plan
from estrella.engine.statespace import Exploration, StateSpace

_ROUNDING_MARGIN = 1000


def all_optimal(problem: Problem, **limits: Unpack[Keywords]) -> "OptimalPaths":
    """Find every cheapest path, to be counted or listed one by one.

    No path visits a state twice. Paths differ if their states or their actions do,
    and float costs that differ only by rounding are equal.

    Raises:
        LimitError: A limit struck before they were all known.

    >>> import estrella as es
    >>> paths = es.all_optimal(es.SlidingPuzzle("8 6 7 2 5 4 3 0 1"))
    >>> paths.cost, paths.count, len(next(paths).actions)
    (31, 40, 31)
    """
    require_problem(problem)
    trace = limits.pop("trace", None)
    with Budget(limits, trace) as budget:
        one, guided = _one_optimum(problem, budget)
        space = _explore(problem, one, guided, budget) if one else None
        return OptimalPaths(problem, budget.finish(one), space)


def _one_optimum(problem: Problem, budget: Budget) -> tuple[Result, bool]:
    """Return a proved answer, and whether the heuristic is to be trusted."""
    result = None
    if problem.admissible:
        result = best_plan(problem, budget, optimal=True)
        budget.earlier = result.stats
    guided = result is not None and (result.optimal or not result)
    if result is None or not guided:
        result = Attempt(problem, methods.uniform_cost(problem)).proceed(budget)
    if result.status is Status.STOPPED:
        raise _unfinished(result.reason)
    return result, guided


def _explore(problem: Problem, one: Result, guided: bool, budget: Budget) -> StateSpace:
    """Expand every node whose f is within the optimum, and add the work to `one`."""
    ready = problem.ready(budget) if isinstance(problem, Domain) else problem
    if ready is None:
        raise _unfinished(budget.spent())
    budget.earlier = one.stats
    margin = _ROUNDING_MARGIN * rounding(one.cost)
    search = Exploration(ready, one.cost + margin, guided)
    search.proceed(budget)
    if search.outcome != EXHAUSTED:
        full = search.outcome == FULL
        raise _unfinished(budget.out_of_memory() if full else budget.spent())
    one.stats = search.stats(one.stats)
    one.stats.algorithm, one.stats.lower_bound = "all_optimal", one.cost
    return search.space()


def _unfinished(reason: str) -> LimitError:
    return LimitError(f"{reason} The cheapest paths are not all known.")


class OptimalPaths:
    """Iterates over the `Result` of each cheapest path, making them as they are needed.

    Attributes:
        cost: That of each path; infinite if there is none.
        stats: The work done to find them all.
    """

    def __init__(self, problem: Problem, one: Result, space: StateSpace | None) -> None:
        self.cost, self.stats = one.cost, one.stats
        self._problem, self._one = problem, one
        self._steps: CheapestSteps | None = None
        if space is not None:
            self._state = space.state
            self._steps = CheapestSteps(space, lambda *step: len(self._actions(*step)))

    @property
    def count(self) -> int:
        """How many there are, found without listing them.

        Raises:
            LimitError: Cycles that cost nothing are too entangled to count through.
        """
        return self._steps.count() if self._steps else 0

    @functools.cached_property
    def states(self) -> set[State]:
        """The states that are on at least one of them. It raises as `count` does."""
        return set(map(self._state, self._steps.visited())) if self._steps else set()

    def __bool__(self) -> bool:
        return bool(self._one)

    def __repr__(self) -> str:
        return f"<OptimalPaths of cost {show(self.cost)}>"

    @functools.cached_property
    def _cursor(self) -> Iterator[Result]:
        return iter(self)

    def __next__(self) -> Result:
        return next(self._cursor)

    def __iter__(self) -> Iterator[Result]:
        if self._steps is None:
            return
        state, actions = functools.cache(self._state), functools.cache(self._actions)
        for nodes, choices in self._steps.paths():
            steps = zip(nodes, nodes[1:], choices, strict=False)
            result = Result(
                Status.SOLVED,
                self.stats,
                path=list(map(state, nodes)),
                actions=[actions(tail, head)[choice] for tail, head, choice in steps],
                cost=self.cost,
                optimal=True,
                lower_bound=self.cost,
                assumes_admissible=self._one.assumes_admissible,
                trace=self._one.trace,
            )
            if isinstance(self._problem, Domain):
                result = self._problem.finish(result)
                result.subject = self._problem
            yield result

    def _actions(self, tail: int, head: int) -> list[Any]:
        """Return the distinct actions of the cheapest steps between two states."""
        child, actions = self._state(head), []
        steps = checked_steps(self._problem.successors, self._state(tail))
        ways = [step for step in steps if step[0] == child]
        least = min(step[1] for step in ways)
        for _, cost, *named in ways:
            action = named[0] if named else None
            if cost <= least + rounding(least) and action not in actions:
                actions.append(action)
        return actions
