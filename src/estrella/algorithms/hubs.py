"""Hub labels for a small two-way graph: a route is found with no search at all.

Each node keeps its cost to some hubs, chosen so that any two nodes share one that lies
on a cheapest path between them. Unlike a contraction, this suits nodes of high degree.
"""

from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.loop import NO_NODE
from estrella.core.primitives import float_rounding

ENTRY = "u2, u2, u2, f8"
"""A hub, the next node toward it, its place in that node's label, and its cost."""

MOST_NODES = 1 << 16

_MEMORY = 0.9
"""How much of a node's merit is left each time that another tree holds it."""


@dataclass(slots=True, eq=False, repr=False)
class Labelling:
    """Makes each node a hub in turn, for the paths that no earlier hub is on."""

    arcs: Arcs
    search: Labels
    entries: Any
    """`width` of them for each node."""
    sizes: Any
    via: Any
    """The root's cost to each of its hubs, and infinity to the others."""
    settled: Any
    below: Any
    """How many settled nodes each is on the way to."""
    merits: Any
    width: int

    @classmethod
    def of(cls, arcs: Arcs, width: int) -> Self:
        size = len(arcs.first) - 1
        sizes, settled, below = np.zeros((3, size), "i4")
        labels = np.empty(size * width, ENTRY), sizes, np.full(size, inf)
        tree = settled, below, np.zeros(size)
        return cls(arcs, Labels.for_nodes(size), *labels, *tree, width)

    def cover(self, root: int) -> int:
        """Add a hub for the paths from `root`; count them, or give -1 for no room."""
        count = self.grow(root, False)
        if count == 0:
            return 0
        hub = self.most_central(count)
        self.merits[hub] = -inf
        return count if self.grow(hub, True) >= 0 else -1

    def grow(self, root: int, as_hub: bool) -> int:
        """Settle the nodes to which no hub gives a cheapest path, and count them."""
        search, arcs, count = self.search, self.arcs, 0
        for i in self.label(root):
            self.via[self.entries[i][0]] = self.entries[i][3]
        search.clear()
        search.relax(root, 0.0, NO_NODE)
        while search.size:
            node = search.pop() + 0
            g = search.g(node)
            if self.is_covered(node, g):
                continue
            self.settled[count] = node
            count += 1
            if as_hub:
                if self.sizes[node] == self.width:
                    return -1
                parent = node if node == root else search.parent(node) + 0
                entry = root, parent, self.sizes[parent] - 1, g
                self.entries[node * self.width + self.sizes[node]] = entry
                self.sizes[node] += 1
            for arc in arcs.row(node):
                search.relax(arcs.heads[arc], g + arcs.costs[arc], node)
        for i in self.label(root):
            self.via[self.entries[i][0]] = inf
        return count

    def label(self, node: int) -> range:
        return range(node * self.width, node * self.width + self.sizes[node])

    def is_covered(self, node: int, g: float) -> bool:
        for i in self.label(node):
            if self.via[self.entries[i][0]] + self.entries[i][3] <= g + float_rounding(
                g
            ):
                return True
        return False

    def most_central(self, count: int) -> int:
        """Return the settled node that splits this tree, and earlier ones, best."""
        best = self.settled[0]
        for i in range(count):
            self.below[self.settled[i]] = 1
        for i in range(count - 1, 0, -1):
            node = self.settled[i]
            self.below[self.search.parent(node)] += self.below[node]
        for i in range(count):
            node = self.settled[i]
            share = self.below[node] / count
            self.merits[node] = _MEMORY * self.merits[node] + share * (1 - share)
            if self.merits[node] > self.merits[best]:
                best = node
        return best  # type: ignore[no-any-return]


@dataclass(slots=True, eq=False, repr=False)
class Meeting:
    """Finds the best hub between two sets of nodes, and the path through it."""

    first: Any
    entries: Any
    via: Any
    """Infinity for each hub, between runs."""
    path: Any

    def run(self, ends: Any, split: int) -> tuple[float, int, int, int, int]:
        """Answer as a hierarchy's `Query` does, for `ends[:split]` and the rest."""
        entries, via = self.entries, self.via
        for end in range(split):
            node, g = ends[end]
            for i in range(self.first[node], self.first[node + 1]):
                via[entries[i][0]] = min(via[entries[i][0]], g + entries[i][3])
        best, target, exit, hub = inf, NO_NODE, 0, NO_NODE
        for end in range(split, len(ends)):
            node, g = ends[end]
            for i in range(self.first[node], self.first[node + 1]):
                if via[entries[i][0]] + entries[i][3] + g < best:
                    best = via[entries[i][0]] + entries[i][3] + g
                    target, exit, hub = node, i, entries[i][0]
        least, source, entry = inf, NO_NODE, 0
        for end in range(split):
            node, g = ends[end]
            for i in range(self.first[node], self.first[node + 1]):
                via[entries[i][0]] = inf
                if entries[i][0] == hub and g + entries[i][3] < least:
                    least, source, entry = g + entries[i][3], node, i
        if hub == NO_NODE:
            return inf, 0, 0, len(ends), len(ends)
        middle = self.climb(source, entry, 0) - 1
        length = self.climb(target, exit, middle)
        for i in range((length - middle) // 2):
            a, b = middle + i, length - 1 - i
            self.path[a], self.path[b] = self.path[b], self.path[a]
        return best, length, 0, len(ends), len(ends)

    def climb(self, node: int, entry: int, length: int) -> int:
        """Add the nodes up to the hub of one of `node`'s entries; return the length."""
        while True:
            self.path[length] = node
            length += 1
            hub, parent, place, _ = self.entries[entry]
            if node == hub:
                return length
            node, entry = parent, self.first[parent] + place
