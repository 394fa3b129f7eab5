"""Plans: searches that run in turn, within one budget."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator
from time import perf_counter

from estrella.algorithms.loop import EXHAUSTED, FOUND, FULL, Loop
from estrella.core.costs import Cost
from estrella.core.primitives import ROUNDING
from estrella.core.problem import Problem
from estrella.core.result import Result, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import UNLIMITED, Budget
from estrella.engine.domain import Domain

_BYTES_PER_PATIENCE = 20_000
"""Under a tight memory limit, the weight must rise before the memory is full."""
_REPORT_SECONDS = 0.01
_TRACED_STRIDE = 1000
_TRACED_SHARE = 0.25
"""Of a time limit, so that asking for a trace does not cost the answer."""


def best_plan(
    problem: Problem, budget: Budget, optimal: bool, table_limit: int | None = None
) -> Result:
    """Run a domain's own plan, or else the general one."""
    if not isinstance(problem, Domain):
        return general_plan(problem, budget, optimal)
    plan = traced_plan if budget.events else type(problem).plan
    return plan(problem, budget, optimal, table_limit)


def general_plan(problem: Problem, budget: Budget, optimal: bool) -> Result:
    """Run A*, and if it runs out of memory, go on with an algorithm that cannot."""
    if not optimal:
        return _quick_plan(problem, budget)
    if budget.team and budget.team.is_resuming:  # It has come to IDA* before.
        return Attempt(problem, methods.idastar(problem, doubling=True)).proceed(budget)
    attempt = Attempt(problem, methods.astar(problem))
    result = attempt.proceed(budget)
    if result.status is not Status.STOPPED or budget.spent():
        return result
    if attempt.driver is None or not attempt.out_of_memory:
        return result
    budget.earlier = result.stats
    if _suits_idastar(attempt.driver.run.loop):
        method = methods.idastar(problem, floor=result.lower_bound, doubling=True)
    else:
        method = methods.smastar(problem)
    del attempt  # Its memory is needed.
    return Attempt(problem, method).proceed(budget)


def _quick_plan(problem: Problem, budget: Budget) -> Result:
    """Return the first solution; or, given a time limit, the best found by then."""
    for result in improving(problem, budget):
        if result and budget.deadline == math.inf:
            break
    if result.status is not Status.STOPPED or budget.spent():
        return result
    budget.earlier = result.stats
    return general_plan(problem, budget, optimal=True)


def improving(problem: Problem, budget: Budget) -> Iterator[Result]:
    """Run anytime A*, and report at each better solution, often between, and last."""
    affordable = (budget.memory_limit or UNLIMITED) // _BYTES_PER_PATIENCE + 1
    method = methods.anytime(problem, min(affordable, methods.PATIENCE), eager=True)
    attempt = Attempt(problem, method)
    while True:
        result = attempt.proceed(budget, _REPORT_SECONDS)
        outcome = attempt.driver.outcome if attempt.driver else EXHAUSTED
        # A limit that strikes after a report is for the next one to tell of.
        limited = budget.spent() if result else result.reason
        is_last = limited or outcome in (FOUND, EXHAUSTED, FULL)
        yield result
        if is_last:
            return


def tightening(
    search: Callable[[], Result | None], efforts: Iterable[int], budget: Budget
) -> Iterator[Result]:
    """Ask a quick search to beat its best, within each number of expansions in turn."""
    max_cost = budget.max_cost
    for effort in efforts:
        with budget.within(effort, max_cost):
            result = search()
        if result is None:
            bound = budget.earlier.lower_bound
            result = Result(Status.STOPPED, budget.earlier, lower_bound=bound)
        if result.status is Status.STOPPED:
            result.reason = budget.spent()
        budget.earlier = dataclasses.replace(result.stats)
        max_cost = min(max_cost, cheaper_than(result.cost))
        yield result
        if budget.spent():
            return


def cheaper_than(cost: Cost) -> Cost:
    """Return a `max_cost` that leaves out `cost`, if it can do so safely."""
    is_plain = isinstance(cost, int | float) and cost < 1e9
    return cost * (1 - 4 * ROUNDING) if is_plain else cost


def traced_plan(
    problem: Domain, budget: Budget, optimal: bool, table_limit: int | None
) -> Result:
    """Run A* until the trace is full; then let the domain's own plan find the answer.

    That plan may be many searches, or loops that record nothing, and show little.
    """
    if problem.own_heuristic:
        return general_plan(problem, budget, optimal)
    attempt = Attempt(problem.to_trace(table_limit), methods.astar(problem))
    give_up = (1 - _TRACED_SHARE) * perf_counter() + _TRACED_SHARE * budget.deadline
    while True:
        with budget.within(_TRACED_STRIDE):
            result = attempt.proceed(budget, give_up - perf_counter())
        if result.status is not Status.STOPPED:
            return result
        if reason := budget.spent():
            result.reason = reason  # Not that the stride has ended.
            return result
        assert result.trace is not None
        is_late = perf_counter() >= give_up
        if attempt.out_of_memory or is_late or not result.trace.complete:
            break
    del attempt  # Its memory is needed.
    trace = dataclasses.replace(result.trace, complete=False)
    budget.earlier, budget.events = result.stats, 0
    result = problem.plan(budget, optimal, table_limit)
    if result:
        trace.note = f"The answer came from another search: {result.stats.algorithm}."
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
