"""Spans: one-dimensional arrays as a bare pointer and a length.

Numba's own arrays test every index for a minus sign, cannot hold tuples, and turn
`uint8 - uint8` into a huge unsigned number. A span does none of that.
"""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_builtin
from numba.core.pythonapi import NativeValue, unbox
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    bound_function,
    infer_getattr,
    infer_global,
    signature,
)
from numba.np.numpy_support import from_dtype


class Span(types.Type):  # type: ignore[misc]
    """The type of a contiguous array of `layout`."""

    def __init__(self, layout: np.dtype[Any]) -> None:
        self.layout = layout
        self.element = _element_type(layout)
        super().__init__(f"span({layout})")


def _fields(layout: np.dtype[Any]) -> Iterator[tuple[Any, ...]]:
    return iter((layout.fields or {}).values())


def _element_type(layout: np.dtype[Any]) -> Any:
    if layout.type is np.record:
        return from_dtype(layout)
    if layout.fields is not None:
        return types.Tuple([_element_type(part) for part, _ in _fields(layout)])
    return {"b": types.boolean, "f": types.float64}.get(layout.kind, types.int64)


@register_default(Span)
class _SpanModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span: Span) -> None:
        members = [("data", types.voidptr), ("length", types.int64)]
        super().__init__(manager, span, members)


@unbox(Span)  # type: ignore[untyped-decorator]
def _unbox(span: Span, value: Any, c: Any) -> Any:
    array = c.context.make_array(types.uint8[::1])(c.context, c.builder)
    where = c.builder.bitcast(array._getpointer(), c.pyapi.voidptr)
    failed = cgutils.is_not_null(c.builder, c.pyapi.numba_array_adaptor(value, where))
    members = c.context.make_helper(c.builder, span)
    members.data, members.length = array.data, array.nitems
    return NativeValue(members._getvalue(), is_error=failed)


def address(builder: Any, span: Span, value: Any, index: Any) -> Any:
    """Emit the address of an element."""
    offset = builder.mul(index, index.type(span.layout.itemsize))
    return builder.gep(builder.extract_value(value, 0), [offset])


def _parts(builder: Any, layout: np.dtype[Any], where: Any) -> list[tuple[Any, Any]]:
    return [
        (part, builder.gep(where, [ir.IntType(64)(offset)]))
        for part, offset in _fields(layout)
    ]


def _load(context: Any, builder: Any, layout: np.dtype[Any], where: Any) -> Any:
    kind = _element_type(layout)
    if isinstance(kind, types.Record):
        return builder.bitcast(where, context.get_value_type(kind))
    if layout.fields is not None:
        parts = [_load(context, builder, *at) for at in _parts(builder, layout, where)]
        return context.make_tuple(builder, kind, parts)
    stored = from_dtype(layout)
    where = builder.bitcast(where, context.get_data_type(stored).as_pointer())
    value = context.unpack_value(builder, stored, where, align=1)
    return context.cast(builder, value, stored, kind)


def _store(
    context: Any, builder: Any, value: Any, kind: Any, layout: np.dtype[Any], where: Any
) -> None:
    if layout.fields is not None:
        for i, at in enumerate(_parts(builder, layout, where)):
            _store(context, builder, builder.extract_value(value, i), kind[i], *at)
        return
    stored = from_dtype(layout)
    where = builder.bitcast(where, context.get_data_type(stored).as_pointer())
    value = context.cast(builder, value, kind, stored)
    context.pack_value(builder, stored, value, where, align=1)


@infer_global(len)
@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _Operators(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        match arguments:
            case [Span() as span]:
                return signature(types.int64, span)
            case [Span() as span, types.Integer()]:
                return signature(span.element, span, types.int64)
            case [Span() as span, types.Integer(), value]:
                return signature(types.none, span, types.int64, types.unliteral(value))
        return None


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = Span

    @bound_function("span.item")  # type: ignore[untyped-decorator]
    def resolve_item(self, span: Span, arguments: Any, keywords: Any) -> Any:
        return signature(span.element, types.int64)


@lower_builtin(len, Span)  # type: ignore[untyped-decorator]
def _length(context: Any, builder: Any, call: Any, values: Any) -> Any:
    return builder.extract_value(values[0], 1)


@lower_builtin("span.item", Span, types.int64)  # type: ignore[untyped-decorator]
@lower_builtin(operator.getitem, Span, types.int64)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, call: Any, values: Any) -> Any:
    span = call.args[0]
    return _load(context, builder, span.layout, address(builder, span, *values))


@lower_builtin(operator.setitem, Span, types.int64, types.Any)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, call: Any, values: Any) -> Any:
    span, _, kind = call.args
    where = address(builder, span, *values[:2])
    _store(context, builder, values[2], kind, span.layout, where)
    return context.get_dummy_value()
