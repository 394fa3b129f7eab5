"""The errors and warnings that Estrella raises, and help in wording them."""

import difflib
import os
import reprlib
from collections.abc import Collection, Iterable
from typing import Any


class InputError(ValueError):
    """The problem, a file or an option is not valid. The message names the cause."""


class UnknownOptionError(InputError, TypeError):
    """A keyword is misspelt: bad input, and what Python calls a `TypeError`."""


class CompileError(Exception):
    """A function cannot be compiled, or would give another answer if it were."""


class LimitError(RuntimeError):
    """A limit struck in a call that has no partial answer to return."""


class HeuristicWarning(UserWarning):
    """The search has proof that the heuristic overestimates."""


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        if x.bit_length() > MOST_DECIMAL_BITS:
            return f"{x:#x}"[:18] + "..." + f"{x:x}"[-16:]
        return super().repr_int(x, level)


MOST_DECIMAL_BITS = 14_000
"""Python refuses to write an integer much longer than this in decimal."""

_brief = _Brief()
_brief.maxtuple = _brief.maxlist = 25
_brief.maxstring = _brief.maxother = 80


def brief(value: object) -> str:
    """Return a repr that is short enough for a message."""
    return _brief.repr(value)


def checked_path(path: object) -> str:
    """Return the name of a file as text, or say that `path` is none."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or "\0" in name:
        raise InputError(f"Expected the path of a file, not {brief(path)}.")
    return name


def given(**settings: Any) -> dict[str, Any]:
    """Return the options that were not left out."""
    return {name: value for name, value in settings.items() if value is not None}


def did_you_mean(word: object, known: Iterable[object]) -> str:
    """Return the end of a sentence: the closest known word, or just a full stop.

    >>> "There is no city 'arrad'" + did_you_mean("arrad", ["Arad", "Sibiu"])
    "There is no city 'arrad'; did you mean 'Arad'?"
    """
    spellings = {str(name).casefold(): name for name in known}
    close = difflib.get_close_matches(str(word).casefold(), spellings, n=1)
    return f"; did you mean {brief(spellings[close[0]])}?" if close else "."


def refuse_unknown(options: Iterable[str], known: Collection[str]) -> None:
    """Raise an error for the first of `options` that is not `known`."""
    for name in options:
        if name not in known:
            raise UnknownOptionError(
                f"There is no option {name!r} here{did_you_mean(name, known)}"
            )


def choice(name: object, known: Collection[str], what: str) -> str:
    """Return the known name that is meant, in any case and with `-` for `_`."""
    spelling = str(name).casefold().replace("-", "_")
    if spelling not in known:
        raise InputError(
            f"The {what} {brief(name)} is not one of {', '.join(known)}"
            + did_you_mean(name, known)
        )
    return spelling
