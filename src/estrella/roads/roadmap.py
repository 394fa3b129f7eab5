"""Routes on the roads of an OpenStreetMap file."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from typing import Any, Self, TypeAlias
from weakref import WeakSet

import numpy as np

from estrella.core.costs import checked_cost
from estrella.core.display import Displayed
from estrella.core.errors import InputError, brief, choice, refuse_unknown
from estrella.core.files import FilePath
from estrella.core.problem import Heuristic, Problem
from estrella.core.result import Result, Stats, Status, count
from estrella.core.views import Map
from estrella.engine.api import solve
from estrella.engine.scaling.batch import route_each
from estrella.engine.scaling.pool import checked_workers
from estrella.graph.arrays import Array
from estrella.roads.export import export
from estrella.roads.fringe import NO_WAY_IN, NO_WAY_OUT
from estrella.roads.journey import Journey, RoadProblem, RoadResult
from estrella.roads.layout import Point, Spot, ends
from estrella.roads.links import metres_apart
from estrella.roads.matrix import cost_matrix
from estrella.roads.parts import Parts, open_parts, save_parts
from estrella.roads.places import Snapper, rows_of
from estrella.roads.profiles import PROFILES
from estrella.roads.view import road_view

Changes: TypeAlias = list[tuple[int, float]]

SNAP_LIMIT = 2000


class RoadMap(Displayed):
    """The roads that one kind of traveller may use. Make one with `read`.

    A place is a (lat, lon), which is moved to the nearest point of a road.

    Attributes:
        profile, by: As they were given to `read`.

    >>> roads = RoadMap.read("examples/village.osm")
    >>> result = roads.route((42.500, 1.501), (42.502, 1.504))
    >>> round(result.seconds), round(result.metres), result.streets
    (44, 468, ['High Street', 'Mill Lane'])
    """

    def __init__(self, parts: Parts, snap_limit: float = SNAP_LIMIT) -> None:
        if not isinstance(parts, Parts):
            raise InputError("Make a road map with RoadMap.read.")
        self._parts, self._snapper = parts, Snapper(parts, snap_limit)
        self.profile, self._layout, *_, self._network = parts
        self.by = self._layout.by
        self._problems: WeakSet[RoadProblem] = WeakSet()

    @classmethod
    def read(
        cls,
        path: FilePath,
        profile: str | None = None,
        *,
        by: str | None = None,
        snap_limit: float = SNAP_LIMIT,
        **unknown: None,
    ) -> Self:
        """Read an `.osm.pbf` or `.osm` file, or a map that was saved.

        Args:
            profile: "car" (the default), "bike" or "foot".
            by: "time" for costs in seconds (the default), or "distance" for metres.
            snap_limit: A place more metres than this from every road is refused.
        """
        refuse_unknown(unknown, ("profile", "by", "snap_limit"))
        profile = None if profile is None else choice(profile, PROFILES, "profile")
        by = None if by is None else choice(by, ("time", "distance"), "measure")
        limit = checked_cost(snap_limit, "snap_limit")
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"read takes the path of a file, not {brief(path)}.")
        return cls(open_parts(os.fspath(path), profile, by), limit)

    def save(self, path: FilePath) -> None:
        """Write the map, with its index and its updates, for `read` to open at once."""
        save_parts(self._parts, path)

    def __reduce__(self) -> Any:
        return type(self), (self._parts, self._snapper.limit)  # Not its machine code.

    def __repr__(self) -> str:
        junctions = count(len(self._layout.links.junctions), "junction")
        return f"<RoadMap: {junctions}, {self.profile}, by {self.by}>"

    def identity(self) -> object:
        """Return the data that a checkpoint knows the map by."""
        layout = self._layout
        return layout.links.points, layout.names, self._network.identity()

    def view(self, places: Sequence[Point]) -> Map:
        """Say how to draw the part of the map around some places, or all of it."""
        return road_view(self._layout.links, places)

    def problem(
        self,
        start: Point,
        goal: Point | None = None,
        *,
        goals: Iterable[Point] | None = None,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        **unknown: None,
    ) -> Problem:
        """Pose the search from `start` to `goal`, or to the nearest of `goals`.

        `heuristic` is a function of a (lat, lon). Results are like those of `route`.

        >>> import estrella as es
        >>> roads = RoadMap.read("examples/village.osm")
        >>> es.uniform_cost(roads.problem((42.5, 1.501), (42.5, 1.503))).streets
        ['High Street']
        """
        refuse_unknown(unknown, ("goals", "heuristic", "admissible"))
        source = self._snapper.spot(start, "start")
        spots = self._snapper.connect(source, self._goals(goal, goals))
        posed = RoadProblem(self._network, self._layout, *spots, heuristic, admissible)
        self._problems.add(posed)
        return posed

    def route(
        self,
        start: Point,
        goal: Point | None = None,
        *,
        goals: Iterable[Point] | None = None,
        **options: Any,
    ) -> RoadResult:
        """Find the cheapest legal route. Takes what `problem` and `solve` take.

        The result is a `RoadResult`, which also has `seconds`, `metres` and `streets`.
        """
        source = self._snapper.spot(start, "start")
        return self._route(source, self._goals(goal, goals), options)

    def route_many(
        self, starts: Iterable[Point], goals: Iterable[Point], **options: Any
    ) -> list[RoadResult]:
        """Route from each start to the goal in the same row.

        A place far from every road gives a warning, and "no_solution" in its row.
        `workers=N` allows N threads.
        """
        sources = self._snapper.spots(starts, "starts")
        targets = self._snapper.spots(goals, "goals")
        if len(sources) != len(targets):
            raise InputError(
                f"route_many pairs starts with goals, but has "
                f"{count(len(sources), 'start')} and {count(len(targets), 'goal')}."
            )

        def route(source: Spot | None, target: Spot | None, **options: Any) -> Result:
            if source and target:
                return self._route(source, [target], options)
            return _off_the_map("goal" if source else "start")

        pairs = list(zip(sources, targets, strict=True))
        if options.keys() <= {"workers"}:
            self._network.prepare_for(route, pairs)
        return route_each(route, pairs, options)

    def cost_matrix(
        self,
        starts: Iterable[Point],
        goals: Iterable[Point],
        *,
        workers: int | None = None,
    ) -> Array:
        """Return the cost from each start to each goal; infinity if there is no route.

        >>> places = [(42.5, 1.501), (42.502, 1.504)]
        >>> RoadMap.read("examples/village.osm").cost_matrix(places, places).round()
        array([[ 0., 44.],
               [55.,  0.]])
        """
        sources = self._snapper.spots(starts, "starts")
        targets = self._snapper.spots(goals, "goals")
        threads = checked_workers(workers) or 1
        return cost_matrix(self._parts, self._snapper, sources, targets, threads)

    def distances(
        self, start: Point | None = None, *, goal: Point | None = None, **limits: Any
    ) -> dict[Point, float]:
        """Return the cost from `start` to each node's (lat, lon), or from it to `goal`.

        Nodes without a route, or with none within `max_cost`, are left out.

        >>> roads = RoadMap.read("examples/village.osm", by="distance")
        >>> list(roads.distances((42.5, 1.5), max_cost=200))
        [(42.5, 1.5), (42.5, 1.502)]
        """
        if (start is None) == (goal is None):
            raise InputError("distances takes either start= or goal=.")
        layout, backward = self._layout, start is None
        spot = self._snapper.spot(*((goal, "goal") if backward else (start, "start")))
        spot = self._snapper.moved(spot, NO_WAY_IN if backward else NO_WAY_OUT)
        ramps = layout.arrivals([spot]) if backward else layout.departures(spot)
        costs = self._network.distances(ends(ramps), backward, **limits)
        costs = layout.spread(costs, spot, backward)
        bound = math.inf if limits.get("max_cost") is None else limits["max_cost"]
        rows = np.flatnonzero((costs <= bound) & (costs < math.inf))
        points = zip(*layout.links.points[rows].T.tolist(), strict=True)
        found: dict[Any, float] = {}
        for point, cost in zip(points, costs[rows].tolist(), strict=True):
            found[point] = min(cost, found.get(point, cost))
        return found

    def nearest(self, places: Any) -> tuple[Array, Any]:
        """Return the points of road that `places` are moved to, and by how many metres.

        A place far from every road gives a warning, NaN and infinity. One place gives
        one point.

        >>> roads = RoadMap.read("examples/village.osm")
        >>> points, metres = roads.nearest([(42.499, 1.5)])
        >>> points.tolist(), metres.round().tolist()
        ([[42.5, 1.5]], [111.0])
        """
        rows = rows_of(places, "places", or_one=True)
        shape, rows = rows.shape, rows.reshape(-1, 2)
        spots = self._snapper.spots(rows, "places")
        points = rows_of([s.point if s else (math.nan,) * 2 for s in spots], "points")
        metres = np.nan_to_num(metres_apart(rows, points), nan=math.inf)
        return points.reshape(shape), metres.reshape(shape[:-1])[()]

    @property
    def prepared(self) -> bool:
        """Whether the map has its index."""
        return self._network.prepared

    def prepare(self, *, progress: bool | Callable[[Stats], object] = False) -> None:
        """Build the index that makes routes and matrices fast."""
        self._network.prepare(progress)

    def update(self, changes: Iterable[tuple[int, float]]) -> Changes:
        """Set factors on the costs that ways were read with; return the old factors.

        Each change is a way's id and its factor: `math.inf` closes it, 1 restores it.

        >>> roads = RoadMap.read("examples/village.osm")
        >>> undo = roads.update([(12, math.inf)])
        >>> undo
        [(12, 1.0)]
        """
        if not isinstance(changes, Iterable):
            raise InputError(f"changes must be a list, not {brief(changes)}.")
        factors = dict(map(self._checked_change, changes))
        layout = self._layout
        groups = [layout.links.of_way(way) for way in factors]
        undo = [
            (w, layout.factor.item(g[0])) for w, g in zip(factors, groups, strict=True)
        ]
        links = np.array([link for group in groups for link in group], int)
        repeated = np.repeat(list(factors.values()), list(map(len, groups)) or 0)
        self._network.update(*layout.reprice(links, repeated))
        for problem in self._problems:
            problem.reprice()
        return undo

    def export(self, results: Result | Iterable[Result], path: FilePath) -> None:
        """Write one route or several to a `.geojson`, `.gpx`, `.png` or `.gif`."""
        export(results, path, self)

    def _goals(self, goal: Any, goals: Any) -> list[Spot] | None:
        if goals is None:
            return None if goal is None else [self._snapper.spot(goal, "goal")]
        if goal is not None:
            raise InputError("Give goal= or goals=, not both.")
        return [self._snapper.spot(row, "goal") for row in rows_of(goals, "goals")]

    def _route(
        self, start: Spot, goals: list[Spot] | None, options: dict[str, Any]
    ) -> RoadResult:
        network, (start, goals) = self._network, self._snapper.connect(start, goals)
        if goals and not options:
            journey = Journey(self._layout, start, goals)
            if not journey.direct:
                found: Any = network.route(
                    ends(journey.departures), ends(journey.arrivals)
                )
                route = journey.result(found, found.path.numbers if found else None)
                route.subject = self
                return route
        options = dict(options)
        guide = options.pop("heuristic", None), options.pop("admissible", True)
        result = solve(
            RoadProblem(network, self._layout, start, goals, *guide), **options
        )
        assert isinstance(result, RoadResult)
        return result

    def _checked_change(self, change: Any) -> tuple[int, float]:
        try:
            way, factor = change
        except (TypeError, ValueError):
            raise InputError(
                f"A change is a way's id and a factor, not {brief(change)}."
            ) from None
        whole = isinstance(way, Real) and way % 1 == 0  # An array makes ids floats.
        if not whole or not self._layout.links.of_way(int(way)):
            raise InputError(f"The {self.profile} map has no way with id {brief(way)}.")
        factor = checked_cost(factor, f"The factor of way {way}")
        if not (1e-100 <= factor <= 1e100 or factor == math.inf):
            raise InputError(
                f"The factor of way {way} must be above 0: 1e-100 to 1e100, or inf."
            )
        return int(way), float(factor)


def _off_the_map(end: str) -> RoadResult:
    reason = f"The {end} is far from every road."
    stats = Stats("", lower_bound=math.inf)
    return RoadResult(Status.NO_SOLUTION, stats, reason, lower_bound=math.inf)
