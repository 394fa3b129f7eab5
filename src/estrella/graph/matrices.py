"""The costs from each of many sources to each of many targets."""

from collections.abc import Callable, Sequence

import numpy as np

from estrella.algorithms.dijkstra import BACKWARD, FORWARD
from estrella.algorithms.hierarchy import Summits, Upward, scan_buckets
from estrella.graph.arrays import END, Array, Ends, compiled, compress
from estrella.graph.workspace import Workspace


def by_sweeps(
    sweep: Callable[[Ends, Array], Array],
    sources: Sequence[Ends],
    targets: Sequence[Ends],
) -> Array:
    """Search once from each source. `sweep` returns the costs of some nodes."""
    columns = np.repeat(np.arange(len(targets)), list(map(len, targets)))
    ends = np.array([end for ends in targets for end in ends], END)
    totals = np.full((len(sources), len(targets)), np.inf)
    for source, row in zip(sources, totals, strict=True):
        np.minimum.at(row, columns, sweep(source, ends["f0"]) + ends["f1"])
    return totals


def by_buckets(
    up: Upward, work: Workspace, sources: Sequence[Ends], targets: Sequence[Ends]
) -> Array:
    """Climb a hierarchy once from each end, and see where the climbs meet."""
    buffers = work.path, np.empty(work.size), np.empty(0, END)
    search = Summits(up, work.forward, *buffers)
    run = compiled(Summits.run, search, 0)

    def summits(ends: Ends, side: int) -> tuple[Array, Array]:
        search.ends = np.array(list(ends), END)
        count = run(search, side)
        return search.nodes[:count].copy(), search.costs[:count].copy()

    nodes, costs = zip(*(summits(ends, BACKWARD) for ends in targets), strict=True)
    columns = np.repeat(np.arange(len(targets)), list(map(len, nodes)))
    met, rows = np.unique(np.concatenate(nodes), return_inverse=True)
    # Row 0 is empty, for the nodes that no target has among its summits.
    buckets, _ = compress(len(met) + 1, rows + 1, columns, np.concatenate(costs))
    row_of = np.zeros(work.size, "i4")
    row_of[met] = np.arange(1, len(met) + 1)
    totals = np.full((len(sources), len(targets)), np.inf)
    scan = compiled(scan_buckets, buckets, row_of, search.costs, totals[0])
    for ends, total in zip(sources, totals, strict=True):
        reached, so_far = summits(ends, FORWARD)
        scan(buckets, row_of[reached], so_far, total)
    return totals
