"""Allocating, reading and writing rows of memory in compiled code."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from estrella.engine.native.arithmetic import compare, convert, known, plain
from estrella.engine.native.assembly import OVERFLOW, TYPES, Assembly, kind_of, typed
from estrella.engine.native.frozen import SHORT
from estrella.engine.native.library.intrinsics import Memory
from estrella.engine.native.library.sequences import Tuple
from estrella.engine.native.values import (
    Address,
    CertainError,
    Data,
    Layout,
    Record,
    Shape,
    UnsupportedError,
    Value,
)

if TYPE_CHECKING:
    from estrella.engine.native.machine import Machine

_TOO_MUCH = "one call uses more than 1 GiB of memory; build less in it"
_STACK_WORDS = 512


def allocate(m: "Machine", rows: Any) -> Record:
    """Return new memory: the stack, if what was last made here is out of reach."""
    out, layout = m.out, m.facts.layouts[m.site()]
    out.require(compare(out, "lt", rows, 2**27), _TOO_MUCH)
    if layout in _reachable(m):
        address = _room(out, False, Address(0), 0, _words(out, layout, rows))
    elif known(rows) and rows * layout.words <= _STACK_WORDS:
        address = out.slot(rows * layout.words)
    else:
        words = _words(out, layout, rows)
        address = _room(out, compare(out, "le", words, 64), out.slot(64), 0, words)
    return Record(Memory, (layout, address))


def reserve(m: "Machine", memory: Record, used: Any, capacity: Any) -> Record:
    out, (layout, address) = m.out, memory.fields
    larger = _words(out, layout, plain(out, "add", plain(out, "shl", used, 1), 1))
    enough = compare(out, "lt", used, capacity)
    return Record(
        Memory, (layout, _room(out, enough, address, _words(out, layout, used), larger))
    )


def _words(out: Assembly, layout: Layout, rows: Any) -> Value:
    return plain(out, "mul", rows, layout.words)


def _room(out: Assembly, enough: Any, old: Any, used: Any, words: Any) -> Value:
    args = ", ".join(map(typed, (enough, old, used, words)))
    address = out.emit(Address, f"call ptr @room(ptr %arena, {args})")
    out.require(out.emit(bool, f"icmp ne {typed(address)}, null"), _TOO_MUCH)
    return address


def _reachable(m: "Machine") -> set[Layout]:
    found = list(Shape((*m.frames, *m.operands)).layouts)
    for layout in found:
        for shape in layout.shapes.values():
            found += shape.layouts.difference(found)
    return set(found)


def word_at(out: Assembly, address: Any, index: Any, element: str = "i64") -> Value:
    return out.emit(
        Address, f"getelementptr {element}, {typed(address)}, {typed(index)}"
    )


def write(out: Assembly, address: Any, index: Any, leaf: Any) -> None:
    word = convert(out, int, leaf) if kind_of(leaf) is bool else leaf
    out.write(f"store {typed(word)}, {typed(word_at(out, address, index))}")


def read(out: Assembly, address: Any, index: Any, kind: type) -> Any:
    if kind is bool:
        return convert(out, bool, read(out, address, index, int))
    return out.emit(kind, f"load {TYPES[kind]}, {typed(word_at(out, address, index))}")


def store(m: "Machine", memory: Record, row: Any, value: Any) -> None:
    shape = Shape(_storable(m, value))
    if shape.mutables:
        raise UnsupportedError(
            "a generator or inner function cannot be kept in a container; use it directly"
        )
    store_shape(m, memory, row, shape)


def store_shape(m: "Machine", memory: Record, row: Any, shape: Shape) -> None:
    layout, address = memory.fields
    m.facts.changed |= shape.key not in layout.shapes
    tag = layout.tag(shape)
    start = word_at(m.out, address, _words(m.out, layout, row))
    for index, leaf in enumerate([tag] * layout.tagged + shape.leaves):
        write(m.out, start, index, leaf)


def _storable(m: "Machine", value: Any) -> Any:
    """Turn constants into numbers, so that different ones share a shape."""
    if (
        isinstance(value, Data)
        and type(value.source) is tuple
        and len(value.source) <= SHORT
    ):
        value = tuple(map(m.freezer.adopt, value.source))
    if type(value) is tuple:
        return tuple(_storable(m, item) for item in value)
    return m.freezer.freeze(value) if type(value) in (Data, str) else value


def load(m: "Machine", memory: Record, row: Any) -> Any:
    """Read a row. Translation forks here, once for each shape it may have."""
    layout, address = memory.fields
    if layout.dtype is not None:
        return _widened(m.out, layout.dtype, address, row)
    values = alternatives(m.out, memory, row)
    for _ in range(len(layout.shapes) - 1):
        m.frame.stack.append(next(values))
        m.defer(m.out.label, merge=True)
        m.frame.stack.pop()
        m.must_merge = True
    return next(values)


def alternatives(out: Assembly, memory: Record, row: Any) -> Iterator[Any]:
    """Yield a row in each shape it may have, each in a block of its own."""
    layout, address = memory.fields
    if not layout.shapes:
        raise CertainError("an index is out of range")
    start = word_at(out, address, _words(out, layout, row))

    def leaf(index: int, example: Any) -> Any:
        return read(out, start, layout.tagged + index, kind_of(example))

    *others, last = layout.shapes.values()
    for tag, shape in enumerate(others):
        out.label, rest = out.branch(compare(out, "eq", read(out, start, 0, int), tag))
        yield Shape(shape.copy, leaf).copy
        out.label = rest
    yield Shape(last.copy, leaf).copy


def _widened(out: Assembly, dtype: Any, address: Any, index: Any) -> Any:
    """Read an array's element as a Python `int`, `float` or `bool`."""
    kind, bits = float if dtype.kind == "f" else int, 8 * dtype.itemsize
    element = f"i{bits}" if kind is int else {32: "float", 64: "double"}[bits]
    value = out.emit(
        kind, f"load {element}, {typed(word_at(out, address, index, element))}"
    )
    if bits < 64:
        cast = {"f": "fpext", "i": "sext"}.get(dtype.kind, "zext")
        value = out.emit(kind, f"{cast} {element} {value.name} to {TYPES[kind]}")
    elif dtype.kind == "u":
        out.require(compare(out, "ge", value, 0), OVERFLOW)
    return convert(out, bool, value) if dtype.kind == "b" else value


def view(m: "Machine", value: Any) -> Any:
    """Return `value` as an instance of a library class, if one stands for it."""
    if type(value) in (Data, str):
        return m.freezer.freeze(value)
    if isinstance(value, Record) and issubclass(value.cls, tuple):
        value = value.fields
    if type(value) is not tuple:
        return value
    memory = allocate(m, len(value))
    for row, item in enumerate(value):
        store(m, memory, row, item)
    return Record(Tuple, (memory, 0, 1, len(value)))
