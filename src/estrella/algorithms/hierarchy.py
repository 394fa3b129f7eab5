"""Searching a contraction hierarchy, in which shortest paths go up and then down.

Nodes are numbered by rank. Row `2 * node + FORWARD` of the arcs holds those that go
up from the node, and row `2 * node + BACKWARD` those that come down to it, reversed.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.dijkstra import BACKWARD, FORWARD
from estrella.algorithms.loop import NO_NODE
from estrella.core.primitives import ROUNDING


@dataclass(slots=True, eq=False, repr=False)
class Upward:
    """The arcs of a hierarchy, and the search that follows them up."""

    arcs: Arcs
    ranks: Any
    noise: float
    """More than rounding can have hidden when the shortcuts were chosen."""

    def seed(self, labels: Labels, ends: Any, begin: int, end: int) -> None:
        """Start afresh from a stretch of (node, g) pairs, not yet numbered by rank."""
        labels.clear()
        for i in range(begin, end):
            labels.relax(self.ranks[ends[i][0]], ends[i][1], NO_NODE)

    def climb(self, labels: Labels, side: int, node: int) -> int:
        """Relax the arcs up from `node` and count them, or give -1 if it is stalled.

        It is stalled if a way down to it is cheaper: then no shortest path climbs it.
        """
        arcs, g = self.arcs, labels.g(node)
        surely_less = g * (1 - ROUNDING) - self.noise
        for arc in arcs.row(2 * node + 1 - side):
            if labels.g(arcs.heads[arc]) + arcs.costs[arc] < surely_less:
                return -1
        for arc in arcs.row(2 * node + side):
            labels.relax(arcs.heads[arc], g + arcs.costs[arc], node)
        return len(arcs.row(2 * node + side))


@dataclass(slots=True, eq=False, repr=False)
class Query:
    """Climbs from both ends, then unpacks the shortcuts of the best path."""

    up: Upward
    order: Any
    pieces: Any
    """For each arc, its two halves; or where its nodes are in `trail`, and minus how
    many there are. The tail is left out."""
    trail: Any
    forward: Labels
    backward: Labels
    stack: Any
    path: Any
    ends: Any

    def run(self, split: int) -> tuple[float, int, int, int, int]:
        """Search from `ends[:split]` to `ends[split:]`.

        Returns the cost, the path's length, which `path` may be too short to hold,
        and how many nodes were expanded, generated and reached.
        """
        forward, backward = self.forward, self.backward
        self.up.seed(forward, self.ends, 0, split)
        self.up.seed(backward, self.ends, split, len(self.ends))
        best, top, expanded, generated = inf, NO_NODE, 0, 0
        while min(forward.least(), backward.least()) < best:
            if forward.least() <= backward.least():
                node = forward.pop()
                generated += max(0, self.up.climb(forward, FORWARD, node))
            else:
                node = backward.pop()
                generated += max(0, self.up.climb(backward, BACKWARD, node))
            expanded += 1
            if forward.g(node) + backward.g(node) < best:
                best, top = forward.g(node) + backward.g(node), node
        length = 0 if top == NO_NODE else self.write_path(top)
        return best, length, expanded, generated, forward.count + backward.count

    def write_path(self, top: int) -> int:
        node, depth = top, 0
        while self.forward.parent(node) != NO_NODE:
            below = self.forward.parent(node) + 0
            self.stack[depth] = self.up.arcs.find(2 * below + FORWARD, node)
            node, depth = below, depth + 1
        self.path[0] = self.order[node]
        length, node = self.unpack(depth, 1), top
        while self.backward.parent(node) != NO_NODE:
            below = self.backward.parent(node) + 0
            self.stack[0] = self.up.arcs.find(2 * below + BACKWARD, node)
            length, node = self.unpack(1, length), below
        return length

    def unpack(self, depth: int, length: int) -> int:
        """Add the nodes of the arcs on the stack to the path; return its length."""
        stack, path, trail = self.stack, self.path, self.trail
        while depth:
            first, second = self.pieces[stack[depth - 1]]
            if second >= 0:
                stack[depth - 1], stack[depth] = second, first
                depth += 1
                continue
            for i in range(min(-second, len(path) - length)):
                path[length + i] = trail[first + i]
            length, depth = length - second, depth - 1
        return length


@dataclass(slots=True, eq=False, repr=False)
class Trail:
    """Writes out the nodes of each short arc, inside those of a longer one if it can.

    A path is then unpacked by copying, in place of a cache miss for each node.
    """

    halves: Any
    """For each arc, two earlier ones and its length; or its head, NO_NODE and 1."""
    places: Any
    nodes: Any
    longest = 128

    def lay_out(self) -> int:
        """Give each short arc a place, and return how many nodes there will be."""
        places, used = self.places, 0
        for arc in range(len(places) - 1, -1, -1):
            first, second, hops = self.halves[arc]
            if hops <= self.longest and places[arc] == NO_NODE:
                places[arc] = used
                used += hops
            if 1 < hops <= self.longest:
                places[first] = places[arc]
                places[second] = places[arc] + self.halves[first][2]
        return used

    def fill(self) -> None:
        for arc in range(len(self.places)):
            first, second, hops = self.halves[arc]
            if hops == 1:
                self.nodes[self.places[arc]] = first
            elif hops <= self.longest:
                self.copy(first, self.places[arc])
                self.copy(second, self.places[arc] + self.halves[first][2])

    def copy(self, arc: int, place: int) -> None:
        for i in range(self.halves[arc][2]):
            self.nodes[place + i] = self.nodes[self.places[arc] + i]


@dataclass(slots=True, eq=False, repr=False)
class Summits:
    """Finds the nodes at which shortest paths from or to `ends` may turn down.

    The costs of a matrix are where the summits of its rows and columns meet.
    """

    up: Upward
    labels: Labels
    nodes: Any
    costs: Any
    ends: Any

    def run(self, side: int) -> int:
        """Fill in `nodes` and `costs`, and return how many there are."""
        labels, count = self.labels, 0
        self.up.seed(labels, self.ends, 0, len(self.ends))
        while labels.size:
            node = labels.pop()
            if self.up.climb(labels, side, node) >= 0:
                self.nodes[count], self.costs[count] = node, labels.g(node)
                count += 1
        return count


def scan_buckets(buckets: Arcs, rows: Any, costs: Any, totals: Any) -> None:
    """Lower `totals` by each path from a source's summits down to a target."""
    for i in range(len(rows)):
        for arc in buckets.row(rows[i]):
            target = buckets.heads[arc]
            totals[target] = min(totals[target], costs[i] + buckets.costs[arc])
