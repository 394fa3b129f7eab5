"""Read-only copies of outside data, laid out as compiled code reads them."""

import struct
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np

from estrella.engine.native.library.functions import Range
from estrella.engine.native.library.intrinsics import Bound, Memory
from estrella.engine.native.library.mappings import FrozenDict, FrozenSet, first_slot
from estrella.engine.native.library.sequences import Array, FrozenList, Text, Tuple
from estrella.engine.native.outside import CONTAINERS, MAPPINGS, is_record, unwrapped
from estrella.engine.native.values import (
    Address,
    Data,
    Layout,
    Record,
    Shape,
    UnsupportedError,
    field_names,
    fits,
)

SHORT = 16
"""Tuples up to this length are held in registers."""
_EMPTY = ()


class Freezer:
    """Makes the copies, and keeps them alive."""

    def __init__(self) -> None:
        self._data: dict[int, Data] = {}
        self._frozen: dict[Data | str, Record] = {}
        self._arrays: list[Any] = []
        self._layouts: dict[Any, Layout] = {}

    def adopt(self, value: Any) -> Any:
        """Return an outside object as the translator holds it."""
        value = unwrapped(value)
        if type(value) is range:
            return Record(Range, (value.start, value.stop, value.step))
        if type(value) in CONTAINERS and value is not _EMPTY:
            return self._data.setdefault(id(value), Data(value))
        if type(value) is Bound:
            keywords = tuple((name, self.adopt(each)) for name, each in value.keywords)
            args = tuple(map(self.adopt, value.args))
            return Record(Bound, (self.adopt(value.function), args, keywords))
        if isinstance(value, tuple) and is_record(value):
            return Record(type(value), tuple(map(self.adopt, value)))
        return value

    def freeze(self, value: Data | str) -> Record:
        """Return a container as an instance of one of the library's classes."""
        if value not in self._frozen:
            source = value.source if isinstance(value, Data) else value
            try:
                [self._frozen[value]] = self._containers([source])
            except RecursionError:
                raise UnsupportedError(
                    "this data contains itself; refer to its parts by number"
                ) from None
        return self._frozen[value]

    def _column(self, values: Sequence[Any]) -> list[Any]:
        """Freeze values together, so that those of one type get one shape."""
        result = [unwrapped(value) for value in values]
        groups = defaultdict(list)
        for index, value in enumerate(result):
            groups[type(value)].append(index)
        for indexes in groups.values():
            frozen = self._alike([result[index] for index in indexes])
            for index, value in zip(indexes, frozen, strict=True):
                result[index] = value
        return result

    def _alike(self, values: list[Any]) -> list[Any]:
        cls = type(values[0])
        if (
            cls is tuple
            and len(set(map(len, values))) == 1
            and 0 < len(values[0]) <= SHORT
        ):
            return list(zip(*map(self._column, zip(*values, strict=True)), strict=True))
        if cls is not Bound and field_names(cls) and all(map(is_record, values)):
            rows = [
                tuple(getattr(each, name) for name in field_names(cls))
                for each in values
            ]
            columns = map(self._column, zip(*rows, strict=True))
            return [Record(cls, row) for row in zip(*columns, strict=True)]
        if cls is str or (cls in CONTAINERS and cls is not range):
            return self._containers(values)
        return values if cls in (int, float, bool) else list(map(self.adopt, values))

    def _containers(self, values: list[Any]) -> list[Record]:
        cls = type(values[0])
        if cls is str:
            points = np.frombuffer(
                "".join(values).encode("utf-32-le", "surrogatepass"), "<u4"
            )
            return _views(Text, self._typed(points), values)
        if issubclass(cls, np.ndarray):
            return list(map(self._array, values))
        if cls in (bytes, bytearray):
            return [self._array(np.frombuffer(each, np.uint8)) for each in values]
        if cls in (tuple, list):
            return self._sequences(Tuple if cls is tuple else FrozenList, values)
        parts = [values, [_slots(keys) for keys in values]]
        if cls in MAPPINGS:
            parts.append([each.values() for each in values])
        rows = zip(*(self._sequences(Tuple, part) for part in parts), strict=True)
        return [
            Record(FrozenDict if cls in MAPPINGS else FrozenSet, row) for row in rows
        ]

    def _sequences(self, cls: type, values: list[Any]) -> list[Record]:
        items = list(chain.from_iterable(values))
        layout = Layout()
        if _all_integers(items):
            layout.tag(Shape(items[0]))
            rows = items
        else:
            shapes = map(Shape, self._column(items))
            tagged = [
                (layout.tag(shape), *map(_word, shape.leaves)) for shape in shapes
            ]
            first, words = not layout.tagged, layout.words
            rows = [(row[first:] + (0,) * words)[:words] for row in tagged]
        return _views(cls, self._memory(layout, np.array(rows, np.int64)), values)

    def _array(self, array: Any) -> Record:
        if array.dtype.kind == "U" and array.itemsize == 4 and array.ndim:
            memory = self._sequences(Tuple, [array.ravel().tolist()])[0].fields[0]
        elif array.dtype.kind in "biuf" and array.itemsize <= 8 and array.ndim:
            memory = self._typed(array)
        else:
            raise UnsupportedError("use an array of plain numbers, or a list")
        steps = accumulate(array.shape[:0:-1], int.__mul__, initial=1)
        return Record(Array, (memory, 0, array.shape, tuple(steps)[::-1]))

    def _typed(self, array: Any) -> Record:
        dtype = np.dtype(np.float32 if array.dtype.char == "e" else array.dtype.char)
        layout = self._layouts.setdefault(dtype, Layout(dtype=dtype))
        return self._memory(layout, np.array(array, dtype, order="C"))

    def _memory(self, layout: Layout, array: Any) -> Record:
        self._arrays.append(array)
        return Record(Memory, (layout, Address(array.ctypes.data)))


def _views(cls: type, memory: Record, values: list[Any]) -> list[Record]:
    starts = accumulate(map(len, values), initial=0)
    return [
        Record(cls, (memory, start, 1, len(each)))
        for start, each in zip(starts, values, strict=False)
    ]


def _all_integers(items: list[Any]) -> bool:
    """Tell whether NumPy can lay `items` out alone, as it does far more quickly."""
    if set(map(type, items)) == {tuple} and len(set(map(len, items))) == 1:
        items = list(chain.from_iterable(items)) if len(items[0]) <= SHORT else []
    return set(map(type, items)) == {int} and fits(min(items)) and fits(max(items))


def _word(leaf: Any) -> Any:
    return (
        struct.unpack("q", struct.pack("d", leaf))[0] if type(leaf) is float else leaf
    )


def _slots(keys: Any) -> list[int]:
    """Return the index by which `Keyed.find` finds `keys`."""
    slots = [-1] * (2 << len(keys).bit_length())
    for index, key in enumerate(keys):
        slot = first_slot(_plain(key), len(slots))
        while slots[slot] >= 0:
            slot = (slot + 1) % len(slots)
        slots[slot] = index
    return slots


def _plain(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_plain, key))
    return key.item() if isinstance(key, np.generic) else key
