"""The ids of a graph's nodes, and their numbers."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np

from estrella.core.costs import Cost, checked_state
from estrella.core.errors import InputError, brief, did_you_mean
from estrella.core.table import tidy
from estrella.graph.arrays import Array
from estrella.graph.edges import Node

_MOST_COMPARED = 20_000
"""Looking for a near miss among more names than this would hold up the error."""


class Nodes(Sequence[Node], Set[Node]):
    """The ids in order. It reads both as a list and as a set."""

    def __init__(self, ids: Any) -> None:
        if not isinstance(ids, range | np.ndarray):
            if all(type(node) is int and abs(node) < 2**63 for node in ids):
                ids = np.array(ids, "i8")
            else:
                ids = np.fromiter(ids, object, len(ids))
        self._run = ids if isinstance(ids, range) and ids.step == 1 else range(0)
        """The ids, if they count up by one and so need no dictionary."""
        if isinstance(ids, range):
            ids = np.arange(ids.start, ids.stop, ids.step)
        self.array: Array = ids

    @cached_property
    def _numbers(self) -> dict[Node, int]:
        return dict(zip(self.array.tolist(), range(len(self)), strict=True))

    def find(self, node: Node) -> int | None:
        """Return the number of a node, or None if there is no such node."""
        if self._run and isinstance(node, int | np.integer):
            return int(node) - self._run.start if int(node) in self._run else None
        return self._numbers.get(node)

    def number(self, node: Node) -> int:
        """Return the number of a node, also as a file's reader would spell it."""
        if type(node) is int and node in self._run:  # Routes are timed in microseconds.
            return node - self._run.start
        try:
            number = self.find(node)
        except TypeError:
            number = self.find(checked_state(node, "The node"))
        if number is None and isinstance(node, str):
            number = self.find(tidy(node))
        if number is None:
            raise InputError(f"The graph has no node {brief(node)}{self._hint(node)}")
        return number

    def _hint(self, node: Node) -> str:
        for retyped in str, int:
            with contextlib.suppress(ValueError, TypeError, OverflowError):
                if retyped(node) in self:
                    return f"; did you mean {brief(retyped(node))}?"
        return did_you_mean(node, self if len(self) <= _MOST_COMPARED else ())

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Node]:
        yield from self.array.tolist()

    def __contains__(self, node: object) -> bool:
        return self.find(node) is not None

    def __getitem__(self, index: Any) -> Any:
        chosen = self.array[index]
        is_numpy = isinstance(chosen, np.ndarray | np.generic)
        return chosen.tolist() if is_numpy else chosen

    def __repr__(self) -> str:
        return f"<nodes {brief(self[:26])}>"

    @classmethod
    def _from_iterable(cls, nodes: Any) -> set[Node]:
        return set(nodes)

    def pack(self) -> tuple[Any, dict[str, Array]]:
        """Return what `unpack` needs, as JSON and arrays."""
        if self._run:
            return {"range": [self._run.start, self._run.stop]}, {}
        if self.array.dtype != object:
            return {}, {"nodes": self.array}
        return {"list": list(map(_savable, self))}, {}

    @classmethod
    def unpack(cls, saved: Any, arrays: dict[str, Array]) -> "Nodes":
        if "range" in saved:
            return cls(range(*saved["range"]))
        return cls(_restored(saved["list"]) if "list" in saved else arrays["nodes"])


def _savable(node: Node) -> Any:
    node = node.item() if isinstance(node, np.generic) else node
    if isinstance(node, tuple):
        return list(map(_savable, node))
    if node is not None and not isinstance(node, str | int | float):
        raise InputError(
            f"Cannot save the node {brief(node)}; "
            "only text, numbers, None and tuples of them can be saved."
        )
    return node


def _restored(saved: Any) -> Node:
    return tuple(map(_restored, saved)) if isinstance(saved, list) else saved


class Distances(Mapping[Node, Cost]):
    """The cost of each node that has one, nearest first, read from an array."""

    def __init__(self, nodes: Nodes, costs: Array, whole: bool) -> None:
        self._nodes, self._costs, self._whole = nodes, costs, whole

    def __getitem__(self, node: Node) -> Cost:
        number = self._nodes.find(node)
        if number is None or self._costs[number] == np.inf:
            raise KeyError(node)
        return int(self._costs[number]) if self._whole else self._costs.item(number)

    def __iter__(self) -> Iterator[Node]:
        yield from self._nodes[np.argsort(self._costs, kind="stable")[: len(self)]]

    def __len__(self) -> int:
        return int(np.count_nonzero(self._costs < np.inf))

    def __repr__(self) -> str:
        return repr(dict(self))
