"""Memory, tuples and lists, written in the Python that can be compiled."""

from functools import cache, partial
from typing import Any

import numpy as np
from numba.core import types

from estrella.engine.native.kinds import (
    INT,
    NONE,
    TEXT,
    List,
    View,
    common,
    family,
    is_tuple,
)
from estrella.engine.native.primitives import (
    WORD,
    Op,
    arena,
    at,
    borrow,
    c_function,
    fragment,
    head,
    integer,
    itself,
    model,
    op,
    parts,
    pick,
    put,
    require,
    row_size,
    set_word,
    shaped,
    word,
)

NEXT, END, BLOCKS, TOTAL, CAUSE, PLACE, DEPTH = range(7)
"""The words of a call's arena, whose memory is all freed when the call returns."""
SIZE, CAPACITY = 2, 3
"""Two of the words of a list."""

_malloc, _free = c_function("malloc", INT), c_function("free", INT)


@fragment
def allocate(size: int) -> Any:
    start = word(arena(), NEXT)
    if size > word(arena(), END) - start:
        start = _new_block(size)
    set_word(arena(), NEXT, start + size)
    return start


def new_block(size: int) -> Any:
    size += 1 << 16
    set_word(arena(), TOTAL, word(arena(), TOTAL) + size)
    block = _malloc(size) if word(arena(), TOTAL) < 1 << 30 else 0
    require(block != 0, "one call uses more than 1 GiB of memory; build less in it")
    set_word(block, 0, word(arena(), BLOCKS))
    set_word(arena(), BLOCKS, block)
    set_word(arena(), END, block + size)
    return block + 8


_new_block = fragment(new_block)


@fragment
def release() -> None:
    while block := word(arena(), BLOCKS):
        set_word(arena(), BLOCKS, word(block, 0))
        _free(block)


def list_of(like: Any, size: int, capacity: int) -> Any:
    start = allocate(32 + capacity * row_size(like))
    set_word(start, 0, start + 32)
    set_word(start, 1, row_size(like))
    set_word(start, SIZE, size)
    set_word(start, CAPACITY, capacity)
    return shaped(like, start)


empty_list = fragment(lambda like: list_of(like, 0, 16))


@op
def blank(like: Any, size: Any) -> Any:
    """Make a list or tuple whose items are yet to be put."""
    if isinstance(like, List):
        return lambda like, size: list_of(like, size, size)
    return lambda like, size: shaped(
        like, allocate(size * row_size(like)), row_size(like), size
    )


@op
def joint(a: Any, b: Any) -> Any:
    """A model of the container for the items of both."""
    lists = [kind for kind in (a, b) if isinstance(kind, List)]
    return model(lists[0] if lists else View(a.kind, common(a.item, b.item)))


@fragment
def fill(target: Any, start: int, items: Any) -> None:
    for item in items:
        put(target, start, item)
        start += 1


def concatenate(a: Any, b: Any) -> Any:
    result = blank(joint(borrow(a), borrow(b)), len(a) + len(b))
    fill(result, 0, borrow(a))
    fill(result, len(a), borrow(b))
    return result


def repeat(items: Any, times: int) -> Any:
    result, start = blank(borrow(items), len(items) * max(times, 0)), 0
    while start < len(result):
        fill(result, start, borrow(items))
        start += len(items)
    return result


@fragment
def copy(like: Any, items: Any) -> Any:
    result = blank(like, len(items))
    fill(result, 0, borrow(items))
    return result


@fragment
def position(index: int, size: int) -> Any:
    index = integer(index) + pick(index < 0, size, 0)
    require((index >= 0) & (index < size), "an index is out of range")
    return index


def element(items: Any, index: int) -> Any:
    return at(borrow(items), position(index, len(items)))


@cache
def unpack(count: int) -> Op:
    """Return an operation that gives a sequence as a tuple of `count` items."""

    def emit(items: Any, low: Any, x: Any) -> Any:
        size = low.builder.extract_value(low.apply(parts, [items], [x]), 2)
        fits = low.builder.icmp_signed("==", size, WORD(count))
        low.require(fits, f"there must be exactly {count} items here")
        return low.pack(
            [low.apply(at, [items, INT], [x, WORD(i)]) for i in range(count)]
        )

    def choose(items: Any) -> Any:
        if is_tuple(items):
            return len(items) == count and itself
        if not family(items) or (isinstance(items, List) and items.kind is not list):
            return None
        kind = at.choose(items, INT)[0]
        return None if kind is None else types.UniTuple(kind, count), partial(
            emit, items
        )

    return Op(choose, f"unpacking into {count} names")


def _given(value: Any, default: Any) -> Any:
    if isinstance(value, types.Optional):
        return lambda value, default: default if value is None else +value
    return (
        (lambda value, default: default)
        if value == NONE
        else (lambda value, default: value)
    )


given = Op(_given, takes_none=0)


@fragment
def clamp(index: int, size: int, least: int) -> Any:
    return min(max(integer(index) + pick(index < 0, size, 0), least), size + least)


@op
def read_only(items: Any) -> Any:
    return model(View(list, items.item)) if isinstance(items, List) else itself


@fragment
def part(items: Any, which: Any) -> Any:
    """Return a slice, as a view of the same memory."""
    address, stride, size = parts(items)
    step = integer(given(which.step, 1))
    require(step != 0, "a slice's step is zero")
    least = pick(step < 0, -1, 0)
    start = clamp(given(which.start, pick(step < 0, size, 0)), size, least)
    stop = clamp(given(which.stop, pick(step < 0, ~size, size)), size, least)
    return shaped(
        read_only(items),
        address + start * stride,
        step * stride,
        max(-((start - stop) // step), 0),
    )


def assign_part(items: Any, which: Any, new: Any) -> None:
    target, new = part(items, which), copy(items, new)
    require(
        len(target) == len(new), "a slice is given another length; use insert or pop"
    )
    fill(target, 0, new)


@fragment
def find(items: Any, item: Any) -> int:
    for index, each in enumerate(borrow(items)):
        if each == item:
            return index
    return -1


def in_range(items: Any, item: int) -> Any:
    start, step, size = parts(items)
    return 0 <= (item - start) // step < size and (item - start) % step == 0


@fragment
def difference(a: Any, b: Any) -> int:
    """Return the first index at which two sequences differ, or at which one ends."""
    index = 0
    while index < min(len(a), len(b)) and at(a, index) == at(b, index):
        index += 1
    return index


@op
def comparable(items: Any) -> Any:
    return (lambda text: codes(text)) if items == TEXT else borrow


codes = Op(lambda text: (View(np.ndarray, TEXT.item), lambda low, x: x))


def equal(a: Any, b: Any) -> bool:
    return len(a) == len(b) and difference(comparable(a), comparable(b)) == len(a)


def ordered(test: Any, a: Any, b: Any) -> Any:
    a, b = comparable(a), comparable(b)
    i = difference(a, b)
    return test(at(a, i), at(b, i)) if i < min(len(a), len(b)) else test(len(a), len(b))


@fragment
def reserve(items: Any, size: int) -> None:
    """Change a list's length, leaving any new items unset."""
    if size > word(head(items), CAPACITY):
        _grow(items, 2 * size)
    set_word(head(items), SIZE, size)


def grow(items: Any, capacity: int) -> None:
    old, new = word(head(items), 0), allocate(capacity * row_size(items))
    for i in range(len(items) * row_size(items) >> 3):
        set_word(new, i, word(old, i))
    set_word(head(items), 0, new)
    set_word(head(items), CAPACITY, capacity)


_grow = fragment(grow)
RARE = (new_block, grow)
"""The fragments that are not worth inlining."""


def append(items: Any, item: Any) -> None:
    size = len(items)
    reserve(items, size + 1)
    put(items, size, item)


def extend(items: Any, more: Any) -> Any:
    size, more = len(items), part(borrow(more), slice(None, None))
    reserve(items, size + len(more))
    fill(items, size, more)
    return items


def insert(items: Any, index: int, item: Any) -> None:
    index = clamp(index, len(items), 0)
    append(items, item)
    for i in range(len(items) - 1, index, -1):
        put(items, i, at(items, i - 1))
    put(items, index, item)


def pop(items: Any, index: int) -> Any:
    index = position(index, len(items))
    item = at(items, index)
    fill(items, index, part(items, slice(index + 1, None)))
    set_word(head(items), SIZE, len(items) - 1)
    return item


def sort(items: Any, keys: Any, reverse: bool) -> None:
    """Sort by insertion, which is stable, and quickest on a state's few items."""
    for i in range(1, len(items)):
        item, key = at(items, i), at(keys, i)
        while i > 0 and (at(keys, i - 1) < key if reverse else key < at(keys, i - 1)):
            put(items, i, at(items, i - 1))
            put(keys, i, at(keys, i - 1))
            i -= 1
        put(items, i, item)
        put(keys, i, key)
