"""Python's arithmetic in 64 bits: each result is Python's own, or a failure."""

import math
import operator
from typing import Any

from estrella.engine.native.assembly import (
    OVERFLOW,
    TYPES,
    Assembly,
    kind_of,
    operand,
    typed,
)
from estrella.engine.native.values import CertainError, Value

COMPARISONS = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">": "gt", ">=": "ge"}
OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod",
    "**": "pow", "<<": "lshift", ">>": "rshift", "&": "and", "|": "or", "^": "xor",
    "@": "matmul",
}  # fmt: skip
_ZERO = "a number is divided by zero"


def known(*values: Any) -> bool:
    return not any(isinstance(value, Value) for value in values)


def plain(out: Assembly, name: str, a: Any, b: Any) -> Value:
    """Apply one LLVM instruction, with no check."""
    kind = bool if "cmp" in name else kind_of(a)
    return out.emit(kind, f"{name} {typed(a)}, {operand(b)}")


def choose(out: Assembly, condition: Any, a: Any, b: Any) -> Any:
    if known(condition):
        return a if condition else b
    return out.emit(kind_of(a), f"select {typed(condition)}, {typed(a)}, {typed(b)}")


def convert(out: Assembly, kind: type, x: Any) -> Any:
    """Return `int(x)`, `float(x)` or `bool(x)`."""
    if known(x):
        return _folded(kind, x)
    if x.kind is kind:
        return x
    if kind is bool:
        return compare(out, "ne", x, x.kind(0))
    if x.kind is float:
        out.require(compare(out, "ge", x, -(2.0**63)), OVERFLOW)
        out.require(compare(out, "lt", x, 2.0**63), OVERFLOW)
    casts = {(bool, int): "zext", (bool, float): "uitofp", (int, float): "sitofp"}
    cast = casts.get((x.kind, kind), "fptosi")
    return out.emit(kind, f"{cast} {typed(x)} to {TYPES[kind]}")


def compare(out: Assembly, name: str, a: Any, b: Any) -> Any:
    if known(a, b):
        return getattr(operator, name)(a, b)
    if float not in (kind_of(a), kind_of(b)):
        predicate = name if name in ("eq", "ne") else f"s{name}"
        return plain(
            out, f"icmp {predicate}", convert(out, int, a), convert(out, int, b)
        )
    x, y = convert(out, float, a), convert(out, float, b)
    rounded = plain(out, "fcmp une" if name == "ne" else f"fcmp o{name}", x, y)
    if kind_of(a) is kind_of(b) or any(known(n) and abs(n) < 2**53 for n in (a, b)):
        return rounded
    # Python compares an integer with a float exactly, so a tie needs a second look.
    real = a if kind_of(a) is float else b
    whole = out.call(int, "llvm.fptosi.sat.i64.f64", real)
    exact = compare(out, name, *((whole, b) if real is a else (a, whole)))
    beyond = getattr(operator, name)(real is a, real is b)
    exact = choose(out, compare(out, "lt", real, 2.0**63), exact, beyond)
    return choose(out, plain(out, "fcmp oeq", x, y), exact, rounded)


def binary(out: Assembly, name: str, a: Any, b: Any) -> Any:
    """Apply one of `OPERATORS`; return `NotImplemented` if the library must."""
    if known(a, b):
        return _folded(getattr(operator, f"__{name}__"), a, b)
    kinds = {kind_of(a), kind_of(b)}
    if name in ("and", "or", "xor") and kinds == {bool}:
        return plain(out, name, a, b)
    if float in kinds or (name == "pow" and known(b) and b < 0):
        return _of_floats(out, name, convert(out, float, a), convert(out, float, b))
    return _of_integers(out, name, convert(out, int, a), convert(out, int, b))


def _of_integers(out: Assembly, name: str, a: Any, b: Any) -> Any:
    match name:
        case "add" | "sub" | "mul":
            pair = out.call(
                int, f"llvm.s{name}.with.overflow.i64", a, b, returns="{i64, i1}"
            )
            wrapped = out.emit(bool, f"extractvalue {{i64, i1}} {pair.name}, 1")
            out.require(plain(out, "xor", wrapped, True), OVERFLOW)
            return out.emit(int, f"extractvalue {{i64, i1}} {pair.name}, 0")
        case "and" | "or" | "xor":
            return plain(out, name, a, b)
        case "floordiv" | "mod":
            return _divide(out, name, a, b)
        case "lshift" | "rshift":
            return _shift(out, name, a, b)
        case "truediv":
            for n in (a, b):
                small = binary(
                    out,
                    "and",
                    compare(out, "le", n, 2**53),
                    compare(out, "ge", n, -(2**53)),
                )
                out.require(small, "/ would round an integer above 2**53; use //")
            return _of_floats(out, name, convert(out, float, a), convert(out, float, b))
        case "pow" if known(b) and b == 2:
            return _of_integers(out, "mul", a, a)
    return NotImplemented


def _divide(out: Assembly, name: str, a: Any, b: Any) -> Any:
    """Round toward minus infinity, where the processor rounds toward zero."""
    out.require(compare(out, "ne", b, 0), _ZERO)
    if known(b) and b > 0 and b.bit_count() == 1:
        if name == "mod":
            return plain(out, "and", a, b - 1)
        return plain(out, "ashr", a, b.bit_length() - 1)
    safe = binary(out, "or", compare(out, "ne", a, -(2**63)), compare(out, "ne", b, -1))
    out.require(safe, OVERFLOW)
    rest = plain(out, "srem", a, b)
    opposed = compare(out, "lt", plain(out, "xor", rest, b), 0)
    adjust = plain(out, "and", opposed, compare(out, "ne", rest, 0))
    if name == "mod":
        return plain(out, "add", rest, choose(out, adjust, b, 0))
    return plain(out, "sub", plain(out, "sdiv", a, b), convert(out, int, adjust))


def _shift(out: Assembly, name: str, a: Any, b: Any) -> Any:
    out.require(compare(out, "ge", b, 0), "a shift count is negative")
    short = compare(out, "lt", b, 64)
    if name == "rshift":
        return plain(out, "ashr", a, choose(out, short, b, 63))
    out.require(binary(out, "or", short, compare(out, "eq", a, 0)), OVERFLOW)
    b = choose(out, short, b, 0)
    result = plain(out, "shl", a, b)
    out.require(compare(out, "eq", plain(out, "ashr", result, b), a), OVERFLOW)
    return result


def _of_floats(out: Assembly, name: str, a: Any, b: Any) -> Any:
    match name:
        case "add" | "sub" | "mul":
            return plain(out, f"f{name}", a, b)
        case "truediv":
            out.require(compare(out, "ne", b, 0.0), _ZERO)
            return plain(out, "fdiv", a, b)
        case "pow":
            return real_function(out, "pow", a, b)
        case "floordiv" | "mod":
            return NotImplemented
    raise CertainError("an operator for integers is given a float")


def real_function(out: Assembly, name: str, *args: Any) -> Value:
    """Call a function of the C library, failing wherever `math` raises an error."""
    args = tuple(convert(out, float, arg) for arg in args)
    result = out.call(float, name, *args)
    fine = compare(out, "lt", out.call(float, "llvm.fabs.f64", result), math.inf)
    infinite = compare(out, "eq", args[0], math.inf)
    fine = binary(
        out,
        "or",
        fine,
        binary(out, "and", infinite, compare(out, "eq", result, math.inf)),
    )
    out.require(fine, "a function has no finite real value here")
    return result


def _folded(function: Any, *args: Any) -> Any:
    try:
        return function(*args)
    except (ArithmeticError, TypeError, ValueError) as error:
        raise CertainError(str(error)) from None
