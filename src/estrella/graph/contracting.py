"""Runs a contraction, and turns what it leaves into a hierarchy's arrays."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.contraction import MOST_PAIRS, TOO_DENSE, Contraction, Rows
from estrella.algorithms.loop import EXHAUSTED, FULL, NO_NODE
from estrella.algorithms.transit import Core, Trail
from estrella.graph.arrays import (
    Array,
    cheapest,
    compiled,
    offsets,
    records,
    tails_of,
)

_ROW = np.dtype((np.record, [("first", "i8"), ("size", "i4"), ("room", "i4")]))
_ENTRY, _HALVES = "i4, i4, f8", "i4, i4, i4"
_SLICE = 1 << 19
"""Some milliseconds of work, so that Ctrl-C gets through."""
_CELLS_PER_NODE = 9
"""The size of the core's table, which so grows no faster than the graph."""
_WORK_PER_ARC, _ROUND_PER_ARC, _WINDOW_PER_ARC = 4000, 400, 30
"""Road maps take about 100 for each arc in all, and lattices a few thousand."""
_FEWEST_ARCS = 50_000
"""A smaller graph is allowed the work of one this large."""


def contract(
    arcs: Arcs, report: Callable[[int], None], least_core: int = 0
) -> dict[str, Array] | None:
    """Return a hierarchy's arrays, or None if the graph contracts badly.

    `report` is told now and then how many nodes are done.
    """
    state = _start(arcs)
    patience = _Patience(max(state.arcs, _FEWEST_ARCS))
    run = compiled(Contraction.run, state, 0)
    while (outcome := run(state, state.work + _SLICE)) != EXHAUSTED:
        if outcome == TOO_DENSE or patience.has_run_out(state):
            return None
        if outcome == FULL:
            state.graph.pool = _with_room(state.graph.pool, state.graph.used)
            state.halves = _with_room(state.halves, state.arcs)
        report(state.contracted)
    return _finish(state, least_core)


@dataclass
class _Patience:
    """Judges a contraction by its work so far, and by its pace in the last window."""

    arcs: int
    work: int = 0
    weighed: int = 0

    def has_run_out(self, state: Contraction) -> bool:
        if state.work - self.work < _WINDOW_PER_ARC * self.arcs:
            return False
        each = (state.work - self.work) / (state.weighed - self.weighed)
        self.work, self.weighed = state.work, state.weighed
        # A round weighs each node that is left. They get dearer as the graph fills.
        left = len(state.order) - state.contracted
        one_round = each * left if state.contracted else state.work
        too_slow = one_round > _ROUND_PER_ARC * self.arcs
        return too_slow or state.work > _WORK_PER_ARC * self.arcs


def _start(arcs: Arcs) -> Contraction:
    size, tails = len(arcs.first) - 1, tails_of(arcs)
    kept, costs = cheapest(size, tails, arcs.heads, arcs.costs)
    useful = (costs < np.inf) & (tails[kept] != arcs.heads[kept])
    tails, heads, costs = tails[kept[useful]], arcs.heads[kept[useful]], costs[useful]
    rows = np.concatenate([2 * tails, 2 * heads + 1])
    order, sizes = np.argsort(rows, kind="stable"), np.bincount(rows, None, 2 * size)
    numbers = order % max(len(tails), 1)
    pool = records(
        _ENTRY, np.concatenate([heads, tails])[order], numbers, costs[numbers]
    )
    lists = records(_ROW, offsets(sizes)[:-1], sizes, sizes)
    return Contraction(
        Rows(lists, _with_room(pool, len(pool)), len(pool)),
        halves=_with_room(records(_HALVES, heads, NO_NODE, 1), len(heads)),
        arcs=len(heads),
        queue=Labels.for_nodes(size),
        witnesses=Labels.for_nodes(size),
        levels=np.zeros(size, "i4"),
        needed=np.empty(MOST_PAIRS, "i8, i8"),
        order=np.empty(size, "i4"),
        two_way=_is_two_way(tails, heads, costs),
    )


def _is_two_way(tails: Array, heads: Array, costs: Array) -> bool:
    """Tell whether each arc has an opposite of the same cost."""
    forth = np.argsort(tails.astype("i8") << 32 | heads, kind="stable")
    back = np.argsort(heads.astype("i8") << 32 | tails, kind="stable")
    pairs = (tails, heads), (heads, tails), (costs, costs)
    return all((one[forth] == other[back]).all() for one, other in pairs)


def _with_room(array: Array, used: int) -> Array:
    """Return a longer copy. Its spare pages take no memory until they are used."""
    longer = np.empty(max(3 * used, 2 * len(array)) + 1, array.dtype)
    longer[:used].view("u1")[:] = array[:used].view("u1")
    return longer


def _finish(state: Contraction, least_core: int) -> dict[str, Array]:
    """Number the nodes by rank, and the arcs by their place in the rows."""
    order = state.order
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    rows = state.graph.rows.reshape(-1, 2)[order].reshape(-1)
    first = offsets(rows["size"])
    places = np.repeat(rows["first"] - first[:-1], rows["size"]) + np.arange(first[-1])
    entries = state.graph.pool.take(places)
    renumbered = np.empty(state.arcs, "i4")
    renumbered[entries["f1"]] = np.arange(len(entries))
    halves = state.halves.take(entries["f1"])
    shortcuts = halves["f2"] > 1
    for half in halves["f0"], halves["f1"]:
        half[shortcuts] = renumbered[half[shortcuts]]
    arcs = Arcs(first, ranks[entries["f0"]], entries["f2"].copy())
    arrays = {"ranks": ranks, "order": order} | _written_out(halves)
    arrays |= _tabled(arcs, least_core)
    return arrays | {"first": first, "heads": arcs.heads, "costs": arcs.costs}


def _tabled(arcs: Arcs, least_size: int) -> dict[str, Array]:
    nodes = len(arcs.first) // 2
    size = min(nodes, max(math.isqrt(_CELLS_PER_NODE * nodes), least_size))
    core = Core(nodes - size, size, np.empty(size**2), np.zeros(size**2, "i4"))
    fill = compiled(Core.fill, core, arcs, 0)
    for node in reversed(range(core.first, nodes)):
        fill(core, arcs, node)
    return {"core.costs": core.costs, "core.via": core.via}


def _written_out(halves: Array) -> dict[str, Array]:
    trail = Trail(halves, np.full(len(halves), NO_NODE, "i4"), np.empty(0, "i4"))
    trail.nodes = np.empty(compiled(Trail.lay_out, trail)(trail), "i4")
    compiled(Trail.fill, trail)(trail)
    short = halves["f2"] <= Trail.longest
    first = np.where(short, trail.places, halves["f0"])
    second = np.where(short, -halves["f2"], halves["f1"])
    return {"pieces": np.column_stack([first, second]), "trail": trail.nodes}
