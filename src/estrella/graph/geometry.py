"""Coordinates, and the least that a unit of straight line costs."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.potentials import StraightLine
from estrella.core.errors import InputError, brief
from estrella.graph.arrays import Array, tails_of

EARTH_RADIUS = 6_371_009
"""The mean, in metres."""

POINT = np.dtype("f8, f8, f8")


def in_space(coordinates: Array, geographic: bool) -> Array:
    """Return rows of x, y and z; for (latitude, longitude), in metres."""
    rows = np.asarray(coordinates, "f8")
    if not geographic:
        return np.ascontiguousarray(np.pad(rows, [(0, 0), (0, 3 - rows.shape[1])]))
    latitude, longitude = np.radians(rows.T)
    across = np.cos(latitude)
    sphere = across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)
    return EARTH_RADIUS * np.column_stack(sphere)


def along_the_ground(chords: Array) -> Array:
    """Return the lengths of the great circles over straight lines through the Earth."""
    return 2 * EARTH_RADIUS * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS), 1))


def least_rate(points: Array, tails: Array, heads: Array, costs: Array) -> float:
    """Return the least cost of an arc for each unit of its length.

    A straight line at this rate never overestimates, whatever the costs measure.
    """
    lengths = np.linalg.norm(points[tails] - points[heads], axis=1)
    long = lengths > 0
    with np.errstate(over="ignore"):
        return float((costs[long] / lengths[long]).min(initial=math.inf))


class Gauge:
    """Straight lines between nodes, priced at the `least_rate` of today's arcs."""

    def __init__(self, points: Array, arcs: Arcs) -> None:
        self.points, self._arcs = points, arcs
        self._rate: float | None = None

    def straight_line(self) -> StraightLine | None:
        """Return the estimate, unless it is 0 or there is no arc to set it by."""
        if self._rate is None:
            arcs = self._arcs
            self._rate = least_rate(self.points, tails_of(arcs), arcs.heads, arcs.costs)
        if not 0 < self._rate < math.inf:
            return None
        table = self.points.ravel().view(POINT)
        return StraightLine(table, self._rate * (1 - 1e-9))  # Lengths are rounded.

    def note(self, tails: Array, heads: Array, old: Array, new: Array) -> None:
        """Learn that some arcs have new costs."""
        if self._rate is None:
            return
        if least_rate(self.points, tails, heads, old) > self._rate:
            self._rate = min(self._rate, least_rate(self.points, tails, heads, new))
        else:  # One of them set the rate, which may now be higher.
            self._rate = None


class Locator:
    """Finds the nearest of some places, leaving out those with no coordinates."""

    def __init__(self, coordinates: Array, geographic: bool) -> None:
        from scipy.spatial import KDTree  # It is slow to import, and seldom needed.

        self._known = np.flatnonzero(np.isfinite(coordinates).all(axis=1))
        if not len(self._known):
            raise InputError("No node of the graph has coordinates.")
        self._tree = KDTree(in_space(coordinates[self._known], geographic))
        self._width, self._geographic = coordinates.shape[1], geographic

    def nearest(self, points: Any) -> tuple[Array, Array]:
        """Return the number of the nearest place and its distance, for each point."""
        rows = self._checked(points)
        spatial = in_space(rows.reshape(-1, self._width), self._geographic)
        distances, places = self._tree.query(spatial)
        if self._geographic:
            distances = along_the_ground(distances)
        shape = rows.shape[:-1]
        return self._known[places].reshape(shape)[()], distances.reshape(shape)

    def _checked(self, points: Any) -> Array:
        with suppress(TypeError, ValueError):
            rows = np.array(points, "f8")
            rows = rows if rows.size else rows.reshape(0, self._width)
            most = (90, 360) if self._geographic else 1e100
            if rows.shape[-1:] == (self._width,) and (abs(rows) <= most).all():
                return rows
        point = (
            "(latitude, longitude)" if self._geographic else f"{self._width} numbers"
        )
        raise InputError(f"Expected {point} for each point, not {brief(points)}.")
