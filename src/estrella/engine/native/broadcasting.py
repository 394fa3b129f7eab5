"""Operations on each element of an array, or on each pair from two."""

import math
import operator
from functools import cache
from typing import Any

import numpy as np

from estrella.engine.native.arrays import as_array, assign, new_array
from estrella.engine.native.kinds import BOOL, FLOAT, REALS, dtype_of, family, rank
from estrella.engine.native.primitives import Op, at, require, widened


@cache
def mapped(function: Any) -> Op:
    """Return `function` of a number, applied to each element of an array."""
    ways = lambda x: function(x), lambda items: new_array([each(x) for x in items])
    each: Op = Op(lambda x: ways[bool(family(x))], "this function")
    return each


@cache
def paired(function: Any) -> Op:
    """Return `function` of two numbers, broadcast over arrays and sequences."""

    def alike(a: Any, b: Any) -> Any:
        m, n = len(a), len(b)
        require(m == n or m == 1 or n == 1, "two arrays' shapes do not match")
        indexes = range(n if m == 1 else m)
        return new_array(
            [pair(at(a, min(i, m - 1)), at(b, min(i, n - 1))) for i in indexes]
        )

    ways = {
        "numbers": lambda a, b: function(a, b),
        "sequences": lambda a, b: pair(as_array(a), as_array(b)),
        "left": lambda a, b: new_array([pair(x, b) for x in a]),
        "right": lambda a, b: new_array([pair(a, y) for y in b]),
    }

    def choose(a: Any, b: Any) -> Any:
        if any(family(kind) and not rank(kind) for kind in (a, b)):
            return ways["sequences"]
        if rank(a) == rank(b):
            return alike if rank(a) else ways["numbers"]
        return ways["left" if rank(a) > rank(b) else "right"]

    pair: Op = Op(choose, "this operation")
    return pair


def _whole_power(x: Any, y: Any) -> Any:
    return x * x if y == 2 else x**y


def _real_power(x: Any, y: Any) -> Any:
    return math.sqrt(x) if y == 0.5 else _whole_power(float(x), y)


_power = Op(lambda x, y: _real_power if y in REALS else _whole_power)


@cache
def _updating(function: Any) -> Any:
    def update(a: Any, b: Any) -> Any:
        assign(a, function(a, b))
        return a

    return update


def arithmetic(function: Any, in_place: bool, a: Any, b: Any) -> Any:
    """Return how to apply an operator when one side is an array."""
    logical = function in (operator.and_, operator.or_, operator.xor)
    if dtype_of(a) == dtype_of(b) == BOOL and not logical:
        return None  # NumPy's sum of two of these is not Python's.
    if in_place and rank(a):
        real = widened(dtype_of(b)) in REALS or function is operator.truediv
        return (widened(dtype_of(a)) == FLOAT or not real) and _updating(function)
    if function is operator.matmul:
        return lambda a, b: np.dot(a, b)
    return not (in_place and family(a)) and paired(
        _power if function is operator.pow else function
    )
