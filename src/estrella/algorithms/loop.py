"""What the search loops share: their nodes, their counts and how they pause."""

import math
import sys
from dataclasses import dataclass
from typing import TypeAlias

from estrella.algorithms.containers.storage import Storage
from estrella.algorithms.recorder import NoRecorder
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step
from estrella.core.primitives import ROUNDING, rounding

Node: TypeAlias = tuple[State, Cost, int, Step]
"""A state, its g, its parent's number, and the step that led here.

Compiled nodes do not keep the step; the encoding finds it again from the states.
"""

NO_NODE = -1

_HUGE = sys.float_info.max

# Why `run` returned.
PAUSED = 0
"""The budget of expansions is spent."""
FULL = 1
"""The containers have no more room."""
FOUND = 2
"""`goal` is the number of a goal's node."""
EXHAUSTED = 3
"""Nothing is left to search."""
BUSY = 4
"""It has run for long enough, though the budget is not spent."""
IMPROVED = 5
"""It has a new `incumbent`, which the caller wants at once."""


def above(max_cost: Cost) -> float:
    """Return a bound that even a rounded sum of `max_cost` is below.

    A sum g + h may round to just above a solution that costs exactly `max_cost`.
    """
    bound: float = min(max_cost, _HUGE) * (1 + ROUNDING)
    return math.nextafter(bound, math.inf)


@dataclass(slots=True, eq=False, repr=False)
class Loop:
    """A search that runs for a while and returns, with its whole state in its fields.

    `run` and what it calls are compiled as they stand. The other methods are for the
    driver, between runs.
    """

    space: Space
    starts: list[Step]
    zero: Cost
    infinity: Cost
    max_cost: Cost
    ceiling: Cost
    """A node is pruned if its f is this or more."""
    least_pruned: Cost
    goal: int
    expanded: int
    generated: int
    reopened: int
    peak_nodes: int
    recorder: NoRecorder
    """For a trace, another takes its place before the first run."""

    def __init__(
        self, space: Space, storage: Storage, starts: list[State], max_cost: Cost
    ) -> None:
        self.space = space
        self.zero, self.infinity = storage.zero, storage.infinity
        self.starts = storage.buffer(storage.step, [(s, self.zero) for s in starts])
        self.max_cost = storage.bound(max_cost)
        self.ceiling = storage.ceiling(above(max_cost))
        self.least_pruned = self.infinity
        self.goal = NO_NODE
        self.expanded = self.generated = self.reopened = self.peak_nodes = 0
        self.recorder = NoRecorder()

    def run(self, budget: int, room: int) -> int:
        """Search until `expanded` reaches `budget` or it holds `room` nodes; say which.

        The last expansion may overfill the room by one batch of children.
        """
        raise NotImplementedError

    def steer(self, outcome: int) -> int:
        """Act on what `run` returned, in Python, and return what the driver sees."""
        return outcome

    def incumbent(self) -> list[Node]:
        """Return the best solution so far, if the search goes on past goals."""
        return []

    def best_cost(self) -> Cost:
        """Return the incumbent's cost."""
        return self.infinity

    def node(self, number: int) -> Node:
        raise NotImplementedError

    def note(self, kind: int, number: int, f: Cost) -> None:
        """Record what happens to a node."""
        state, g, parent, _ = self.node(number)
        self.recorder.record((kind, state, g, parent, number, self.zero, f))

    def note_child(
        self, kind: int, state: State, g: Cost, parent: int, h: Cost
    ) -> None:
        """Record what becomes of a successor that has no number."""
        self.recorder.record((kind, state, g, parent, NO_NODE, h, g + h))

    def most_held(self) -> int:
        """Return the most nodes that were held at once."""
        return self.peak_nodes

    def accept(self, node: int, g: Cost) -> bool:
        """Take a goal's node as the answer, unless rounding let it past the ceiling."""
        if g > self.max_cost:
            self.least_pruned = min(self.least_pruned, g)
            return False
        self.goal = node
        return True

    def noise(self, g: Cost) -> Cost:
        """Return how much cheaper than `g` a path must be to count as cheaper.

        Searching again for a gain that is only rounding can take exponential time.
        But under a `max_cost`, the last bit can decide whether there is a solution.
        """
        return rounding(g) if self.max_cost == self.infinity else self.zero

    def settle_for(self, room: int) -> int:
        """Learn that `room` will not grow, and return what is needed to go on in it."""
        return room

    def least_cut_off(self) -> Cost:
        """Return the least f of the nodes that will never be expanded."""
        return self.least_pruned

    def least_open(self) -> Cost:
        """Return a bound on the other solutions, if the search is not exhausted."""
        raise NotImplementedError

    def solution(self) -> list[Node]:
        """Return the nodes from a start to the goal that was found."""
        path, number = [], self.goal
        while number != NO_NODE:
            node = self.node(number)
            path.append(node)
            number = node[2]
        return path[::-1]
