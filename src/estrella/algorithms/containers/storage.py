"""How a loop gets its containers without knowing which engine will run it."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from estrella.algorithms.containers.heap import Heap
from estrella.algorithms.space import Space
from estrella.core.costs import Cost

Layout: TypeAlias = Any
"""How an item is stored in an array: a NumPy type, or a tuple of layouts.

An empty tuple stores nothing, whatever it is given.
"""


Allowance: TypeAlias = Callable[[int, int], int]
"""Takes the bytes in use and the bytes wanted; returns the most that may be used."""


_Record = TypeVar("_Record")


class Records(list[_Record]):
    """A list of objects of one class, with slots that are assigned in place."""

    def __init__(self, kind: type[_Record]) -> None:
        self.kind = kind

    def append_blank(self) -> None:
        self.append(self.kind())


class Frontier(Protocol):
    """A priority queue of (priority, -g, node), least first.

    Nodes are pushed in the order of their numbers; the one just popped may go back.
    """

    def push(self, entry: tuple[Cost, Cost, int], /) -> None: ...

    def pop(self) -> tuple[Cost, Cost, int]: ...


class Storage(Protocol):
    """Makes the containers and the numbers of one search."""

    zero: Cost
    infinity: Cost
    state: Layout
    cost: Layout
    step: Layout
    node: Layout

    def vector(self, layout: Layout, per_node: int = 1) -> Any:
        """Return a list that grows with the search, by `per_node` items a node."""

    def buffer(self, layout: Layout, items: Sequence[Any] = ()) -> Any:
        """Return a list with room for the starts, or for one batch of children."""

    def log(self, layout: Layout, length: int) -> Any:
        """Return a list with room for `length` items, however large the search."""

    def records(self, kind: type, layouts: Sequence[Layout]) -> Any:
        """Return `Records` of `kind`, whose slots have these layouts."""

    def index(self, nodes: Any) -> Any:
        """Return a dict from the states in `nodes` to their numbers."""

    def expander(self, space: Space, index: Any, frontier: Any) -> Any:
        """Return what expands the nodes of `frontier`: `space`, or a faster way."""

    def frontier(self, priority: type, nodes: Any) -> Frontier:
        """Return a frontier for `nodes`, whose priorities have the given type."""

    def heap(self, layout: Layout) -> Heap:
        """Return a heap with one entry or none for each node."""

    def bound(self, cost: Cost) -> Cost:
        """Return the greatest cost that this search can hold, up to `cost`."""

    def ceiling(self, cost: Cost) -> Cost:
        """Return the least cost from `cost` up, or the most that is safe to add to."""

    def bytes_per_node(self) -> int:
        """Return about how much memory a node takes, over all the containers."""

    def grow(self, room: int, memory: Allowance) -> int:
        """Make room for more nodes than `room`, if memory allows; return how many."""

    def weights(self, weights: tuple[Cost, Cost]) -> tuple[Cost, Cost]:
        """Return the weights as numbers to multiply by. This may lower `ceiling`."""
