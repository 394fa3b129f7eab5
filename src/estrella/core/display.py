"""The way from results, problems and maps to their pictures, loaded on demand."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from estrella.core.errors import InputError, checked_path

PICTURES = ".png", ".gif"
"""The suffixes of the files that a solution can be drawn in."""


class Displayed:
    """Shows itself in a notebook."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        from estrella.explain import notebook

        return notebook.html(self)


def draw(
    results: Iterable[Any], path: str | PathLike[str], subject: Any = None
) -> None:
    """Draw solutions in a `.png`, or animate them in a `.gif`.

    `subject` is their problem or map, if it is not the one that they name.
    """
    from estrella.explain import pictures

    if not str(path).lower().endswith(PICTURES):
        raise InputError(f"{path} must end in one of {', '.join(PICTURES)}.")
    animated = str(path).lower().endswith(".gif")
    write(path, pictures.solutions(list(results), subject, animated))


def require_folder(path: str | PathLike[str]) -> None:
    """Refuse before a long search what could not be written after it."""
    if not os.path.isdir(folder := os.path.dirname(checked_path(path)) or "."):
        raise InputError(f"Cannot write {path}: there is no folder {folder}.")


def write(path: str | PathLike[str], content: bytes) -> None:
    try:
        Path(checked_path(path)).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
