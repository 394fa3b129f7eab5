"""The heuristics that a puzzle can have, weakest first, and what each costs to get."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from estrella.tables import climb, store
from estrella.tables.watch import Watch
from estrella.tiles.board import Shape
from estrella.tiles.patterns import database, pruning
from estrella.tiles.patterns.encoding import Heuristic
from estrella.tiles.patterns.index import make_index
from estrella.tiles.patterns.lookup import Tables
from estrella.tiles.patterns.partitions import Level, Pattern, canonical, levels
from estrella.tiles.patterns.regions import neighbors
from estrella.tiles.rules import Rules

_BUILD_SECONDS_A_BYTE = 40e-9
_COMPILE_SECONDS = 1.0
_SMALL_TABLES, _SHALLOW, _DEEP = 20_000_000, 10, 14
"""Learning which long paths repeat others takes more time and memory than these."""
_MOST_RULES = 64


@dataclass(eq=False)
class _Loaded:
    """Tables in memory, and the heuristics made from them."""

    tables: Tables
    starts: dict[Pattern, int]
    automata: dict[tuple[Shape, str], pruning.Ints] = field(default_factory=dict)
    heuristics: dict[tuple["Rung", Rules], Heuristic] = field(default_factory=dict)


_loaded: dict[frozenset[Pattern], _Loaded] = {}
"""Oldest first. Goals that mirror each other have the same key."""


class Rung:
    """One heuristic for a board's shape and the blank's goal cell."""

    def __init__(self, shape: Shape, blank: int, level: Level) -> None:
        self.level, self._board = level, (shape, blank)
        parts = (part for partition in level for part in partition)
        self.patterns = frozenset(canonical(shape, blank, part)[0] for part in parts)

    def __reduce__(self) -> Any:
        return _rung, (*self._board, self.level)

    @functools.cached_property
    def size(self) -> int:
        """The bytes that its tables take."""
        return _size(self.patterns)

    @property
    def is_loaded(self) -> bool:
        return self.patterns in _loaded

    def missing(self) -> list[Pattern]:
        """Return the patterns whose tables are not on disk."""
        stored = store.stored()
        return [each for each in self.patterns if database.name(each) not in stored]

    def seconds(self) -> float:
        """Guess how long `load` would take."""
        if self.is_loaded:
            return 0.0
        missing = self.missing()
        building = _size(missing) * _BUILD_SECONDS_A_BYTE
        loading = self.size * climb.LOAD_SECONDS_A_BYTE
        return loading + building + _COMPILE_SECONDS * bool(missing)

    def load(self, rules: Rules, watch: Watch) -> Heuristic:
        """Return the heuristic for `rules`, after loading or building its tables."""
        loaded = _loaded.get(self.patterns)
        if loaded and (heuristic := loaded.heuristics.get((self, rules))):
            return heuristic
        with watch.turn():
            return self._fit(rules, watch)

    def _fit(self, rules: Rules, watch: Watch) -> Heuristic:
        loaded = _loaded.get(self.patterns) or self._load_tables(watch)
        if heuristic := loaded.heuristics.get((self, rules)):
            return heuristic
        key = rules.shape, _pricing(rules)
        if key not in loaded.automata:
            depth = _SHALLOW if self.size < _SMALL_TABLES else _DEEP
            loaded.automata[key] = pruning.load(rules.shape, depth, key[1], watch)
        if len(loaded.heuristics) >= _MOST_RULES:
            loaded.heuristics.clear()
        heuristic = loaded.heuristics[self, rules] = Heuristic(
            rules, self.level, loaded.tables, loaded.starts, loaded.automata[key]
        )
        return heuristic

    def _load_tables(self, watch: Watch) -> _Loaded:
        climb.make_room(_loaded, self.size, _size)
        patterns = sorted(self.patterns)
        ends = list(accumulate(map(database.size, patterns), initial=0))
        bits = np.empty(self.size, np.uint8)
        for pattern, table in zip(patterns, np.split(bits, ends[1:-1]), strict=True):
            database.load(pattern, table, watch)
        shape = patterns[0].shape
        sizes = frozenset(pattern.tiles.bit_count() for pattern in patterns)
        tables = Tables(make_index(shape, sizes), bits, neighbors(shape).ravel())
        starts = {each: 8 * end for each, end in zip(patterns, ends, strict=False)}
        loaded = _loaded[self.patterns] = _Loaded(tables, starts)
        return loaded


def rungs(rules: Rules, limit: int | None) -> list[Rung]:
    """Return the rungs whose tables fit in `limit` bytes and in this machine."""
    limit = climb.room(limit)
    return [rung for rung in _ladder(rules.shape, rules.home[0]) if rung.size <= limit]


@functools.cache
def _ladder(shape: Shape, blank: int) -> list[Rung]:
    return [Rung(shape, blank, level) for level in levels(shape, blank)]


def _rung(shape: Shape, blank: int, level: Level) -> Rung:
    """Return the ladder's own rung if it has one, so that its heuristics are shared."""
    own = (rung for rung in _ladder(shape, blank) if rung.level == level)
    return next(own, None) or Rung(shape, blank, level)


def _size(patterns: Iterable[Pattern]) -> int:
    return sum(map(database.size, patterns))


def _pricing(rules: Rules) -> pruning.Pricing:
    up, down, left, right = rules.direction_costs.values()
    if rules.by_tile:
        return "tile"
    return "length" if up + down == left + right else "axis"
