"""The compiled frontier: a heap of queues."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.containers.heap import Heap
from estrella.algorithms.containers.index import fingerprint
from estrella.algorithms.containers.vector import Vector
from estrella.core.primitives import prefetch

LAST, TAKEN = -1, -2
TAIL_BITS = 10


@dataclass(slots=True, eq=False, repr=False)
class Frontier:
    """Gives out (priority, -g, node) in the order of `heapq`, mostly in O(1).

    Nodes are pushed in the order of their numbers, from 0. Those of equal priority
    and g wait in one queue, and only its head is in the heap. With small integer
    costs that is a bucket queue; with real ones it falls back to a plain heap.
    """

    heads: Heap
    behind: Vector
    """The next node in each node's queue, or LAST, or TAKEN."""
    tails: Any
    """A cache of the last entries of queues. A queue that drops out of it is never
    added to again, so a later queue of the same key has only later nodes."""
    nodes: Vector

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, zero: int) -> Any:
        return self.heads.top()

    def push(self, entry: Any) -> None:
        priority, minus_g, node = entry
        slot = fingerprint((priority, minus_g)) >> 63 - TAIL_BITS
        tail = self.tails[slot]
        if tail[:2] == entry[:2] and self.behind[tail[2]] == LAST:
            self.behind[tail[2]] = node
        else:
            self.heads.push(entry)
        self.behind.append(LAST)
        self.tails[slot] = entry

    def pop(self) -> None:
        priority, minus_g, node = self.heads.top()
        following = self.behind[node]
        self.behind[node] = TAKEN
        if following == LAST:
            self.heads.delete(0)
        else:
            self.heads.entries[0] = (priority, minus_g, following)
        upcoming = self.heads.top()[2]
        prefetch(self.nodes.items, upcoming)
        prefetch(self.behind.items, upcoming)
