"""A frontier that sorts priorities only into buckets."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from estrella.algorithms.containers.heap import Heap, Unplaced
from estrella.algorithms.containers.vector import Vector
from estrella.core.primitives import ROUNDING, select, trailing_zeros

RING = 1 << 12
_NO_CELL = -1
_LAST_BUCKET = 1 << 62
"""It takes every greater f too, so its entries stay in the heap, to leave in order."""
_CELL = np.dtype((np.record, [("f", "f8"), ("g", "f8"), ("node", "i4"), ("to", "i4")]))


@dataclass(slots=True, eq=False, repr=False)
class Buckets:
    """Gives out (f, g, node) entries by `int(f * rate)`, in any order within that.

    The coming buckets are circular lists in a ring, and later ones wait in a heap. So
    it is right for any costs, and quick for those that `rate` suits.
    """

    cells: Any
    lasts: Any
    """The last cell of each list; it links to the first."""
    occupied: Any
    """A bit for each list that is not empty."""
    distant: Heap
    rate: float
    current: int = 0
    size: int = 0
    used: int = 0
    free: int = _NO_CELL

    @classmethod
    def empty(cls, rate: float) -> Self:
        distant = Heap(Vector(np.empty(0, "f8, f8, i4")), Unplaced())  # type: ignore[arg-type]
        lasts, occupied = np.empty(RING, "i4"), np.zeros(RING // 64, "i8")
        return cls(np.empty(0, _CELL), lasts, occupied, distant, rate)

    def reserve(self, more: int) -> None:
        """Make room for `more` entries. Compiled code cannot."""
        if self.size + more > len(self.cells):
            room, distant = 2 * (self.size + more), self.distant.entries
            self.cells = np.resize(self.cells, room)
            distant.items = np.resize(distant.items, room)  # type: ignore[attr-defined]

    def floor(self) -> float:
        """Return an f that no entry is below, unless it was pushed late."""
        return self.current / self.rate * (1 - ROUNDING)

    def bucket(self, f: float) -> int:
        return int(min(f * self.rate, float(_LAST_BUCKET)))

    def push(self, f: float, g: float, node: int, in_front: bool) -> None:
        self.size += 1
        bucket = max(self.bucket(f), self.current)
        if bucket < min(self.current + RING, _LAST_BUCKET):
            self.link(bucket & RING - 1, (f, g, node), in_front)
        else:
            self.distant.push((f, g, node))

    def pop(self) -> tuple[float, float, int]:
        if not self.occupied[(self.current & RING - 1) >> 6] >> (self.current & 63) & 1:
            self.advance()
        slot = self.current & RING - 1
        last = self.cells[self.lasts[slot]]
        first = last.to + 0
        cell = self.cells[first]
        self.occupied[slot >> 6] ^= (first == self.lasts[slot]) << (slot & 63)
        last.to = cell.to
        cell.to, self.free = self.free, first
        self.size -= 1
        return cell.f, cell.g, cell.node + 0

    def upcoming(self) -> int:
        """Guess the next node to leave, so that its data can be fetched."""
        slot = self.current & RING - 1
        word = self.occupied[slot >> 6] >> (slot & 63)
        if word == 0:
            return 0
        last = self.cells[self.lasts[slot + trailing_zeros(word)]]
        return self.cells[last.to].node + 0  # type: ignore[no-any-return]

    def link(self, slot: int, entry: Any, in_front: bool) -> None:
        new = self.free
        if new == _NO_CELL:
            new = self.used
            self.used += 1
        else:
            self.free = self.cells[new].to
        cell, word, bit = self.cells[new], self.occupied[slot >> 6], 1 << (slot & 63)
        cell.f, cell.g, cell.node = entry
        cell.to = new
        last = select(word & bit != 0, self.lasts[slot], new)
        cell.to = self.cells[last].to
        self.cells[last].to = new
        self.lasts[slot] = select(in_front, last, new)
        self.occupied[slot >> 6] = word | bit

    def advance(self) -> None:
        """Go on to the next bucket that has entries."""
        distant = self.distant
        if self.size == len(distant):
            self.current = self.bucket(distant.top()[0])
        else:
            at = self.current
            word = self.occupied[(at & RING - 1) >> 6] >> (at & 63)
            while word == 0:
                at = (at | 63) + 1
                word = self.occupied[(at & RING - 1) >> 6]
            self.current = at + trailing_zeros(word)
        while len(distant) and self.bucket(distant.top()[0]) < self.current + RING:
            self.link(self.bucket(distant.top()[0]) & RING - 1, distant.top(), False)
            distant.delete(0)
            if self.current == _LAST_BUCKET:
                return

    def clear(self) -> None:
        for word in range(RING // 64):
            self.occupied[word] = 0
        self.distant.entries.clear()
        self.current = self.size = self.used = 0
        self.free = _NO_CELL
