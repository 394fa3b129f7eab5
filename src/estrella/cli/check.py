"""`estrella check`: is a heuristic admissible and consistent?"""

import json
from typing import Annotated

import estrella as es
from estrella.cli.answers import prints_aside, write
from estrella.cli.console import ExitStatus
from estrella.cli.options import option
from estrella.cli.subject import Subject
from estrella.core.text import inert, jsonable
from estrella.explain.variants import with_heuristic


def check(
    options: Subject,
    heuristic: Annotated[
        str | None,
        option("NAME", "Check this function of the file, or built-in heuristic."),
    ] = None,
) -> int:
    """Prove a heuristic admissible and consistent, or show where it is not."""
    with prints_aside(options.json):
        problem, named = options.load()
        if heuristic is not None:
            problem = with_heuristic(problem, named(heuristic))
        report = es.check_heuristic(problem, **options.limits)
    if options.json:
        examples = {"counterexamples": list(map(vars, report.counterexamples))}
        write(json.dumps(jsonable(vars(report) | examples)))
    else:
        write("\n".join(map(inert, report.lines())))
    if report.consistent is None:
        return ExitStatus.STOPPED
    return ExitStatus.SOLVED if report.consistent else ExitStatus.NO_SOLUTION
