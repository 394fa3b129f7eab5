"""A list in an array."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True, eq=False, repr=False)
class Vector:
    """A `list` of fixed capacity. Nothing is checked, and indexes are not negative."""

    items: Any
    size: int = 0

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, i: int) -> Any:
        return self.items.item(i)

    def __setitem__(self, i: int, item: Any) -> None:
        self.items[i] = item

    def __iter__(self) -> Iterator[Any]:
        for i in range(self.size):
            yield self.items.item(i)

    def append(self, item: Any) -> None:
        self.items[self.size] = item
        self.size += 1

    def append_blank(self) -> None:
        self.size += 1

    def extend(self, items: Iterable[Any]) -> None:
        for item in items:
            self.append(item)

    def pop(self) -> Any:
        self.size -= 1
        return self.items.item(self.size)

    def clear(self) -> None:
        self.size = 0
