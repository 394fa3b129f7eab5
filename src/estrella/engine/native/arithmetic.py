"""Python's arithmetic in 64 bits: each result is Python's own, or a failure."""

import math
import operator
import sys
from functools import cache
from typing import Any

from numba.core import cgutils

from estrella.engine.native.kinds import BINARY, BOOL, FLOAT, INT, MIXED, NUMBERS, TEXT
from estrella.engine.native.primitives import (
    OVERFLOW,
    TOO_PRECISE,
    Op,
    c_function,
    checked,
    fragment,
    integer,
    itself,
    numba_op,
    pick,
    require,
    to_float,
    to_int,
    to_mixed,
)

_quotient, _remainder = numba_op(operator.floordiv), numba_op(operator.mod)
_ratio = numba_op(operator.truediv)
_left, _right = numba_op(operator.lshift), numba_op(operator.rshift)
_pow, _fma = c_function("pow", FLOAT), c_function("llvm.fma.f64", FLOAT)
_sqrt, _fabs = numba_op(math.sqrt), numba_op(math.fabs)
_MARGIN = 1.125 if sys.platform == "linux" else math.inf

is_whole = fragment(lambda x: abs(x) <= 2.0**53 and x % 1.0 == 0)


@fragment
def finite(x: float) -> float:
    require(-math.inf < x < math.inf, "a function has no finite real value here")
    return x


@fragment
def _divisor(b: Any) -> Any:
    require(b != 0, "a number is divided by zero")
    return b


def _divide(a: Any, b: Any) -> Any:
    return _ratio(to_float(a), to_float(_divisor(b)))


def _modulo(a: Any, b: Any) -> Any:
    return _remainder(a, _divisor(b))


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


def _real_power(base: Any, exponent: Any) -> Any:
    """Return what the C library's `pow` does, mostly without calling it.

    Before it rounds, Linux's is within 0.05 of a unit in the last place. So it agrees
    with `x * x` and `sqrt` unless the exact result is nearly half-way between floats.
    """
    x, y = to_float(base), to_float(exponent)
    if (y == 2 or y == 0.5) and 1e-140 < abs(x) < 1e140:
        result = x * x if y == 2 else _sqrt(x)
        lost = (
            _fma(x, x, -result) if y == 2 else _fma(-result, result, x) / (2 * result)
        )
        if result + _MARGIN * lost == result:
            return result
    return finite(_pow(x, y))


@cache
def exactly(function: Any) -> Any:
    """Return arithmetic on floats that may both stand for integers."""

    def operate(a: Any, b: Any) -> Any:
        result = function(to_float(a), to_float(b))
        if abs(result) >= 2.0**53:
            require(not (is_whole(a) and is_whole(b)), TOO_PRECISE)
        return to_mixed(result)

    return operate


# For each operator: its symbol, its form for integers, and its form for floats.
ARITHMETIC: dict[str, tuple[str, Any, Any]] = {
    "add": ("+", checked("add"), numba_op(operator.add)),
    "sub": ("-", checked("sub"), numba_op(operator.sub)),
    "mul": ("*", checked("mul"), numba_op(operator.mul)),
    "truediv": ("/", _divide, _divide),
    "floordiv": ("//", _floor_divide, lambda a, b: _quotient(a, _divisor(b))),
    "mod": ("%", _modulo, _modulo),
    "pow": ("**", _power, _real_power),
    "lshift": ("<<", _shift_left, None),
    "rshift": (">>", _shift_right, None),
    "and": ("&", numba_op(operator.and_), None),
    "or": ("|", numba_op(operator.or_), None),
    "xor": ("^", numba_op(operator.xor), None),
    "matmul": ("@", None, None),
}


def rounding(a: float, b: float) -> Any:
    """Return what `a + b` loses."""
    a, b = to_float(a), to_float(b)
    large = abs(a) >= abs(b)
    return pick(large, a, b) - (a + b) + pick(large, b, a)


def _in_range(x: float) -> float:
    require(-(2.0**63) <= x < 2.0**63, OVERFLOW)
    return x


def _digit(text: str) -> int:
    require(len(text) == 1 and "0" <= text <= "9", "int() can read only one digit")
    return ord(text) - ord("0")


def _whole(function: Any) -> Op:
    rounded = numba_op(function)
    of_float = lambda x: rounded(_in_range(x))  # noqa: E731
    forms = {
        INT: itself,
        BOOL: to_int,
        FLOAT: of_float,
        MIXED: of_float,
        TEXT: function is int and _digit,
    }
    return Op(lambda x: forms.get(x), function.__name__)


def _real(function: Any) -> Op:
    own = numba_op(function)
    forms = {
        1: lambda x: finite(own(to_float(x))),
        2: lambda x, y: finite(own(to_float(x), to_float(y))),
    }
    return Op(
        lambda *kinds: set(kinds) <= set(NUMBERS) and forms.get(len(kinds)),
        function.__name__,
    )


def _norm(sides: Any) -> float:
    """Return the length of a vector, with the correction that CPython makes."""
    total = lost = 0.0
    for side in sides:
        x = float(side)
        require(x == 0 or 1e-140 < abs(x) < 1e140, "a distance is too large or small")
        lost += _fma(x, x, -(x * x)) + rounding(total, x * x)
        total += x * x
    root = math.sqrt(total)
    return root and root + (_fma(-root, root, total) + lost) / (2 * root)


def _gcd(a: int, b: int) -> Any:
    a, b = integer(a), integer(b)
    while b:
        a, b = b, a % b
    return abs(a)


def _bits(name: str, *flags: Any) -> Op:
    return Op(
        lambda x: (
            x == INT and (INT, lambda low, x: getattr(low.builder, name)(x, *flags))
        ),
        "counting bits",
    )


ones, zeros = _bits("ctpop"), _bits("ctlz", cgutils.false_bit)
_ABSOLUTE = {
    BOOL: to_int,
    INT: lambda x: pick(x < 0, -x, x),
    FLOAT: _fabs,
    MIXED: lambda x: to_mixed(_fabs(x)),
}
_REAL = """sqrt exp log log2 log10 fabs copysign radians degrees
sin cos tan asin acos atan atan2 sinh cosh tanh"""
FUNCTIONS: dict[Any, Any] = {
    math.gcd: _gcd,
    abs: Op(_ABSOLUTE.get, "abs"),
    float: Op(lambda x: x in NUMBERS and to_float, "float"),
    bin: Op(lambda x: x == INT and (BINARY, lambda low, x: low.pack([x])), "bin"),
    divmod: lambda a, b: (a // b, a % b),
    math.hypot: lambda *sides: _norm(sides),
    math.dist: lambda p, q: _norm(float(a) - b for a, b in zip(p, q, strict=True)),
    math.pow: lambda a, b: float(a) ** b,
    math.isnan: lambda x: x != x,
    math.isinf: lambda x: abs(x) == math.inf,
    math.isfinite: lambda x: abs(x) < math.inf,
}
FUNCTIONS |= {f: _whole(f) for f in (int, round, math.floor, math.ceil, math.trunc)}
FUNCTIONS |= {f: _real(f) for f in (getattr(math, name) for name in _REAL.split())}
