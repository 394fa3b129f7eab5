"""A* over states that are numbered densely, in arrays that serve again and again."""

from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from estrella.algorithms.containers.buckets import Buckets
from estrella.algorithms.loop import NO_NODE
from estrella.core.primitives import float_rounding

MOST_CHILDREN = 4096
"""One expansion may offer this many."""

BARRED = -1.0
"""The g of a node that this search must not enter: no path can improve on it."""


@dataclass(slots=True, eq=False, repr=False)
class Tree:
    """The best way known to each node. Clearing takes time only for those reached."""

    g: Any
    parents: Any
    reached: Any
    count: int = 0

    @classmethod
    def for_nodes(cls, count: int) -> Self:
        return cls(
            np.full(count, inf), np.empty(count, "i4"), np.empty(count + 1, "i4")
        )

    def reach(self, node: int, g: float, parent: int) -> None:
        self.reached[self.count] = node
        self.count += self.g[node] == inf
        self.g[node], self.parents[node] = g, parent

    def clear(self) -> None:
        for i in range(self.count):
            self.g[self.reached[i]] = inf
        self.count = 0


@dataclass(slots=True, eq=False, repr=False)
class Dense:
    """Finds the cheapest goal below `bound`; with no goal, every g below it.

    The frontier is only roughly in order. So a node is expanded again if its g falls,
    and a goal counts only once no bucket can hold a smaller f.

    The space has `estimate(node)`, `is_goal(node)`, `expand(search, node, g)`, which
    calls `offer` for each child, and `write_path(tree, goal)`, which gives a length.
    """

    space: Any
    tree: Tree
    frontier: Buckets
    starts: Any
    bound: float = inf
    tie: float = 0.0
    """A child with no greater f than this is as good as its parent, and goes first."""
    goal: int = NO_NODE
    cost: float = inf

    def run(self, begin: bool, budget: int) -> tuple[bool, int, int, int, int]:
        """Search until it is done, `budget` nodes are expanded or the frontier is full.

        Returns whether it is done; the counts of nodes expanded and generated in this
        call, and reached in all; and the path's length. A path clears the tree.
        """
        frontier, tree = self.frontier, self.tree
        if begin:
            self.start()
        expanded, generated = 0, 0
        while frontier.size and frontier.current <= frontier.bucket(self.bound):
            f, g, node = frontier.pop()
            if g > tree.g[node] or f >= self.bound:
                continue
            if expanded == budget or frontier.size + MOST_CHILDREN >= len(
                frontier.cells
            ):
                frontier.push(f, g, node, True)
                return False, expanded, generated, tree.count, 0
            self.tie = f + float_rounding(f)
            generated += self.space.expand(self, node, g)
            expanded += 1
        reached, length = tree.count, 0
        if self.goal != NO_NODE:
            length = self.space.write_path(tree, self.goal)
            tree.clear()
        return True, expanded, generated, reached, length

    def start(self) -> None:
        self.frontier.clear()
        self.goal, self.cost, self.tie = NO_NODE, inf, 0.0
        for i in range(len(self.starts)):
            self.offer(self.starts[i], 0.0, NO_NODE)

    def offer(self, node: int, g: float, parent: int) -> None:
        """Take a way to `node`, if it is cheaper by more than rounding."""
        if g + float_rounding(g) >= self.tree.g[node]:
            return
        h = self.space.estimate(node)
        if g + h >= self.bound:
            return
        self.tree.reach(node, g, parent)
        if h == 0 and self.space.is_goal(node):
            self.goal, self.cost, self.bound = node, g, g - float_rounding(g)
        else:
            self.frontier.push(g + h, g, node, g + h <= self.tie)
