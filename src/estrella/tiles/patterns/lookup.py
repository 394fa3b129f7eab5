"""Estimates from pattern tables, kept up to date move by move.

A lookup is a cache miss, so it is made in two halves: `slide` works out where the
entry is and starts to load it, and `settle` reads it some time later.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.core.primitives import pick, popcount, prefetch, replace, select
from estrella.tiles.patterns.index import Index, Records
from estrella.tiles.spaces import Board, DistanceSpace

Words: TypeAlias = tuple[int, ...]

Reading: TypeAlias = tuple[Words, int, int]
"""What a node carries for one partition: a word for each pattern, their summed
estimate, and the lookup under way, which is 0 once it is settled."""

# A pattern's word holds its distance, its order and its occupied cells.
_ORDER, _OCCUPIED = 8, 32
_DISTANCE_MASK, _ORDER_MASK = (1 << _ORDER) - 1, (1 << _OCCUPIED - _ORDER) - 1

# A lookup holds a set bit, its pattern and its entry.
_PATTERN, _ENTRY = 1, 4
_PATTERN_MASK = (1 << _ENTRY - _PATTERN) - 1


@dataclass(slots=True, eq=False, repr=False)
class Tables:
    """The tables of one heuristic, end to end, at one bit an entry."""

    index: Index
    bits: NDArray[np.uint8]
    neighbors: NDArray[np.int32]
    """On the upright board."""

    def bit(self, entry: int) -> int:
        """Return bit 1 of an entry's distance."""
        return self.bits.item(entry >> 3) >> (entry & 7) & 1

    def distance(
        self, start: int, stride: int, occupied: int, order: int, blank: int, odd: int
    ) -> int:
        """Return a placement's distance, given its parity, by walking to the goal."""
        index, steps = self.index, 0
        bit = self.bit(start + index.block(occupied, blank) * stride + order)
        link = 0
        while link < 4 * index.cells:
            source, target = link >> 2, self.neighbors.item(link)
            link += 1
            if target < 0 or occupied >> target & 1 or not occupied >> source & 1:
                continue
            if index.block(occupied, target) != index.block(occupied, blank):
                continue
            moved = occupied ^ 1 << source ^ 1 << target
            after = index.reorder(order, index.window(occupied, source, target))
            lower = bit ^ odd ^ 1  # Taking 1 from an even number flips its bit 1.
            if self.bit(start + index.block(moved, source) * stride + after) == lower:
                occupied, order, blank = moved, after, source
                bit, odd, steps, link = lower, odd ^ 1, steps + 1, 0
        return steps


@dataclass(slots=True, eq=False, repr=False)
class Sum:
    """The sum over the patterns of one partition.

    A pattern's moves beyond its Manhattan distance come in pairs, one tile going
    there and back. So the estimate is the cost of the direct moves, plus the
    cheapest round trip of any of the pattern's tiles for each pair.
    """

    zeros: Words
    """One for each pattern, which tells the compiler how many there are."""
    patterns: Records
    """By pattern: its first entry, its entries a block, and its round trip's cost."""
    slides: Records
    """By slide: the tile's pattern, its two cells in that pattern's frame, and the
    change in the estimate if the distance rises."""
    spots: NDArray[np.intp]
    """By pattern and cell of its frame: that cell on the board."""
    tiles: Records
    """By cell and tile: the tile's pattern, its goal in that pattern's frame, and
    the number and cost of its direct moves."""

    def read(self, tables: Tables, plain: DistanceSpace, board: Board) -> Reading:
        """Look up a board from nothing."""
        words, total, cells = self.zeros, 0, tables.index.cells
        for pattern in range(len(words)):
            occupied = homes = order = blank = direct = 0
            weight = 1
            for spot in range(cells):
                cell = self.spots.item(pattern * cells + spot)
                tile = plain.tile_at(board, cell)
                owner, home, moves, cost = self.tiles.item(cell * cells + tile)
                if tile == 0:
                    blank = spot
                elif owner == pattern:
                    order += popcount(homes >> home) * weight
                    occupied, homes = occupied | 1 << spot, homes | 1 << home
                    weight *= popcount(homes)
                    direct, total = direct + moves, total + cost
            start, stride, trip = self.patterns.item(pattern)
            odd = direct & 1
            distance = tables.distance(start, stride, occupied, order, blank, odd)
            total += max(distance - direct, 0) // 2 * trip
            word = occupied << _OCCUPIED | order << _ORDER | distance
            words = replace(words, pattern, word)
        return words, total, 0

    def slide(self, tables: Tables, reading: Reading, slide: int) -> Reading:
        """Move a tile, and guess that its pattern's distance rises."""
        words, total, _ = reading
        pattern, source, target, rise = self.slides.item(slide)
        start, stride, _ = self.patterns.item(pattern)
        word, index = pick(words, pattern), tables.index
        occupied, order = word >> _OCCUPIED, word >> _ORDER & _ORDER_MASK
        order = index.reorder(order, index.window(occupied, source, target))
        occupied ^= 1 << source | 1 << target
        entry = start + index.block(occupied, source) * stride + order
        prefetch(tables.bits, entry >> 3)
        word = occupied << _OCCUPIED | order << _ORDER | (word & _DISTANCE_MASK) + 1
        lookup = entry << _ENTRY | pattern << _PATTERN | 1
        return replace(words, pattern, word), total + rise, lookup

    def settle(self, tables: Tables, reading: Reading) -> tuple[Reading, int]:
        """Correct the guess of `slide`, and return the reading and its estimate."""
        words, total, lookup = reading
        pattern = lookup >> _PATTERN & _PATTERN_MASK
        word = pick(words, pattern)
        # The guess was wrong if its bit 1 is not the table's.
        fell = (tables.bit(lookup >> _ENTRY) ^ word >> 1) & lookup & 1
        total -= fell * self.patterns.item(pattern)[2]
        return (replace(words, pattern, word - 2 * fell), total, 0), total

    def estimate(self, reading: Reading) -> int:
        """Return the estimate of a settled reading."""
        return reading[1]


@dataclass(slots=True, eq=False, repr=False)
class Maximum:
    """The greater of two estimates. Its reading is the pair of theirs."""

    left: "Sum | Maximum"
    right: "Sum | Maximum"

    def read(self, tables: Tables, plain: DistanceSpace, board: Board) -> Any:
        left = self.left.read(tables, plain, board)
        return left, self.right.read(tables, plain, board)

    def slide(self, tables: Tables, pair: Any, slide: int) -> Any:
        left = self.left.slide(tables, pair[0], slide)
        return left, self.right.slide(tables, pair[1], slide)

    def settle(self, tables: Tables, pair: Any) -> tuple[Any, int]:
        left, h_left = self.left.settle(tables, pair[0])
        right, h_right = self.right.settle(tables, pair[1])
        return (left, right), select(h_left > h_right, h_left, h_right)

    def estimate(self, pair: Any) -> int:
        return max(self.left.estimate(pair[0]), self.right.estimate(pair[1]))
