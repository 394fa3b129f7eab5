"""Builds a puzzle's space from its rules, and translates to and from it."""

import dataclasses
import functools
import math
from fractions import Fraction
from typing import Any

from estrella.algorithms.loop import Node
from estrella.core.costs import Cost
from estrella.engine.encoding import Encoding, Purpose, Route
from estrella.tiles.board import Tiles
from estrella.tiles.rules import DIRECTIONS, Rules
from estrella.tiles.spaces import Board, ConflictSpace, DistanceSpace, Position

HEURISTICS = "misplaced", "manhattan", "linear_conflict"

_MOST_COMPILED_CELLS = 100
_LONGEST_COMPILED_LINE = 62
_DEAREST_COMPILED_MOVE = 1 << 40
_FLOAT_BITS = 46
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
        board, place = _pack(start), start.index(0) * _places_per_cell(rules, purpose)
        h = plain.measure(board)
        self.places_per_cell = _places_per_cell(rules, purpose)
        if compiled:
            space, board = _in_arrays(plain), _signed(board)
            super().__init__(space, [(board, place, h)], True, type(plain.unit))
            self.largest_cost = self.largest_cost if plain.unit == 1 else math.inf
        else:
            super().__init__(plain, [(board, place, h)])

    def decode(self, state: Position) -> Tiles:
        return tuple(self.plain.tile_at(state[0], c) for c in range(self.plain.cells))

    def route(self, nodes: list[Node]) -> Route:
        cells = [node[0][1] // self.places_per_cell for node in nodes[1:]]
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


def _places_per_cell(rules: Rules, purpose: Purpose) -> int:
    """One place for the start, and one for each way in, where undoing is pruned.

    A free move may close a cycle, and the check for that needs equal boards to be
    equal positions.
    """
    prunes = purpose is Purpose.DEPTH_FIRST and all(rules.direction_costs.values())
    return 1 + len(DIRECTIONS) if prunes else 1


@functools.lru_cache(maxsize=64)
def _space(rules: Rules, heuristic: str, purpose: Purpose) -> DistanceSpace:
    cells, places = len(rules.goal), _places_per_cell(rules, purpose)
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
    first_move, moves = _move_table(rules, places)
    unreachable = (0,) * cells
    fields: dict[str, Any] = {
        "cells": cells,
        "tile_mask": (1 << _tile_bits(cells)) - 1,
        "goal": _pack(unreachable if purpose is Purpose.EXPLORE else rules.goal),
        "first_move": first_move,
        "moves": moves,
        "slots": _slots(cells),
        "prices": prices,
        "distance": _distances(rules, heuristic, steps),
        "unit": unit,
        "terminates": places > 1,
    }
    if heuristic == "linear_conflict":
        return ConflictSpace(**fields, **_line_tables(rules, steps))
    return DistanceSpace(**fields)


def _unit(prices: list[Cost]) -> Cost:
    """Return a cost of which every price is a whole multiple, or as good as one."""
    if any(isinstance(price, float) for price in prices):
        return math.ldexp(1, max(math.frexp(max(prices))[1] - _FLOAT_BITS, -1074))
    denominator = math.lcm(*(price.denominator for price in prices))
    return 1 if denominator == 1 else Fraction(1, denominator)


def _move_table(rules: Rules, places: int) -> tuple[list[int], list[tuple[int, ...]]]:
    actions, undoes = list(DIRECTIONS), [None, "D", "U", "R", "L"]
    first_move, moves = [0], []
    for blank, options in enumerate(rules.moves):
        for way_in in range(places):
            for cell, action in options.items():
                if action != undoes[way_in]:
                    direction = actions.index(action)
                    place = cell * places + (1 + direction) % places
                    moves.append((blank, cell, place, direction * len(rules.goal)))
            first_move.append(len(moves))
    return first_move, moves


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
    spans = [(row * columns, 1, columns, "UD") for row in range(rows)]
    spans += [(column, columns, rows, "LR") for column in range(columns)]
    lines, order = [], []
    for first, stride, length, (out, back) in spans:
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
