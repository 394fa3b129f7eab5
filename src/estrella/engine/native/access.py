"""Indexing, unpacking and the fields of named tuples."""

from functools import cache
from typing import Any

from numba.core import cgutils, types

from estrella.engine.native import arrays, containers, tables
from estrella.engine.native.containers import copy, part, position
from estrella.engine.native.kinds import (
    BOOL,
    INT,
    LABEL,
    MIXED,
    List,
    RefusalError,
    Site,
    common,
    family,
    is_slice,
    is_tuple,
    rank,
)
from estrella.engine.native.operators import append, label, mutator, writable
from estrella.engine.native.primitives import Op, itself, model, op, put, view


@op
def get_item(items: Any, index: Any) -> Any:
    if family(items) is dict:
        return tables.entry
    if rank(items) and index not in (INT, MIXED) and not is_slice(index):
        return arrays.indexing(items, index)
    if family(items) in (None, set):
        return None
    if is_slice(index):
        if isinstance(items, List):
            return lambda items, which: copy(items, part(items, which))
        if family(items) is list:
            return lambda items, which: list(part(items, which))
        return lambda items, which: part(view(items), which)
    return index in (INT, BOOL, MIXED) and containers.element


def _set_item(items: Any, index: Any, item: Any) -> Any:
    if rank(items):
        return arrays.assign_masked if rank(index) else arrays.assign_item
    if isinstance(items, List) and items.kind is dict:
        return tables.store
    if not writable(items):
        return None
    if is_slice(index):
        return containers.assign_part
    return index in (INT, MIXED) and (
        lambda items, index, item: put(items, position(index, len(items)), item)
    )


@op
def pop(items: Any, index: Any) -> Any:
    return tables.take if family(items) is dict else mutator(containers.pop)


@op
def dictionary_values(values: Any) -> Any:
    """Let a display of unlike values through, since it may be an action."""
    try:
        common(*values)
    except RefusalError:
        return model(types.UniTuple(LABEL, len(values)))
    return itself


collect = Op(lambda items, _: tables.add if items.kind is set else append, takes_none=1)
"""Add an item to a display or a comprehension."""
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
def field(name: str, is_method: bool) -> Op:
    def choose(holder: Any) -> Any:
        if rank(holder) and name in arrays.ATTRIBUTES:
            return arrays.ATTRIBUTES[name]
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


def new_list(site: Site, cls: type) -> Op:
    def choose() -> Any:
        kind = List(site.item, frozenset([site]), cls)
        return kind, lambda low: low.apply(
            containers.empty_list, [kind], [low.context.get_constant_null(kind)]
        )

    return Op(choose)
