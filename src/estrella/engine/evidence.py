"""Evidence against a user's heuristic, from what a search has seen anyway."""

import contextlib
import itertools
from collections.abc import Iterator

from estrella.core.costs import Cost, State, checked_estimate
from estrella.core.errors import brief
from estrella.core.problem import Goals, Problem
from estrella.core.result import show
from estrella.engine.encoding import Route

_TOLERANCE = 1e-9
_GOALS_TRIED = 100


def overestimate(problem: Problem, route: Route | None) -> str:
    """Describe an estimate that is provably too high, or return ""."""
    total = route.g[-1] if route else 0
    for state, h, left in _estimates(problem, route):
        excess = h - left
        noise = _TOLERANCE * (total or 1) if isinstance(excess, float) else 0
        if excess > noise:
            return (
                f"The heuristic is not admissible: it estimates {show(h)} at "
                f"{brief(state)}, from where a goal costs {show(left)}."
            )
    return ""


def _estimates(
    problem: Problem, route: Route | None
) -> Iterator[tuple[State, Cost, Cost]]:
    """Yield states with their estimates, and the cost of a known way to a goal."""
    if route:
        for state, g in zip(route.path, route.g, strict=True):
            h = checked_estimate(state, problem.heuristic(state))
            yield state, h, route.g[-1] - g
    for goal, h in estimates_at_goals(problem):
        yield goal, h, 0


def estimates_at_goals(problem: Problem) -> Iterator[tuple[State, Cost]]:
    """Yield the first few listed goals, each with its estimate or else 0."""
    listed = problem.is_goal.states if isinstance(problem.is_goal, Goals) else ()
    for goal in itertools.islice(listed, _GOALS_TRIED):
        h = 0
        # The heuristic need not be defined at a goal that is never reached.
        with contextlib.suppress(Exception):
            h = checked_estimate(goal, problem.heuristic(goal))
        yield goal, h
