"""Jump points: on a uniform grid, only the cells where a path may need to turn.

Of equally cheap paths, only the one that takes its diagonal steps first is followed.
Diagonals are scanned without queueing their cells, and only while they lead toward the
goal, so a short search never crosses a large open map.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

from estrella.algorithms.dense import MOST_CHILDREN, Dense, Tree
from estrella.algorithms.loop import NO_NODE
from estrella.core.primitives import trailing_zeros
from estrella.graph.arrays import Array
from estrella.grid.rays import SLANT, Rays, octile, sign, write_end, write_leg

_LONGEST_SLANT = MOST_CHILDREN // 16
_LONGEST_DASH = 1 << 18
_DETOUR = 0.05
"""A diagonal is put off once it has added this share to f."""


@dataclass(slots=True, eq=False, repr=False)
class Turns(Rays):
    """Marks the cells just past a wall that a ray runs beside."""

    def marks(self, costs: Array, node: int, ahead: int, aside: int) -> bool:
        left, right = node - aside, node + aside
        return (costs[left] < costs[left - ahead] == inf) or (  # type: ignore[no-any-return]
            costs[right] < costs[right - ahead] == inf
        )


@dataclass(slots=True, eq=False, repr=False)
class Jumps:
    """The space of jump points, for eight moves that cut no corner."""

    rays: Turns
    cells: Any
    """Room for a path, which ends where it does."""
    unit: float = 1.0
    row: int = 0
    """The goal's."""
    column: int = 0
    reach: int = 0
    """A straight jump may stop after so many steps."""

    def expand(self, search: Dense, node: int, g: float) -> int:
        row, column = self.rays.cell(node)
        ways, generated = self.ways(row, column, search.tree.parents[node]), 0
        while ways:
            south, east = divmod(trailing_zeros(ways), 4)
            generated += self.jump(search, (row, column), (south - 1, east - 1), g)
            ways &= ways - 1
        return generated

    def ways(self, row: int, column: int, parent: int) -> int:
        """Return the directions in which a path from `parent` may go on, as bits."""
        if parent == NO_NODE:
            return 0x757
        rays = self.rays
        rows, columns = rays.apart(parent, row * rays.width + column)
        south = sign(rows) * (abs(rows) >= abs(columns))
        east = sign(columns) * (abs(columns) >= abs(rows))
        ways = _way(south, east)
        if south and east:
            return ways | _way(south, 0) | _way(0, east)
        for side in (-1, 1):
            down, across = side * east, side * south
            if rays.is_wall(rays.across(row + down - south, column + across - east, 1)):
                ways |= _way(down, across) | _way(down + south, across + east)
        return ways

    def jump(self, search: Dense, cell: Any, way: Any, g: float) -> int:
        """Offer the jump points that lie one way from a cell, and count them."""
        (row, column), (south, east), rays = cell, way, self.rays
        parent = row * rays.width + column
        if not (south and east):
            return self.straight(search, cell, way, g, parent)
        generated, most = 0, search.tie * (1 + _DETOUR)
        for steps in range(1, _LONGEST_SLANT + 1):
            if not rays.can_slant(row, column, south, east):
                break
            row, column, g = row + south, column + east, g + SLANT * self.unit
            h = self.unit * octile((row - self.row, column - self.column))
            if h == 0 or g + h > most or steps == _LONGEST_SLANT:
                search.offer(row * rays.width + column, g, parent)
                return generated + 1
            generated += self.straight(search, (row, column), (0, east), g, parent)
            generated += self.straight(search, (row, column), (south, 0), g, parent)
        return generated

    def straight(
        self, search: Dense, cell: Any, way: Any, g: float, parent: int
    ) -> int:
        (row, column), (south, east), rays = cell, way, self.rays
        if east:
            place = rays.across(row, column, east)
            goal = rays.across(self.row, self.column, east)
        else:
            place = rays.down(row, column, south)
            goal = rays.down(self.row, self.column, south)
        steps = rays.cast(place, self.reach)
        if place < goal < place + steps:
            steps = goal - place
        elif rays.is_wall(place + steps):
            return 0
        node = (row + steps * south) * rays.width + column + steps * east
        search.offer(node, g + steps * self.unit, parent)
        return 1

    def estimate(self, node: int) -> float:
        row, column = self.rays.cell(node)
        return self.unit * octile((row - self.row, column - self.column))

    def is_goal(self, node: int) -> bool:
        return node == self.row * self.rays.width + self.column

    def write_path(self, tree: Tree, node: int) -> int:
        length = write_end(self.cells, self.rays, node)
        while tree.parents[node] != NO_NODE:
            parent = tree.parents[node]
            length = write_leg(self.cells, length, self.rays, parent, node)
            node = parent
        return length

    def aim(self, start: int, goal: int, unit: float) -> None:
        self.row, self.column = self.rays.cell(goal)
        row, column = self.rays.cell(start)
        self.reach = 64 + 2 * (abs(row - self.row) + abs(column - self.column))
        self.unit = unit


def dash(search: Dense, start: int, goal: int, unit: float) -> Any:
    """Search in one call; if that is too long, give up and leave the tree clear."""
    search.space.aim(start, goal, unit)
    search.starts[0], search.bound = start, inf
    outcome = search.run(True, _LONGEST_DASH)
    search.tree.clear()
    return search.cost, outcome


def _way(south: int, east: int) -> int:
    return 1 << 4 * (south + 1) + east + 1
