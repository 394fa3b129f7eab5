"""Writing LLVM assembly, and turning it into machine code."""

import struct
from collections.abc import Callable
from itertools import count
from typing import Any

import llvmlite.binding as llvm

from estrella.engine.native.values import Address, CertainError, Value, fits

TYPES: dict[type, str] = {int: "i64", float: "double", bool: "i1", Address: "ptr"}
OVERFLOW = "an integer does not fit in 64 bits; keep the numbers smaller"

# Memory that a call asks for comes from its arena: a stretch of the stack, then
# a chain of blocks from `malloc`, all freed when the call returns.
_ARENA = """
%Arena = type {ptr, i64, ptr, i64}  ; next free word, words left, last block, total
declare ptr @malloc(i64)
declare void @free(ptr)

define internal ptr @take(ptr %arena, i64 %words) noinline {
start:
  %old = load %Arena, ptr %arena
  %left = extractvalue %Arena %old, 1
  %enough = icmp ule i64 %words, %left
  br i1 %enough, label %cut, label %measure
measure:
  %total = extractvalue %Arena %old, 3
  %size = add i64 %words, 8192
  %sum = add i64 %total, %size
  %allowed = icmp ult i64 %sum, 134217728
  br i1 %allowed, label %ask, label %refuse
ask:
  %bytes = shl i64 %size, 3
  %block = call ptr @malloc(i64 %bytes)
  %denied = icmp eq ptr %block, null
  br i1 %denied, label %refuse, label %chain
chain:
  %last = extractvalue %Arena %old, 2
  store ptr %last, ptr %block
  %first = getelementptr i64, ptr %block, i64 1
  %usable = sub i64 %size, 1
  %a = insertvalue %Arena %old, ptr %first, 0
  %b = insertvalue %Arena %a, i64 %usable, 1
  %c = insertvalue %Arena %b, ptr %block, 2
  %d = insertvalue %Arena %c, i64 %sum, 3
  br label %cut
cut:
  %now = phi %Arena [%old, %start], [%d, %chain]
  %result = extractvalue %Arena %now, 0
  %had = extractvalue %Arena %now, 1
  %next = getelementptr i64, ptr %result, i64 %words
  %rest = sub i64 %had, %words
  %e = insertvalue %Arena %now, ptr %next, 0
  %f = insertvalue %Arena %e, i64 %rest, 1
  store %Arena %f, ptr %arena
  ret ptr %result
refuse:
  ret ptr null
}

define internal ptr @room(ptr %arena, i1 %enough, ptr %old, i64 %used, i64 %words) alwaysinline {
start:
  br i1 %enough, label %stay, label %ask, !prof !0
stay:
  ret ptr %old
ask:
  %new = call ptr @take(ptr %arena, i64 %words)
  %denied = icmp eq ptr %new, null
  %bytes = shl i64 %used, 3
  %moved = select i1 %denied, i64 0, i64 %bytes
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 %moved, i1 false)
  ret ptr %new
}

define internal void @release(ptr %arena) alwaysinline {
start:
  %field = getelementptr %Arena, ptr %arena, i32 0, i32 2
  br label %test
test:
  %block = load ptr, ptr %field
  %done = icmp eq ptr %block, null
  br i1 %done, label %end, label %drop
drop:
  %earlier = load ptr, ptr %block
  store ptr %earlier, ptr %field
  call void @free(ptr %block)
  br label %test
end:
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
!0 = !{!"branch_weights", i32 2000, i32 1}
"""

_FUNCTION = """
define i64 @{name}({parameters}) nounwind "probe-stack"="inline-asm" {{
  %arena = alloca %Arena
  %spare = alloca i64, i64 2048
  %fresh = insertvalue %Arena {{ptr null, i64 2048, ptr null, i64 0}}, ptr %spare, 0
  store %Arena %fresh, ptr %arena
  %cause = alloca i64
  %result = alloca i64
{body}
failed:
  %why = load i64, ptr %cause
  call void {report}(i64 %why) cold
  store i64 -1, ptr %result
  br label %done
done:
  call void @release(ptr %arena)
  %answer = load i64, ptr %result
  ret i64 %answer
}}
"""


def kind_of(value: Any) -> type:
    """Return which of `TYPES` a number has."""
    if isinstance(value, Value):
        return value.kind
    return next(kind for kind in (Address, bool, int, float) if isinstance(value, kind))


def operand(value: Any) -> str:
    """Return a number as LLVM spells it."""
    if isinstance(value, Value):
        return value.name
    if isinstance(value, Address):
        return f"inttoptr (i64 {int(value)} to ptr)"
    if isinstance(value, float):
        return "0x" + struct.pack(">d", value).hex()
    if not fits(value):
        raise CertainError(OVERFLOW)
    return str(int(value))


def typed(value: Any) -> str:
    return f"{TYPES[kind_of(value)]} {operand(value)}"


class Assembly:
    """One function being written. `cause` numbers a reason to fail at this point."""

    def __init__(self, cause: Callable[[str], int]) -> None:
        self.declarations: set[str] = set()
        self.label = "start"
        self._cause = cause
        self._numbers = count()
        self._slots: list[str] = []
        self._blocks: dict[str, list[str]] = {"start": []}
        self._phis: dict[str, list[tuple[Value, list[str]]]] = {}

    def write(self, line: str) -> None:
        self._blocks[self.label].append(line)

    def emit(self, kind: type, instruction: str) -> Value:
        result = Value(kind, f"%v{next(self._numbers)}")
        self.write(f"{result.name} = {instruction}")
        return result

    def call(self, kind: type, name: str, *args: Any, returns: str = "") -> Value:
        """Call an LLVM intrinsic, or the very function of libm that Python calls."""
        callee = f"{returns or TYPES[kind]} @{name}"
        parameters = ", ".join(TYPES[kind_of(arg)] for arg in args)
        exact = "" if name.startswith("llvm.") else "nobuiltin memory(none)"
        self.declarations.add(f"declare {callee}({parameters}) {exact}")
        return self.emit(kind, f"call {callee}({', '.join(map(typed, args))})")

    def slot(self, words: int) -> Value:
        """Return the address of some words of the stack."""
        address = Value(Address, f"%v{next(self._numbers)}")
        self._slots.append(f"{address.name} = alloca i64, i64 {words}")
        return address

    def block(self, kinds: list[type] | None = None) -> str:
        """Return the label of a new block, which takes arguments of these kinds."""
        label = f"b{next(self._numbers)}"
        self._blocks[label] = []
        self._phis[label] = [
            (Value(kind, f"%v{next(self._numbers)}"), []) for kind in kinds or ()
        ]
        return label

    def parameters(self, label: str) -> list[Value]:
        return [value for value, _ in self._phis[label]]

    def jump(self, label: str, args: list[Any]) -> None:
        for (_, incoming), arg in zip(self._phis[label], args, strict=True):
            incoming.append(f"[{operand(arg)}, %{self.label}]")
        self.write(f"br label %{label}")

    def branch(self, condition: Value, hint: str = "") -> tuple[str, str]:
        yes, no = self.block(), self.block()
        self.write(f"br {typed(condition)}, label %{yes}, label %{no}{hint}")
        return yes, no

    def require(self, condition: Any, reason: str) -> None:
        """Go on only if `condition` holds."""
        if isinstance(condition, Value):
            yes, self.label = self.branch(condition, ", !prof !0")
            self.fail(reason)
            self.label = yes
        elif not condition:
            raise CertainError(reason)

    def fail(self, reason: str) -> None:
        self.write(f"store i64 {self._cause(reason)}, ptr %cause")
        self.write("br label %failed")

    def finish(self, result: Any) -> None:
        self.write(f"store {typed(result)}, ptr %result")
        self.write("br label %done")

    def text(self, name: str, parameters: list[Value], report: int) -> str:
        """Return the function. On failing, it calls `report` with the cause."""
        lines = [*self._slots, "br label %start"]
        for label, block in self._blocks.items():
            lines.append(f"{label}:")
            for value, incoming in self._phis.get(label, ()):
                lines.append(
                    f"{value.name} = phi {TYPES[value.kind]} {', '.join(incoming)}"
                )
            lines += block
        return _FUNCTION.format(
            name=name,
            parameters=", ".join(map(typed, parameters)).replace("ptr", "ptr noalias"),
            body="\n".join(lines),
            report=operand(Address(report)),
        )


def machine_code(definitions: list[str]) -> Any:
    """Optimise and load some functions. They last as long as the engine returned."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_default_triple().create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        jit=True,
    )
    module = llvm.parse_assembly("\n".join([_ARENA, *definitions]))
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    # Loops over a state are too short to repay it.
    tuning.loop_vectorization = tuning.loop_interleaving = False
    passes = llvm.create_pass_builder(target, tuning)
    passes.getModulePassManager().run(module, passes)
    engine = llvm.create_mcjit_compiler(module, target)
    engine.finalize_object()
    return engine
