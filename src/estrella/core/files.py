"""Reading and writing files, with a sentence for each failure."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeAlias

from estrella.core.errors import InputError, checked_path

FilePath: TypeAlias = str | os.PathLike[str]

MOST_BYTES = 2 << 30
MOST_UNPACKING = 100
"""How much a gzipped graph or list may grow past `_SMALL`. Real ones reach about 10."""

_SMALL = 16 << 20
_LINE = re.compile(r"\S.*")


@contextmanager
def opened(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a file, unpacking it if it ends in `.gz`, and word any failure."""
    opener: Any = gzip.open if _name(path).endswith(".gz") else open
    try:
        with opener(path, "rb") as file:
            yield file
        return
    except (OSError, EOFError, zlib.error) as error:
        cause = (getattr(error, "strerror", None) or str(error)).lower()
    raise InputError(f"Cannot read {os.fspath(path)}: {cause}.")


def pieces(path: FilePath, limit: int | None = None) -> Iterator[bytes]:
    """Yield a file's bytes, unpacked, and refuse more than `limit` of them."""
    with opened(path) as file:
        size, most = os.path.getsize(path), limit or MOST_BYTES
        amount = f"{most >> 20:,} MiB" if most >> 20 else f"{most >> 10} KiB"
        cause = f"is over {amount}, the most for its format"
        grown = max(_SMALL, MOST_UNPACKING * size)
        if isinstance(file, gzip.GzipFile) and limit is None and grown < most:
            most = grown
            cause = f"unpacks to over {MOST_UNPACKING} times its size; unpack it first"
        done = 0
        while max(size, done) <= most:
            if not (piece := file.read(1 << 20)):
                return
            done += len(piece)
            yield piece
    raise InputError(f"{os.fspath(path)} {cause}.")


def read_text(path: FilePath, limit: int | None = None) -> str:
    """Return the text of a UTF-8 file, which is unpacked if it ends in `.gz`."""
    data = io.BytesIO()
    data.writelines(pieces(path, limit))
    data.seek(0)
    try:
        return io.TextIOWrapper(data, "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{os.fspath(path)}, line {line}: this is not UTF-8 text; "
            "save the file again as UTF-8."
        ) from None


def numbered_lines(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    r"""Yield the lines that are not blank, from a character on, with their numbers.

    >>> list(numbered_lines("a\n\n\tb \n"))
    [(1, 'a'), (3, '\tb ')]
    """
    number, counted = 1, 0
    for line in _LINE.finditer(text, start):
        begin = max(start, text.rfind("\n", counted, line.start()) + 1)
        number += text.count("\n", counted, begin)
        counted = line.end()
        yield number, text[begin:counted]


def suffix(path: FilePath) -> str:
    """Return the ending that shows a file's format: `.gr` for `Rome.GR.gz`."""
    return os.path.splitext(_name(path).removesuffix(".gz"))[1]


def _name(path: FilePath) -> str:
    return checked_path(path).lower()


def require_folder(path: FilePath) -> None:
    """Refuse before a long search what could not be written after it."""
    if not os.path.isdir(folder := os.path.dirname(checked_path(path)) or "."):
        raise InputError(f"Cannot write {path}: there is no folder {folder}.")


@contextmanager
def writing(path: FilePath) -> Iterator[None]:
    """Report a failure to write one of the user's files in a sentence."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write(path: FilePath, content: bytes) -> None:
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
