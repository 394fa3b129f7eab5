"""What each cell costs a round robot, given what stands on the floor."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from estrella.graph.arrays import Array
from estrella.grid.terrain import Cell

_SLACK = 1 + 1e-6
"""ROS sends resolutions in 32 bits, and four cells of 0.05 must still be 0.2."""
_TILE = 64


@dataclass(frozen=True)
class Inflation:
    """Distances are in metres, between the centres of a cell and of an obstacle."""

    resolution: float
    radius: float
    margin: float
    penalty: float

    @property
    def reach(self) -> int:
        """The cells across which an obstacle has an effect."""
        return math.ceil((self.radius + self.margin) * _SLACK / self.resolution)

    def costs(self, floor: Array) -> Array:
        """Return the cost of a step into each cell; `floor` has that of a metre."""
        costs, clear = floor * self.resolution, floor < math.inf
        if clear.all() or not self.radius + self.margin:
            return costs
        from scipy.ndimage import distance_transform_edt  # It is slow to import.

        clearance = distance_transform_edt(clear) * self.resolution
        if self.margin:
            nearness = np.clip(self.radius + self.margin - clearance, 0, self.margin)
            costs *= 1 + self.penalty * (nearness / self.margin)
        costs[clearance <= self.radius * _SLACK] = math.inf
        return costs

    def groups(self, cells: list[Cell]) -> list[list[Cell]]:
        """Sort cells into tiles, each of which is worth inflating as one."""
        side = _TILE + self.reach
        tiles: dict[Cell, list[Cell]] = {}
        for row, column in cells:
            tiles.setdefault((row // side, column // side), []).append((row, column))
        return list(tiles.values())

    def changes(
        self, floor: Array, cells: list[Cell], old: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Yield cells whose costs are no longer `old`, and the new ones, by tiles."""
        reach = self.reach
        for group in self.groups(cells):
            # The cells within reach depend on obstacles up to twice as far away.
            around, corner = window(group, 2 * reach)
            inner, _ = window(np.array(group) - corner, reach)
            new = self.costs(floor[around])[inner]
            differs = new != old[around][inner]
            yield np.argwhere(differs) + window(group, reach)[1], new[differs]


def window(cells: Array, reach: int) -> tuple[tuple[slice, ...], Array]:
    """Return the slices that hold all within `reach` of `cells`, and their start."""
    low = np.maximum(np.min(cells, axis=0) - reach, 0)
    return tuple(map(slice, low, np.max(cells, axis=0) + reach + 1)), low
