"""Compiling plain functions so that they melt into their callers."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.datamodel import models, register_default
from numba.core.imputils import lower_constant
from numba.core.registry import cpu_target

Function = Callable[..., Any]

compiled_forms: dict[Function, Any] = {}
"""What compiled code calls in place of a plain function: a function or an intrinsic."""


class _Fragment(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever inlined. Optimising it alone triples the compile time."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        # Numba's `forceinline` misses a generator's body, whose mangled name this is.
        for function in module.functions:
            if "4nextE" in function.name and not function.is_declaration:
                function.add_function_attribute("alwaysinline")

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def translate(function: Function, arguments: Any, *, entry: bool) -> Any:
    """Compile `function` for the types of `arguments`: as a kernel, or to inline."""
    flags = compiler.Flags()
    flags.nrt = False
    flags.error_model = "numpy"
    flags.no_cfunc_wrapper = True
    flags.release_gil = flags.noalias = entry
    flags.no_compile = flags.no_cpython_wrapper = not entry
    flags.forceinline = not entry and not hasattr(function, "out_of_line")
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = None if entry else _Fragment(target.codegen(), function.__name__)
    return compiler.compile_extra(
        typing, target, _relinked(function), arguments, None, flags, {}, library
    )


@functools.cache
def inlined(function: Function, arguments: tuple[Any, ...]) -> Any:
    """Compile `function` for inlining, and make it known to Numba's lowering."""
    result = translate(function, arguments, entry=False)
    target = cpu_target.target_context
    target.insert_user_function(result.fndesc, result.fndesc, [result.library])
    return result


def _relinked(function: Function) -> Function:
    """Copy `function`, with the plain functions it names swapped for compiled ones.

    Nothing is registered for them with Numba, so other code is not affected.
    """
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        value = names.get(name)
        if callable(value):
            form = compiled_forms.get(value, value)
            form = Inline(form) if isinstance(form, FunctionType) else form
            names[name] = _Typed(form) if isinstance(form, Inline) else form
    return FunctionType(function.__code__, names, closure=function.__closure__)


class _Typed:
    """A global that has no value at run time, only a type."""

    def __init__(self, kind: Any) -> None:
        self._numba_type_ = kind


class Inline(types.Callable, types.Opaque):  # type: ignore[misc]
    """The type of a plain function in compiled code."""

    def __init__(self, function: Function) -> None:
        self.function = function
        super().__init__(f"inline {function.__qualname__}")

    @property
    def key(self) -> Any:
        return self.function

    def choose(self, arguments: tuple[Any, ...]) -> Function:
        """Return the function that serves these types of arguments."""
        return self.function

    def compile(self, arguments: Any) -> Any:
        plain = tuple(map(types.unliteral, arguments))
        return inlined(self.choose(plain), plain)

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return self.compile(arguments).signature

    def get_call_signatures(self) -> tuple[tuple[()], bool]:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return self.compile(signature.args).fndesc


class ByType(Inline):
    """Wraps a function that picks, from the arguments' types, what to inline."""

    def choose(self, arguments: tuple[Any, ...]) -> Function:
        return self.function(*arguments)  # type: ignore[no-any-return]


def _no_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.get_dummy_value()


for _kind in (Inline, ByType):
    register_default(_kind)(models.OpaqueModel)
    lower_constant(_kind)(_no_value)
