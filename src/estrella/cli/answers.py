"""Answers, in words or in JSON."""

import dataclasses
import json
import sys
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any, TextIO, TypeAlias

from estrella.cli.console import ExitStatus
from estrella.cli.options import Options
from estrella.core.errors import InputError, brief
from estrella.core.result import Result, Stats
from estrella.core.text import inert, jsonable

Answer: TypeAlias = tuple[Result, list[str]]
"""A result, and the lines that show it above its verdict."""

_OF_ROADS = "seconds", "metres", "streets"


def check_source(given: bool, options: Options, what: str) -> None:
    """Insist that the question comes from the arguments or `--file`, not both."""
    if given == (options.file is not None):
        raise InputError(f"Give {what} or --file{', not both' if given else ''}.")


def check_ends(start: str | None, goal: str | None, options: Options) -> None:
    """Insist on both ends of a route, or else `--file`."""
    check_source(start is not None, options, "a start and a goal,")
    if start is not None and goal is None:
        raise InputError(f"Give a goal after the start, {brief(start)}.")


def prints_aside(as_json: bool) -> AbstractContextManager[object]:
    """Keep what the user's code prints from getting in among the JSON."""
    return redirect_stdout(sys.stderr if as_json else sys.stdout)


@dataclasses.dataclass
class Reply:
    """An answer as it is printed: `notes` on standard error, and then `text`."""

    status: ExitStatus
    text: str
    notes: list[str]
    stats: Stats
    result: Result | None = None

    def show(self, out: TextIO | None = None) -> ExitStatus:
        for note in self.notes:
            print(note, file=sys.stderr)
        write(self.text, out)
        return self.status


def reply(
    answer: Answer, options: Options, line: int | None = None, keep: bool = False
) -> Reply:
    """Put an answer in words or in JSON, and perhaps `keep` its result with that."""
    result, lines = answer
    steps = str(result.trace).split("\n") if options.steps and result.trace else []
    if options.json:
        record = {} if line is None else {"line": line}
        facts = {key: getattr(result, key) for key in _OF_ROADS if hasattr(result, key)}
        parts = {"stats": _fields(result.stats), "trace": None}
        record |= jsonable(_fields(result) | facts | parts)
        text, notes = json.dumps(record, allow_nan=False), steps
    else:
        lines = [*steps, "", *lines] if steps else lines
        lines = [*lines, result.verdict(), result.effort()]
        if line is not None:
            lines = [f"Line {line}:", *lines, ""]
        text, notes = "\n".join(map(inert, lines)), []
    status = ExitStatus[result.status.name]
    return Reply(status, text, notes, result.stats, result if keep else None)


def report(answer: Answer, options: Options) -> ExitStatus:
    """Print an answer, and return the exit status that it calls for."""
    status, trace = reply(answer, options).show(), answer[0].trace
    if options.explain is not None and trace:
        trace.save(options.explain)
    return status


def write(text: str, out: TextIO | None = None) -> None:
    """Print a result at once, or say why that cannot be done."""
    try:
        print(text, file=out, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write the result: {error.strerror}.") from None


def _fields(record: Any) -> dict[str, Any]:
    return {f.name: getattr(record, f.name) for f in dataclasses.fields(record)}
