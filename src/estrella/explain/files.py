"""A trace in a file, in the form that the file's name asks for."""

import json
from collections.abc import Callable, Iterable, Iterator
from os import PathLike

from estrella.core.errors import InputError
from estrella.core.files import require_folder, write
from estrella.core.text import jsonable
from estrella.core.trace import Trace
from estrella.explain.diagrams import dot, svg


def json_lines(trace: Trace) -> Iterator[str]:
    """Yield each event as strict JSON; and last, one of the kind "cut" if it was."""
    for event in trace.events:
        yield json.dumps(jsonable(event._asdict()), allow_nan=False)
    if not trace.complete:
        yield json.dumps({"kind": "cut"})


def _html(trace: Trace) -> list[str]:
    from estrella.explain import page

    return [page.render(trace)]


_FORMS: dict[str, Callable[[Trace], Iterable[str]]] = {
    ".html": _html,
    ".svg": svg,
    ".dot": dot,
    ".jsonl": json_lines,
}


def form_of(path: str | PathLike[str]) -> Callable[[Trace], Iterable[str]]:
    """Return what writes the lines of a file of this name, if one can be made."""
    require_folder(path)
    for suffix, form in _FORMS.items():
        if str(path).lower().endswith(suffix):
            return form
    raise InputError(f"A trace is saved as one of {', '.join(_FORMS)}, not as {path}.")


def save(trace: Trace, path: str | PathLike[str]) -> None:
    write(path, "".join(f"{line}\n" for line in form_of(path)(trace)).encode())
