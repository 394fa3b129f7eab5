"""The few operations that the library cannot write in Python.

Each is only a name here; `primitives.py` writes its machine code.
"""

from dataclasses import dataclass
from types import FunctionType
from typing import Any, ClassVar


@dataclass(frozen=True)
class Memory:
    """Rows of values. It lasts until the search's call returns."""

    layout: Any
    address: Any


@dataclass(frozen=True)
class Closure:
    """A function made by compiled code."""

    code: Any
    home: Any
    defaults: Any
    cells: Any
    stands_for: ClassVar[type] = FunctionType


@dataclass(frozen=True)
class Bound:
    """A method or a partial function; `keywords` holds (name, value) pairs."""

    function: Any
    args: Any
    keywords: Any = ()


@dataclass(frozen=True)
class Slice:
    start: Any
    stop: Any
    step: Any
    stands_for: ClassVar[type] = slice


@dataclass(frozen=True)
class Label:
    """Text made at run time. It can only be an action, so it is never built."""

    stands_for: ClassVar[type] = str


def allocate(rows: int) -> Any:
    """Return new memory."""


def reserve(memory: Any, used: int, capacity: int) -> Any:
    """Return `memory` if it has a free row, or else a copy with twice the rows."""


def load(memory: Any, row: int) -> Any:
    """Read a row, unchecked."""


def store(memory: Any, row: int, value: Any) -> Any:
    """Write a row, unchecked."""


def write(address: Any, word: int, number: Any) -> Any:
    """Write a bare number to the search's own memory."""


def view(value: Any) -> Any:
    """Return a tuple, a string or outside data as one of the library's classes."""


def choose(condition: Any, a: Any, b: Any) -> Any:
    """Return `a if condition else b` for numbers of one type, without a branch."""


def require(condition: Any, reason: str) -> Any:
    """Fail at run time unless `condition` holds."""


def refuse(advice: str) -> Any:
    """Refuse to compile any code that could get here."""


def real_costs(role: str, cost: Any) -> Any:
    """Note the type of a cost, and tell whether costs are written as floats."""


def push(items: Any, item: Any) -> Any:
    """Return `(*items, item)`, for a tuple whose length is known while translating."""


def fma(a: float, b: float, c: float) -> Any:
    """Return `a * b + c`, rounded once."""
