"""The path of a route on a map."""

from collections.abc import Callable, Iterable, Iterator, MutableSequence
from functools import total_ordering
from typing import Any

import numpy as np

from estrella.graph.arrays import Array


@total_ordering
class Path(MutableSequence[Any]):
    """Reads as a list of places, which are looked up only when they are wanted.

    `np.asarray(path)` gives them as an array, without copying.

    >>> path = Path(np.array([2, 0]), np.array([[0, 0], [0, 1], [1, 1]]).__getitem__)
    >>> path, path[-1], np.asarray(path).shape
    ([(1, 1), (0, 0)], (0, 0), (2, 2))
    """

    __slots__ = "_array", "_decode", "_items", "numbers"

    def __init__(self, numbers: Array, decode: Callable[[Array], Array]) -> None:
        self.numbers, self._decode = numbers, decode
        self._array: Array = None
        self._items: list[Any] | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if self._array is None:
            items = self._items
            self._array = (
                self._decode(self.numbers) if items is None else np.array(items)
            )
        return np.array(self._array, dtype, copy=copy)

    def _list(self) -> list[Any]:
        if self._items is None:
            array = self.__array__()
            items = array.tolist()
            self._items = items if array.ndim == 1 else list(map(tuple, items))
        return self._items

    def _edited(self) -> list[Any]:
        items, self._array = self._list(), None
        return items

    def copy(self) -> list[Any]:
        """Return the places as a plain list."""
        return self._list().copy()

    tolist = copy

    def __len__(self) -> int:
        return len(self.__array__() if self._items is None else self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._list())

    def __getitem__(self, index: Any) -> Any:
        return self._list()[index]

    def __setitem__(self, index: Any, place: Any) -> None:
        self._edited()[index] = place

    def __delitem__(self, index: Any) -> None:
        del self._edited()[index]

    def insert(self, index: int, place: Any) -> None:
        self._edited().insert(index, place)

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        self._edited().sort(key=key, reverse=reverse)

    def __lt__(self, other: object) -> bool:
        if not isinstance(other, list | Path):
            return NotImplemented
        return self._list() < list(other)

    def __mul__(self, times: int) -> list[Any]:
        return self._list() * times

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Path):
            return NotImplemented
        return self._list() == list(other)

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def __repr__(self) -> str:
        return repr(self._list())

    def __reduce__(self) -> Any:
        return list, (self._list(),)  # Not the whole map, which `_decode` refers to.
