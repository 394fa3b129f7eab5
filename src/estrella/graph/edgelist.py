"""What a reader makes of its input, and a graph is built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.result import show
from estrella.graph.arrays import Array, cheapest
from estrella.graph.nodes import Nodes


@dataclass(eq=False, repr=False)
class EdgeList:
    """Edges between numbered nodes. Parallel edges and self-loops may be among them."""

    nodes: Sequence[Any] | Any
    """The distinct id of each node: a list, a range or an array of integers."""
    tails: Any
    heads: Any
    """Arrays of positions in `nodes`."""
    costs: Any
    """An array of numbers, 0 or more, where infinity closes an edge: `int64`,
    `float64`, or `object` for Python's own numbers, which stay exact."""
    directed: bool | None = None
    """None is two-way too, but refuses opposite edges of unequal cost."""
    coordinates: Any = None
    """None, or a row of floats for each node; NaN where they are unknown."""
    geographic: bool = False
    """Whether the rows are (latitude, longitude) in degrees."""


def simple_arcs(edges: EdgeList) -> tuple[Array, Array, Array]:
    """Return the cheapest arc between each two nodes, in the order of their tails."""
    size, tails, heads = len(edges.nodes), edges.tails, edges.heads
    kept, costs = cheapest(size, tails, heads, edges.costs)
    tails, heads, given = tails[kept], heads[kept], costs
    if not edges.directed:
        tails, heads = np.concatenate([tails, heads]), np.concatenate([heads, tails])
        kept, costs = cheapest(size, tails, heads, np.tile(given, 2))
        tails, heads = tails[kept], heads[kept]
    if edges.directed is None:
        for arc in np.flatnonzero(costs[: len(given)] != given):
            tail, head = Nodes(edges.nodes)[[heads[arc], tails[arc]]]
            raise InputError(
                f"The edge from {brief(tail)} to {brief(head)} costs "
                f"{show(costs.item(arc))}, but {show(given.item(arc))} the other way; "
                "give directed=True (--directed) if edges are one-way, or "
                "directed=False (--undirected) to take the cheaper."
            )
    order = np.argsort(tails, kind="stable")
    return tails[order], heads[order], costs[order]
