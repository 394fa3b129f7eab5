"""The nearest point of a road, from a tree of boxes around its segments."""

import math
from dataclasses import dataclass

import numpy as np

from estrella.graph.arrays import Array
from estrella.graph.geometry import EARTH_RADIUS
from estrella.roads.links import Links

METRES_A_DEGREE = math.radians(EARTH_RADIUS)

_LEAF = 8
_ON_A_NODE = 1e-7
"""In degrees: nearer than this, a point cannot be told from the node."""


@dataclass
class Segments:
    """A complete binary tree: box `i` holds `2 * i` and `2 * i + 1`, and 1 is the root.

    Attributes:
        points: Those of the links, flat.
        boxes: The south, west, north and east of each, flat.
        rows: Leaf after leaf, the point at which each segment begins.
        links: For each segment, its link.
        flaws: For each link, how it is cut off from the rest, in bits.
    """

    points: Array
    boxes: Array
    rows: Array
    links: Array
    flaws: Array

    def nearest(
        self, lat: float, lon: float, reach: float, shunned: int
    ) -> tuple[int, float]:
        """Return the segment nearest a point, or -1, and how far along it that lies.

        `reach` is in degrees. A road with a `shunned` flaw counts only if no other
        is within it.
        """
        squash = math.cos(math.radians(lat))
        leaves = len(self.boxes) // 8
        each = len(self.rows) // leaves
        far = reach * reach
        best, least, fraction = -1, 2 * far, 0.0
        box, waiting = 1, 0  # A bit for each level: whether its other box is to come.
        while True:
            near = self._gap(box, lat, lon, squash) < min(least, far)
            if near and box < leaves:
                left = self._gap(2 * box, lat, lon, squash)
                right = self._gap(2 * box + 1, lat, lon, squash)
                box, waiting = 2 * box + int(right < left), 2 * waiting + 1
                continue
            if near:
                for i in range((box - leaves) * each, (box - leaves + 1) * each):
                    square, t = self._project(self.rows.item(i), lat, lon, squash)
                    if square < least and square < far:
                        if self.flaws.item(self.links.item(i)) & shunned:
                            square += far
                        if square < least:
                            best, least, fraction = i, square, t
            if waiting == 0:
                return best, fraction
            while waiting & 1 == 0:
                box, waiting = box >> 1, waiting >> 1
            box, waiting = box ^ 1, waiting ^ 1

    def _gap(self, box: int, lat: float, lon: float, squash: float) -> float:
        """Return the square of the distance from a point to a box."""
        sides, i = self.boxes, 4 * box
        y: float = max(sides.item(i) - lat, lat - sides.item(i + 2), 0.0)
        x: float = max(sides.item(i + 1) - lon, lon - sides.item(i + 3), 0.0) * squash
        return x * x + y * y

    def _project(
        self, row: int, lat: float, lon: float, squash: float
    ) -> tuple[float, float]:
        """Return the square of the distance to a segment, and the fraction along it."""
        south, west = self.points.item(2 * row), self.points.item(2 * row + 1)
        y, x = lat - south, (lon - west) * squash
        dy = self.points.item(2 * row + 2) - south
        dx = (self.points.item(2 * row + 3) - west) * squash
        dot, length = x * dx + y * dy, dx * dx + dy * dy
        slack = _ON_A_NODE * math.sqrt(length)
        t = 0.0 if dot <= slack else 1.0 if dot >= length - slack else dot / length
        x, y = x - t * dx, y - t * dy
        return x * x + y * y, t


def index_segments(links: Links, flaws: Array) -> Segments:
    """Build the tree, by halving the segments across their longer extent."""
    rows: Array = np.delete(np.arange(len(links.points)), links.first[1:] - 1)
    levels = ((len(rows) - 1) // _LEAF).bit_length()
    rows = np.resize(rows, (1, math.ceil(len(rows) / 2**levels) << levels))
    lat, lon = (links.points[:-1] + links.points[1:]).T / 2
    lat, lon = lat.astype("f4"), (lon * np.cos(np.radians(lat.mean()))).astype("f4")
    for _ in range(levels):
        y, x, half = lat[rows], lon[rows], rows.shape[1] // 2
        keys = np.where((np.ptp(y, axis=1) > np.ptp(x, axis=1))[:, None], y, x)
        rows = np.take_along_axis(rows, keys.argpartition(half), 1).reshape(-1, half)
    ends = links.points[np.vstack([rows.T, rows.T + 1])]
    boxes = [np.hstack([ends.min(axis=0), ends.max(axis=0)])]
    for _ in range(levels):
        pairs = boxes[0].reshape(-1, 2, 4)
        boxes.insert(0, np.hstack([pairs[..., :2].min(1), pairs[..., 2:].max(1)]))
    link = links.of_points()[rows.ravel()]
    tree = np.vstack([np.zeros(4), *boxes]).ravel()
    return Segments(links.points.ravel(), tree, rows.ravel(), link, flaws)
