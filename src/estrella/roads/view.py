"""A road map is drawn around the places that matter."""

import math
from collections.abc import Sequence

import numpy as np

from estrella.core.views import Map
from estrella.graph.view import MOST_LINES, frame, mercator
from estrella.roads.layout import Point
from estrella.roads.links import Links

_LEAST_SPAN = math.radians(0.003)
_CREDIT = "Map data from OpenStreetMap contributors"  # Its licence asks for this.


def road_view(links: Links, places: Sequence[Point]) -> Map:
    """Show the roads around `places`, or all of them; of too many, the longest."""
    points = mercator(np.array(places, float).reshape(-1, 2))
    junctions, nodes, first = mercator(links.places), links.points, links.first
    box = frame(points if len(points) else junctions, _LEAST_SPAN)
    ends = junctions[links.tail.reshape(-1, 2)]
    # A link may bend away from the line between its ends, but only so far.
    reach = np.abs(ends[:, 0] - ends[:, 1]).max(axis=1, keepdims=True) + _LEAST_SPAN
    near = (ends[:, 0] + reach > box[:2]) & (ends[:, 0] - reach < box[2:])
    shown = np.flatnonzero(near.all(axis=1))
    shown = shown[np.argsort(-links.lengths(shown))[:MOST_LINES]]
    flat = mercator(nodes).ravel()
    lines = [flat[2 * first[i] : 2 * first[i + 1]].tolist() for i in shown.tolist()]
    return Map(points, box, lines=lines, note=_CREDIT)
