"""The costs from each of many sources to each of many targets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from typing import TypeAlias

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.hierarchy import Summits, Upward
from estrella.engine.scaling.crew import in_threads
from estrella.graph.arrays import END, Array, Ends, compiled, compress, offsets
from estrella.graph.workspace import Workspace

Lender: TypeAlias = Callable[[], AbstractContextManager[Workspace]]

_RUN = 64
"""The places that are climbed from in one compiled call."""


def by_sweeps(
    sweep: Callable[[Ends, Array], Array],
    sources: Sequence[Ends],
    targets: Sequence[Ends],
    workers: int,
) -> Array:
    """Search once from each source. `sweep` returns the costs of some nodes."""
    ends, first = _joined(targets)
    columns = np.repeat(np.arange(len(targets)), np.diff(first))
    totals = np.full((len(sources), len(targets)), np.inf)

    def fill(row: int) -> None:
        costs = sweep(sources[row], ends["f0"]) + ends["f1"]
        np.minimum.at(totals[row], columns, costs)

    in_threads(fill, range(len(sources)), workers)
    return totals


def by_buckets(
    up: Upward,
    lend: Lender,
    sources: Sequence[Ends],
    targets: Sequence[Ends],
    workers: int,
) -> Array:
    """Climb a hierarchy once from each end, and see where the climbs meet."""
    buckets, rows = _buckets(up, lend, targets, workers)
    places, totals = _joined(sources), np.empty((len(sources), len(targets)))

    def fill(begin: int) -> None:
        end = min(begin + _RUN, len(sources))
        totals[begin:end] = np.inf
        with _summits(up, lend, places) as search:
            arguments = search, begin, end, buckets, rows, totals.ravel()
            compiled(Summits.scan, *arguments)(*arguments)

    in_threads(fill, range(0, len(sources), _RUN), workers)
    return totals


def _buckets(
    up: Upward, lend: Lender, targets: Sequence[Ends], workers: int
) -> tuple[Arcs, Array]:
    """Return the targets below each summit, and each node's row among those."""
    places, counts = _joined(targets), np.zeros(len(targets), "i8")

    def climb(begin: int) -> list[tuple[Array, Array]]:
        end, found = min(begin + _RUN, len(targets)), []
        with _summits(up, lend, places) as search:
            run = compiled(Summits.list_goals, search, 0, 0, counts)
            while begin < end:
                first, begin = begin, run(search, begin, end, counts)
                count = counts[first:begin].sum()
                found.append((search.nodes[:count].copy(), search.costs[:count].copy()))
        return found

    runs = in_threads(climb, range(0, len(targets), _RUN), workers)
    nodes, costs = map(np.concatenate, zip(*chain.from_iterable(runs), strict=True))
    # Row 0 is empty, for the nodes that no target has among its summits.
    rows = np.zeros(len(up.ranks), "i4")
    rows[nodes] = 1
    met = np.flatnonzero(rows)
    rows[met] = np.arange(1, len(met) + 1)
    columns = np.repeat(np.arange(len(targets)), counts)
    return compress(len(met) + 1, rows[nodes], columns, costs)[0], rows


@contextmanager
def _summits(
    up: Upward, lend: Lender, places: tuple[Array, Array]
) -> Iterator[Summits]:
    with lend() as work:
        yield Summits(up, work.forward, work.path, np.empty(len(work.path)), *places)


def _joined(places: Sequence[Ends]) -> tuple[Array, Array]:
    """Return the ends of all the places, and where those of each begin."""
    ends = np.array(list(chain.from_iterable(places)), END)
    return ends, offsets(np.array(list(map(len, places)), "i4"))
