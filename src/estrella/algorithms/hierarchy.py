"""Searching a contraction hierarchy, in which shortest paths go up and then down.

Nodes are numbered by rank. Row `2 * node + FORWARD` of the arcs holds those that go
up from the node, and row `2 * node + BACKWARD` those that come down to it, reversed.
"""

from dataclasses import dataclass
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
    core: int
    """Nodes from this one up are reached, but never opened."""

    def seed(self, labels: Labels, ends: Any, begin: int, end: int) -> None:
        """Start afresh from a stretch of (node, g) pairs, not yet numbered by rank."""
        labels.clear()
        for i in range(begin, end):
            self.relax(labels, self.ranks[ends[i][0]], ends[i][1], NO_NODE)

    def relax(self, labels: Labels, node: int, g: float, parent: int) -> None:
        if g < labels.g(node):
            labels.reach(node, g, parent)
            if node < self.core:
                labels.open(node, g)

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
            self.relax(labels, arcs.heads[arc], g + arcs.costs[arc], node)
        return len(arcs.row(2 * node + side))


@dataclass(slots=True, eq=False, repr=False)
class Summits:
    """Finds the nodes at which shortest paths from or to places may turn down.

    The costs of a matrix are where the summits of its rows and columns meet.
    """

    up: Upward
    labels: Labels
    nodes: Any
    costs: Any
    ends: Any
    first: Any
    """Where the ends of each place begin, and then where the last one's stop."""

    def run(self, side: int, place: int, count: int) -> int:
        """Add a place's summits to `count` of `nodes` and `costs`; return the total."""
        labels = self.labels
        self.up.seed(labels, self.ends, self.first[place], self.first[place + 1])
        while labels.size:
            node = labels.pop()
            if self.up.climb(labels, side, node) >= 0:
                self.nodes[count], self.costs[count] = node, labels.g(node)
                count += 1
        return count

    def list_goals(self, begin: int, end: int, counts: Any) -> int:
        """Note the summits of places while any fit, and return the first left out."""
        count, place = 0, begin
        while place < end and count + len(self.up.ranks) <= len(self.nodes):
            counts[place] = self.run(BACKWARD, place, count) - count
            count += counts[place]
            place += 1
        return place

    def scan(self, begin: int, end: int, buckets: Arcs, rows: Any, totals: Any) -> None:
        """Lower `totals` by each path from these places' summits down to a goal."""
        width = len(totals) // (len(self.first) - 1)
        for place in range(begin, end):
            for i in range(self.run(FORWARD, place, 0)):
                for arc in buckets.row(rows[self.nodes[i]]):
                    cell = place * width + buckets.heads[arc]
                    totals[cell] = min(totals[cell], self.costs[i] + buckets.costs[arc])
