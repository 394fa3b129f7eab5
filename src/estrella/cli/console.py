"""Errors, warnings and notices, as plain lines on standard error."""

import io
import logging
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from types import TracebackType

from estrella.core.errors import CompileError, HeuristicWarning, InputError, LimitError
from estrella.core.text import inert


class ExitStatus(IntEnum):
    """How the command ended. The last two are what a shell reports for the signal."""

    SOLVED = 0
    NO_SOLUTION = 1
    BAD_INPUT = 2
    STOPPED = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def tell(message: str) -> None:
    """Print one line on standard error."""
    print(inert(message), file=sys.stderr, flush=True)


def complain(error: Exception, where: str = "") -> None:
    """Report bad input in a sentence, and any other error with its traceback."""
    if isinstance(error, InputError | LimitError):
        lines = [f"Error: {where}{error}"]
    elif isinstance(error, CompileError):  # It quotes the user's line.
        lines = f"Error: {where}{error}".splitlines()
    else:
        frames = _users_frames(error)
        report = "".join(traceback.format_exception(type(error), error, frames))
        lines = f"{where}{report}".splitlines()
    for line in lines:
        tell(line)


def _users_frames(error: Exception) -> TracebackType | None:
    """Return the traceback from the user's first frame, or all of it if none is."""
    frames = error.__traceback__
    while frames:
        module = frames.tb_frame.f_globals.get("__name__", "")
        if module.partition(".")[0] not in ("estrella", "typer"):
            return frames
        frames = frames.tb_next
    return None if isinstance(error, SyntaxError) else error.__traceback__


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def plain_notices() -> Iterator[None]:
    """Print warnings, and the library's notices of slow work, as single lines."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, handler = logging.getLogger("estrella"), _Notices()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings(action="always", category=HeuristicWarning):
            warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
