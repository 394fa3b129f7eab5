"""The storage of compiled searches: containers in NumPy arrays."""

import functools
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from estrella.algorithms.containers.calendar import DAYS, NO_CELL, Calendar
from estrella.algorithms.containers.frontier import TAIL_BITS, ArrayFrontier
from estrella.algorithms.containers.heap import Heap, Unplaced
from estrella.algorithms.containers.index import GROUP, Index, Rehash
from estrella.algorithms.containers.lookahead import Lookahead
from estrella.algorithms.containers.storage import Allowance, Layout
from estrella.algorithms.containers.vector import Vector
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State
from estrella.engine.encoding import LARGEST_INTEGER, LARGEST_WHOLE_FLOAT, Encoding
from estrella.engine.jit import kernel

MAX_NODES = 1_200_000_000
"""Node numbers are 32 bits, and an index has at most 2**31 slots."""

_FIRST_ROOM = 1024
_WORDS_A_LINE = 8
_SLOTS_PER_NODE = 1.6
_REHASH_STRETCH = 1 << 21  # A few milliseconds, so that Ctrl-C gets through.


def layout_of(state: State) -> Layout:
    """Return the layout of a tuple of integers, which may be nested."""
    return tuple(map(layout_of, state)) if isinstance(state, tuple) else "i8"


@functools.cache
def dtype_of(layout: Layout) -> np.dtype[Any]:
    """Return the NumPy type that holds a layout, with no padding."""
    if not isinstance(layout, tuple):
        return np.dtype(layout)
    return np.dtype([(f"f{i}", dtype_of(part)) for i, part in enumerate(layout)])


def array_of(items: list[Any]) -> Any:
    """Return a list of numbers, or of tuples of integers, as compiled code reads it."""
    if items and isinstance(items[0], tuple):
        return np.array(items, dtype_of(layout_of(items[0])))
    return np.array(items)


def empty_slots(states: int) -> Any:
    """Return the slots of an `Index` for so many states, each group in a cache line."""
    return aligned((int(states * _SLOTS_PER_NODE) // GROUP + 1) * GROUP)


def aligned(length: int) -> Any:
    """Return so many words of 0, the first of which begins a cache line."""
    words = np.zeros(length + _WORDS_A_LINE, np.int64)
    return words[-words.ctypes.data // words.itemsize % _WORDS_A_LINE :][:length]


class Arrays:
    """Makes containers in arrays, and grows them between a loop's runs.

    Vectors start small, then reserve all that the memory limit allows. The system
    backs only the pages that are touched, so they are never copied again.
    """

    def __init__(self, encoding: Encoding) -> None:
        self._integer = encoding.cost_type is int
        largest = LARGEST_INTEGER if self._integer else math.inf
        self._largest = min(encoding.largest_cost, largest)
        self.zero: Cost = encoding.cost_type()
        self.infinity: Cost = (1 << 63) - 1 if self._integer else math.inf
        self.state = encoding.layout or layout_of(encoding.starts[0])
        self.cost = "i8" if self._integer else "f8"
        self.step = self.state, self.cost
        self.node = (self.state, self.cost, "i4", ())
        space = encoding.space
        self._slack = space.branching * space.batch + len(encoding.starts) + 2
        self._capacity = _FIRST_ROOM
        self._vectors: list[tuple[Vector, float]] = []
        self._indexes: list[Index] = []

    def vector(self, layout: Layout, per_node: float = 1) -> Vector:
        length = int((self._capacity + self._slack) * per_node)
        vector = Vector(np.empty(length, dtype_of(layout)))
        self._vectors.append((vector, per_node))
        return vector

    def buffer(self, layout: Layout, items: Sequence[Any] = ()) -> Vector:
        vector = self.log(layout, self._slack)
        vector.extend(items)
        return vector

    def log(self, layout: Layout, length: int) -> Vector:
        return Vector(np.empty(length, dtype_of(layout)))

    def records(self, kind: Any, layouts: Sequence[Layout]) -> Vector:
        fields = np.dtype(list(zip(kind.__slots__, layouts, strict=True)), align=True)
        return self.vector(np.dtype((np.record, fields)))

    def index(self, nodes: Vector) -> Index:
        self._indexes.append(Index(self._slots(_FIRST_ROOM), nodes))
        self._rehash = kernel(Rehash.run, Rehash(self._slots(0), self._slots(0)), 0, 0)
        return self._indexes[-1]

    def expander(self, space: Space, index: Index, frontier: Any) -> Lookahead:
        buffers = self.buffer(self.step), self.buffer(self.step)
        return Lookahead(space, index, frontier, *buffers)

    def frontier(self, priority: type, nodes: Vector) -> ArrayFrontier:
        entry = ("i8" if priority is int else "f8", self.cost, "i4")
        tails = np.zeros(1 << TAIL_BITS, dtype_of(entry))
        tails["f0"] = -1  # No entry has this priority.
        heap = Heap(self.vector(entry), Unplaced())  # type: ignore[arg-type]
        cells = self.vector((entry, "i4"), per_node=1 / 4)
        heads = Calendar(heap, cells, np.full(DAYS, NO_CELL, "i4"))
        return ArrayFrontier(heads, self.vector("i4"), tails, nodes)

    def heap(self, layout: Layout) -> Heap:
        return Heap(self.vector(layout), self.vector("i4"))  # type: ignore[arg-type]

    def bound(self, cost: Cost) -> Cost:
        if self._integer:
            return math.floor(min(cost, self.infinity))
        return float(cost) if cost <= sys.float_info.max else math.inf

    def ceiling(self, cost: Cost) -> Cost:
        cost = min(cost, self._largest)
        return math.ceil(cost) if self._integer else float(cost)

    def weights(self, weights: tuple[Cost, Cost]) -> tuple[Cost, Cost]:
        # Multiplying an integer cost by more than 1 could overflow.
        kind = int if all(weight in (0, 1) for weight in weights) else float
        if kind is float and self._integer:
            self._largest = min(self._largest, LARGEST_WHOLE_FLOAT)
        return kind(weights[0]), kind(weights[1])

    def bytes_per_node(self) -> int:
        rows = sum(v.items.itemsize * per_node for v, per_node in self._vectors)
        # While it is rehashed, an index holds both of its tables.
        return math.ceil(rows + len(self._indexes) * 2 * 8 * _SLOTS_PER_NODE)

    def grow(self, room: int, memory: Allowance) -> int:
        each = self.bytes_per_node()
        wanted = max(_FIRST_ROOM, room * (8 if room < 1 << 16 else 2))
        most = min(memory(room * each, wanted * each) // each, MAX_NODES)
        if min(wanted, most) > self._capacity:
            self._reserve(most)
        room = min(wanted, most)
        for index in self._indexes:
            if room > _FIRST_ROOM:
                self._spread(index, room)
        return room

    def _slots(self, room: int) -> Any:
        return empty_slots(room + self._slack)

    def _reserve(self, capacity: int) -> None:
        for vector, per_node in self._vectors:
            length = int((capacity + self._slack) * per_node)
            items = np.empty(length, vector.items.dtype)
            used = vector.items[: vector.size].view(np.uint8)
            items.view(np.uint8)[: len(used)] = used
            vector.items = items
        self._capacity = capacity

    def _spread(self, index: Index, room: int) -> None:
        move = Rehash(index.slots, self._slots(room))
        if len(move.new) > len(move.old):
            for start in range(0, len(move.old), _REHASH_STRETCH):
                self._rehash(move, start, min(start + _REHASH_STRETCH, len(move.old)))
            index.slots = move.new
