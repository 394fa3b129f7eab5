"""Places for the nodes of a graph that has no coordinates."""

import math

import numpy as np

from estrella.graph.arrays import Array

_MOST_RELAXED, _PIVOTS = 300, 40


def lay_out(size: int, ends: Array, costs: Array) -> Array:
    """Place nodes about as far apart as the paths between them are long."""
    from scipy.sparse import csgraph, csr_array  # It is slow to import.

    costs = np.minimum(costs, 1e100).astype(float)
    usual = np.median(costs[costs > 0]) if costs.any() else 1
    # No edge is as long as two others, or a triangle would collapse into a line.
    pairs, firsts = np.unique(np.sort(ends), axis=0, return_index=True)
    lengths = np.clip(np.sqrt(costs[firsts] / usual), 0.8, 1.3)
    matrix = csr_array((lengths, pairs.T), (size, size))
    pivots = np.linspace(0, size - 1, size if size <= _MOST_RELAXED else _PIVOTS)
    apart = csgraph.dijkstra(matrix, directed=False, indices=pivots.astype(int)).T
    apart = np.minimum(apart, apart[apart < math.inf].max() + 1)
    # Brandes and Pich's pivot MDS, with a little noise to part nodes that are alike.
    squares = apart**2 - (apart**2).mean(axis=0)
    axes, scales, _ = np.linalg.svd(squares.T - squares.mean(axis=1), False)[::-1]
    places = np.random.default_rng(0).normal(0, 1e-3, (size, 2))
    places[:, : len(axes)] += (axes[:2].T * np.sqrt(scales[:2] / 2))[:, :2]
    return _relax(places, apart) if size <= _MOST_RELAXED else places


def _relax(places: Array, apart: Array) -> Array:
    """Stress majorization: near pairs count the most."""
    weights = np.divide(1, apart**2, np.zeros_like(apart), where=apart > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(100):
        offsets = places[:, None] - places
        pulls = weights * apart / np.maximum(np.hypot(*offsets.T), 1e-9)
        places = inverse @ (pulls.sum(axis=1)[:, None] * places - pulls @ places)
    return places
