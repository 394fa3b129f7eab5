"""Sets and dictionaries: frozen ones are hashed, and those made in a call are lists."""

import operator
from functools import cache
from typing import Any

from numba.core import types

from estrella.engine.native.containers import append, comparable, find, pop
from estrella.engine.native.kinds import READ_ONLY, List, RefusalError, View, family
from estrella.engine.native.primitives import (
    Op,
    at,
    fragment,
    itself,
    op,
    parts,
    put,
    require,
    row_size,
    shaped,
    snapshot,
    view,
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


@op
def members(items: Any) -> Any:
    """Return `items` for a use to which the order of a set makes no difference."""
    made = isinstance(items, List) and items.kind is set
    return snapshot(View(tuple, items.item)) if made else itself


def _look_up(table: Any, key: Any) -> Any:
    if isinstance(table, List):
        return lambda table, key: find(members(table), key)
    return _probe


look_up = Op(_look_up, "a look-up", 1)
"""Return the index of a key in a set or dictionary, or -1."""


def _probe(table: Any, key: Any) -> Any:
    start = parts(table)[0]
    slots, mask = word(start, SLOTS), word(start, MASK)
    slot = hashed(key) * SPREAD >> 16 & mask
    while (index := word(slots, slot)) >= 0 and at(table, index) != key:
        slot = slot + 1 & mask
    return index


def _column(of: Any) -> Op:
    """Return a view of a dictionary's rows, each a key and then its value."""

    def choose(table: Any) -> Any:
        if isinstance(table, List) and table.kind is dict:
            return lambda table: column(view(table))
        return family(table) is dict and (View(tuple, of(table)), lambda low, x: x)

    column = Op(choose, "this method")
    return column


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
    return shaped(_entries(table), start + row_size(view(table)), step, size)


def entry(table: Any, key: Any) -> Any:
    index = look_up(table, key)
    require(index >= 0, "a key is missing; use .get(key, default)")
    return at(values(table), index)


def _rows(cls: type) -> Op:
    """Return a set or a dictionary as the list that it is, so as to change it."""

    def choose(table: Any) -> Any:
        if family(table) is cls and not isinstance(table, List):
            raise RefusalError(READ_ONLY)
        return family(table) is cls and (
            List(table.item, table.sites),
            lambda low, x: x,
        )

    return Op(choose, "this method")


_set_rows, _dict_rows = _rows(set), _rows(dict)


@fragment
def add(items: Any, item: Any) -> None:
    if item not in items:
        append(_set_rows(items), item)


@fragment
def discard(items: Any, item: Any) -> None:
    if (index := look_up(items, item)) >= 0:
        pop(_set_rows(items), index)


def store(table: Any, key: Any, value: Any) -> None:
    if (index := look_up(table, key)) >= 0:
        put(_dict_rows(table), index, (key, value))
    else:
        append(_dict_rows(table), (key, value))


def take(table: Any, key: Any) -> Any:
    value = entry(table, key)
    pop(_dict_rows(table), look_up(table, key))
    return value


_COMBINATIONS: dict[Any, Any] = {
    operator.or_: lambda a, b: {*a, *b},
    operator.and_: lambda a, b: {x for x in members(a) if x in b},
    operator.sub: lambda a, b: {x for x in members(a) if x not in b},
    operator.xor: lambda a, b: (a - b) | (b - a),
}


def combination(function: Any, in_place: bool) -> Any:
    """Return how to apply an operator to two sets."""
    if in_place:
        return function is operator.or_ and _merge
    return _COMBINATIONS.get(function)


def _merge(a: Any, b: Any) -> Any:
    a.update(b)
    return a


@cache
def inclusion(test: Any) -> Any:
    """Return how to compare two sets."""
    if test in (operator.le, operator.lt):
        return lambda a, b: test(len(a), len(b)) and all(x in b for x in members(a))
    return lambda a, b: test(len(a), len(b)) and all(x in a for x in members(b))
