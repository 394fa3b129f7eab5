"""Hiding the cache misses of compiled best-first search."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.containers.frontier import ArrayFrontier
from estrella.algorithms.containers.index import Index
from estrella.algorithms.containers.vector import Vector
from estrella.algorithms.space import Space
from estrella.core.costs import State


@dataclass(slots=True, eq=False, repr=False)
class Lookahead:
    """Expands nodes one ahead of the loop, and prefetches their children's slots.

    A new state's slot is a sure miss, which takes as long as the rest of an expansion.
    If another node jumps the queue, the steps that were foreseen simply wait.
    """

    space: Space
    index: Index
    frontier: ArrayFrontier
    steps: Vector
    foreseen: Vector
    foreseen_node: int = -1

    def expand(self, state: State) -> Vector:
        """Give the steps from `state`, whose node was just popped."""
        steps, nodes = self.steps, self.frontier.nodes
        steps.clear()
        if len(self.foreseen) and nodes[self.foreseen_node][0] == state:
            steps.extend(self.foreseen)
        else:
            self.gather(self.space.expand(state), steps)
        upcoming = self.frontier.upcoming()
        if upcoming != self.foreseen_node:
            self.foreseen_node = upcoming
            self.foreseen.clear()
            self.gather(self.space.foresee(nodes[upcoming][0]), self.foreseen)
        return steps

    def gather(self, steps: Any, into: Vector) -> None:
        for step in steps:
            self.index.prefetch(step[0])
            into.append(step)
