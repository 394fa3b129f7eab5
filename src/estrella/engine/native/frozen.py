"""Read-only copies of outside data, as the words that compiled code reads.

Values of one type are handled together, a level or a field at a time, so that large
nested data costs few steps of Python.
"""

from contextlib import suppress
from itertools import chain
from numbers import Integral
from operator import itemgetter
from typing import Any

import numpy as np
from numba import from_dtype
from numba.core import types

from estrella.engine.native.kinds import (
    BOOL,
    CHARACTER,
    FLOAT,
    INT,
    LABEL,
    MIXED,
    NONE,
    NUMBERS,
    REALS,
    TEXT,
    RefusalError,
    View,
    array_of,
    blurs,
    common,
    rank,
)
from estrella.engine.native.outside import MAPPINGS, is_data, unwrapped
from estrella.engine.native.primitives import TOO_PRECISE
from estrella.engine.native.tables import MIX, PRIME, SPREAD

_SHORT = 4
"""Tuples of like items up to this length are held in registers."""


_TOO_LARGE = "a constant does not fit in 64 bits; use math.inf or a smaller one"
_PLAIN = {type(None): NONE, bool: BOOL, int: INT, float: FLOAT, str: TEXT}


def type_of(value: Any) -> Any:
    """Return the type that compiled code sees `value` as."""
    value = unwrapped(value)
    if value is None or isinstance(value, int | float):
        return _PLAIN.get(type(value), FLOAT if isinstance(value, float) else INT)
    if not is_data(value):
        return LABEL
    if isinstance(value, str):
        return TEXT
    if isinstance(value, np.ndarray):
        if value.dtype == "U1" and value.ndim:
            return array_of(CHARACTER, value.ndim, False)
        return array_of(number_type(value.dtype, value.ndim), value.ndim, False)
    if isinstance(value, tuple):
        return _tuple_type(value)
    if isinstance(value, MAPPINGS):
        return View(dict, _item_type([value]), _item_type([value.values()]))
    if isinstance(value, range):
        return View(range, INT)
    return View(list if isinstance(value, list) else set, _item_type([value]))


def number_type(dtype: Any, axes: int = 1) -> Any:
    if dtype.char not in "?bBhHiIlLqQfd" or not axes:
        raise RefusalError("an array must hold plain numbers; use a list")
    return from_dtype(dtype.newbyteorder("="))


def _tuple_type(value: Any) -> Any:
    """Return a view, unless that would blur the types of a record's fields."""
    if type(value) is tuple:
        kinds = set(map(type_of, value)) if len(value) <= 2 * _SHORT else set()
        record = len(value) <= _SHORT and (len(kinds) != 1 or kinds <= set(NUMBERS))
        if not (record or blurs(kinds)):
            with suppress(RefusalError):
                return View(tuple, _item_type([value]))
    return types.BaseTuple.from_types(list(map(type_of, value)), type(value))


def _item_type(containers: Any) -> Any:
    """Return the type of all that is in the `containers`."""
    classes = set(map(type, chain.from_iterable(containers)))
    if classes <= _PLAIN.keys():
        return common(*(kind for cls, kind in _PLAIN.items() if cls in classes))
    items = list(chain.from_iterable(containers))
    if classes == {list}:
        distinct = dict(zip(map(id, items), items, strict=True))
        return View(list, _item_type(distinct.values()))
    sizes = set(map(len, items)) if classes == {tuple} else set()
    if len(sizes) == 1 and max(sizes) <= _SHORT:
        fields = [_item_type([_column(items, i)]) for i in range(max(sizes))]
        if set(fields) <= set(NUMBERS):
            return types.BaseTuple.from_types(fields)
    return common(*dict.fromkeys(map(type_of, items)))


def _column(rows: list[Any], index: int) -> list[Any]:
    return list(map(itemgetter(index), rows))


def hashed(key: Any) -> int:
    """Return the hash that `tables.hashed` also computes."""
    if isinstance(key, int | np.integer):
        return (int(key) ^ int(key) >> 31) & PRIME
    if not isinstance(key, tuple | str):
        raise RefusalError("a key must be an integer, a string or a tuple of them")
    total = 0
    for item in map(ord, key) if isinstance(key, str) else key:
        total = (total * MIX + hashed(item)) & PRIME
    return total


class Freezer:
    """Makes the copies, and keeps them alive."""

    def __init__(self) -> None:
        self._arrays: list[Any] = []
        self._frozen: dict[int, tuple[Any, Any, list[int]]] = {}

    def freeze(self, value: Any) -> tuple[Any, list[int]]:
        """Return the type and the words of a constant."""
        if id(value) not in self._frozen:
            try:
                kind = type_of(value)
            except RecursionError:
                raise RefusalError(
                    "this data contains itself; refer to its parts by number"
                ) from None
            self._frozen[id(value)] = value, kind, self._rows([value], kind)[0].tolist()
        return self._frozen[id(value)][1:]

    def _rows(self, values: list[Any], kind: Any) -> Any:
        """Return a row of words for each value."""
        if not values or kind in (LABEL, NONE):
            return np.zeros((len(values), _width(kind)), np.int64)
        if kind in NUMBERS:
            return _numbers(values, kind).view(np.int64)[:, None]
        if isinstance(kind, types.Optional):
            valid = np.array([value is not None for value in values])
            given = self._rows([x for x in values if x is not None], kind.type)
            rows = np.zeros((len(values), _width(kind)), np.int64)
            rows[valid, : given.shape[1]], rows[:, -1] = given, valid
            return rows
        if isinstance(kind, types.BaseTuple):
            fields = [self._rows(_column(values, i), k) for i, k in enumerate(kind)]
            return np.hstack([self._rows(values, LABEL), *fields])
        if kind.kind in (list, tuple, str):
            return self._sequences(values, kind)
        return np.array([self._view(value, kind) for value in values], np.int64)

    def _sequences(self, values: list[Any], kind: View) -> Any:
        """Lay sequences end to end, and return a view of each."""
        sizes = np.fromiter(map(len, values), np.int64)
        items: Any = chain.from_iterable(values)
        if kind == TEXT:
            items = np.fromiter(map(ord, items), np.uint32)
        elif kind.item == BOOL:
            items = np.fromiter(items, bool, sizes.sum())
        else:
            items = self._rows(list(items), kind.item)
        step = items[:1].nbytes
        starts = self._address(items) + step * (sizes.cumsum() - sizes)
        return np.stack(np.broadcast_arrays(starts, step, sizes), axis=1)

    def _view(self, value: Any, kind: View) -> list[int]:
        if kind.kind is range:
            return [value.start, value.step, len(value)]
        if rank(kind):
            if type_of(value) != kind:
                raise RefusalError("arrays of unlike types are mixed; use one dtype")
            array = np.array(value, value.dtype.newbyteorder("="), order="C")
            axes = zip(array.strides, array.shape, strict=True)
            return [self._address(array), *chain.from_iterable(axes)]
        rows = self._rows(list(value), kind.item)
        if kind.kind is dict:
            rows = np.hstack([rows, self._rows(list(value.values()), kind.entry)])
        slots = _slots(value)
        table = np.concatenate([[self._address(slots), len(slots) - 1], rows.ravel()])
        return [self._address(table) + 16, rows[:1].nbytes, len(value)]

    def _address(self, array: Any) -> int:
        self._arrays.append(array)
        return int(array.ctypes.data)


def _width(kind: Any) -> int:
    if isinstance(kind, types.Optional):
        return _width(kind.type) + 1
    if isinstance(kind, types.BaseTuple):
        return sum(map(_width, kind))
    return getattr(kind, "words", 1)


def _numbers(values: list[Any], kind: Any) -> Any:
    try:
        array = np.array(values, np.float64 if kind in REALS else np.int64)
    except OverflowError:
        raise RefusalError(_TOO_LARGE) from None
    if kind == MIXED:
        large = (values[i] for i in np.flatnonzero(np.abs(array) >= 2**53))
        if any(isinstance(x, Integral) and abs(int(x)) > 2**53 for x in large):
            raise RefusalError(TOO_PRECISE)
    return array


def _slots(keys: Any) -> Any:
    """Return the open-addressing index that `tables.look_up` searches."""
    slots = [-1] * (2 << len(keys).bit_length())
    for index, key in enumerate(keys):
        slot = (hashed(key) * SPREAD >> 16) % len(slots)
        while slots[slot] >= 0:
            slot = (slot + 1) % len(slots)
        slots[slot] = index
    return np.array(slots, np.int64)
