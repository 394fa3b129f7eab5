"""The path of a route on a map."""

from collections.abc import Callable
from typing import Any

import numpy as np

from estrella.graph.arrays import Array


class _Unread:
    """Is all that an unread path holds.

    A C extension that looks straight into the list then fails, rather than finding it
    empty.
    """

    def __repr__(self) -> str:
        return "<an unread path; give list(result.path) to this library>"

    def __dir__(self) -> list[str]:
        raise TypeError(repr(self))  # pandas would write its attributes as JSON.


_UNREAD = (_Unread(),)


class Path(list[Any]):
    """A list of places, which are looked up only when they are first wanted.

    `np.asarray(path)` gives them as an array, without copying.

    >>> path = Path(np.array([2, 0]), np.array([[0, 0], [0, 1], [1, 1]]).__getitem__)
    >>> path, path[-1], np.asarray(path).shape
    ([(1, 1), (0, 0)], (0, 0), (2, 2))
    """

    __slots__ = "_array", "_decode", "numbers"

    def __init__(
        self, numbers: Array, decode: Callable[[Array], Array] | None = None
    ) -> None:
        """Without `decode` it takes the places, as `dataclasses.asdict` expects."""
        self.numbers, self._decode = numbers, decode
        self._array: Array = None
        _extend(self, numbers if decode is None else _UNREAD)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        decode = self._decode
        if self._array is None:
            self._array = decode(self.numbers) if decode else np.array(self.copy())
        return np.array(self._array, dtype, copy=copy)

    def _fill(self) -> None:
        if self._decode:
            array = self.__array__()
            values = array.T.tolist()
            places = values if array.ndim == 1 else list(zip(*values, strict=True))
            list.__setitem__(self, slice(None), places)
            self._decode = None

    def tolist(self) -> list[Any]:
        """Return the places as a plain list."""
        return self.copy()

    def __len__(self) -> int:
        return len(self.__array__()) if self._decode else list.__len__(self)

    def __radd__(self, other: object) -> Any:
        self._fill()
        return NotImplemented  # The other list's own + or += can now read this one.

    def __reduce__(self) -> Any:
        return list, (self.copy(),)  # Not the whole map, which `_decode` refers to.


_extend = list.extend
_READERS = (
    "__add__ __contains__ __eq__ __ge__ __getitem__ __gt__ __iter__ __le__ __lt__ "
    "__mul__ __ne__ __repr__ __reversed__ __rmul__ copy count index"
)
_EDITORS = (
    "__delitem__ __iadd__ __imul__ __setitem__ "
    "append clear extend insert pop remove reverse sort"
)


def _after_filling(method: Callable[..., Any], edits: bool) -> Callable[..., Any]:
    def filled(self: Path, *args: Any, **keywords: Any) -> Any:
        for each in self, *args:
            if type(each) is Path:
                each._fill()
        if edits:
            self._array = None
        return method(self, *args, **keywords)

    return filled


for _names, _edits in (_READERS, False), (_EDITORS, True):
    for _name in _names.split():
        setattr(Path, _name, _after_filling(getattr(list, _name), _edits))
