"""Where the blank can go without moving a pattern's tiles, for all sets of cells."""

from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.tiles.board import Shape

Masks: TypeAlias = NDArray[np.int64]
"""Sets of cells, with bit `c` for cell `c`."""


def neighbors(shape: Shape) -> NDArray[np.int32]:
    """Return the cells up, down, left and right of each cell, or -1 past an edge.

    >>> neighbors((2, 3))[1].tolist()
    [-1, 4, 0, 2]
    """
    cells = np.arange(shape[0] * shape[1], dtype=np.int32).reshape(shape)
    rim = np.pad(cells, 1, constant_values=-1)
    sides = rim[:-2, 1:-1], rim[2:, 1:-1], rim[1:-1, :-2], rim[1:-1, 2:]
    return np.stack(sides, axis=-1).reshape(-1, 4)


def flood(shape: Shape, seeds: Masks, free: Masks) -> Masks:
    """Return the free cells that are connected to the seeds.

    >>> bin(flood((2, 3), np.array(0b000_001), np.array(0b101_101)))
    '0b1001'
    """
    rows, columns = shape
    left_edge = sum(1 << row * columns for row in range(rows))
    free = free & (1 << rows * columns) - 1
    while True:
        sideways = (seeds & ~left_edge) >> 1 | seeds << 1 & ~left_edge
        grown = (seeds | sideways | seeds >> columns | seeds << columns) & free
        if np.array_equal(grown, seeds):
            return seeds
        seeds = grown


@cache
def count_regions(shape: Shape, size: int) -> int:
    """Count the regions around all the sets of `size` cells."""
    return int((labels(shape, size).max(axis=1) + 1).sum())


@cache
def subsets(cells: int, size: int) -> Masks:
    """Return the sets of `size` cells, in increasing order.

    >>> subsets(3, 2).tolist()
    [3, 5, 6]
    """
    if size == 0 or cells == 0:
        return np.zeros(int(size == 0), np.int64)
    with_last = subsets(cells - 1, size - 1) | 1 << cells - 1
    return np.concatenate([subsets(cells - 1, size), with_last])


@lru_cache(maxsize=8)
def labels(shape: Shape, size: int) -> NDArray[np.int8]:
    """Number the regions around each set of `size` cells, by cell; the set's have -1.

    >>> labels((1, 3), 1).tolist()
    [[-1, 0, 0], [0, -1, 1], [0, 0, -1]]
    """
    cells = shape[0] * shape[1]
    occupied = subsets(cells, size)
    numbers = np.full((len(occupied), cells), -1, np.int8)
    free = ~occupied & (1 << cells) - 1
    number = 1
    while (open_sets := np.flatnonzero(free)).size:
        left = free[open_sets]
        region = flood(shape, left & -left, left)
        octets = region.astype("<u4").view(np.uint8).reshape(-1, 4)
        inside = np.unpackbits(octets, axis=1, count=cells, bitorder="little")
        numbers[open_sets] += inside.view(np.int8) * np.int8(number)
        free[open_sets] ^= region
        number += 1
    return numbers
