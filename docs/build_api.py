"""Write api.md from the docstrings. `make docs` runs this."""

import functools
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import estrella as es
from estrella.core.trace import Event
from estrella.engine.all_optimal import OptimalPaths
from estrella.engine.budget import Keywords, Limits
from estrella.engine.domain import Domain
from estrella.explain.comparison import Comparison, Row
from estrella.explain.findings import Counterexample, Fault, HeuristicReport
from estrella.roads.journey import RoadResult

CONTENTS = {
    "Problems": [es.Problem, es.SlidingPuzzle, es.Cube],
    "Maps": [es.Graph, es.RoadMap, es.Grid, es.RobotMap],
    "Searches": [
        *(es.solve, es.solve_many, es.astar, es.uniform_cost, es.greedy, es.idastar),
        *(es.smastar, es.anytime, es.all_optimal, es.distances, es.Search),
        *(Limits, Keywords),
    ],
    "Results": [es.Result, es.Status, es.Stats, RoadResult, OptimalPaths],
    "Explaining": [
        *(es.Trace, Event, es.check_heuristic, HeuristicReport, Counterexample, Fault),
        *(es.compare, Comparison, Row),
    ],
    "Errors": [es.InputError, es.CompileError, es.LimitError, es.HeuristicWarning],
}

INTERNAL = {
    *vars(Domain),
    *("at", "listener", "position_of", "report", "rung", "using"),
    *("check_estimates", "assign", "pack", "unpack", "trip", "cells", "lines"),
    *("Cube.result", "Cube.route"),
}
"""Members that serve the other layers, though their names have no underscore."""

PREFACE = """\
# API reference

<!-- `make docs` writes this page from the docstrings. -->

Names that begin with `es.` come from `import estrella as es`; the others describe
what those take and return. Whatever is not here or in the manual is private.
"""

SECTION = re.compile(r"(Args|Keyword Args|Keywords|Attributes|Raises):\n")


def reference() -> str:
    """Return the text of the page."""
    listed = {each.__name__ for group in CONTENTS.values() for each in group}
    if missing := set(es.__all__) - listed:
        raise LookupError(f"Add {', '.join(missing)} to CONTENTS in {__file__}.")
    index = "\n".join(
        f"- **{title}:** "
        + ", ".join(f"[{each.__name__}](#{each.__name__.lower()})" for each in group)
        for title, group in CONTENTS.items()
    )
    parts = [PREFACE.strip(), index]
    for group in CONTENTS.values():
        for each in group:
            parts += entry(each)
    return "\n\n".join(parts) + "\n"


def entry(thing: type) -> Iterator[str]:
    """Describe a function, or a class with its own public members."""
    name = thing.__name__
    yield f"## {name}"
    if name in es.__all__:
        is_called = inspect.isfunction(thing) or "\nArgs:" in inspect.getdoc(thing)
        yield f"`es.{name}{parameters(thing) if is_called else ''}`"
    yield from paragraphs(thing, name)
    if inspect.isfunction(thing):
        return
    for member in attributes(thing):
        is_described = re.search(rf"\b{member}[:,]", thing.__doc__)
        if is_public(name, member) and not is_described:
            raise LookupError(f"The docstring of {name} must describe {member}.")
    for member, value in vars(thing).items():
        if not is_public(name, member):
            continue
        if isinstance(value, property | functools.cached_property):
            yield f"### {name}.{member}"
        elif inspect.isfunction(value) or isinstance(value, classmethod):
            value = getattr(thing, member)
            yield f"### {name}.{member}"
            yield f"`{member}{parameters(value)}`"
        else:
            continue
        yield from paragraphs(value, f"{name}.{member}")


def attributes(kind: type) -> set[str]:
    """Return an enum's members, or the attributes that a class declares."""
    declared = getattr(kind, "__members__", None) or inspect.get_annotations(kind)
    return set(declared) - set(Limits.__annotations__ if kind is Keywords else ())


def is_public(owner: str, member: str) -> bool:
    return not (member.startswith("_") or {member, f"{owner}.{member}"} & INTERNAL)


def parameters(function: object) -> str:
    """Write a signature without its types. `**unknown` only catches misspellings."""
    shown = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "unknown")
    ]
    return str(inspect.Signature(shown))


def paragraphs(thing: object, name: str) -> Iterator[str]:
    """Turn a docstring in Google's style into Markdown."""
    if not thing.__doc__:
        raise LookupError(f"{name} is public, and needs a docstring.")
    for text in inspect.cleandoc(thing.__doc__).split("\n\n"):
        if text.startswith(">>>"):
            yield f"```pycon\n{text}\n```"
        elif section := SECTION.match(text):
            items = re.sub(r"\n {8}", " ", text[section.end() :]).splitlines()
            rows = (item.strip().split(": ", 1) for item in items)
            table = (f"| `{key}` | {meaning} |" for key, meaning in rows)
            yield "\n".join([f"| {section[1].lower()} | |", "|---|---|", *table])
        else:
            yield text


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(reference(), "utf-8")
