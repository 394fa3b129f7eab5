"""Jump points: on a uniform grid, only the cells where a path may need to turn.

Of equally cheap paths only one is followed, which *scans* first (along a diagonal; with
four moves, along a column) and then runs straight. A scan does not queue its cells, and
is put off once it leads away from the goal, so a short search never crosses the map.
"""

from dataclasses import dataclass
from math import inf
from typing import Any, TypeAlias

from estrella.algorithms.dense import MOST_CHILDREN, Dense, Tree
from estrella.algorithms.loop import NO_NODE
from estrella.core.primitives import trailing_zeros
from estrella.graph.arrays import Array
from estrella.grid.rays import SLANT, Rays, octile, sign, write_end, write_leg
from estrella.grid.terrain import Terrain

Pair: TypeAlias = tuple[int, int]
"""A row and a column; or a way to go, south and east."""

_LONGEST_SCAN = MOST_CHILDREN // 16
_LONGEST_DASH = 1 << 18
_DETOUR = 0.05
"""A scan is put off once it has added this share to f."""


@dataclass(slots=True, eq=False, repr=False)
class Turns(Rays):
    """Marks the cells just past a wall that a ray runs beside."""

    def marks(self, costs: Array, node: int, ahead: int, aside: int) -> bool:
        return _opens(costs, node - aside, ahead) or _opens(costs, node + aside, ahead)


@dataclass(slots=True, eq=False, repr=False)
class EarlyTurns(Rays):
    """Marks the last cells beside a wall, from which a path may cut its corner."""

    def marks(self, costs: Array, node: int, ahead: int, aside: int) -> bool:
        left, right = node + ahead - aside, node + ahead + aside
        return _opens(costs, left, ahead) or _opens(costs, right, ahead)


def _opens(costs: Array, node: int, ahead: int) -> bool:
    return costs[node] < costs[node - ahead] == inf  # type: ignore[no-any-return]


@dataclass(slots=True, eq=False, repr=False)
class Jumps:
    """The space of jump points, for eight moves that cut no corner."""

    rays: Rays
    cells: Any
    """Room for a path, which ends where it does."""
    unit: float = 1.0
    row: int = 0
    """The goal's."""
    column: int = 0
    reach: int = 0
    """A straight jump may stop after so many steps."""

    stops = Turns
    every_way = 0x757
    scan_step = SLANT

    def aim(self, start: int, goal: int, unit: float) -> None:
        rows, columns = self.rays.apart(start, goal)
        self.row, self.column = self.rays.cell(goal)
        self.unit, self.reach = unit, 64 + 2 * (abs(rows) + abs(columns))

    def expand(self, search: Dense, node: int, g: float) -> int:
        cell, parent = self.rays.cell(node), search.tree.parents[node]
        ways, generated = self.every_way, 0
        if parent != NO_NODE:
            ways = self.ways(cell, self.rays.apart(parent, node))
        while ways:
            south, east = divmod(trailing_zeros(ways), 4)
            way = south - 1, east - 1
            if self.scans(way):
                generated += self.scan(search, cell, way, g, node)
            else:
                generated += self.run(search, cell, way, g, node)
            ways &= ways - 1
        return generated

    def scan(self, search: Dense, cell: Pair, way: Pair, g: float, parent: int) -> int:
        """Go one way, run to both sides from each cell, and count the jump points."""
        generated, most = 0, search.tie * (1 + _DETOUR)
        left, right = self.sides(way)
        for steps in range(1, _LONGEST_SCAN + 1):
            if not self.can_scan(cell, way):
                break
            cell = cell[0] + way[0], cell[1] + way[1]
            g += self.scan_step * self.unit
            h = self.unit * self.length((cell[0] - self.row, cell[1] - self.column))
            if (
                h == 0
                or g + h > most
                or steps == _LONGEST_SCAN
                or self.forks(cell, way)
            ):
                search.offer(cell[0] * self.rays.width + cell[1], g, parent)
                return generated + 1
            generated += self.run(search, cell, left, g, parent)
            generated += self.run(search, cell, right, g, parent)
        return generated

    def run(self, search: Dense, cell: Pair, way: Pair, g: float, parent: int) -> int:
        """Offer the jump point that lies straight ahead, if any, and count it."""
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
        return self.unit * self.length((row - self.row, column - self.column))

    def is_goal(self, node: int) -> bool:
        return node == self.row * self.rays.width + self.column

    def write_path(self, tree: Tree, node: int) -> int:
        length = write_end(self.cells, self.rays, node)
        while tree.parents[node] != NO_NODE:
            length = self.write_jump(length, tree.parents[node], node)
            node = tree.parents[node]
        return length

    def is_wall(self, row: int, column: int) -> bool:
        return self.rays.is_wall(row * self.rays.width + column)

    # The other movement rules differ in what follows.

    def ways(self, cell: Pair, jump: Pair) -> int:
        """Return the ways in which a path may go on after a jump, as bits."""
        (row, column), (south, east) = cell, _last_step(jump)
        ways = _bit(south, east)
        if south and east:
            return ways | _bit(south, 0) | _bit(0, east)
        for side in (-1, 1):
            down, across = side * east, side * south
            if self.is_wall(row + down - south, column + across - east):
                ways |= _bit(down, across) | _bit(down + south, across + east)
        return ways

    def scans(self, way: Pair) -> bool:
        return way[0] * way[1] != 0

    def sides(self, way: Pair) -> tuple[Pair, Pair]:
        return (0, way[1]), (way[0], 0)

    def can_scan(self, cell: Pair, way: Pair) -> bool:
        return self.rays.can_slant(cell[0], cell[1], way[0], way[1])

    def forks(self, cell: Pair, way: Pair) -> bool:
        """Tell whether a scan may have to turn at a cell, and not only to its sides."""
        return False

    def length(self, apart: Pair) -> float:
        return octile(apart)

    def write_jump(self, length: int, tail: int, head: int) -> int:
        return write_leg(self.cells, length, self.rays, tail, head)


@dataclass(slots=True, eq=False, repr=False)
class CuttingJumps(Jumps):
    """For eight moves that may cut corners."""

    stops = EarlyTurns  # type: ignore[assignment]

    def ways(self, cell: Pair, jump: Pair) -> int:
        (row, column), (south, east) = cell, _last_step(jump)
        if south and east:
            ways = _bit(south, east) | _bit(south, 0) | _bit(0, east)
            ways |= _bit(-south, east) * self.is_wall(row - south, column)
            return ways | _bit(south, -east) * self.is_wall(row, column - east)
        ways = _bit(south, east)
        for side in (-1, 1):
            if self.is_wall(row + side * east, column + side * south):
                ways |= _bit(south + side * east, east + side * south)
        return ways

    def can_scan(self, cell: Pair, way: Pair) -> bool:
        return not self.is_wall(cell[0] + way[0], cell[1] + way[1])

    def forks(self, cell: Pair, way: Pair) -> bool:
        (row, column), rays = cell, self.rays
        across, down = rays.across(row, column, way[1]), rays.down(row, column, way[0])
        return rays.is_stop(across) or rays.is_stop(down)


@dataclass(slots=True, eq=False, repr=False)
class SquareJumps(Jumps):
    """For four moves."""

    every_way = 0x252
    scan_step = 1.0

    def ways(self, cell: Pair, jump: Pair) -> int:
        (row, column), east = cell, sign(jump[1])
        if east == 0:
            return _bit(sign(jump[0]), 0) | _bit(0, -1) | _bit(0, 1)
        north = _bit(-1, 0) * self.is_wall(row - 1, column - east)
        return _bit(0, east) | north | _bit(1, 0) * self.is_wall(row + 1, column - east)

    def scans(self, way: Pair) -> bool:
        return way[0] != 0

    def sides(self, way: Pair) -> tuple[Pair, Pair]:
        return (0, -1), (0, 1)

    def can_scan(self, cell: Pair, way: Pair) -> bool:
        return not self.is_wall(cell[0] + way[0], cell[1])

    def length(self, apart: Pair) -> float:
        return float(abs(apart[0]) + abs(apart[1]))

    def write_jump(self, length: int, tail: int, head: int) -> int:
        corner = head - self.rays.apart(tail, head)[1]
        length = write_leg(self.cells, length, self.rays, corner, head)
        return write_leg(self.cells, length, self.rays, tail, corner)


def dash(search: Dense, start: int, goal: int, unit: float) -> Any:
    """Search in one call; if that is too long, give up and leave the tree clear."""
    search.space.aim(start, goal, unit)
    search.starts[0], search.bound = start, inf
    outcome = search.run(True, _LONGEST_DASH)
    search.tree.clear()
    return search.cost, outcome


def space_for(terrain: Terrain) -> type[Jumps]:
    if not terrain.diagonal:
        return SquareJumps
    return CuttingJumps if terrain.cut_corners else Jumps


def _last_step(jump: Pair) -> Pair:
    rows, columns = abs(jump[0]), abs(jump[1])
    return sign(jump[0]) * (rows >= columns), sign(jump[1]) * (columns >= rows)


def _bit(south: int, east: int) -> int:
    return 1 << 4 * (south + 1) + east + 1
