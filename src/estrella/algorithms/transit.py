"""Routes through a contraction hierarchy, whose top is replaced by a table.

Nearly every long route crosses the few highest nodes, the core, and a plain query
spends most of its time there. This one climbs only to the core's edge.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.dijkstra import BACKWARD, FORWARD, cut_loops
from estrella.algorithms.hierarchy import Upward
from estrella.algorithms.loop import NO_NODE
from estrella.core.primitives import append_if, prefetch


@dataclass(slots=True, eq=False, repr=False)
class Core:
    """The best paths between all the nodes from `first` up."""

    first: int
    size: int
    costs: Any
    via: Any
    """The arc at the lower end of each path."""

    def cell(self, tail: int, head: int) -> int:
        return (tail - self.first) * self.size + head - self.first

    def fill(self, arcs: Arcs, node: int) -> None:
        """Find the paths between `node` and the higher ones, whose own are known."""
        self.costs[self.cell(node, node)] = 0.0
        for other in range(node + 1, self.first + self.size):
            there, back = self.cell(node, other), self.cell(other, node)
            self.costs[there] = self.costs[back] = inf
            for arc in arcs.row(2 * node + FORWARD):
                self.offer(there, arc, arcs, self.cell(arcs.heads[arc], other))
            for arc in arcs.row(2 * node + BACKWARD):
                self.offer(back, arc, arcs, self.cell(other, arcs.heads[arc]))

    def offer(self, cell: int, arc: int, arcs: Arcs, rest: int) -> None:
        if arcs.costs[arc] + self.costs[rest] < self.costs[cell]:
            self.costs[cell], self.via[cell] = arcs.costs[arc] + self.costs[rest], arc


@dataclass(slots=True, eq=False, repr=False)
class Query:
    """Climbs from both ends, crosses the core, and unpacks the best path."""

    up: Upward
    core: Core
    order: Any
    pieces: Any
    """For each arc, its two halves; or where its nodes are in `trail`, and minus how
    many there are. The tail is left out."""
    trail: Any
    forward: Labels
    backward: Labels
    exits: Any
    """A vector for the nodes of the core that the backward search reached."""
    stack: Any
    path: Any
    places: Any
    """For `cut_loops`; or empty, if no arc is free."""

    def run(self, ends: Any, split: int) -> tuple[float, int, int, int, int]:
        """Search from `ends[:split]` to `ends[split:]`.

        Returns the cost, the path's length, which `path` may be too short to hold,
        and how many nodes were expanded, generated and reached.
        """
        forward, backward = self.forward, self.backward
        self.up.seed(forward, ends, 0, split)
        self.up.seed(backward, ends, split, len(ends))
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
        best, entry, exit = self.cross(best, top)
        length = 0 if entry == NO_NODE else self.write_path(entry, exit)
        if len(self.places) and length <= len(self.path):
            length = cut_loops(self.path, length, self.places)
        return best, length, expanded, generated, forward.count + backward.count

    def cross(self, best: float, top: int) -> tuple[float, int, int]:
        """Return the least cost, and where the two searches end that give it."""
        forward, backward, core = self.forward, self.backward, self.core
        self.exits.clear()
        for i in range(backward.count):
            append_if(
                self.exits, backward.reached[i], backward.reached[i] >= core.first
            )
        best_entry = best_exit = top
        for i in range(forward.count):
            entry = forward.reached[i]
            if entry < core.first:
                continue
            for exit in self.exits:
                across = core.costs[core.cell(entry, exit)]
                cost = forward.g(entry) + across + backward.g(exit)
                if cost < best:
                    best, best_entry, best_exit = cost, entry, exit
        return best, best_entry, best_exit

    def write_path(self, entry: int, exit: int) -> int:
        """Stack the arcs from the last to the first, and unpack them."""
        stack, arcs = self.stack, self.up.arcs
        depth, _ = self.descend(self.backward, BACKWARD, exit, 0)
        for i in range(depth // 2):
            stack[i], stack[depth - 1 - i] = stack[depth - 1 - i], stack[i]
        tail, head, rising = entry, exit, len(stack)
        while tail != head:
            arc = self.core.via[self.core.cell(tail, head)]
            prefetch(self.pieces, arc)
            if tail < head:  # These come first to last, so wait at the far end.
                rising -= 1
                stack[rising], tail = arc, arcs.heads[arc]
            else:
                stack[depth], head = arc, arcs.heads[arc]
                depth += 1
        for i in range(rising, len(stack)):
            stack[depth] = stack[i]
            depth += 1
        depth, source = self.descend(self.forward, FORWARD, entry, depth)
        self.path[0] = self.order[source]
        return self.unpack(depth, 1)

    def descend(self, labels: Labels, side: int, node: int, depth: int) -> Any:
        """Stack the arcs down from `node`; return the new depth and the last node."""
        while labels.parent(node) != NO_NODE:
            below = labels.parent(node) + 0
            self.stack[depth] = self.up.arcs.find(2 * below + side, node)
            prefetch(self.pieces, self.stack[depth])
            node, depth = below, depth + 1
        return depth, node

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
class Pairs:
    """Many queries, each from one node to another, for one call."""

    ends: Any
    found: Any
    """What `Query.run` returns for each."""
    paths: Any
    """Their paths, end to end."""

    def run(self, query: Query) -> int:
        """Answer pairs while any path would fit, and return how many."""
        done = used = 0
        while done < len(self.ends) and used + len(query.path) <= len(self.paths):
            source, target = self.ends.item(done)
            answer = query.run(((source, 0.0), (target, 0.0)), 1)
            self.found[done] = answer
            for i in range(min(answer[1], len(query.path))):
                self.paths[used] = query.path[i]
                used += 1
            done += 1
        return done
