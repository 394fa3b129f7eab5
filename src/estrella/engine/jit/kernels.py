"""Kernels: compiled once, then kept in memory and on disk.

Numba's own cache watches only the outermost function's file, so it runs stale code
when an inlined one changes. Here a kernel's file is named by a hash of all the source.
"""

import contextlib
import dataclasses
import functools
import gc
import hashlib
import logging
import pickle
import sys
from pathlib import Path
from typing import Any

import filelock
import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from estrella.core.cache import cache_folder
from estrella.engine.jit.inlining import Function, translate
from estrella.engine.jit.pinning import Pinned, PinnedStruct
from estrella.engine.jit.spans import Span
from estrella.engine.jit.structs import Struct

_PACKAGE = Path(__file__).parents[2]
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_log = logging.getLogger("estrella")
_loaded: dict[Any, Any] = {}


def kernel(function: Function, *examples: Any) -> Function:
    """Return `function` as machine code, for arguments typed like `examples`.

    Calls are not checked: each argument must keep the types of its example.
    """
    key = function, *map(_shape, examples)
    if key not in _loaded:
        with global_compiler_lock:
            if key not in _loaded:  # Another thread may be running what it loaded.
                _loaded[key] = _load_or_compile(function, tuple(map(_type, examples)))
    return _loaded[key].entry_point  # type: ignore[no-any-return]


def _shape(value: Any) -> Any:
    """Return a key that tells types apart as `_type` does, in a tenth of its time."""
    kind = type(value)
    if kind is int or kind is float or kind is bool:
        return kind
    if isinstance(value, np.ndarray):
        layout = value.dtype
        return layout, layout.type, value.ndim, value.flags.num
    if kind is Pinned:
        return kind, _shape(value.struct)
    if isinstance(value, tuple):
        return kind, *map(_shape, value)
    fields = getattr(kind, "__dataclass_fields__", ())
    return kind, *[_shape(getattr(value, name)) for name in fields]


def _type(value: Any, in_struct: bool = False) -> Any:
    if isinstance(value, Pinned):
        return PinnedStruct(_type(value.struct))
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        fields = tuple((name, _type(getattr(value, name), True)) for name in names)
        return Struct(type(value), fields)
    if in_struct and isinstance(value, np.ndarray) and value.ndim == 1:
        assert value.flags.c_contiguous
        return Span(value.dtype)
    return numba.typeof(value)


def _load_or_compile(function: Function, arguments: tuple[Any, ...]) -> Any:
    identity = f"{function.__module__}.{function.__qualname__}{arguments}"
    name = f"{function.__qualname__}-{_digest(identity.encode())}"
    file = cache_folder() / "kernels" / _source_digest() / name
    if not all(map(_is_ours, [function, *arguments])):
        return _compile(function, arguments)  # Its source is not in the hash.
    if result := _load(file):
        return result
    with contextlib.ExitStack() as stack:
        # A cache that cannot be written costs time, never the answer.
        with contextlib.suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(f"{file}.lock"))
        if result := _load(file):  # Another process compiled it meanwhile.
            return result
        result = _compile(function, arguments)
        data = serialize.dumps(result._reduce())
        try:
            file.write_bytes(hashlib.sha256(data).digest() + data)
        except OSError:
            _regret(cache_folder())
        return result


def _is_ours(thing: Any) -> bool:
    if isinstance(thing, Struct):
        return all(map(_is_ours, [thing.cls, *thing.fields.values()]))
    return isinstance(thing, numba.types.Type) or (
        thing.__module__.partition(".")[0] == _PACKAGE.name
    )


def _compile(function: Function, arguments: tuple[Any, ...]) -> Any:
    _announce()
    collecting = gc.isenabled()
    gc.disable()  # Collecting the compiler's garbage would take a tenth of the time.
    try:
        return translate(function, arguments, entry=True)
    finally:
        if collecting:
            gc.enable()


@functools.cache
def _announce() -> None:
    _log.info("Compiling the search to machine code; later runs reuse it.")


@functools.cache
def _regret(folder: Path) -> None:
    _log.warning(
        "Machine code cannot be saved in %s, so every run will compile it again; "
        "set ESTRELLA_CACHE to a folder that can be written.",
        folder,
    )


def _load(file: Path) -> Any:
    """Return the kernel in `file`, or None if it is missing, partial or damaged."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    checksum, data = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    if hashlib.sha256(data).digest() != checksum:
        return None
    return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(data))


@functools.cache
def _source_digest() -> str:
    """Hash everything that a kernel depends on, apart from its arguments' types."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    tools = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    sources = [file.read_bytes() for file in sorted(_PACKAGE.rglob("*.py"))]
    return _digest(repr((processor, tools)).encode() + b"\0".join(sources))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
