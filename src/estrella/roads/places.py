"""From the places that a caller gives to spots on the roads."""

import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.result import count, show
from estrella.graph.arrays import Array, compiled
from estrella.roads.layout import Point, Spot
from estrella.roads.parts import Parts
from estrella.roads.snapping import METRES_A_DEGREE, Segments

_ROWS_NAMED = 20


class Snapper:
    """Moves places to the nearest road, if that is within `limit` metres."""

    def __init__(self, parts: Parts, limit: float) -> None:
        self._parts, self.limit = parts, limit
        self._reach = min(max(limit, 0.01) / METRES_A_DEGREE, 1000.0)

    def spot(self, place: Any, role: str) -> Spot:
        """Return the spot for one place, or refuse it."""
        try:
            lat, lon = place
            lat, lon = float(lat), float(lon)
        except (TypeError, ValueError):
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

    def _snap(self, lat: float, lon: float) -> Spot | None:
        if not (abs(lat) <= 90 and abs(lon) <= 180):
            return None
        _, layout, segments, network = self._parts
        nearest = self._machine_code if network.compiled else Segments.nearest
        found, fraction = nearest(segments, lat, lon, self._reach)
        if found < 0:
            return None
        return layout.spot(
            segments.links.item(found), segments.rows.item(found), fraction
        )

    @cached_property
    def _machine_code(self) -> Any:
        return compiled(Segments.nearest, self._parts.segments, 0.0, 0.0, 0.0)

    def _too_far(self, lat: float, lon: float) -> str:
        profile = self._parts.profile
        far = f"over {show(self.limit)} m from every road of the {profile} map"
        if self._snap(lon, lat):
            return f"{far}; latitude and longitude seem swapped: try {(lon, lat)}."
        south, west, north, east = self._parts.segments.boxes[4:8]
        return (
            f"{far}, which spans latitudes {south:.3f} to {north:.3f} and longitudes "
            f"{west:.3f} to {east:.3f}; are the two swapped, or is snap_limit= too low?"
        )


def rows_of(places: Any, role: str) -> Array:
    """Return a list, array or data frame of places as an array with two columns."""
    try:
        table = places if hasattr(places, "__array__") else list(places)
        rows = np.asarray(table, float)
    except (TypeError, ValueError):
        rows = np.empty(())
    if rows.shape != (0,) and rows.shape[1:] != (2,):
        raise InputError(
            f"The {role} must be a list of (latitude, longitude), not {brief(places)}."
        )
    return rows.reshape(-1, 2)
