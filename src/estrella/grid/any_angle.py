"""Pulling a grid path taut, into lines between the centres of some of its cells.

A line may touch no wall, not even at a corner. It is charged by its length within each
cell, except that a step to a neighbour costs what it does on the grid. The grid path
is thus itself a chain of lines, and each change makes it no dearer and no longer.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from estrella.core.result import Result, Status, show
from estrella.engine.budget import Budget
from estrella.graph.arrays import Array, compiled
from estrella.graph.path import Path
from estrella.grid.terrain import Terrain

_ROUNDING = 1e-13
"""A line as dear as the steps that it replaces may seem dearer by this share."""


@dataclass(slots=True, eq=False, repr=False)
class _Path:
    """A path over a terrain, in three dimensions. Cells are named by their place."""

    costs: Any
    plane: int
    row: int
    cells: Any
    spent: Any
    """The cost of the path up to each cell."""
    corners: Any

    def line(self, first: int, last: int, limit: float) -> float:
        """Return the cost of a line, or inf if it touches a wall or passes `limit`."""
        x, y, z = self.cells[first]
        to_x, to_y, to_z = self.cells[last]
        dx, dy, dz = abs(to_x - x), abs(to_y - y), abs(to_z - z)
        step_x = self.plane if to_x > x else -self.plane
        step_y = self.row if to_y > y else -self.row
        step_z = 1 if to_z > z else -1
        length = math.sqrt(dx * dx + dy * dy + dz * dz)

        # Time runs from 0 to `end` in whole ticks, so no corner is missed by rounding.
        end = 2 * max(dx, 1) * max(dy, 1) * max(dz, 1)
        gap_x, gap_y, gap_z = _gap(end, dx), _gap(end, dy), _gap(end, dz)
        next_x, next_y, next_z = gap_x // 2, gap_y // 2, gap_z // 2
        cell, now, total = x * self.plane + y * self.row + z, 0, 0.0
        is_step = max(dx, dy, dz) == 1
        most = math.inf if is_step else limit * end / length
        while True:
            leaving = min(next_x, next_y, next_z, end)
            total += self.costs[cell] * (leaving - now)
            if total > most or total == math.inf:
                return math.inf
            if leaving == end:
                cost = length * (self.costs[cell] if is_step else total / end)
                return cost if cost <= limit else math.inf
            a = step_x if next_x == leaving else 0
            b = step_y if next_y == leaving else 0
            c = step_z if next_z == leaving else 0
            if (a != 0) + (b != 0) + (c != 0) > 1 and self.grazes(cell, a, b, c):
                return math.inf
            next_x += gap_x if a else 0
            next_y += gap_y if b else 0
            next_z += gap_z if c else 0
            cell, now = cell + a + b + c, leaving

    def grazes(self, cell: int, a: int, b: int, c: int) -> bool:
        """Tell whether a wall meets the edge or corner that a line leaves a cell by."""
        for offset in (a, b, c, a + b, a + c, b + c):
            if self.costs[cell + offset] == math.inf:
                return True
        return False

    def farthest(self, first: int) -> int:
        """Return a far cell to which a line is no dearer than the path."""
        reached, stride = first + 1, len(self.cells)
        while stride > 1 and reached < len(self.cells) - 1:
            trial = min(reached + stride - 1, len(self.cells) - 1)
            stretch = self.spent[trial] - self.spent[first]
            limit = stretch + _ROUNDING * self.spent[trial]
            if self.line(first, trial, limit) < math.inf:
                reached = trial
            else:
                stride = (stride + 1) // 2
        return reached

    def bend(self, first: int, middle: int, last: int, limit: float) -> float:
        """Return the cost of two lines, or inf."""
        cost = self.line(first, middle, limit)
        return (
            cost + self.line(middle, last, limit - cost) if cost < limit else math.inf
        )

    def best_corner(self, first: int, corner: int, last: int) -> int:
        """Slide a corner along the path while that saves; -1 if none is needed."""
        cost, stride = self.bend(first, corner, last, math.inf), (last - first) // 2
        while stride:
            before = corner
            for trial in (corner - stride, corner + stride):
                if first < trial < last:
                    new = self.bend(first, trial, last, cost)
                    if new < cost * (1 - _ROUNDING):
                        corner, cost = trial, new
            stride = stride // 2 if corner == before else stride
        needless = self.line(first, last, cost * (1 + _ROUNDING)) < math.inf
        return -1 if needless else corner


def _gap(end: int, borders: int) -> int:
    """Return the ticks between one border and the next. With none, none comes."""
    return end // borders if borders else 4 * end


def _pull(path: _Path) -> tuple[int, float]:
    """Fill `path.corners`; return how many there are, and the cost through them."""
    corners, size = path.corners, 1
    while corners[size - 1] < len(path.cells) - 1:
        corners[size] = path.farthest(corners[size - 1])
        size += 1
    for _ in range(2):  # Moving a corner may free the one before it.
        kept = 1
        for i in range(1, size):
            corner = corners[i]
            if i < size - 1:
                corner = path.best_corner(corners[kept - 1], corner, corners[i + 1])
            if corner >= 0:
                corners[kept] = corner
                kept += 1
        size = kept
    cost = 0.0
    for i in range(1, size):
        cost += path.line(corners[i - 1], corners[i], math.inf)
    return size, cost


def shorten(costs: Array, cells: Array) -> tuple[Array, float]:
    """Return the corners of a taut path through some of `cells`, and its cost.

    `costs` has inf for walls, and `cells` is a path that cuts no corner. The result is
    often not the cheapest of all paths at any angle.

    >>> path = [(0, 0), (0, 1), (1, 2), (2, 3), (3, 4)]
    >>> corners, cost = shorten(np.ones((4, 5)), path)
    >>> corners.tolist(), cost
    ([[0, 0], [3, 4]], 5.0)
    """
    cells = np.asarray(cells)
    triples = np.zeros((len(cells), 3), "i8")
    triples[:, 3 - costs.ndim :] = cells
    lengths = np.sqrt(np.square(np.diff(triples, axis=0)).sum(axis=1))
    spent = np.zeros(len(cells))
    np.cumsum(lengths * costs[tuple(cells[1:].T)], out=spent[1:])
    path = _Path(
        costs.ravel(),
        costs.shape[-2] * costs.shape[-1],
        costs.shape[-1],
        triples.view("i8, i8, i8").ravel(),
        spent,
        np.zeros(len(cells), "i8"),
    )
    size, cost = compiled(_pull, path)(path)
    return cells[path.corners[:size]], min(cost, spent.item(-1))


def straightened(
    terrain: Terrain,
    result: Result,
    start: int,
    goals: list[int] | None,
    barred: Array,
    budget: Budget,
) -> Result:
    """Return a route pulled taut. Without `goals`, it was bound for where it ends."""
    if result.status is Status.NO_SOLUTION:
        return result
    stats = result.stats
    ends = map(terrain.cell, goals) if goals else result.path[-1:]
    apart = min((math.dist(terrain.cell(start), end) for end in ends), default=0.0)
    stats.lower_bound = result.lower_bound = bound = terrain.least * apart
    if not result:
        return result
    cells = np.asarray(result.path)
    costs, corner = _costs_around(terrain, cells, barred)
    points, cost = shorten(costs, cells - corner)
    if cost > budget.max_cost:
        reason = f"The straightened path costs {show(cost)}, more than max_cost."
        return Result(Status.STOPPED, stats, reason, lower_bound=bound)
    path: Any = Path(points + corner, np.asarray)
    actions, bound = [None] * (len(points) - 1), min(bound, cost)
    return Result(Status.SOLVED, stats, "", path, actions, cost, False, bound)


def _costs_around(terrain: Terrain, cells: Array, barred: Array) -> tuple[Array, Array]:
    """Return costs for all lines between `cells`, and the cell at their origin."""
    if not len(barred):
        return terrain.padded, -1
    low, high = cells.min(0), cells.max(0) + 1
    costs = terrain.padded[terrain.inner][tuple(map(slice, low, high))].copy()
    walls = np.column_stack(np.unravel_index(barred, terrain.padded.shape)) - 1
    walls = walls[((low <= walls) & (walls < high)).all(1)] - low
    costs[tuple(walls.T)] = math.inf
    return costs, low
