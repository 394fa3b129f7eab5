"""Which cells may be connected, so that a hopeless search is never begun."""

import itertools
import math

import numpy as np

from estrella.graph.arrays import Array
from estrella.grid.terrain import Change, Terrain


class Regions:
    """Cells in different regions have no path between them. Walls are in region 0.

    Opening a cell joins the regions around it. Closing one splits nothing, so cells of
    one region may come apart; whoever finds that out too often makes new `Regions`.
    """

    def __init__(self, terrain: Terrain) -> None:
        from scipy import ndimage

        # A diagonal step that cuts no corner can be made in straight steps too.
        axes = terrain.padded.ndim
        touching = ndimage.generate_binary_structure(
            axes, axes if terrain.cut_corners and terrain.diagonal else 1
        )
        labels, self._count = ndimage.label(terrain.padded < math.inf, touching)
        self.labels, self._terrain = labels.ravel(), terrain
        self._around = np.dot(np.argwhere(touching) - 1, terrain.strides).tolist()
        self._merged: dict[int, int] = {}
        self.version, self.wasted_seconds = terrain.version, 0.0

    def of(self, number: int) -> int:
        label: int = self.labels.item(number)
        return self._root(label) if self._merged else label

    def _root(self, label: int) -> int:
        merged = self._merged
        while label in merged:
            above = merged.get(merged[label], merged[label])
            merged[label], label = above, above
        return label

    def note(self, changes: list[Change]) -> None:
        self.labels[[number for number, _, new in changes if new == math.inf]] = 0
        labels = self.labels.data  # Quicker than an array, one item at a time.
        for number in (number for number, old, _ in changes if old == math.inf):
            near = {labels[number + step] for step in self._around}
            near.discard(0)
            labels[number] = near.pop() if len(near) == 1 else self._join(near)

    def _join(self, labels: set[int]) -> int:
        """Make some regions one, or given none, a new one; return its label."""
        roots = set(map(self._root, labels))
        self._count += not roots
        root = min(roots, default=self._count)
        self._merged |= dict.fromkeys(roots - {root}, root)
        return root

    def around(self, start: int, goal: int, barred: Array) -> Array:
        """Return the cells nearest to `goal` in the region of `start`, bar some."""
        terrain, region = self._terrain, self.of(start)
        kin = [region, *(k for k in list(self._merged) if self._root(k) == region)]
        labels = self.labels.reshape(terrain.padded.shape)
        centre = np.array(np.unravel_index(goal, labels.shape))
        for reach in (4**power for power in itertools.count(1)):
            corner = np.maximum(centre - reach, 0)
            window = tuple(map(slice, corner, centre + reach + 1))
            inside = np.argwhere(np.isin(labels[window], kin))
            numbers = np.dot(inside + corner, terrain.strides)
            numbers, apart = nearest(terrain, numbers[~np.isin(numbers, barred)], goal)
            if apart <= reach:  # Nothing outside the window is as near.
                break
        return numbers


def nearest(terrain: Terrain, numbers: Array, goal: int) -> tuple[Array, float]:
    """Return those of some cells that are nearest to `goal`, and how near."""
    if not len(numbers):
        return numbers, math.inf
    cells = np.unravel_index(numbers, terrain.padded.shape)
    centre = np.unravel_index(goal, terrain.padded.shape)
    squares: Array = sum((a - b) ** 2 for a, b in zip(cells, centre, strict=True))
    return numbers[squares == squares.min()], math.sqrt(squares.min())
