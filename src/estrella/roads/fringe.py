"""The roads that are cut off from a map's core, in one direction or in both.

The edge of an extract leaves one-way streets that lead nowhere, or come from nowhere.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from estrella.graph.arrays import Array, grouped
from estrella.roads.links import Links
from estrella.roads.states import States, components

ISLAND, NO_WAY_OUT, NO_WAY_IN = 1, 2, 4
"""The flaws that a link may have."""

FEW = 20
"""An island has at most this many links, and a core has more states."""
MANY = 1000
"""A strong component with this many states is in the core, as the largest is."""


@dataclass
class Fringe:
    """The edges that leave the states outside the core.

    Attributes:
        heads, first: The edges' heads by tail, and where each state's begin.
    """

    heads: Array
    first: Array

    def reach(self, states: Iterable[int]) -> set[int]:
        """Return all that `states` lead to without passing through the core."""
        found = set(states)
        pending = list(found)
        while pending:
            state = pending.pop()
            heads = self.heads[self.first[state] : self.first[state + 1]].tolist()
            pending += set(heads) - found
            found.update(heads)
        return found


def find_fringe(
    links: Links, states: States, barriers: set[int]
) -> tuple[Fringe, Array]:
    """Return the fringe, and the flaws of each link."""
    size = len(states.junction)
    part = components(size, states.tail, states.head, "strong")
    sizes = np.bincount(part)
    core = ((sizes >= min(int(sizes.max()), MANY)) & (sizes > FEW))[part]
    flaws = ISLAND * _islands(links, barriers)
    if core.any():
        leads_out = _reached(core, states.head, states.tail)[states.after]
        leads_out &= links.access > 0
        flaws += NO_WAY_OUT * ~leads_out.reshape(-1, 2).any(axis=1)
        entered = states.arc[_reached(core, states.tail, states.head)[states.tail]]
        flaws += NO_WAY_IN * (np.bincount(entered >> 1, minlength=len(flaws)) == 0)
    outside = ~core[states.tail]
    order, first = grouped(states.tail[outside], size)
    return Fringe(states.head[outside][order], first), flaws.astype(np.uint8)


def _reached(sources: Array, tails: Array, heads: Array) -> Array:
    """Mark the nodes that a path leads to from any of those marked in `sources`."""
    edges = ~sources[heads]
    shape = len(sources), len(sources)
    matrix = coo_array((np.ones(edges.sum()), (tails[edges], heads[edges])), shape)
    borders = np.unique(tails[edges & sources[tails]])
    return sources | np.isfinite(dijkstra(matrix, indices=borders, min_only=True))


def _islands(links: Links, barriers: set[int]) -> Array:
    """Mark the links of the small parts that no road joins to the rest."""
    count = len(links.way)
    arcs = np.flatnonzero(~np.isin(links.tail, list(barriers)))
    size = count + len(links.junctions)
    part = components(size, arcs >> 1, count + links.tail[arcs], "weak")[:count]
    metres = np.bincount(part, links.lengths(np.arange(count)))
    return ((np.bincount(part) <= FEW) & (2 * metres < metres.max()))[part]
