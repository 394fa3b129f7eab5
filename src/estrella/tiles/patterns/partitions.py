"""Which tiles share a table, and how one table serves every mirror image of them.

A tile is known here by its goal cell, so the goal matters only through the blank's.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from estrella.tiles.board import Shape
from estrella.tiles.patterns.regions import flood

Cells: TypeAlias = tuple[int, ...]
Partition: TypeAlias = tuple[Cells, ...]
Level: TypeAlias = tuple[Partition, ...]
"""The partitions whose sums a heuristic takes the maximum of."""

_MOST_TILES_FOR_EIGHTS = 15
"""On larger boards, tables of eight tiles would take gigabytes."""

# For a blank that belongs in the first corner. Each is used with its reflection.
# Those that keep the blank's neighbours together are much the strongest.
_TUNED: dict[Shape, list[list[str]]] = {
    (4, 4): [
        [".aaa aabb ccbb cccb"],
        [".aaa aaac bbbc bbbc"],
        [".aaa aaaa bbbb bbbb"],
    ],
    (5, 5): [
        [".aabb aaabb ccddb ccdee cddee"],
        [".aaab aaabb ccbbb ccddd ccddd"],
        [
            ".abbb aabbb acbdd cccdd cccdd",
            ".aabb aabbb aacdb cccdd ccddd",
            ".aaab aaaab ccbbb ccddd ccddd",
        ],
    ],
}


class Pattern(NamedTuple):
    """What a table depends on. Sets of cells are bit masks.

    Attributes:
        shape: The board, turned to be no wider than it is tall.
        tiles: The goal cells of the tiles.
        region: The cells that the blank reaches from its goal without moving them.
    """

    shape: Shape
    tiles: int
    region: int


def upright(shape: Shape) -> Shape:
    """Return the shape that tables use: in short rows, a tile passes few others."""
    return max(shape), min(shape)


@cache
def frames(shape: Shape) -> tuple[Cells, ...]:
    """Return each way to lay a board on its upright shape, as a map of its cells.

    >>> frames((2, 3))[0]
    (0, 2, 4, 1, 3, 5)
    """
    cells = np.arange(math.prod(shape)).reshape(upright(shape))
    images = product((cells, cells.T), (1, -1), (1, -1))
    return tuple(
        tuple(image[::down, ::across].ravel().tolist())
        for image, down, across in images
        if image.shape == shape
    )


@cache
def canonical(shape: Shape, blank: int, tiles: Cells) -> tuple[Pattern, Cells]:
    """Return the pattern whose table serves `tiles`, and the frame to look it up in."""

    def seen_in(frame: Cells) -> tuple[Pattern, Cells]:
        mask = sum(1 << frame[cell] for cell in tiles)
        region = flood(upright(shape), np.array(1 << frame[blank]), np.array(~mask))
        return Pattern(upright(shape), mask, int(region)), frame

    return min(map(seen_in, frames(shape)))


@cache
def levels(shape: Shape, blank: int) -> tuple[Level, ...]:
    """Return the heuristics for a board and the blank's goal cell, weakest first."""
    home = min(frame[blank] for frame in frames(shape))
    mirrors = [frame for frame in frames(shape) if frame[blank] == home]
    if home == 0 and shape in _TUNED:
        plans = [list(map(_read, drawings)) for drawings in _TUNED[shape]]
        width = None
    else:
        plans, width = list(_derived(upright(shape), home)), 2
    ladder = []
    for plan in plans:
        images = (_pull_back(each, frame) for each in plan for frame in mirrors)
        ladder.append(tuple(dict.fromkeys(images))[:width])
    return tuple(ladder)


def _pull_back(partition: Partition, frame: Cells) -> Partition:
    return tuple(sorted(tuple(sorted(map(frame.index, part))) for part in partition))


def _read(drawing: str) -> Partition:
    letters = drawing.replace(" ", "")
    return tuple(
        tuple(cell for cell, letter in enumerate(letters) if letter == name)
        for name in sorted(set(letters) - {"."})
    )


def _derived(shape: Shape, blank: int) -> Iterator[list[Partition]]:
    """Yield partitions into ever larger parts, by cutting up two tours of the board."""
    count = math.prod(shape) - 1
    tours = [_tour(shape, band, blank) for band in (2, shape[1])]
    if tours[0] == tours[1]:
        tours[1].reverse()
    for size in (5, 8) if count <= _MOST_TILES_FOR_EIGHTS else (5, 6, 7):
        cuts = range(0, count, size)
        yield [tuple(tuple(tour[cut : cut + size]) for cut in cuts) for tour in tours]
        if size >= count:
            return


def _tour(shape: Shape, band: int, blank: int) -> list[int]:
    """List the tiles in a snake up and down bands of columns, towards the blank.

    Neighbours in the list are close on the board, where they get in each other's way.
    """
    rows, columns = shape
    cells = np.arange(rows * columns).reshape(shape)
    tour: list[int] = []
    for turn, left in enumerate(range(0, columns, band)):
        strip = cells[:: -1 if turn % 2 else 1, left : left + band]
        for step, row in enumerate(strip.tolist()):
            tour += row[:: -1 if step % 2 else 1]
    return [cell for cell in reversed(tour) if cell != blank]
