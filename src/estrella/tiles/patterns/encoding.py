"""Builds a puzzle's pattern space, and translates to and from it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from estrella.algorithms.loop import Node
from estrella.core.costs import Cost
from estrella.engine.encoding import Encoding, Purpose, Route
from estrella.tiles.board import Tiles
from estrella.tiles.encoding import PRICE_BITS, TileEncoding
from estrella.tiles.patterns import pruning, terms
from estrella.tiles.patterns.lookup import Tables
from estrella.tiles.patterns.partitions import Level, Pattern
from estrella.tiles.patterns.regions import neighbors
from estrella.tiles.patterns.space import PatternSpace, Position, PrunedSpace
from estrella.tiles.rules import DIRECTIONS, Rules
from estrella.tiles.spaces import DistanceSpace


class Heuristic:
    """Loaded tables, fitted to one puzzle's rules."""

    def __init__(
        self,
        rules: Rules,
        level: Level,
        tables: Tables,
        starts: Mapping[Pattern, int],
        automaton: pruning.Ints,
    ) -> None:
        self.rules, self.tables, self.automaton = rules, tables, automaton
        self.plain = TileEncoding(rules, rules.goal, "manhattan", Purpose.PLAIN, False)
        tiles = range(len(rules.goal))
        costs = [[rules.cost(action, tile) for tile in tiles] for action in DIRECTIONS]
        unit = self.plain.plain.unit
        excess = int(max(map(max, costs)) // unit).bit_length() - PRICE_BITS
        self.unit = unit * 2 ** max(excess, 0)
        # Rounding down keeps h admissible, and integers keep it free of drift.
        prices = np.array([[int(cost // self.unit) for cost in row] for row in costs])
        self.terms = terms.maximum(level, rules, prices, starts)
        self._spaces: dict[tuple[Purpose, bool], tuple[PatternSpace, Any]] = {}

    def encode(self, start: Tiles, purpose: Purpose, compiled: bool) -> Encoding:
        """Return the space for an informed search, with the start's position."""
        if (purpose, compiled) not in self._spaces:
            self._spaces[purpose, compiled] = self._space(purpose, compiled)
        space, enter = self._spaces[purpose, compiled]
        place = space.places.item(start.index(0) - len(start))
        position = enter(space, start, place)
        return PatternEncoding(self.plain, space, start, position, compiled)

    def estimate(self, tiles: Tiles) -> Cost:
        """Return h for a board."""
        encoding = self.encode(tuple(map(int, tiles)), Purpose.PLAIN, False)
        return encoding.space.estimate(encoding.starts[0])

    def _space(self, purpose: Purpose, compiled: bool) -> tuple[PatternSpace, Any]:
        """Return a space, and its method `enter` for the same engine."""
        rules = self.rules
        plain = TileEncoding(rules, rules.goal, "manhattan", Purpose.PLAIN, compiled)
        assert isinstance(plain.space, DistanceSpace)
        kind: type[PatternSpace]
        # A cycle has moves in all four directions, so it is free only if they all are.
        if purpose is Purpose.DEPTH_FIRST and any(rules.direction_costs.values()):
            kind, places = PrunedSpace, self.automaton
        else:
            every_move = neighbors(rules.shape)
            kind, places = PatternSpace, pruning.places(rules.shape, every_move)
        empty = (0,) * len(plain.plain.goal)
        space = kind(plain.space, empty, self.tables, self.terms, places, self.unit)
        if not compiled:
            return space, PatternSpace.enter
        from estrella.engine.jit import kernel  # This imports Numba.

        return space, kernel(PatternSpace.enter, space, rules.goal, 0)


class PatternEncoding(Encoding):
    """One start in a pattern space."""

    def __init__(
        self,
        plain: TileEncoding,
        space: PatternSpace,
        start: Tiles,
        position: Position,
        compiled: bool,
    ) -> None:
        super().__init__(space, [position], compiled, type(space.unit))
        self.plain, self.start = plain, start

    def decode(self, state: Position) -> Tiles:
        return self.plain.decode(state)

    def route(self, nodes: list[Node]) -> Route:
        cells = [node[0][1] & pruning.BLANK_MASK for node in nodes[1:]]
        return self.plain.rules.replay(self.start, cells)
