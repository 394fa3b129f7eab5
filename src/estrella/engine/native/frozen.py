"""Read-only copies of outside data, as the words that compiled code reads."""

import struct
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from numba import from_dtype
from numba.core import types

from estrella.engine.native.kinds import (
    BOOL,
    FLOAT,
    INT,
    LABEL,
    NONE,
    NUMBERS,
    TEXT,
    RefusalError,
    View,
    common,
)
from estrella.engine.native.outside import MAPPINGS, is_data, unwrapped
from estrella.engine.native.tables import MIX, PRIME, SPREAD

_SHORT = 4
"""Tuples of like items up to this length are held in registers."""


def type_of(value: Any) -> Any:
    """Return the type that compiled code sees `value` as."""
    value = unwrapped(value)
    if value is None or isinstance(value, int | float):
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise RefusalError(
                "a constant does not fit in 64 bits; use math.inf or a smaller one"
            )
        return {type(None): NONE, bool: BOOL}.get(
            type(value), FLOAT if isinstance(value, float) else INT
        )
    if not is_data(value):
        return LABEL
    if isinstance(value, str):
        return TEXT
    if isinstance(value, np.ndarray):
        if value.dtype.char not in "?bBhHiIlLqQfd" or not value.ndim:
            raise RefusalError("an array must hold plain numbers; use a list")
        kind = from_dtype(value.dtype.newbyteorder("="))
        for _ in value.shape:
            kind = View(np.ndarray, kind)
        return kind
    if isinstance(value, tuple):
        return _tuple_type(value)
    if isinstance(value, MAPPINGS):
        return View(dict, _item_type(value), _item_type(value.values()))
    if isinstance(value, range):
        return View(range, INT)
    return View(list if isinstance(value, list) else set, _item_type(value))


def _tuple_type(value: Any) -> Any:
    """Return a view, unless that would blur the types of a record's fields."""
    kinds = list(map(type_of, value))
    record = len(kinds) <= _SHORT and (len(set(kinds)) != 1 or kinds[0] in NUMBERS)
    blurred = len(kinds) <= 2 * _SHORT and (
        LABEL in kinds or {INT, FLOAT} <= set(kinds)
    )
    if type(value) is tuple and not (record or blurred):
        with suppress(RefusalError):
            return View(tuple, common(*dict.fromkeys(kinds)))
    return types.BaseTuple.from_types(kinds, type(value))


def _item_type(items: Any) -> Any:
    items = list(items)
    items = items[:1] if _all_integers(items) else items
    return common(*dict.fromkeys(map(type_of, items)))


def _all_integers(items: list[Any]) -> bool:
    """Tell whether NumPy can lay `items` out alone, as it does far more quickly."""
    if set(map(type, items)) == {tuple} and len(set(map(len, items))) == 1:
        items = list(chain.from_iterable(items)) if len(items[0]) <= _SHORT else []
    return (
        set(map(type, items)) == {int} and min(items) >= -(2**63) and max(items) < 2**63
    )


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
            self._frozen[id(value)] = value, kind, self._words(value, kind)
        return self._frozen[id(value)][1:]

    def _words(self, value: Any, kind: Any) -> list[int]:
        if kind == LABEL:
            return []
        if isinstance(kind, types.Optional):
            return [*self._words(value, kind.type), value is not None]
        if isinstance(kind, types.BaseTuple):
            items = [None] * len(kind) if value is None else value
            return [
                word
                for pair in zip(items, kind, strict=False)
                for word in self._words(*pair)
            ]
        if isinstance(kind, View):
            return [0, 0, 0] if value is None else self._view(value, kind)
        if kind == FLOAT:
            if value is not None and float(value) != value == value:
                raise RefusalError(
                    "an integer among floats is above 2**53; make it smaller"
                )
            return list(
                struct.unpack("q", struct.pack("d", 0.0 if value is None else value))
            )
        return [int(value or 0)]

    def _view(self, value: Any, kind: View) -> list[int]:
        if kind.kind is range:
            return [value.start, value.step, len(value)]
        if kind == TEXT:
            value = np.array(list(map(ord, value)), np.uint32)
        if isinstance(value, np.ndarray):
            if type_of(value) != kind and kind != TEXT:
                raise RefusalError(
                    "arrays of unlike types are mixed; give them one dtype"
                )
            return self._array(
                np.array(value, value.dtype.newbyteorder("="), order="C")
            )
        items, item, header = list(value), kind.item, []
        if kind.kind is dict:
            items, item = list(value.items()), types.Tuple((item, kind.entry))
        if kind.kind in (set, dict):
            slots = _slots(value)
            header = [self._address(slots), len(slots) - 1]
        rows = self._rows(items, item)
        address = self._address(
            np.concatenate([np.array(header, np.int64), rows.ravel()])
        )
        return [
            address + 8 * len(header),
            rows.size // max(len(value), 1) * 8,
            len(value),
        ]

    def _rows(self, items: list[Any], kind: Any) -> Any:
        plain = _all_integers(items) and type_of(items[0]) == kind
        return np.array(
            items if plain else [self._words(item, kind) for item in items], np.int64
        )

    def _array(self, array: Any) -> list[int]:
        """Return an array as a view of its rows, each a view in turn."""
        address, step = self._address(array), array.itemsize
        for axis in range(array.ndim - 1, 0, -1):
            size, count = array.shape[axis], int(np.prod(array.shape[:axis]))
            columns = np.broadcast_arrays(
                address + step * size * np.arange(count), step, size
            )
            address, step = self._address(np.stack(columns, axis=1)), 24
        return [address, step, len(array)]

    def _address(self, array: Any) -> int:
        self._arrays.append(array)
        return int(array.ctypes.data)


def _slots(keys: Any) -> Any:
    """Return the open-addressing index that `tables.look_up` searches."""
    slots = [-1] * (2 << len(keys).bit_length())
    for index, key in enumerate(keys):
        slot = (hashed(key) * SPREAD >> 16) % len(slots)
        while slots[slot] >= 0:
            slot = (slot + 1) % len(slots)
        slots[slot] = index
    return np.array(slots, np.int64)
