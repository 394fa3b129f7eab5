"""The functions whose machine code is written directly."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from estrella.engine.native import arithmetic, memory, objects
from estrella.engine.native.arithmetic import convert, known, plain
from estrella.engine.native.assembly import kind_of
from estrella.engine.native.library import functions, intrinsics
from estrella.engine.native.machine import Machine
from estrella.engine.native.objects import LABEL, PRIMITIVES
from estrella.engine.native.values import (
    CertainError,
    Record,
    UnsupportedError,
    is_number,
    python_type,
)


def primitive(*originals: Any) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        PRIMITIVES.update(dict.fromkeys(originals, function))
        return function

    return register


def _number(value: Any) -> Any:
    if is_number(value):
        return value
    if python_type(value) in (type(None), tuple, list):
        raise CertainError("a number is expected")
    raise UnsupportedError(
        f"a plain number is needed, not {python_type(value).__name__}; use int or float"
    )


@primitive(operator.pos)
def _positive(m: Machine, x: Any) -> Any:
    return convert(m.out, int, x) if kind_of(_number(x)) is bool else x


@primitive(operator.neg)
def _negative(m: Machine, x: Any) -> Any:
    return arithmetic.binary(
        m.out, "sub", -0.0 if kind_of(_number(x)) is float else 0, x
    )


@primitive(operator.index)
def _index(m: Machine, x: Any) -> Any:
    m.out.require(kind_of(_number(x)) is not float, "an integer is expected")
    return convert(m.out, int, x)


@primitive(abs, np.abs)
def _abs(m: Machine, x: Any) -> Any:
    if known(_number(x)):
        return abs(x)
    if x.kind is float:
        return m.out.call(float, "llvm.fabs.f64", x)
    size = m.out.call(int, "llvm.abs.i64", convert(m.out, int, x), False)
    m.out.require(arithmetic.compare(m.out, "ge", size, 0), arithmetic.OVERFLOW)
    return size


@primitive(int, np.int64, math.trunc)
def _int(m: Machine, x: Any = 0) -> Any:
    if python_type(x) is str:
        return objects.call(m, functions.digit, x)
    return convert(m.out, int, _number(x))


@primitive(float, np.float64)
def _float(m: Machine, x: Any = 0.0) -> Any:
    return convert(m.out, float, x if type(x) is str else _number(x))


def _rounded(name: str, m: Machine, x: Any) -> Any:
    if kind_of(_number(x)) is float:
        x = m.out.call(float, f"llvm.{name}.f64", x)
    return convert(m.out, int, x)


def _real(name: str, m: Machine, x: Any) -> Any:
    return arithmetic.real_function(m.out, name, _number(x))


def _real_of_two(name: str, m: Machine, x: Any, y: Any) -> Any:
    return arithmetic.real_function(m.out, name, _number(x), _number(y))


def _extreme(name: str, m: Machine, *values: Any, **options: Any) -> Any:
    if (
        options
        or len(values) < 2
        or not all(map(is_number, values))
        or len(set(map(kind_of, values))) > 1
    ):
        return objects.call(
            m, functions.extreme, getattr(operator, name), *values, **options
        )
    best = values[0]
    for value in values[1:]:
        best = arithmetic.choose(
            m.out, arithmetic.compare(m.out, name, value, best), value, best
        )
    return best


@primitive(int.bit_count)
def _bit_count(m: Machine, x: Any) -> Any:
    return m.out.call(int, "llvm.ctpop.i64", _abs(m, _index(m, x)))


@primitive(int.bit_length)
def _bit_length(m: Machine, x: Any) -> Any:
    zeros = m.out.call(int, "llvm.ctlz.i64", _abs(m, _index(m, x)), False)
    return plain(m.out, "sub", 64, zeros)


@primitive(isinstance)
def _isinstance(m: Machine, value: Any, classes: Any) -> bool:
    classes = objects.items_of(m, classes) or (classes,)
    if not all(isinstance(each, type) for each in classes):
        raise objects.unsupported(isinstance)
    own = value.cls if isinstance(value, Record) else python_type(value)
    return issubclass(python_type(value), classes) or issubclass(own, classes)


@primitive(getattr)
def _getattr(m: Machine, holder: Any, name: Any) -> Any:
    if type(name) is not str:
        raise objects.unsupported(getattr)
    return objects.attribute(m, holder, name)


@primitive(str, repr, format, chr)
def _label(m: Machine, /, *args: Any, **keywords: Any) -> Any:
    return LABEL


@primitive(intrinsics.refuse)
def _refuse(m: Machine, advice: str) -> None:
    raise UnsupportedError(advice)


@primitive(intrinsics.real_costs)
def _real_costs(m: Machine, role: str, cost: Any) -> bool:
    if kind_of(_number(cost)) is float:
        m.facts.changed |= not m.facts.real
        m.facts.real.add(role)
    return bool(m.facts.real)


PRIMITIVES |= {
    len: objects.length,
    bool: objects.truth,
    iter: objects.iterate,
    min: partial(_extreme, "lt"),
    max: partial(_extreme, "gt"),
    pow: lambda m, a, b: objects.binary(m, "pow", a, b),
    round: partial(_rounded, "rint"),
    math.floor: partial(_rounded, "floor"),
    math.ceil: partial(_rounded, "ceil"),
    math.sqrt: partial(_real, "llvm.sqrt.f64"),
    np.sqrt: partial(_real, "llvm.sqrt.f64"),
    operator.invert: lambda m, x: arithmetic.binary(m.out, "xor", _index(m, x), -1),
    objects.replace: objects.replace,
    intrinsics.allocate: memory.allocate,
    intrinsics.reserve: memory.reserve,
    intrinsics.load: memory.load,
    intrinsics.store: memory.store,
    intrinsics.view: memory.view,
    intrinsics.write: lambda m, *args: memory.write(m.out, *args),
    intrinsics.choose: lambda m, *args: arithmetic.choose(m.out, *args),
    intrinsics.require: lambda m, *args: m.out.require(*args),
    intrinsics.push: lambda m, items, item: (*items, item),
    intrinsics.fma: lambda m, *args: m.out.call(float, "llvm.fma.f64", *args),
}
for _name in (
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "exp",
    "log",
    "log2",
    "log10",
    "fabs",
):
    PRIMITIVES[getattr(math, _name)] = partial(_real, _name)
for _name in ("atan2", "pow", "fmod", "copysign"):
    PRIMITIVES[getattr(math, _name)] = partial(_real_of_two, _name)
for _name in arithmetic.OPERATORS.values():
    PRIMITIVES[getattr(operator, f"__{_name}__")] = lambda m, a, b, name=_name: (
        objects.binary(m, name, a, b)
    )
for _name in arithmetic.COMPARISONS.values():
    PRIMITIVES[getattr(operator, _name)] = lambda m, a, b, name=_name: objects.compare(
        m, name, a, b
    )
