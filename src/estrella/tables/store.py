"""The tables on disk.

A file holds a table's bytes, then a CRC-32 of its name and those bytes. One wrong
entry could make a wrong answer "optimal", so every load checks the whole table,
and searches read that checked copy, which no later change to the file can touch.

The disk only saves time. Where it cannot be read or written, a table is built and
kept in memory.
"""

import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.core.cache import cache_folder
from estrella.core.files import replacing
from estrella.tables.watch import Watch

if TYPE_CHECKING:
    from filelock import BaseFileLock

Bytes: TypeAlias = NDArray[np.uint8]

_CHECKSUM_SIZE = 4
_CHUNK = 1 << 20
"""Bytes handled at a time: few enough to be summed while still in the cache."""

_log = logging.getLogger("estrella")


def folder() -> Path:
    """Return the folder of the tables. It may not exist."""
    return cache_folder() / "tables"


def stored() -> dict[str, int]:
    """Return the size in bytes of each table on disk, by name."""
    sizes = {}
    for path in sorted(folder().glob("*.table")):
        with suppress(OSError):
            sizes[path.stem] = path.stat().st_size
    return sizes


def clear() -> int:
    """Delete every table, and return the number of bytes freed."""
    sizes = stored()
    for name in sizes:
        _path(name).unlink(missing_ok=True)
    _remove_litter()
    return sum(sizes.values())


def fetch(
    name: str,
    build: Callable[[], NDArray[Any]],
    watch: Watch,
    out: Bytes | None = None,
) -> Bytes:
    """Return a table's bytes: from disk if they are sound, or else from `build`.

    Args:
        name: Says everything that the contents depend on, their format included.
        build: Makes the table.
        watch: Limits the time spent loading, or waiting for another builder.
        out: Where to put the table, which must be of exactly this size.
    """
    if (table := _load(name, watch, out)) is not None:
        return table
    with _sole_builder(name, watch):
        if (table := _load(name, watch, out)) is not None:
            return table
        if name in stored():
            _log.warning("The table %s is damaged, and will be built again.", name)
        table = build().reshape(-1).view(np.uint8)
        _save(name, table, watch)
    if out is None:
        return table
    for target, chunk in zip(_chunks(out, watch), _chunks(table, watch), strict=True):
        target[:] = chunk
    return out


def _path(name: str, suffix: str = "table") -> Path:
    return folder() / f"{name}.{suffix}"


def _chunks(table: Bytes, watch: Watch) -> Iterator[Bytes]:
    for start in range(0, len(table), _CHUNK):
        watch.check()
        yield table[start : start + _CHUNK]


def _load(name: str, watch: Watch, out: Bytes | None) -> Bytes | None:
    """Return a table, or `None` if it is missing, unreadable or damaged."""
    with suppress(OSError), _path(name).open("rb") as file:
        if out is None:
            out = np.empty(max(_path(name).stat().st_size - _CHECKSUM_SIZE, 0), "u1")
        checksum = zlib.crc32(name.encode())
        for chunk in _chunks(out, watch):
            if file.readinto(chunk.data) < len(chunk):
                return None
            checksum = zlib.crc32(chunk.data, checksum)
        if file.read(_CHECKSUM_SIZE + 1) == checksum.to_bytes(_CHECKSUM_SIZE):
            return out
    return None


def _save(name: str, table: Bytes, watch: Watch) -> None:
    """Write a table so that it appears whole or not at all."""
    try:
        _remove_litter()
        with replacing(_path(name), _path(name, "part"), durable=False) as file:
            checksum = zlib.crc32(name.encode())
            for chunk in _chunks(table, watch):
                file.write(chunk.data)
                checksum = zlib.crc32(chunk.data, checksum)
            file.write(checksum.to_bytes(_CHECKSUM_SIZE))
    except OSError as error:
        _log.warning(
            "The table %s cannot be saved in %s (%s), so it is kept in memory only.",
            *(name, folder(), error.strerror),
        )


def _lock(name: str) -> "BaseFileLock":
    """Return a table's lock. The system frees it when its holder dies."""
    from filelock import FileLock  # It is slow to import, and loading needs no lock.

    return FileLock(_path(name, "lock"))


@contextmanager
def _sole_builder(name: str, watch: Watch) -> Iterator[None]:
    """Wait until no one else is building a table. Without a lock file, just go on."""
    with ExitStack() as held:
        with suppress(OSError):
            folder().mkdir(parents=True, exist_ok=True)
            lock = _lock(name)
            if not _acquire(lock, held):
                _log.info("Waiting for another process to build the table %s.", name)
                while not _acquire(lock, held):
                    watch.check()
        yield


def _acquire(lock: "BaseFileLock", held: ExitStack) -> bool:
    """Try briefly to take a lock, for as long as `held` is open."""
    try:
        held.enter_context(lock.acquire(timeout=0.05))
    except TimeoutError:
        return False
    return True


def _remove_litter() -> None:
    """Delete the drafts of builders that were killed while they wrote."""
    for draft in folder().glob("*.part"):
        with suppress(OSError), _lock(draft.stem).acquire(blocking=False):
            draft.unlink()
