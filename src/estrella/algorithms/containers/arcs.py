"""A graph's arcs in compressed rows."""

from dataclasses import dataclass
from typing import Any

SEVERAL = -1


@dataclass(slots=True, eq=False, repr=False)
class Arcs:
    """Arcs, numbered so that those of each row are together. Infinity closes one."""

    first: Any
    """Where each row begins, and then where the last ends."""
    heads: Any
    costs: Any

    def row(self, row: int) -> range:
        return range(self.first[row], self.first[row + 1])

    def find(self, row: int, head: int) -> int:
        """Return the arc to `head`. The row must have one."""
        arc: int = self.first[row]
        while self.heads[arc] != head:
            arc += 1
        return arc

    def way_on(self, node: int, previous: int) -> int:
        """Return the arc by which a path from `previous` must go on, or SEVERAL."""
        arc: int = self.first[node]
        degree = self.first[node + 1] - arc
        if degree == 2 and self.heads[arc] == previous:
            return arc + 1
        if degree == 1 or (degree == 2 and self.heads[arc + 1] == previous):
            return arc
        return SEVERAL
