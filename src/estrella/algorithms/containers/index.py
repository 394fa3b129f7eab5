"""A dict from states to nodes, in an array."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.containers.vector import Vector
from estrella.core.costs import State
from estrella.core.primitives import flatten, prefetch

EMPTY = 0
_63_BITS = (1 << 63) - 1
_GOLDEN = 0x4F1B_BCDC_BFA5_3E0B  # 2**63 divided by the golden ratio, made odd.
_NODE_BITS = 32
_NODE_MASK = (1 << _NODE_BITS) - 1


def fingerprint(state: State) -> int:
    """Hash a state to 63 bits, the same interpreted as compiled."""
    mixed = 0
    for word in flatten(state):
        mixed = ((mixed ^ mixed >> 32 ^ word) * _GOLDEN) & _63_BITS
    return mixed


@dataclass(slots=True, eq=False, repr=False)
class Index:
    """An open-addressing hash table of node numbers, probed linearly.

    The states stay in `nodes`, as each row's first field. A slot has a node's number
    plus one in its low half, and the top of the state's fingerprint in its high half.
    So a miss, a deletion and a rehash seldom or never read a node.
    """

    slots: Any
    nodes: Vector

    def get(self, state: State, default: int) -> int:
        entry = self.slots.item(self.find(state))
        return default if entry == EMPTY else (entry & _NODE_MASK) - 1

    def __contains__(self, state: State) -> bool:
        return self.get(state, -1) >= 0

    def __setitem__(self, state: State, node: int) -> None:
        tag = fingerprint(state) & ~_NODE_MASK
        self.slots[self.find(state)] = tag | node + 1

    def __delitem__(self, state: State) -> None:
        """Empty the slot, and move back the entries that had probed past it."""
        slots = self.slots
        hole = self.find(state)
        slot = _after(slots, hole)
        while slots[slot] != EMPTY:
            entry = slots.item(slot)
            home = _home(slots, entry)
            stays = hole < home <= slot if hole < slot else not slot < home <= hole
            if not stays:
                slots[hole], hole = entry, slot
            slot = _after(slots, slot)
        slots[hole] = EMPTY

    def prefetch(self, state: State) -> None:
        prefetch(self.slots, _home(self.slots, fingerprint(state)))

    def find(self, state: State) -> int:
        """Return the slot that has `state`, or else the one where it belongs."""
        slots, hashed = self.slots, fingerprint(state)
        slot = _home(slots, hashed)
        while slots[slot] != EMPTY:
            entry = slots.item(slot)
            likely = (entry ^ hashed) >> _NODE_BITS == 0
            if likely and self.nodes[(entry & _NODE_MASK) - 1][0] == state:
                break
            slot = _after(slots, slot)
        return slot


@dataclass(slots=True, eq=False, repr=False)
class Prefetcher:
    """Gathers a node's steps first, so that their lookups' cache misses overlap."""

    index: Index
    steps: Vector

    def gather(self, steps: Any) -> Any:
        self.steps.clear()
        for step in steps:
            self.index.prefetch(step[0])
            self.steps.append(step)
        return self.steps


@dataclass(slots=True, eq=False, repr=False)
class Rehash:
    """Moves an index's entries to more slots, a stretch at a time."""

    old: Any
    new: Any

    def run(self, start: int, stop: int) -> None:
        for i in range(start, stop):
            entry = self.old[i]
            if entry != EMPTY:
                slot = _home(self.new, entry)
                while self.new[slot] != EMPTY:
                    slot = _after(self.new, slot)
                self.new[slot] = entry


def _home(slots: Any, hashed: int) -> int:
    """Scale a fingerprint to a slot. Order is kept, so a rehash is one linear pass."""
    return (hashed >> _NODE_BITS) * len(slots) >> 31


def _after(slots: Any, slot: int) -> int:
    return slot + 1 if slot + 1 < len(slots) else 0
