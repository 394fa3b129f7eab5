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

if TYPE_CHECKING:
    from estrella.graph.graph import Graph

MOST_LINES = 60_000
_MOST_NAMED, _MOST_WHOLE, _PIVOTS = 60, 300, 40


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
        drawn, note = (
            np.isin(ends, shown).any(axis=1),
            "Laid out automatically; not to scale.",
        )
        shown = np.union1d(shown, ends[drawn])
        places = np.zeros((size, 2))
        places[shown] = _lay_out(
            len(shown), shown.searchsorted(ends[drawn]), costs[drawn]
        )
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
    if size <= _MOST_NAMED and len(lines) <= _MOST_NAMED:
        along = 0.62 if graph.directed else 0.5  # Opposite edges each have their own.
        spots = ((1 - along) * lines[:, 0] + along * lines[:, 1]).tolist()
        tolls = map(show, costs[drawn].tolist())
        view.tolls = [(x, y, toll) for (x, y), toll in zip(spots, tolls, strict=True)]
    return view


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


def _lay_out(size: int, ends: Array, costs: Array) -> Array:
    """Place nodes about as far apart as the paths between them are long."""
    from scipy.sparse import csgraph, csr_array  # It is slow to import.

    costs = np.minimum(costs, 1e100).astype(float)
    usual = np.median(costs[costs > 0]) if costs.any() else 1
    # No edge is as long as two others, or a triangle would collapse into a line.
    pairs, firsts = np.unique(np.sort(ends), axis=0, return_index=True)
    lengths = np.clip(np.sqrt(costs[firsts] / usual), 0.8, 1.3)
    matrix = csr_array((lengths, pairs.T), (size, size))
    pivots = np.linspace(0, size - 1, size if size <= _MOST_WHOLE else _PIVOTS)
    apart = csgraph.dijkstra(matrix, directed=False, indices=pivots.astype(int)).T
    apart = np.minimum(apart, apart[apart < math.inf].max() + 1)
    # Brandes and Pich's pivot MDS, with a little noise to part nodes that are alike.
    squares = apart**2 - (apart**2).mean(axis=0)
    axes, scales, _ = np.linalg.svd(squares.T - squares.mean(axis=1), False)[::-1]
    places = np.random.default_rng(0).normal(0, 1e-3, (size, 2))
    places[:, : len(axes)] += (axes[:2].T * np.sqrt(scales[:2] / 2))[:, :2]
    return _relax(places, apart) if size <= _MOST_WHOLE else places


def _relax(places: Array, apart: Array) -> Array:
    """Stress majorization: near pairs count the most."""
    weights = np.divide(1, apart**2, np.zeros_like(apart), where=apart > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(100):
        offsets = places[:, None] - places
        pulls = weights * apart / np.maximum(np.hypot(*offsets.T), 1e-9)
        places = inverse @ (pulls.sum(axis=1)[:, None] * places - pulls @ places)
    return places
