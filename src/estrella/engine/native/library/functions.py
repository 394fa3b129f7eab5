"""Stand-ins for the built-in functions, and for some of `math` and `itertools`."""

import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import GeneratorType
from typing import Any, ClassVar

from estrella.engine.native.library.intrinsics import (
    choose,
    fma,
    push,
    refuse,
    require,
    view,
)
from estrella.engine.native.library.mappings import new_dict, new_set, unordered
from estrella.engine.native.library.sequences import (
    Sequence,
    Tuple,
    new_list,
    new_tuple,
)

STAND_INS: dict[Any, Any] = {
    list: new_list,
    tuple: new_tuple,
    set: new_set,
    dict: new_dict,
}
_NOTHING = object()
_COMPENSATED_SUM = sys.version_info >= (3, 12)


def stands_in(*originals: Any) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        STAND_INS.update(dict.fromkeys(originals, function))
        return function

    return register


@dataclass(frozen=True)
class Range(Sequence):
    start: int
    stop: int
    step: int
    stands_for: ClassVar[type] = range

    def __len__(self) -> int:
        return max(-((self.start - self.stop) // self.step), 0)

    def __iter__(self) -> Iterator[int]:
        i = self.start
        while choose(self.step > 0, i < self.stop, i > self.stop):
            yield i
            i += self.step

    def at(self, i: int) -> int:
        return self.start + i * self.step

    def part(self, start: int, step: int, size: int) -> Any:
        return Range(self.at(start), self.at(start + size * step), step * self.step)


@stands_in(range)
def _range(start: Any, stop: Any = None, step: Any = 1) -> Range:
    if stop is None:
        start, stop = 0, start
    require(step != 0, "a range's step is zero")
    return Range(operator.index(start), operator.index(stop), operator.index(step))


@stands_in(next)
def _next(items: Any, default: Any = _NOTHING) -> Any:
    for item in items:
        return item
    require(default is not _NOTHING, "next() finds nothing")
    return default


@stands_in(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Iterator[Any]:
    for item in iterable:
        yield start, item
        start += 1


def _each(function: Any, values: Any) -> Any:
    return push(_each(function, values[:-1]), function(values[-1])) if values else ()


def _row(iterators: Any, strict: bool) -> Any:
    """Return the next item of each iterator, or `None` if one has run out."""
    if not iterators:
        return ()
    row = _row(iterators[:-1], strict)
    if row is None and not strict:
        return None
    for item in iterators[-1]:
        require(row is not None, "zip() is given unequal lengths")
        return push(row, item)
    require(not (strict and row), "zip() is given unequal lengths")
    return None


@stands_in(zip)
def _zip(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    iterators = _each(iter, iterables)
    while row := _row(iterators, strict):
        yield row


@stands_in(map)
def _map(function: Any, *iterables: Any) -> Iterator[Any]:
    return (function(*row) for row in _zip(*iterables))


@stands_in(filter)
def _filter(test: Any, items: Any) -> Iterator[Any]:
    return (item for item in items if (item if test is None else test(item)))


@stands_in(reversed)
def _reversed(items: Any) -> Iterator[Any]:
    if isinstance(items, (dict, set)):  # noqa: UP038
        refuse("reverse a list of the keys instead")
    return (items[i] for i in range(len(items) - 1, -1, -1))


@stands_in(sorted)
def _sorted(items: Any, *, key: Any = None, reverse: bool = False) -> Any:
    result = new_list(unordered(items) if key is None else items)
    result.sort(key=key, reverse=reverse)
    return result


@stands_in(any)
def _any(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@stands_in(all)
def _all(items: Any) -> bool:
    return not any(not item for item in items)


@stands_in(sum)
def _sum(items: Any, start: Any = 0) -> Any:
    total, lost = start, 0.0
    for item in items:
        if _COMPENSATED_SUM and isinstance(total, float) and isinstance(item, float):
            large = abs(total) >= abs(item)
            lost += (
                choose(large, total, item) - (total + item) + choose(large, item, total)
            )
        total = total + item
    if _COMPENSATED_SUM and isinstance(total, float) and math.isfinite(lost):
        return total + lost
    return total


def extreme(better: Any, *values: Any, key: Any = None, default: Any = _NOTHING) -> Any:
    """Return `min` or `max`, as `better` is `<` or `>`."""
    items = values if len(values) > 1 else values[0]
    best, best_rank = default, _NOTHING
    for item in unordered(items) if key is None else items:
        rank = item if key is None else key(item)
        if best_rank is _NOTHING or better(rank, best_rank):
            best, best_rank = item, rank
    require(best is not _NOTHING, "min() or max() is given nothing")
    return best


@stands_in(ord)
def _ord(text: Any) -> Any:
    require(isinstance(text, str) and len(text) == 1, "ord() needs one character")
    return Tuple.at(view(text), 0)


def digit(text: Any) -> int:
    """Return `int(text)`."""
    value = ord(text[0]) - ord("0")
    require(len(text) == 1 and 0 <= value <= 9, "int() can read only one digit")
    return value


def call_method(receiver: Any, name: str, *args: Any) -> Any:
    return getattr(receiver, name)(*args)


def has_items(items: Any) -> bool:
    return len(items) > 0


@dataclass(frozen=True)
class Tested:
    value: Any
    truth: bool


def tested(value: Any) -> Tested:
    return Tested(value, bool(value))


def contains(items: Any, item: Any, wanted: bool) -> Any:
    if isinstance(items, GeneratorType):
        return any(each == item for each in items) == wanted
    return bool(items.__contains__(item)) == wanted


@stands_in(itertools.repeat)
def _repeat(item: Any, times: Any = None) -> Iterator[Any]:
    while times is None or (times := times - 1) >= 0:
        yield item


@stands_in(itertools.chain)
def _chain(*iterables: Any) -> Iterator[Any]:
    return (item for items in iterables for item in items)


@stands_in(itertools.pairwise)
def _pairwise(items: Any) -> Iterator[Any]:
    last = _NOTHING
    for item in items:
        if last is not _NOTHING:
            yield last, item
        last = item


def _products(pools: Any) -> Iterator[Any]:
    if not pools:
        yield ()
        return
    for row in _products(pools[:-1]):
        for item in pools[-1]:
            yield push(row, item)


def _times(pools: Any, count: int) -> Any:
    return pools + _times(pools, count - 1) if count else ()


@stands_in(itertools.product)
def _product(*iterables: Any, repeat: int = 1) -> Iterator[Any]:
    return _products(_times(_each(tuple, iterables), repeat))


def _choices(pool: Any, count: int, ordered: bool) -> Iterator[Any]:
    """Yield positions in `pool`, with the items that stand there."""
    if count == 0:
        yield (), ()
        return
    for used, row in _choices(pool, count - 1, ordered):
        for i in range(used[-1] + 1 if used and not ordered else 0, len(pool)):
            if not (ordered and i in used):
                yield push(used, i), push(row, pool[i])


@stands_in(itertools.combinations)
def _combinations(items: Any, r: int) -> Iterator[Any]:
    return (row for _, row in _choices(tuple(items), r, False))


@stands_in(itertools.permutations)
def _permutations(items: Any, r: Any = None) -> Iterator[Any]:
    return (
        row for _, row in _choices(tuple(items), len(items) if r is None else r, True)
    )


@stands_in(divmod)
def _divmod(a: Any, b: Any) -> Any:
    return a // b, a % b


def slow_arithmetic(name: str, a: Any, b: Any) -> Any:
    """Do the arithmetic that takes a loop or several branches."""
    if name == "pow":
        return _integer_power(a, b)
    require(name != "matmul", "@ is given numbers")
    rest = math.fmod(a, b)
    quotient = (a - rest) / b
    if rest and (b < 0) != (rest < 0):
        rest, quotient = rest + b, quotient - 1.0
    if name == "mod":
        return rest or math.copysign(0.0, b)
    return float(round(quotient)) or math.copysign(0.0, a / b)


def _integer_power(base: int, exponent: int) -> int:
    require(exponent >= 0, "an integer has a negative power; make the base a float")
    result = 1
    while exponent:
        result *= choose(exponent & 1 == 1, +base, 1)
        exponent >>= 1
        base *= choose(exponent > 0, +base, 1)
    return result


@stands_in(math.gcd)
def _gcd(a: int, b: int) -> int:
    a, b = operator.index(a), operator.index(b)
    while b:
        a, b = b, a % b
    return abs(a)


@stands_in(math.isqrt)
def _isqrt(n: int) -> int:
    root = int(math.sqrt(operator.index(n)))
    return root - (root * root > n)


@stands_in(math.prod)
def _prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def _norm(sides: Any) -> float:
    """Return the length of a vector, with the correction that CPython makes."""
    total = lost = 0.0
    for side in sides:
        x = float(side)
        require(x == 0 or 1e-140 < abs(x) < 1e140, "a distance is too large or small")
        square = x * x
        lost += fma(x, x, -square) + (
            max(total, square) - (total + square) + min(total, square)
        )
        total += square
    root = math.sqrt(total)
    return root and root + (fma(-root, root, total) + lost) / (2 * root)


@stands_in(math.hypot)
def _hypot(*sides: Any) -> float:
    return _norm(sides)


@stands_in(math.dist)
def _dist(p: Any, q: Any) -> float:
    return _norm(float(a) - float(b) for a, b in zip(p, q, strict=True))


STAND_INS |= {
    math.isinf: lambda x: abs(x) == math.inf,
    math.isfinite: lambda x: abs(x) < math.inf,
    math.isnan: lambda x: x != x,
    math.radians: lambda x: x * (math.pi / 180),
    math.degrees: lambda x: x * (180 / math.pi),
}
