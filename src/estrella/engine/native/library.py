"""Stand-ins for sets, dictionaries, text and parts of the standard library."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from estrella.engine.native import tables
from estrella.engine.native.containers import codes
from estrella.engine.native.kinds import TEXT, family
from estrella.engine.native.operators import label
from estrella.engine.native.outside import ABSENT
from estrella.engine.native.primitives import (
    Op,
    Static,
    integer,
    itself,
    require,
    snapshot,
)
from estrella.engine.native.standins import METHODS, is_iterator, stands_in, unordered

_is_two = Static(lambda r: r == 2)
_entries = Op(lambda x: tables.pairs if family(x) is dict else itself)
_as_text = snapshot(TEXT)
# The halves of a heap's operations that `heapq` keeps in Python.
_sift_down, _sift_up = vars(heapq)["_siftdown"], vars(heapq)["_siftup"]


@stands_in("update")
def _update(target: Any, items: Any) -> None:
    for item in unordered(items):
        tables.add(target, item)


@stands_in(set, frozenset)
def _set(items: Any = ()) -> Any:
    return {item for item in unordered(items)}  # noqa: C416


@stands_in(dict)
def _dict(items: Any = ()) -> Any:
    pairs = items if is_iterator(items) else _entries(items)
    return {key: value for key, value in pairs}  # noqa: C416


@stands_in("setdefault")
def _set_default(table: Any, key: Any, default: Any) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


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


@stands_in(itertools.product)
def _product(a: Any, b: Any = ABSENT, *, repeat: int = 1) -> Iterator[Any]:
    require(
        repeat == (2 if b is ABSENT else 1), "product() gives only pairs; nest loops"
    )
    a = tuple(a)
    columns = a if b is ABSENT else tuple(b)
    return ((x, y) for x in a for y in columns)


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


def _ascii(text: Any) -> Iterator[int]:
    for code in codes(text):
        require(code < 128, "this method takes only ASCII; test `in` a string instead")
        yield code


def _count(text: Any, first: str, last: str) -> int:
    return sum(ord(first) <= code <= ord(last) for code in _ascii(text))


def _recased(text: Any, first: str, shift: int) -> Any:
    return _as_text([c + shift * (0 <= c - ord(first) < 26) for c in _ascii(text)])


def _of_text(function: Any, otherwise: Any = None) -> Op:
    return Op(lambda text: function if text == TEXT else otherwise, "this method")


stands_in(deque)(lambda items=(): list(items))
METHODS |= {
    "popleft": lambda items: items.pop(0),
    "appendleft": lambda items, item: items.insert(0, item),
    "add": tables.add,
    "discard": tables.discard,
    "issubset": lambda items, other: items <= set(other),
    "isdisjoint": lambda items, other: not any(x in items for x in unordered(other)),
    "isdigit": _of_text(lambda t: _count(t, "0", "9") == len(t) > 0),
    "isalpha": _of_text(
        lambda t: _count(t, "a", "z") + _count(t, "A", "Z") == len(t) > 0
    ),
    "islower": _of_text(lambda t: _count(t, "a", "z") > 0 == _count(t, "A", "Z")),
    "isupper": _of_text(lambda t: _count(t, "A", "Z") > 0 == _count(t, "a", "z")),
    "lower": _of_text(lambda t: _recased(t, "A", 32), label),
    "upper": _of_text(lambda t: _recased(t, "a", -32), label),
}
