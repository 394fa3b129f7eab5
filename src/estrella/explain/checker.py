"""Checking a heuristic: which states to look at, and what that proves."""

from time import perf_counter
from typing import Any, Unpack

import numpy as np

from estrella.algorithms.loop import EXHAUSTED, FOUND, FULL
from estrella.core.costs import Cost, State, as_number
from estrella.core.errors import InputError
from estrella.core.problem import Problem
from estrella.core.result import show
from estrella.engine import methods
from estrella.engine.attempt import require_goal, require_problem
from estrella.engine.budget import Budget, Limits
from estrella.engine.domain import Domain, has_own_heuristic
from estrella.engine.driver import Driver
from estrella.engine.evidence import estimates_at_goals
from estrella.engine.statespace import Exploration, StateSpace
from estrella.explain.faults import EXAMPLES, TOLERANCE, Judge
from estrella.explain.findings import Counterexample, Fault, HeuristicReport
from estrella.explain.variants import variant

DEFAULT_SECONDS, DEFAULT_MEMORY = 8, "1 GB"

_COMPILED_SHARE, _INTERPRETED_SHARE = 0.33, 0.6
"""Of a time limit, for exploring. Judging what was explored takes the rest."""
_FIRST_SHARE = 0.75
"""Of the limits. If that meets no goal, the rest is spent near one."""
_TOO_FEW_TO_SHARE = 1000
_GREEDY_EXPANSIONS, _NEARBY_EXPANSIONS = 50_000, 20_000
_COMPILED_ZEROS_TRIED = 50_000


def check_heuristic(problem: Problem, **limits: Unpack[Limits]) -> HeuristicReport:
    """Prove a heuristic admissible and consistent, or show where it is not.

    It explores every state that the start leads to, past goals too. If a limit comes
    first, it reports only the faults that are proved. With no limit on time, memory
    or expansions, it explores for at most 8 seconds, in 1 GB.

    >>> import estrella as es
    >>> roads = {"A": [("B", 1), ("C", 5)], "B": [("C", 2)], "C": []}
    >>> guess = {"A": 3, "B": 4, "C": 0}
    >>> problem = es.Problem("A", roads.get, goal="C", heuristic=guess)
    >>> report = es.check_heuristic(problem)
    >>> report.admissible
    False
    >>> print(report.counterexamples[0])
    h = 4 at 'B', but this path costs 2: 'B' -> 'C'.
    """
    require_problem(problem)
    require_goal(problem)
    sizes = "time_limit", "memory_limit", "max_expansions"
    by_default = all(limits.get(name) is None for name in sizes)
    if by_default:
        limits["memory_limit"] = DEFAULT_MEMORY
    with Budget(limits) as budget:
        if isinstance(problem, Domain):
            # The default limit must not swap a heuristic's tables for smaller ones.
            if (ready := problem.ready(Budget({}) if by_default else budget)) is None:
                return HeuristicReport(reason=budget.spent())
            problem = ready
        # Unlike a time limit, these seconds leave out the compiler's.
        compiles = problem.compile or getattr(problem, "compiles_as", None)
        share = _COMPILED_SHARE if compiles else _INTERPRETED_SHARE
        allowed = share * (budget.deadline - perf_counter())
        seconds = DEFAULT_SECONDS if by_default else allowed
        report, met_goal = _check_from(problem.starts, problem, budget, seconds)
        if report.reason and not met_goal:
            near = _check_near_goal(problem, budget, seconds * (1 - _FIRST_SHARE) / 2)
            _merge(near, into=report)
    if by_default and report.reason:
        report.reason += (
            f" The default limits are {DEFAULT_SECONDS} s and {DEFAULT_MEMORY};"
            " give your own to go further."
        )
    return _with_verdicts(report)


def _check_from(
    starts: Any, problem: Problem, budget: Budget, seconds: float
) -> tuple[HeuristicReport, bool]:
    """Judge the states around `starts`, and say whether a goal is among them."""
    own, odd = has_own_heuristic(problem), set[State]()
    try:
        search = _explore(_posed(problem, starts, odd), budget, seconds)
    except InputError:
        if not (own and problem.compile):
            raise
        # Machine code refuses a NaN. Any other error simply comes again.
        search = _explore(_posed(problem, starts, odd, compile=False), budget, seconds)
    space = search.space()
    if search.outcome == FULL:
        reason = budget.out_of_memory()
    elif search.outcome == EXHAUSTED:
        reason = f"Some cost more than {show(budget.max_cost)} to reach."
    else:
        reason = budget.spent() or "The limits allowed no more."
    compiled = search.run.encoding.compiled
    del search  # Its memory is needed.
    with np.errstate(invalid="ignore", over="ignore"):
        look = odd or (own and compiled)
        numbered = _odd_estimates(problem, space, compiled) if look else {}
        report = Judge(space, numbered).report()
    report.reason = "" if space.complete else reason
    return report, bool(space.is_goal.any())


def _explore(problem: Problem, budget: Budget, seconds: float) -> Exploration:
    search = Exploration(problem, budget.max_cost)
    with budget.within(max(budget.expansions_left * _FIRST_SHARE, _TOO_FEW_TO_SHARE)):
        search.proceed(budget, seconds * _FIRST_SHARE)
    if search.outcome != FULL and search.met_goal() and not budget.spent():
        search.proceed(budget, seconds - search.seconds)
    return search


def _posed(
    problem: Problem, starts: Any, odd: set[State], compile: bool = True
) -> Problem:
    """Return the problem from other starts, in a form that a NaN does not stop.

    Interpreted, it notes in `odd` the states whose estimates it takes as 0.
    """
    if isinstance(problem, Domain):
        if starts is problem.starts and not problem.own_heuristic:
            return problem
    elif problem.compile and compile:
        return variant(problem, starts=starts)
    heuristic = problem.heuristic

    def estimate(state: State) -> Cost:
        if (h := as_number(heuristic(state))) >= 0:
            return h
        odd.add(state)
        return 0

    return variant(problem, starts=starts, heuristic=estimate, compile=False)


def _odd_estimates(
    problem: Problem, space: StateSpace, compiled: bool
) -> dict[int, Cost]:
    """Find the negative and NaN estimates, which the exploration took as 0."""
    most = _COMPILED_ZEROS_TRIED if compiled else None
    zeros = np.flatnonzero(space.h == 0)[:most].tolist()
    estimates = ((i, as_number(problem.heuristic(space.state(i)))) for i in zeros)
    return {i: h for i, h in estimates if not h >= 0}


def _check_near_goal(
    problem: Problem, budget: Budget, seconds: float
) -> HeuristicReport:
    """Judge the states around any solution that is soon found; or else the goals."""
    posed = _posed(problem, problem.starts, set(), compile=False)
    greedy = Driver(posed, methods.greedy(posed), budget.max_cost)
    with budget.within(min(_GREEDY_EXPANSIONS, budget.expansions_left // 2)):
        greedy.proceed(budget, seconds)
    if greedy.outcome == FOUND:
        path = greedy.run.encoding.route(greedy.run.loop.solution()).path
        del greedy
        with budget.within(_NEARBY_EXPANSIONS):
            report, _ = _check_from(path[::-1], problem, budget, seconds)
        return report
    found = [
        Counterexample(Fault.NONZERO_GOAL, goal, h, [goal], 0)
        for goal, h in estimates_at_goals(problem)
        if h > (TOLERANCE if isinstance(h, float) else 0)
    ]
    counts = {Fault.NONZERO_GOAL: len(found)} if found else {}
    return HeuristicReport(counterexamples=found[:EXAMPLES], counts=counts)


def _merge(near: HeuristicReport, into: HeuristicReport) -> None:
    """Add what was found near a goal. The parts may overlap, so nothing is summed."""
    others = [c for c in into.counterexamples if c.kind not in near.counts]
    into.counterexamples = near.counterexamples + others
    for kind, found in near.counts.items():
        into.counts[kind] = max(found, into.counts.get(kind, 0))
    into.states, into.factor = max(into.states, near.states), near.factor


def _with_verdicts(report: HeuristicReport) -> HeuristicReport:
    report.counts = {
        kind: report.counts[kind] for kind in Fault if kind in report.counts
    }
    report.counterexamples.sort(key=lambda example: list(Fault).index(example.kind))
    faults = report.counts.keys() - {Fault.NEGATIVE}
    faultless = None if report.reason else True
    report.admissible = False if faults - {Fault.INCONSISTENT} else faultless
    report.consistent = False if faults else faultless
    return report
