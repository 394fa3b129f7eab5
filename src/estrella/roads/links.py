"""Links: the stretches of a way from one junction to the next.

A junction is a node where ways meet or end, or where a rule applies. Link `i` has two
arcs: `2 * i` runs along its way, and `2 * i + 1` against it, so `arc ^ 1` turns back.
"""

from dataclasses import dataclass

import numpy as np

from estrella.core.errors import InputError
from estrella.graph.arrays import Array
from estrella.graph.geometry import along_the_ground, in_space
from estrella.roads.extract import Extract
from estrella.roads.profiles import Access

_DEGREE = 10**7


@dataclass
class Links:
    """The links of a map, in the order of their ways' ids.

    Attributes:
        points: Link after link, the latitude and longitude of each node.
        along: For each point, the metres from the start of its link.
        first: For each link, the row of its first point; then the number of points.
        way, name: For each link, its way's id and the number of its name.
        tail, tail_row: For each arc, the junction and the point that it leaves.
        access, pace: For each arc, who may take it, and the seconds to a metre.
        junctions: For each junction, in rising order, its node's id.
        places: For each junction, its latitude and longitude.
    """

    points: Array
    along: Array
    first: Array
    way: Array
    name: Array
    tail: Array
    tail_row: Array
    access: Array
    pace: Array
    junctions: Array
    places: Array

    def heads(self) -> Array:
        """Return the junction that each arc enters."""
        return self.tail.reshape(-1, 2)[:, ::-1].ravel()

    def length(self, link: int) -> float:
        """Return the metres of a link."""
        return float(self.along.item(self.first.item(link + 1) - 1))

    def lengths(self, links: Array) -> Array:
        """Return the metres of each of some links."""
        return self.along[self.first[links + 1] - 1]

    def of_points(self) -> Array:
        """Return the link of each point."""
        return np.repeat(np.arange(len(self.way)), np.diff(self.first))

    def of_way(self, way: int) -> range:
        """Return the links of the way with this id."""
        return range(self.way.searchsorted(way), self.way.searchsorted(way, "right"))

    def junction(self, node: int) -> int | None:
        """Return the number of the junction with this id, if there is one."""
        found = int(self.junctions.searchsorted(node))
        return found if node in self.junctions[found : found + 1] else None


def cut_into_links(extract: Extract) -> tuple[Links, list[str]]:
    """Return the links of an extract, and the names that they give by number."""
    ids, way, points = _nodes(extract)
    known = (np.abs(points) <= (90, 180)).all(axis=1)
    goes_on = np.append((way[:-1] == way[1:]) & known[:-1] & known[1:], False)
    # OpenStreetMap cuts ways at the 180th meridian. Others would circle the globe.
    goes_on[:-1] &= np.abs(np.diff(points[:, 1])) <= 180
    _, node, uses = np.unique(ids, return_inverse=True, return_counts=True)
    ruled = [node for rule in extract.restrictions for node in rule.via_nodes]
    is_junction = (uses[node] > 1) | np.isin(ids, extract.barriers + ruled)
    is_junction |= ~goes_on | ~np.roll(goes_on, 1)
    starts = np.flatnonzero(is_junction & goes_on)
    stops = np.flatnonzero(is_junction & np.roll(goes_on, 1))
    if not len(starts):
        raise InputError("The file holds none of the nodes of its roads.")
    way_ids = np.array(list(extract.ways), np.int64)[way[starts]]
    order = np.argsort(way_ids, kind="stable")
    starts, stops = starts[order], stops[order]

    rows, first = runs(starts, stops + 1)
    points = points[rows]
    steps = metres_apart(np.roll(points, 1, axis=0), points)
    steps[first[:-1]] = 0
    along = np.cumsum(steps)
    along -= np.repeat(along[first[:-1]], np.diff(first))
    ends = np.column_stack([first[:-1], first[1:] - 1]).ravel()
    junctions, seen, tail = np.unique(ids[rows[ends]], True, True)

    ways, way = extract.ways.values(), way[starts]
    names: dict[str, int] = {}
    name = np.array([names.setdefault(w.name, len(names)) for w in ways])[way]
    passages = np.array([(*w.forward, *w.backward) for w in ways])
    access, speed = passages[way].reshape(-1, 2).T
    pace = 3.6 / np.where(access == Access.NO, 1, speed)
    arcs = tail, ends, access.astype(np.int8), pace
    nodes = junctions, points[ends[seen]]
    return Links(points, along, first, way_ids[order], name, *arcs, *nodes), list(names)


def _nodes(extract: Extract) -> tuple[Array, Array, Array]:
    """Return each node's id, way and place, leaving out one that repeats the last."""
    nodes = np.asarray(extract.nodes).reshape(-1, 3)
    sizes = [way.size for way in extract.ways.values()]
    way = np.repeat(np.arange(len(sizes)), sizes)
    new = np.append(True, (np.diff(nodes[:, 0]) != 0) | (np.diff(way) != 0))
    return nodes[new, 0], way[new], nodes[new, 1:] / _DEGREE


def runs(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Return the ranges from `starts` to `stops` end to end, and where each begins.

    >>> runs(np.array([5, 1]), np.array([8, 3]))
    (array([5, 6, 7, 1, 2]), array([0, 3, 5]))
    """
    sizes = stops - starts
    first = np.concatenate([[0], sizes.cumsum()])
    return np.arange(first[-1]) + (starts - first[:-1]).repeat(sizes), first


def metres_apart(a: Array, b: Array) -> Array:
    """Return the distances between rows of latitude and longitude."""
    chords = np.linalg.norm(in_space(a, True) - in_space(b, True), axis=1)
    return along_the_ground(chords)
