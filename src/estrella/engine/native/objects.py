"""Python's object protocol at translation time: calls, attributes and operators.

Each function returns its result, or `PENDING` if it has entered a frame that will
leave the result on the caller's stack.
"""

import inspect
import operator
from collections.abc import Callable
from enum import Enum
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    NoneType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from estrella.engine.native import arithmetic, library, memory, outside
from estrella.engine.native.arithmetic import known
from estrella.engine.native.bytecode import decoded
from estrella.engine.native.frozen import SHORT
from estrella.engine.native.library import functions, sequences
from estrella.engine.native.library.intrinsics import Bound, Closure, Label
from estrella.engine.native.machine import Machine
from estrella.engine.native.values import (
    NULL,
    Cell,
    CertainError,
    Data,
    Frame,
    Record,
    UnsupportedError,
    Value,
    field_names,
    is_number,
    python_type,
)

PENDING: Any = object()
LABEL = Record(Label, ())
PRIMITIVES: dict[Any, Callable[..., Any]] = {}
"""The functions whose machine code is written directly; `primitives.py` fills it."""

_NAMED = (FunctionType, BuiltinFunctionType, MethodDescriptorType, type, np.ufunc)
READ_ONLY = "what is defined outside the function is read-only; change a copy, or keep it in the state"
_TEXT = "text made at run time can only be an action; use numbers for anything else"
_MAKE_TEXT = {
    "format",
    "join",
    "upper",
    "lower",
    "title",
    "capitalize",
    "__add__",
    "__mod__",
    "__mul__",
    "__rmul__",
}
_MUTATORS = {
    "__setitem__",
    "__delitem__",
    "__iadd__",
    "__imul__",
    "__ior__",
    "append",
    "extend",
    "insert",
    "pop",
    "remove",
    "clear",
    "sort",
    "reverse",
    "add",
    "discard",
    "update",
    "setdefault",
    "fill",
}


def call(m: Machine, function: Any, *args: Any, **keywords: Any) -> Any:
    return apply(m, function, args, keywords)


def apply(
    m: Machine, function: Any, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    if isinstance(function, Record) and function.cls is Bound:
        function, first, named = function.fields
        return apply(m, function, first + args, dict(named) | keywords)
    if isinstance(function, Record) and function.cls is Closure:
        return _enter(m, *function.fields, args, keywords)
    if isinstance(function, _NAMED):
        if function in PRIMITIVES:
            return _primitive(m, function, args, keywords)
        function = functions.STAND_INS.get(function, function)
    if isinstance(function, FunctionType):
        free = range(len(function.__code__.co_freevars))
        cells = tuple(
            Cell(m.read(outside.free_variable, function, i), True) for i in free
        )
        return _enter(
            m,
            function.__code__,
            function,
            _defaults(m, function),
            cells,
            args,
            keywords,
        )
    if isinstance(function, type):
        return _construct(m, function, args, keywords)
    if isinstance(
        inspect.getattr_static(python_type(function), "__call__", None), FunctionType
    ):
        return apply(m, attribute(m, function, "__call__"), args, keywords)
    if not callable(function):
        raise CertainError("what is called is not a function")
    raise unsupported(function)


def unsupported(function: Any) -> UnsupportedError:
    name = getattr(function, "__name__", type(function).__name__)
    return UnsupportedError(
        f"this use of {name}() is not supported; do without it, "
        "or work its results out beforehand into a table"
    )


def _primitive(
    m: Machine, function: Any, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    primitive = PRIMITIVES[function]
    if not (m.frame.code.in_library and not keywords):
        try:
            inspect.signature(primitive).bind(m, *args, **keywords)
        except TypeError:
            raise unsupported(function) from None
    return primitive(m, *args, **keywords)


def _defaults(m: Machine, function: Any) -> tuple[Any, ...]:
    code = function.__code__
    names = code.co_varnames[: code.co_argcount][::-1]
    pairs = dict(zip(names, (function.__defaults__ or ())[::-1], strict=False))
    pairs |= function.__kwdefaults__ or {}
    return tuple((name, m.freezer.adopt(value)) for name, value in pairs.items())


def _enter(
    m: Machine,
    source: Any,
    home: Any,
    defaults: Any,
    cells: Any,
    args: tuple[Any, ...],
    keywords: dict[str, Any],
) -> Any:
    code = decoded(source, source.co_filename)
    count = source.co_argcount
    names = source.co_varnames[: count + source.co_kwonlyargcount]
    starred = source.co_flags & inspect.CO_VARARGS
    if len(args) > count and not starred:
        raise _mismatch(source.co_name)
    values = _bind(source.co_name, names, args[:count], keywords, dict(defaults))
    values += [args[count:]] if starred else []
    values += [NULL] * (len(code.variables) - len(values) - len(cells))
    m.enter(Frame(code, home, [*values, *cells]))
    for instruction in code.instructions:
        if (
            instruction.name == "PUSH_EXC_INFO"
            or source.co_flags & inspect.CO_VARKEYWORDS
        ):
            m.place = (
                m.place if code.installed else (source.co_filename, instruction.line)
            )
            raise UnsupportedError(
                "try, with and **keywords are not supported; test with if, and name each argument"
            )
    return PENDING


def _bind(
    function: str,
    names: tuple[str, ...],
    args: tuple[Any, ...],
    keywords: dict[str, Any],
    defaults: dict[str, Any],
) -> list[Any]:
    rest, given = names[len(args) :], defaults | keywords
    if len(args) > len(names) or not set(keywords) <= set(rest) <= set(given):
        raise _mismatch(function)
    return [*args, *(given[name] for name in rest)]


def _mismatch(function: str) -> CertainError:
    return CertainError(f"{function.lstrip('_')}() cannot take these arguments")


def _construct(
    m: Machine, cls: Any, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    if issubclass(cls, BaseException):
        return LABEL
    if cls.__module__.startswith(library.__name__):
        return Record(cls, args)
    if issubclass(cls, tuple) and "_fields" in vars(cls):
        defaults = {
            name: m.freezer.adopt(each) for name, each in cls._field_defaults.items()
        }
        return Record(
            cls, tuple(_bind(cls.__name__, cls._fields, args, keywords, defaults))
        )
    raise UnsupportedError(
        f"{cls.__name__} objects cannot be made; use a tuple, a NamedTuple or a list"
    )


def attribute(m: Machine, holder: Any, name: str) -> Any:
    cls = python_type(holder)
    if cls is str and name in _MAKE_TEXT:
        return Record(Bound, (format, (), ()))
    if is_number(holder) and name in ("bit_count", "bit_length"):
        return Record(Bound, (getattr(int, name), (holder,), ()))
    if isinstance(holder, Record):
        if name in field_names(holder.cls):
            return holder.fields[field_names(holder.cls).index(name)]
        if issubclass(holder.cls, tuple) and name == "_replace":
            return Record(Bound, (replace, (holder,), ()))
        member = m.read(outside.class_member, holder.cls, name)
        if isinstance(member, FunctionType):
            return Record(Bound, (member, (holder,), ()))
        if member is None or isinstance(
            member, MethodDescriptorType | WrapperDescriptorType
        ):
            member = NULL
    elif isinstance(holder, Value | Frame | Data | tuple | NoneType) or cls in (
        str,
        int,
        float,
        bool,
    ):
        member = NULL
    else:
        member = m.read(outside.attribute, holder, name)
    if isinstance(member, property):
        return call(m, member.fget, holder)
    if member is not NULL:
        return member
    if hasattr(cls, name) and (viewed := memory.view(m, holder)) is not holder:
        return attribute(m, viewed, name)
    raise _no_attribute(holder, cls, name)


def replace(m: Machine, record: Record, /, **changes: Any) -> Record:
    names = field_names(record.cls)
    old = dict(zip(names, record.fields, strict=True))
    return Record(record.cls, tuple(_bind("replace", names, (), changes, old)))


def _no_attribute(holder: Any, cls: type, name: str) -> Exception:
    if not hasattr(cls, name):
        return CertainError(f"a value of type {cls.__name__} has no {name}")
    if cls is str and holder.cls is Label:
        return UnsupportedError(_TEXT)
    if (
        name in _MUTATORS
        and isinstance(holder, Record)
        and holder.cls.__name__.startswith(("Frozen", "Array"))
    ):
        return UnsupportedError(READ_ONLY)
    what = "this operator" if name.startswith("__") else f".{name}"
    return UnsupportedError(
        f"{what} is not supported on {cls.__name__} values; write it as a loop over the items"
    )


def call_method(m: Machine, holder: Any, name: str, *args: Any) -> Any:
    return apply(m, attribute(m, holder, name), args, {})


def items_of(m: Machine, value: Any) -> tuple[Any, ...] | None:
    """Return the items of a tuple, if they can be had without a loop or a fork."""
    if type(value) is tuple:
        return value
    if (
        isinstance(value, Data)
        and type(value.source) is tuple
        and len(value.source) <= SHORT
    ):
        return tuple(map(m.freezer.adopt, value.source))
    if isinstance(value, Record) and issubclass(value.cls, tuple):
        return value.fields
    if isinstance(value, Record) and value.cls is sequences.Tuple:
        rows, start, step, size = value.fields
        if (
            known(start, step, size)
            and size <= SHORT
            and len(rows.fields[0].shapes) == 1
        ):
            return tuple(memory.load(m, rows, start + i * step) for i in range(size))
    return None


def overrides(holder: Any, name: str) -> bool:
    """Tell whether the user's class defines a special method itself."""
    return isinstance(getattr(python_type(holder), name, None), FunctionType)


def subscript(m: Machine, holder: Any, index: Any) -> Any:
    if overrides(holder, "__getitem__"):
        return call_method(m, holder, "__getitem__", index)
    if isinstance(holder, Data) and type(index) in (int, str):
        source = holder.source
        if type(source) in (tuple, list) and type(index) is int:
            m.out.require(
                -len(source) <= index < len(source), "an index is out of range"
            )
            return m.freezer.adopt(source[index])
        if type(source) is dict and index in source:
            return m.freezer.adopt(source[index])
    if type(holder) is tuple or (
        isinstance(holder, Record) and issubclass(holder.cls, tuple)
    ):
        items = holder if type(holder) is tuple else holder.fields
        if type(index) is int:
            m.out.require(-len(items) <= index < len(items), "an index is out of range")
            return items[index]
        if (
            python_type(index) is slice
            and all(type(x) in (int, NoneType) for x in index.fields)
            and index.fields[2] != 0
        ):
            return items[slice(*index.fields)]
    return call_method(m, holder, "__getitem__", index)


def binary(m: Machine, name: str, a: Any, b: Any, in_place: bool = False) -> Any:
    if is_number(a) and is_number(b):
        result = arithmetic.binary(m.out, name, a, b)
        return (
            call(m, functions.slow_arithmetic, name, a, b)
            if result is NotImplemented
            else result
        )
    if is_number(a):
        return call_method(m, b, f"__r{name}__", a)
    if in_place and hasattr(python_type(a), f"__i{name}__"):
        return call_method(m, a, f"__i{name}__", b)
    if name == "add" and not overrides(a, "__add__"):
        left, right = items_of(m, a), items_of(m, b)
        if left is not None and right is not None:
            # A tuple that grows in a loop must go to memory, or versions never end.
            lengths = m.facts.lengths[m.site()]
            lengths.add(len(left + right))
            if len(lengths) == 1 or m.frame.code.in_library:
                return left + right
    return call_method(m, a, f"__{name}__", b)


def compare(m: Machine, name: str, a: Any, b: Any) -> Any:
    if is_number(a) and is_number(b):
        return arithmetic.compare(m.out, name, a, b)
    test = getattr(operator, name)
    if type(a) is type(b) is str:
        return test(a, b)
    families = _family(a, name), _family(b, name)
    if families[0] is families[1] and families[0] in (tuple, list, str):
        if name in ("eq", "ne"):
            return call(m, sequences.equal, a, b, name == "eq")
        return call(m, sequences.compare, test, a, b)
    if name not in ("eq", "ne"):
        raise CertainError("unlike values are put in order")
    return test(a is b, True)


def _family(value: Any, name: str) -> type:
    """Return the built-in type whose way of comparing `value` follows."""
    cls = python_type(value)
    if isinstance(value, Record) and value.cls is Label:
        raise UnsupportedError(_TEXT)
    for family in (tuple, list, str, int, float, object):
        inherited = getattr(cls, f"__{name}__") is getattr(family, f"__{name}__")
        if inherited and (family is not object or not isinstance(value, Record | Data)):
            return family
    if value is None:
        return object
    raise UnsupportedError(
        f"{cls.__name__} values cannot be compared; compare their parts"
    )


def identical(m: Machine, a: Any, b: Any) -> Any:
    kinds = python_type(a), python_type(b)
    if kinds == (bool, bool):
        return arithmetic.compare(m.out, "eq", a, b)
    if kinds[0] is kinds[1] and not isinstance(a, Enum):
        by_value = (
            isinstance(a, Record | tuple | str) or isinstance(b, Record) or is_number(a)
        )
        if by_value:
            raise UnsupportedError("`is` cannot tell these values apart; use ==")
    return a is b


def length(m: Machine, value: Any) -> Any:
    if isinstance(value, Data) and getattr(value.source, "ndim", 1):
        return len(value.source)
    if type(value) in (tuple, str):
        return len(value)
    if isinstance(value, Record) and not overrides(value, "__len__"):
        if issubclass(value.cls, tuple):
            return len(value.fields)
        if issubclass(value.cls, sequences.Tuple):
            return value.fields[-1]
    return call_method(m, value, "__len__")


def truth(m: Machine, value: Any = False) -> Any:
    cls = python_type(value)
    if is_number(value):
        return arithmetic.convert(m.out, bool, value)
    if value is None or type(value) in (tuple, str):
        return bool(value)
    if hasattr(cls, "__bool__") and cls is not range and not isinstance(value, type):
        return call_method(m, value, "__bool__")
    return call(m, functions.has_items, value) if hasattr(cls, "__len__") else True


def iterate(m: Machine, value: Any) -> Any:
    return value if isinstance(value, Frame) else call_method(m, value, "__iter__")
