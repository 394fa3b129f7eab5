"""A floor, its obstacles, and the places where a robot can stand on it."""

import math
from typing import Any

import numpy as np

from estrella.core.errors import InputError
from estrella.graph.arrays import Array
from estrella.grid.grid import Grid
from estrella.grid.robot.frame import Frame, written
from estrella.grid.robot.inflation import Inflation, window
from estrella.grid.robot.ros import OCCUPIED, UNKNOWN
from estrella.grid.terrain import Cell, checked_array


class Floor:
    """`rates` has the cost of a metre in each cell, and inf for an obstacle."""

    def __init__(
        self, rates: Array, unknown: Array, frame: Frame, body: Inflation, grid: Grid
    ) -> None:
        self.rates, self.unknown = rates, unknown
        self.frame, self.body, self.grid = frame, body, grid

    def update(self, rates: dict[Cell, float]) -> None:
        for cell, rate in rates.items():
            self.rates[cell] = rate
        for cells, costs in self.body.changes(self.rates, [*rates], self.grid.costs):
            self.grid.assign(cells, costs)

    def closed_by(self, obstacles: list[Cell], start: Cell) -> list[Cell]:
        """Return the cells that new obstacles would close, which `start` is not."""
        closed: set[Cell] = set()
        for group in self.body.groups(obstacles):
            around, corner = window(group, self.body.reach)
            rates = np.ones_like(self.rates[around])
            rates[tuple((group - corner).T)] = math.inf
            cells = np.argwhere(self.body.costs(rates) == math.inf) + corner
            closed.update(map(tuple, cells.tolist()))
        if start in closed:
            raise InputError("The start is within the radius of a point in avoid=.")
        return sorted(closed)

    def place(self, point: Any, what: str, snap: bool) -> Cell:
        """Return the cell of a start or a goal. A start must be one to stand on."""
        cell = self.frame.cell(point, what)
        if self.grid.costs[cell] < math.inf:
            return cell
        if snap and self.rates[cell] < math.inf and (way_out := self._way_out(cell)):
            return way_out
        if what == "start":
            raise InputError(self.why_blocked(cell, what, snap))
        return cell

    def _way_out(self, cell: Cell) -> Cell | None:
        """Return the free cell that is the shortest walk away, through no obstacle."""
        reach = math.ceil(2 * self.body.radius / self.frame.resolution) + 1
        around, corner = window([cell], reach)
        nearby = Grid(walls=self.rates[around] == math.inf, diagonal=True)
        walks = nearby.distances(tuple(cell - corner), max_cost=reach)
        walks = np.where(self.grid.costs[around] < math.inf, walks, math.inf)
        best = np.unravel_index(walks.argmin(), walks.shape)
        return tuple((best + corner).tolist()) if walks[best] < math.inf else None

    def why_no_route(
        self, start: Cell, goals: list[Cell], snap: bool, closed: list[Cell] | None
    ) -> str:
        if self.grid.costs[start] == math.inf:  # An update came after the question.
            return self.why_blocked(start, "start", False)
        if goals and all(self.grid.costs[goal] == math.inf for goal in goals):
            return self.why_blocked(goals[0], "goal", snap)
        if goals and set(goals) <= set(closed or ()):
            return "The goal is within the radius of a point in avoid=."
        radius = self.body.radius
        return f"No way to the goal is open to a robot of radius {radius:g} m."

    def why_blocked(self, cell: Cell, what: str, snapped: bool) -> str:
        subject = f"The {what}'s cell, at {written(self.frame.centre(cell))},"
        if self.rates[cell] < math.inf:
            hint = "snap=True (--snap) moves it out"
            return (
                f"{subject} is in the inflated zone, within the robot's radius of "
                f"{self.body.radius:g} m from an obstacle; "
                f"{'no free cell is near enough to snap to' if snapped else hint}."
            )
        if self.unknown[cell]:
            hint = "allow_unknown=True (--allow-unknown) opens such cells"
            return f"{subject} is unknown; {hint}."
        return f"{subject} is occupied."


def checked_occupancy(values: Any) -> Array:
    """Return a read-only copy of an OccupancyGrid's data, or say what is wrong."""
    occupancy = checked_array(values, "occupancy, shaped (height, width),", "biuf")
    if occupancy.dtype == bool:
        raise InputError("occupancy is in percent; for a mask, give 100 * mask.")
    if occupancy.ndim != 2:
        raise InputError(f"occupancy must be (height, width), not {occupancy.shape}.")
    if occupancy.dtype == np.uint8:  # The message's bytes, in which -1 is 255.
        occupancy = occupancy.view("i1")
    sound = np.isin(occupancy, range(UNKNOWN, OCCUPIED + 1))
    if not sound.all():
        cell = tuple(np.argwhere(~sound)[0].tolist())
        raise InputError(
            "occupancy must hold whole numbers from 0 to 100, or -1 for unknown, "
            f"but cell {cell} holds {np.asarray(values)[cell]}."
        )
    occupancy = occupancy.astype("i1")
    occupancy.flags.writeable = False
    return occupancy
