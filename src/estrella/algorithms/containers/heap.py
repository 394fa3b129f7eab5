"""A binary heap whose entries can be changed and removed."""

from dataclasses import dataclass
from typing import Any

from estrella.core.primitives import precedes

ABSENT = -1


@dataclass(slots=True, eq=False, repr=False)
class Heap:
    """A min-heap of tuples that end in a node's number, at most one for each node."""

    entries: list[Any]
    places: list[int]
    """Where each node's entry is, or ABSENT."""

    def __len__(self) -> int:
        return len(self.entries)

    def top(self) -> Any:
        return self.entries[0]

    def put(self, entry: Any) -> None:
        """Add an entry, or change the one that its node has."""
        place = self.place_of(entry[-1])
        if place == ABSENT:
            self.push(entry)
        elif entry != self.entries[place]:
            self.sift(entry, place)

    def remove(self, node: int) -> None:
        """Remove the entry of `node`, if it has one."""
        place = self.place_of(node)
        if place != ABSENT:
            self.delete(place)
            self.places[node] = ABSENT

    def clear(self) -> None:
        self.entries.clear()
        self.places.clear()

    def place_of(self, node: int) -> int:
        while len(self.places) <= node:
            self.places.append(ABSENT)
        return self.places[node]

    def push(self, entry: Any) -> None:
        self.entries.append(entry)
        self.sift(entry, len(self.entries) - 1)

    def delete(self, place: int) -> None:
        last = self.entries.pop()
        if place < len(self.entries):
            self.sift(last, place)

    def sift(self, entry: Any, hole: int) -> None:
        """Move the hole down to the bottom, then up to where `entry` belongs.

        Most entries belong near the bottom, so this halves the comparisons.
        """
        entries = self.entries
        while 2 * hole + 1 < len(entries):
            child = 2 * hole + 1
            if child + 1 < len(entries):
                child += precedes(entries[child + 1], entries[child])
            self.fill(hole, entries[child])
            hole = child
        while hole > 0 and precedes(entry, entries[(hole - 1) >> 1]):
            parent = (hole - 1) >> 1
            self.fill(hole, entries[parent])
            hole = parent
        self.fill(hole, entry)

    def fill(self, hole: int, entry: Any) -> None:
        self.entries[hole] = entry
        self.places[entry[-1]] = hole


@dataclass(slots=True, eq=False, repr=False)
class Unplaced:
    """Stands for `places` in a heap that is only pushed to and popped."""

    def __setitem__(self, node: int, place: int) -> None:
        pass
