"""Operations that plain Python and machine code do differently.

These are the plain forms. The compiler glue swaps each for a few instructions.
"""

import zlib
from collections.abc import Iterator
from typing import Any, TypeVar

from estrella.core.costs import Cost

ROUNDING = 1e-12
"""The relative error that a long sum of floats may have."""


_Function = TypeVar("_Function")


def out_of_line(function: _Function) -> _Function:
    """Mark a long function with many callers, which is slow to compile into each."""
    function.out_of_line = True  # type: ignore[attr-defined]
    return function


def prefetch(table: Any, index: int) -> None:
    """Start to load `table[index]` into the cache. Any index is harmless."""


def popcount(word: int) -> int:
    """Count the bits that are set in a 64-bit word."""
    return (word & (1 << 64) - 1).bit_count()


def trailing_zeros(word: int) -> int:
    """Return the position of the lowest bit that is set. There must be one."""
    return (word & -word).bit_length() - 1


def low_product(a: int, b: int) -> int:
    """Return the low 63 bits of a product. A compiled `*` must never overflow."""
    return a * b & (1 << 63) - 1


def select(condition: bool, if_true: Any, if_false: Any) -> Any:
    """Choose a number without a branch, for a condition that is hard to predict."""
    return if_true if condition else if_false


def precedes(a: tuple[Any, ...], b: tuple[Any, ...]) -> bool:
    """Compare two tuples of numbers without a branch."""
    return a < b


def equal_bits(words: Any, first: int, mask: int, value: int) -> int:
    """Return a bit for each of 8 words from `first` that, masked, equals `value`."""
    return sum((int(words[first + i]) & mask == value) << i for i in range(8))


def add_row(total: tuple[int, ...], words: Any, first: int) -> tuple[int, ...]:
    """Add the words from `first` on to `total`, one to each, as a single vector."""
    return tuple(part + int(words[first + i]) for i, part in enumerate(total))


def append_if(items: Any, item: Any, condition: bool) -> None:
    """Append without a branch. A vector needs room for the item either way."""
    if condition:
        items.append(item)


def pick(words: tuple[int, ...], index: int) -> int:
    """Return `words[index]` without a branch."""
    return words[index]


def replace(words: tuple[int, ...], index: int, word: int) -> tuple[int, ...]:
    """Return `words` with one of them changed."""
    return (*words[:index], word, *words[index + 1 :])


def flatten(state: Any) -> Iterator[int]:
    """Yield integers that stand for `state`: its own, if it is made of integers."""
    if isinstance(state, int):
        yield state
    elif isinstance(state, tuple):
        for part in state:
            yield from flatten(part)
    elif isinstance(state, str):  # Its hash differs from one run to the next.
        yield zlib.crc32(state.encode(errors="replace"))
    else:
        yield hash(state)


def rounding(cost: Cost) -> Cost:
    """Return the largest difference from `cost` that may be only rounding."""
    return float_rounding(cost) if isinstance(cost, float) else 0


def float_rounding(cost: float) -> float:
    """The float form of `rounding`. It never hides a whole unit of cost."""
    return min(cost * ROUNDING, 0.25)


def call_native(address: int, *arguments: Any) -> int:
    """Call a C function on integers and arrays' addresses. It has no plain form."""
    raise NotImplementedError("Only compiled code can call a native function.")
