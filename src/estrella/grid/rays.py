"""Straight lines across a flat grid, 64 cells at a time."""

import math
from dataclasses import dataclass, field
from math import inf
from typing import Any, Self

import numpy as np

from estrella.core.primitives import select, trailing_zeros
from estrella.graph.arrays import Array, compiled
from estrella.grid.terrain import Terrain

SLANT = math.sqrt(2)


@dataclass(slots=True, eq=False, repr=False)
class Rays:
    """Bitmaps of where a ray must stop: at a wall, or at a cell that is marked.

    The cells are laid out four times, so that a ray going east, west, south or north
    runs from its *place* to higher ones. Subclasses say which cells are marked.
    """

    words: Any
    """A word of stops, then a word of walls, and so on."""
    height: int
    width: int
    per_width: float = field(init=False)

    def __post_init__(self) -> None:
        self.per_width = 1 / self.width

    @classmethod
    def over(cls, terrain: Terrain) -> Self:
        size = terrain.flat.size
        rays = cls(np.zeros(2 * (size // 16 + 1), "i8"), *terrain.padded.shape)
        rays._redraw(terrain, np.zeros(1, "i8"), size)
        return rays

    def note(self, terrain: Terrain, numbers: list[int]) -> None:
        """Learn that some cells became walls, or ceased to be."""
        rows = np.add.outer(numbers, [-self.width - 1, -1, self.width - 1])
        self._redraw(terrain, rows.ravel(), 3)

    def _redraw(self, terrain: Terrain, firsts: Array, length: int) -> None:
        arguments = self, terrain.flat, firsts, length
        compiled(Rays.draw, *arguments)(*arguments)

    def draw(self, costs: Array, firsts: Array, length: int) -> None:
        """Set the bits of the `length` cells from each of `firsts`."""
        for first in firsts:
            row, column = divmod(first, self.width)
            for node in range(first, first + length):
                wall = costs[node] == inf
                for way in (-1, 1):
                    stop = wall or self.marks(costs, node, way, self.width)
                    self.set(self.across(row, column, way), stop, wall)
                    stop = wall or self.marks(costs, node, way * self.width, 1)
                    self.set(self.down(row, column, way), stop, wall)
                column += 1
                if column == self.width:
                    row, column = row + 1, 0

    def marks(self, costs: Array, node: int, ahead: int, aside: int) -> bool:
        """Tell whether a free cell stops a ray that moves by `ahead`."""
        raise NotImplementedError

    def set(self, place: int, stop: bool, wall: bool) -> None:
        words, word, bit = self.words, 2 * (place >> 6), place & 63
        words[word] = words[word] & ~(1 << bit) | stop << bit
        words[word + 1] = words[word + 1] & ~(1 << bit) | wall << bit

    def cell(self, node: int) -> tuple[int, int]:
        """Return `divmod(node, width)`, by a multiplication, which is quicker."""
        row = int((node + 0.5) * self.per_width)
        return row, node - row * self.width

    def apart(self, tail: int, head: int) -> tuple[int, int]:
        """Return the rows and columns from one cell to another."""
        (top, left), (bottom, right) = self.cell(tail), self.cell(head)
        return bottom - top, right - left

    def across(self, row: int, column: int, way: int) -> int:
        """Return a cell's place for rays along its row."""
        place = row * self.width + column
        return select(way > 0, place, 2 * self.height * self.width - 1 - place)  # type: ignore[no-any-return]

    def down(self, row: int, column: int, way: int) -> int:
        """Return a cell's place for rays along its column."""
        place, size = column * self.height + row, self.height * self.width
        return select(way > 0, 2 * size + place, 4 * size - 1 - place)  # type: ignore[no-any-return]

    def is_stop(self, place: int) -> bool:
        return self.words[2 * (place >> 6)] >> (place & 63) & 1 == 1  # type: ignore[no-any-return]

    def is_wall(self, place: int) -> bool:
        return self.words[2 * (place >> 6) + 1] >> (place & 63) & 1 == 1  # type: ignore[no-any-return]

    def cast(self, place: int, reach: int) -> int:
        """Count the steps to the next stop. Past `reach`, a free cell may do."""
        at = place + 1
        word = self.words[2 * (at >> 6)] >> (at & 63)
        while word == 0:
            at = (at | 63) + 1
            if at - place > reach:
                return reach
            word = self.words[2 * (at >> 6)]
        return at + trailing_zeros(word) - place

    def can_slant(self, row: int, column: int, south: int, east: int) -> bool:
        """Tell whether a diagonal step is free, with the cells on both its sides."""
        beside = self.across(row + south, column, east)
        ahead = self.across(row, column, east) + 1
        return not (
            self.is_wall(ahead) | self.is_wall(beside) | self.is_wall(beside + 1)
        )


def sign(number: int) -> int:
    return (number > 0) - (number < 0)


def octile(apart: tuple[int, int]) -> float:
    """Return the length of the shortest path between cells so far apart."""
    rows, columns = abs(apart[0]), abs(apart[1])
    return max(rows, columns) + (SLANT - 1) * min(rows, columns)


def write_leg(cells: Array, length: int, rays: Rays, tail: int, head: int) -> int:
    """Put a leg before the `length` cells that end `cells`; return the new length.

    It goes from `tail`, diagonally and then straight, to just before `head`.
    """
    (row, column), (rows, columns) = rays.cell(tail), rays.apart(tail, head)
    slanted, steps = min(abs(rows), abs(columns)), max(abs(rows), abs(columns))
    south, east, first = sign(rows), sign(columns), len(cells) - length - steps
    # A cell is one word, so that a whole step is one addition. The border is left out.
    cell, step = (row - 1) + (column - 1 << 32), south + (east << 32)
    for i in range(slanted):
        cells[first + i] = cell + i * step
    cell += slanted * step
    step = south if abs(rows) > abs(columns) else east << 32
    for i in range(steps - slanted):
        cells[first + slanted + i] = cell + i * step
    return length + steps


def write_end(cells: Array, rays: Rays, node: int) -> int:
    """Begin a path with its last cell, and return its length."""
    row, column = rays.cell(node)
    cells[len(cells) - 1] = (row - 1) + (column - 1 << 32)
    return 1
