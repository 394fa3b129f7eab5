"""The frontiers of best-first search. They all give out entries in the same order."""

from dataclasses import dataclass
from functools import partial
from heapq import heapify, heappop, heappush
from typing import Any

from estrella.algorithms.containers.calendar import Calendar
from estrella.algorithms.containers.index import fingerprint
from estrella.algorithms.containers.vector import Vector
from estrella.core.costs import Cost
from estrella.core.primitives import prefetch

LAST, TAKEN = -1, -2
TAIL_BITS = 10

_SAMPLE = 512
_LONGEST_SORT = 50_000  # Ctrl-C cannot interrupt a sort.


class ListFrontier:
    """The interpreted frontier: `heapq` itself, until priorities prove to repeat."""

    def __init__(self) -> None:
        self._heap: list[Any] = []
        self.push: Any = partial(heappush, self._heap)
        self.pop: Any = partial(heappop, self._heap)

    def adapt(self) -> None:
        """Change to `Contours`, between runs of the loop, if that would be faster."""
        sample = [entry[0] for entry in self._heap[:_SAMPLE]]
        if len(sample) > 3 * len(set(sample)):
            contours = Contours()
            for entry in self._heap:
                contours.push(entry)
            self.push, self.pop, self._heap = contours.push, contours.pop, []


class Contours:
    """Keeps each priority's entries in a plain list, and sorts it when its turn comes.

    Sorting compares tuples fewer times than a heap does, and several times as fast.
    """

    __slots__ = ("current", "latecomers", "later", "priorities", "priority")

    def __init__(self) -> None:
        self.priority: Cost = -1
        self.current: list[Any] = []  # Sorted, the least last.
        self.latecomers: list[Any] = []  # A heap of those pushed since the sorting.
        self.later: dict[Cost, list[Any]] = {}
        self.priorities: list[Cost] = []  # A heap of the keys of `later`.

    def push(self, entry: Any) -> None:
        priority = entry[0]
        if priority <= self.priority:
            heappush(self.latecomers, entry)
        elif priority in self.later:
            self.later[priority].append(entry)
        else:
            self.later[priority] = [entry]
            heappush(self.priorities, priority)

    def pop(self) -> Any:
        current, latecomers = self.current, self.latecomers
        if latecomers and (not current or latecomers[0] < current[-1]):
            return heappop(latecomers)
        if current:
            return current.pop()
        self.priority = heappop(self.priorities)
        entries = self.later.pop(self.priority)
        if len(entries) <= _LONGEST_SORT:
            self.current = sorted(entries, reverse=True)
        else:
            heapify(entries)
            self.latecomers = entries
        return self.pop()


@dataclass(slots=True, eq=False, repr=False)
class ArrayFrontier:
    """The compiled frontier: a calendar of queues.

    Nodes of equal priority and g wait in one queue, and only its head is in the
    calendar. Queues do most of the work with small integer costs; the calendar, with
    real ones.
    """

    heads: Calendar
    behind: Vector
    """The next node in each node's queue, or LAST, or TAKEN."""
    tails: Any
    """A cache of the last entries of queues. A queue that drops out of it is never
    added to again, so a later queue of the same key has only later nodes."""
    nodes: Vector

    def push(self, entry: Any) -> None:
        priority, minus_g, node = entry
        if node == len(self.behind):
            self.behind.append(LAST)
            slot = fingerprint((priority, minus_g)) >> 63 - TAIL_BITS
            tail, self.tails[slot] = self.tails.item(slot), entry
            if tail[:2] == entry[:2] and self.behind[tail[2]] == LAST:
                self.behind[tail[2]] = node
                return
        self.heads.push(entry)

    def pop(self) -> Any:
        priority, minus_g, node = entry = self.heads.top()
        following = self.behind[node]
        self.behind[node] = TAKEN
        if following < 0:
            self.heads.pop()
        else:
            self.heads.replace_top((priority, minus_g, following))
        # The next node is about to be foreseen, so fetch the one after it.
        later = self.behind[self.upcoming()]
        if later < 0:
            prefetch(self.nodes.items, self.heads.heap.entries[1][2])
            later = self.heads.heap.entries[2][2]
        prefetch(self.nodes.items, later)
        prefetch(self.behind.items, later)
        return entry

    def upcoming(self) -> int:
        """Return the node at the front; or, if there is none, the last to leave."""
        return self.heads.top()[2]  # type: ignore[no-any-return]
