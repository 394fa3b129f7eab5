"""A first solution quickly, and then ever cheaper ones."""

import dataclasses
import math
from collections.abc import Iterator
from time import perf_counter
from typing import Unpack

from estrella.core.problem import Problem
from estrella.core.result import Result, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt, require_problem
from estrella.engine.budget import Budget, Keywords
from estrella.engine.domain import Domain, has_own_heuristic
from estrella.engine.plans import cheaper_than, general_plan, improving, traced_plan

_GRACE_SECONDS, _GRACE_SHARE = 0.05, 0.25
"""How long a solution waits for its proof: this long, or this share of the search."""
_BRIEF = 20_000
"""A domain's next try is worth waiting for, if it has expanded no more than this."""


def anytime(problem: Problem, **limits: Unpack[Keywords]) -> Iterator[Result]:
    """Yield solutions of strictly falling cost; the last is proved optimal.

    No solution is yielded twice. If the proof comes later than the last one, or a
    limit does, that result is brought up to date in place before the iteration ends.
    If there is no solution, one result says why. Time between items does not count.

    >>> import estrella as es
    >>> roads = {"A": [("B", 1), ("C", 4)], "B": [("C", 2)], "C": []}
    >>> problem = es.Problem("A", roads.get, goal="C", heuristic=dict(A=3, B=2, C=0))
    >>> [(each.cost, each.lower_bound, each.optimal) for each in es.anytime(problem)]
    [(4, 3, False), (3, 3, True)]
    """
    require_problem(problem)
    trace = limits.pop("trace", None)
    budget = Budget(limits, trace)
    return _off_the_clock(problem, budget, perf_counter())


def _off_the_clock(problem: Problem, budget: Budget, paused: float) -> Iterator[Result]:
    """Search only while the next item is wanted, and stop the clock in between."""
    results = _cheaper_ones(_reports(problem, budget), budget)
    while True:
        budget.deadline += perf_counter() - paused
        with budget:
            if (result := next(results, None)) is None:
                return
        if isinstance(problem, Domain):
            result.subject = problem
        paused = perf_counter()
        yield result


def _cheaper_ones(reports: Iterator[Result | None], budget: Budget) -> Iterator[Result]:
    """Yield each solution that beats the last, once it has waited for its proof."""
    best, due = None, math.inf
    for report in reports:
        is_better = report and (best is None or report.cost < best.cost)
        if best and due < math.inf and (is_better or report is None):
            yield best
            due = math.inf
        if report is None:
            continue
        last = report
        report.trace = report.trace or (best.trace if best else None)
        if is_better:
            grace = max(_GRACE_SECONDS, _GRACE_SHARE * report.stats.seconds)
            best, due = report, perf_counter() + grace
        elif best and due < math.inf and not _is_conclusive(report):
            best.lower_bound = min(report.lower_bound, best.cost)
            best.stats.lower_bound = best.lower_bound
            if perf_counter() >= due:
                yield best
                due = math.inf
    if best:
        _conclude(best, last)
    budget.finish(best or last)
    if not best or due < math.inf:
        yield best or last


def _conclude(best: Result, last: Result) -> None:
    """Add to the best solution what the search for a cheaper one has proved."""
    best.optimal = _is_conclusive(last) or last.lower_bound >= best.cost
    best.lower_bound = best.cost if best.optimal else last.lower_bound
    best.assumes_admissible = last.assumes_admissible
    best.stats = dataclasses.replace(last.stats, lower_bound=best.lower_bound)


def _is_conclusive(report: Result) -> bool:
    return report.optimal or report.status is Status.NO_SOLUTION


def _reports(problem: Problem, budget: Budget) -> Iterator[Result | None]:
    """Yield the quick answers and then an exact search's, with None before a wait."""
    in_doubt = has_own_heuristic(problem)
    best, refuted = math.inf, False
    for report in _quick_answers(problem, budget):
        yield report
        if _is_conclusive(report):
            return
        # Anytime A* reports every moment; a domain's tries take ever longer.
        if report.stats.algorithm != "anytime" and report.stats.expanded > _BRIEF:
            yield None
        best = min(best, report.cost)
        refuted = in_doubt and bool(report) and not report.assumes_admissible
        if refuted and problem.admissible:
            break
    if budget.spent():
        return
    yield None
    budget.earlier = dataclasses.replace(report.stats, best_cost=best)
    budget.max_cost = min(budget.max_cost, cheaper_than(best))
    if refuted or not problem.admissible:
        yield Attempt(problem, methods.uniform_cost(problem)).proceed(budget)
    elif isinstance(problem, Domain):
        yield problem.plan(budget, True, None)
    else:
        yield general_plan(problem, budget, optimal=True)


def _quick_answers(problem: Problem, budget: Budget) -> Iterator[Result]:
    if not isinstance(problem, Domain) or problem.own_heuristic:
        return improving(problem, budget)
    if budget.events:
        return iter([traced_plan(problem, budget, False, None)])
    return problem.quick_answers(budget)
