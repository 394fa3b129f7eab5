"""Operations on data, and the few that are written as LLVM instructions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from estrella.engine.native.kinds import (
    BOOL,
    CHARACTER,
    FLOAT,
    INT,
    MIXED,
    NONE,
    TEXT,
    List,
    RefusalError,
    View,
    common,
    is_tuple,
    rank,
)

WORD = llvm.IntType(64)
OVERFLOW = "an integer does not fit in 64 bits; keep the numbers smaller"
TOO_PRECISE = "an integer above 2**53 meets a float; use smaller ones, or math.inf"


@dataclass(eq=False)
class Op:
    """An operation. Given its arguments' types, `choose` returns how to do it.

    That is a Python function to compile, another `Op`, `None` if there is no way, or
    a result type with a function of the lowering and the arguments' LLVM values.
    """

    choose: Callable[..., Any]
    name: str = ""
    takes_none: int = 99
    """From this argument on, `None` is a value like any other."""

    def __call__(self, *args: Any) -> Any:
        raise TypeError("An operation can only be used in compiled code.")


@dataclass(eq=False)
class Static:
    """A function of values that are known while inlining: it gives one, or an `Op`."""

    decide: Callable[..., Any]

    def __call__(self, *args: Any) -> Any:
        raise TypeError("This can only be used in compiled code.")


def op(choose: Callable[..., Any]) -> Op:
    return Op(choose, choose.__name__.strip("_"))


def fragment(function: Callable[..., Any]) -> Op:
    """Make an operation of a function, compiled once for each set of types."""
    return Op(lambda *kinds: function, function.__name__.strip("_"), 0)


def require(*args: Any) -> Op:
    """In compiled code, `require(condition, reason)` fails unless `condition` holds."""
    return Op(lambda condition: (NONE, lambda low, x: low.require(x, args[-1])))


def numba_op(function: Any) -> Op:
    """Return Numba's own form of a function of numbers."""

    def choose(*kinds: Any) -> Any:
        typing = cpu_target.typing_context
        callee = typing.resolve_value_type(function)
        plain = tuple(FLOAT if kind == MIXED else kind for kind in kinds)
        signature = typing.resolve_function_type(callee, plain, {})

        def emit(low: Any, *args: Any) -> Any:
            args = tuple(map(low.cast, args, kinds, signature.args))
            return low.context.get_function(callee, signature)(low.builder, args)

        return signature and (signature.return_type, emit)

    return Op(choose, function.__name__)


def checked(name: str) -> Op:
    """Return integer addition, subtraction or multiplication that cannot wrap."""

    def emit(low: Any, a: Any, b: Any) -> Any:
        pair = getattr(low.builder, f"s{name}_with_overflow")(a, b)
        low.require(low.builder.not_(low.builder.extract_value(pair, 1)), OVERFLOW)
        return low.builder.extract_value(pair, 0)

    return Op(lambda a, b: (INT, emit))


def c_function(name: str, result: Any) -> Op:
    """Return a function of the C library, which LLVM may not swap for another."""

    def emit(low: Any, *args: Any) -> Any:
        kind = llvm.FunctionType(
            low.context.get_value_type(result), [x.type for x in args]
        )
        function = cgutils.get_or_insert_function(low.module, kind, name)
        function.attributes.add("nobuiltin")
        return low.builder.call(function, args)

    return Op(lambda *kinds: (result, emit))


def cast_to(kind: Any) -> Op:
    return Op(lambda old: (kind, lambda low, x: low.cast(x, old, kind)))


itself = Op(lambda kind: (kind, lambda low, x: x), takes_none=0)
arena = Op(lambda: (INT, lambda low: low.arena))
following = Op(
    lambda i: (INT, lambda low, i: low.builder.add(i, WORD(1), flags=["nsw"]))
)
word = Op(lambda *_: (INT, lambda low, *at: low.builder.load(low.word(*at))))
set_word = Op(
    lambda *_: (
        NONE,
        lambda low, a, i, x: low.builder.store(x, low.word(a, i)) and None,
    )
)
to_int, to_float, to_mixed = cast_to(INT), cast_to(FLOAT), cast_to(MIXED)
integer = Op(lambda x: x in (INT, BOOL, MIXED) and to_int, "use as an integer")


@op
def pick(condition: Any, a: Any, b: Any) -> Any:
    """`a if condition else b`, without a branch."""
    kind = common(a, b)
    return kind, lambda low, c, x, y: low.builder.select(
        c, low.cast(x, a, kind), low.cast(y, b, kind)
    )


def _parts(low: Any, kind: Any, value: Any) -> list[Any]:
    """Return the address, step and length of a view or a list."""
    words = cgutils.unpack_tuple(low.builder, value)
    if isinstance(kind, List):
        low.require(
            cgutils.is_not_null(low.builder, words[0]),
            "a list is read before it is made",
        )
        return [low.builder.load(low.word(words[0], WORD(i))) for i in range(3)]
    return list(words[:3])


@op
def parts(items: Any) -> Any:
    return types.UniTuple(INT, 3), lambda low, x: low.pack(_parts(low, items, x))


@op
def within(items: Any, index: Any) -> Any:
    return BOOL, lambda low, x, i: low.builder.icmp_signed(
        "<", i, _parts(low, items, x)[2]
    )


@op
def head(items: Any) -> Any:
    """The address that a list consists of."""
    return INT, lambda low, x: low.builder.extract_value(x, 0)


@op
def shaped(like: Any, *words: Any) -> Any:
    """Make a list or a view from its first words, with the type and rest of `like`."""
    return like, lambda low, old, *new: low.pack(
        [*new, *cgutils.unpack_tuple(low.builder, old)[len(new) :]]
    )


def model(kind: Any) -> Op:
    """Return an operation that gives a value whose type alone is of use."""
    return Op(
        lambda *_: (kind, lambda low, *_: low.context.get_constant_null(kind)),
        takes_none=0,
    )


@op
def row_size(items: Any) -> Any:
    return INT, lambda low, _: WORD(8 * len(low.leaves(items.item)))


def _address(low: Any, kind: Any, items: Any, index: Any) -> Any:
    start, step, _ = _parts(low, kind, items)
    return low.builder.add(start, low.builder.mul(index, step))


def _load(low: Any, number: Any, address: Any) -> Any:
    pointer = low.builder.inttoptr(
        address, low.context.get_data_type(number).as_pointer()
    )
    return low.context.unpack_value(low.builder, number, pointer)


def widened(item: Any) -> Any:
    wide = {types.Integer: INT, types.Float: FLOAT, type(CHARACTER): TEXT}
    return wide.get(type(item), item)


@op
def at(items: Any, index: Any) -> Any:
    """Read an item, unchecked. What an array holds is widened."""
    item = items.item
    wide = widened(item)

    def emit(low: Any, x: Any, i: Any) -> Any:
        address = _address(low, items, x, i)
        if items.kind is range:
            return address
        if items == TEXT:
            return low.pack([address, WORD(4), WORD(1)])
        if item == CHARACTER:  # NumPy stores the empty string as a zero.
            size = cgutils.is_not_null(low.builder, _load(low, TEXT.item, address))
            return low.pack([address, WORD(4), low.builder.zext(size, WORD)])
        if rank(items) > 1:
            return low.pack([address, *cgutils.unpack_tuple(low.builder, x)[3:]])
        if not isinstance(item, types.Number | types.Boolean):
            return low.load(item, address)
        value = _load(low, item, address)
        if item == types.uint64:
            low.require(low.builder.icmp_signed(">=", value, WORD(0)), OVERFLOW)
        return low.cast(value, item, wide)

    return None if item is types.undefined else TEXT if items == TEXT else wide, emit


def _put(items: Any, index: Any, item: Any) -> Any:
    if isinstance(items, List):
        items.admit(item)
    return NONE, lambda low, x, i, value: low.store(
        low.cast(value, item, items.item), _address(low, items, x, i)
    )


put = Op(_put, takes_none=2)


def snapshot(kind: View) -> Op:
    """Return an operation that views, as `kind`, the items that a list now has."""
    return Op(lambda items: (kind, lambda low, x: low.pack(_parts(low, items, x))))


def _view(on_stack: bool) -> Op:
    def choose(items: Any) -> Any:
        if isinstance(items, List) and items.kind is set:
            raise RefusalError("a set made here has no order; loop over sorted(...)")
        if isinstance(items, List) and items.kind is dict:
            pair = [items.item] * 2 if items.item is types.undefined else items.item
            return snapshot(View(dict, *pair))
        if not is_tuple(items):
            return isinstance(items, View | List) and itself
        kind = View(tuple, common(*items))
        return kind, lambda low, x: low.spill(x, items, kind, on_stack)

    return Op(choose, "a loop or an index")


view = _view(on_stack=False)
borrow = _view(on_stack=True)
"""Like `view`, for use only until the fragment returns."""
