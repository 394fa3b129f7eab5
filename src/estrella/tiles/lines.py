"""Solving a board as people do, one outer line at a time. Any size works."""

import itertools
from collections.abc import Callable, Iterator

from estrella.core.problem import Problem
from estrella.tiles.board import Shape, Tiles
from estrella.tiles.rules import Rules

Places = tuple[int, ...]
"""The cell of the blank, then those of the tiles that are being moved."""

_HASTE = 1.5
"""The weight on the estimate. It keeps each search beside the tile's way home."""


class Worksite:
    """A board whose outer lines are solved and locked, around a rectangle of work.

    `search` returns the path that solves a small problem.
    """

    def __init__(
        self, rules: Rules, start: Tiles, search: Callable[[Problem], list[Places]]
    ) -> None:
        self.rules, self.tiles, self.search = rules, list(start), search
        self.rows, self.columns = map(range, rules.shape)
        self.blanks: list[int] = []
        """The cells that the blank has moved to."""
        self.locked: set[int] = set()

    @property
    def shape(self) -> Shape:
        return len(self.rows), len(self.columns)

    def cells(self) -> list[int]:
        """Return the cells of the rectangle, row by row."""
        return self._cells(self.rows, self.columns)

    def remainder(self) -> tuple[Tiles, Tiles]:
        """Return the rectangle and its goal, numbered as a puzzle of their own."""
        goal = [self.rules.goal[cell] for cell in self.cells()]
        number = {tile: rank for rank, tile in enumerate(sorted(goal))}
        start = tuple(number[self.tiles[cell]] for cell in self.cells())
        return start, tuple(number[tile] for tile in goal)

    def solve_line(self) -> None:
        """Solve and lock a short side, which is not where the blank ends."""
        blank_row, blank_column = divmod(self.rules.home[0], self.rules.shape[1])
        if len(self.rows) >= len(self.columns):
            side, self.rows = _split(self.rows, blank_row)
            line = self._cells(side, self.columns)
        else:
            side, self.columns = _split(self.columns, blank_column)
            line = self._cells(self.rows, side)
        for cell in line[:-2]:
            self._fill(cell)
            self.locked.add(cell)
        # The last tile gets into its corner only if the one before it makes way.
        self._fill(line[-2])
        self._fill(line[-2], line[-1])
        self.locked.update(line[-2:])

    def _cells(self, rows: range, columns: range) -> list[int]:
        width = self.rules.shape[1]
        return [row * width + at for row, at in itertools.product(rows, columns)]

    def _fill(self, *homes: int) -> None:
        """Bring the right tiles to `homes`, treating all the others as alike."""
        tiles, moves, width = self.tiles, self.rules.moves, self.rules.shape[1]

        def neighbors(places: Places) -> Iterator[Places]:
            blank, *others = places
            for cell in moves[blank]:
                if cell not in self.locked:
                    yield cell, *[blank if at == cell else at for at in others]

        def estimate(places: Places) -> float:
            travel = approach = 0
            for at, home in zip(places[1:], homes, strict=True):
                if at != home:
                    short, long = sorted(_offsets(at, home, width))
                    travel += 5 * long + short  # A straight step takes five moves.
                    approach = sum(_offsets(at, places[0], width))
            return _HASTE * (travel + approach)

        wanted = 0, *(self.rules.goal[home] for home in homes)
        problem = Problem(
            tuple(map(tiles.index, wanted)),
            neighbors=neighbors,
            is_goal=lambda places: places[1:] == homes,
            heuristic=estimate,
            admissible=False,
        )
        for before, after in itertools.pairwise(self.search(problem)):
            tiles[before[0]], tiles[after[0]] = tiles[after[0]], 0
            self.blanks.append(after[0])


def _split(lines: range, keep: int) -> tuple[range, range]:
    """Return an outer line that is not `keep`, and the others."""
    return (lines[-1:], lines[:-1]) if keep == lines[0] else (lines[:1], lines[1:])


def _offsets(a: int, b: int, width: int) -> tuple[int, int]:
    return abs(a // width - b // width), abs(a % width - b % width)
