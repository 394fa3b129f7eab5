"""Structs: dataclass instances in compiled code.

A kernel gets one block of memory that holds its argument and all the objects within
it. Nothing else points there, so LLVM is free to keep the fields in registers.
"""

import operator
from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models, register_default
from numba.core.imputils import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
)
from numba.core.pythonapi import NativeValue, unbox
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer,
    infer_getattr,
    infer_global,
    signature,
)

from estrella.engine.jit.inlining import Inline


class Struct(types.IterableType):  # type: ignore[misc]
    """The type of an instance of `cls` whose fields have the given types."""

    def __init__(self, cls: type, fields: tuple[tuple[str, Any], ...]) -> None:
        self.cls = cls
        self.fields = dict(fields)
        inner = ", ".join(f"{name}: {kind}" for name, kind in fields)
        super().__init__(f"{cls.__module__}.{cls.__qualname__}({inner})")

    @property
    def key(self) -> Any:
        return self.cls, self.name

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return self.cls.__name__, (self._code,)

    @property
    def iterator_type(self) -> Any:
        return self.method("__iter__").compile([self]).signature.return_type

    def method(self, name: str) -> Inline:
        return Inline(getattr(self.cls, name))


class Method(types.BoundFunction):  # type: ignore[misc]
    """The type of `struct.method`."""

    def __init__(self, this: Struct, inline: Inline) -> None:
        self.this, self.inline = this, inline
        types.Opaque.__init__(self, f"{inline.name} of {this}")

    @property
    def key(self) -> Any:
        return self.this, self.inline

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        call = self.inline.compile((self.this, *arguments)).signature
        return signature(call.return_type, *call.args[1:], recvr=self.this)

    def get_impl_key(self, call: Any) -> Any:
        return self.inline.get_impl_key(call)


def _layout(manager: Any, kind: Any) -> Any:
    if not isinstance(kind, Struct):
        return manager[kind].get_value_type()
    return ir.LiteralStructType([_layout(manager, f) for f in kind.fields.values()])


@register_default(Struct)
class StructModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, struct: Struct) -> None:
        super().__init__(manager, struct, _layout(manager, struct).as_pointer())


@register_default(Method)
class _MethodModel(models.ProxyModel):  # type: ignore[misc]
    def __init__(self, manager: Any, method: Method) -> None:
        super().__init__(manager, method)
        self._proxied_model = manager[method.this]


def _field(builder: Any, struct: Struct, where: Any, name: str) -> Any:
    return cgutils.gep_inbounds(builder, where, 0, list(struct.fields).index(name))


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Struct

    def generic_resolve(self, struct: Struct, name: str) -> Any:
        if name in struct.fields:
            return struct.fields[name]
        value = getattr(struct.cls, name)
        if callable(value):
            return Method(struct, Inline(value))
        return self.context.resolve_value_type(value)


@lower_getattr_generic(Struct)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, struct: Struct, where: Any, name: str) -> Any:
    if name not in struct.fields:
        value = getattr(struct.cls, name)
        kind = context.typing_context.resolve_value_type(value)
        return context.get_constant_generic(builder, kind, value)
    field = _field(builder, struct, where, name)
    return field if isinstance(struct.fields[name], Struct) else builder.load(field)


@lower_setattr_generic(Struct)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, call: Any, values: Any, name: str) -> None:
    (struct, kind), (where, value) = call.args, values
    value = context.cast(builder, value, kind, struct.fields[name])
    builder.store(value, _field(builder, struct, where, name))


def _forward(operation: Any, name: str) -> None:
    """Make `operation` on a struct call its method `name`."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = operation

        def generic(self, arguments: Any, keywords: Any) -> Any:
            if not isinstance(arguments[0], Struct):
                return None
            call = arguments[0].method(name).compile(arguments).signature
            return signature(call.return_type, *call.args)

    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        method = call.args[0].method(name)
        return context.get_function(method, call)(builder, values)

    (infer if isinstance(operation, str) else infer_global(operation))(Template)
    lower_builtin(operation, Struct, types.VarArg(types.Any))(lower)


_forward(len, "__len__")
_forward("getiter", "__iter__")
_forward(operator.contains, "__contains__")
_forward(operator.getitem, "__getitem__")
_forward(operator.setitem, "__setitem__")
_forward(operator.delitem, "__delitem__")


def _leaves(c: Any, struct: Struct, owner: Any, where: Any) -> Iterator[Any]:
    """Emit a walk; yield the owner, name, type, value and address of each field."""
    for name, kind in struct.fields.items():
        value = c.pyapi.object_getattr_string(owner, name)
        field = _field(c.builder, struct, where, name)
        if isinstance(kind, Struct):
            yield from _leaves(c, kind, value, field)
        else:
            yield owner, name, kind, value, field
        c.pyapi.decref(value)  # Its owner keeps it alive.


@unbox(Struct)  # type: ignore[untyped-decorator]
def _unbox(struct: Struct, value: Any, c: Any) -> Any:
    builder = c.builder
    where = cgutils.alloca_once(builder, _layout(c.context.data_model_manager, struct))
    failed, numbers = cgutils.false_bit, []
    for owner, name, kind, item, field in _leaves(c, struct, value, where):
        native = c.unbox(kind, item)
        builder.store(native.value, field)
        failed = builder.or_(failed, native.is_error)
        if isinstance(kind, types.Number | types.Boolean):
            numbers.append((owner, name, kind, native.value, field))

    def write_back() -> None:
        for owner, name, kind, before, field in numbers:
            after = builder.load(field)
            differs = c.context.generic_compare(
                builder, operator.ne, (kind, kind), (before, after)
            )
            with builder.if_then(differs):
                boxed = c.pyapi.from_native_value(kind, after)
                c.pyapi.object_setattr_string(owner, name, boxed)
                c.pyapi.decref(boxed)

    return NativeValue(where, is_error=failed, cleanup=write_back)
