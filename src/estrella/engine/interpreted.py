"""A user's problem, searched by calling its Python functions."""

import traceback
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from estrella.algorithms.space import Space
from estrella.core.costs import (
    Cost,
    State,
    Step,
    checked_estimate,
    checked_step,
    exactly,
)
from estrella.core.errors import InputError, brief
from estrella.core.problem import (
    Estimates,
    Goals,
    Neighbors,
    Problem,
    no_goal,
    no_heuristic,
)
from estrella.engine.encoding import LARGEST_WHOLE_FLOAT, Encoding, Purpose


def checked_steps(successors: Callable[[State], Any], state: State) -> list[Step]:
    """Return the successors of `state` as sound steps, or say what is wrong."""
    function = successors.neighbors if isinstance(successors, Neighbors) else successors
    given, only_states = function(state), function is not successors
    if not isinstance(given, Iterable):
        name = "neighbors" if only_states else "successors"
        raise InputError(
            f"{name}({brief(state)}) returned {brief(given)}; "
            "return a list, empty if there are none, or yield them."
        )
    return [checked_step(state, (step, 1) if only_states else step) for step in given]


def _membership(states: frozenset[State]) -> Callable[[State], bool]:
    # Comparing with one goal usually ends at the first item; hashing reads them all.
    return tuple(states).__contains__ if len(states) == 1 else states.__contains__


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
        self.is_goal = _membership(goal.states) if isinstance(goal, Goals) else goal


class CheckedSpace(BareSpace):
    """The user's functions, with each result checked, and NumPy's numbers widened."""

    sound = True

    def __init__(self, problem: Problem, purpose: Purpose) -> None:
        super().__init__(problem, purpose)
        heuristic = problem.heuristic

        def estimate(state: State) -> Cost:
            return checked_estimate(state, heuristic(state))

        self.expand = partial(checked_steps, problem.successors)
        if self.estimate is not no_heuristic:
            self.estimate = estimate


class ExactSpace(CheckedSpace):
    """For huge costs, which adding a float estimate to them would round."""

    def __init__(self, problem: Problem, purpose: Purpose) -> None:
        super().__init__(problem, purpose)
        estimate = self.estimate
        self.estimate = lambda state: exactly(estimate(state))


class Interpreted(Encoding):
    """Starts on the bare functions where the loop can, and checks them if in doubt."""

    def __init__(
        self, problem: Problem, purpose: Purpose, kind: type[BareSpace] = CheckedSpace
    ) -> None:
        super().__init__(kind(problem, purpose), list(problem.starts))
        self.problem, self.purpose = problem, purpose
        if kind is not ExactSpace:
            self.largest_cost = LARGEST_WHOLE_FLOAT

    def bare(self) -> Encoding:
        return Interpreted(self.problem, self.purpose, BareSpace)

    def widened(self) -> Encoding:
        return Interpreted(self.problem, self.purpose, ExactSpace)

    def recover(self, error: Exception) -> Encoding:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        package = frame.f_globals.get("__package__")
        if self.space.sound or package not in ("estrella.algorithms", "estrella.core"):
            raise error
        return Interpreted(self.problem, self.purpose)
