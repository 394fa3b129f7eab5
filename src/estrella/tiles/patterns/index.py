"""The numbering of the placements of a pattern's tiles.

A placement is a *block*, which is the occupied cells and the blank's region among
them, and an *order*, which is the permutation of the tiles as the board is read.
A move along a row changes only the block. A move along a column also takes one tile
past a few others in the order, in the same way for the whole block.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.core.primitives import popcount
from estrella.tiles.board import Shape
from estrella.tiles.patterns.regions import Masks, labels, subsets

MAX_TILES = 16

Window: TypeAlias = tuple[float, float, int, int]
Records: TypeAlias = Any
"""A structured array, whose items are read as tuples."""

_WINDOW = np.dtype("f8, f8, i4, i4")


@dataclass(slots=True, eq=False, repr=False)
class Index:
    """Numbers the blocks and orders of patterns of a few sizes, on one upright board.

    An order is written in the factorial base: digit `i` counts the tiles before
    place `i` that are greater than the one there. So moving a tile from one place
    to another changes only the window of digits between them.
    """

    cells: int
    half: int
    low_ranks: NDArray[np.int32]
    high_ranks: NDArray[np.int32]
    """Two terms that sum to the rank of a set of cells. This one is by size too."""
    first_blocks: NDArray[np.int32]
    """By rank. Each size counts its blocks from 0."""
    regions: NDArray[np.int8]
    """By rank and cell."""
    windows: Records
    """By the two places: the window's lowest digit, its values, and their changes."""
    changes: NDArray[np.int32]

    def rank(self, occupied: int) -> int:
        """Return the number of a set of cells."""
        high = popcount(occupied) << self.half | occupied >> self.half
        low = occupied & (1 << self.half) - 1
        return self.high_ranks.item(high) + self.low_ranks.item(low)

    def block(self, occupied: int, blank: int) -> int:
        """Return the block of the occupied cells, with the blank on another."""
        rank = self.rank(occupied)
        region = self.regions.item(rank * self.cells + blank)
        return self.first_blocks.item(rank) + region

    def window(self, occupied: int, source: int, target: int) -> Window:
        """Return what `reorder` needs to know about a tile's move between two cells."""
        before = popcount(occupied & (1 << source) - 1)
        after = popcount((occupied ^ 1 << source) & (1 << target) - 1)
        window: Window = self.windows.item(before * MAX_TILES + after)
        return window

    def reorder(self, order: int, window: Window) -> int:
        """Return the order after a move."""
        per_unit, per_span, count, start = window
        # This is order // unit % count, without the two slow divisions.
        middle = order + 0.5
        digits = int(middle * per_unit) - int(middle * per_span) * count
        return order + self.changes.item(start + digits)


def row_words(size: int) -> int:
    """Return the 64-bit words that hold one bit for each order of `size` tiles."""
    return -(-math.factorial(size) // 64)


@lru_cache(maxsize=8)
def make_index(shape: Shape, sizes: frozenset[int]) -> Index:
    """Return the index for patterns of the given numbers of tiles."""
    cells = math.prod(shape)
    half = -(-cells // 2)
    low_ranks = np.zeros(1 << half, np.int32)
    for size in range(half + 1):
        lows = subsets(half, size)
        low_ranks[lows] = np.arange(len(lows))
    high_ranks = np.zeros((max(sizes) + 1, 1 << half), np.int32)
    first_blocks, regions, ranked = [], [], 0
    for size in sorted(sizes):
        sets = subsets(cells, size)
        high_ranks[size] = ranked + np.searchsorted(sets, np.arange(1 << half) << half)
        ranked += len(sets)
        regions.append(labels(shape, size))
        counts = regions[-1].max(axis=1) + 1
        first_blocks.append(np.cumsum(counts, dtype=np.int32) - counts)
    return Index(
        *(cells, half, low_ranks, high_ranks.ravel()),
        *(np.concatenate(first_blocks), np.concatenate(regions).ravel()),
        *_windows(max(sizes), shape[1]),
    )


def _windows(size: int, columns: int) -> tuple[Records, NDArray[np.int32]]:
    windows = np.zeros((MAX_TILES, MAX_TILES), _WINDOW)
    windows[...] = 1, 1, 1, 0
    changes = [np.zeros(1, np.int64)]
    for before, after in permutations(range(size), 2):
        if abs(before - after) < columns:
            unit = math.factorial(min(before, after))
            span = math.factorial(max(before, after) + 1)
            orders, start = np.arange(0, span, unit), sum(map(len, changes))
            windows[before, after] = 1 / unit, 1 / span, len(orders), start
            changes.append(_moved(orders, before, after) - orders)
    return windows.ravel(), np.concatenate(changes, dtype=np.int32)


def _moved(orders: Masks, before: int, after: int) -> Masks:
    """Move a tile from one place to another, by swaps of neighbours."""
    places = range(before, after) or range(before - 1, after - 1, -1)
    for place in places:
        low, high = math.factorial(place), math.factorial(place + 1)
        left, right = orders // low % (place + 1), orders // high % (place + 2)
        inverted = right > left  # The tile on the left is the greater.
        new_left, new_right = right - inverted, left + ~inverted
        orders = orders + (new_left - left) * low + (new_right - right) * high
    return orders
