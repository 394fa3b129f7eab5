"""NumPy's arrays: making, viewing and assigning them.

A new array is a list's memory, a word for each element, seen through steps and lengths.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numba.core import cgutils, types

from estrella.engine.native.containers import part, position, unpack
from estrella.engine.native.kinds import (
    BOOL,
    FLOAT,
    INT,
    MIXED,
    NONE,
    NUMBERS,
    READ_ONLY,
    RefusalError,
    array_of,
    dtype_of,
    family,
    is_slice,
    is_tuple,
    rank,
)
from estrella.engine.native.primitives import (
    WORD,
    Op,
    at,
    itself,
    op,
    require,
    snapshot,
    widened,
)


def _axes(low: Any, array: Any) -> tuple[Any, list[Any], list[Any]]:
    """Return an array's address, steps and lengths."""
    address, *words = cgutils.unpack_tuple(low.builder, array)
    return address, words[::2], words[1::2]


def _pack(low: Any, address: Any, steps: list[Any], sizes: list[Any]) -> Any:
    return low.pack(
        [address, *(x for axis in zip(steps, sizes, strict=True) for x in axis)]
    )


def _shape(array: Any) -> Any:
    return types.UniTuple(INT, rank(array)), lambda low, x: low.pack(_axes(low, x)[2])


def _transposed(low: Any, array: Any) -> Any:
    address, steps, sizes = _axes(low, array)
    return _pack(low, address, steps[::-1], sizes[::-1])


ATTRIBUTES = {
    "shape": Op(_shape),
    "size": lambda array: math.prod(array.shape),
    "ndim": lambda array: len(array.shape),
    "T": Op(lambda array: (array, _transposed)),
}


@op
def folded(line: Any, *shape: Any) -> Any:
    """View one axis as several. Each part of `shape` is a length or a tuple of them."""
    lengths = [kind for each in shape for kind in (each if is_tuple(each) else [each])]

    def emit(low: Any, x: Any, *given: Any) -> Any:
        address, steps, _ = _axes(low, x)
        sizes: list[Any] = []
        for kind, each in zip(shape, given, strict=True):
            sizes += (
                cgutils.unpack_tuple(low.builder, each) if is_tuple(kind) else [each]
            )
        for size in sizes[:0:-1]:
            steps.insert(0, low.builder.mul(steps[0], size))
        return _pack(low, address, steps, sizes)

    if set(lengths) != {INT}:
        raise RefusalError("write a shape as a tuple of integers, such as (m, n)")
    return array_of(line.item, len(lengths), line.writable), emit


@op
def _line(items: Any) -> Any:
    """Take over a list of numbers."""
    if items.item is types.undefined:
        return None, None
    dtype = FLOAT if items.item == MIXED else items.item
    return dtype in NUMBERS and snapshot(array_of(dtype, 1, True))


@op
def flat(array: Any) -> Any:
    """Return the elements in order, for reading."""
    if rank(array) > 1:
        return lambda array: _line([x for row in array for x in flat(row)])
    return itself if rank(array) else lambda items: flat(new_array(items))


@op
def raveled(array: Any) -> Any:
    """View all the elements as one axis, or fail if they are not evenly spaced."""

    def emit(low: Any, x: Any) -> Any:
        address, steps, sizes = _axes(low, x)
        step, size = steps.pop(), sizes.pop()
        while steps:
            even = low.builder.icmp_signed(
                "==", steps.pop(), low.builder.mul(step, size)
            )
            low.require(even, "this array is not contiguous; copy() it first")
            size = low.builder.mul(size, sizes.pop())
        return low.pack([address, step, size])

    return rank(array) and (array_of(dtype_of(array), 1, array.writable), emit)


def _stacked(items: Any) -> Any:
    rows = [as_array(row) for row in items]
    require(all(row.shape == rows[0].shape for row in rows), "rows are unequal")
    return folded(
        _line([x for row in rows for x in flat(row)]), len(rows), rows[0].shape
    )


@op
def new_array(items: Any) -> Any:
    if family(items) not in (tuple, list, range, np.ndarray):
        return None
    kinds = list(items) if is_tuple(items) else [items.item]
    if types.undefined in kinds:
        return None, None
    return _stacked if any(map(family, kinds)) else lambda items: _line(list(items))


as_array = Op(lambda x: itself if rank(x) or x in NUMBERS else new_array, "an array")


@op
def _selection(array: Any, index: Any) -> Any:
    """View what integers and slices select. One element is viewed as a line."""
    line = array_of(dtype_of(array), 1, array.writable)

    def emit(low: Any, x: Any, keys: Any) -> Any:
        address, steps, sizes = _axes(low, x)
        keys = cgutils.unpack_tuple(low.builder, keys, len(index))
        axis = 0
        for kind, key in zip(index, keys, strict=True):
            if kind == INT:
                key = low.apply(position, [INT, INT], [key, sizes.pop(axis)])
                address = low.builder.add(
                    address, low.builder.mul(key, steps.pop(axis))
                )
            else:
                whole = low.pack([address, steps[axis], sizes[axis]])
                cut = low.apply(part, [line, kind], [whole, key])
                address, [steps[axis]], [sizes[axis]] = _axes(low, cut)
                axis += 1
        return _pack(low, address, steps or [WORD(0)], sizes or [WORD(1)])

    if len(index) > rank(array) or not all(k == INT or is_slice(k) for k in index):
        raise RefusalError("index each axis with an integer or a slice; or use a loop")
    axes = rank(array) - list(index).count(INT)
    return array_of(line.item, max(axes, 1), array.writable), emit


@op
def _key(array: Any, index: Any) -> Any:
    """Return an index as a tuple whose length is known."""
    if is_slice(index) or family(index) is not tuple:
        return lambda array, index: (index,)
    return _second(itself if is_tuple(index) else unpack(rank(array)))


@cache
def _second(function: Any) -> Any:
    return lambda _, x: function(x)


def _masked(array: Any, mask: Any) -> Any:
    return new_array([x for x, keep in zip(array, mask, strict=True) if keep])


def _masked_flat(array: Any, mask: Any) -> Any:
    require(array.shape == mask.shape, "two arrays' shapes do not match")
    return _masked(flat(array), flat(mask))


def indexing(array: Any, index: Any) -> Any:
    """Return how to read `array[index]`, for more than one integer or slice."""
    if rank(index) > 1:
        return rank(index) == rank(array) and dtype_of(index) == BOOL and _masked_flat
    if family(index) is list or rank(index):
        if index.item is types.undefined:
            return None, None
        if index.item == BOOL:
            return _masked
        return lambda array, index: new_array([array[i + 0] for i in index])
    if is_tuple(index) and list(index) != [INT] * rank(array):
        return _selection
    return lambda array, index: at(_selection(array, _key(array, index)), 0)


@op
def _store(line: Any, index: Any, number: Any) -> Any:
    """Write an element, converted as NumPy would."""
    dtype = line.item
    wide = widened(dtype)
    if number != wide:
        return _converting({INT: int, FLOAT: float, BOOL: bool}[wide])

    def emit(low: Any, x: Any, i: Any, value: Any) -> None:
        builder, context = low.builder, low.context
        if wide == INT and dtype != INT:
            for test, limit in (
                (">=", dtype.minval),
                ("<=", min(dtype.maxval, INT.maxval)),
            ):
                fits = builder.icmp_signed(test, value, WORD(limit))
                low.require(fits, "a number does not fit its array; use a wider dtype")
        address, steps, _ = _axes(low, x)
        address = builder.add(address, builder.mul(i, steps[0]))
        pointer = builder.inttoptr(address, context.get_data_type(dtype).as_pointer())
        context.pack_value(
            builder, dtype, context.cast(builder, value, wide, dtype), pointer
        )

    return NONE, emit


@cache
def _converting(convert: Any) -> Any:
    return lambda line, index, number: _store(line, index, convert(number))


_store_row = Op(
    lambda array, *_: (
        _store if rank(array) == 1 else lambda a, i, x: assign(at(a, i), x)
    )
)


def _assign_all(array: Any, value: Any) -> None:
    for i in range(len(array)):
        _store_row(array, i, value)


def _assign_each(array: Any, values: Any) -> None:
    values = new_array(values)  # The two may overlap.
    require(len(values) in (1, len(array)), "two arrays' shapes do not match")
    for i in range(len(array)):
        _store_row(array, i, at(values, min(i, len(values) - 1)))


def _depth(kind: Any) -> int:
    if not family(kind) or family(kind) is str:
        return 0
    return 1 + max(map(_depth, kind if is_tuple(kind) else [kind.item]), default=0)


def _assign(array: Any, value: Any) -> Any:
    """Do `array[...] = value`."""
    if rank(array) and not array.writable:
        raise RefusalError(READ_ONLY)
    return rank(array) and (
        _assign_all if _depth(value) < rank(array) else _assign_each
    )


assign: Op = Op(_assign, "filling")


def assign_masked(array: Any, mask: Any, value: Any) -> None:
    require(array.shape == mask.shape, "two arrays' shapes do not match")
    line = raveled(array)
    for i, chosen in enumerate(list(_mask(flat(mask), value))):
        if chosen:
            line[i] = value


_mask = Op(
    lambda mask, value: (
        mask.item == BOOL and value in NUMBERS and (lambda mask, _: mask)
    ),
    "assigning, except of one number by a mask,",
)


def assign_item(array: Any, index: Any, value: Any) -> None:
    assign(_selection(array, _key(array, index)), value)
