"""A grid's cells: their numbers, their costs and the moves between them."""

import itertools
import math
from collections.abc import Iterable
from operator import index, mul
from typing import Any, TypeAlias

import numpy as np

from estrella.core.costs import as_number
from estrella.core.errors import InputError, brief
from estrella.graph.arrays import Array, records

Cell: TypeAlias = tuple[int, ...]
Change: TypeAlias = tuple[int, float, float]
"""A cell's number, and the old and the new cost of a unit entering it."""

MOST_CELLS = 1 << 27
LEAST_COST, MOST_COST = 1e-100, 1e100
"""Between these, no sum overflows and no step rounds to nothing."""

_SAMPLE = 10_007


class Terrain:
    """Costs inside a border of walls, so that no move needs a bounds check.

    A cell's number is its place in `flat`, which has infinity wherever a unit does not
    fit. `given` has the costs as the user knows them.
    """

    def __init__(
        self, costs: Array, diagonal: bool, cut_corners: bool, unit_size: int
    ) -> None:
        self.diagonal, self.cut_corners = diagonal, cut_corners
        self.unit_size = unit_size
        self.shape: Cell = costs.shape
        self.padded = np.full([side + 2 for side in self.shape], math.inf)
        self.flat, self.inner = self.padded.ravel(), (slice(1, -1),) * costs.ndim
        self.strides = [stride // 8 for stride in self.padded.strides]
        self._origin = sum(self.strides)
        self.padded[self.inner] = _fitted(costs, unit_size)
        self.given = costs.copy() if unit_size > 1 else self.padded[self.inner]
        self.version = 0
        self._moves: dict[bool, Array] = {}
        free = self.flat < math.inf
        self._usual = float(self.flat.min()) if free.any() else 1.0
        self._unusual = np.count_nonzero(free & (self.flat != self._usual))
        self._bargains: dict[int, float] = {}
        self.least = self._usual
        """No cell costs less."""
        sample = self.flat[:: len(self.flat) // _SAMPLE + 1]
        sample = sample[sample < math.inf]
        self.typical = float(np.median(sample)) if len(sample) else self.least

    def recipe(self) -> tuple[Array, bool, bool, int]:
        """Return the arguments that make this terrain as it is now."""
        return self.given, self.diagonal, self.cut_corners, self.unit_size

    def __reduce__(self) -> Any:
        return Terrain, self.recipe()

    @property
    def uniform(self) -> bool:
        """Whether every cell but the walls costs `least`."""
        return not self._unusual

    def moves(self, cut_corners: bool) -> Array:
        """Return each move's offset, its length, and the moves that must be free.

        Those are bits, one for each move: its own, and perhaps some earlier ones.
        """
        if cut_corners not in self._moves:
            most = len(self.shape) if self.diagonal else 1
            steps = np.array([*itertools.product((-1, 0, 1), repeat=len(self.shape))])
            axes = np.count_nonzero(steps, 1)
            steps = np.concatenate([steps[axes == k + 1] for k in range(most)])
            parts = ((steps == steps[:, None]) | (steps == 0)).all(2)
            bits = 1 << np.arange(len(steps))
            needs = bits if cut_corners else parts @ bits
            columns = steps @ self.strides, np.linalg.norm(steps, axis=1), needs
            self._moves[cut_corners] = records("i8, f8, i8", *columns)
        return self._moves[cut_corners]

    def number(self, cell: Any, what: str = "cell") -> int:
        """Return the number of a cell, or say what is wrong with it."""
        shape = self.shape
        try:
            if len(shape) == 2:  # Written out, as a whole route takes microseconds.
                row, column = cell
                row, column = index(row), index(column)
                if 0 <= row < shape[0] and 0 <= column < shape[1]:
                    return row * self.strides[0] + column + self._origin
            place = tuple(map(index, cell))
            if all(0 <= i < side for i, side in zip(place, shape, strict=True)):
                return sum(map(mul, place, self.strides), self._origin)
        except (TypeError, ValueError):
            axes = "(row, column)" if len(shape) == 2 else "three indexes"
            raise InputError(
                f"The {what} must be {axes} in whole numbers, not {brief(cell)}."
            ) from None
        raise InputError(f"The {what} {place} is off the map, whose shape is {shape}.")

    def numbers(self, cells: Any, what: str) -> list[int]:
        rows = self._rows(cells, what)
        if (
            isinstance(rows, np.ndarray)
            and (rows.dtype.kind, rows.shape[1:]) == ("i", (len(self.shape),))
            and ((rows >= 0) & (rows < self.shape)).all()
        ):
            return list((rows @ self.strides + self._origin).tolist())
        return [self.number(cell, what) for cell in self.listed(rows, what)]

    def listed(self, cells: Any, what: str) -> list[Any]:
        """Return some cells, or those that are set in a mask, as a list."""
        rows = self._rows(cells, what)
        return list(rows.tolist() if isinstance(rows, np.ndarray) else rows)

    def _rows(self, cells: Any, what: str) -> Any:
        if hasattr(cells, "columns"):  # A data frame would yield its columns' names.
            cells = np.asarray(cells)
        if not isinstance(cells, Iterable) or getattr(cells, "ndim", 1) == 0:
            raise InputError(
                f"The {what}s must be a list of cells, not {brief(cells)}."
            )
        if not (isinstance(cells, np.ndarray) and cells.dtype == bool):
            return cells
        if cells.shape != self.shape:
            raise InputError(f"A mask of {what}s must have the shape {self.shape}.")
        # np.argwhere takes twenty times as long.
        return np.transpose(np.unravel_index(np.flatnonzero(cells), self.shape))

    def cell(self, number: int) -> Cell:
        place = []
        for stride in self.strides:
            i, number = divmod(number, stride)
            place.append(i - 1)
        return tuple(place)

    def is_wall(self, number: int) -> bool:
        return self.flat.item(number) == math.inf  # type: ignore[no-any-return]

    def why_wall(self, number: int, what: str) -> str:
        cell, size = self.cell(number), self.unit_size
        if self.given[cell] == math.inf:
            return f"The {what} {cell} is on a wall."
        return f"A unit of size {size} does not fit at the {what} {cell}."

    def under(self, number: int) -> set[int]:
        """Return the cells that a unit covers, at a cell where it fits."""
        cells = {number}
        for stride in self.strides:
            cells = {cell + i * stride for cell in cells for i in range(self.unit_size)}
        return cells

    def covering(self, numbers: list[int]) -> Array:
        """Return, in order, the cells at which a unit would cover one of `numbers`."""
        cells = np.array(numbers, "i8")
        if self.unit_size > 1:
            for stride, side in zip(self.strides, self.padded.shape, strict=True):
                behind = np.arange(min(self.unit_size, side))
                inside = (cells // stride % side)[:, None] > behind
                cells = np.unique((cells[:, None] - behind * stride)[inside])
        return np.sort(cells)

    def assign(self, costs: dict[int, float]) -> list[Change]:
        """Give cells new costs, and return what that changes for a unit."""
        if self.unit_size > 1:
            costs = self._refit(costs)
        changes = [(n, self.flat.item(n), cost) for n, cost in costs.items()]
        changes = [change for change in changes if change[1] != change[2]]
        plain = self._usual, math.inf
        for number, old, new in changes:
            self.flat[number] = new
            self._unusual += (old in plain) - (new in plain)
            self._bargains.pop(number, None)
            if new < self._usual:
                self._bargains[number] = new
        self.least = min(self._bargains.values(), default=self._usual)
        self.version += bool(changes)
        return changes

    def _refit(self, costs: dict[int, float]) -> dict[int, float]:
        for number, cost in costs.items():
            self.given[self.cell(number)] = cost
        fitted, size = {}, self.unit_size
        for number in self.covering(list(costs)).tolist():
            cell = self.cell(number)
            under = self.given[tuple(slice(i, i + size) for i in cell)]
            fits = under.size == size ** len(cell) and under.max() < math.inf
            fitted[number] = under.item(0) if fits else math.inf
        return fitted


def _fitted(costs: Array, unit_size: int) -> Array:
    """Return `costs`, with infinity where a unit would cover a wall or the edge."""
    if unit_size == 1:
        return costs
    from scipy.ndimage import minimum_filter

    size = min(unit_size, min(costs.shape) + 1)
    fits = minimum_filter(costs < math.inf, size, mode="constant", origin=-(size // 2))
    return np.where(fits, costs, math.inf)


def costs_of_walls(walls: Any) -> Array:
    """Return the costs of a mask of walls, or say what is wrong with it."""
    walls = checked_array(walls, "walls", "biuf")
    if walls.dtype != bool and (odd := (walls != 0) & (walls != 1)).any():
        cell = _first(odd)
        raise InputError(
            f"walls must be booleans, or 0 and 1, but cell {cell} is {walls[cell]}."
        )
    return np.where(walls, math.inf, 1.0)


def checked_costs(costs: Any) -> Array:
    """Return costs as 64-bit floats, or name the first that is not valid."""
    costs = checked_array(costs, "costs", "iuf").astype("f8", copy=False)
    valid = (costs >= LEAST_COST) & ((costs <= MOST_COST) | (costs == math.inf))
    if not valid.all():
        cell = _first(~valid)
        checked_cell_cost(costs.item(cell), cell)
    return costs


def checked_cell_cost(value: Any, cell: Cell) -> float:
    cost = math.nan if isinstance(value, bool | np.bool_) else as_number(value)
    if not cost > 0:
        raise InputError(
            f"The cost of cell {cell} must be above 0, or inf for a wall, "
            f"not {brief(value)}."
        )
    if not (LEAST_COST <= cost <= MOST_COST or cost == math.inf):
        raise InputError(
            f"The cost of cell {cell} must be from {LEAST_COST} to {MOST_COST}, "
            f"or inf for a wall, not {brief(value)}."
        )
    return float(cost)


def checked_array(values: Any, what: str, kinds: str) -> Array:
    if np.ma.is_masked(values):
        raise InputError(f"{what} has masked cells; give them a value with .filled().")
    try:
        array = np.asarray(values)
        array = array.astype("f8") if array.dtype == object else array
    except (TypeError, ValueError):
        raise InputError(f"{what} must be rows of numbers, all equally long.") from None
    if array.dtype.kind not in kinds:
        hint = "; a mask is walls=" if array.dtype == bool else ""
        raise InputError(f"{what} must hold real numbers, not {array.dtype}{hint}.")
    if array.ndim not in (2, 3) or not array.size:
        raise InputError(
            f"{what} must be a 2-D or 3-D array with some cells, "
            f"not one of shape {array.shape}."
        )
    if array.size > MOST_CELLS:
        raise InputError(
            f"A grid may have at most {MOST_CELLS:,} cells, not {array.size:,}."
        )
    return array


def _first(mask: Array) -> Cell:
    return tuple(map(int, np.unravel_index(mask.argmax(), mask.shape)))
