"""Stand-ins for built-in functions.

They are inlined like the user's own helpers. A test against `ABSENT`, or by
`is_iterator`, is decided while inlining, and the other branch is never compiled.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Any

import numpy as np

from estrella.engine.native.arithmetic import FUNCTIONS, rounding
from estrella.engine.native.builder import Generator, Loop
from estrella.engine.native.containers import codes, copy
from estrella.engine.native.kinds import INT, REALS, TEXT, Slice, View, family
from estrella.engine.native.operators import OPS, label
from estrella.engine.native.outside import ABSENT, DATA_METHODS, is_numpy
from estrella.engine.native.primitives import (
    Op,
    Static,
    at,
    fragment,
    integer,
    itself,
    model,
    op,
    parts,
    pick,
    require,
    shaped,
    view,
    widened,
)
from estrella.engine.native.tables import members

_FUNCTIONS: dict[Any, Any] = {}
METHODS: dict[str, Any] = dict(DATA_METHODS)


def stand_in(function: Any) -> Any:
    if isinstance(function, type) and issubclass(function, BaseException):
        return label
    if is_numpy(function) or isinstance(
        function,
        type | FunctionType | BuiltinFunctionType | MethodDescriptorType | np.ufunc,
    ):
        return _FUNCTIONS.get(function, function)
    return function


def stands_in(*originals: Any) -> Callable[[Any], Any]:
    """Register a stand-in for functions, or for the methods with these names."""

    def register(function: Any) -> Any:
        for original in originals:
            (METHODS if isinstance(original, str) else _FUNCTIONS)[original] = function
        return function

    return register


is_iterator = Static(lambda items: isinstance(items, Loop | Generator))


def unordered(items: Any) -> Any:
    return items if is_iterator(items) else members(items)


_range_model = model(View(range, INT))
_tuple_model = Op(
    lambda items: model(View(tuple, TEXT if items == TEXT else widened(items.item)))
)


@fragment
def _new_range(start: int, stop: int, step: int) -> Any:
    require(step != 0, "a range's step is zero")
    return shaped(_range_model(), start, step, max(-((start - stop) // step), 0))


@stands_in(range)
def _range(start: Any, stop: Any = ABSENT, step: Any = 1) -> Any:
    if stop is ABSENT:
        return _new_range(0, integer(start), 1)
    return _new_range(integer(start), integer(stop), integer(step))


@stands_in(list)
def _list(items: Any = ABSENT) -> Any:
    result: list[Any] = []
    if items is not ABSENT:
        result.extend(items)
    return result


@op
def _as_tuple(items: Any) -> Any:
    if family(items) is tuple:
        return view
    return family(items) and (lambda items: copy(_tuple_model(view(items)), items))


@stands_in(tuple)
def _tuple(items: Any = ()) -> Any:
    if is_iterator(items):
        items = list(items)
        address, step, size = parts(items)
        return shaped(_tuple_model(items), address, step, size)
    return _as_tuple(items)


@stands_in(sorted)
def _sorted(items: Any, *, key: Any = None, reverse: bool = False) -> Any:
    result = list(unordered(items) if key is None else items)
    result.sort(key=key, reverse=reverse)
    return result


_indexable = Op(lambda items: family(items) not in (None, set, dict) and itself, "*")
_sequence = Op(
    lambda items: family(items) not in (None, set, dict) and view, "reversed"
)


def at_least(items: Any, count: int) -> Any:
    """Return what is unpacked into `count` names and a starred one."""
    items = tuple(items) if is_iterator(items) else _indexable(items)
    require(len(items) >= count, "there are too few values to unpack")
    return items


def starred(items: Any, start: int, count: int) -> Any:
    return list(items[start : start + len(items) - count])


@stands_in(next)
def _next(items: Any, default: Any = ABSENT) -> Any:
    for item in items:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


@stands_in(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Iterator[Any]:
    for item in iterable:
        yield start, item
        start += 1


@stands_in(zip)
def _zip(a: Any, b: Any, c: Any = ABSENT, *, strict: bool = False) -> Iterator[Any]:
    if c is not ABSENT:
        for (x, y), z in zip(zip(a, b, strict=strict), c, strict=strict):
            yield x, y, z
        return
    b = iter(b)
    for x in a:
        for y in b:  # noqa: B007
            break
        else:
            require(not strict, "zip() is given unequal lengths")
            return
        yield x, y
    if strict:
        for _ in b:
            raise ValueError


@stands_in(map)
def _map(function: Any, a: Any, b: Any = ABSENT) -> Iterator[Any]:
    if b is ABSENT:
        return (function(x) for x in a)
    return (function(x, y) for x, y in zip(a, b, strict=False))


@stands_in(filter)
def _filter(test: Any, items: Any) -> Iterator[Any]:
    return (item for item in items if (item if test is None else test(item)))


@stands_in(reversed)
def _reversed(items: Any) -> Iterator[Any]:
    items = _sequence(items)
    return (items[i] for i in range(len(items) - 1, -1, -1))


def occurs(items: Any, item: Any) -> bool:
    return any(each == item for each in items)


@stands_in(any)
def _any(items: Any) -> bool:
    for item in unordered(items):  # noqa: SIM110
        if item:
            return True
    return False


@stands_in(all)
def _all(items: Any) -> bool:
    for item in unordered(items):  # noqa: SIM110
        if not item:
            return False
    return True


# From Python 3.12, `sum` makes up for the rounding of floats.
_lost = Op(
    lambda a, b: (
        rounding if {a, b} <= {*REALS} and sys.version_info >= (3, 12) else model(INT)
    )
)
_restored = Op(
    lambda total, lost: (
        (lambda t, x: t + x if abs(x) < math.inf else t)
        if lost in REALS
        else lambda t, x: t
    )
)


@stands_in(sum)
def _sum(items: Any, start: Any = 0) -> Any:
    total, lost = start, 0
    for item in unordered(items):
        lost += _lost(total, item)
        total = total + item
    return _restored(total, lost)


def _best(better: Any, items: Any, key: Any, default: Any) -> Any:
    best: Any
    best_score: Any
    found = False
    for item in unordered(items) if key is None else items:
        score = item if key is None else key(item)
        if not found or better(score, best_score):  # noqa: F821
            best, best_score, found = item, score, True
    if default is ABSENT:
        require(found, "min() or max() is given nothing")
        return best
    return best if found else default


def _extremum(better: Any) -> Any:
    def extremum(
        a: Any,
        b: Any = ABSENT,
        c: Any = ABSENT,
        *rest: Any,
        key: Any = None,
        default: Any = ABSENT,
    ) -> Any:
        if b is ABSENT:
            return _best(better, a, key, default)
        if c is ABSENT and key is None:
            return pick(better(b, a), b, a)
        return _best(better, (a, b) if c is ABSENT else (a, b, c) + rest, key, default)  # noqa: RUF005

    return extremum


@stands_in(ord)
def _ord(text: Any) -> Any:
    require(len(text) == 1, "ord() needs one character")
    return at(codes(text), 0)


_FUNCTIONS |= (
    OPS
    | FUNCTIONS
    | {
        slice: Slice,
        min: _extremum(operator.lt),
        max: _extremum(operator.gt),
        pow: OPS[operator.pow],
    }
)
_FUNCTIONS |= dict.fromkeys([str, repr, format], label)
