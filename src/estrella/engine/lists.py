"""The storage of interpreted searches: Python's own containers."""

import math
from collections.abc import Sequence
from typing import Any

from estrella.algorithms.containers.frontier import ListFrontier
from estrella.algorithms.containers.heap import Heap
from estrella.algorithms.containers.storage import Allowance, Layout, Records
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, exactly
from estrella.engine.memory import DICT_ITEM_BYTES, unseen_bytes

_FIRST_ROOM = 8
_SMALL = 256
_SAMPLE = 4
_LIST_ITEM_BYTES = 10
_USUAL_ITEM_BYTES = 150


class Lists:
    """Lists and dicts grow by themselves, so this only estimates their size."""

    zero: Cost = 0
    infinity: Cost = math.inf
    state = cost = step = node = None

    def __init__(self, largest_cost: Cost) -> None:
        self._largest = largest_cost
        self._lists: list[tuple[list[Any], int]] = []
        self._dicts = 0
        self._frontier: ListFrontier | None = None

    def vector(self, layout: Layout, per_node: int = 1) -> list[Any]:
        self._lists.append(([], per_node))
        return self._lists[-1][0]

    def buffer(self, layout: Layout, items: Sequence[Any] = ()) -> list[Any]:
        return list(items)

    def log(self, layout: Layout, length: int) -> list[Any]:
        return []

    def records(self, kind: type, layouts: Sequence[Layout]) -> list[Any]:
        self._lists.append((Records(kind), 1))
        return self._lists[-1][0]

    def index(self, nodes: Any) -> dict[Any, int]:
        self._dicts += 1
        return {}

    def expander(self, space: Space, index: Any, frontier: Any) -> Space:
        return space

    def frontier(self, priority: type, nodes: Any) -> ListFrontier:
        self._frontier = ListFrontier()
        return self._frontier

    def heap(self, layout: Layout) -> Heap:
        return Heap(self.vector(layout), self.vector(None))

    def bound(self, cost: Cost) -> Cost:
        return cost

    def ceiling(self, cost: Cost) -> Cost:
        return min(cost, float(self._largest))

    def weights(self, weights: tuple[Cost, Cost]) -> tuple[Cost, Cost]:
        if self._largest < math.inf or max(weights) > 1:
            return weights
        return exactly(weights[0]), exactly(weights[1])  # A proof rests on these.

    def grow(self, room: int, memory: Allowance) -> int:
        if room == 0:
            return min(_FIRST_ROOM, memory(0, 0) // _USUAL_ITEM_BYTES)
        if self._frontier and room >= _SMALL:
            self._frontier.adapt()
        # Measuring is slow beside a small search, so those take longer strides.
        wanted = room * (32 if room < _SMALL else 4)
        each = self.bytes_per_node()
        most = memory(room * each, wanted * each) // each
        # Later states may be larger, so the limit is approached by halves.
        return min(wanted, most, room + max((most - room) // 2, most // 16, 1))

    def bytes_per_node(self) -> int:
        """Measure the latest items, less what they share with the ones before them."""
        seen: set[int] = set()
        for items, _ in self._lists:
            unseen_bytes(items[-2 * _SAMPLE : -_SAMPLE], seen)
        total = self._dicts * DICT_ITEM_BYTES
        total += _USUAL_ITEM_BYTES if self._frontier else 0
        for items, per_node in self._lists:
            size = _USUAL_ITEM_BYTES
            if latest := items[-_SAMPLE:]:
                size = unseen_bytes(latest, seen) // len(latest)
            total += per_node * (_LIST_ITEM_BYTES + size)
        return total
