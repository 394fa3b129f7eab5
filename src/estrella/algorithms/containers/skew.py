"""Many small heaps in one pool."""

from dataclasses import dataclass
from typing import Any

END = -1


@dataclass(slots=True, eq=False, repr=False)
class SkewHeaps:
    """Skew heaps, least item first. A heap is the number of its root's cell, or END."""

    cells: list[tuple[Any, int, int]]
    """An item and its two subheaps. A free cell has the next free one as the first."""
    free: int = END
    used: int = 0

    def first(self, heap: int) -> Any:
        return self.cells[heap][0]

    def rest(self, heap: int) -> int:
        """Remove the first item, and return the heap that is left."""
        item, left, right = self.cells[heap]
        self.cells[heap], self.free = (item, self.free, END), heap
        self.used -= 1
        return self.merge(left, right)

    def clear(self, heap: int) -> None:
        while heap != END:
            heap = self.rest(heap)

    def insert(self, heap: int, item: Any) -> int:
        """Add `item`, and return the heap that has it."""
        cells = self.cells
        if self.free == END:
            self.free = len(cells)
            cells.append((item, END, END))
        cell, self.free = self.free, cells[self.free][1]
        cells[cell] = (item, END, END)
        self.used += 1
        return self.merge(heap, cell)

    def merge(self, a: int, b: int) -> int:
        """Merge down the right sides, swapping sides on the way to keep them short."""
        root, other = self.in_order(a, b)
        cell = root
        while other != END:
            item, left, right = self.cells[cell]
            right, other = self.in_order(right, other)
            self.cells[cell] = (item, right, left)
            cell = right
        return root

    def in_order(self, a: int, b: int) -> tuple[int, int]:
        if a == END or (b != END and self.first(b) < self.first(a)):
            return b, a
        return a, b
