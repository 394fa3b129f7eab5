import itertools
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from estrella.grid.any_angle import shorten


def share(a, b, cell):
    """The share of a segment in a cell's closed box, or None if they do not meet."""
    low, high = Fraction(0), Fraction(1)
    for p, q, c in zip(a, b, cell, strict=True):
        if p == q and p != c:
            return None
        if p != q:
            ends = [Fraction(2 * (c - p) + side, 2 * (q - p)) for side in (-1, 1)]
            low, high = max(low, min(ends)), min(high, max(ends))
    return high - low if low <= high else None


def line_cost(costs, a, b):
    box = [range(min(p, q), max(p, q) + 1) for p, q in zip(a, b, strict=True)]
    shares = {cell: share(a, b, cell) for cell in itertools.product(*box)}
    met = {cell: part for cell, part in shares.items() if part is not None}
    if any(costs[cell] == math.inf for cell in met):
        return math.inf
    if max(map(len, box)) == 2:
        return math.dist(a, b) * costs[b]
    return math.dist(a, b) * sum(costs[cell] * part for cell, part in met.items())


def moves(costs, diagonal):
    graph = nx.DiGraph()
    free = list(map(tuple, np.argwhere(costs < math.inf).tolist()))
    graph.add_nodes_from(free)
    for a, step in itertools.product(free, np.ndindex((3,) * costs.ndim)):
        b = tuple(p + d - 1 for p, d in zip(a, step, strict=True))
        if b != a and b in graph and (diagonal or math.dist(a, b) == 1):
            box = itertools.product(*zip(a, b, strict=True))
            if all(cell in graph for cell in box):
                graph.add_edge(a, b, weight=math.dist(a, b) * costs[b])
    return graph


def length(path):
    return sum(itertools.starmap(math.dist, itertools.pairwise(path)))


@pytest.mark.parametrize("shape", [(14, 17), (1, 9), (9, 1), (6, 5, 7), (5, 1, 6)])
@pytest.mark.parametrize("terrain", [[1], [0.25, 1, 1, 7.5]])
@pytest.mark.parametrize("diagonal", [True, False])
def test_lines_are_clear_and_charged_exactly(shape, terrain, diagonal):
    random = np.random.default_rng(len(terrain))
    for density in 0, 0.08, 0.2:
        costs = random.choice(terrain, shape).astype(float)
        costs[random.random(shape) < density] = math.inf
        graph = moves(costs, diagonal)
        start = list(graph)[random.integers(len(graph))]
        spent, paths = nx.single_source_dijkstra(graph, start)
        for goal in list(paths)[:: len(paths) // 25 + 1]:
            corners, cost = shorten(costs, np.array(paths[goal]))
            corners = list(map(tuple, corners.tolist()))
            lines = [line_cost(costs, *ends) for ends in itertools.pairwise(corners)]
            assert (corners[0], corners[-1]) == (start, goal)
            assert cost == pytest.approx(sum(lines), rel=1e-12)
            assert cost <= spent[goal]
            assert length(corners) <= length(paths[goal]) + 1e-9
            if terrain == [1] and line_cost(costs, start, goal) < math.inf:
                assert len(corners) <= 2


def test_a_line_may_not_graze_a_corner():
    costs = np.ones((2, 4))
    costs[1, 1] = math.inf  # The line from (0, 0) to (1, 3) meets only its corner.
    corners, _ = shorten(costs, np.array([(0, 0), (0, 1), (0, 2), (1, 3)]))
    assert corners.tolist() == [[0, 0], [0, 1], [1, 3]]


def test_a_swamp_is_crossed_only_if_that_is_cheaper():
    path = np.array([(0, 0), (1, 1), (1, 2), (1, 3), (0, 4)])
    for swamp, straight in (9, False), (1.1, True):
        costs = np.ones((2, 5))
        costs[0, 2] = swamp
        assert (len(shorten(costs, path)[0]) == 2) == straight
