"""Dijkstra's search over numbered nodes: from one side, or from both with potentials.

Nodes that offer no choice, as most on a road do, are passed through without the heap.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

from estrella.algorithms.containers.arcs import SEVERAL, Arcs
from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.loop import NO_NODE
from estrella.algorithms.potentials import Potential

FORWARD, BACKWARD = 0, 1


def settle(search: Any, side: int, arcs: Arcs, labels: Labels) -> None:
    """Expand the open node of least key, and tell `search` what that reaches."""
    node = labels.pop()
    g = labels.g(node)
    search.expanded += 1
    for arc in arcs.row(node):
        parent, child, g_child = node, arcs.heads[arc], g + arcs.costs[arc]
        search.generated += 1
        while g_child < min(labels.g(child), search.bound):
            labels.reach(child, g_child, parent)
            search.meet(child, g_child, side)
            onward = arcs.way_on(child, parent)
            if onward == SEVERAL:
                search.open(child, g_child, side)
                break
            parent, child = child, arcs.heads[onward]
            g_child += arcs.costs[onward]
            search.generated += 1


@dataclass(slots=True, eq=False, repr=False)
class Sweep:
    """Finds the least cost from `ends` to every node, where that is below `bound`."""

    arcs: Arcs
    labels: Labels
    ends: Any
    bound: float = inf
    expanded: int = 0
    generated: int = 0

    def run(self, budget: int) -> bool:
        """Start, or go on until `expanded` reaches `budget`; say whether it is done."""
        if self.expanded == 0:
            self.labels.clear()
            for i in range(len(self.ends)):
                if self.ends[i][1] < self.bound:
                    self.labels.relax(self.ends[i][0], self.ends[i][1], NO_NODE)
        while self.labels.size and self.expanded < budget:
            settle(self, FORWARD, self.arcs, self.labels)
        return self.labels.size == 0

    def meet(self, node: int, g: float, side: int) -> None:
        pass

    def open(self, node: int, g: float, side: int) -> None:
        self.labels.open(node, g)


@dataclass(slots=True, eq=False, repr=False)
class Bidirectional:
    """A* from both ends. One side adds the potential, and the other subtracts it."""

    arcs: Arcs
    reverse: Arcs
    forward: Labels
    backward: Labels
    potential: Potential
    path: Any
    ends: Any
    """The (node, cost) pairs of the sources, and from `split` on, of the targets."""
    split: int = 0
    bound: float = inf
    """The cost of the best path so far, which passes through `middle`."""
    middle: int = NO_NODE
    length: int = 0
    expanded: int = 0
    generated: int = 0

    def run(self, budget: int) -> bool:
        """Start, or go on until `expanded` reaches `budget`; say whether it is done."""
        if self.expanded == 0:
            self.start()
        while self.forward.least() + self.backward.least() < self.bound:
            if self.expanded >= budget:
                return False
            if self.forward.size <= self.backward.size:
                settle(self, FORWARD, self.arcs, self.forward)
            else:
                settle(self, BACKWARD, self.reverse, self.backward)
        self.write_path()
        return True

    def start(self) -> None:
        self.forward.clear()
        self.backward.clear()
        self.potential.aim(self.ends, self.split)
        self.middle, self.generated = NO_NODE, 0
        for i in range(len(self.ends)):
            node, g = self.ends[i]
            if i < self.split:
                self.enter(node, g, FORWARD, self.forward)
            else:
                self.enter(node, g, BACKWARD, self.backward)

    def enter(self, node: int, g: float, side: int, labels: Labels) -> None:
        if g < labels.g(node):
            labels.reach(node, g, NO_NODE)
            self.meet(node, g, side)
            self.open(node, g, side)

    def meet(self, node: int, g: float, side: int) -> None:
        rest = self.backward.g(node) if side == FORWARD else self.forward.g(node)
        if g + rest < self.bound:
            self.bound, self.middle = g + rest, node

    def open(self, node: int, g: float, side: int) -> None:
        potential = self.potential.at(node)
        if not abs(potential) < inf:  # No path from a source to a target comes here.
            return
        if side == FORWARD:
            self.forward.open(node, g + potential)
        else:
            self.backward.open(node, g - potential)

    def write_path(self) -> None:
        path, length, node = self.path, 0, self.middle
        while node != NO_NODE:
            path[length] = node
            length += 1
            node = self.forward.parent(node)
        for i in range(length // 2):
            path[i], path[length - 1 - i] = path[length - 1 - i], path[i]
        while length and self.backward.parent(path[length - 1]) != NO_NODE:
            path[length] = self.backward.parent(path[length - 1])
            length += 1
        self.length = length


def cut_loops(path: Any, steps: int, places: Any) -> int:
    """Remove the loops that free arcs allow in `path[:steps]`; return its length.

    `places` has room for each node, and may hold any numbers from 0 up.
    """
    length = 0
    for i in range(steps):
        node = path[i]
        if places[node] < length and path[places[node]] == node:
            length = places[node]
        path[length], places[node] = node, length
        length += 1
    return length
