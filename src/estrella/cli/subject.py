"""What `check` and `compare` look at: a Python file, or a route through a graph."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

import estrella as es
from estrella.cli import places
from estrella.cli.options import Options, option
from estrella.cli.solve import load_problem
from estrella.core.errors import InputError
from estrella.core.problem import Problem

File = Annotated[
    str,
    Argument(help="A Python file that defines `problem`, which is run; or a graph."),
]
Start = Annotated[str | None, Argument(help="A node of the graph.")]
Goal = Annotated[str | None, Argument(help="Likewise.")]
Estimates = Annotated[str | None, option("FILE", "Each node's estimate to the goal.")]
Coordinates = Annotated[str | None, option("FILE", "Where the graph's nodes are.")]
Directed = Annotated[
    bool | None,
    Option(
        "--directed/--undirected", help="Whether edges are one-way.", show_default=False
    ),
]
MaxCost = Annotated[str | None, option("COST", "Go no further from the start.")]
MaxExpansions = Annotated[int | None, option("N", "Stop after N expansions.")]
TimeLimit = Annotated[float | None, option("SECONDS", "Stop after this long.")]
MemoryLimit = Annotated[str | None, option("SIZE", "Use at most this much memory.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def load(
    file: str,
    start: str | None,
    goal: str | None,
    estimates: str | None,
    **settings: Any,
) -> tuple[Problem, Callable[[str], Any]]:
    """Return the problem, and a function that finds a heuristic for it by name."""
    settings = {name: value for name, value in settings.items() if value is not None}
    if file.lower().endswith(".py"):
        if start is not None or estimates is not None or settings:
            raise InputError(
                f"{file} poses its own problem; give it nothing of a graph's."
            )
        problem, names = load_problem(file), vars(sys.modules["__problem__"])
        return problem, lambda name: names.get(name, name)
    if start is None or goal is None:
        raise InputError("Give a .py file, or a graph with a start and a goal.")
    from estrella.graph.edges import read_estimates  # The package imports NumPy.

    graph = es.Graph.read(file, **settings)

    def read(path: str) -> Any:
        if path == "none":
            return path
        listed = read_estimates(path).items()
        table = {places.node(name, graph.nodes): h for name, h in listed}
        graph.check_estimates(table)
        return table

    ends = places.node(start, graph.nodes), places.node(goal, graph.nodes)
    return graph.problem(*ends, heuristic=read(estimates) if estimates else None), read


def limits(**given: Any) -> dict[str, Any]:
    """Check the limits as the other commands do, and return them as keywords."""
    return {**Options(**given)._keywords, "progress": sys.stderr.isatty()}
