"""The options that every searching command shares, and the search they ask for."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from estrella.core.costs import checked_cost
from estrella.core.errors import InputError, choice
from estrella.core.problem import Problem
from estrella.core.result import Result
from estrella.core.sizes import parse_size
from estrella.engine.api import astar, greedy, idastar, smastar, solve, uniform_cost

ALGORITHMS: dict[str, Callable[..., Result]] = {
    "astar": astar,
    "idastar": idastar,
    "smastar": smastar,
    "uniform_cost": uniform_cost,
    "greedy": greedy,
}


def option(metavar: str, help: str, **settings: Any) -> Any:
    """Describe an option that takes a value."""
    return Option(metavar=metavar, help=help, show_default=False, **settings)


@dataclass(kw_only=True)
class Options:
    """The shared options. They are checked at once, not on each line of a file."""

    algorithm: Annotated[
        str | None,
        option("NAME", "astar, idastar, smastar, uniform-cost or greedy."),
    ] = None
    optimal: Annotated[
        bool | None,
        Option(
            "--optimal/--fast",
            help="Prove the answer cheapest, or give a good one at once.",
            show_default=False,
        ),
    ] = None
    weight: Annotated[
        float | None, option("W", "Run A* with f = g + W * h: faster, but dearer.")
    ] = None
    max_nodes: Annotated[
        int | None, option("N", "Run SMA*, holding at most N nodes.")
    ] = None
    max_cost: Annotated[
        str | None, option("COST", "Accept no solution dearer than this.")
    ] = None
    max_expansions: Annotated[int | None, option("N", "Stop after N expansions.")] = (
        None
    )
    time_limit: Annotated[float | None, option("SECONDS", "Stop after this long.")] = (
        None
    )
    memory_limit: Annotated[
        str | None, option("SIZE", "Use at most this much memory, such as 2GB.")
    ] = None
    file: Annotated[
        str | None, option("FILE", "Answer each line of this file in turn.")
    ] = None
    steps: Annotated[
        bool, Option("--steps", help="Print the search as a table, step by step.")
    ] = False
    explain: Annotated[
        str | None, option("OUT", "Save the search as .html, .svg, .dot or .jsonl.")
    ] = None
    json: Annotated[
        bool, Option("--json", help="Print each result as one line of JSON.")
    ] = False

    def __post_init__(self) -> None:
        self.keywords = self._checked_keywords()
        self.algorithm = self._chosen_algorithm()
        if self.explain is not None:
            from estrella.explain.files import form_of  # Most commands do without.

            form_of(self.explain)
            if self.file is not None:
                raise InputError(
                    "--explain saves one search, so it cannot take --file."
                )

    @property
    def traced(self) -> bool:
        return self.steps or self.explain is not None

    def search(self, problem: Problem, fast: bool = False, **for_solve: Any) -> Result:
        """Search as the options ask. `fast` is the default of `--optimal/--fast`."""
        keywords = {**self.keywords, "progress": sys.stderr.isatty()}
        if self.traced:
            keywords["trace"] = True
        if self.algorithm:
            return ALGORITHMS[self.algorithm](problem, **keywords)
        optimal = not fast if self.optimal is None else self.optimal
        return solve(problem, optimal=optimal, **keywords, **for_solve)

    def _checked_keywords(self) -> dict[str, Any]:
        numbers = {
            "weight": self.weight,
            "max_nodes": self.max_nodes,
            "max_cost": None if self.max_cost is None else parse_cost(self.max_cost),
            "max_expansions": self.max_expansions,
            "time_limit": self.time_limit,
        }
        keywords = {
            name: checked_cost(value, "--" + name.replace("_", "-"))
            for name, value in numbers.items()
            if value is not None
        }
        if self.memory_limit is not None:
            keywords["memory_limit"] = parse_size(self.memory_limit, "--memory-limit")
        return keywords

    def _chosen_algorithm(self) -> str | None:
        name = self.algorithm
        if name is not None:
            name = choice(name.replace("*", "star"), ALGORITHMS, "algorithm")
        for flag, value, owner in (
            ("--weight", self.weight, "astar"),
            ("--max-nodes", self.max_nodes, "smastar"),
        ):
            if value is not None:
                if name not in (None, owner):
                    raise InputError(f"{flag} is an option of {owner}, not of {name}.")
                name = owner
        if name and self.optimal is False:
            raise InputError(f"--fast picks its own method, so it cannot run {name}.")
        if self.optimal and (name == "greedy" or (self.weight or 1) > 1):
            culprit = name if name == "greedy" else "a --weight above 1"
            raise InputError(f"--optimal cannot be promised with {culprit}.")
        return name


def parse_cost(text: str) -> int | float | str:
    """Return `text` as a number, keeping integers exact, or else unchanged."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def with_options(
    command: Callable[..., int], kind: type = Options
) -> Callable[..., int]:
    """Show Typer the fields of `kind` in place of a command's `options`."""
    shared = inspect.signature(kind).parameters
    own = dict(inspect.signature(command).parameters)
    del own["options"]

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> int:
        options = kind(**{name: arguments.pop(name) for name in shared})
        return command(options, **arguments)

    signature = inspect.Signature([*own.values(), *shared.values()])
    wrapper.__signature__ = signature  # type: ignore[attr-defined]
    return wrapper
