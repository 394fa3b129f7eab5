"""What each of Python's operators does to each type, exactly or not at all."""

import math
import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numba.core import cgutils, types

from estrella.engine.native import containers
from estrella.engine.native.containers import (
    copy,
    find,
    list_of,
    look_up,
    part,
    position,
)
from estrella.engine.native.kinds import (
    BINARY,
    BOOL,
    FLOAT,
    INT,
    LABEL,
    NONE,
    NUMBERS,
    TEXT,
    List,
    RefusalError,
    Site,
    Slice,
    Step,
    View,
    family,
    is_tuple,
)
from estrella.engine.native.primitives import (
    OVERFLOW,
    WORD,
    Op,
    at,
    borrow,
    c_function,
    checked,
    fragment,
    itself,
    model,
    numba_op,
    op,
    parts,
    pick,
    put,
    require,
    to_float,
    to_int,
    view,
)

READ_ONLY = "what is defined outside the function is read-only; change a list copy, or keep it in the state"
OPS: dict[Any, Op] = {}
label = model(LABEL)
_quotient, _remainder = numba_op(operator.floordiv), numba_op(operator.mod)
_ratio = numba_op(operator.truediv)
_left, _right = numba_op(operator.lshift), numba_op(operator.rshift)
_pow = c_function("pow", FLOAT)


@fragment
def finite(x: float) -> float:
    require(-math.inf < x < math.inf, "a function has no finite real value here")
    return x


@fragment
def _divisor(b: Any) -> Any:
    require(b != 0, "a number is divided by zero")
    return b


def _floor_divide(a: Any, b: Any) -> Any:
    require((a != -(2**63)) | (b != -1), OVERFLOW)
    return _quotient(a, _divisor(b))


def _shift_right(a: int, b: int) -> Any:
    require(b >= 0, "a shift count is negative")
    return _right(a, min(b, 63))


def _shift_left(a: int, b: int) -> Any:
    result = _left(a, b & 63)
    require(result >> b == a and (b < 64 or a == 0), OVERFLOW)
    return result


def _power(base: int, exponent: int) -> int:
    require(exponent >= 0, "an integer has a negative power; make the base a float")
    result = 1
    while exponent:
        result *= pick(exponent & 1 == 1, base, 1)
        exponent >>= 1
        base *= pick(exponent > 0, base, 1)
    return result


# For each operator: its symbol, its form for integers, and its form for floats.
_ARITHMETIC: dict[str, tuple[str, Any, Any]] = {
    "add": ("+", checked("add"), numba_op(operator.add)),
    "sub": ("-", checked("sub"), numba_op(operator.sub)),
    "mul": ("*", checked("mul"), numba_op(operator.mul)),
    "truediv": ("/", *[lambda a, b: _ratio(to_float(a), to_float(_divisor(b)))] * 2),
    "floordiv": ("//", _floor_divide, lambda a, b: _quotient(a, _divisor(b))),
    "mod": ("%", *[lambda a, b: _remainder(a, _divisor(b))] * 2),
    "pow": ("**", _power, lambda a, b: finite(_pow(to_float(a), to_float(b)))),
    "lshift": ("<<", _shift_left, None),
    "rshift": (">>", _shift_right, None),
    "and": ("&", numba_op(operator.and_), None),
    "or": ("|", numba_op(operator.or_), None),
    "xor": ("^", numba_op(operator.xor), None),
    "matmul": ("@", None, None),
}


def _arithmetic(name: str, in_place: bool, a: Any, b: Any) -> Any:
    _, integers, floats = _ARITHMETIC[name]
    if a in NUMBERS and b in NUMBERS:
        if FLOAT in (a, b):
            return floats
        if a == b == INT or (a == b and name in ("and", "or", "xor")):
            return integers
        function = getattr(operator, f"__{name}__")
        return lambda a, b: function(+a, +b)
    if {a, b} & {TEXT, LABEL} and name in ("add", "mul", "mod"):
        return label
    if in_place and family(a) is list:
        return name == "add" and _writable(a) and containers.extend
    if name == "add" and family(a) is family(b) and family(a) in (tuple, list):
        return containers.concatenate
    if name == "mul" and b in (INT, BOOL):
        return family(a) in (tuple, list) and containers.repeat
    return name == "mul" and a == INT and (lambda a, b: b * a)


def _equal(a: Any, b: Any) -> Any:
    if a in NUMBERS and b in NUMBERS:
        return numba_op(operator.eq)
    if {a, b} & {LABEL, BINARY} or {family(a), family(b)} - {None, tuple, list, str}:
        return None
    if NONE in (a, b):
        return OPS[operator.is_]
    if isinstance(a, types.Optional):
        return lambda a, b: b is None if a is None else present(a) == b
    if isinstance(b, types.Optional):
        return lambda a, b: b == a
    if isinstance(a, Step) or isinstance(b, Step):
        return None
    return containers.equal if family(a) is family(b) else lambda a, b: False


def _ordered(test: Any, a: Any, b: Any) -> Any:
    if a in NUMBERS and b in NUMBERS:
        return numba_op(test)
    return (
        family(a) is family(b) and family(a) in (tuple, list, str) and _ordering(test)
    )


@cache
def _ordering(test: Any) -> Any:
    return lambda a, b: containers.ordered(test, a, b)


def _is(a: Any, b: Any) -> Any:
    kind = b if a == NONE else a
    if NONE not in (a, b) or kind == LABEL:
        raise RefusalError("`is` can only test for None; use ==")
    if not isinstance(kind, types.Optional):
        return BOOL, lambda low, x, y: cgutils.true_bit.type(kind == NONE)
    return BOOL, lambda low, x, y: low.builder.not_(
        low.builder.extract_value(y if a == NONE else x, 1)
    )


def _contains(items: Any, item: Any) -> Any:
    if family(items) in (set, dict):
        return lambda items, item: look_up(items, item) >= 0
    if family(items) is range and item == INT:
        return containers.in_range
    if items == TEXT:
        return item == TEXT and containers.in_text
    return family(items) and (lambda items, item: find(items, item) >= 0)


def _truth(x: Any) -> Any:
    if x == BOOL:
        return itself
    if x == NONE:
        return lambda x: False
    if isinstance(x, types.Optional):
        return lambda x: x is not None and bool(present(x))
    if x in NUMBERS:
        return lambda x: x != 0
    return family(x) not in (None, np.ndarray) and (lambda x: len(x) > 0)


def _length(items: Any) -> Any:
    if is_tuple(items):
        return INT, lambda low, _: WORD(len(items))
    return family(items) and (
        INT,
        lambda low, x: low.builder.extract_value(low.apply(parts, [items], [x]), 2),
    )


present = Op(lambda x: itself)
"""Return a value that may be `None`, failing if it is."""

for _name, (_symbol, *_) in _ARITHMETIC.items():
    OPS[getattr(operator, f"__{_name}__")] = Op(
        partial(_arithmetic, _name, False), _symbol
    )
    OPS[getattr(operator, f"__i{_name}__")] = Op(
        partial(_arithmetic, _name, True), _symbol + "="
    )
for _test in (operator.lt, operator.le, operator.gt, operator.ge):
    OPS[_test] = Op(partial(_ordered, _test), "a comparison")
OPS |= {
    operator.eq: Op(_equal, "a comparison", 0),
    operator.ne: Op(
        lambda a, b: (
            numba_op(operator.ne) if a == b == INT else lambda a, b: not a == b
        ),
        takes_none=0,
    ),  # noqa: SIM201
    operator.is_: Op(_is, "is", 0),
    operator.is_not: fragment(lambda a, b: (a is b) ^ True),
    operator.contains: Op(_contains, "in", 1),
    operator.not_: fragment(lambda x: bool(x) ^ True),
    operator.pos: Op(lambda x: x in NUMBERS and (to_int if x == BOOL else itself), "+"),
    operator.neg: Op(
        lambda x: (
            x in NUMBERS and (numba_op(operator.neg) if x == FLOAT else lambda x: 0 - x)
        ),
        "-",
    ),
    # Not on a bool, where Python and NumPy disagree.
    operator.invert: Op(lambda x: x == INT and numba_op(operator.invert), "~"),
    bool: Op(_truth, "a truth test", 0),
    len: Op(_length, "len"),
}


def _writable(items: Any) -> bool:
    if family(items) and not isinstance(items, List):
        raise RefusalError(READ_ONLY)
    return isinstance(items, List)


def mutator(function: Callable[..., Any]) -> Op:
    return Op(lambda items, *_: _writable(items) and function, function.__name__, 1)


append, pop = mutator(containers.append), mutator(containers.pop)
iterable = Op(lambda items: view, "a loop")


def _is_slice(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is Slice


@op
def get_item(items: Any, index: Any) -> Any:
    if family(items) is dict:
        return containers.entry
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
    if _writable(items) and _is_slice(index):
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
                (lambda a: (len(a),) + a[0].shape)
                if family(holder.item)
                else lambda a: (len(a),)
            )  # noqa: RUF005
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
