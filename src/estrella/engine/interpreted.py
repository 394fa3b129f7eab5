"""A user's problem, searched by calling its Python functions."""

import traceback
from collections.abc import Iterable
from typing import Any

from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step, checked_estimate, checked_step
from estrella.core.errors import InputError, brief
from estrella.core.problem import Estimates, Goals, Problem, no_goal, no_heuristic
from estrella.engine.encoding import Encoding, Purpose


def checked_steps(state: State, steps: Any) -> list[Step]:
    """Return what `successors(state)` gave as sound steps, or say what is wrong."""
    if not isinstance(steps, Iterable):
        raise InputError(
            f"successors({brief(state)}) returned {brief(steps)}; "
            "return a list of steps, empty if there are none, or yield them."
        )
    return [checked_step(state, step) for step in steps]


class BareSpace(Space):
    """The user's functions themselves, with not one call between them and the loop."""

    sound = False
    expand: Any = None
    estimate: Any = None
    is_goal: Any = None

    def __init__(self, problem: Problem, purpose: Purpose) -> None:
        h = problem.heuristic if purpose.informed else no_heuristic
        goal = no_goal if purpose is Purpose.EXPLORE else problem.is_goal
        self.expand = problem.successors
        self.estimate = h.table.__getitem__ if isinstance(h, Estimates) else h
        self.is_goal = goal.states.__contains__ if isinstance(goal, Goals) else goal


class CheckedSpace(BareSpace):
    """The user's functions, with each result checked, and NumPy's numbers widened."""

    sound = True

    def __init__(self, problem: Problem, purpose: Purpose) -> None:
        super().__init__(problem, purpose)
        successors, heuristic = problem.successors, problem.heuristic

        def expand(state: State) -> list[Step]:
            return checked_steps(state, successors(state))

        def estimate(state: State) -> Cost:
            return checked_estimate(state, heuristic(state))

        self.expand = expand
        if self.estimate is not no_heuristic:
            self.estimate = estimate


class Interpreted(Encoding):
    """Starts on the bare functions where the loop can, and checks them if in doubt."""

    def __init__(self, problem: Problem, purpose: Purpose, bare: bool = False) -> None:
        space = BareSpace if bare else CheckedSpace
        super().__init__(space(problem, purpose), list(problem.starts))
        self.problem, self.purpose = problem, purpose

    def bare(self) -> Encoding:
        return Interpreted(self.problem, self.purpose, bare=True)

    def recover(self, error: Exception) -> Encoding:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        in_the_loop = frame.f_globals.get("__package__") == "estrella.algorithms"
        if self.space.sound or not in_the_loop:
            raise error
        return Interpreted(self.problem, self.purpose)
