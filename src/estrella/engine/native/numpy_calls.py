"""Stand-ins for NumPy's commonest functions and methods."""

import math
import operator
from typing import Any

import numba
import numpy as np

from estrella.engine.native.arrays import (
    as_array,
    assign,
    flat,
    folded,
    new_array,
    raveled,
)
from estrella.engine.native.broadcasting import mapped, paired
from estrella.engine.native.builder import UNKNOWN
from estrella.engine.native.containers import allocate
from estrella.engine.native.frozen import number_type
from estrella.engine.native.kinds import (
    FLOAT,
    MIXED,
    REALS,
    RefusalError,
    array_of,
    dtype_of,
    family,
    rank,
)
from estrella.engine.native.outside import ABSENT
from estrella.engine.native.primitives import (
    Op,
    Static,
    at,
    c_function,
    itself,
    model,
    op,
    require,
    shaped,
    widened,
)
from estrella.engine.native.standins import METHODS, stands_in


@Static
def _line_of(dtype: Any) -> Op:
    if dtype is UNKNOWN:
        raise RefusalError("a dtype must be named, as in dtype=np.int64")
    dtype = dtype.name if isinstance(dtype, numba.types.Type) else dtype
    return model(array_of(number_type(np.dtype(dtype)), 1, True))


_line_like = Op(lambda x: model(array_of(_element(x), 1, True)))
_hypot = c_function("hypot", FLOAT)
_lengths = Op(lambda shape: itself if family(shape) else lambda size: (size,))


def _element(kind: Any) -> Any:
    return FLOAT if kind == MIXED else dtype_of(kind)


def _filled(line: Any, shape: Any, value: Any) -> Any:
    shape = _lengths(shape)
    require(min(shape) >= 0, "an array's length is negative")
    size = math.prod(shape)
    array = folded(shaped(line, allocate(8 * size), 8, size), shape)
    assign(array, value)
    return array


@stands_in(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    line = _line_like(fill_value) if dtype is None else _line_of(dtype)
    return _filled(line, shape, fill_value)


@stands_in(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    a = as_array(a)
    return _filled(
        _line_like(a) if dtype is None else _line_of(dtype), a.shape, fill_value
    )


@stands_in(np.array, "astype")
def _array(items: Any, dtype: Any = None) -> Any:
    return new_array(items) if dtype is None else _full_like(items, items, dtype)


@stands_in("reshape")
def _reshape(array: Any, first: Any, second: Any = ABSENT) -> Any:
    if second is ABSENT:
        return _refolded(array, _lengths(first))
    rows = array.size // second if first == -1 else first
    return _refolded(array, (rows, array.size // first if second == -1 else second))


def _refolded(array: Any, shape: Any) -> Any:
    fits = min(shape) >= 0 and math.prod(shape) == array.size
    require(fits, "reshape() needs lengths that fit; only reshape(m, n) takes -1")
    return folded(raveled(array), shape)


def _sum_of_floats(line: Any) -> Any:
    """Add in NumPy's order, so as to round as it does."""
    size = len(line)
    if size > 128:
        half = size // 16 * 8
        return _total(line[:half]) + _total(line[half:])
    whole, total = size // 8 * 8, 0.0
    if whole:
        a, b, c, d, e, f, g, h = [_in_turn(0.0, line[i:whole:8]) for i in range(8)]
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    return _in_turn(total, line[whole:])


def _in_turn(total: Any, line: Any) -> Any:
    for x in line:
        total += x
    return total


_total = Op(
    lambda line: (
        _sum_of_floats if widened(line.item) == FLOAT else lambda line: sum(line)
    )
)


def _first_best(better: Any) -> Any:
    def index(line: Any) -> Any:
        require(len(line) > 0, "an empty array has no least or greatest element")
        best = 0
        for i, x in enumerate(line):
            if x != x:
                return i
            if better(x, at(line, best)):
                best = i
        return best

    return index


def _reduction(of_line: Any) -> Any:
    def reduce(a: Any, axis: Any = None) -> Any:
        if axis is None:
            return of_line(flat(a))
        a = _matrix(as_array(a))
        require(-2 <= axis < 2, "there is no such axis")
        return new_array([of_line(line) for line in (a if axis % 2 else a.T)])

    return reduce


_matrix = Op(lambda a: rank(a) == 2 and itself, "this call, except with two axes,")
_vector = Op(lambda a: rank(a) == 1 and itself, "this call, except with one axis,")
_least, _greatest = _first_best(operator.lt), _first_best(operator.gt)
for _name, _of_line in {
    "sum": _total,
    "mean": lambda line: _total(line * 1.0) / len(line),
    "prod": math.prod,
    "min": lambda line: at(line, _least(line)),
    "max": lambda line: at(line, _greatest(line)),
    "argmin": _least,
    "argmax": _greatest,
    "any": any,
    "all": all,
}.items():
    stands_in(_name, getattr(np, _name))(_reduction(_of_line))
stands_in(np.count_nonzero)(_reduction(lambda line: sum(x != 0 for x in line)))
stands_in(np.linalg.norm)(lambda x: math.sqrt(_total(flat(x) ** 2)))


def _rounding(function: Any) -> Op:
    of_float = lambda x: float(function(x)) if abs(x) < 2.0**53 else float(x)  # noqa: E731
    return Op(lambda x: of_float if x in REALS else itself)


_sign = Op(
    lambda x: (
        (lambda x: x / abs(x) if x else x)
        if x in REALS
        else lambda x: (x > 0) - (x < 0)
    )
)
_UNARY = {
    "abs": abs,
    "square": lambda x: x * x,
    "sign": _sign,
    "floor": _rounding(math.floor),
    "ceil": _rounding(math.ceil),
    "round": _rounding(round),
    "rint": _rounding(round),
    "logical_not": operator.not_,
    "deg2rad": math.radians,
    "arcsin": math.asin,
    "arccos": math.acos,
    "arctan": math.atan,
}
_SAME = "sqrt exp log log2 log10 fabs sin cos tan tanh radians isfinite isinf isnan"
_UNARY |= {name: getattr(math, name) for name in _SAME.split()}
for _name, _function in _UNARY.items():
    stands_in(getattr(np, _name))(mapped(_function))
stands_in(np.minimum)(paired(lambda a, b: b if b != b else min(a, b)))
stands_in(np.maximum)(paired(lambda a, b: b if b != b else max(a, b)))
stands_in(np.hypot)(paired(lambda a, b: _hypot(float(a), float(b))))
stands_in(np.arctan2)(paired(math.atan2))
stands_in(np.clip)(lambda x, low, high: np.minimum(np.maximum(x, low), high))


@stands_in(np.flatnonzero)
def _flat_nonzero(a: Any) -> Any:
    return new_array([i for i, x in enumerate(flat(a)) if x])


_stretched = paired(lambda x, _: x)


@stands_in(np.where)
def _where(condition: Any, x: Any = ABSENT, y: Any = ABSENT) -> Any:
    if x is ABSENT:
        return np.nonzero(condition)
    x, y = _stretched(x, condition), _stretched(y, condition)
    require(x.shape == y.shape == condition.shape, "the condition has another shape")
    rows = zip(flat(condition), flat(x), flat(y), strict=True)
    return folded(new_array([a if keep else b for keep, a, b in rows]), x.shape)


def _nonzero_cells(a: Any) -> Any:
    places = _flat_nonzero(_matrix(a))
    return places // a.shape[1], places % a.shape[1]


@stands_in(np.nonzero, "nonzero")
@op
def _nonzero(a: Any) -> Any:
    return _nonzero_cells if rank(a) > 1 else lambda a: (_flat_nonzero(a),)


@stands_in(np.argwhere)
def _argwhere(a: Any) -> Any:
    return new_array(np.nonzero(a)).T


@stands_in(np.cumsum, "cumsum")
def _cumsum(a: Any) -> Any:
    total = 0
    return new_array([total := total + x for x in flat(a)])


def _scalar(dtype: Any) -> Any:
    return lambda x: at(_full(1, x, dtype), 0)


@stands_in(np.arange)
def _arange(start: Any, stop: Any = ABSENT, step: Any = 1) -> Any:
    return new_array(range(start) if stop is ABSENT else range(start, stop, step))


@stands_in(np.array_equal)
def _array_equal(a: Any, b: Any) -> Any:
    a, b = as_array(a), as_array(b)
    return a.shape == b.shape and np.all(a == b)


_dot: Op = Op(
    lambda a, b: (
        (lambda a, b: new_array([_dot(row, b) for row in a]))
        if rank(a) == 2
        else lambda a, b: sum(
            x * y for x, y in zip(_vector(a), _vector(b), strict=True)
        )
    )
)
stands_in(np.dot, "dot")(lambda a, b: _dot(as_array(a), as_array(b)))
stands_in(np.zeros, np.empty)(lambda shape, dtype=float: _full(shape, 0, dtype))
stands_in(np.ones)(lambda shape, dtype=float: _full(shape, 1, dtype))
stands_in(np.zeros_like, np.empty_like)(lambda a, dtype=None: _full_like(a, 0, dtype))
stands_in(np.asarray)(as_array)
stands_in(np.copy)(new_array)
stands_in(np.sort)(lambda a: new_array(sorted(_vector(as_array(a)))))
stands_in(np.int64)(lambda x: int(x))
stands_in(np.float64)(lambda x: float(x))
for _dtype in np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32, np.float32:
    stands_in(_dtype)(_scalar(_dtype))
stands_in(numba.prange)(lambda *bounds: range(*bounds))
METHODS |= {
    "ravel": raveled,
    "fill": assign,
    "flatten": lambda array: new_array(flat(array)),
    "tolist": lambda array: list(_vector(array)),
}
