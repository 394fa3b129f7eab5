"""The state of a search over numbered nodes, in arrays that serve again and again."""

from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from estrella.core.primitives import select

_ABSENT = -1
_LABEL = np.dtype((np.record, [("g", "f8"), ("parent", "i4"), ("place", "i4")]))


@dataclass(slots=True, eq=False, repr=False)
class Labels:
    """Each node's g and parent, and a four-way heap of the open nodes.

    Clearing takes time only for the nodes that were reached.
    """

    labels: Any
    reached: Any
    keys: Any
    """The heap's keys. Infinity follows the last, so no child needs a bounds check."""
    nodes: Any
    count: int = 0
    """How many nodes were reached."""
    size: int = 0
    """How many are open."""

    @classmethod
    def for_nodes(cls, count: int) -> Self:
        labels = np.empty(count, _LABEL)
        labels["g"], labels["place"] = inf, _ABSENT
        keys = np.full(count + 4, inf)
        return cls(labels, np.empty(count, "i4"), keys, np.empty(count, "i4"))

    def g(self, node: int) -> float:
        return self.labels[node].g  # type: ignore[no-any-return]

    def parent(self, node: int) -> int:
        return self.labels[node].parent  # type: ignore[no-any-return]

    def least(self) -> float:
        """Return the least key, or infinity if no node is open."""
        return self.keys[0]  # type: ignore[no-any-return]

    def reach(self, node: int, g: float, parent: int) -> None:
        """Record a cheaper way to a node."""
        label = self.labels[node]
        if label.g == inf:
            self.reached[self.count] = node
            self.count += 1
        label.g, label.parent = g, parent

    def relax(self, node: int, g: float, parent: int) -> None:
        """Open a node by its g, if this way to it is cheaper."""
        if g < self.g(node):
            self.reach(node, g, parent)
            self.open(node, g)

    def open(self, node: int, key: float) -> None:
        """Put a node in the heap, or lower its key."""
        hole = self.labels[node].place + 0
        if hole == _ABSENT:
            hole = self.size
            self.size += 1
        while hole > 0 and key < self.keys[(hole - 1) >> 2]:
            above = (hole - 1) >> 2
            self.fill(hole, self.nodes[above], self.keys[above])
            hole = above
        self.fill(hole, node, key)

    def pop(self) -> int:
        """Take the node of least key out of the heap."""
        keys, top = self.keys, self.nodes[0]
        self.size -= 1
        last, key = self.nodes[self.size], keys[self.size]
        keys[self.size] = inf
        hole = 0
        while 4 * hole + 1 < self.size:
            child = 4 * hole + 1
            a, b, c, d = keys[child], keys[child + 1], keys[child + 2], keys[child + 3]
            left, right = min(a, b), min(c, d)
            if key <= min(left, right):
                break
            child += select(right < left, 2 + (d < c), 0 + (b < a))
            self.fill(hole, self.nodes[child], min(left, right))
            hole = child
        if self.size:
            self.fill(hole, last, key)
        self.labels[top].place = _ABSENT
        return top  # type: ignore[no-any-return]

    def fill(self, hole: int, node: int, key: float) -> None:
        self.keys[hole], self.nodes[hole] = key, node
        self.labels[node].place = hole

    def clear(self) -> None:
        for i in range(self.count):
            label = self.labels[self.reached[i]]
            label.g, label.place = inf, _ABSENT
        for i in range(self.size):
            self.keys[i] = inf
        self.count = self.size = 0
