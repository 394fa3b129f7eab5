"""Everything that compiled code takes from outside itself, and whether it changed.

Each read of a global, a closure's variable or an attribute is logged with a digest
of what it gave. Compiled code is still right for any functions on which the same
reads give the same digests.
"""

import dataclasses
import functools
import hashlib
import pickle
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable
from enum import Enum
from types import (
    BuiltinMethodType,
    FunctionType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

ABSENT: Any = object()
"""An argument that was left out, or a name that is not defined."""
MAPPINGS = (dict, defaultdict, OrderedDict, Counter, MappingProxyType)
_CONTAINERS = (tuple, list, set, frozenset, range, np.ndarray, np.memmap, *MAPPINGS)
_LRU_CACHE = type(functools.cache(abs))

Getter = Callable[[Any, Any], Any]


def global_variable(function: Any, name: str) -> Any:
    return function.__globals__.get(name, function.__builtins__.get(name, ABSENT))


def free_variable(function: Any, index: int) -> Any:
    try:
        return function.__closure__[index].cell_contents
    except ValueError:
        return ABSENT


def attribute(holder: Any, name: str) -> Any:
    """Return an attribute; for a property, the property, so that it is compiled."""
    member = getattr(type(holder), name, None)
    return member if isinstance(member, property) else getattr(holder, name, ABSENT)


@dataclasses.dataclass(frozen=True, eq=False)
class Bound:
    """A method or a partial function; `keywords` holds (name, value) pairs."""

    function: Any
    args: tuple[Any, ...]
    keywords: tuple[tuple[str, Any], ...] = ()

    def __call__(self, *args: Any) -> Any:
        return self.function(*self.args, *args, **dict(self.keywords))


DATA_METHODS: dict[str, Any] = {
    "get": lambda table, key, default=None: table.get(key, default),
    "__getitem__": lambda items, index: items[index],
    "__contains__": lambda items, item: item in items,
}


def unwrapped(value: Any) -> Any:
    """Return `value` without wrappers that do not change its meaning."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, _LRU_CACHE):
        return unwrapped(value.__wrapped__)
    if type(value).__module__.startswith("numba."):
        return getattr(value, "py_func", value)
    if isinstance(value, MethodType):
        return Bound(value.__func__, (value.__self__,))
    if type(value) is functools.partial:
        return Bound(value.func, value.args, tuple(value.keywords.items()))
    if isinstance(value, BuiltinMethodType | MethodWrapperType):
        method = DATA_METHODS.get(value.__name__)
        if method and is_data(value.__self__):
            return Bound(method, (value.__self__,))
    return value


def is_data(value: Any) -> bool:
    """Tell whether compiled code can hold `value`, or a copy of it."""
    return type(value) in (*_CONTAINERS, str, int, float, bool) or (
        isinstance(value, tuple) and hasattr(value, "_fields")
    )


def is_numpy(value: Any) -> bool:
    """Tell whether `value` is one of NumPy's own functions."""
    module = getattr(value, "__module__", None)
    return callable(value) and str(module).partition(".")[0] == "numpy"


class Reads:
    """A log of reads, starting from the functions given as `roots`."""

    def __init__(self, roots: Any) -> None:
        self._objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._log: dict[tuple[Getter, int, Any], tuple[Any, bytes]] = {}
        self._roots = self._digest(roots)

    def read(self, getter: Getter, holder: Any, name: Any) -> Any:
        """Return `getter(holder, name)`, and log it."""
        if id(holder) not in self._numbers:  # Part of the library, which is fixed.
            return getter(holder, name)
        key = getter, self._numbers[id(holder)], name
        if key not in self._log:
            value = getter(holder, name)
            self._log[key] = value, self._digest(value)
        return self._log[key][0]

    def hold_for(self, roots: Any) -> bool:
        """Tell whether every read gives the same again, starting from `roots`."""
        again = Reads(roots)
        return again._roots == self._roots and all(
            again._digest(getter(again._objects[number], name)) == digest
            for (getter, number, name), (_, digest) in self._log.items()
        )

    def _digest(self, value: Any) -> bytes:
        # Pickle is only a quick way to visit plain data; nothing is ever loaded.
        digest = hashlib.sha256()
        _Visitor(digest.update, self._describe).dump(value)
        return digest.digest()

    def _describe(self, value: Any) -> Any:
        """Return plain data in place of an object, whose insides are read later."""
        if (inner := unwrapped(value)) is not value:
            return [vars(inner) if type(inner) is Bound else inner]
        if isinstance(value, np.ndarray) and is_data(value):
            plain = value.dtype.kind in "biufU"
            return (
                value.dtype.str,
                value.shape,
                plain and pickle.PickleBuffer(np.ascontiguousarray(value).data),
            )
        if type(value) is range:
            return repr(value)
        if is_data(value):
            return type(value), (dict if isinstance(value, MAPPINGS) else tuple)(value)
        number = self._numbers.setdefault(id(value), len(self._objects))
        if number < len(self._objects):
            return number
        self._objects.append(value)
        if isinstance(value, FunctionType):
            return number, value.__code__, value.__defaults__, value.__kwdefaults__
        if isinstance(value, property):
            return number, value.fget
        unique = type | ModuleType | Enum | int | float | np.ufunc | type(np.sum)
        if hasattr(value, "__dict__") and not isinstance(value, unique):
            return number, type(value)
        return number, id(value), type(value) is type or type(value)


class _Visitor(pickle.Pickler):
    def __init__(self, write: Callable[[Any], None], describe: Callable[[Any], Any]):
        super().__init__(SimpleNamespace(write=write), protocol=5)
        self._describe = describe

    def reducer_override(self, value: Any) -> Any:
        if value is slice:  # The mark, below, for a description.
            return NotImplemented
        return slice, (self._describe(value),)
