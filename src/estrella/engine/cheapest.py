"""The steps that lie on cheapest paths, and the paths that they make."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from graphlib import TopologicalSorter

import numpy as np
from scipy.sparse import csgraph, csr_array

from estrella.algorithms.loop import NO_NODE
from estrella.core.errors import LimitError
from estrella.core.primitives import ROUNDING
from estrella.engine.statespace import Array, StateSpace

MOST_DETOURS = 2_000_000
"""Counting the simple paths of a graph with cycles is #P-hard, so it has a limit."""


class CheapestSteps:
    """A graph whose simple paths, from a start to a goal, are just the cheapest ones.

    Its only cycles are those that cost nothing.

    Args:
        space: It has every state whose f is within the optimum.
        distinct: Says how many of the parallel steps between two states count.
    """

    def __init__(self, space: StateSpace, distinct: Callable[[int, int], int]) -> None:
        g, size = space.g, len(space)
        most = g if space.exact else g + np.minimum(g * ROUNDING, 0.25)
        goals = np.flatnonzero(space.is_goal & (g <= most[space.is_goal].min()))
        tails, heads = space.tails, space.heads
        tight = (g[tails] + space.costs <= most[heads]) & (tails != heads)
        tails, heads = tails[tight], heads[tight]
        backward = _matrix(heads, tails, size)
        useful = csgraph.dijkstra(backward, indices=goals, min_only=True) < np.inf
        self._graph = graph = _matrix(tails[useful[heads]], heads[useful[heads]], size)
        for step in np.flatnonzero(graph.data > 1):
            tail = np.searchsorted(graph.indptr, step, "right") - 1
            graph.data[step] = distinct(int(tail), int(graph.indices[step]))
        self._g, self._nodes = g, np.flatnonzero(useful)
        self._starts = np.flatnonzero(useful & (space.parents == NO_NODE)).tolist()
        self._goals = set(goals.tolist())
        # Memory views give Python's own integers, which are quicker and cannot wrap.
        self._first, self._heads = memoryview(graph.indptr), memoryview(graph.indices)
        self._parallels = memoryview(graph.data)

    def steps(self, node: int) -> Iterator[tuple[int, int]]:
        """Yield where a node's steps lead, and by how many actions."""
        for step in range(self._first[node], self._first[node + 1]):
            yield self._heads[step], self._parallels[step]

    def paths(self) -> Iterator[tuple[list[int], list[int]]]:
        """Yield each path's nodes, and which of the parallel actions leads on."""
        path: dict[int, int] = {}
        stack = [iter([(start, 0) for start in self._starts])]
        while stack:
            for node, choice in stack[-1]:
                if node not in path:
                    path[node] = choice
                    if node in self._goals:
                        yield list(path), list(path.values())[1:]
                    stack.append((h, i) for h, n in self.steps(node) for i in range(n))
                    break
            else:
                stack.pop()
                if path:
                    path.popitem()

    def count(self) -> int:
        return self._tally[0]

    def visited(self) -> list[int]:
        """Return the nodes that some path goes through."""
        bypassed = () if self._is_uphill else self._tally[1]
        return [node for node in self._nodes.tolist() if node not in bypassed]

    @functools.cached_property
    def _is_uphill(self) -> bool:
        """Whether every step raises g."""
        tails, heads = self._graph.nonzero()
        return bool(np.all(self._g[tails] < self._g[heads]))

    def _knots(self) -> Iterable[list[int]]:
        """Return the strongly connected components, in topological order."""
        if self._is_uphill:
            order = self._nodes[np.argsort(self._g[self._nodes], kind="stable")]
            return ([node] for node in order.tolist())
        knot_of = csgraph.connected_components(self._graph, connection="strong")[1]
        knots, sorter = defaultdict(list), TopologicalSorter[int]()
        for node, knot in np.transpose([self._nodes, knot_of[self._nodes]]).tolist():
            knots[knot].append(node)
            sorter.add(knot)
        for tail, head in knot_of[np.transpose(self._graph.nonzero())].tolist():
            if tail != head:
                sorter.add(head, tail)
        return (knots[knot] for knot in sorter.static_order())

    @functools.cached_property
    def _tally(self) -> tuple[int, set[int]]:
        """The number of paths, and the nodes that only a path with a cycle visits."""
        ways = defaultdict(int, dict.fromkeys(self._starts, 1))
        total, bypassed = 0, set[int]()
        for knot in self._knots():
            if len(knot) > 1:
                bypassed |= self._cross(knot, ways)
            # A count may be long, so it is dropped once it has been passed on.
            for node, here in [(node, ways.pop(node, 0)) for node in knot]:
                total += here if node in self._goals else 0
                for head, parallels in self.steps(node):
                    ways[head] += here * parallels if parallels > 1 else here
        return total, bypassed

    def _cross(self, knot: list[int], ways: dict[int, int]) -> set[int]:
        """Extend the `ways` into a knot to all its nodes; return those of no use."""
        place = {node: i for i, node in enumerate(knot)}
        layer = Counter({(n, 1 << place[n]): ways.pop(n) for n in knot if n in ways})
        used = effort = 0
        while layer:
            longer = Counter[tuple[int, int]]()
            for (node, seen), count in layer.items():
                ways[node] += count
                used |= seen if node in self._goals else 0
                for head, parallels in self.steps(node):
                    if head not in place:
                        used |= seen
                    elif not seen >> place[head] & 1:
                        longer[head, seen | 1 << place[head]] += count * parallels
                effort += 1
                if max(effort, len(longer) * (1 + len(knot) // 1000)) > MOST_DETOURS:
                    raise LimitError(
                        f"The paths through {len(knot):,} states that reach each other "
                        "at no cost are too many to count; they can still be listed."
                    )
            layer = longer
        return {node for node in knot if not used >> place[node] & 1}


def _matrix(tails: Array, heads: Array, size: int) -> csr_array:
    """Return the number of steps from each node to each other."""
    return csr_array((np.ones(len(tails), "i4"), (tails, heads)), (size, size))
