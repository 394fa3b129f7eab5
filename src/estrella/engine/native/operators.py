"""What each of Python's operators does to each type, exactly or not at all."""

import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numba.core import cgutils, types

from estrella.engine.native import broadcasting, containers, tables
from estrella.engine.native.arithmetic import ARITHMETIC, exactly
from estrella.engine.native.containers import find
from estrella.engine.native.kinds import (
    BINARY,
    BOOL,
    FLOAT,
    INT,
    LABEL,
    MIXED,
    NONE,
    NUMBERS,
    READ_ONLY,
    TEXT,
    List,
    RefusalError,
    Step,
    dtype_of,
    family,
    is_tuple,
    rank,
)
from estrella.engine.native.primitives import (
    WORD,
    Op,
    fragment,
    itself,
    model,
    numba_op,
    parts,
    to_int,
    to_mixed,
    view,
)

OPS: dict[Any, Op] = {}
label = model(LABEL)


def _arithmetic(name: str, in_place: bool, a: Any, b: Any) -> Any:
    _, integers, floats = ARITHMETIC[name]
    function = getattr(operator, f"__{name}__")
    if rank(a) or rank(b):
        return broadcasting.arithmetic(function, in_place, a, b)
    if family(a) is family(b) is set:
        return tables.combination(function, in_place)
    if a in NUMBERS and b in NUMBERS:
        if FLOAT in (a, b) or (MIXED in (a, b) and name == "truediv"):
            return floats
        if MIXED in (a, b):
            return floats and exactly(function)
        if a == b == INT or (a == b and name in ("and", "or", "xor")):
            return integers
        return lambda a, b: function(+a, +b)
    if {a, b} & {TEXT, LABEL} and name in ("add", "mul", "mod"):
        return label
    if in_place and family(a) is list:
        return name == "add" and writable(a) and containers.extend
    if name == "add" and family(a) is family(b) and family(a) in (tuple, list):
        return containers.concatenate
    if name == "mul" and b in (INT, BOOL):
        return family(a) in (tuple, list) and containers.repeat
    return name == "mul" and a == INT and (lambda a, b: b * a)


def _equal(a: Any, b: Any) -> Any:
    if a in NUMBERS and b in NUMBERS:
        return numba_op(operator.eq)
    if rank(a) or rank(b):
        return broadcasting.paired(operator.eq)
    if family(a) is family(b) is set:
        return lambda a, b: len(a) == len(b) and a <= b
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
    if rank(a) or rank(b):
        return broadcasting.paired(test)
    if family(a) is family(b) is set:
        return tables.inclusion(test)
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
        return lambda items, item: tables.look_up(items, item) >= 0
    if family(items) is range and item == INT:
        return containers.in_range
    if items == TEXT:
        return item == TEXT and (lambda text, piece: text.find(piece) >= 0)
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


def _negative(x: Any) -> Any:
    if x == MIXED:
        return lambda x: to_mixed(0.0 - x)
    if rank(x):
        return broadcasting.mapped(operator.neg)
    return x in NUMBERS and (numba_op(operator.neg) if x == FLOAT else lambda x: 0 - x)


def _inverse(x: Any) -> Any:
    if rank(x):
        return broadcasting.mapped(
            operator.not_ if dtype_of(x) == BOOL else operator.invert
        )
    # Not on a bool, where Python and NumPy disagree.
    return x == INT and numba_op(operator.invert)


present = Op(lambda x: itself)
"""Return a value that may be `None`, failing if it is."""

for _name, (_symbol, *_) in ARITHMETIC.items():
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
            numba_op(operator.ne) if a == b == INT else lambda a, b: (a == b) ^ True
        ),
        takes_none=0,
    ),
    operator.is_: Op(_is, "is", 0),
    operator.is_not: fragment(lambda a, b: (a is b) ^ True),
    operator.contains: Op(_contains, "in", 1),
    operator.not_: fragment(lambda x: bool(x) ^ True),
    operator.pos: Op(lambda x: x in NUMBERS and (to_int if x == BOOL else itself), "+"),
    operator.neg: Op(_negative, "-"),
    operator.invert: Op(_inverse, "~"),
    bool: Op(_truth, "a truth test", 0),
    len: Op(_length, "len"),
}


def writable(items: Any) -> bool:
    """Tell whether `items` is a list that may be changed."""
    if family(items) and not (isinstance(items, List) or rank(items)):
        raise RefusalError(READ_ONLY)
    return family(items) is list


def mutator(function: Callable[..., Any]) -> Op:
    return Op(lambda items, *_: writable(items) and function, function.__name__, 1)


append = mutator(containers.append)
iterable = Op(lambda items: view, "a loop")
