"""A problem's functions as C function pointers, compiled once while they hold."""

import ctypes
import linecache
import threading
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

from numba.core import ir
from numba.core.compiler_lock import global_compiler_lock

from estrella.core.costs import State
from estrella.core.errors import CompileError, brief
from estrella.core.problem import (
    Estimates,
    Goals,
    Operators,
    Problem,
    no_goal,
    no_heuristic,
)
from estrella.engine.native import entries, library, methods, numpy_calls  # noqa: F401
from estrella.engine.native.builder import place_of
from estrella.engine.native.entries import FULL, Form
from estrella.engine.native.kinds import CANNOT_COMPILE, INT, UNFORESEEN, RefusalError
from estrella.engine.native.outside import Bound, Reads, unwrapped
from estrella.engine.native.pipeline import NOWHERE, Unit

__all__ = ["FAILED", "FULL", "NativeFunctions", "compile_functions"]

FAILED = -1

_latest = threading.local()
# No bytecode runs in this callback, so Ctrl-C cannot be raised, and lost, in it.
_report = ctypes.CFUNCTYPE(None, ctypes.c_int64)(partial(setattr, _latest, "cause"))
_compiled: deque[tuple[Reads, "NativeFunctions"]] = deque(maxlen=16)


@dataclass(frozen=True)
class NativeFunctions:
    """Machine code that needs no GIL. Each function may return `FAILED`."""

    width: int
    """The `int64` words in a state."""
    integer_steps: bool
    cost_type: type
    """`int` if costs and estimates are all integers, and otherwise `float`."""
    expand: int
    """`int64 f(int64* state, void* steps, int64 capacity)` writes rows of a state
    and a cost, and returns their number or `FULL`."""
    estimate: int
    """`int64 f(int64* state, cost* out)` returns 0."""
    is_goal: int
    """`int64 f(int64* state)` returns 1 or 0. Null if the goals are listed."""
    _state_type: Any
    _unit: Any = field(repr=False)

    def encode(self, state: State) -> tuple[int, ...]:
        """Return the words of `state`."""
        return _words(state, self._state_type, self.width)

    def decode(self, words: tuple[int, ...]) -> State:
        """Return the state that has these words."""
        if self._state_type is int:
            return words[0]
        return tuple.__new__(self._state_type, words)

    def failure(self) -> CompileError:
        """Describe the latest `FAILED` on this thread."""
        notes = list(self._unit.notes)
        place, reason = divmod(_latest.cause, 1 << 32)
        return _error(notes[place], notes[reason])


def compile_functions(problem: Problem, *, heuristic: bool) -> NativeFunctions:
    """Compile a problem's functions, with the values their globals have now.

    >>> problem = Problem((0, 0), lambda s: [((s[0] + 1, s[1]), 0.5)], goal=(3, 0))
    >>> native = compile_functions(problem, heuristic=True)
    >>> native.width, native.cost_type
    (2, <class 'float'>)
    """
    estimate = problem.heuristic if heuristic else no_heuristic
    if isinstance(estimate, Estimates):
        estimate = estimate.table.__getitem__
    functions = [problem.successors, estimate]
    if isinstance(problem.successors, Operators):
        functions[0] = [step[1:] for step in problem.successors.operators]  # type: ignore[call-overload]
    if not (isinstance(problem.is_goal, Goals) or problem.is_goal is no_goal):
        functions.append(problem.is_goal)
    start = problem.start
    shape = (type(start), len(start)) if isinstance(start, tuple) else (int, 1)
    _words(start, *shape)
    with global_compiler_lock:
        for log, native in reversed(_compiled):
            if log.hold_for((functions, shape)):
                return native
        log = Reads((functions, shape))
        unit = Unit(log)
        try:
            native = _compile(unit, Form(*shape), functions)
        except RefusalError as error:
            raise _error(error.place, error.advice) from None
        except UNFORESEEN:
            raise _error(place_of(unit.current), CANNOT_COMPILE) from None
        _compiled.append((log, native))
        return native


def _compile(unit: Unit, form: Form, functions: list[Any]) -> NativeFunctions:
    typed = []
    for entry, function in zip(
        (entries.expand, entries.estimate, entries.is_goal), functions, strict=False
    ):
        loc = unit.current = _definition(function)
        if isinstance(function, list):
            operators, function = function, entries.no_operator
            entry = entries.expand_operators
            for operator, cost in reversed(operators):
                function = Bound(entries.try_operator, (operator, cost, function))
        typed.append(unit.function(Bound(entry, (function, form)), (INT,) * 3, loc))
    report = ctypes.cast(_report, ctypes.c_void_p).value or 0
    names = [unit.export(function, report) for function in typed]
    expand, estimate, is_goal, *_ = *map(unit.library.get_pointer_to_function, names), 0
    return NativeFunctions(
        form.width, "cost" not in form.real, float if form.real else int,
        expand, estimate, is_goal, form.state_type, unit,
    )  # fmt: skip


def _definition(function: Any) -> Any:
    """Return the line to blame for what is wrong with a function's results."""
    function = unwrapped(getattr(function, "neighbors", function))
    code = getattr(getattr(function, "function", function), "__code__", None)
    ours = not code or code.co_filename.startswith(str(Path(__file__).parent))
    return (
        NOWHERE if ours or not code else ir.Loc(code.co_filename, code.co_firstlineno)
    )


def _words(state: State, state_type: type, width: int) -> tuple[int, ...]:
    words = (state,) if state_type is int else state
    if not (
        isinstance(words, tuple)
        and 0 < len(words) == width
        and all(isinstance(x, Integral) and -(2**63) <= int(x) < 2**63 for x in words)
    ):
        raise CompileError(
            "With compile=True, states are 64-bit integers, or tuples of them "
            f"that are all as long as the start; {brief(state)} is not one."
        )
    return tuple(map(int, words))


def _error(place: tuple[str, int] | None, reason: str) -> CompileError:
    if place is None or not place[1]:
        return CompileError(f"With compile=True, {reason}.")
    text = linecache.getline(*place).strip()
    quote = f"\n    {text}" if text else ""
    return CompileError(
        f'File "{place[0]}", line {place[1]}: with compile=True, {reason}.{quote}'
    )
