"""A graph is drawn as a map: by its coordinates, or laid out automatically."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.core.result import show
from estrella.core.views import Map
from estrella.graph.arrays import Array, tails_of
from estrella.graph.edges import Node
from estrella.graph.layout import lay_out

if TYPE_CHECKING:
    from estrella.graph.graph import Graph

MOST_LINES = 60_000
_MOST_NAMED, _MOST_WHOLE = 60, 300


def graph_view(graph: "Graph", arcs: Arcs, nodes: Sequence[Node]) -> Map | None:
    """Show a small graph whole, and of a large one the part around `nodes`."""
    numbers = np.array([*map(graph.nodes.number, nodes)], int)
    usable = arcs.costs < math.inf
    ends = np.column_stack([tails_of(arcs), arcs.heads])[usable]
    costs, size, note = arcs.costs[usable], len(graph.nodes), ""
    shown = np.arange(size) if size <= _MOST_WHOLE or not len(nodes) else numbers
    if not len(shown) or (not len(nodes) and len(ends) > 2 * MOST_LINES):
        return None
    if graph.coordinates is not None and np.isfinite(graph.coordinates[shown]).all():
        places = graph.coordinates[:, :2]
        places = mercator(places) if graph.geographic else places * (1.0, -1.0)
        box = frame(places[shown])
        inside = ((places >= box[:2]) & (places <= box[2:])).all(axis=1)
        drawn = inside[ends].any(axis=1) & np.isfinite(places[ends]).all(axis=(1, 2))
    else:
        note = "Laid out automatically; not to scale."
        drawn = np.isin(ends, shown).any(axis=1)
        shown = np.union1d(shown, ends[drawn])
        places, pairs = np.zeros((size, 2)), shown.searchsorted(ends[drawn])
        places[shown] = lay_out(len(shown), pairs, costs[drawn])
        if len(nodes):  # Start from the upper left, as in reading.
            places *= np.where(places[numbers[0]] > 0, -1, 1)
        box = frame(places[shown])
    drawn = np.flatnonzero(drawn & (graph.directed | (ends[:, 0] < ends[:, 1])))
    if len(drawn) > MOST_LINES:
        from scipy.spatial import KDTree

        apart, _ = KDTree(places[shown]).query(places[ends[drawn, 0]], eps=0.2)
        drawn = drawn[np.argsort(apart)[:MOST_LINES]]
    lines = places[ends[drawn]]
    view = Map(places[numbers], box, lines=lines.reshape(-1, 4).tolist(), note=note)
    view.loose = bool(note)
    if size <= _MOST_NAMED:
        view.directed = graph.directed
        view.towns = [(x, y, str(graph.nodes[n])) for n, (x, y) in enumerate(places)]
        if len(lines) <= _MOST_NAMED:
            view.tolls = _tolls(lines, costs[drawn], graph.directed)
    return view


def _tolls(
    lines: Array, costs: Array, directed: bool
) -> list[tuple[float, float, str]]:
    along = 0.62 if directed else 0.5  # Opposite edges each have their own.
    spots = ((1 - along) * lines[:, 0] + along * lines[:, 1]).tolist()
    tolls = map(show, costs.tolist())
    return [(x, y, toll) for (x, y), toll in zip(spots, tolls, strict=True)]


def frame(points: Array, least: float = 0) -> list[float]:
    """Return a box around some points, with a margin, and never a sliver."""
    low, high = points.min(axis=0), points.max(axis=0)
    longest = max((high - low).max(), least) or 1
    half = np.maximum(high - low, longest / 2) / 2 + longest / 12
    return [*((low + high) / 2 - half).tolist(), *((low + high) / 2 + half).tolist()]


def mercator(points: Array) -> Array:
    """Turn rows of latitude and longitude into x and y, with north at the top."""
    lat, lon = np.radians(points.T)
    return np.column_stack([lon, -np.arcsinh(np.tan(lat))])
