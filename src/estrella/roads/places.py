"""From the places that a caller gives to spots on the roads."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from estrella.core.columns import LATITUDES, LONGITUDES, Column, frame_columns
from estrella.core.errors import InputError, brief
from estrella.core.result import count, show
from estrella.graph.arrays import Array, compiled
from estrella.roads.fringe import ISLAND, NO_WAY_IN, NO_WAY_OUT
from estrella.roads.layout import Layout, Point, Spot
from estrella.roads.links import metres_apart
from estrella.roads.parts import Parts
from estrella.roads.snapping import METRES_A_DEGREE, Segments

DETOUR = 500
"""How many more metres a place may move, to a road that a route can use."""

_ROWS_NAMED = 20
_DEGREES = Column("latitude", LATITUDES), Column("longitude", LONGITUDES)


class Snapper:
    """Moves places to the nearest road, if that is within `limit` metres."""

    def __init__(self, parts: Parts, limit: float) -> None:
        self._parts, self.limit = parts, limit
        self._flaws = parts.segments.flaws

    def spot(self, place: Any, role: str) -> Spot:
        """Return the spot for one place, or refuse it."""
        try:
            lat, lon = [place] if isinstance(place, str) else place
            lat, lon = float(lat), float(lon)
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"The {role} must be a (latitude, longitude), not {brief(place)}."
            ) from None
        if spot := self._snap(lat, lon):
            return spot
        raise InputError(f"The {role} {(lat, lon)} is {self._too_far(lat, lon)}")

    def spots(self, places: Iterable[Point], role: str) -> list[Spot | None]:
        """Return the spot for each place; warn of those that have none."""
        rows = rows_of(places, role).tolist()
        spots = [self._snap(lat, lon) for lat, lon in rows]
        if far := [row for row, spot in enumerate(spots) if spot is None]:
            named = ", ".join(map(str, far[:_ROWS_NAMED]))
            if more := len(far[_ROWS_NAMED:]):
                named += f" and {count(more, 'other')}"
            which = f"rows {named} are" if far[1:] else f"row {named} is"
            why = self._too_far(*rows[far[0]])
            warnings.warn(f"Of the {role}, {which} {why}", stacklevel=3)
        return spots

    def connect(
        self, start: Spot, goals: list[Spot] | None
    ) -> tuple[Spot, list[Spot] | None]:
        """Move the ends that are stranded, unless a road joins them as they are."""
        if not goals:
            return self.moved(start, NO_WAY_OUT), goals
        if not self.is_stranded(start, NO_WAY_OUT) and not any(
            self.is_stranded(goal, NO_WAY_IN) for goal in goals
        ):
            return start, goals
        joined = self.joined([start], goals)[0]
        return start if joined.any() else self.moved(start, NO_WAY_OUT), [
            goal if stays else self.moved(goal, NO_WAY_IN)
            for goal, stays in zip(goals, joined, strict=True)
        ]

    def is_stranded(self, spot: Spot, flaw: int) -> bool:
        """Tell whether a spot's road has `flaw`: no way out, or no way in."""
        return bool(self._flaws.item(spot.link) & flaw)

    def moved(self, spot: Spot, flaw: int) -> Spot:
        """Return the spot, or if it is stranded, one close by that is not."""
        if not self.is_stranded(spot, flaw) or spot.place is None:
            return spot
        if spot.place == spot.point and spot.row.is_integer():
            return spot  # Whoever gives a node's own coordinates means that node.
        gap = metres_apart(np.array([spot.place]), np.array([spot.point])).item()
        other = self._snap(*spot.place, gap + DETOUR, flaw)
        return other if other and not self.is_stranded(other, flaw) else spot

    def joined(self, starts: list[Spot], goals: list[Spot]) -> Array:
        """Mark the pairs with a route that avoids the core, on the map as it was read.

        Any route from a stranded start, or to a stranded goal, is one of these.
        """
        layout, fringe = self._as_read, self._parts.fringe
        joined, arriving = np.zeros((len(starts), len(goals)), bool), defaultdict(list)
        for column, goal in enumerate(goals):
            for state in layout.arrivals([goal]):
                arriving[state].append(column)
        for row, start in enumerate(starts):
            for state in fringe.reach(layout.departures(start)) & arriving.keys():
                joined[row, arriving[state]] = True
        for row, column, _ in layout.direct_pairs(starts, goals):
            joined[row, column] = True
        return joined

    @cached_property
    def _as_read(self) -> Layout:
        """The layout without updates, which must not change where a place goes."""
        layout = self._parts.layout
        return replace(layout, rate=np.where(layout.links.access, 1, math.inf))

    def _snap(
        self, lat: float, lon: float, metres: float = math.inf, shunned: int = ISLAND
    ) -> Spot | None:
        if not (abs(lat) <= 90 and abs(lon) <= 180):
            return None
        _, layout, segments, _, network = self._parts
        nearest = self._machine_code if network.compiled else Segments.nearest
        reach = max(min(metres, self.limit) / METRES_A_DEGREE, 1e-7)
        found, fraction = nearest(segments, lat, lon, min(reach, 1000.0), shunned)
        if found < 0:
            return None
        link, row = segments.links.item(found), segments.rows.item(found)
        return layout.spot(link, row, fraction, (lat, lon))

    @cached_property
    def _machine_code(self) -> Any:
        return compiled(Segments.nearest, self._parts.segments, 0.0, 0.0, 0.0, 0)

    def _too_far(self, lat: float, lon: float) -> str:
        if math.isnan(lat + lon):
            return "missing a coordinate."
        profile = self._parts.profile
        far = f"over {show(self.limit)} m from every road of the {profile} map"
        if self._snap(lon, lat):
            return f"{far}; latitude and longitude seem swapped: try {(lon, lat)}."
        south, west, north, east = self._parts.segments.boxes[4:8]
        return (
            f"{far}, which spans latitudes {south:.3f} to {north:.3f} and longitudes "
            f"{west:.3f} to {east:.3f}; are the two swapped, or is snap_limit= too low?"
        )


def rows_of(places: Any, role: str, or_one: bool = False) -> Array:
    """Return a list, array or data frame of places as an array with two columns."""
    header = list(getattr(places, "columns", ()))
    if all(column.matches(header) for column in _DEGREES):
        places = list(zip(*frame_columns(places, _DEGREES)[1], strict=True))
    try:
        is_table = getattr(places, "ndim", 0) == 2 or hasattr(places, "columns")
        rows = np.asarray(places if is_table else list(places), float)
    except (TypeError, ValueError, OverflowError):
        rows = np.empty(())
    if or_one and rows.shape == (2,):
        return rows
    if rows.shape != (0,) and rows.shape[1:] != (2,):
        raise InputError(
            f"The {role} must be a list of (latitude, longitude), not {brief(places)}."
        )
    return rows.reshape(-1, 2)
