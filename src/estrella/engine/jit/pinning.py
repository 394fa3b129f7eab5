"""Pinned structs, for calls so short that reading an object's fields would dominate."""

import dataclasses
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numba.core.datamodel import register_default
from numba.core.pythonapi import NativeValue, unbox

from estrella.engine.jit.structs import Struct, StructModel


class Pinned(int):
    """The address of a struct that is laid out once, and stands for it in a kernel.

    Numbers that a kernel assigns are kept there, and never reach the object. Its
    fields may be only structs, spans, integers and floats, and must not be replaced.
    """

    struct: Any
    _block: Any

    def __new__(cls, struct: Any) -> Self:
        block = np.array(list(_words(struct)), "i8")
        self = super().__new__(cls, block.ctypes.data)
        self.struct, self._block = struct, block
        return self


def _words(value: Any) -> Iterator[int]:
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _words(getattr(value, field.name))
    elif isinstance(value, np.ndarray):
        assert value.ndim == 1
        yield from (value.ctypes.data, len(value))
    else:
        assert type(value) in (int, float)
        yield np.array(value).view("i8").item()


class PinnedStruct(Struct):
    """The type of a `Pinned`."""

    name: str

    def __init__(self, struct: Struct) -> None:
        super().__init__(struct.cls, tuple(struct.fields.items()))
        self.name = f"pinned {self.name}"


register_default(PinnedStruct)(StructModel)


@unbox(PinnedStruct)  # type: ignore[untyped-decorator]
def _unbox(struct: PinnedStruct, value: Any, c: Any) -> Any:
    address = c.pyapi.long_as_voidptr(value)
    return NativeValue(c.builder.bitcast(address, c.context.get_value_type(struct)))
