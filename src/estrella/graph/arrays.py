"""Array work that graphs and their indexes share."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.core.clock import clock, set_back
from estrella.core.costs import Cost, exactly

Array: TypeAlias = Any

Ends: TypeAlias = Sequence[tuple[int, Cost]]
"""The nodes at which a path may start or end, each with what that costs."""

END = np.dtype("i8, f8")

EXACT_TOTAL = 2**50
"""Sums of a few whole numbers below this are exact in floats."""


def compiled(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Return `function` as machine code. Numba is not imported before this."""
    reading = clock()
    from estrella.engine.jit import kernel

    code = kernel(function, *examples)
    set_back(reading)
    return code


def pinned(struct: Any) -> Any:
    """Return `struct` laid out once for all its calls to machine code."""
    reading = clock()
    from estrella.engine.jit import Pinned

    set_back(reading)
    return Pinned(struct)


def compress(size: int, rows: Array, heads: Array, costs: Array) -> tuple[Arcs, Array]:
    """Group arcs by row, keeping their order; return too where each came from."""
    order, first = grouped(rows, size)
    return Arcs(first, heads[order].astype("i4"), costs[order]), order


def grouped(keys: Array, size: int) -> tuple[Array, Array]:
    """Return the positions of `keys` in sorted order, and where each key's begin."""
    return np.argsort(keys, kind="stable"), offsets(np.bincount(keys, minlength=size))


def offsets(sizes: Array) -> Array:
    """Return where each of some rows begins, and then where the last ends."""
    first = np.zeros(len(sizes) + 1, "i4")
    np.cumsum(sizes, out=first[1:])
    return first


def tails_of(arcs: Arcs) -> Array:
    return np.repeat(np.arange(len(arcs.first) - 1, dtype="i4"), np.diff(arcs.first))


def cheapest(
    size: int, tails: Array, heads: Array, costs: Array
) -> tuple[Array, Array]:
    """Return the first of each set of parallel arcs, in order, and its least cost."""
    pairs = tails.astype("i8") * size + heads
    order = np.argsort(pairs, kind="stable")
    begins = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    least = costs.copy()
    least[order[begins]] = np.minimum.reduceat(costs[order], begins)
    kept = np.sort(order[begins])
    return kept, least[kept]


def records(layout: Any, *columns: Any) -> Array:
    """Return columns as one array, whose items compiled code reads as tuples."""
    table = np.empty(len(columns[0]), layout)
    for name, column in zip(table.dtype.names or (), columns, strict=True):
        table[name] = column
    return table


def under(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    """Return the saved arrays whose names have a prefix, by the rest of their names."""
    names = (name for name in arrays if name.startswith(prefix))
    return {name.removeprefix(prefix): arrays[name] for name in names}


def fits_a_float(cost: Cost) -> bool:
    return bool(cost < EXACT_TOTAL and float(cost) == cost)


def stored_costs(costs: Array) -> tuple[Array, bool]:
    """Return costs as floats if that loses nothing, and whether they are integers.

    Fractions and huge integers stay Python's own numbers, which are never compiled.
    """
    if costs.dtype.kind == "f":
        return costs.astype("f8"), False
    if costs.dtype.kind == "O":
        finite = [cost for cost in costs.tolist() if cost != math.inf]
        kinds = set(map(type, finite))
        total = sum(cost for cost in finite if type(cost) is int)
    else:
        kinds, total = {int}, costs.sum(dtype="f8")
    if kinds <= {int, float} and total < EXACT_TOTAL:
        return costs.astype("f8"), float not in kinds
    if kinds == {int, float} and all(c < 1e300 and float(c) == c for c in finite):
        return costs.astype("f8"), False
    return np.array(list(map(exactly, costs.tolist())), object), False
