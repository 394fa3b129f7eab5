"""Answering one question, or each line of a file, in words or in JSON."""

import dataclasses
import json
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from estrella.cli.console import ExitStatus, complain
from estrella.cli.options import Options
from estrella.core.errors import InputError
from estrella.core.result import Result
from estrella.core.table import read_text
from estrella.core.text import inert, jsonable

Answer: TypeAlias = tuple[Result, list[str]]
"""A result, and the lines that show it above its verdict."""

_COMMENT = re.compile(r"^\s*#.*|\s#(\s.*)?$")
_OF_ROADS = "seconds", "metres", "streets"
_WORST_FIRST = (ExitStatus.BAD_INPUT, ExitStatus.STOPPED, ExitStatus.NO_SOLUTION)


def check_source(given: bool, options: Options, what: str) -> None:
    """Insist that the question comes from the arguments or `--file`, not both."""
    if given == (options.file is not None):
        raise InputError(f"Give {what} or --file{', not both' if given else ''}.")


def report(answer: Answer, options: Options, line: int | None = None) -> ExitStatus:
    """Print an answer, and return the exit status that it calls for."""
    result, lines = answer
    steps = str(result.trace).split("\n") if options.steps and result.trace else []
    if options.json:
        record = {} if line is None else {"line": line}
        facts = {key: getattr(result, key) for key in _OF_ROADS if hasattr(result, key)}
        parts = {"stats": _fields(result.stats), "trace": None}
        record |= jsonable(_fields(result) | facts | parts)
        if steps:
            print(*steps, sep="\n", file=sys.stderr)
        write(json.dumps(record, allow_nan=False))
    else:
        lines = [*steps, "", *lines] if steps else lines
        lines = [*lines, result.verdict(), result.effort()]
        if line is not None:
            lines = [f"Line {line}:", *lines, ""]
        write("\n".join(map(inert, lines)))
    if options.explain is not None and result.trace:
        result.trace.save(options.explain)
    return ExitStatus[result.status.name]


def report_each(
    path: str,
    answer: Callable[[str], Answer],
    options: Options,
    lines: Sequence[tuple[int, str]] = (),
) -> ExitStatus:
    """Answer each line of a file, going on past bad ones. Return the worst status.

    `lines` are its `questions`, if they have been read: a pipe gives them only once.
    """
    statuses = set()
    for number, question in lines or questions(path):
        try:
            answered = answer(question)
        except Exception as error:
            complain(error, f"{path}, line {number}: ")
            statuses.add(ExitStatus.BAD_INPUT)
        else:
            statuses.add(report(answered, options, number))
    return next((s for s in _WORST_FIRST if s in statuses), ExitStatus.SOLVED)


def questions(path: str) -> list[tuple[int, str]]:
    """Return the lines of a file that ask something, with their numbers."""
    lines = (_COMMENT.sub("", line).strip() for line in read_text(path).split("\n"))
    # A spreadsheet's empty row is all delimiters.
    asked = [(n, line) for n, line in enumerate(lines, 1) if line.strip(",; \t")]
    if not asked:
        raise InputError(f"{path} has no lines to answer.")
    return asked


def write(text: str) -> None:
    """Print a result at once, or say why that cannot be done."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write the result: {error.strerror}.") from None


def _fields(record: Any) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in dataclasses.fields(record)}
