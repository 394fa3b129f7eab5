"""Plans: searches that run in turn, within one budget."""

import dataclasses
import math

from estrella.algorithms.loop import Loop
from estrella.core.costs import Cost
from estrella.core.problem import Problem
from estrella.core.result import Result, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain

QUICK_WEIGHTS = 2, 100
"""Those of A* with `optimal=False`: the second, if the first runs out of memory."""

_TRACED_STRIDE = 1000


def general_plan(problem: Problem, budget: Budget, optimal: bool) -> Result:
    """Run A*, and if it runs out of memory, go on with an algorithm that cannot."""
    for weight in (1,) if optimal else QUICK_WEIGHTS:
        attempt = Attempt(problem, methods.astar(problem, weight))
        result = attempt.proceed(budget)
        if attempt.driver is None or not attempt.out_of_memory or budget.spent():
            return result
        budget.earlier = result.stats
    assert attempt.driver is not None
    if _suits_idastar(attempt.driver.run.loop):
        method = methods.idastar(problem, floor=result.lower_bound, doubling=True)
    else:
        method = methods.smastar(problem)
    del attempt  # Its memory is needed.
    return Attempt(problem, method).proceed(budget)


def traced_plan(
    problem: Domain, budget: Budget, optimal: bool, table_limit: int | None
) -> Result:
    """Run A* until the trace is full; then let the domain's own plan find the answer.

    That plan may be many searches, or loops that record nothing, and show little.
    """
    if problem.own_heuristic:
        return general_plan(problem, budget, optimal)
    attempt = Attempt(problem.to_trace(table_limit), methods.astar(problem))
    while True:
        with budget.within(_TRACED_STRIDE):
            result = attempt.proceed(budget)
        if result.status is not Status.STOPPED or budget.spent():
            return result
        assert result.trace is not None
        if attempt.out_of_memory or not result.trace.complete:
            break
    del attempt  # Its memory is needed.
    trace = dataclasses.replace(result.trace, complete=False)
    budget.earlier, budget.events = result.stats, 0
    result = problem.plan(budget, optimal, table_limit)
    result.trace = trace
    return result


def errand(
    problem: Problem, method: methods.Method, budget: Budget, max_cost: Cost = math.inf
) -> Result:
    """Solve a part of a problem. Its work counts, but its costs are its own."""
    whole_bound = budget.earlier.lower_bound
    with budget.within(max_cost=max_cost):
        result = Attempt(problem, method).proceed(budget)
    budget.earlier = dataclasses.replace(result.stats, lower_bound=whole_bound)
    return result


def _suits_idastar(loop: Loop) -> bool:
    """Judge from the nodes of A* whether IDA* would repeat little of its work.

    It would repeat much if many paths meet, which shows in how few of the generated
    nodes A* kept.
    """
    return loop.most_held() >= 0.4 * loop.generated
