"""The translator's control flow: it runs the bytecode on values it does not know.

Calls and generators are inlined simply by running them. At a branch on an unknown
value, the frames are copied and both ways are followed. Where ways meet, they
share their code if their frames have the same `Shape`, and otherwise each gets a
version of its own; so no value ever needs a type tested at run time. This is basic
block versioning (Chevalier-Boisvert and Feeley, 2015).
"""

import linecache
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from estrella.core.errors import CompileError
from estrella.engine.native import memory
from estrella.engine.native.assembly import Assembly, kind_of, operand
from estrella.engine.native.bytecode import Instruction
from estrella.engine.native.frozen import Freezer
from estrella.engine.native.outside import Getter, Reads
from estrella.engine.native.values import (
    CertainError,
    Frame,
    Layout,
    Shape,
    UnsupportedError,
    Value,
)

Place = tuple[str, int] | None
"""A file and a line of the user's code."""

_MAX_VERSIONS = 20_000
_MAX_DEPTH = 100
_TOO_VARIED = (
    "this takes too many forms to compile; keep each variable to one type, "
    "and use a loop in place of a recursive generator"
)


def compile_error(place: Place, reason: str) -> CompileError:
    if place is None:
        return CompileError(f"With compile=True, {reason}.")
    text = linecache.getline(*place).strip()
    quote = f"\n    {text}" if text else ""
    return CompileError(
        f'File "{place[0]}", line {place[1]}: with compile=True, {reason}.{quote}'
    )


@dataclass
class Facts:
    """What translation has learnt. It starts again until it learns nothing new."""

    varying: defaultdict[Hashable, set[int]] = field(
        default_factory=lambda: defaultdict(set)
    )
    """For each meeting of ways, the leaves that are not the same on all of them."""
    layouts: defaultdict[Hashable, Layout] = field(
        default_factory=lambda: defaultdict(Layout)
    )
    """For each place that allocates memory, what is stored in it."""
    lengths: defaultdict[Hashable, set[int]] = field(
        default_factory=lambda: defaultdict(set)
    )
    """For each place that joins tuples, the lengths of its results."""
    real: set[str] = field(default_factory=set)
    """Which of "step" and "estimate" may be a float."""
    causes: dict[tuple[Place, str], int] = field(default_factory=dict)
    """A number for each way of failing."""
    rebinds: bool = False
    """Whether any function assigns to a `nonlocal` variable."""
    changed: bool = True


class Machine:
    """One pass over one function and all that it calls."""

    def __init__(self, facts: Facts, reads: Reads, freezer: Freezer) -> None:
        self.facts, self.reads, self.freezer = facts, reads, freezer
        self.out = Assembly(self._cause)
        self.frames: list[Frame] = []
        self.operands: tuple[Any, ...] = ()
        """The stack as the current instruction found it."""
        self.keywords: tuple[str, ...] = ()
        self.place: Place = None
        self.must_merge = False
        self._pending: list[tuple[tuple[Frame, ...], str, Place, bool]] = []
        self._versions: dict[Hashable, tuple[str, list[Any]]] = {}

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def read(self, getter: Getter, holder: Any, name: Any) -> Any:
        return self.freezer.adopt(self.reads.read(getter, holder, name))

    def site(self) -> Hashable:
        """Name the current instruction, together with the calls that led to it."""
        return tuple((frame.code, frame.pc) for frame in self.frames)

    def run(self, execute: Callable[["Machine", Instruction], None]) -> None:
        """Translate every way on from the current frames."""
        self.defer(self.out.label)
        while self._pending:
            frames, self.out.label, self.place, self.must_merge = self._pending.pop()
            self.frames = list(frames)
            try:
                while self.frames and self._arrive():
                    execute(self, self._fetch())
            except CertainError as error:
                self.out.fail(str(error))
            except UnsupportedError as error:
                raise compile_error(self.place, str(error)) from None

    def defer(self, label: str, merge: bool = False) -> None:
        """Go on later, at `label`, from a copy of the frames as they now are."""
        self._pending.append((Shape(tuple(self.frames)).copy, label, self.place, merge))

    def enter(self, frame: Frame) -> None:
        if len(self.frames) > _MAX_DEPTH:
            raise UnsupportedError(_TOO_VARIED)
        if not frame.code.in_library:
            for depth, earlier in enumerate(self.frames):
                if (
                    earlier.code is frame.code
                    and frame.pc == 0
                    and not frame.code.generator
                ):
                    self._save_callers(depth, frame)
                    break
        self.frames.append(frame)

    def _save_callers(self, depth: int, frame: Frame) -> None:
        """Make recursion a loop: move the frames from `depth` up into memory."""
        callers = Shape(tuple(self.frames[depth:]))
        others = Shape((*self.frames[:depth], frame)).mutables
        if self.facts.rebinds or any(
            type(each) is Frame and each in others for each in callers.mutables
        ):
            raise UnsupportedError(
                "recursion cannot share a generator or a nonlocal variable; "
                "pass lists and return values instead"
            )
        frame.callers = memory.allocate(self, 1)
        memory.store_shape(self, frame.callers, 0, callers)
        del self.frames[depth:]
        self.must_merge = True

    def _fetch(self) -> Instruction:
        frame = self.frame
        instruction = frame.code.instructions[frame.pc]
        frame.pc += 1
        self.operands = tuple(frame.stack)
        if not (frame.code.installed and (self.place or frame.code.in_library)):
            self.place = frame.code.source.co_filename, instruction.line
        return instruction

    def _arrive(self) -> bool:
        """Meet any other way that leads here. Tell whether there is code to write."""
        if not self.must_merge and self.frame.pc not in self.frame.code.joins:
            return True
        self.must_merge = False
        shape = Shape(tuple(self.frames))
        varying = self.facts.varying[shape.key]
        if shape.key in self._versions:
            label, leaves = self._versions[shape.key]
            differing = {
                i for i, leaf in enumerate(leaves) if not _same(leaf, shape.leaves[i])
            }
            if differing <= varying:
                self.out.jump(label, [shape.leaves[i] for i in sorted(varying)])
                return False
            varying |= differing
            self.facts.changed = True
        if len(self.facts.varying) > _MAX_VERSIONS:
            raise UnsupportedError(_TOO_VARIED)
        self._start_version(shape, sorted(varying))
        return True

    def _start_version(self, shape: Shape, varying: list[int]) -> None:
        args = [shape.leaves[i] for i in varying]
        label = self.out.block(list(map(kind_of, args)))
        self.out.jump(label, args)
        self.out.label = label
        self._versions[shape.key] = label, shape.leaves
        if varying:
            parameters = dict(zip(varying, self.out.parameters(label), strict=True))
            self.frames = list(Shape(shape.copy, parameters.get).copy)

    def _cause(self, reason: str) -> int:
        return self.facts.causes.setdefault(
            (self.place, reason), len(self.facts.causes)
        )


def _same(a: Any, b: Any) -> bool:
    return a is b or (Value not in (type(a), type(b)) and operand(a) == operand(b))
