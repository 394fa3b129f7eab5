"""What a reader makes of its input, and a graph is built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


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
