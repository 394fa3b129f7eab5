"""`estrella compare`: several algorithms or heuristics on one problem."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from json import dumps
from typing import Annotated

import estrella as es
from estrella.cli import subject
from estrella.cli.answers import _write
from estrella.cli.console import ExitStatus
from estrella.cli.options import option
from estrella.core.text import inert, jsonable

_FACTS = "status", "cost", "optimal", "assumes_admissible", "lower_bound", "reason"


def compare(
    file: subject.File,
    start: subject.Start = None,
    goal: subject.Goal = None,
    algorithms: Annotated[
        str | None, option("NAMES", "Such as astar,astar:2,idastar,smastar:50.")
    ] = None,
    heuristics: Annotated[
        str | None,
        option("NAMES", "Functions in the file, built-in names or files of estimates."),
    ] = None,
    estimates: subject.Estimates = None,
    coordinates: subject.Coordinates = None,
    directed: subject.Directed = None,
    max_cost: subject.MaxCost = None,
    max_expansions: subject.MaxExpansions = None,
    time_limit: subject.TimeLimit = None,
    memory_limit: subject.MemoryLimit = None,
    json: subject.Json = False,
) -> int:
    """Compare algorithms or heuristics. Each has 5 seconds, or --time-limit."""
    limits = subject.limits(
        max_cost=max_cost,
        max_expansions=max_expansions,
        time_limit=time_limit,
        memory_limit=memory_limit,
    )
    with redirect_stdout(sys.stderr if json else sys.stdout):
        problem, named = subject.load(
            file, start, goal, estimates, coordinates=coordinates, directed=directed
        )
        rivals = {name: named(name) for name in _names(heuristics)}
        table = es.compare(problem, _names(algorithms), rivals, **limits)
    if json:
        for row in table:
            record = {"algorithm": row.algorithm, "heuristic": row.heuristic or None}
            record |= {name: getattr(row.result, name) for name in _FACTS}
            work = {"branching": row.branching, "stats": asdict(row.result.stats)}
            _write(dumps(jsonable(record | work)))
    else:
        _write("\n".join(map(inert, table.lines())))
    return min(ExitStatus[row.result.status.name] for row in table)


def _names(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]
