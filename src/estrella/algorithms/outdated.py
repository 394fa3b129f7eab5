"""A hierarchy as the heuristic for a graph whose costs have since changed."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.containers.vector import Vector
from estrella.algorithms.hierarchy import Upward
from estrella.algorithms.loop import NO_NODE
from estrella.algorithms.potentials import Potential
from estrella.core.primitives import out_of_line


@dataclass(slots=True, eq=False, repr=False)
class Remaining:
    """The exact cost between any node and one side's ends, worked out when asked for.

    It is the cost in the graph that was contracted, with some `bargains` added.
    """

    up: Upward
    side: int
    """BACKWARD for the cost to targets, and FORWARD for the cost from sources."""
    bargains: Any
    """Arcs as (far node, near node, cost), where the near one faces the ends."""
    labels: Labels
    known: Any
    """For each node, a cost and the `stamp` under which it holds."""
    stack: Vector
    stamp: int = 0

    def aim(self, ends: Any, begin: int, end: int) -> None:
        labels = self.labels
        self.up.seed(labels, ends, begin, end)
        self.stamp += 1
        while labels.size:  # Each round lets paths take one more bargain.
            while labels.size:
                self.up.climb(labels, self.side, labels.pop())
            self.stamp += 1
            for i in range(len(self.bargains)):
                far, near, cost = self.bargains[i]
                if cost + self.at(near) < self.at(far):
                    labels.relax(far, cost + self.at(near), NO_NODE)

    @out_of_line
    def at(self, node: int) -> float:
        arcs, known, stack = self.up.arcs, self.known, self.stack
        if known[node][1] != self.stamp:
            stack.append(node)
        while len(stack):
            lower = stack[len(stack) - 1]
            least = self.labels.g(lower)
            for arc in arcs.row(2 * lower + 1 - self.side):
                cost, stamp = known[arcs.heads[arc]]
                if stamp != self.stamp:
                    stack.append(arcs.heads[arc])
                    break
                least = min(least, cost + arcs.costs[arc])
            else:
                known[stack.pop()] = least, self.stamp
        return known[node][0]  # type: ignore[no-any-return]


@dataclass(slots=True, eq=False, repr=False)
class Outdated(Potential):
    """Steers by a hierarchy that was built before some costs changed."""

    ahead: Remaining
    behind: Remaining
    scale: float
    """No arc but the bargains costs less than this times what it did."""

    def aim(self, ends: Any, split: int) -> None:
        self.behind.aim(ends, 0, split)
        self.ahead.aim(ends, split, len(ends))

    def at(self, node: int) -> float:
        rank = self.ahead.up.ranks[node]
        return 0.5 * self.scale * (self.ahead.at(rank) - self.behind.at(rank))
