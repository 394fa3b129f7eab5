"""The spaces that estimate by pattern tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.algorithms.space import Space
from estrella.core.costs import Cost
from estrella.core.primitives import pick, prefetch, trailing_zeros
from estrella.tiles.board import Tiles
from estrella.tiles.patterns.lookup import Maximum, Sum, Tables
from estrella.tiles.patterns.pruning import BLANK_MASK, MOVES_SHIFT, STATE_SHIFT
from estrella.tiles.spaces import Board, DistanceSpace, toggle

Position: TypeAlias = tuple[Board, int, Any]
"""A board, its place in the automaton, and what the tables read for it."""


@dataclass(slots=True, eq=False, repr=False)
class PatternSpace(Space):
    """Every move, and positions that depend on the board alone."""

    branching = 4

    plain: DistanceSpace
    """Knows how boards are packed, and what moves cost."""
    empty: Board
    tables: Tables
    heuristic: Sum | Maximum
    places: NDArray[np.int32]
    """By state and move: the next place."""
    unit: Cost

    def enter(self, tiles: Tiles, place: int) -> Position:
        """Return the position of a start."""
        board = self.empty
        for cell in range(self.plain.cells):
            board = toggle(board, self.plain.slots[cell], pick(tiles, cell))
        return board, place, self.heuristic.read(self.tables, self.plain, board)

    def expand(self, state: Position) -> Iterator[tuple[Position, Cost]]:
        moves = state[1] >> MOVES_SHIFT & 15
        while moves:
            yield self.step(state, trailing_zeros(moves))
            moves &= moves - 1

    def step(self, state: Position, move: int) -> tuple[Position, Cost]:
        child, cost = self.slide(state, move)
        return self.settle(child)[0], cost

    def is_goal(self, state: Position) -> bool:
        return state[0] == self.plain.goal

    def estimate(self, state: Position) -> Cost:
        return self.heuristic.estimate(state[2]) * self.unit

    def slide(self, state: Position, move: int) -> tuple[Position, Cost]:
        """Make a move, and start its lookups."""
        (board, place, reading), plain = state, self.plain
        after = self.places.item(4 * (place >> STATE_SHIFT) + move)
        prefetch(self.places, 4 * (after >> STATE_SHIFT))
        blank, cell = place & BLANK_MASK, after & BLANK_MASK
        tile = plain.tile_at(board, cell)
        board = toggle(toggle(board, plain.slots[cell], tile), plain.slots[blank], tile)
        slide = (4 * blank + move) * plain.cells + tile
        reading = self.heuristic.slide(self.tables, reading, slide)
        return (board, after, reading), plain.prices[move * plain.cells + tile]

    def settle(self, state: Position) -> tuple[Position, Cost]:
        """Finish a move's lookups, and return the position and its estimate."""
        reading, h = self.heuristic.settle(self.tables, state[2])
        return (state[0], state[1], reading), h * self.unit


@dataclass(slots=True, eq=False, repr=False)
class PrunedSpace(PatternSpace):
    """For IDA*: moves are pruned, and a batch of children's lookups overlap."""

    batch = 32
    terminates = True

    def step(self, state: Position, move: int) -> tuple[Position, Cost]:
        return self.slide(state, move)

    def assess(self, state: Position, slack: Cost) -> tuple[Position, Cost]:
        return self.settle(state)
