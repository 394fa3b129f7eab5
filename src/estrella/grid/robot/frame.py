"""Where a map's cells lie in the plane."""

import math
from typing import Any, TypeAlias

import numpy as np

from estrella.core.costs import as_number
from estrella.core.errors import InputError, brief
from estrella.graph.arrays import Array
from estrella.grid.terrain import Cell

Point: TypeAlias = tuple[float, float]

_FARTHEST = 1e9


class Frame:
    """Columns run along x and rows along y, turned by the yaw about the origin."""

    def __init__(self, shape: Cell, resolution: Any, origin: Any) -> None:
        self.shape, self.resolution = shape, measure(resolution, "resolution", 1e-6)
        self.origin = _numbers(origin, 3, "The origin must be (x, y, yaw)")
        self._cos, self._sin = math.cos(self.origin[2]), math.sin(self.origin[2])

    def cell(self, point: Any, what: str = "point") -> Cell:
        """Return the cell that holds a point, or say what is wrong with the point."""
        x, y = _numbers(point, 2, f"The {what} must be (x, y) in metres")
        east, north = x - self.origin[0], y - self.origin[1]
        row = math.floor((self._cos * north - self._sin * east) / self.resolution)
        column = math.floor((self._cos * east + self._sin * north) / self.resolution)
        if 0 <= row < self.shape[0] and 0 <= column < self.shape[1]:
            return row, column
        near, far = self._place(0, 0), self._place(*self.shape)
        raise InputError(
            f"The {what} {written((x, y))} is off the map, whose opposite corners are "
            f"{written(near)} and {written(far)}."
        )

    def checked(self, cell: Any) -> Cell:
        """Return a cell of the map, or say what is wrong with it."""
        rule = f"A cell must be (row, column) within the shape {self.shape}"
        place = _numbers(cell, 2, rule)
        if any(i % 1 or not 0 <= i < n for i, n in zip(place, self.shape, strict=True)):
            raise InputError(f"{rule}, not {brief(cell)}.")
        return tuple(map(int, place))

    def centre(self, cell: Cell) -> Point:
        return self._place(cell[0] + 0.5, cell[1] + 0.5)

    def centres(self, cells: Array) -> Array:
        return np.column_stack(self.centre(cells.T))

    def _place(self, row: Any, column: Any) -> Point:
        """Work on numbers and arrays alike, to the nanometre: 0.175, not 0.17500001."""
        x = self.origin[0] + (self._cos * column - self._sin * row) * self.resolution
        y = self.origin[1] + (self._sin * column + self._cos * row) * self.resolution
        return (x * 1e9 + 0.5) // 1 / 1e9, (y * 1e9 + 0.5) // 1 / 1e9


def written(point: Point) -> str:
    return f"({round(point[0], 4):.12g}, {round(point[1], 4):.12g})"


def measure(value: Any, what: str, least: float = 0, most: float = _FARTHEST) -> float:
    """Return `value` as a float within bounds, or say what is wrong."""
    if isinstance(value, bool | np.bool_) or not least <= as_number(value) <= most:
        span = f"from {least:g} to {most:g}"
        raise InputError(f"{what} must be a number {span}, not {brief(value)}.")
    return float(value)


def _numbers(values: Any, size: int, rule: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(as_number, values))
    except TypeError:
        numbers = ()
    if len(numbers) != size or not all(abs(n) <= _FARTHEST for n in numbers):
        raise InputError(f"{rule}, not {brief(values)}.")
    return tuple(map(float, numbers))
