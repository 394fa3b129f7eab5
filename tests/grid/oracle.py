"""A grid as a SciPy graph, built straight from the rules."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import estrella as es


@dataclass
class World:
    costs: np.ndarray
    diagonal: bool = True
    cut_corners: bool = False
    unit_size: int = 1

    def grid(self):
        return es.Grid(**vars(self))

    def without(self, cells):
        costs = self.costs.copy()
        for cell in cells:
            costs[cell] = math.inf
        return World(costs, self.diagonal, self.cut_corners, self.unit_size)

    def entering(self):
        """Each cell's cost for a unit, in a border of walls."""
        size, shape = self.unit_size, self.costs.shape
        padded = np.pad(self.costs, (1, size), constant_values=math.inf)
        cut = [slice(0, side + 2) for side in shape]
        costs = padded[tuple(cut)].copy()
        for shift in itertools.product(range(0, -size, -1), repeat=len(shape)):
            under = np.roll(padded, shift, range(len(shape)))[tuple(cut)]
            costs[under == math.inf] = math.inf
        return costs

    def free(self):
        return [
            tuple(c) for c in (np.argwhere(self.entering() < math.inf) - 1).tolist()
        ]

    def graph(self):
        costs, shape = self.entering(), self.costs.shape
        cells, arcs = np.argwhere(costs < math.inf), []
        for step in itertools.product((-1, 0, 1), repeat=len(shape)):
            if any(step) and (self.diagonal or np.count_nonzero(step) == 1):
                sides = itertools.product(*[(0, along) for along in step])
                tails = cells
                for side in [step] if self.cut_corners else sides:
                    tails = tails[costs[tuple((tails + side).T)] < math.inf]
                ends = [
                    np.ravel_multi_index((tails + s - 1).T, shape) for s in (0, step)
                ]
                arcs.append((costs[tuple((tails + step).T)] * math.hypot(*step), *ends))
        weights, tails, heads = map(np.concatenate, zip(*arcs, strict=True))
        return csr_array((weights, (tails, heads)), shape=(self.costs.size,) * 2)

    def distances(self, cell, backward=False):
        graph, shape = self.graph(), self.costs.shape
        number = np.ravel_multi_index(cell, shape)
        return dijkstra(graph.T if backward else graph, indices=number).reshape(shape)

    def check(self, result, start, goals, cost):
        """Check a result's claims, and its path step by step."""
        if cost == math.inf:
            assert (result.status, result.path) == ("no_solution", [])
            return
        assert result.optimal
        assert math.isclose(result.cost, cost, rel_tol=1e-10)
        assert result.path[0] == start
        assert result.path[-1] in goals
        assert result.actions == [None] * (len(result.path) - 1)
        numbers = np.ravel_multi_index(np.asarray(result.path).T, self.costs.shape)
        steps = self.graph()[numbers[:-1], numbers[1:]] if cost else np.ones(0)
        assert steps.all()
        assert math.isclose(steps.sum(), cost, rel_tol=1e-10)


def random_costs(rng, shape, kind):
    """Scattered walls and some blocks, among costs of one kind."""
    costs = {
        "uniform": lambda: np.full(shape, rng.choice([1, 0.25, 3.7])),
        "whole": lambda: rng.integers(1, 4, shape).astype(float),
        "small": lambda: rng.uniform(0.01, 2, shape),
        "wild": lambda: 10.0 ** rng.integers(-6, 9, shape),
    }[kind]()
    costs[rng.random(shape) < rng.choice([0, 0.01, 0.05, 0.15, 0.3])] = math.inf
    for _ in range(rng.integers(8)):
        sides = rng.integers(1, np.array(shape) // 2 + 2)
        sides[rng.integers(len(shape))] = rng.integers(1, 3)
        corner = rng.integers(shape)
        costs[tuple(map(slice, corner, corner + sides))] = math.inf
    return costs


def pick(rng, cells):
    return cells[rng.integers(len(cells))]


def any_cell(rng, world):
    return tuple(rng.integers(world.costs.shape).tolist())
