"""A dict from states to nodes, in an array."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.containers.vector import Vector
from estrella.core.costs import State
from estrella.core.primitives import (
    equal_bits,
    flatten,
    low_product,
    prefetch,
    trailing_zeros,
)

GROUP = 8
"""The slots of one cache line. An index has a whole number of groups."""

EMPTY = 0
_GOLDEN = 0x4F1B_BCDC_BFA5_3E0B  # 2**63 divided by the golden ratio, made odd.
_NODE_BITS = 32
_NODE_MASK = (1 << _NODE_BITS) - 1


def fingerprint(state: State) -> int:
    """Hash a state to 63 bits, the same interpreted as compiled."""
    mixed = 0
    for word in flatten(state):
        mixed = low_product(mixed ^ mixed >> 32 ^ word, _GOLDEN)
    return mixed


@dataclass(slots=True, eq=False, repr=False)
class Index:
    """An open-addressing hash table of node numbers, probed linearly.

    The states stay in `nodes`, as each row's first field. A slot has a node's number
    plus one in its low half, and the top of the state's fingerprint in its high half.
    So a miss, a deletion and a rehash seldom or never read a node. Probing takes a
    group at a time, since a branch for each slot would often be mispredicted.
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
        slot = _after(slots, hole, 1)
        while slots[slot] != EMPTY:
            entry = slots.item(slot)
            home = _home(slots, entry)
            stays = hole < home <= slot if hole < slot else not slot < home <= hole
            if not stays:
                slots[hole], hole = entry, slot
            slot = _after(slots, slot, 1)
        slots[hole] = EMPTY

    def prefetch(self, state: State) -> None:
        prefetch(self.slots, _home(self.slots, fingerprint(state)))

    def find(self, state: State) -> int:
        """Return the slot that has `state`, or else the one where it belongs."""
        slots, hashed = self.slots, fingerprint(state)
        group = _home(slots, hashed)
        while True:
            stops = _matches(slots, group, hashed) | _empties(slots, group)
            while stops:
                slot = group + trailing_zeros(stops)
                entry = slots.item(slot)
                if entry == EMPTY or self.nodes[(entry & _NODE_MASK) - 1][0] == state:
                    return slot
                stops &= stops - 1
            group = _after(slots, group, GROUP)


@dataclass(slots=True, eq=False, repr=False)
class Rehash:
    """Moves an index's entries to more slots, a stretch at a time."""

    old: Any
    new: Any

    def run(self, start: int, stop: int) -> None:
        new = self.new
        for i in range(start, stop):
            entry = self.old.item(i)
            if entry != EMPTY:
                slot = _home(new, entry)
                while new[slot] != EMPTY:
                    slot = _after(new, slot, 1)
                new[slot] = entry


def _matches(slots: Any, group: int, hashed: int) -> int:
    """Return a bit for each slot of a group that has the top half of `hashed`."""
    return equal_bits(slots, group, ~_NODE_MASK, hashed & ~_NODE_MASK)


def _empties(slots: Any, group: int) -> int:
    return equal_bits(slots, group, -1, EMPTY)


def _home(slots: Any, hashed: int) -> int:
    """Scale a fingerprint to a group. Order is kept, so a rehash is one linear pass."""
    return (hashed >> _NODE_BITS) * len(slots) >> 31 & -GROUP


def _after(slots: Any, slot: int, step: int) -> int:
    return slot + step if slot + step < len(slots) else 0
