"""Columns of nodes, costs and directions, checked and made into arrays."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np

from estrella.core.costs import as_number, checked_cost, checked_state
from estrella.core.errors import InputError, brief
from estrella.graph.edges import Node


def numbered(
    sources: Sequence[Node], targets: Sequence[Node], known: Sequence[Node] = ()
) -> tuple[list[Node], Any, Any]:
    """Number the `known` nodes, then others as they appear. Return them and the ends.

    >>> numbered("cb", "ba", known="a")
    (['a', 'c', 'b'], array([1, 2]), array([2, 0]))
    """
    ends = [None] * (2 * len(sources))
    ends[::2], ends[1::2] = sources, targets
    counter = count()
    numbers = defaultdict(counter.__next__, zip(known, counter, strict=False))
    try:
        pairs = np.fromiter(map(numbers.__getitem__, ends), np.int64, len(ends))
    except TypeError:
        for node in ends:
            checked_state(node, "The node")
        raise
    return list(numbers), pairs[::2].copy(), pairs[1::2].copy()


def cost_array(values: Any, what: Callable[[int], str]) -> Any:
    """Return costs in a type that loses nothing. `what` names one, for a message."""
    costs = _widened(values)
    with np.errstate(invalid="ignore"):
        valid = costs >= 0
    if (row := first(~valid)) is not None:
        value = values[row]
        checked_cost(
            value.item() if isinstance(value, np.generic) else value, what(row)
        )
    if costs.dtype.kind == "f":
        finite = np.where(costs < math.inf, costs, 0)
        with np.errstate(over="ignore"):
            if finite.sum() == math.inf:  # A route would be taken for a closed one.
                raise InputError(
                    f"{what(int(finite.argmax()))} takes the total of all costs past "
                    "1e308, the most that a float holds; inf closes an edge."
                )
    return costs


def first(mask: Any) -> int | None:
    """Return the first place where `mask` is true, if there is one."""
    return int(mask.argmax()) if mask.any() else None


def cost_of_edge(source: Node, target: Node) -> str:
    """Name an edge's cost, for a message."""
    return f"The cost of the edge from {brief(source)} to {brief(target)}"


def _widened(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        for kind in np.int64, np.float64:
            if np.can_cast(values.dtype, kind) and values.dtype != np.uint64:
                return values.astype(kind)
    kinds = set(map(type, values))
    if not kinds <= {int, float}:
        values = list(map(as_number, values))
        kinds = set(map(type, values))
    if kinds <= {int} and max(map(abs, values), default=0) < 2**63:
        return np.array(values, np.int64)
    if kinds == {float} or (kinds == {int, float} and _are_inexact(values)):
        return np.array(values, np.float64)
    return np.array(values, object)


def _are_inexact(values: Sequence[Any]) -> bool:
    """Tell whether ints mix with real floats, and lose no digit by joining them."""
    return any(type(value) is float and value < math.inf for value in values) and all(
        type(value) is float or abs(value) <= 2**53 for value in values
    )
