"""Stand-ins for the methods of built-in types. Each takes its object first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from estrella.engine.native import containers, tables
from estrella.engine.native.access import pop, replace
from estrella.engine.native.arithmetic import ones, zeros
from estrella.engine.native.containers import codes, find
from estrella.engine.native.kinds import BINARY, TEXT, List, family, rank
from estrella.engine.native.operators import append, label, mutator
from estrella.engine.native.primitives import (
    Op,
    at,
    head,
    integer,
    itself,
    require,
    snapshot,
)
from estrella.engine.native.standins import METHODS, is_iterator, stands_in, unordered
from estrella.engine.native.tables import look_up, pairs, values

_extend, _sort = mutator(containers.extend), mutator(containers.sort)
_searchable = Op(lambda items: family(items) in (tuple, list) and itself, "this method")
_as_text = snapshot(TEXT)


@stands_in("extend", list.extend)
def _extend_list(target: Any, items: Any) -> None:
    if is_iterator(items):
        for item in items:
            append(target, item)
    else:
        _extend(target, items)


@stands_in("sort")
def _sort_list(items: Any, *, key: Any = None, reverse: bool = False) -> None:
    _sort(items, items if key is None else list(map(key, items)), bool(reverse))


def _find_text(text: Any, piece: Any) -> int:
    starts = range(len(text) - len(piece) + 1)
    return next((i for i in starts if text[i : i + len(piece)] == piece), -1)


_find = Op(
    lambda items, _: (
        _find_text if items == TEXT else family(items) in (tuple, list) and find
    ),
    "this method",
)


@stands_in("index")
def _index(items: Any, item: Any) -> Any:
    index = _find(items, item)
    require(index >= 0, "index() finds nothing")
    return index


def _count_items(items: Any, item: Any) -> Any:
    return sum(each == item for each in _searchable(items))


def _count_characters(text: Any, character: Any) -> Any:
    require(len(character) == 1, "count() takes one character")
    return sum(each == character for each in text)


def _count_ones(digits: Any, digit: str) -> Any:
    require(digit == "1", 'only "1" can be counted in bin()')
    return head(digits).bit_count()


_COUNTS = {BINARY: _count_ones, TEXT: _count_characters}


@stands_in("get")
def _get(table: Any, key: Any, default: Any = None) -> Any:
    index = look_up(table, key)
    return default if index < 0 else at(values(table), index)


def _clear(items: Any) -> None:
    containers.reserve(items, 0)


def _remove_item(items: Any, item: Any) -> None:
    del items[items.index(item)]


def _remove_member(items: Any, item: Any) -> None:
    require(item in items, "remove() finds nothing")
    tables.discard(items, item)


@stands_in("reverse")
def _reverse(items: Any) -> None:
    items[::-1] = items


_COPIES = {
    list: lambda items: list(items),
    set: lambda items: set(items),
    dict: lambda table: dict(table.items()),
}


def _copy(items: Any) -> Any:
    if rank(items):
        return lambda items: np.array(items)
    if isinstance(items, List) and items.kind is list:
        return lambda items: items[:]
    return _COPIES.get(family(items))


@stands_in("update")
def _update(target: Any, items: Any) -> None:
    for item in unordered(items):
        tables.add(target, item)


@stands_in("setdefault")
def _set_default(table: Any, key: Any, default: Any) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


def _ascii(text: Any) -> Iterator[int]:
    for code in codes(text):
        require(code < 128, "this method takes only ASCII; test `in` a string instead")
        yield code


def _count(text: Any, first: str, last: str) -> int:
    return sum(ord(first) <= code <= ord(last) for code in _ascii(text))


def _recased(text: Any, first: str, shift: int) -> Any:
    return _as_text([c + shift * (0 <= c - ord(first) < 26) for c in _ascii(text)])


@stands_in(chr)
def _chr(code: int) -> Any:
    require(0 <= code < 0x110000, "chr() is given no character's code")
    return _as_text([integer(code)])


def _of_text(function: Any, otherwise: Any = None) -> Op:
    return Op(lambda text: function if text == TEXT else otherwise, "this method")


METHODS |= {
    "format": label,
    "find": _find,
    "clear": Op(lambda items: isinstance(items, List) and _clear, ".clear"),
    "append": append,
    "insert": mutator(containers.insert),
    "pop": lambda items, index=-1: pop(items, index),
    "count": Op(lambda items, _: _COUNTS.get(items, _count_items)),
    "remove": Op(
        lambda items, _: _remove_member if family(items) is set else _remove_item
    ),
    "copy": Op(_copy, ".copy"),
    "join": lambda *_: label(),
    "_replace": replace,
    "keys": Op(lambda table: family(table) is dict and itself, ".keys"),
    "values": values,
    "items": pairs,
    "bit_count": lambda x: ones(abs(x)),
    "bit_length": lambda x: 64 - zeros(abs(x)),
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
