"""Indexing, unpacking and the fields of named tuples."""

from functools import cache, partial
from typing import Any

import numpy as np
from numba.core import cgutils, types

from estrella.engine.native import containers
from estrella.engine.native.containers import (
    copy,
    part,
    position,
)
from estrella.engine.native.kinds import (
    BOOL,
    INT,
    LABEL,
    List,
    RefusalError,
    Site,
    Slice,
    family,
    is_tuple,
)
from estrella.engine.native.operators import OPS, label, writable
from estrella.engine.native.primitives import (
    WORD,
    Op,
    at,
    borrow,
    itself,
    op,
    put,
    require,
    view,
)
from estrella.engine.native.tables import entry


def _is_slice(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is Slice


@op
def get_item(items: Any, index: Any) -> Any:
    if family(items) is dict:
        return entry
    if (
        family(items) is np.ndarray
        and index not in (INT, BOOL)
        and not _is_slice(index)
    ):
        return _array_element(items, index)
    if family(items) in (None, set):
        return None
    if _is_slice(index):
        if isinstance(items, List):
            return lambda items, which: copy(items, part(items, which))
        return lambda items, which: part(view(items), which)
    return (
        index == INT or (index == BOOL and family(items) is not np.ndarray)
    ) and containers.element


def _array_element(array: Any, index: Any) -> Any:
    if family(index) is not tuple or (is_tuple(index) and set(index) != {INT}):
        raise RefusalError("index an array with integers only; use a loop")
    return _inner_element if family(array.item) else _last_element


def _inner_element(array: Any, index: Any) -> Any:
    return array[index[0]][borrow(index)[1:]]


def _last_element(array: Any, index: Any) -> Any:
    require(len(index) == 1, "an array needs one index for each dimension")
    return array[index[0]]


def _set_item(items: Any, index: Any, item: Any) -> Any:
    if writable(items) and _is_slice(index):
        return containers.assign_part
    return index == INT and (
        lambda items, index, item: put(items, position(index, len(items)), item)
    )


get_item.name = "indexing"
set_item = Op(_set_item, "assigning an item", 2)


@cache
def item(index: int) -> Op:
    """Index by a constant, which a tuple of unlike items allows."""

    def choose(items: Any, _: Any) -> Any:
        size = len(items) if isinstance(items, types.BaseTuple) else 0
        if not (-size if is_tuple(items) else 0) <= index < size:
            return get_item
        return items[index], lambda low, x, _: low.builder.extract_value(
            x, index % size
        )

    return Op(choose, "indexing")


@cache
def unpack(count: int) -> Op:
    def emit(items: Any, low: Any, x: Any) -> Any:
        size = low.apply(OPS[len], [items], [x])
        low.require(
            low.builder.icmp_signed("==", size, WORD(count)),
            "there are too few or too many values to unpack",
        )
        return low.pack(
            [low.apply(at, [items, INT], [x, WORD(i)]) for i in range(count)]
        )

    def choose(items: Any) -> Any:
        if is_tuple(items):
            return len(items) == count and itself
        if not family(items):
            return None
        kind = at.choose(items, INT)[0]
        return None if kind is None else types.UniTuple(kind, count), partial(
            emit, items
        )

    return Op(choose, f"unpacking into {count} names")


@cache
def field(name: str, is_method: bool) -> Op:
    def choose(holder: Any) -> Any:
        if name == "shape" and family(holder) is np.ndarray:
            return (
                (lambda a: (len(a),) + a[0].shape)  # noqa: RUF005
                if family(holder.item)
                else lambda a: (len(a),)
            )
        if name not in getattr(holder, "fields", ()):
            return (is_method or holder == LABEL) and label
        index = holder.fields.index(name)
        return holder[index], lambda low, x: low.builder.extract_value(x, index)

    return Op(choose, f".{name}")


@cache
def record(cls: Any) -> Op:
    def choose(*kinds: Any) -> Any:
        kind = types.BaseTuple.from_types(kinds, cls)
        return kind, lambda low, *items: low.context.make_tuple(
            low.builder, kind, items
        )

    return Op(choose, takes_none=0)


def replace(names: tuple[str, ...]) -> Op:
    """Return a named tuple's `_replace`, for these fields."""

    def choose(old: Any, *new: Any) -> Any:
        if not set(names) <= set(getattr(old, "fields", ())):
            return None

        def merged(items: Any, changes: Any) -> list[Any]:
            fields = dict(zip(old.fields, items, strict=True))
            return list((fields | dict(zip(names, changes, strict=True))).values())

        kind, make = record(old.instance_class).choose(*merged(old, new))
        return kind, lambda low, x, *changes: make(
            low, *merged(cgutils.unpack_tuple(low.builder, x), changes)
        )

    return Op(choose, "._replace")


def new_list(site: Site) -> Op:
    def choose() -> Any:
        kind = List(site.item, frozenset([site]))
        return kind, lambda low: low.apply(
            containers.empty_list, [kind], [low.context.get_constant_null(kind)]
        )

    return Op(choose)
