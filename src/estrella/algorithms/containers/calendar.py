"""A calendar queue in front of a heap."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.containers.heap import Heap
from estrella.algorithms.containers.vector import Vector
from estrella.core.primitives import out_of_line

DAYS = 1 << 14
NO_CELL = -1

_POPS_A_DAY = 2
_REVIEW_POPS = 1 << 13
_LAST_DAY = 2.0**62


@dataclass(slots=True, eq=False, repr=False)
class Calendar:
    """A priority queue of tuples that keeps its heap small, and so quick.

    Priorities are cut into days. An entry for one of the coming days waits in that
    day's list, and joins the heap when the day comes. Any other goes to the heap at
    once. So the order is exact however long a day is; the queue tunes that as it goes.
    """

    heap: Heap
    cells: Vector
    """An entry and the next cell, of its day's list or of the free list."""
    days: Any
    """The first cell of each list, in a ring."""
    free: int = NO_CELL
    waiting: int = 0
    today: int = 0
    days_per_unit: float = 0.0
    pops: int = 0
    last_reviewed: float = 0.0

    def top(self) -> Any:
        """Return the least entry; if there is none, the last that was."""
        return self.heap.top()

    def push(self, entry: Any) -> None:
        day, cells = self.day_of(entry), self.cells
        has_room = self.free != NO_CELL or len(cells) < len(cells.items)
        # Whatever waits must come after the top of the heap.
        soon = self.today < day < self.today + DAYS
        if not (soon and has_room and len(self.heap) and self.heap.top()[0] < entry[0]):
            self.heap.push(entry)
            return
        cell = self.free
        if cell == NO_CELL:
            cell = len(cells)
            cells.append_blank()
        else:
            self.free = cells[cell][1]
        cells[cell] = entry, self.days[day & DAYS - 1]
        self.days[day & DAYS - 1] = cell
        self.waiting += 1

    def pop(self) -> None:
        """Remove the least entry."""
        heap, priority = self.heap, self.top()[0]
        heap.delete(0)
        self.pops += 1
        if self.pops == _REVIEW_POPS:
            self.review(priority)
        while self.waiting and (len(heap) == 0 or self.day_of(heap.top()) > self.today):
            self.begin_next_day()
        if self.waiting == 0:
            self.today = self.day_of(heap.top())

    def replace_top(self, entry: Any) -> None:
        """Change the least entry for one that is also the least."""
        self.heap.entries[0] = entry

    def day_of(self, entry: Any) -> int:
        return int(min(entry[0] * self.days_per_unit, _LAST_DAY))

    def begin_next_day(self) -> None:
        self.today += 1
        cell = self.days[self.today & DAYS - 1]
        self.days[self.today & DAYS - 1] = NO_CELL
        while cell != NO_CELL:
            entry, following = self.cells[cell]
            self.heap.push(entry)
            self.cells[cell], self.free = (entry, self.free), cell
            self.waiting -= 1
            cell = following

    @out_of_line
    def review(self, priority: float) -> None:
        """Change the length of a day, if it no longer suits the pace of the search."""
        advance = priority - self.last_reviewed
        self.pops, self.last_reviewed = 0, priority
        wanted = _REVIEW_POPS / _POPS_A_DAY / advance if advance > 1e-200 else 0.0
        if not wanted / 3 <= self.days_per_unit <= wanted * 3:
            while self.waiting:
                self.begin_next_day()
            self.days_per_unit = wanted
