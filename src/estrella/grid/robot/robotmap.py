"""An occupancy map, and a round robot's routes across it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self, Unpack

import numpy as np

from estrella.core.display import Displayed
from estrella.core.errors import InputError, brief, refuse_unknown
from estrella.core.files import FilePath, suffix
from estrella.core.problem import MISSING, Heuristic, Problem
from estrella.core.result import Result, Stats, Status
from estrella.core.views import Map
from estrella.engine.api import solve
from estrella.engine.budget import Limits
from estrella.engine.scaling.batch import route_each
from estrella.graph import archive
from estrella.graph.arguments import flag, listed, paired
from estrella.graph.arrays import Array
from estrella.grid.grid import Grid
from estrella.grid.robot.floor import Floor, checked_occupancy
from estrella.grid.robot.frame import Frame, Point, measure
from estrella.grid.robot.inflation import Inflation
from estrella.grid.robot.problem import RobotProblem, in_metres
from estrella.grid.robot.ros import OCCUPIED, UNKNOWN, read_ros
from estrella.grid.terrain import Cell
from estrella.grid.view import floor_view

_SETTINGS = "radius", "margin", "penalty", "occupied", "allow_unknown", "diagonal"
_POSING = {"goals", "avoid", "snap", "heuristic", "admissible"}


class RobotMap(Displayed):
    """A floor in metres. A path is of cells' centres, in the map's frame.

    Args:
        occupancy: An OccupancyGrid's data, shaped (height, width), with row 0 at the
            origin: from 0 to 100, or -1 for unknown.
        resolution: The side of a cell.
        origin: The outer corner of cell (0, 0), and the map's turn in radians.
        radius: Cells with centres this near to an obstacle's centre are closed.
        margin: Cells this far beyond the radius cost more, the nearer they are.
        penalty: At the radius, a metre then costs 1 + `penalty`.
        occupied: The least value of an obstacle.
        allow_unknown: Whether unknown cells are free. If not, they are obstacles.
        diagonal: True for 8 moves, which cut no corner; False for 4.

    Attributes:
        grid: The inflated `Grid`, with row 0 at the origin and costs in metres.
        occupancy: The data that the map was made from, without its updates.

    >>> floor = RobotMap([[0, 100, 0], [0, 0, 0]], resolution=0.5, origin=(-1, 0, 0))
    >>> result = floor.route((-0.9, 0.1), (0.4, 0.9))
    >>> result.path, result.cost
    ([(-0.75, 0.25), (-0.75, 0.75), (-0.25, 0.75), (0.25, 0.75)], 1.5)
    """

    def __init__(
        self,
        occupancy: Any,
        resolution: float,
        origin: tuple[float, float, float] = (0, 0, 0),
        radius: float = 0,
        *,
        margin: float = 0,
        penalty: float = 2,
        occupied: float = 65,
        allow_unknown: bool = False,
        diagonal: bool = True,
        **unknown: None,
    ) -> None:
        refuse_unknown(unknown, ("resolution", "origin", *_SETTINGS))
        occupancy = checked_occupancy(occupancy)
        frame = Frame(occupancy.shape, resolution, origin)
        settings: dict[str, Any] = {
            "radius": measure(radius, "radius"),
            "margin": measure(margin, "margin"),
            "penalty": measure(penalty, "penalty"),
            "occupied": measure(occupied, "occupied", 1, OCCUPIED),
            "allow_unknown": flag(allow_unknown, "allow_unknown"),
            "diagonal": flag(diagonal, "diagonal"),
        }
        if occupancy.max() == 1 < occupied:
            raise InputError(
                "occupancy is in percent, but its largest value is 1; "
                "if 1 means an obstacle, give occupied=1."
            )
        self._assemble(occupancy, frame, settings)

    def _assemble(
        self,
        occupancy: Array,
        frame: Frame,
        settings: dict[str, Any],
        rates: Array = None,
        grid: Grid | None = None,
    ) -> None:
        self.occupancy, self._frame, self._settings = occupancy, frame, settings
        self.resolution, self.origin = frame.resolution, frame.origin
        self.radius = settings["radius"]
        body = Inflation(frame.resolution, *(settings[key] for key in _SETTINGS[:3]))
        unknown = (occupancy == UNKNOWN) & (not settings["allow_unknown"])
        if grid is None:
            rates = np.where(unknown | (occupancy >= settings["occupied"]), math.inf, 1)
            grid = Grid(costs=body.costs(rates), diagonal=settings["diagonal"])
        self.grid, self._floor = grid, Floor(rates, unknown, frame, body, grid)

    @classmethod
    def read(cls, path: FilePath, **settings: Any) -> Self:
        """Read a ROS map's YAML file, or a saved map. Takes `radius` and the rest.

        >>> RobotMap.read("examples/depot.yaml", radius=0.25).occupancy.shape
        (10, 16)
        """
        refuse_unknown(settings, _SETTINGS)
        if not archive.is_archive(path):
            if suffix(path) in (".pgm", ".png", ".bmp"):
                raise InputError(f"{path} is an image; give the map's .yaml file.")
            return cls(**read_ros(path) | settings)
        saved, arrays = archive.read(path, "RobotMap")
        for name, value in saved["settings"].items():
            if settings.get(name, value) != value:
                raise InputError(f"{path} was saved with {name}={value}.")
        occupancy, self = arrays["occupancy"], cls.__new__(cls)
        occupancy.flags.writeable = False
        frame = Frame(occupancy.shape, *saved["frame"])
        grid = Grid.unpack(saved["grid"], arrays)
        self._assemble(occupancy, frame, saved["settings"], arrays["rates"], grid)
        return self

    def save(self, path: FilePath) -> None:
        """Write the map, with its updates and its index, for `read` to open."""
        rules, arrays = self.grid.pack()
        arrays |= {"occupancy": self.occupancy, "rates": self._floor.rates}
        frame = self.resolution, self.origin
        saved = {"grid": rules, "frame": frame, "settings": self._settings}
        archive.write(path, "RobotMap", saved, arrays)

    def __repr__(self) -> str:
        size = " x ".join(f"{n * self.resolution:g}" for n in self.grid.shape[::-1])
        return f"<RobotMap: {size} m, for a radius of {self.radius:g} m>"

    @property
    def obstacles(self) -> Array:
        """A mask of the obstacles as they are now, before inflation."""
        return self._floor.rates == math.inf

    def cell(self, point: Point) -> Cell:
        """Return the (row, column) that holds a point.

        >>> floor = RobotMap([[0, 0, 0]], resolution=0.5)
        >>> floor.cell((1.1, 0.2)), floor.centre((0, 2))
        ((0, 2), (1.25, 0.25))
        """
        return self._frame.cell(point)

    def centre(self, cell: Cell) -> Point:
        """Return the (x, y) of a cell's centre."""
        return self._frame.centre(self._frame.checked(cell))

    def view(self, points: Sequence[Point]) -> Map:
        """Say how to draw the part of the map around some points, or all of it."""
        return floor_view(self._floor, points)

    def problem(
        self,
        start: Point,
        goal: Point = MISSING,
        *,
        goals: Iterable[Point] | None = None,
        avoid: Iterable[Point] | None = None,
        snap: bool = False,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        **unknown: None,
    ) -> Problem:
        """Pose a route for any algorithm. Its states are cells' centres.

        >>> import estrella as es
        >>> es.idastar(RobotMap([[0, 0]], 1).problem((0, 0), (1, 0))).path
        [(0.5, 0.5), (1.5, 0.5)]
        """
        refuse_unknown(unknown, _POSING)
        first = self._floor.place(start, "start", flag(snap, "snap"))
        ends = self._ends(goal, goals, "goal", snap)
        closed = self._closed_by(avoid, first)
        cells: Any = self.grid.problem(first, goals=ends, avoid=closed)
        explain = partial(self._floor.why_no_route, first, ends or [], snap, closed)
        return RobotProblem(cells, self._floor, explain, heuristic, admissible)

    def route(self, start: Point, goal: Point = MISSING, **options: Any) -> Result:
        """Find the cheapest route. Takes the keywords of `Grid.route`, and `snap`.

        Keywords:
            snap: Move a start or goal in the inflated zone to a free cell nearby.
            avoid: Points that are obstacles, and inflated, for this call only.

        >>> floor = RobotMap([[100, 0, 0, 0]], resolution=1, radius=1)
        >>> floor.route((1.5, 0.5), (3.5, 0.5), snap=True).path
        [(2.5, 0.5), (3.5, 0.5)]
        """
        # A grid refuses a trace of its other kinds of route.
        plain = not (options.get("nearest") or options.get("any_angle"))
        if options.get("heuristic") is not None or (options.get("trace") and plain):
            for key in ("nearest", "any_angle") if plain else ():
                options.pop(key, None)
            posing = {key: options.pop(key) for key in _POSING & options.keys()}
            return solve(self.problem(start, goal, **posing), **options)
        snap = flag(options.pop("snap", False), "snap")
        first = self._floor.place(start, "start", snap)
        ends = self._ends(goal, options.get("goals"), "goal", snap)
        if ends is None:
            raise InputError("route needs a goal, or some goals=.")
        if closed := self._closed_by(options.pop("avoid", None), first):
            options["avoid"] = closed
        if goal is MISSING:
            options["goals"] = ends
        result = self.grid.route(first, goal if goal is MISSING else ends[0], **options)
        if result.status is Status.NO_SOLUTION and result.lower_bound == math.inf:
            result.reason = self._floor.why_no_route(first, ends, snap, closed)
        result.subject = self
        return in_metres(result, self._frame)

    def route_many(
        self, starts: Iterable[Point], goals: Iterable[Point], **options: Any
    ) -> list[Result]:
        """Route from each start to the goal in the same position, as `route` does."""
        pairs = paired(listed(starts, "starts"), listed(goals, "goals"))
        if options.get("avoid") is not None:  # It may be an iterator.
            options["avoid"] = listed(options["avoid"], "avoid")
        return route_each(self.route, pairs, options)

    def cost_matrix(
        self,
        starts: Iterable[Point],
        goals: Iterable[Point],
        *,
        snap: bool = False,
        workers: int | None = None,
    ) -> Array:
        """Return the cost from each start to each goal; infinity if there is no route.

        >>> RobotMap([[0, 0, 100]], 2).cost_matrix([(1, 1)], [(3, 1), (5, 1)]).tolist()
        [[2.0, inf]]
        """
        sources = self._places(starts, "start", snap)
        targets = self._places(goals, "goal", snap)
        return self.grid.cost_matrix(sources, targets, workers=workers)

    def distances(
        self,
        start: Point = MISSING,
        *,
        goal: Point = MISSING,
        starts: Iterable[Point] | None = None,
        goals: Iterable[Point] | None = None,
        snap: bool = False,
        **limits: Unpack[Limits],
    ) -> Array:
        """Return the cost from `start`, or to `goal`, in the shape of `occupancy`.

        >>> RobotMap([[0, 0, 100]], resolution=2).distances(goal=(3, 1)).tolist()
        [[2.0, 0.0, inf]]
        """
        sources = self._ends(start, starts, "start", snap)
        targets = self._ends(goal, goals, "goal", snap)
        return self.grid.distances(starts=sources, goals=targets, **limits)

    @property
    def prepared(self) -> bool:
        """Whether the map has an index."""
        return self.grid.prepared

    def prepare(self, *, progress: bool | Callable[[Stats], object] = False) -> None:
        """Build the index that makes routes quick."""
        self.grid.prepare(progress=progress)

    def update(
        self, changes: Iterable[tuple[Point, float]]
    ) -> list[tuple[Point, float]]:
        """Change the cells at some points; return the changes that undo it.

        `math.inf` makes an obstacle. A number is the cost of a metre: 1 is plain floor.

        >>> floor = RobotMap([[0, 0, 0, 0]], resolution=1, radius=1)
        >>> undo = floor.update([((3.2, 0.1), math.inf)])
        >>> floor.grid.costs.tolist(), undo
        ([[1.0, 1.0, inf, inf]], [((3.5, 0.5), 1.0)])
        """
        pairs = changes.items() if isinstance(changes, Mapping) else changes
        rates = {}
        for change in listed(pairs, "changes"):
            if not isinstance(change, tuple | list) or len(change) != 2:
                raise InputError(f"A change is ((x, y), cost), not {brief(change)}.")
            point, rate = change
            if not (isinstance(rate, float | np.floating) and rate == math.inf):
                rate = measure(rate, "The cost of a metre, unless it is inf,", 1e-9)
            rates[self.cell(point)] = float(rate)
        undo = [(self.centre(cell), self._floor.rates.item(cell)) for cell in rates]
        self._floor.update(rates)
        return undo

    def _ends(self, one: Any, several: Any, what: str, snap: bool) -> list[Cell] | None:
        if one is MISSING:
            return None if several is None else self._places(several, what, snap)
        if several is not None:
            raise InputError(f"Give {what}= or {what}s=, not both.")
        return [self._floor.place(one, what, snap)]

    def _places(self, points: Any, what: str, snap: bool) -> list[Cell]:
        return [self._floor.place(p, what, snap) for p in listed(points, f"{what}s")]

    def _closed_by(self, avoid: Any, start: Cell) -> list[Cell] | None:
        if avoid is None:
            return None
        return self._floor.closed_by([*map(self.cell, listed(avoid, "avoid"))], start)
