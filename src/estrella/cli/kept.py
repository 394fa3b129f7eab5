"""Maps kept in the cache, so that a second run need not read or prepare them again."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import estrella
from estrella.cli.console import tell
from estrella.core.cache import cache_folder
from estrella.core.errors import InputError
from estrella.core.files import FilePath

LEAST_BYTES = 100_000
"""Smaller files are read as quickly as their copies would be."""
MOST_MAPS = 20


def folder() -> Path:
    """Return the folder of the kept maps. It may not exist."""
    return cache_folder() / "maps"


def fetch(
    read: Callable[..., Any],
    files: Sequence[FilePath],
    settings: dict[str, Any],
    prepare: bool,
) -> Any:
    """Return `read(files[0], **settings)`, from the cache if it is there.

    `files` are all that it reads. A cache that fails costs time, never the answer.
    """
    from estrella.graph.archive import is_archive

    if is_archive(files[0]) and not prepare:
        return read(files[0], **settings)
    entry = _entry(files, settings)
    found = _load(read, entry) if entry else None
    loaded = read(files[0], **settings) if found is None else found
    if fresh := prepare and not loaded.prepared:
        tell("Preparing the map for fast routes.")
        loaded.prepare(progress=sys.stderr.isatty())
    # A file that changed while it was read must not be kept under its old key.
    if entry and (found is None or fresh) and entry == _entry(files, settings):
        _keep(loaded.save, entry)
    return loaded


def _entry(files: Sequence[FilePath], settings: dict[str, Any]) -> Path | None:
    """Name a map by all that it depends on. None if it is not worth keeping."""
    if not all(map(os.path.isfile, files)):  # A pipe can be read only once.
        return None
    with suppress(OSError):
        if sum(map(os.path.getsize, files)) >= LEAST_BYTES:
            names = [Path(file).name for file in files]
            key = hashlib.sha256(repr((names, settings)).encode())
            for file in *files, *_sources():
                with open(file, "rb") as content:
                    key.update(hashlib.file_digest(content, "sha256").digest())
            label = re.sub(r"[^\w.-]", "_", names[0], flags=re.ASCII)[:40]
            return folder() / f"{label}-{key.hexdigest()[:32]}.map"
    return None


def _sources() -> list[Path]:
    """List the code that makes a map, since a newer reader may make another."""
    package = Path(estrella.__file__).parent
    parts = "core", "graph", "roads"
    return sorted(file for part in parts for file in (package / part).rglob("*.py"))


def _load(read: Callable[..., Any], entry: Path) -> Any:
    from estrella.graph.archive import is_archive

    with suppress(OSError):
        os.utime(entry)  # The least recently used is the first to go.
    with suppress(InputError, OSError):
        return read(entry) if is_archive(entry) else None
    return None


def _keep(save: Callable[[Path], None], entry: Path) -> None:
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        save(entry)
        for old in sorted(folder().glob("*.map"), key=os.path.getmtime)[:-MOST_MAPS]:
            old.unlink(missing_ok=True)
    except (InputError, OSError):
        tell(
            f"The map cannot be kept in {folder()}, so the next run will read it again."
        )
