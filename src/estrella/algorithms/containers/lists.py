"""Many short sorted lists in one pool."""

from dataclasses import dataclass
from typing import Any

END = -1


@dataclass(slots=True, eq=False, repr=False)
class SortedLists:
    """Linked lists, least item first. A list is its first cell's number, or END."""

    cells: list[tuple[Any, int]]
    free: int = END

    def __len__(self) -> int:
        return len(self.cells)

    def first(self, head: int) -> Any:
        return self.cells[head][0]

    def rest(self, head: int) -> int:
        """Free the first cell, and return the list that is left."""
        item, rest = self.cells[head]
        self.cells[head], self.free = (item, self.free), head
        return rest

    def clear(self, head: int) -> None:
        while head != END:
            head = self.rest(head)

    def insert(self, head: int, item: Any) -> int:
        """Add `item`, and return the list that has it."""
        cells = self.cells
        before, after = END, head
        while after != END and cells[after][0] < item:
            before, after = after, cells[after][1]
        if self.free == END:
            self.free = len(cells)
            cells.append((item, END))
        cell, self.free = self.free, cells[self.free][1]
        cells[cell] = (item, after)
        if before == END:
            return cell
        cells[before] = (cells[before][0], cell)
        return head
