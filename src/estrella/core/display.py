"""The way from results, problems and maps to their pictures, loaded on demand."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from estrella.core.errors import InputError
from estrella.core.files import write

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
