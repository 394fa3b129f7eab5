"""What `prepare` builds: an index of subgoals, or failing that, landmarks."""

from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np

from estrella.graph.arrays import Array
from estrella.grid.regions import Regions
from estrella.grid.steps import Landmarks
from estrella.grid.terrain import Change, Terrain
from estrella.grid.workspace import NO_LANDMARKS, Workspace

MOST_LANDMARK_CELLS = 1 << 23
"""Landmarks take 64 bytes a cell."""

_LARGEST = float(np.finfo("f4").max)


class Index:
    """Arrays worked out from the costs of one moment, and what has changed since."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.arrays = arrays
        self.before: dict[int, float] = {}
        """The cost that each changed cell had at that moment."""
        self.cheaper: set[int] = set()

    def note(self, changes: list[Change]) -> None:
        for number, old, new in changes:
            base = self.before.setdefault(number, old)
            if new == base:
                del self.before[number]
            (self.cheaper.add if new < base else self.cheaper.discard)(number)
        vars(self).pop("changed", None)

    @cached_property
    def changed(self) -> Array:
        """The cells that have changed, in order."""
        return np.array(sorted(self.before), "i8")

    def landmarks(self, goals: list[int]) -> Landmarks:
        """Return estimates for `goals`. They hold until some cell becomes cheaper."""
        if self.cheaper or "landmarks" not in self.arrays:
            return NO_LANDMARKS
        table = self.arrays["landmarks"]
        return Landmarks(table.ravel(), table[goals].max(0) + self.arrays["rounding"])


def landmarks(
    terrain: Terrain, regions: Regions, report: Callable[[int], None]
) -> dict[str, Array]:
    """Measure the costs to and from cells that lie far apart in the largest region."""
    labels = regions.labels
    if len(labels) > MOST_LANDMARK_CELLS or not labels.any():
        return {}
    work, table = Workspace(terrain), np.empty((Landmarks.columns, len(labels)), "f4")

    def costs(number: int, backward: bool) -> Array:
        with work.sweep([number], backward) as g:
            # A cap keeps the triangle inequality, and the table finite.
            return np.minimum(g, min(g.max(where=g < inf, initial=0), _LARGEST))

    inside = labels == np.bincount(labels)[1:].argmax() + 1
    remoteness = np.where(inside, costs(inside.argmax(), False), -1)
    for column in range(0, Landmarks.columns, 2):
        landmark = int(remoteness.argmax())
        table[column] = costs(landmark, True)
        table[column + 1] = -costs(landmark, False)
        remoteness = np.minimum(remoteness, table[column])
        report((column + 2) * len(labels))
    rounding = 2 * np.spacing(np.abs(table).max(1) / 2).astype("f8")
    return {"landmarks": np.ascontiguousarray(table.T), "rounding": 2 * rounding}
