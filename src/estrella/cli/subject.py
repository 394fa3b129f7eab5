"""What `check` and `compare` look at: a Python file, or a route through a graph."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

import estrella as es
from estrella.cli import places
from estrella.cli.options import Options, option
from estrella.cli.route import estimates_for
from estrella.cli.solve import load_problem
from estrella.core.errors import InputError, given
from estrella.core.problem import Problem


@dataclass(kw_only=True)
class Subject:
    """The arguments and options that the two commands share."""

    file: Annotated[
        str, Argument(help="A Python file that defines `problem`; or a graph file.")
    ]
    start: Annotated[str | None, Argument(help="A node of the graph.")] = None
    goal: Annotated[str | None, Argument(help="Likewise.")] = None
    estimates: Annotated[str | None, option("FILE", "The nodes' estimates.")] = None
    coordinates: Annotated[str | None, option("FILE", "Where the nodes are.")] = None
    directed: Annotated[
        bool | None, Option("--directed/--undirected", help="Are edges one-way?")
    ] = None
    max_cost: Annotated[str | None, option("COST", "Go no further than this.")] = None
    max_expansions: Annotated[int | None, option("N", "Expand at most N.")] = None
    time_limit: Annotated[float | None, option("SECONDS", "Stop after this.")] = None
    memory_limit: Annotated[str | None, option("SIZE", "Such as 2GB.")] = None
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False

    def __post_init__(self) -> None:
        limits = Options(
            max_cost=self.max_cost,
            max_expansions=self.max_expansions,
            time_limit=self.time_limit,
            memory_limit=self.memory_limit,
        )
        self.limits = limits.keywords | {"progress": sys.stderr.isatty()}

    def load(self) -> tuple[Problem, Callable[[str], Any]]:
        """Return the problem, and a function that finds a heuristic for it by name."""
        settings = given(coordinates=self.coordinates, directed=self.directed)
        if self.file.lower().endswith(".py"):
            if settings or self.start or self.estimates:
                raise InputError(
                    f"{self.file} poses its own problem, so it takes no start, goal "
                    "or options of a graph."
                )
            problem, names = load_problem(self.file), vars(sys.modules["__problem__"])
            return problem, lambda name: names.get(name, name)
        if self.start is None or self.goal is None:
            raise InputError("Give a .py file, or a graph with a start and a goal.")
        graph = es.Graph.read(self.file, **settings)
        read = partial(estimates_for, graph)
        start, goal = (places.node(end, graph.nodes) for end in (self.start, self.goal))
        heuristic = read(self.estimates) if self.estimates else None
        problem = graph.problem(start, goal, heuristic=heuristic)
        return problem, lambda name: name if name == "none" else read(name)
