"""The file in which a long run keeps its finished work.

It is JSON, a value a line: a header, then the records. A record is appended whole or
not at all, since a last line that lacks its end is dropped. Nothing in it is ever run.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from estrella.core.errors import InputError, brief
from estrella.core.files import replacing

VERSION = 1

_MAGIC = b'{"format": "estrella checkpoint"'


class Checkpoint:
    """One run's file, which is made if need be, and locked until it is closed.

    Args:
        path: The file.
        kind: What sort of run it is, such as "batch".
        problem: The `fingerprint` of all that its records depend on.

    Attributes:
        records: Those that earlier runs left.
    """

    def __init__(self, path: object, kind: str, problem: str) -> None:
        from filelock import FileLock, Timeout

        if not isinstance(path, str | os.PathLike):
            raise InputError(f"checkpoint must name a file, not {brief(path)}.")
        self.name, self._path = os.fspath(path), Path(path).resolve()
        self._header = json.loads(_MAGIC + b"}")
        self._header |= {"version": VERSION, "kind": kind, "problem": problem}
        if not self._path.parent.is_dir():
            raise InputError(f"Cannot write {self.name}: there is no such folder.")
        if self._path.exists() and not self._path.is_file():
            raise InputError(f"{self.name} is not a checkpoint; name a file.")
        self._lock = FileLock(self._beside("lock"), timeout=0, thread_local=False)
        try:
            with self._lock:
                self.records = self._read()
                self.replace(self.records)
                self._lock.acquire()  # Once more, to hold it until `close`.
        except Timeout:
            raise InputError(f"Another run is using {self.name}.") from None
        except OSError as error:
            raise InputError(f"Cannot use {self.name}: {error.strerror}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._lock.release()

    def add(self, record: Any) -> None:
        """Append a record."""
        with self._path.open("ab") as file:
            file.write(_line(record))

    def replace(self, records: Iterable[Any]) -> None:
        """Put these in place of all the records, in one step."""
        with replacing(self._path, self._beside("part")) as file:
            file.writelines(map(_line, [self._header, *records]))

    def _beside(self, role: str) -> Path:
        """Name a file of our own, which none of the user's is likely to share."""
        return self._path.with_name(f".{self._path.name}.estrella-{role}")

    def _read(self) -> list[Any]:
        if not self._path.exists() or not self._path.stat().st_size:
            return []
        with self._path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise InputError(f"{self.name} is not a checkpoint; name a new file.")
            *lines, _ = (_MAGIC + file.read()).split(b"\n")
        try:
            header, *records = map(json.loads, lines)
        except (ValueError, RecursionError):
            raise InputError(f"{self.name} is damaged; delete it.") from None
        if header.get("version") != VERSION:
            raise InputError(
                f"{self.name} is in format {header.get('version')}, and this Estrella "
                f"reads format {VERSION}; upgrade Estrella, or name a new file."
            )
        if header != self._header:
            raise InputError(
                f"{self.name} is the checkpoint of another problem; name a new file."
            )
        return records


def _line(record: Any) -> bytes:
    return json.dumps(record).encode() + b"\n"
