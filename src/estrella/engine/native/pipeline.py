"""The private pipeline: inline, infer types, and lower with Python's checks."""

import inspect
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any

from llvmlite import ir as llvm
from numba.core import bytecode, callconv, cgutils, funcdesc, ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack

from estrella.engine.native import containers
from estrella.engine.native.containers import CAUSE, DEPTH, END, NEXT, PLACE, RARE
from estrella.engine.native.frozen import Freezer
from estrella.engine.native.inference import Inference
from estrella.engine.native.inliner import Inliner
from estrella.engine.native.kinds import (
    INT,
    LABEL,
    ONLY_AN_ACTION,
    List,
    RefusalError,
    common,
    spelt,
)
from estrella.engine.native.lowering import Lower
from estrella.engine.native.outside import Reads
from estrella.engine.native.primitives import WORD, Op

NOWHERE = ir.Loc(__file__, 0)
_EXPORTED = ".for_c"
_STACK_WORDS = 4096


@dataclass(eq=False)
class Function:
    """A function, inlined and typed for some types of arguments."""

    source: Any
    kinds: tuple[Any, ...]
    ir: Any
    typemap: dict[str, Any] = field(default_factory=dict)
    result: Any = None
    typed: bool = False
    recursive: bool = False
    refusal: Any = None
    descriptor: Any = None


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Wait for the whole: optimising each fragment alone triples the time."""
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not (function.is_declaration or function.name.endswith(_EXPORTED)):
                function.linkage = "internal"
        # Loops over a state are too short to repay vectorising.
        passes, builder = self._codegen._module_pass_manager(
            loop_vectorize=False, slp_vectorize=False, opt=2
        )
        passes.run(self._final_module, builder)


class Unit:
    """The functions of one problem, which become one library of machine code."""

    def __init__(self, log: Reads) -> None:
        cpu_target.target_context.refresh()
        self.context = cpu_target.target_context.subtarget(enable_nrt=False)
        self.context.error_model = callconv.create_error_model("numpy", self.context)
        self.library = _Library(self.context.codegen(), "estrella")
        self.log, self.freezer = log, Freezer()
        self.notes: dict[Any, int] = {None: 0}
        """A number for each reason to fail, and each place to fail at."""
        self.current = NOWHERE
        """The latest line of the user's that was worked on."""
        self._functions: dict[Any, Function] = {}
        self._inlined: dict[Any, Inliner] = {}
        self._forms: dict[Any, Any] = {}

    def note(self, fact: Any) -> Any:
        return WORD(self.notes.setdefault(fact, len(self.notes)))

    def function(
        self, source: Any, kinds: tuple[Any, ...], loc: Any = NOWHERE
    ) -> Function:
        """Type `source`, or return it as far as it is typed if this is recursion."""
        name: Any = id(source)
        if (
            isinstance(source, FunctionType)
            and not source.__closure__
            and source.__globals__.get("__package__") == __package__
        ):
            name = source.__code__
        if (name, kinds) in self._functions:
            function = self._functions[name, kinds]
            if function.refusal:
                raise RefusalError(*function.refusal)
            function.recursive |= not function.typed
            if function.typed and _outgrown(function.result and function.result[0]):
                function.typed = False
                Inference(self, function).run()
                function.typed = True
            return function
        # Each typing needs its own lists, since they learn their types from it.
        inliner = self._inlined.get((name, len(kinds)))
        if inliner is None or inliner.makes_lists:
            inliner = Inliner(self.log, source, len(kinds), loc)
            self._inlined[name, len(kinds)] = inliner
        names = [f"a{i}" for i in range(1 + len(kinds))]
        identity = bytecode.FunctionIdentity.from_function(spelt)
        body = ir.FunctionIR(
            inliner.blocks, False, identity, loc, {}, len(names), names
        )
        function = self._functions[name, kinds] = Function(source, kinds, body)
        try:
            Inference(self, function).run()
        except RefusalError as error:
            function.refusal = error.advice, error.place
            raise
        function.typed = True
        return function

    def form(self, op: Op, given: tuple[Any, ...]) -> tuple[tuple[Any, ...], Any, Any]:
        """Return the types of `op`'s parameters and result, and its code."""
        if (op, given) in self._forms:
            return self._forms[op, given]  # type: ignore[no-any-return]
        kinds = tuple(
            kind.type
            if isinstance(kind, types.Optional) and i < op.takes_none
            else kind
            for i, kind in enumerate(given)
        )
        way: Any = op
        form: tuple[tuple[Any, ...], Any, Any]
        while isinstance(way, Op):
            way = way.choose(*kinds) if _accepts(way.choose, len(kinds)) else None
        if not way:
            raise RefusalError(_no_way(op, kinds))
        if isinstance(way, FunctionType):
            function = self.function(way, kinds)
            result = function.result[0] if function.result else None
            form = kinds, result, partial(Lower.call, function=function)
            if not function.typed:
                return form
        else:
            form = kinds, way[0], way[1]
        if not isinstance(form[1], List):  # A list's type may yet change.
            self._forms[op, given] = form
        return form

    def lower(self, function: Function) -> Any:
        if function.descriptor is None:
            function.result = function.result or types.UniTuple(INT, 1)
            describe = funcdesc.PythonFunctionDescriptor.from_specialized_function
            function.descriptor = describe(
                function.ir,
                function.typemap,
                function.result,
                {},
                self.context.mangler,
                inline=not (function.recursive or function.source in RARE),
                noalias=False,
                abi_tags=(),
            )
            with (
                self.context.push_code_library(self.library),
                ConfigStack().enter(Flags()),
            ):
                Lower(self, function).lower()
        return function.descriptor

    def export(self, function: Function, report: int) -> str:
        """Wrap `function` for C. It gets an arena, and tells `report` of a failure."""
        release = self.function(containers.release.choose(), ())
        module = self.library.create_ir_module("wrapper")
        name = f"{self.lower(function).mangled_name}{_EXPORTED}"
        wrapper = llvm.Function(module, llvm.FunctionType(WORD, [WORD] * 3), name)
        builder = llvm.IRBuilder(wrapper.append_basic_block())
        words = builder.alloca(WORD, _STACK_WORDS)
        arena = builder.ptrtoint(words, WORD)
        slots = [builder.gep(words, [WORD(i)]) for i in range(DEPTH + 1)]
        bounds = {NEXT: len(slots), END: _STACK_WORDS}
        for i, slot in enumerate(slots):
            builder.store(
                builder.add(arena, WORD(8 * bounds[i])) if i in bounds else WORD(0),
                slot,
            )
        status, result = self.call(builder, function, [arena, *wrapper.args])
        self.call(builder, release, [arena])
        with cgutils.if_unlikely(builder, status.is_error):
            callback = llvm.FunctionType(llvm.VoidType(), [WORD]).as_pointer()
            code = builder.or_(
                builder.shl(builder.load(slots[PLACE]), WORD(32)),
                builder.load(slots[CAUSE]),
            )
            builder.call(builder.inttoptr(WORD(report), callback), [code])
            builder.ret(WORD(-1))
        builder.ret(builder.extract_value(result, 0))
        self.library.add_ir_module(module)
        return name

    def call(self, builder: Any, function: Function, args: list[Any]) -> Any:
        descriptor = self.lower(function)
        callee = self.context.declare_function(builder.module, descriptor)
        return self.context.call_conv.call_function(
            builder, callee, function.result, descriptor.argtypes, args
        )


def _outgrown(kind: Any) -> bool:
    """Tell whether a list has been widened since it was given this type."""
    return isinstance(kind, List) and any(
        common(kind.item, site.item) != kind.item for site in kind.sites
    )


def _accepts(function: Any, count: int) -> bool:
    code = function.__code__ if isinstance(function, FunctionType) else None
    return (
        not code
        or bool(code.co_flags & inspect.CO_VARARGS)
        or code.co_argcount == count
    )


def _no_way(op: Op, kinds: tuple[Any, ...]) -> str:
    if LABEL in kinds:
        return ONLY_AN_ACTION
    return (
        f"{op.name or 'this'} is not supported on {' and '.join(map(spelt, kinds))}; "
        "write it with numbers, tuples and loops"
    )
