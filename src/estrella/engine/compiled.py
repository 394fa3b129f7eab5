"""A user's problem with `compile=True`: its functions as machine code."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from estrella.algorithms.containers.index import Index
from estrella.algorithms.containers.vector import Vector
from estrella.algorithms.loop import Node
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, checked_estimate
from estrella.core.errors import CompileError, InputError, brief
from estrella.core.primitives import call_native
from estrella.core.problem import Goals, Problem
from estrella.engine.arrays import dtype_of, empty_slots
from estrella.engine.encoding import (
    LARGEST_WHOLE_FLOAT,
    Encoding,
    Purpose,
    Route,
    overflow,
)
from estrella.engine.interpreted import checked_steps
from estrella.engine.native import FAILED, FULL, compile_functions

MAX_BRANCHING = 1 << 24
_FIRST_BRANCHING = 256
_LEAST_BYTE = -128
_LONGEST_SLICE = 1 << 13


class FunctionFailedError(Exception):
    """The user's code failed in `last_call`."""


class TooManyStepsError(Exception):
    """A state has more successors than `steps` holds."""


class TooWideError(Exception):
    """A state does not fit in a byte for each of its integers."""


@dataclass(slots=True, eq=False, repr=False)
class NativeSpace(Space):
    """Calls the user's functions by address, so one cached kernel serves them all."""

    expand_at: int
    estimate_at: int
    is_goal_at: int
    """0 if the goals are listed instead."""
    goals: Index
    last_call: Any
    """One row: a state, which is the argument, and the function's address."""
    h: Any
    steps: Vector
    branching: int
    too_wide: int = 0
    """The bits that no word of a state may have, less the least that a byte holds."""

    def expand(self, state: State) -> Vector:
        steps = self.steps
        steps.size = _checked(self.call(self.expand_at, state, steps.items))
        if not self.all_fit():
            raise TooWideError
        return steps

    def foresee(self, state: State) -> Vector:
        steps = self.steps
        steps.size = max(0, self.call(self.expand_at, state, steps.items))
        if not self.all_fit():
            steps.clear()
        return steps

    def all_fit(self) -> bool:
        bits = 0
        if self.too_wide:
            for step in self.steps:
                for word in step[0]:
                    bits |= word - _LEAST_BYTE
        return bits & self.too_wide == 0

    def is_goal(self, state: State) -> bool:
        if self.is_goal_at == 0:
            return state in self.goals
        return _checked(self.call(self.is_goal_at, state, self.h)) != 0

    def estimate(self, state: State) -> Cost:
        _checked(self.call(self.estimate_at, state, self.h))
        return self.h[0]

    def call(self, address: int, state: State, out: Any) -> int:
        """Call a function. In C, one with fewer parameters ignores the rest."""
        self.last_call[0] = state, address
        return call_native(address, self.last_call, out, len(out))


def _checked(status: int) -> int:
    if status == FULL:
        raise TooManyStepsError
    if status == FAILED:
        raise FunctionFailedError
    return status


class Compiled(Encoding):
    space: NativeSpace

    def __init__(
        self,
        problem: Problem,
        purpose: Purpose,
        branching: int = _FIRST_BRANCHING,
        in_bytes: bool = True,
    ) -> None:
        self.problem, self.purpose = problem, purpose
        self.native = native = compile_functions(problem, heuristic=purpose.informed)
        self.starts = [native.encode(start) for start in problem.starts]
        self.compiled, self.cost_type = True, native.cost_type
        self.longest_slice = _LONGEST_SLICE
        if native.cost_type is float and native.integer_steps:
            self.largest_cost = LARGEST_WHOLE_FLOAT
        state, cost = ("i8",) * native.width, np.dtype(native.cost_type).str
        has_goal = purpose is not Purpose.EXPLORE
        listed = problem.is_goal.states if isinstance(problem.is_goal, Goals) else ()
        goals = [native.encode(goal) for goal in listed if has_goal]
        if in_bytes and _looks_like_a_board(self.starts + goals):
            self.layout = ("i1",) * native.width
        self.space = NativeSpace(
            expand_at=native.expand,
            estimate_at=native.estimate,
            is_goal_at=native.is_goal if has_goal else 0,
            goals=_index_of(goals, state),
            last_call=np.zeros(1, dtype_of((state, "i8"))),
            h=np.zeros(1, cost),
            steps=Vector(np.empty(branching, dtype_of((state, cost)))),
            branching=branching,
            too_wide=~0xFF if self.layout else 0,
        )

    def decode(self, state: State) -> State:
        return self.native.decode(state)

    def decode_cost(self, cost: Cost) -> Cost:
        return int(cost) if self.native.integer_steps and cost % 1 == 0 else cost

    def route(self, nodes: list[Node]) -> Route:
        """Replay the path through the plain functions, which also name its actions."""
        start = self.problem.starts[self.starts.index(nodes[0][0])]
        route = Route([start], [], [0])
        for words, g, _, _ in nodes[1:]:
            state, child, so_far = route.path[-1], self.decode(words), route.g[-1]
            steps = checked_steps(self.problem.successors, state)
            ways = [step for step in steps if step[0] == child]
            step = min(ways, key=lambda way: abs(so_far + way[1] - g), default=None)
            if step is None or not math.isclose(so_far + step[1], g, rel_tol=1e-6):
                raise _disagreement(f"the step from {brief(state)} to {brief(child)}")
            route.path.append(child)
            route.actions.append(step[2] if len(step) > 2 else None)
            route.g.append(so_far + step[1])
        if not self.problem.is_goal(route.path[-1]):
            raise _disagreement(f"whether {brief(route.path[-1])} is a goal")
        total = route.g[-1]
        rounded = self.cost_type is float and total >= LARGEST_WHOLE_FLOAT
        if rounded and isinstance(total, int):  # Some other step's cost is a float.
            raise overflow()
        return route

    def recover(self, error: Exception) -> Encoding:
        problem, purpose, branching = self.problem, self.purpose, self.space.branching
        if isinstance(error, TooWideError):
            return Compiled(problem, purpose, branching, in_bytes=False)
        if isinstance(error, TooManyStepsError):
            if branching >= MAX_BRANCHING:
                raise InputError(
                    f"A state has more than {MAX_BRANCHING:,} successors, the limit."
                ) from None
            return Compiled(problem, purpose, branching * 16, bool(self.layout))
        if not isinstance(error, FunctionFailedError):
            raise error
        failure = self.native.failure()
        # If the fault is in the user's logic, the plain function raises its own error.
        self.replay(*self.space.last_call.item(0))
        raise failure

    def replay(self, words: State, called: int) -> None:
        """Call the plain form of the function that failed."""
        problem, state = self.problem, self.decode(words)
        if called == self.space.expand_at:
            checked_steps(problem.successors, state)
        elif called == self.space.estimate_at:
            checked_estimate(state, problem.heuristic(state))
        else:
            problem.is_goal(state)


def _looks_like_a_board(states: list[State]) -> bool:
    """Guess whether all states are long rows of small numbers, best kept as bytes."""
    return all(len(state) > 4 and max(map(abs, state)) < 64 for state in states)


def _index_of(states: list[State], layout: Any) -> Index:
    rows = Vector(np.array([(state,) for state in states], dtype_of((layout,))))
    index = Index(empty_slots(2 * len(states)), rows)
    for number, state in enumerate(states):
        index[state] = number
    return index


def _disagreement(what: str) -> CompileError:
    return CompileError(
        f"The compiled and the plain functions disagree on {what}; make them depend "
        "only on the state, and read NumPy integers with int(), so that none wraps."
    )
