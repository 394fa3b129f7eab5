"""Builds a puzzle's space from its rules, and translates to and from it."""

import dataclasses
import functools
import itertools
import math
from fractions import Fraction
from typing import Any

from estrella.algorithms.loop import Node
from estrella.core.costs import Cost
from estrella.engine.encoding import Encoding, Purpose, Route
from estrella.tiles.board import Tiles
from estrella.tiles.rules import DIRECTIONS, UNDO, Rules
from estrella.tiles.spaces import (
    MOVE_COUNT,
    Board,
    ConflictSpace,
    DistanceSpace,
    Position,
)

HEURISTICS = "misplaced", "manhattan", "linear_conflict"

_WAYS_IN = None, *DIRECTIONS
_ROWS_PER_CELL = len(_WAYS_IN) * (MOVE_COUNT + 1)
_BATCH = 16
"""Independent nodes hide each other's latency, which is worth half the speed again."""
_LESSON_CELLS = 10
"""Boards this small are searched in the textbook's order."""
_MOST_COMPILED_CELLS = 100
_LONGEST_COMPILED_LINE = 62
_DEAREST_COMPILED_MOVE = 1 << 40
PRICE_BITS = 46
"""A board's h is under 2**17 moves, which leaves this many bits of an integer."""


def can_compile(rules: Rules) -> bool:
    """Say whether the boards and costs fit machine words."""
    return (
        len(rules.goal) <= _MOST_COMPILED_CELLS
        and max(rules.shape) <= _LONGEST_COMPILED_LINE
        and all(
            type(cost) in (int, float) and cost <= _DEAREST_COMPILED_MOVE
            for cost in rules.direction_costs.values()
        )
    )


def estimate(rules: Rules, heuristic: str, tiles: Tiles) -> Cost:
    """Return one of `HEURISTICS` for a board."""
    space = _space(rules, heuristic, Purpose.PLAIN)
    return space.measure(_pack(tiles)) * space.unit


class TileEncoding(Encoding):
    def __init__(
        self,
        rules: Rules,
        start: Tiles,
        heuristic: str,
        purpose: Purpose,
        compiled: bool,
    ) -> None:
        self.rules, self.start = rules, start
        self.plain = plain = _space(rules, heuristic, purpose)
        board, place = _pack(start), _place(rules, start.index(0))
        h = plain.measure(board)
        if compiled:
            space, board = _in_arrays(plain), _signed(board)
            super().__init__(space, [(board, place, h)], True, type(plain.unit))
        else:
            super().__init__(plain, [(board, place, h)])

    def decode(self, state: Position) -> Tiles:
        return tuple(self.plain.tile_at(state[0], c) for c in range(self.plain.cells))

    def route(self, nodes: list[Node]) -> Route:
        cells = [node[0][1] // _ROWS_PER_CELL for node in nodes[1:]]
        return self.rules.replay(self.start, cells)


def _tile_bits(cells: int) -> int:
    return max(4, (cells - 1).bit_length())


@functools.cache
def _slots(cells: int) -> list[tuple[int, int]]:
    bits = _tile_bits(cells)
    return [(cell // (64 // bits), cell % (64 // bits) * bits) for cell in range(cells)]


def _pack(tiles: Tiles) -> Board:
    slots = _slots(len(tiles))
    words = [0] * (slots[-1][0] + 1)
    for tile, (word, shift) in zip(tiles, slots, strict=True):
        words[word] |= int(tile) << shift
    return tuple(words)


def _signed(board: Board) -> Board:
    return tuple(word - (word >> 63 << 64) for word in board)


@functools.lru_cache(maxsize=64)
def _space(rules: Rules, heuristic: str, purpose: Purpose) -> DistanceSpace:
    cells = len(rules.goal)
    # Free moves call for IDA*'s cycle check, which needs one position a board.
    prunes = purpose is Purpose.DEPTH_FIRST and all(rules.direction_costs.values())
    heuristic = heuristic if purpose.informed else "none"
    prices = [
        rules.cost(action, tile) for action in DIRECTIONS for tile in range(cells)
    ]
    unit = _unit(prices)
    # Rounding down keeps h admissible, and integers keep it free of drift.
    steps = [
        {action: int(rules.cost(action, tile) // unit) for action in DIRECTIONS}
        for tile in range(cells)
    ]
    unreachable = (0,) * cells
    fields: dict[str, Any] = {
        "cells": cells,
        "tile_mask": (1 << _tile_bits(cells)) - 1,
        "goal": _pack(unreachable if purpose is Purpose.EXPLORE else rules.goal),
        "moves": _move_table(rules, prunes),
        "slots": _slots(cells),
        "prices": prices,
        "distance": _distances(rules, heuristic, steps),
        "unit": unit,
        "terminates": prunes,
        "batch": _BATCH if prunes and cells > _LESSON_CELLS else 1,
    }
    if heuristic == "linear_conflict":
        return ConflictSpace(**fields, **_line_tables(rules, steps))
    return DistanceSpace(**fields)


def _unit(prices: list[Cost]) -> Cost:
    """Return a cost of which every price is a whole multiple, or as good as one."""
    if any(isinstance(price, float) for price in prices):
        return math.ldexp(1, max(math.frexp(max(prices))[1] - PRICE_BITS, -1074))
    denominator = math.lcm(*(price.denominator for price in prices))
    return 1 if denominator == 1 else Fraction(1, denominator)


def _moves_from(rules: Rules, blank: int, last: str | None) -> dict[int, str]:
    return {
        c: action for c, action in rules.moves[blank].items() if UNDO[action] != last
    }


def _place(rules: Rules, blank: int, last: str | None = None) -> int:
    """Return the place of a blank that `last` moved; None prunes no move."""
    row = blank * _ROWS_PER_CELL + _WAYS_IN.index(last) * (MOVE_COUNT + 1)
    return row + len(_moves_from(rules, blank, last))


def _move_table(rules: Rules, prunes: bool) -> list[tuple[Any, ...]]:
    cells = len(rules.goal)
    slots = _slots(cells)
    table: list[tuple[Any, ...]] = [(0, slots[0]) * 2 + (0, 0)] * cells * _ROWS_PER_CELL
    for blank, last in itertools.product(range(cells), _WAYS_IN if prunes else [None]):
        first = _place(rules, blank, last) & ~MOVE_COUNT
        for row, (cell, action) in enumerate(_moves_from(rules, blank, last).items()):
            place = _place(rules, cell, action if prunes else None)
            prices = list(DIRECTIONS).index(action) * cells
            table[first + row] = blank, slots[blank], cell, slots[cell], place, prices
    return table


def _distances(rules: Rules, heuristic: str, steps: list[dict[str, int]]) -> list[int]:
    cells, columns = len(rules.goal), rules.shape[1]

    def share(tile: int, cell: int) -> int:
        home, step = rules.home[tile], steps[tile]
        if tile == 0 or cell == home or heuristic == "none":
            return 0
        if heuristic == "misplaced":
            return min(step.values())
        down, right = home // columns - cell // columns, home % columns - cell % columns
        # The tile goes down when the blank goes up.
        vertical = down * step["U"] if down > 0 else -down * step["D"]
        return vertical + (right * step["L"] if right > 0 else -right * step["R"])

    return [share(tile, cell) for cell in range(cells) for tile in range(cells)]


def _line_tables(rules: Rules, steps: list[dict[str, int]]) -> dict[str, Any]:
    (rows, columns), cells = rules.shape, len(rules.goal)
    spans = [(row * columns, 1, columns, "U", "D") for row in range(rows)]
    spans += [(column, columns, rows, "L", "R") for column in range(columns)]
    lines, order = [], []
    for first, stride, length, out, back in spans:
        tiles = rules.goal[first::stride][:length]
        bits = {tile: 1 << i for i, tile in enumerate(tiles) if tile}
        trips = [steps[tile][out] + steps[tile][back] for tile in bits]
        lines.append((first, stride, length, min(trips, default=0)))
        order += [bits.get(tile, 0) for tile in range(cells)]
    lines_of = [(cell // columns, rows + cell % columns) for cell in range(cells)]
    return {"lines": lines, "lines_of": lines_of, "order": order}


@functools.lru_cache(maxsize=64)
def _in_arrays(space: DistanceSpace) -> DistanceSpace:
    from estrella.engine.arrays import array_of  # This imports Numba.

    fields = {f.name: getattr(space, f.name) for f in dataclasses.fields(space)}
    arrays = {name: array_of(v) for name, v in fields.items() if isinstance(v, list)}
    arrays["prices"] = arrays["prices"].astype(type(space.unit))
    return dataclasses.replace(space, **arrays, goal=_signed(space.goal))
