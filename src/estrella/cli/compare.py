"""`estrella compare`: several algorithms or heuristics on one problem."""

import json
from dataclasses import asdict
from typing import Annotated

import estrella as es
from estrella.cli.answers import prints_aside, write
from estrella.cli.console import ExitStatus
from estrella.cli.options import option
from estrella.cli.subject import Subject
from estrella.core.text import inert, jsonable

_FACTS = "status", "cost", "optimal", "assumes_admissible", "lower_bound", "reason"


def compare(
    options: Subject,
    algorithms: Annotated[
        str | None, option("NAMES", "Such as astar,astar:2,idastar,smastar:50.")
    ] = None,
    heuristics: Annotated[
        str | None,
        option("NAMES", "Functions in the file, built-in names or files of estimates."),
    ] = None,
) -> int:
    """Compare algorithms or heuristics. Each has 5 seconds, or --time-limit."""
    with prints_aside(options.json):
        problem, named = options.load()
        rivals = {name: named(name) for name in _names(heuristics)}
        table = es.compare(problem, _names(algorithms), rivals, **options.limits)
    if options.json:
        for row in table:
            record = {"algorithm": row.algorithm, "heuristic": row.heuristic or None}
            record |= {name: getattr(row.result, name) for name in _FACTS}
            work = {"memory": row.memory, "branching": row.branching}
            stats = {"stats": asdict(row.result.stats)}
            write(json.dumps(jsonable({**record, **work, **stats})))
    else:
        write("\n".join(map(inert, table.lines())))
    return min(ExitStatus[row.result.status.name] for row in table)


def _names(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]
