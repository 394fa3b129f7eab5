"""The IR pass that makes one function of a function and all that it calls.

Functions, objects and iterators are resolved here, so only data is left to be typed.
Each operation on data becomes an `Op`, which has Python's meaning or none.
"""

import inspect
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba.core import ir

from estrella.engine.native import access, outside, primitives, standins
from estrella.engine.native.builder import (
    OURS,
    UNKNOWN,
    Builder,
    Closure,
    Generator,
    Loop,
    named_defaults,
    place_of,
)
from estrella.engine.native.kinds import CANNOT_COMPILE, UNFORESEEN, RefusalError
from estrella.engine.native.outside import ABSENT, Bound, Reads
from estrella.engine.native.primitives import Op, Static
from estrella.engine.native.translation import Translation


class Inliner(Builder):
    """Builds `blocks` for one call of `function` on `arity` arguments."""

    def __init__(self, log: Reads, function: Any, arity: int, loc: Any) -> None:
        super().__init__(loc)
        self.log = log
        self.active: list[CodeType] = []
        self.methods: dict[str, str] = {}
        """The name of the attribute of data that each of these variables holds."""
        args = [self.assign(ir.Arg(f"a{i}", i, loc)) for i in range(1 + arity)]
        try:
            result = self.call(self.constant(function), args[1:], {})
            # In a tuple, since Numba returns a bare `None` by another route.
            self.add(ir.Return(self.pack([result]), loc))
        except RefusalError as error:
            error.place = error.place or place_of(self.loc)
            raise
        except UNFORESEEN:
            raise RefusalError(CANNOT_COMPILE, place_of(self.loc)) from None
        self.finish()

    def copy(self, source: Any, target: Any, only: bool) -> None:
        super().copy(source, target, only)
        if source.name in self.methods:
            self.methods[target.name] = self.methods[source.name]

    def attribute(self, holder: Any, name: str) -> Any:
        value = self.value(holder)
        if isinstance(value, np.ndarray) and name == "dtype":
            return self.constant(value.dtype)
        if value is UNKNOWN or outside.is_data(value):
            result = self.apply(access.field(name, name in standins.METHODS), holder)
            self.methods[result.name] = name
            # It may yet be a named tuple's field, if it is not called.
            if name in standins.METHODS:
                self.known[result.name] = Bound(standins.METHODS[name], (holder,))
            return result
        member = self.log.read(outside.attribute, value, name)
        if isinstance(member, property):
            return self.call(self.constant(member.fget), [holder], {})
        return self.defined(member, name)

    def defined(self, value: Any, name: str) -> Any:
        if value is ABSENT and not self.active[-1].co_filename.startswith(OURS):
            raise RefusalError(f"{name} is not defined; define it before the search")
        return self.constant(value)

    def call(self, callee: Any, args: list[Any], keywords: dict[str, Any]) -> Any:
        function = self.value(callee)
        if isinstance(function, Bound):
            return self._call_bound(function, args, keywords)
        if (result := self._call_special(function, args, keywords)) is not None:
            return result
        function = standins.stand_in(function)
        if isinstance(function, Static):
            decided = function.decide(*map(self.value, args))
            return (self.apply if isinstance(decided, Op) else self.constant)(decided)
        if isinstance(function, Op) and not keywords:
            return self.apply(function, *args)
        if _is_named_tuple(function):
            return self._call_named_tuple(function, args, keywords)
        is_plain = isinstance(function, FunctionType | Closure)
        if is_plain and not outside.is_numpy(function):
            return self.inline(function, args, keywords)
        method = inspect.getattr_static(type(function), "__call__", None)
        if isinstance(method, FunctionType):
            return self.call(self.attribute(callee, "__call__"), args, keywords)
        raise _uncallable(function, self.methods.get(callee.name))

    def _call_bound(
        self, bound: Bound, args: list[Any], keywords: dict[str, Any]
    ) -> Any:
        named = dict(bound.keywords)
        held = {
            id(x): x if isinstance(x, ir.Var) else self.constant(x)
            for x in (*bound.args, *named.values())
        }
        args = [held[id(x)] for x in bound.args] + args
        keywords = {name: held[id(x)] for name, x in named.items()} | keywords
        return self.call(self.constant(bound.function), args, keywords)

    def _call_special(
        self, function: Any, args: list[Any], keywords: dict[str, Any]
    ) -> Any:
        """Make a call that no stand-in can, or return None if it is not one."""
        if function is iter and len(args) == 1:
            return self.iterator(args[0])
        if function is primitives.require:
            return self.apply(primitives.require(self.value(args[1])), args[0])
        if function is access.replace:
            replace = access.replace(tuple(keywords))
            return self.apply(replace, *args, *keywords.values())
        first = self.value(args[0]) if args else UNKNOWN
        if function is bool and type(first) in (bool, int, type(None)):
            return self.constant(bool(first))
        if function is float and type(first) is str:
            return self.constant(float(first))
        return None

    def _call_named_tuple(
        self, kind: Any, args: list[Any], keywords: dict[str, Any]
    ) -> Any:
        defaults = {name: self.constant(x) for name, x in kind._field_defaults.items()}
        fields = _bind(kind.__name__, kind._fields, args, keywords, defaults)
        return self.apply(access.record(kind), *fields)

    def collected(self, items: Any) -> Any:
        """Return `items`, as a tuple if it is an iterator."""
        if isinstance(self.value(items), Loop | Generator):
            return self.call(self.constant(tuple), [items], {})
        return items

    def closure(self, function: Any) -> Closure:
        code = function.__code__
        cells = {
            name: self.defined(self.log.read(outside.free_variable, function, i), name)
            for i, name in enumerate(code.co_freevars)
        }
        defaults = named_defaults(code, function.__defaults__ or ()) | (
            function.__kwdefaults__ or {}
        )
        return Closure(
            code,
            function,
            {name: self.constant(x) for name, x in defaults.items()},
            cells,
        )

    def inline(self, function: Any, args: list[Any], keywords: dict[str, Any]) -> Any:
        closure = function if isinstance(function, Closure) else self.closure(function)
        code = closure.code
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        starred = bool(code.co_flags & inspect.CO_VARARGS)
        if code.co_flags & inspect.CO_VARKEYWORDS or (
            len(args) > code.co_argcount and not starred
        ):
            raise _mismatch(code.co_name)
        values = _bind(
            code.co_name, names, args[: code.co_argcount], keywords, closure.defaults
        )
        if code in self.active and not code.co_filename.startswith(OURS):
            if (
                function is closure
                or starred
                or code.co_kwonlyargcount
                or code.co_flags & inspect.CO_GENERATOR
            ):
                raise RefusalError(
                    "recursion needs a plain function that yields nothing and is "
                    "defined at the top level; move it, or use a loop"
                )
            return self.apply(primitives.fragment(function), *values)
        values += [self.pack(args[code.co_argcount :])] if starred else []
        self.active.append(code)
        loc, result = self.loc, Translation(self, closure, values).translate()
        self.active.pop()
        self.loc = loc
        return result


def _is_named_tuple(kind: Any) -> bool:
    return (
        isinstance(kind, type) and issubclass(kind, tuple) and "_fields" in vars(kind)
    )


def _uncallable(function: Any, method: str | None) -> RefusalError:
    if method is not None:
        return RefusalError(
            f"the method .{method}() is not supported; "
            "write it as a loop, or work its results out beforehand"
        )
    if function is UNKNOWN:
        return RefusalError(
            "what is called must be a function known beforehand; call it by name"
        )
    name = getattr(function, "__name__", type(function).__name__)
    return RefusalError(
        f"this use of {name}() is not supported; "
        "do without it, or work its results out beforehand"
    )


def _bind(
    function: str,
    names: Any,
    args: list[Any],
    keywords: dict[str, Any],
    defaults: dict[str, Any],
) -> list[Any]:
    rest, given = names[len(args) :], defaults | keywords
    if len(args) > len(names) or not set(keywords) <= set(rest) <= set(given):
        raise _mismatch(function)
    return [*args, *(given[name] for name in rest)]


def _mismatch(function: str) -> RefusalError:
    name = "this function" if function[0] in "_<" else f"{function}()"
    return RefusalError(f"{name} cannot take these arguments; call it more simply")
