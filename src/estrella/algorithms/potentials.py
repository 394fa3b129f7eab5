"""Potentials, which steer a bidirectional search as a heuristic steers A*.

Each is half the difference of two consistent estimates: of the cost to the targets,
and of the cost from the sources. The search is exact whichever nodes they aim at, so
one source and one target can stand for all.
"""

from dataclasses import dataclass
from math import sqrt
from typing import Any


@dataclass(slots=True, eq=False, repr=False)
class Potential:
    """A number for each node, which falls along no arc by more than the arc costs."""

    def aim(self, ends: Any, split: int) -> None:
        """Get ready for the sources `ends[:split]` and the targets `ends[split:]`."""

    def at(self, node: int) -> float:
        return 0.0


def distance(a: Any, b: Any) -> float:
    """Return the length of the straight line between two points in space."""
    x, y, z = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return sqrt(x * x + y * y + z * z)


@dataclass(slots=True, eq=False, repr=False)
class Aimed(Potential):
    """Estimates from a table with a row for each node, multiplied by `scale`."""

    table: Any
    scale: float
    source: int = 0
    target: int = 0

    def aim(self, ends: Any, split: int) -> None:
        self.source, self.target = ends[0][0], ends[split][0]

    def at(self, node: int) -> float:
        ahead, behind = self.between(node, self.target), self.between(self.source, node)
        return 0.5 * self.scale * (ahead - behind)

    def between(self, tail: int, head: int) -> float:
        raise NotImplementedError


@dataclass(slots=True, eq=False, repr=False)
class StraightLine(Aimed):
    """The rows are points in space."""

    def between(self, tail: int, head: int) -> float:
        return distance(self.table[tail], self.table[head])


@dataclass(slots=True, eq=False, repr=False)
class Landmarks(Aimed):
    """A row holds the costs to some landmarks, and minus the costs from them."""

    width = 16

    def between(self, tail: int, head: int) -> float:
        table, width, most = self.table, self.width, 0.0
        for i in range(width):
            most = max(most, table[tail * width + i] - table[head * width + i])
        return most
