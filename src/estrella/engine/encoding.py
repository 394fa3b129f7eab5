"""A problem as a loop sees it, and the way back to the user's terms."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from estrella.algorithms.containers.storage import Layout
from estrella.algorithms.loop import Node
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State
from estrella.core.errors import CompileError

LARGEST_INTEGER = 1 << 61
"""Compiled integer costs stay below this, so that a sum of three cannot wrap."""

LARGEST_WHOLE_FLOAT = 1 << 53
"""From here up, an integer that meets a float is rounded."""


def overflow() -> CompileError:
    return CompileError(
        "The costs add up to so much that they would overflow in compiled code; "
        "use compile=False, or smaller costs."
    )


class Purpose(Enum):
    """What a space is wanted for."""

    PLAIN = auto()
    """Every step and the heuristic. Equal states are equal tuples."""
    DEPTH_FIRST = auto()
    """IDA*: needless moves may be pruned, and states may carry context."""
    BLIND = auto()
    """Every step, with an estimate of 0."""
    EXPLORE = auto()
    """Every step, with an estimate of 0 and no goal."""

    @property
    def informed(self) -> bool:
        return self in (Purpose.PLAIN, Purpose.DEPTH_FIRST)


class Route(NamedTuple):
    """A solution in the user's terms."""

    path: list[State]
    actions: list[Any]
    g: list[Cost]
    """The cost from the start to each state of the path."""


@dataclass(eq=False, repr=False)
class Encoding:
    """A space and its starts. This base serves a space over the user's own states."""

    space: Space
    starts: list[State]
    compiled: bool = False
    cost_type: type = int
    """If compiled: `int` or `float`, for costs and estimates alike."""
    largest_cost: Cost = math.inf
    """Sums from here up might not be exact, so the loops prune them."""
    layout: Layout = None
    """If compiled: how a state is stored, if not in 64 bits for each integer."""
    longest_slice: int = 1 << 20
    """In expansions. It is shorter for a user's functions, which may turn slow."""

    def decode(self, state: State) -> State:
        """Return the user's state for one of the space's."""
        return state

    def decode_cost(self, cost: Cost) -> Cost:
        return cost

    def route(self, nodes: list[Node]) -> Route:
        """Return the solution that passes through `nodes`."""
        path, g, _, steps = zip(*nodes, strict=True)
        actions = [step[2] if len(step) > 2 else None for step in steps[1:]]
        return Route(list(map(self.decode, path)), actions, list(g))

    def bare(self) -> "Encoding":
        """Return a faster form, for a loop that takes a space that is not `sound`."""
        return self

    def widened(self) -> "Encoding":
        """Return a form that is exact for a search that has run into `largest_cost`."""
        raise overflow()

    def recover(self, error: Exception) -> "Encoding":
        """Return an encoding free of `error`, or raise what the user should see."""
        raise error

    def repaired(self, fault: Exception | None) -> "Encoding":
        """Return it recovered from a fault, or, given none, widened."""
        return self.widened() if fault is None else self.recover(fault)
