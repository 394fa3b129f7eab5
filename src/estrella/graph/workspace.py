"""The arrays that a compiled search works in, and the searches that need no index."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.dijkstra import Bidirectional, Sweep, cut_loops
from estrella.algorithms.loop import above
from estrella.algorithms.potentials import Potential
from estrella.core.halt import heed
from estrella.core.result import Stats
from estrella.engine.budget import Budget
from estrella.graph.arrays import END, Array, Ends, compiled

Found: TypeAlias = tuple[float | None, Array, Stats]
"""A cost, which is None if a limit struck; a path; and the work that was done."""

_SLICE = 1 << 13


class Workspace:
    """Serves one search at a time, so that a short one allocates nothing."""

    def __init__(self, size: int, index: Any = None) -> None:
        self.size, self.index = size, index
        self.path = np.empty(2 * size, "i4")
        self.kept: dict[object, Any] = {}
        """What the index sets up once for its searches."""

    @cached_property
    def forward(self) -> Labels:
        return Labels.for_nodes(self.size)

    @cached_property
    def backward(self) -> Labels:
        return Labels.for_nodes(self.size)

    def bidirectional(
        self,
        arcs: Arcs,
        reverse: Arcs,
        potential: Potential,
        ends: Array,
        split: int,
        budget: Budget | None,
    ) -> Found:
        """Search from `ends[:split]` to `ends[split:]`, along the arcs and back."""
        forward, backward = self.forward, self.backward
        search = Bidirectional(
            arcs, reverse, forward, backward, potential, self.path, ends
        )
        search.split = split
        search.bound = above(budget.max_cost) if budget else math.inf
        run = compiled(Bidirectional.run, search, 0)

        def stats() -> Stats:
            name, reached = "bidirectional", forward.count + backward.count
            bound = float(min(search.bound, forward.least() + backward.least()))
            work = search.expanded, search.generated, 0, reached
            return Stats(name, *work, compiled=True, lower_bound=max(bound, 0.0))

        while not run(search, search.expanded + _SLICE):
            heed()
            if budget:
                budget.report(stats)
                if budget.spent():
                    return None, self.path[:0], stats()
        cost = search.bound if search.length else math.inf
        return cost, self.path[: search.length].copy(), stats()

    def sweep(
        self, arcs: Arcs, ends: Ends, max_cost: float = math.inf, wanted: Array = None
    ) -> Array:
        """Return a view of each node's cost from `ends`, or at least the `wanted`."""
        labels, costs = self.forward, self.forward.labels["g"]
        sweep = Sweep(arcs, labels, np.array(list(ends), END), above(max_cost))
        run = compiled(Sweep.run, sweep, 0)
        while not run(sweep, sweep.expanded + _SLICE):
            heed()
            if wanted is not None and costs[wanted].max(initial=0) <= labels.least():
                break
        return costs

    def without_loops(self, path: Array) -> Array:
        cut, places = self._cutter
        return path[: cut(path, len(path), places)]

    @cached_property
    def _cutter(self) -> tuple[Callable[..., int], Array]:
        places = np.zeros(self.size, "i4")
        return compiled(cut_loops, self.path, 0, places), places
