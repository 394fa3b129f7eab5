"""The space of single steps, which serves every grid, and its estimates."""

import math
from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from estrella.algorithms.dense import BARRED, Dense, Tree
from estrella.algorithms.loop import NO_NODE
from estrella.core.primitives import (
    float_rounding,
    popcount,
    prefetch,
    select,
    trailing_zeros,
)
from estrella.graph.arrays import Array
from estrella.grid.terrain import Terrain


@dataclass(slots=True, eq=False, repr=False)
class Box:
    """Estimates the cost to the box around some goals, with nothing in the way."""

    width: int
    area: int
    """The cells in a layer; 0 in two dimensions."""
    per_width: float
    per_area: float
    second: float
    """What moving along a second axis adds to a step's length."""
    third: float
    spans: Any
    """The box's least and greatest layer, row and column."""
    least: float = 0.0

    @classmethod
    def on(cls, terrain: Terrain) -> Self:
        area, width, _ = [0, *terrain.strides][-3:]
        slanted = math.sqrt(2) - 1, math.sqrt(3) - math.sqrt(2)
        second, third = slanted if terrain.diagonal else (1.0, 1.0)
        return cls(
            width,
            area,
            1 / width,
            1 / area if area else 0.0,
            second,
            third,
            np.zeros(3, "i8, i8"),
        )

    def aim(self, goals: list[int], least: float) -> None:
        self.least = least if goals else 0.0
        for axis, places in enumerate(zip(*map(self.place, goals), strict=True)):
            self.spans[axis] = min(places), max(places)

    def place(self, node: int) -> tuple[int, int, int]:
        layer = int((node + 0.5) * self.per_area)  # Dividing would be slower.
        row = int((node - layer * self.area + 0.5) * self.per_width)
        return layer, row, node - layer * self.area - row * self.width

    def estimate(self, node: int) -> float:
        if self.least == 0:
            return 0.0
        layer, row, column = self.place(node)
        a, b = self.gap(1, row), self.gap(2, column)
        a, b, c = max(a, b), min(a, b), 0
        if self.area:
            c = self.gap(0, layer)
            a, b, c = max(a, c), max(b, min(a, c)), min(b, c)
        return self.least * (a + self.second * b + self.third * c)

    def gap(self, axis: int, place: int) -> int:
        low, high = self.spans.item(axis)
        return max(low - place, place - high, 0)


@dataclass(slots=True, eq=False, repr=False)
class Landmarks:
    """Estimates by the triangle inequality, from the costs to and from a few cells."""

    table: Any
    """For each cell, its cost to each landmark and minus its cost from it."""
    aims: Any
    """The greatest of the goals' rows, raised by what rounding may hide; or empty."""

    columns = 16

    def estimate(self, node: int) -> float:
        h = 0.0
        if len(self.aims):
            for i in range(self.columns):
                h = max(h, self.table[node * self.columns + i] - self.aims[i])
        return h


@dataclass(slots=True, eq=False, repr=False)
class Steps:
    """A node is a cell's number, and its children are the cells next to it."""

    costs: Any
    moves: Any
    box: Box
    landmarks: Landmarks
    goals: Any
    """In order."""
    cells: Any
    """Room for a path's indexes, which end where it does."""
    backward: bool = False
    """Whether the search runs against the steps, and so pays for the cell it leaves."""

    def expand(self, search: Dense, node: int, g: float) -> int:
        # The neighbours are first sifted without a branch, as most are no better.
        # Prefetching in this loop also keeps LLVM from using slow vector gathers.
        free, better, coming = 0, 0, search.frontier.upcoming()
        for k in range(len(self.moves)):
            offset, length, _ = self.moves[k]
            prefetch(self.costs, coming + offset)
            prefetch(search.tree.g, coming + offset)
            known = search.tree.g[node + offset]
            free |= ((self.costs[node + offset] < inf) & (known != BARRED)) << k
            better |= (g + length * self.price(node, node + offset) < known) << k
        better &= free
        while better:
            offset, length, needs = self.moves[trailing_zeros(better)]
            if free & needs == needs:
                cost = length * self.price(node, node + offset)
                search.offer(node + offset, g + cost, node)
            better &= better - 1
        return popcount(free)

    def price(self, node: int, child: int) -> float:
        return self.costs[select(self.backward, node, child)]  # type: ignore[no-any-return]

    def estimate(self, node: int) -> float:
        return max(self.box.estimate(node), self.landmarks.estimate(node))

    def is_goal(self, node: int) -> bool:
        return is_among(self.goals, node)

    def write_path(self, tree: Tree, node: int) -> int:
        """Go back from a goal, and keep straight on wherever that costs no more."""
        length, move, axes = 0, -1, 3 if self.box.area else 2
        while True:
            length += 1
            place = self.box.place(node)
            for axis in range(axes):
                self.cells[len(self.cells) - length * axes + axis] = (
                    place[3 - axes + axis] - 1
                )
            if tree.parents[node] == NO_NODE:
                return length
            if move < 0 or not self.arrives(tree, node, move):
                move = 0
                while self.moves[move][0] != node - tree.parents[node]:
                    move += 1
            node -= self.moves[move][0]

    def arrives(self, tree: Tree, node: int, move: int) -> bool:
        """Tell whether a cheapest path to `node` ends with `move`."""
        offset, length, needs = self.moves[move]
        before, g = tree.g[node - offset], tree.g[node]
        dearer = before + length * self.costs[node] > g + float_rounding(g)
        if dearer or not BARRED < before < g:
            return False
        while needs:
            side = node - offset + self.moves[trailing_zeros(needs)][0]
            if self.costs[side] == inf or tree.g[side] == BARRED:
                return False
            needs &= needs - 1
        return True


def brushes(cells: Array, width: int, ordered: Array) -> bool:
    """Tell whether a flat path enters one of some cells, or passes by its corner."""
    for i in range(1, len(cells)):
        above, left = (cells[i - 1, 0] + 1) * width, cells[i - 1, 1] + 1
        row, column = (cells[i, 0] + 1) * width, cells[i, 1] + 1
        for node in row + column, above + column, row + left:
            if is_among(ordered, node):
                return True
    return False


def is_among(ordered: Array, node: int) -> bool:
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) >> 1
        if ordered[middle] < node:
            low = middle + 1
        else:
            high = middle
    return low < len(ordered) and ordered[low] == node
