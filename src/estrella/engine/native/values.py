"""What the translator holds in place of Python's values.

A number known only at run time is a `Value`. All else is known while translating:
a constant stands for itself, and a tuple or `Record` holds other such values.
"""

import dataclasses
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache
from types import FunctionType, GeneratorType
from typing import Any

from estrella.engine.native.bytecode import Code

NULL: Any = object()
"""No value: an unset variable, a missing attribute, or padding on the stack."""


class UnsupportedError(Exception):
    """Valid Python that cannot be compiled. The message says what to change."""


class CertainError(Exception):
    """The path being translated fails if it is ever taken. The message says why."""


class Address(int):
    """A pointer."""


@dataclass(slots=True, eq=False)
class Value:
    """A register that holds an `int`, `float`, `bool` or `Address`."""

    kind: type
    name: str


@dataclass(slots=True, eq=False)
class Record:
    """An instance of a named tuple or of a dataclass."""

    cls: Any
    fields: tuple[Any, ...]


@dataclass(slots=True, eq=False)
class Data:
    """A container from outside the function, which may only be read."""

    source: Any


@dataclass(slots=True, eq=False)
class Cell:
    """A variable that inner functions share."""

    value: Any
    frozen: bool = False


@dataclass(slots=True, eq=False)
class Frame:
    """A call in progress, or a generator."""

    code: Code
    home: FunctionType
    """The function whose globals the code sees."""
    locals: list[Any]
    stack: list[Any] = field(default_factory=list)
    pc: int = 0
    """The next instruction; -1 in a generator that has finished."""
    discard: bool = False
    """Whether the caller has no use for the result."""
    callers: Any = None
    """In a recursive call, the memory that holds the frames to return to."""


@dataclass(eq=False)
class Layout:
    """The rows of some memory: an example of each shape of value stored there.

    A row holds a value's numbers, after a tag if there is more than one shape.
    """

    shapes: dict[Hashable, "Shape"] = field(default_factory=dict)
    dtype: Any = None
    """For an array, the NumPy type of its elements, which then have no shapes."""

    @property
    def tagged(self) -> bool:
        return len(self.shapes) > 1

    @property
    def words(self) -> int:
        sizes = [len(shape.leaves) for shape in self.shapes.values()]
        return self.tagged + max(sizes, default=0)

    def tag(self, shape: "Shape") -> int:
        """Make room for values like `shape`, and return their tag."""
        self.shapes.setdefault(shape.key, shape)
        return list(self.shapes).index(shape.key)


class Shape:
    """A copy of a value, taken apart into its numbers and everything else.

    Values with the same `key` differ only in their `leaves`, so the same machine
    code serves both. `replace` gives the copy's leaves, from the index and the leaf.
    """

    def __init__(
        self, value: Any, replace: Callable[[int, Any], Any] | None = None
    ) -> None:
        self.leaves: list[Any] = []
        self.layouts: set[Layout] = set()
        self.mutables: dict[Cell | Frame, Any] = {}
        self._parts: list[Hashable] = []
        self._replace = replace
        self.copy = self._copy(value)
        self.key = tuple(self._parts)

    def _copy(self, value: Any) -> Any:
        kind, parts = type(value), self._parts
        if kind in (Value, bool, float, Address) or (kind is int and fits(value)):
            parts.append(value.kind if kind is Value else kind)
            self.leaves.append(value)
            return (
                self._replace(len(self.leaves) - 1, value) if self._replace else value
            )
        if kind is tuple:
            parts += tuple, len(value)
            return tuple([self._copy(item) for item in value])
        if kind is Record:
            parts += Record, value.cls
            return Record(value.cls, self._copy(value.fields))
        if kind is Cell or kind is Frame:
            return self._copy_mutable(value)
        if kind is Layout:
            self.layouts.add(value)
        parts.append((value,) if kind in (str, int) else id(value))
        return value

    def _copy_mutable(self, old: Cell | Frame) -> Any:
        if old in self.mutables:
            self._parts += None, list(self.mutables).index(old)
        elif isinstance(old, Cell):
            self._parts += Cell, old.frozen
            cell = self.mutables[old] = Cell(NULL, old.frozen)
            cell.value = self._copy(old.value)
        else:
            self._parts += (
                Frame,
                old.code,
                old.home,
                old.pc,
                old.discard,
                len(old.stack),
            )
            frame = self.mutables[old] = Frame(
                old.code, old.home, [], [], old.pc, old.discard
            )
            live = old.code.live[old.pc]
            frame.locals = [
                self._copy(value) if live >> index & 1 else NULL
                for index, value in enumerate(old.locals)
            ]
            frame.stack = [self._copy(value) for value in old.stack]
            frame.callers = self._copy(old.callers)
        return self.mutables[old]


def fits(number: int) -> bool:
    return -(2**63) <= number < 2**63


@cache
def field_names(cls: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(cls):
        return tuple(each.name for each in dataclasses.fields(cls))
    return getattr(cls, "_fields", ())


def python_type(value: Any) -> type:
    """Return the type that `value` has when the function runs uncompiled."""
    match value:
        case Value():
            return value.kind
        case Record():
            return getattr(value.cls, "stands_for", value.cls)  # type: ignore[no-any-return]
        case Data():
            return type(value.source)
        case Frame():
            return GeneratorType
    return type(value)


def is_number(value: Any) -> bool:
    return isinstance(value, Value | int | float)
