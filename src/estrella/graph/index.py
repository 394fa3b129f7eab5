"""What `prepare` builds: a contraction hierarchy, or failing that, landmarks."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.containers.vector import Vector
from estrella.algorithms.dijkstra import BACKWARD, FORWARD
from estrella.algorithms.hierarchy import Upward
from estrella.algorithms.outdated import Outdated, Remaining
from estrella.algorithms.potentials import Landmarks, Potential
from estrella.algorithms.transit import Core, Pairs, Query
from estrella.core.clock import clock
from estrella.core.primitives import ROUNDING
from estrella.core.result import Stats
from estrella.engine.budget import Budget
from estrella.graph.arrays import END, Array, Ends, compiled, pinned, records
from estrella.graph.contracting import contract
from estrella.graph.workspace import Found, Workspace

_LEAST_TIGHTNESS = 0.7
_PATHS_AT_ONCE = 1 << 18
_MOST_BARGAINS = 64
"""Each costs every query some microseconds. The rest only weaken its estimates."""


class Index:
    """Arrays worked out from `arrays["base"]`, and how the costs have changed since."""

    def __init__(self, arcs: Arcs, arrays: dict[str, Array]) -> None:
        self.arcs, self.arrays = arcs, arrays
        self.changed: Array = np.empty(0, "i8")
        self.note(np.flatnonzero(arcs.costs != arrays["base"]))

    def note(self, updated: Array) -> None:
        """Learn that some arcs have new costs."""
        costs, base = self.arcs.costs, self.arrays["base"]
        suspects = np.union1d(self.changed, updated)
        self.changed = suspects[costs[suspects] != base[suspects]]
        self.outdated = len(self.changed) > 0
        cheaper = self.changed[costs[self.changed] < base[self.changed]]
        shares = costs[cheaper] / base[cheaper]
        order = np.argsort(shares)
        self.cheaper, self.shares = cheaper[order], shares[order]

    def route(self, work: Workspace, sources: Ends, targets: Ends) -> Found | None:
        """Return the best path, if this knows it."""
        return None

    def potential(self, work: Workspace) -> Potential | None:
        """Return what steers a search under today's costs, if this is of any use."""
        raise NotImplementedError

    def _scale(self, ignored: int) -> float:
        """Return the least share of its old cost that an arc has, bar some."""
        return float(self.shares[ignored]) if ignored < len(self.shares) else 1.0


@contextmanager
def reporting(
    progress: bool | Callable[[Stats], object],
) -> Iterator[Callable[[int], None]]:
    """Lend the function that a `prepare` tells how many nodes are done."""
    began = clock()
    with Budget({"progress": progress}) as budget:

        def report(done: int) -> None:
            budget.report(lambda: Stats("prepare", done, seconds=clock() - began))

        yield report


def build(arcs: Arcs, reverse: Arcs, report: Callable[[int], None]) -> Index:
    """Index a graph. `report` is told now and then how many nodes are done."""
    arrays = contract(arcs, report) or {"landmarks": _landmarks(arcs, reverse)}
    return restore(arcs, arrays | {"base": arcs.costs.copy()})


def restore(arcs: Arcs, arrays: dict[str, Array]) -> Index:
    return (LandmarkIndex if "landmarks" in arrays else Hierarchy)(arcs, arrays)


class LandmarkIndex(Index):
    """The costs to and from a few nodes that lie far apart."""

    def potential(self, work: Workspace) -> Potential | None:
        table, scale = self.arrays["landmarks"], self._scale(0)
        return Landmarks(table.ravel(), scale) if scale and len(table) else None


def _landmarks(arcs: Arcs, reverse: Arcs) -> Array:
    size = len(arcs.first) - 1
    work, table = Workspace(size), np.empty((size, Landmarks.width))
    hub = int(np.diff(arcs.first).argmax())
    from_hub = remoteness = np.nan_to_num(work.sweep(arcs, [(hub, 0)]), posinf=-1)
    for column in range(0, Landmarks.width, 2):
        landmark = [(int(remoteness.argmax()), 0)]
        table[:, column] = _capped(work.sweep(reverse, landmark))
        table[:, column + 1] = -_capped(work.sweep(arcs, landmark))
        remoteness = np.minimum(remoteness, -table[:, column + 1])
    # In a small world the bounds are so loose that looking them up only costs time.
    reached = from_hub >= 0
    bounds = (table[hub] - table[reached]).max(axis=1)
    tight = bounds.sum() >= _LEAST_TIGHTNESS * from_hub[reached].sum()
    # A bound is a difference, in which a huge cost would round the small ones away.
    least = arcs.costs[arcs.costs > 0].min(initial=np.inf)
    return table if tight and ROUNDING * abs(table).max() < least else table[:0]


def _capped(costs: Array) -> Array:
    """Replace infinity by the largest other cost, which keeps a potential valid."""
    return np.minimum(costs, costs[costs < np.inf].max())


def _upward(arrays: dict[str, Array], core_size: int) -> Upward:
    shortcuts = Arcs(arrays["first"], arrays["heads"], arrays["costs"])
    noise = 10 * ROUNDING * float(shortcuts.costs.max(initial=0))
    return Upward(shortcuts, arrays["ranks"], noise, len(arrays["ranks"]) - core_size)


def transit_query(arrays: dict[str, Array], path: Array) -> Query:
    """Return a query of a contraction's arrays, which writes its nodes in `path`."""
    size, width = len(arrays["ranks"]), math.isqrt(len(arrays["core.costs"]))
    return Query(
        _upward(arrays, width),
        Core(size - width, width, arrays["core.costs"], arrays["core.via"]),
        arrays["order"],
        arrays["pieces"].ravel().view("i4, i4"),
        arrays["trail"],
        forward=Labels.for_nodes(size),
        backward=Labels.for_nodes(size),
        exits=Vector(np.empty(width + 1, "i4")),
        stack=np.empty(3 * size, "i4"),
        path=path,
        places=np.zeros(0 if arrays["costs"].all() else size, "i4"),
    )


class Hierarchy(Index):
    """A contraction hierarchy."""

    def __init__(self, arcs: Arcs, arrays: dict[str, Array]) -> None:
        self.up = _upward(arrays, 0)
        self._suspect = np.zeros(len(arrays["ranks"]), bool)
        """Whether an arc from each node has changed."""
        super().__init__(arcs, arrays)

    def note(self, updated: Array) -> None:
        self._suspect[self._tails(self.changed)] = False
        super().note(updated)
        self._suspect[self._tails(self.changed)] = True

    def _tails(self, arcs: Array) -> Array:
        return np.searchsorted(self.arcs.first, arcs.astype("i4"), "right") - 1

    def route(self, work: Workspace, sources: Ends, targets: Ends) -> Found | None:
        if self.outdated and len(self.cheaper):
            return None
        ends: Any
        if len(sources) == 1 == len(targets):  # A tuple is the quicker to hand over.
            ends = sources[0], targets[0]
        else:
            ends = np.array([*sources, *targets], END)
        run, query = work.kept.get(type(ends)) or self._set_up(work, ends)
        cost, length, expanded, generated, reached = run(query, ends, len(sources))
        path = work.path[:length].copy()
        if length > len(path):  # Its loops, which cost nothing, were too long.
            return None
        # With no arc cheaper, a best path that has kept its cost is still the best.
        if self.outdated and self._suspect[path].any():
            return None
        stats = Stats("hierarchy", expanded, generated, 0, reached, 0.0, True, [])
        return cost, path, stats

    def routes(self, work: Workspace, pairs: Array) -> Iterator[Found | None]:
        """Yield what `route` gives for each pair of nodes, if no cost has changed."""
        query, most = self._query(work), len(work.path)
        found = np.empty(len(pairs), "f8, i8, i8, i8, i8")
        paths = np.empty(most + _PATHS_AT_ONCE, "i4")
        while len(pairs):
            batch, used = Pairs(pairs, found, paths), 0
            done = compiled(Pairs.run, batch, query)(batch, query)
            for cost, length, expanded, generated, reached in found[:done].tolist():
                began, used = used, used + min(length, most)
                stats = Stats("hierarchy", expanded, generated, 0, reached, 0.0, True)
                yield None if length > most else (cost, paths[began:used].copy(), stats)
            pairs = pairs[done:]

    def _query(self, work: Workspace) -> Any:
        if Query not in work.kept:
            work.kept[Query] = pinned(transit_query(self.arrays, work.path))
        return work.kept[Query]

    def _set_up(self, work: Workspace, ends: Any) -> Any:
        """Keep the kernel for this type of `ends`, and the query that it runs."""
        query = self._query(work)
        like = ((0, 0.0),) * 2 if type(ends) is tuple else ends
        work.kept[type(ends)] = compiled(Query.run, query, like, 0), query
        return work.kept[type(ends)]

    def potential(self, work: Workspace) -> Potential | None:
        scale = self._scale(_MOST_BARGAINS)
        if not scale:
            return None
        bargains, ranks = self.cheaper[:_MOST_BARGAINS], self.up.ranks
        tails, heads = ranks[self._tails(bargains)], ranks[self.arcs.heads[bargains]]
        costs = self.arcs.costs[bargains] / scale
        if Remaining not in work.kept:
            work.kept[Remaining] = self._remaining(BACKWARD), self._remaining(FORWARD)
        ahead, behind = work.kept[Remaining]
        ahead.bargains = records("i4, i4, f8", tails, heads, costs)
        behind.bargains = records("i4, i4, f8", heads, tails, costs)
        return Outdated(ahead, behind, scale)

    def _remaining(self, side: int) -> Remaining:
        size = len(self.up.ranks)
        known, stack = np.zeros(size, "f8, i8"), Vector(np.empty(size, "i4"))
        return Remaining(self.up, side, None, Labels.for_nodes(size), known, stack)
