"""Dictionaries and sets. Those from outside are hashed; new ones are short lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from estrella.engine.native.library.intrinsics import refuse, require

_PRIME = 2**31 - 1


def hashed(key: Any) -> int:
    """Return a hash that is the same compiled and not, and equal for equal keys."""
    if isinstance(key, int):
        return key % _PRIME
    if isinstance(key, float):
        return int(key) % _PRIME if abs(key) < 2.0**63 else 0
    if isinstance(key, list):
        require(False, "a list is used as a key")
    total = 0
    if isinstance(key, (tuple, str)):  # noqa: UP038
        for item in key:
            part = ord(item) if isinstance(key, str) else hashed(item)
            total = (total * 1_000_003 + part) & _PRIME
    return total


def first_slot(key: Any, slots: int) -> int:
    return (hashed(key) * 2_654_435_761 >> 16) & (slots - 1)


@dataclass(frozen=True)
class Keyed:
    """Keys in their order. `slots`, if any, is an open-addressing index to them."""

    members: Any
    slots: Any

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, key: Any) -> bool:
        return self.find(key) >= 0

    def find(self, key: Any) -> Any:
        if self.slots is None:
            return self.members.find(key)
        slot = first_slot(key, len(self.slots))
        while (i := self.slots.at(slot)) >= 0 and self.members.at(i) != key:
            slot = (slot + 1) & (len(self.slots) - 1)
        return i

    def place(self, key: Any) -> Any:
        i = self.find(key)
        require(i >= 0, "a key is missing; use .get(key, default)")
        return i

    def __iter__(self) -> Iterator[Any]:
        size = len(self)
        for i in range(size):
            yield self.members.at(i)
            require(len(self) == size, "a dictionary changes size during a loop")


class FrozenSet(Keyed):
    stands_for = set


class Set(Keyed):
    stands_for = set

    def __iter__(self) -> Any:
        refuse(
            "a new set has no fixed order; loop over sorted(...) of it, or use a list"
        )

    def add(self, key: Any) -> None:
        if key not in self:
            self.members.append(key)

    def update(self, keys: Any) -> None:
        for key in unordered(keys):
            self.add(key)

    def remove(self, key: Any) -> None:
        self.members.pop(self.place(key))

    def discard(self, key: Any) -> None:
        if key in self:
            self.remove(key)


@dataclass(frozen=True)
class FrozenDict(Keyed):
    entries: Any
    stands_for: ClassVar[type] = dict

    def __getitem__(self, key: Any) -> Any:
        return self.entries.at(self.place(key))

    def get(self, key: Any, default: Any = None) -> Any:
        i = self.find(key)
        return default if i < 0 else self.entries.at(i)

    def keys(self) -> Any:
        return FrozenSet(self.members, self.slots)

    def values(self) -> Any:
        return FrozenSet(self.entries, None)

    def items(self) -> Any:
        return Items(self)


@dataclass(frozen=True)
class Items:
    mapping: Any
    stands_for: ClassVar[type] = type({}.items())

    def __len__(self) -> int:
        return len(self.mapping)

    def __iter__(self) -> Iterator[Any]:
        return zip(self.mapping, self.mapping.entries, strict=False)


class Dict(FrozenDict):
    def __setitem__(self, key: Any, value: Any) -> None:
        i = self.find(key)
        if i < 0:
            self.members.append(key)
            self.entries.append(value)
        else:
            self.entries.put(i, value)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]


def unordered(items: Any) -> Any:
    """Return `items` for a use in which their order does not matter."""
    return items.members if isinstance(items, Set) else items


def new_set(keys: Any = None) -> Set:
    result = Set([], None)
    if keys is not None:
        result.update(keys)
    return result


def new_dict(pairs: Any = None) -> Dict:
    result = Dict([], None, [])
    if pairs is not None:
        for key, value in pairs.items() if isinstance(pairs, dict) else pairs:
            result[key] = value
    return result
