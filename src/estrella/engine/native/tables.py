"""Looking up keys in frozen sets and dictionaries."""

from typing import Any

from numba.core import types

from estrella.engine.native.containers import comparable
from estrella.engine.native.kinds import (
    View,
    family,
)
from estrella.engine.native.primitives import (
    Op,
    at,
    fragment,
    op,
    parts,
    require,
    row_size,
    shaped,
    word,
)

SLOTS, MASK = -2, -1
"""The words before a table's keys."""
PRIME, MIX, SPREAD = 2**31 - 1, 1_000_003, 2_654_435_761


def _hash_items(key: Any) -> Any:
    total = 0
    for item in comparable(key):
        total = (total * MIX + hashed(item)) & PRIME
    return total


@op
def hashed(key: Any) -> Any:
    """The hash that `frozen.hashed` also computes."""
    if family(key) in (tuple, str):
        return _hash_items
    return isinstance(key, types.Integer | types.Boolean) and (
        lambda key: (key ^ key >> 31) & PRIME
    )


@fragment
def look_up(table: Any, key: Any) -> Any:
    """Return the index of `key` in a set or dictionary, or -1."""
    start = parts(table)[0]
    slots, mask = word(start, SLOTS), word(start, MASK)
    slot = hashed(key) * SPREAD >> 16 & mask
    while (index := word(slots, slot)) >= 0 and at(table, index) != key:
        slot = slot + 1 & mask
    return index


def _column(of: Any) -> Op:
    """Return a view of a dictionary's rows, each a key and then its value."""

    def choose(table: Any) -> Any:
        return family(table) is dict and (View(tuple, of(table)), lambda low, x: x)

    return Op(choose, "this method")


pairs = _column(
    lambda table: (
        types.undefined
        if table.item is types.undefined
        else types.Tuple((table.item, table.entry))
    )
)
_entries = _column(lambda table: table.entry)


@fragment
def values(table: Any) -> Any:
    start, step, size = parts(table)
    return shaped(_entries(table), start + row_size(table), step, size)


def entry(table: Any, key: Any) -> Any:
    index = look_up(table, key)
    require(index >= 0, "a key is missing; use .get(key, default)")
    return at(values(table), index)
