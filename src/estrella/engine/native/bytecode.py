"""A function's instructions, with the joins and live variables among them."""

import dis
import inspect
import sysconfig
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

_HERE = Path(__file__).parent
_INSTALLED = (
    str(_HERE.parents[1]),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib")),
)
_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_EXITS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
_PAIRS = ("LOAD_FAST_LOAD_FAST", "STORE_FAST_LOAD_FAST", "STORE_FAST_STORE_FAST")


class Instruction(NamedTuple):
    name: str
    arg: int
    """For a jump, the index of its target."""
    value: Any
    line: int


class Code:
    """A code object, decoded."""

    def __init__(self, source: CodeType) -> None:
        self.source = source
        self.variables = (
            *dict.fromkeys(source.co_varnames + source.co_cellvars),
            *source.co_freevars,
        )
        self.in_library = source.co_filename.startswith(str(_HERE / "library"))
        self.installed = source.co_filename.startswith(_INSTALLED)
        self.generator = bool(source.co_flags & inspect.CO_GENERATOR)
        self.instructions = _decode(source)
        following = [self._following(pc) for pc in range(len(self.instructions))]
        self.branches = any(len(targets) > 1 for targets in following)
        self.joins = _joins(following)
        self.live = self._live(following)

    def _following(self, pc: int) -> tuple[int, ...]:
        name, target, *_ = self.instructions[pc]
        if name in _EXITS:
            return ()
        if name in _JUMPS:
            return (target,)
        return (pc + 1, target) if dis.opmap[name] in dis.hasjrel else (pc + 1,)

    def _live(self, following: list[tuple[int, ...]]) -> list[int]:
        """Return, for each instruction, a bit mask of the variables yet to be read."""
        live, before = [0] * len(following), None
        while live != before:
            before = live.copy()
            for pc, (name, arg, *_) in reversed(list(enumerate(self.instructions))):
                for target in following[pc]:
                    live[pc] |= live[target]
                if name == "STORE_FAST":
                    live[pc] &= ~(1 << arg)
                elif dis.opmap[name] in dis.haslocal + dis.hasfree:
                    live[pc] |= 1 << arg
        return live


def _joins(following: list[tuple[int, ...]]) -> set[int]:
    """Return the instructions that can be reached in more than one way."""
    seen, joins, stack = set(), set(), [0]
    while stack:
        if (pc := stack.pop()) in seen:
            joins.add(pc)
        else:
            seen.add(pc)
            stack += following[pc]
    return joins


def _decode(source: CodeType) -> list[Instruction]:
    instructions: list[Instruction] = []
    index, line = {}, source.co_firstlineno
    for raw in dis.get_instructions(source):
        index[raw.offset] = len(instructions)
        line = (raw.positions and raw.positions.lineno) or line
        name, arg, value = raw.opname, raw.arg or 0, raw.argval
        if name in _PAIRS:
            instructions.append(
                Instruction(name.split("_")[0] + "_FAST", arg >> 4, value[0], line)
            )
            name, arg, value = name.split("_FAST_")[1], arg & 15, value[1]
        elif name == "KW_NAMES":
            value = source.co_consts[arg]
        elif name == "BINARY_OP":
            value = raw.argrepr
        instructions.append(Instruction(name, arg, value, line))
    return [
        each._replace(arg=index[each.value])
        if dis.opmap[each.name] in dis.hasjrel
        else each
        for each in instructions
    ]


@lru_cache(maxsize=1024)
def decoded(source: CodeType, filename: str) -> Code:
    """Decode `source` once. Equal code objects may come from different files."""
    return Code(source)
