"""The private pipeline: inline, infer types, and lower with Python's checks."""

import inspect
from dataclasses import dataclass, field
from functools import partial
from types import FunctionType
from typing import Any

from llvmlite import ir as llvm
from numba.core import (
    bytecode,
    callconv,
    cgutils,
    errors,
    funcdesc,
    ir,
    lowering,
    typeinfer,
    types,
)
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags
from numba.core.targetconfig import ConfigStack
from numba.core.registry import cpu_target

from estrella.engine.native import containers
from estrella.engine.native.containers import CAUSE, DEPTH, END, NEXT, PLACE
from estrella.engine.native.frozen import Freezer
from estrella.engine.native.inliner import Inliner, place_of
from estrella.engine.native.kinds import (
    FLOAT,
    INT,
    LABEL,
    NONE,
    List,
    RefusalError,
    Typing,
    View,
    is_tuple,
    spelt,
)
from estrella.engine.native.operators import OPS
from estrella.engine.native.outside import Reads
from estrella.engine.native.primitives import WORD, Op

NOWHERE = ir.Loc(__file__, 0)
_TYPING = Typing()
_EXPORTED = ".for_c"
_MAX_ROUNDS = 100
_MAX_DEPTH = 1000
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
        self._blocks: dict[Any, Any] = {}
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
            return function
        if (name, len(kinds)) not in self._blocks:
            self._blocks[name, len(kinds)] = (
                source,
                Inliner(self.log, source, len(kinds), loc).blocks,
            )
        names = [f"a{i}" for i in range(1 + len(kinds))]
        identity = bytecode.FunctionIdentity.from_function(spelt)
        body = ir.FunctionIR(
            self._blocks[name, len(kinds)][1],
            False,
            identity,
            loc,
            {},
            len(names),
            names,
        )
        function = self._functions[name, kinds] = Function(source, kinds, body)
        try:
            _Inference(self, function).run()
        except RefusalError as error:
            function.refusal = error.advice, error.place
            raise
        function.typed = True
        return function

    def form(self, op: Op, given: tuple[Any, ...]) -> tuple[tuple[Any, ...], Any, Any]:
        """Return the types that `op` takes its arguments as, its result, and its code."""
        if (op, given) in self._forms:
            return self._forms[op, given]  # type: ignore[no-any-return]
        kinds = tuple(
            kind.type
            if isinstance(kind, types.Optional) and i < op.takes_none
            else kind
            for i, kind in enumerate(given)
        )
        way: Any = op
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
            form = kinds, *way
        if kinds:  # Without arguments it makes a list, whose type may yet change.
            self._forms[op, given] = form
        return form

    def lower(self, function: Function) -> Any:
        if function.descriptor is None:
            function.result = function.result or types.UniTuple(INT, 1)
            function.descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
                function.ir, function.typemap, function.result, {}, mangler=self.context.mangler,
                inline=not function.recursive and function.source not in containers.RARE,
                noalias=False, abi_tags=(),
            )  # fmt: skip
            with (
                self.context.push_code_library(self.library),
                ConfigStack().enter(Flags()),
            ):
                Lower(self, function).lower()
        return function.descriptor

    def export(self, function: Function, report: int) -> str:
        """Wrap `function` for C. It gets an arena, and tells `report` of a failure."""
        [release] = [self.function(containers.release.choose(), ())]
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


def _accepts(function: Any, count: int) -> bool:
    code = function.__code__ if isinstance(function, FunctionType) else None
    return (
        not code
        or bool(code.co_flags & inspect.CO_VARARGS)
        or code.co_argcount == count
    )


def _no_way(op: Op, kinds: tuple[Any, ...]) -> str:
    if LABEL in kinds:
        return "text made at run time, or an object, can only be an action; use numbers"
    return (
        f"{op.name or 'this'} is not supported on {' and '.join(map(spelt, kinds))}; "
        "write it with numbers, tuples and loops"
    )


class _Inference(typeinfer.TypeInferer):  # type: ignore[misc]
    """Numba's type inference, with constraints for operations and frozen data."""

    def __init__(self, unit: Unit, function: Function) -> None:
        super().__init__(_TYPING, function.ir, None)
        self.unit, self.function = unit, function
        for name, kind in zip(
            function.ir.arg_names, (INT, *function.kinds), strict=True
        ):
            self.lock_type(f"arg.{name}", kind, NOWHERE)

    def constrain_statement(self, statement: Any) -> None:
        if isinstance(statement, ir.Assign):
            constraint = partial(self._assign, statement)
            constraint.loc = statement.loc  # type: ignore[attr-defined]
            self.constraints.append(constraint)

    def _assign(self, statement: Any, _: Any) -> None:
        value = statement.value
        if isinstance(value, ir.Const):
            kind = self.unit.freezer.freeze(value.value)[0]
        elif isinstance(value, ir.Arg | ir.Var):
            kind = self.typevars["arg." * isinstance(value, ir.Arg) + value.name].type
        else:
            kinds = tuple(
                self.typevars[x.name].type
                for x in (value.args if value.op == "apply" else value.items)
            )
            if None in kinds:
                return
            kind = (
                self.unit.form(value.fn, kinds)[1]
                if value.op == "apply"
                else types.Tuple(kinds)
            )
        if kind is not None:
            self.add_type(statement.target.name, kind, statement.loc)

    def run(self) -> None:
        self.build_constraint()
        last = [
            b.terminator
            for b in self.blocks.values()
            if isinstance(b.terminator, ir.Return)
        ]
        before = None
        for _ in range(_MAX_ROUNDS):
            refusal = self._round()
            typemap = {name: each.type for name, each in self.typevars.items()}
            self.function.result = last and typemap.get(last[0].value.name) or None
            sites = [
                site
                for k in typemap.values()
                if isinstance(k, List)
                for site in k.sites
            ]
            now = typemap, [site.item for site in sites]
            if now == before:
                break
            before = now
        else:
            refusal = RefusalError(
                "tuples nest ever more deeply; use a list", place_of(self.func_ir.loc)
            )
        if refusal:
            raise refusal
        self.function.typemap = {n: k for n, k in typemap.items() if k is not None}

    def _round(self) -> RefusalError | None:
        """Apply each constraint. One that fails may hold once types have widened."""
        first = None
        for constraint in self.constraints.constraints:
            try:
                constraint(self)
            except RefusalError as error:
                error.place = error.place or place_of(constraint.loc)
                first = first or error
            except errors.TypingError:
                first = first or RefusalError(
                    "these types are not supported; use plain numbers",
                    place_of(constraint.loc),
                )
        return first


class Lower(lowering.Lower):  # type: ignore[misc]
    """Numba's lowering, with operations, frozen data and exact conversions."""

    def __init__(self, unit: Unit, function: Function) -> None:
        self.unit = unit
        super().__init__(
            unit.context, unit.library, function.descriptor, function.ir, {}
        )

    @property
    def arena(self) -> Any:
        return self.fnargs[0]

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        value = statement.value
        try:
            if isinstance(value, ir.Const):
                old, words = self.unit.freezer.freeze(value.value)
                return self.cast(self.assemble(old, map(WORD, words)), old, kind)
            if isinstance(value, ir.Arg):
                return self.fnargs[value.index]
            if isinstance(value, ir.Var):
                return self.cast(
                    self.loadvar(value.name), self.typeof(value.name), kind
                )
            names = [
                x.name for x in (value.args if value.op == "apply" else value.items)
            ]
            kinds, args = tuple(map(self.typeof, names)), list(map(self.loadvar, names))
            if value.op == "build_tuple":
                old = types.Tuple(kinds)
                return self.cast(
                    self.context.make_tuple(self.builder, old, args), old, kind
                )
            return self.cast(
                self.apply(value.fn, kinds, args),
                self.unit.form(value.fn, kinds)[1],
                kind,
            )
        except RefusalError as error:
            error.place = error.place or place_of(self.loc)
            raise

    def lower_block(self, block: Any) -> None:
        for statement in block.body:
            self.loc = statement.loc
            self.unit.current = self.loc if self.loc.line else self.unit.current
            if all(each.name in self.fndesc.typemap for each in statement.list_vars()):
                self.lower_inst(statement)
            elif (
                not isinstance(getattr(statement, "value", None), ir.Var)
                or statement.is_terminator
            ):
                # A value with no type is never made, like an item of an empty list.
                self.builder.store(
                    self.unit.note("a value is missing"),
                    self.word(self.arena, WORD(CAUSE)),
                )
                self._fail()
                break

    def apply(self, op: Op, given: Any, args: list[Any]) -> Any:
        kinds, _, emit = self.unit.form(op, tuple(given))
        result = emit(self, *map(self.cast, args, given, kinds))
        return self.context.get_dummy_value() if result is None else result

    def call(self, *args: Any, function: Function) -> Any:
        builder = self.builder
        if function.recursive:
            depth = builder.load(slot := self.word(self.arena, WORD(DEPTH)))
            self.require(
                builder.icmp_signed("<", depth, WORD(_MAX_DEPTH)),
                "recursion is too deep; use a loop",
            )
            builder.store(builder.add(depth, WORD(1)), slot)
        status, result = self.unit.call(builder, function, [self.arena, *args])
        with cgutils.if_unlikely(builder, status.is_error):
            self._fail()
        if function.recursive:
            builder.store(depth, slot)
        return builder.extract_value(result, 0)

    def require(self, condition: Any, reason: str) -> None:
        with cgutils.if_unlikely(self.builder, self.builder.not_(condition)):
            self.builder.store(
                self.unit.note(reason), self.word(self.arena, WORD(CAUSE))
            )
            self._fail()

    def _fail(self) -> None:
        """Return the failure, which belongs to the innermost line of the user's."""
        if place := place_of(self.loc):
            inner = self.builder.load(slot := self.word(self.arena, WORD(PLACE)))
            unset = cgutils.is_null(self.builder, inner)
            self.builder.store(
                self.builder.select(unset, self.unit.note(place), inner), slot
            )
        self.call_conv.return_exc(self.builder)

    def cast(self, value: Any, old: Any, new: Any) -> Any:
        builder, context = self.builder, self.context
        if old == new or (
            isinstance(new, List) and isinstance(old, List) and old.item == new.item
        ):
            return value
        if new == LABEL or old == NONE:
            return context.get_constant_null(new)
        if isinstance(old, types.Optional):
            data, valid = cgutils.unpack_tuple(builder, value)
            if not isinstance(new, types.Optional):
                self.require(valid, "None is used as a value")
                return self.cast(data, old.type, new)
            return builder.insert_value(self.cast(data, old.type, new), valid, 1)
        if isinstance(new, types.Optional):
            return context.make_optional_value(
                builder, new.type, self.cast(value, old, new.type)
            )
        if isinstance(new, types.BaseTuple):
            items = cgutils.unpack_tuple(builder, value)
            return context.make_tuple(
                builder, new, list(map(self.cast, items, old, new))
            )
        if is_tuple(old) and isinstance(new, List):
            return self.apply(
                containers.empty_list, [new], [context.get_constant_null(new)]
            )
        if isinstance(old, List) and isinstance(new, View):
            self.require(
                builder.not_(self.apply(OPS[bool], [old], [value])),
                "a new list is mixed with one from outside; copy that with list()",
            )
            return context.get_constant_null(new)
        if is_tuple(old):
            return self.spill(value, old, new, on_stack=False)
        if isinstance(old, View) and old.item is types.undefined:
            return value
        if isinstance(new, View | List):
            raise RefusalError(
                "tuples or lists of unlike items are mixed; keep to one type"
            )
        result = context.cast(builder, value, old, new)
        if (old, new) == (INT, FLOAT):
            small = builder.icmp_unsigned(
                "<=", builder.add(value, WORD(2**53)), WORD(2**54)
            )
            self.require(
                small,
                "an integer above 2**53 meets a float; use smaller numbers, or math.inf",
            )
        return result

    def spill(self, value: Any, old: Any, new: Any, on_stack: bool) -> Any:
        """Return a tuple as a view, by putting its items in memory."""
        step = 8 * len(self.leaves(new.item))
        if on_stack:
            start = self.builder.ptrtoint(
                cgutils.alloca_once(
                    self.builder, llvm.ArrayType(WORD, step * len(old) // 8)
                ),
                WORD,
            )
        else:
            start = self.apply(containers.allocate, [INT], [WORD(step * len(old))])
        for i, item in enumerate(cgutils.unpack_tuple(self.builder, value, len(old))):
            self.store(
                self.cast(item, old[i], new.item),
                self.builder.add(start, WORD(i * step)),
            )
        return self.pack([start, WORD(step), WORD(len(old))])

    def pack(self, values: Any) -> Any:
        return cgutils.pack_array(self.builder, values)

    def word(self, address: Any, index: Any) -> Any:
        return self.builder.gep(
            self.builder.inttoptr(address, WORD.as_pointer()), [index]
        )

    def leaves(self, kind: Any) -> list[tuple[list[int], Any]]:
        """Return the path to each number in a value. In memory, each takes a word."""
        return (
            []
            if kind is types.undefined
            else _leaves(self.context.get_value_type(kind), [])
        )

    def store(self, value: Any, address: Any) -> None:
        for i, (path, leaf) in enumerate(_leaves(value.type, [])):
            item = self.builder.extract_value(value, path) if path else value
            convert = {"double": self.builder.bitcast, "i1": self.builder.zext}.get(
                str(leaf)
            )
            item = (
                WORD(0)
                if isinstance(leaf, llvm.PointerType)
                else convert(item, WORD)
                if convert
                else item
            )
            self.builder.store(item, self.word(address, WORD(i)))

    def load(self, kind: Any, address: Any) -> Any:
        count = len(self.leaves(kind))
        return self.assemble(
            kind, (self.builder.load(self.word(address, WORD(i))) for i in range(count))
        )

    def assemble(self, kind: Any, words: Any) -> Any:
        value = self.context.get_constant_null(kind)
        for (path, leaf), word in zip(self.leaves(kind), words, strict=True):
            if not isinstance(leaf, llvm.PointerType):  # The only pointer is None.
                item = (
                    self.builder.bitcast
                    if str(leaf) == "double"
                    else self.builder.trunc
                )(word, leaf)
                value = self.builder.insert_value(value, item, path) if path else item
        return value


def _leaves(kind: Any, path: list[int]) -> list[tuple[list[int], Any]]:
    if not isinstance(kind, llvm.Aggregate):
        return [(path, kind)]
    return [
        leaf
        for i, part in enumerate(kind.elements)
        for leaf in _leaves(part, [*path, i])
    ]
