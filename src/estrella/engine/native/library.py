"""Stand-ins for `set`, `dict` and parts of the standard library."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from estrella.engine.native import tables
from estrella.engine.native.kinds import family
from estrella.engine.native.outside import ABSENT
from estrella.engine.native.primitives import Op, Static, integer, itself, require
from estrella.engine.native.standins import is_iterator, stands_in, unordered

_is_two = Static(lambda r: r == 2)
_entries = Op(lambda x: tables.pairs if family(x) is dict else itself)
# The halves of a heap's operations that `heapq` keeps in Python.
_sift_down, _sift_up = vars(heapq)["_siftdown"], vars(heapq)["_siftup"]


@stands_in(set)
def _set(items: Any = ()) -> Any:
    return {item for item in unordered(items)}  # noqa: C416


@stands_in(dict)
def _dict(items: Any = ()) -> Any:
    pairs = items if is_iterator(items) else _entries(items)
    return {key: value for key, value in pairs}  # noqa: C416


@stands_in(heapq.heappush)
def _heap_push(heap: Any, item: Any) -> None:
    heap.append(item)
    _sift_down(heap, 0, len(heap) - 1)


@stands_in(heapq.heappop)
def _heap_pop(heap: Any) -> Any:
    least = heap[0]
    heap[0] = heap[-1]
    heap.pop()
    if heap:
        _sift_up(heap, 0)
    return least


@stands_in(math.prod)
def _prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@stands_in(math.factorial)
def _factorial(n: int) -> int:
    require(n >= 0, "a factorial's argument is negative")
    return math.prod(range(2, n + 1))


@stands_in(math.comb)
def _comb(n: int, k: int) -> int:
    require(min(n, k) >= 0, "comb() is given a negative number")
    ways = int(k <= n)
    for i in range(min(k, n - k)):
        ways = ways * (n - i) // (i + 1)
    return ways


@stands_in(math.isqrt)
def _isqrt(n: int) -> int:
    root = int(math.sqrt(integer(n)))
    return root - (root * root > n)


@stands_in(itertools.repeat)
def _repeat(item: Any) -> Iterator[Any]:
    while True:
        yield item


@stands_in(itertools.chain)
def _chain(a: Any, b: Any) -> Iterator[Any]:
    yield from a
    yield from b


def _words(pool: Any, length: int) -> Iterator[Any]:
    size = len(pool)
    for n in range(size**length):
        yield tuple(pool[n // size**i % size] for i in range(length - 1, -1, -1))


@stands_in(itertools.product)
def _product(a: Any, b: Any = ABSENT, *, repeat: int = 1) -> Iterator[Any]:
    rows = tuple(a)
    if b is not ABSENT:
        require(repeat == 1, "product() repeats only one sequence; nest loops")
        columns = tuple(b)
        return ((x, y) for x in rows for y in columns)
    if _is_two(repeat):
        return ((x, y) for x in rows for y in rows)
    return _words(rows, repeat)


def _selections(size: int, r: int, ascending: bool) -> Iterator[list[int]]:
    """Yield the ways to choose `r` distinct indexes, in lexicographic order."""
    chosen: list[int] = []
    index = 0
    require(r >= 0, "a negative number of items is chosen")
    while True:
        if len(chosen) == r:
            yield chosen
        elif index < size:
            if index not in chosen:
                chosen.append(index)
                index = index if ascending else -1
            index += 1
            continue
        if not chosen:
            return
        index = chosen.pop() + 1


@stands_in(itertools.combinations)
def _combinations(items: Any, r: int) -> Iterator[Any]:
    pool = tuple(items)
    if _is_two(r):
        return ((x, y) for i, x in enumerate(pool) for y in pool[i + 1 :])
    return (tuple(pool[i] for i in way) for way in _selections(len(pool), r, True))


@stands_in(itertools.permutations)
def _permutations(items: Any, r: Any = None) -> Iterator[Any]:
    pool = tuple(items)
    if _is_two(r):
        return (
            (x, y) for i, x in enumerate(pool) for j, y in enumerate(pool) if i != j
        )
    ways = _selections(len(pool), len(pool) if r is None else r, False)
    return (tuple(pool[i] for i in way) for way in ways)


@stands_in(itertools.pairwise)
def _pairwise(items: Any) -> Iterator[Any]:
    pool = tuple(items)
    return zip(pool, pool[1:], strict=False)  # noqa: RUF007


stands_in(deque)(lambda items=(): list(items))
