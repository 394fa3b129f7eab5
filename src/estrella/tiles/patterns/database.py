"""A pattern's table: the fewest moves of its own tiles that bring them home.

The table knows the blank's region, so any move of a tile changes the distance by
exactly 1. One bit then tells up from down, and it is all that is stored: bit 1 of
the distance, since d - 1 and d + 1 differ there.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estrella.core.primitives import trailing_zeros
from estrella.core.sizes import show_size
from estrella.tables import store
from estrella.tables.sweep import Words, sweep
from estrella.tables.watch import Watch
from estrella.tiles.patterns.index import Index, make_index, row_words
from estrella.tiles.patterns.partitions import Pattern
from estrella.tiles.patterns.regions import count_regions, labels, neighbors, subsets


@dataclass(slots=True, eq=False, repr=False)
class Placements:
    """The blocks of one pattern, for the sweep."""

    count: int
    words: int
    links: int
    alternating: bool
    index: Index
    occupied: NDArray[np.int64]
    """By block."""
    neighbors: NDArray[np.int32]
    table: Words

    def move(self, block: int, link: int) -> tuple[int, int]:
        """Return the cells that a tile came from and is on. It may be no legal move."""
        others = self.occupied.item(block)
        for _ in range(link >> 2):
            others &= others - 1
        cell = trailing_zeros(others)
        return self.neighbors.item(4 * cell + (link & 3)), cell

    def source(self, block: int, link: int) -> int:
        before, cell = self.move(block, link)
        occupied = self.occupied.item(block)
        if before < 0 or occupied >> before & 1:
            return -1
        if self.index.block(occupied, before) != block:
            return -1
        return self.index.block(occupied ^ 1 << before ^ 1 << cell, cell)

    def carry(
        self, block: int, link: int, source: int, frontier: Words, found: Words
    ) -> None:
        before, cell = self.move(block, link)
        window = self.index.window(self.occupied.item(source), before, cell)
        read, write = source * self.words, block * self.words
        if window[2] == 1:  # The tile passes no other.
            for word in range(self.words):
                found[write + word] |= frontier[read + word]
            return
        for word in range(self.words):
            orders = frontier[read + word]
            while orders:
                order = self.index.reorder(word << 6 | trailing_zeros(orders), window)
                found[write + (order >> 6)] |= 1 << (order & 63)
                orders &= orders - 1

    def encode(self, word: int, positions: int, distance: int) -> None:
        if distance & 2:
            self.table[word] |= positions


def name(pattern: Pattern) -> str:
    """Return the table's name in the store."""
    (rows, columns), tiles, region = pattern
    return f"tiles-{rows}x{columns}-{tiles.bit_count()}-{tiles:x}-{region:x}-v1"


def size(pattern: Pattern) -> int:
    """Return the table's size in bytes."""
    tiles = pattern.tiles.bit_count()
    return 8 * row_words(tiles) * count_regions(pattern.shape, tiles)


def build(pattern: Pattern, watch: Watch) -> tuple[Words, list[int]]:
    """Return the table, and the number of placements at each distance."""
    shape, tiles = pattern.shape, pattern.tiles.bit_count()
    index = make_index(shape, frozenset([tiles]))
    regions = labels(shape, tiles).max(axis=1) + 1
    occupied = np.repeat(subsets(index.cells, tiles), regions)
    count, words = len(occupied), row_words(tiles)
    table = np.zeros(count * words, np.int64)
    blocks = Placements(
        count=count,
        words=words,
        links=4 * tiles,
        alternating=True,
        index=index,
        occupied=occupied,
        neighbors=neighbors(shape).ravel(),
        table=table,
    )
    goal = index.block(pattern.tiles, trailing_zeros(pattern.region)) * words * 64
    title = f"a table of {tiles} tiles for {shape[0]} x {shape[1]} boards"
    title += f" ({show_size(table.nbytes)})"
    return table, sweep(blocks, [goal], title, count * math.factorial(tiles), watch)


def load(pattern: Pattern, out: store.Bytes, watch: Watch) -> None:
    """Put the table in `out`, from the store if it is there."""
    store.fetch(name(pattern), lambda: build(pattern, watch)[0], watch, out)
