"""Numba's lowering, extended with operations and checks."""

from typing import TYPE_CHECKING, Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, lowering, types

from estrella.engine.native import containers
from estrella.engine.native.arithmetic import is_whole
from estrella.engine.native.builder import place_of
from estrella.engine.native.containers import CAUSE, DEPTH, PLACE
from estrella.engine.native.kinds import (
    BOOL,
    FLOAT,
    INT,
    LABEL,
    MIXED,
    NONE,
    List,
    RefusalError,
    View,
    dtype_of,
    is_tuple,
    rank,
)
from estrella.engine.native.operators import OPS
from estrella.engine.native.primitives import TOO_PRECISE, WORD, Op

if TYPE_CHECKING:
    from estrella.engine.native.pipeline import Function, Unit


_MAX_DEPTH = 1000


class Lower(lowering.Lower):  # type: ignore[misc]
    """Numba's lowering, with operations, frozen data and exact conversions."""

    def __init__(self, unit: "Unit", function: "Function") -> None:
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

    def call(self, *args: Any, function: "Function") -> Any:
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
        if rank(old) == rank(new) > 0 and dtype_of(old) == dtype_of(new):
            return value
        if isinstance(new, View | List) or new == BOOL:
            raise RefusalError(
                "tuples, lists or arrays of unlike items are mixed; keep to one type"
            )
        return self._convert(value, *(FLOAT if k == MIXED else k for k in (old, new)))

    def _convert(self, number: Any, old: Any, new: Any) -> Any:
        """Convert a number, or fail if that would change it."""
        builder = self.builder
        if (old, new) == (FLOAT, INT):
            self.require(self.apply(is_whole, [old], [number]), "a float is not whole")
        if (old, new) == (INT, FLOAT):
            shifted = builder.add(number, WORD(2**53))
            self.require(builder.icmp_unsigned("<=", shifted, WORD(2**54)), TOO_PRECISE)
        return self.context.cast(builder, number, old, new)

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
