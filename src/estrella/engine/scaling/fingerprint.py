"""A name for a problem that is the same in every process, and changes if it does."""

import copyreg
import dis
import functools
import hashlib
import random
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Mapping
from numbers import Number
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from estrella.core.errors import InputError
from estrella.core.problem import Problem
from estrella.engine.domain import Domain

CACHED_FUNCTION = type(functools.cache(abs))

_BOOKKEEPING = {"__doc__", "__firstlineno__", "__slotnames__", "__dataclass_fields__"}
_PRINTABLE_BITS = 14_000


def fingerprint(*values: Any) -> str:
    """Digest problems and plain data, with users' code and the values that it reads.

    >>> fingerprint({"a", "b"}) == fingerprint({"b", "a"}) != fingerprint(["a", "b"])
    True
    """
    try:
        return _Digests().of(values).hex()
    except RecursionError:
        raise InputError(
            "The problem's data is nested too deeply for a checkpoint to identify it."
        ) from None


def is_users(names: Mapping[str, Any]) -> bool:
    """Tell from a module's variables whether it is neither ours nor a library's."""
    module, file = str(names.get("__name__")), names.get("__file__")
    if module == "__main__":
        return True
    if not isinstance(file, str) or module.partition(".")[0] == "estrella":
        return False
    installed = "site-packages" in file or "dist-packages" in file
    return not installed and not file.startswith(sysconfig.get_path("stdlib"))


class _Digests:
    """Pickle would not do: its bytes depend on hash seeds, and on what is shared."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, bytes]] = {}
        """With each value, so that its id is not used again."""

    def of(self, value: Any) -> bytes:
        if isinstance(value, int) and value.bit_length() > _PRINTABLE_BITS:
            return self.of((int, hex(value)))
        if value is None or isinstance(value, str | bytes | Number):
            return hashlib.sha256(ascii(value).encode()).digest()
        if id(value) not in self._known:
            self._known[id(value)] = value, b"%32d" % len(self._known)  # For a cycle.
            self._known[id(value)] = value, hashlib.sha256(self._read(value)).digest()
        return self._known[id(value)][1]

    def _read(self, value: Any) -> bytes:
        if type(value) in (tuple, list):
            return b"[" + b"".join(map(self.of, value))
        if isinstance(value, set | frozenset):
            return b"{" + b"".join(sorted(map(self.of, value)))
        if type(value) is defaultdict:
            return self.of((value.default_factory, dict(value)))
        if type(value) is dict:
            return b":" + b"".join(sorted(map(self.of, value.items())))
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(value, numpy.ndarray) and not value.dtype.hasobject:
            return self.of((value.dtype.str, value.shape)) + bytes(value.tobytes())
        return b"<" + self.of(_parts(value))


def _parts(value: Any) -> Any:
    """Return what an object amounts to."""
    if isinstance(value, Domain):
        guide = (value.heuristic, value.admissible) if value.own_heuristic else None
        return value.identity(), guide
    if type(value) is Problem and len(value.starts) > 1:  # They may come from a set.
        return vars(value) | {"starts": set(value.starts)}
    if type(value).__module__.startswith("estrella.") and hasattr(value, "identity"):
        return value.identity()
    if type(value) is CACHED_FUNCTION or type(value).__name__ == "CPUDispatcher":
        return value.__wrapped__
    if isinstance(value, FunctionType):
        return _function(value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, property | functools.cached_property):
        return value.fget if isinstance(value, property) else value.func
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type):
        if not is_users(getattr(sys.modules.get(value.__module__), "__dict__", {})):
            return value.__qualname__
        members = {k: v for k, v in vars(value).items() if k not in _BOOKKEEPING}
        return members, value.__bases__
    if isinstance(value, type({}.keys()) | type({}.values()) | type(vars(type))):
        return dict(value) if isinstance(value, Mapping) else list(value)
    if isinstance(value, memoryview):
        return value.format, value.shape, value.tobytes()
    if isinstance(value, random.Random):  # It may order the steps, but not change them.
        return type(value)
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        parts = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:  # A lock or an open file, say, has no contents to compare.
        return type(value)
    if isinstance(parts, str):
        return parts
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


def _function(function: FunctionType) -> Any:
    package = str(function.__module__).partition(".")[0]
    if package == "estrella":
        return function.__qualname__
    cells = [cell.cell_contents for cell in function.__closure__ or () if _full(cell)]
    own = function.__code__, function.__defaults__, function.__kwdefaults__, cells
    if not is_users(function.__globals__):
        # Bytecode changes with Python's version, but its own functions' meaning stays.
        is_pythons = function.__globals__.get("__name__") in sys.stdlib_module_names
        return (package, function.__qualname__, cells) if is_pythons else own
    uses, space = sorted(set(_names(function.__code__))), function.__globals__
    read = [(name, space[name]) for name, free in uses if free and name in space]
    modules = []
    for _, value in read:  # Any name may also be an attribute of a module that it uses.
        is_new = isinstance(value, ModuleType) and value not in modules
        if is_new and is_users(inner := vars(value)):
            modules.append(value)
            read += [(name, inner[name]) for name, _ in uses if name in inner]
    return own, read, vars(function)


def _names(code: CodeType) -> Iterator[tuple[str, bool]]:
    """Yield the names in some code, and whether each is read as a global."""
    for step in dis.get_instructions(code):
        if step.opcode in dis.hasname:
            yield step.argval, step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _full(cell: Any) -> bool:
    return bool(cell != type(cell)())
