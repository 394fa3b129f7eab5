"""Writing files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from estrella.core.errors import InputError, checked_path


def require_folder(path: str | PathLike[str]) -> None:
    """Refuse before a long search what could not be written after it."""
    if not os.path.isdir(folder := os.path.dirname(checked_path(path)) or "."):
        raise InputError(f"Cannot write {path}: there is no folder {folder}.")


@contextmanager
def writing(path: str | PathLike[str]) -> Iterator[None]:
    """Report a failure to write one of the user's files in a sentence."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write(path: str | PathLike[str], content: bytes) -> None:
    with writing(path):
        Path(checked_path(path)).write_bytes(content)


@contextmanager
def replacing(path: Path, draft: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Lend a draft, which then takes the place of `path` whole, or not at all.

    If it is `durable`, that holds even when the power fails.
    """
    try:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
