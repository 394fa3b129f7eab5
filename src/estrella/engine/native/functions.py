"""A problem's functions as C function pointers, compiled once while they hold."""

import ctypes
import threading
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any

from estrella.core.costs import State
from estrella.core.errors import CompileError, brief
from estrella.core.problem import Estimates, Goals, Problem, no_goal, no_heuristic
from estrella.engine.native import memory, opcodes, primitives  # noqa: F401
from estrella.engine.native.assembly import machine_code
from estrella.engine.native.frozen import Freezer
from estrella.engine.native.library import entries
from estrella.engine.native.library.entries import FULL
from estrella.engine.native.library.intrinsics import Memory
from estrella.engine.native.library.sequences import Tuple
from estrella.engine.native.machine import Facts, Machine, Place, compile_error
from estrella.engine.native.objects import call
from estrella.engine.native.outside import Reads
from estrella.engine.native.values import (
    Address,
    Layout,
    Record,
    Shape,
    Value,
    field_names,
    fits,
)

__all__ = ["FAILED", "FULL", "NativeFunctions", "compile_functions"]

FAILED = -1
_MAX_PASSES = 40
_PARAMETERS = {"expand": (Address, int), "estimate": (Address,), "is_goal": ()}

_latest = threading.local()
# No bytecode runs in this callback, so Ctrl-C cannot be raised, and lost, in it.
_report = ctypes.CFUNCTYPE(None, ctypes.c_int64)(partial(setattr, _latest, "cause"))
_lock = threading.Lock()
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
    _causes: list[tuple[Place, str]] = field(repr=False)
    _keep_alive: Any = field(repr=False)

    def encode(self, state: State) -> tuple[int, ...]:
        """Return the words of `state`."""
        words = (state,) if self._state_type is int else state
        if not (
            isinstance(words, tuple)
            and len(words) == self.width
            and all(isinstance(word, Integral) and fits(int(word)) for word in words)
        ):
            raise CompileError(
                "With compile=True, states are 64-bit integers, or tuples of them "
                f"that are all as long as the start; {brief(state)} is not one."
            )
        return tuple(map(int, words))

    def decode(self, words: tuple[int, ...]) -> State:
        """Return the state that has these words."""
        if self._state_type is int:
            return words[0]
        return tuple.__new__(self._state_type, words)

    def failure(self) -> CompileError:
        """Describe the latest `FAILED` on this thread."""
        return compile_error(*self._causes[_latest.cause])


def compile_functions(problem: Problem, *, heuristic: bool) -> NativeFunctions:
    """Compile a problem's functions, with the values their globals have now.

    >>> problem = Problem((0, 0), lambda s: [((s[0] + 1, s[1]), 0.5)], goal=(3, 0))
    >>> native = compile_functions(problem, heuristic=True)
    >>> native.width, native.cost_type
    (2, <class 'float'>)
    """
    estimate = problem.heuristic if heuristic else no_heuristic
    if isinstance(estimate, Estimates):
        estimate = partial(entries.look_up, estimate.table)
    functions = {"expand": problem.successors, "estimate": estimate}
    if not (isinstance(problem.is_goal, Goals) or problem.is_goal is no_goal):
        functions["is_goal"] = problem.is_goal
    start = problem.start
    form = (type(start), len(start)) if isinstance(start, tuple) else (int, 1)
    with _lock:
        for reads, native in reversed(_compiled):
            if reads.hold_for((functions, form)):
                break
        else:
            reads = Reads((functions, form))
            native = _Compiler(reads, *form).compile(functions, start)
            _compiled.append((reads, native))
    native.encode(start)
    return native


class _Compiler:
    def __init__(self, reads: Reads, state_type: type, width: int) -> None:
        self.reads, self.state_type, self.width = reads, state_type, width
        self.facts, self.freezer, self.words = Facts(), Freezer(), Layout()
        self.words.tag(Shape(0))
        self.declarations: set[str] = set()

    def compile(self, functions: dict[str, Any], start: State) -> NativeFunctions:
        blank = NativeFunctions(
            self.width, True, int, 0, 0, 0, self.state_type, [], None
        )
        blank.encode(start)
        texts = {name: self._translate(name, each) for name, each in functions.items()}
        if self.facts.real == {"estimate"}:  # Steps were written as integers.
            texts["expand"] = self._translate("expand", functions["expand"])
        engine = machine_code([*self.declarations, *texts.values()])
        addresses = {name: engine.get_function_address(name) for name in texts}
        return NativeFunctions(
            self.width,
            "step" not in self.facts.real,
            float if self.facts.real else int,
            addresses["expand"],
            addresses["estimate"],
            addresses.get("is_goal", 0),
            self.state_type,
            list(self.facts.causes),
            (engine, self.freezer),
        )

    def _translate(self, name: str, function: Any) -> str:
        kinds = (Address, *_PARAMETERS[name])
        parameters = [Value(kind, f"%p{i}") for i, kind in enumerate(kinds)]
        for _ in range(_MAX_PASSES):
            self.facts.changed = False
            m = Machine(self.facts, self.reads, self.freezer)
            state = self._state(m, parameters[0])
            call(
                m,
                getattr(entries, name),
                self.freezer.adopt(function),
                state,
                *parameters[1:],
            )
            m.run(opcodes.execute)
            if not self.facts.changed:
                self.declarations |= m.out.declarations
                report = ctypes.cast(_report, ctypes.c_void_p).value or 0
                return m.out.text(name, parameters, report)
        raise compile_error(m.place, "tuples nest ever more deeply; use a list")

    def _state(self, m: Machine, address: Value) -> Any:
        rows = Record(Memory, (self.words, address))
        if self.state_type is int:
            return memory.load(m, rows, 0)
        if field_names(self.state_type):
            fields = (memory.load(m, rows, i) for i in range(self.width))
            return Record(self.state_type, tuple(fields))
        return Record(Tuple, (rows, 0, 1, self.width))
