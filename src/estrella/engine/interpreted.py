"""A user's problem, searched by calling its Python functions."""

import traceback
from collections.abc import Iterable
from typing import Any

from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step, checked_estimate, checked_step
from estrella.core.errors import InputError, brief
from estrella.core.problem import Goals, Neighbors, Problem, no_goal, no_heuristic
from estrella.engine.encoding import Encoding, Purpose

_PLAIN = frozenset({int, float})


def checked_steps(state: State, steps: Any) -> list[Step]:
    """Return what `successors(state)` gave as sound steps, or say what is wrong."""
    if not isinstance(steps, Iterable):
        raise InputError(
            f"successors({brief(state)}) returned {brief(steps)}; "
            "return a list of steps, empty if there are none, or yield them."
        )
    return [checked_step(state, step) for step in steps]


class FunctionSpace(Space):
    """The user's functions, with their results checked.

    This is the interpreted hot path. So the usual results pass one quick test, and the
    functions are attributes rather than methods, which saves a call each.
    """

    __slots__ = ("estimate", "expand", "is_goal")

    def __init__(self, problem: Problem, purpose: Purpose) -> None:
        successors, heuristic = problem.successors, problem.heuristic
        is_goal = no_goal if purpose is Purpose.EXPLORE else problem.is_goal

        def expand(state: State) -> list[Step]:
            given = successors(state)
            if given is None:
                return checked_steps(state, given)
            steps = [*given]
            try:
                for step in steps:
                    if type(cost := step[1]) not in _PLAIN or not cost >= 0:
                        break
                else:
                    return steps
            except (TypeError, LookupError):
                pass
            return checked_steps(state, steps)

        def estimate(state: State) -> Cost:
            h = heuristic(state)
            return h if type(h) in _PLAIN and h >= 0 else checked_estimate(state, h)

        informed = purpose.informed and heuristic is not no_heuristic
        self.expand = successors if isinstance(successors, Neighbors) else expand  # type: ignore[method-assign]
        self.estimate = estimate if informed else no_heuristic  # type: ignore[method-assign]
        self.is_goal = (  # type: ignore[method-assign]
            is_goal.states.__contains__ if isinstance(is_goal, Goals) else is_goal
        )


class Interpreted(Encoding):
    def __init__(self, problem: Problem, purpose: Purpose) -> None:
        super().__init__(FunctionSpace(problem, purpose), list(problem.starts))

    def recover(self, error: Exception) -> Encoding:
        # Hashing each successor just to check it would cost a tenth of the speed.
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        ours = frame.f_globals.get("__package__", "").startswith("estrella.")
        if ours and isinstance(error, TypeError) and "unhashable" in str(error):
            raise InputError(
                f"A successor is not hashable ({error}); "
                "use tuples for lists and arrays, and frozensets for sets."
            ) from None
        raise error
