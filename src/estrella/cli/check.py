"""`estrella check`: is a heuristic admissible and consistent?"""

import sys
from contextlib import redirect_stdout
from json import dumps
from typing import Annotated

import estrella as es
from estrella.cli import subject
from estrella.cli.answers import _write
from estrella.cli.console import ExitStatus
from estrella.cli.options import option
from estrella.core.text import inert, jsonable
from estrella.explain.variants import with_heuristic


def check(
    file: subject.File,
    start: subject.Start = None,
    goal: subject.Goal = None,
    heuristic: Annotated[
        str | None,
        option("NAME", "Check this function of the file, or built-in heuristic."),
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
    """Prove a heuristic admissible and consistent, or show where it is not."""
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
        if heuristic is not None:
            problem = with_heuristic(problem, named(heuristic))
        report = es.check_heuristic(problem, **limits)
    if json:
        examples = {"counterexamples": list(map(vars, report.counterexamples))}
        _write(dumps(jsonable(vars(report) | examples)))
    else:
        _write("\n".join(map(inert, report.lines())))
    if report.consistent is None:
        return ExitStatus.STOPPED
    return ExitStatus.SOLVED if report.consistent else ExitStatus.NO_SOLUTION
