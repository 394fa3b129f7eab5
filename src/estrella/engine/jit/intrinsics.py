"""The compiled forms of `estrella.core.primitives`."""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from estrella.core import primitives
from estrella.engine.jit.inlining import ByType, Function, compiled_forms
from estrella.engine.jit.spans import Span, address

I32, I64 = ir.IntType(32), ir.IntType(64)


def compiles(plain: Function, wrap: Function = intrinsic) -> Callable[[Any], None]:
    """Register the decorated function, wrapped, as the compiled form of `plain`."""
    return lambda form: compiled_forms.update({plain: wrap(form)})


def _as_is(function: Function) -> Function:
    return function


@compiles(primitives.prefetch)
def _prefetch(typing: Any, table: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        if isinstance(table, Span):
            where = address(builder, table, *values)
        else:
            data = context.make_array(table)(context, builder, values[0]).data
            where = builder.bitcast(builder.gep(data, values[1:]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [where.type, I32, I32, I32])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        read, into_every_level, data_cache = I32(0), I32(3), I32(1)
        builder.call(hint, [where, read, into_every_level, data_cache])
        return context.get_dummy_value()

    return types.none(table, types.int64), emit


@compiles(primitives.popcount)
def _popcount(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return builder.ctpop(*values)

    return types.int64(types.int64), emit


@compiles(primitives.trailing_zeros)
def _trailing_zeros(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return builder.cttz(*values, cgutils.true_bit)

    return types.int64(types.int64), emit


@compiles(primitives.low_product)
def _low_product(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        # Numba's `*` promises no overflow, so LLVM would drop the mask if a, b >= 0.
        return builder.and_(builder.mul(*values), I64((1 << 63) - 1))

    return types.int64(types.int64, types.int64), emit


@compiles(primitives.select)
def _select(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        # Without this, LLVM turns a select in a loop back into a branch.
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = typing.unify_pairs(types.unliteral(if_true), types.unliteral(if_false))
    return kind(types.boolean, kind, kind), emit


@compiles(primitives.precedes)
def _precedes(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        before = cgutils.false_bit
        for i in reversed(range(len(a))):
            is_float = isinstance(a[i], types.Float)
            compare = builder.fcmp_ordered if is_float else builder.icmp_signed
            pair = [builder.extract_value(value, i) for value in values]
            tied = builder.and_(compare("==", *pair), before)
            before = builder.or_(compare("<", *pair), tied)
        return before

    return types.boolean(a, a), emit


@compiles(primitives.equal_bits)
def _equal_bits(typing: Any, words: Any, first: Any, mask: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        eight = ir.VectorType(I64, 8)
        where = builder.bitcast(
            address(builder, words, *values[:2]), eight.as_pointer()
        )
        masks, wanted = eight(ir.Undefined), eight(ir.Undefined)
        for i in range(8):
            masks = builder.insert_element(masks, values[2], I32(i))
            wanted = builder.insert_element(wanted, values[3], I32(i))
        masked = builder.and_(builder.load(where, align=8), masks)
        equal = builder.icmp_signed("==", masked, wanted)
        return builder.zext(builder.bitcast(equal, ir.IntType(8)), I64)

    return types.int64(words, types.int64, types.int64, types.int64), emit


@compiles(primitives.add_row)
def _add_row(typing: Any, total: Any, words: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        row = ir.VectorType(I64, len(total))
        where = builder.bitcast(address(builder, words, *values[1:]), row.as_pointer())
        parts = row(ir.Undefined)
        for i, part in enumerate(cgutils.unpack_tuple(builder, values[0])):
            parts = builder.insert_element(parts, part, I32(i))
        sums = builder.add(parts, builder.load(where, align=8))
        lanes = [builder.extract_element(sums, I32(i)) for i in range(len(total))]
        return cgutils.pack_array(builder, lanes)

    kind = types.UniTuple(types.int64, len(total))
    return kind(kind, words, types.int64), emit


@compiles(primitives.pick)
def _pick(typing: Any, words: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        chosen, *others = cgutils.unpack_tuple(builder, values[0])
        for i, word in enumerate(others, 1):
            here = builder.icmp_signed("==", values[1], I64(i))
            chosen = builder.select(here, word, chosen)
        return chosen

    return types.int64(words, types.int64), emit


@compiles(primitives.replace)
def _replace(typing: Any, words: Any, index: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        old, at, new = values
        if len(words) == 1:
            return context.make_tuple(builder, words, [new])
        parts = [
            builder.select(builder.icmp_signed("==", at, I64(i)), new, part)
            for i, part in enumerate(cgutils.unpack_tuple(builder, old))
        ]
        return context.make_tuple(builder, words, parts)

    return words(words, types.int64, types.int64), emit


def _width(kind: Any) -> int:
    return sum(map(_width, kind)) if isinstance(kind, types.BaseTuple) else 1


def _words(builder: Any, kind: Any, value: Any) -> Iterator[Any]:
    if isinstance(kind, types.BaseTuple):
        for i, part in enumerate(kind):
            yield from _words(builder, part, builder.extract_value(value, i))
    else:
        yield builder.bitcast(value, I64)


@compiles(primitives.flatten)
def _flatten(typing: Any, state: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return cgutils.pack_array(builder, list(_words(builder, state, *values)))

    return types.UniTuple(types.int64, _width(state))(state), emit


@compiles(primitives.call_native)
def _call_native(typing: Any, function: Any, *arguments: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        given = zip(arguments, cgutils.unpack_tuple(builder, values[1]), strict=True)
        passed = [
            address(builder, kind, value, I64(0)) if isinstance(kind, Span) else value
            for kind, value in given
        ]
        shape = ir.FunctionType(I64, [value.type for value in passed])
        return builder.call(builder.inttoptr(values[0], shape.as_pointer()), passed)

    return types.int64(types.int64, types.StarArgTuple.from_types(arguments)), emit


def _exact(cost: int) -> int:
    return 0


@compiles(primitives.rounding, ByType)
def _rounding(cost: Any) -> Function:
    return primitives.float_rounding if isinstance(cost, types.Float) else _exact


@compiles(primitives.append_if, _as_is)
def _append_if(vector: Any, item: Any, condition: bool) -> None:
    vector.items[vector.size] = item
    vector.size += condition
