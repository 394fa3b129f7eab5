"""Tuples, lists, strings and arrays.

The arithmetic here is on sizes and checked positions, so it is compiled unchecked.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from estrella.engine.native.library.intrinsics import (
    allocate,
    choose,
    load,
    push,
    refuse,
    require,
    reserve,
    store,
    view,
)


def position(index: Any, size: int) -> Any:
    require(isinstance(index, int), "an index is not an integer")
    index = index + choose(index < 0, size, 0)
    require((index >= 0) & (index < size), "an index is out of range")
    return index


def bound(index: Any, size: int, default: int, least: int) -> Any:
    """Return one end of a slice, as `slice.indices` does."""
    if index is None:
        return default
    require(isinstance(index, int), "an index is not an integer")
    return min(max(index + choose(index < 0, size, 0), least), size + least)


def span(part: Any, size: int) -> tuple[int, int, int]:
    """Return the start, step and length of a slice."""
    step = 1 if part.step is None else operator.index(part.step)
    require(step != 0, "a slice's step is zero")
    least = choose(step < 0, -1, 0)
    start = bound(part.start, size, choose(step < 0, size - 1, 0), least)
    stop = bound(part.stop, size, choose(step < 0, -1, size), least)
    return start, step, max(operator.neg((start - stop) // step), 0)


def fill(memory: Any, row: int, items: Any) -> None:
    size, i = len(items), 0
    while i < size:
        store(memory, row + i, items.at(i))
        i += 1


class Sequence:
    """What can be done with anything that has a length, `at` and `part`."""

    at: Any
    part: Any
    like: Any
    stands_for: ClassVar[Any]

    def __len__(self) -> int:
        return self.size  # type: ignore[attr-defined, no-any-return]

    def __iter__(self) -> Iterator[Any]:
        i = 0
        while i < len(self):
            yield self.at(i)
            i += 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            start, step, size = span(index, len(self))
            return self.part(start, step, size)
        return self.at(position(index, len(self)))

    def __contains__(self, item: Any) -> bool:
        return self.find(item) >= 0

    def __add__(self, other: Any) -> Any:
        require(isinstance(other, self.stands_for), "unlike sequences are added")
        size = len(self) + len(other)
        memory = allocate(size)
        fill(memory, 0, self)
        fill(memory, len(self), view(other))
        return self.like(memory, size)

    def __mul__(self, times: Any) -> Any:
        size = operator.mul(len(self), max(operator.index(times), 0))
        memory, row = allocate(size), 0
        while row < size:
            fill(memory, row, self)
            row += len(self)
        return self.like(memory, size)

    __rmul__ = __mul__

    def find(self, item: Any, i: int = 0) -> int:
        while i < len(self):
            if self.at(i) == item:
                return i
            i += 1
        return -1

    def index(self, item: Any, start: int = 0, stop: Any = None) -> int:
        i = self.find(item, bound(start, len(self), 0, 0))
        require(
            (i >= 0) & (i < bound(stop, len(self), len(self), 0)),
            "index() finds nothing",
        )
        return i

    def count(self, item: Any) -> int:
        total = 0
        for each in self:
            total += each == item
        return total

    def copy(self) -> Any:
        return new_list(self)


@dataclass(frozen=True)
class Tuple(Sequence):
    """A view of memory that no longer changes, so that a slice copies nothing."""

    memory: Any
    start: int
    step: int
    size: int
    stands_for: ClassVar[type] = tuple

    def at(self, i: int) -> Any:
        return load(self.memory, self.start + i * self.step)

    def part(self, start: int, step: int, size: int) -> Any:
        return Tuple(
            self.memory, self.start + start * self.step, step * self.step, size
        )

    def like(self, memory: Any, size: int) -> Any:
        return Tuple(memory, 0, 1, size)


class FrozenList(Tuple):
    stands_for = list

    def part(self, start: int, step: int, size: int) -> Any:
        return new_list(Tuple.part(self, start, step, size))

    def like(self, memory: Any, size: int) -> Any:
        return list_in(memory, size, size)


class Text(Tuple):
    """A string from outside, as code points."""

    stands_for = str

    def at(self, i: int) -> Any:
        return self.part(i, 1, 1)

    def part(self, start: int, step: int, size: int) -> Any:
        return Text(self.memory, self.start + start * self.step, step * self.step, size)

    def find(self, item: Any, i: int = 0) -> int:
        require(isinstance(item, str), "a string is searched for what is no string")
        i = max(i + choose(i < 0, len(self), 0), 0)
        while i <= len(self) - len(item):
            if self.part(i, 1, len(item)) == item:
                return i
            i += 1
        return -1

    def index(self, item: Any) -> int:  # type: ignore[override]
        i = self.find(item)
        require(i >= 0, "index() finds nothing")
        return i

    def count(self, item: Any) -> int:
        require(len(item) == 1, "only one character can be counted; use a loop")
        return Sequence.count(self, item)


@dataclass(frozen=True)
class List(Sequence):
    """One shared row that holds the list's memory, size and capacity."""

    head: Any
    stands_for: ClassVar[type] = list

    def __len__(self) -> int:
        return load(self.head, 0)[1]  # type: ignore[no-any-return]

    def at(self, i: int) -> Any:
        return load(load(self.head, 0)[0], i)

    def put(self, i: int, item: Any) -> None:
        store(load(self.head, 0)[0], i, item)

    def part(self, start: int, step: int, size: int) -> Any:
        return new_list(Tuple(load(self.head, 0)[0], start, step, size))

    def like(self, memory: Any, size: int) -> Any:
        return list_in(memory, size, size)

    def truncate(self, size: int) -> None:
        memory, _, capacity = load(self.head, 0)
        store(self.head, 0, (memory, size, capacity))

    def __setitem__(self, index: Any, item: Any) -> None:
        if not isinstance(index, slice):
            return self.put(position(index, len(self)), item)
        start, step, size = span(index, len(self))
        items = new_tuple(item)
        if len(items) == size:
            for i in range(size):
                self.put(start + i * step, items.at(i))
            return None
        require(step == 1, "an extended slice is given too few or too many items")
        rest = self[start + size :]
        self.truncate(start)
        self.extend(items)
        return self.extend(rest)

    def __delitem__(self, index: Any) -> None:
        if isinstance(index, slice):
            self[index] = ()
        else:
            self.pop(index)

    def __iadd__(self, items: Any) -> Any:
        self.extend(items)
        return self

    def __imul__(self, times: int) -> Any:
        self[:] = self * times
        return self

    def append(self, item: Any) -> None:
        memory, size, capacity = load(self.head, 0)
        memory = reserve(memory, size, capacity)
        store(memory, size, item)
        store(
            self.head,
            0,
            (memory, size + 1, choose(size < capacity, capacity, 2 * size + 1)),
        )

    def extend(self, items: Any) -> None:
        # A list is copied first, in case it is this one.
        for item in new_tuple(items) if isinstance(items, list) else items:
            self.append(item)

    def insert(self, index: int, item: Any) -> None:
        i = len(self)
        index = bound(index, i, 0, 0)
        self.append(item)
        while i > index:
            self.put(i, self.at(i - 1))
            i -= 1
        self.put(i, item)

    def pop(self, index: int = -1) -> Any:
        i = position(index, len(self))
        item = self.at(i)
        while i + 1 < len(self):
            self.put(i, self.at(i + 1))
            i += 1
        self.truncate(i)
        return item

    def remove(self, item: Any) -> None:
        self.pop(self.index(item))

    def clear(self) -> None:
        self.truncate(0)

    def reverse(self) -> None:
        self[::-1] = self

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        """Sort by insertion, which is stable, and quickest on a state's few items."""
        keys: Any = self if key is None else [key(item) for item in self]
        for i in range(1, len(self)):
            item, rank = self.at(i), keys.at(i)
            while i > 0 and (
                keys.at(i - 1) < rank if reverse else rank < keys.at(i - 1)
            ):
                self.put(i, self.at(i - 1))
                if key is not None:
                    keys.put(i, keys.at(i - 1))
                i -= 1
            self.put(i, item)
            keys.put(i, rank)


@dataclass(frozen=True)
class Array(Sequence):
    """A NumPy array from outside."""

    memory: Any
    start: int
    shape: Any
    steps: Any
    stands_for: ClassVar[type] = np.ndarray
    __add__ = __mul__ = __rmul__ = copy = None  # type: ignore[assignment]

    def __len__(self) -> int:
        return self.shape[0]  # type: ignore[no-any-return]

    def at(self, i: int) -> Any:
        start = self.start + i * self.steps[0]
        if len(self.shape) == 1:
            return load(self.memory, start)
        return Array(self.memory, start, self.shape[1:], self.steps[1:])

    def part(self, start: int, step: int, size: int) -> Any:
        first = self.steps[0]
        shape, steps = (size,) + self.shape[1:], (step * first,) + self.steps[1:]  # noqa: RUF005
        return Array(self.memory, self.start + start * first, shape, steps)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self.element(
                unpack(index, len(self.shape)) if isinstance(index, Tuple) else index
            )
        if isinstance(index, bool) or not isinstance(index, (int, slice)):  # noqa: UP038
            refuse("index an array with integers")
        return Sequence.__getitem__(self, index)

    def element(self, index: Any) -> Any:
        if len(index) == 1:
            return self[index[0]]
        if not isinstance(index[0], int):
            refuse("only an array's last index can be a slice; use a loop")
        require(len(self.shape) > 1, "an array has too many indexes")
        return self[index[0]].element(index[1:])

    @property
    def size(self) -> Any:
        return self.shape[0] * (1 if len(self.shape) == 1 else self.at(0).size)

    def tolist(self) -> Any:
        return [item if len(self.shape) == 1 else item.tolist() for item in self]


def list_in(memory: Any, size: int, capacity: int) -> Any:
    head = allocate(1)
    store(head, 0, (memory, size, capacity))
    return List(head)


def new_list(items: Any = None) -> Any:
    if items is None:
        return list_in(allocate(32), 0, 32)
    if isinstance(items, (tuple, list)):  # noqa: UP038
        memory = allocate(len(items))
        fill(memory, 0, view(items))
        return list_in(memory, len(items), len(items))
    result = new_list()
    for item in items:
        result.append(item)
    return result


def new_tuple(items: Any = ()) -> Any:
    if isinstance(items, tuple):
        return view(items)
    memory, size, _ = load(new_list(items).head, 0)
    return Tuple(memory, 0, 1, size)


def take(items: Any, count: int) -> Any:
    return () if count == 0 else push(take(items, count - 1), items.at(count - 1))


def unpack(items: Any, count: int) -> Any:
    items = view(items) if isinstance(items, list) else new_tuple(items)
    require(len(items) == count, "there are too few or too many values to unpack")
    return take(items, count)


@dataclass(frozen=True)
class Unpacked:
    values: Any


def unpack_around(items: Any, before: int, after: int) -> Any:
    """Return the values for an assignment with a starred name."""
    items = new_tuple(items)
    end = len(items) - after
    require(end >= before, "there are too few values to unpack")
    head = push(take(items, before), new_list(items[before:end]))
    return Unpacked(head + take(items[end:], after))


def compare(test: Any, a: Any, b: Any) -> Any:
    """Compare two sequences at their first difference, or else by their lengths."""
    a, b, i = view(a), view(b), 0
    if isinstance(a, str):
        a, b = Tuple.part(a, 0, 1, len(a)), Tuple.part(b, 0, 1, len(b))
    while (i < len(a)) & (i < len(b)):
        x, y = a.at(i), b.at(i)
        if x != y:
            return test(x, y)
        i += 1
    return test(len(a), len(b))


def equal(a: Any, b: Any, wanted: bool) -> bool:
    if len(a) != len(b):
        return not wanted
    return compare(operator.eq, a, b) == wanted  # type: ignore[no-any-return]
