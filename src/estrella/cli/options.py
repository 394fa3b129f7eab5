"""The options that every searching command shares, and the search they ask for."""

import copy
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeAlias

from typer import Option

from estrella.cli.console import tell
from estrella.core.costs import checked_cost
from estrella.core.errors import InputError, brief, choice, given
from estrella.core.extras import extra
from estrella.core.problem import Problem
from estrella.core.result import Result
from estrella.core.sizes import parse_size
from estrella.engine.api import solve
from estrella.engine.budget import whole_number
from estrella.engine.methods import METHODS
from estrella.engine.parallel.team import TEAM_OPTIONS
from estrella.engine.search import Search


def option(metavar: str, help: str, **settings: Any) -> Any:
    """Describe an option that takes a value."""
    return Option(metavar=metavar, help=help, show_default=False, **settings)


def switch(flags: str, help: str) -> Any:
    """Describe an option that takes none."""
    return Option(flags, help=help, show_default=False)


TableLimit: TypeAlias = Annotated[
    str | None, option("SIZE", "Build no tables larger than this, such as 500MB.")
]


@dataclass(kw_only=True)
class Options:
    """The shared options. They are checked at once, not on each line of a file."""

    algorithm: Annotated[
        str | None,
        option("NAME", "astar, idastar, smastar, uniform-cost or greedy."),
    ] = None
    optimal: Annotated[
        bool | None,
        switch(
            "--optimal/--fast", "Prove the answer cheapest, or give a good one at once."
        ),
    ] = None
    weight: Annotated[
        float | None, option("W", "Run A* with f = g + W * h: faster, but dearer.")
    ] = None
    max_nodes: Annotated[
        int | None, option("N", "Run SMA*, holding at most N nodes.")
    ] = None
    doubling: Annotated[
        bool, Option("--doubling", help="Run IDA* with thresholds for varied costs.")
    ] = False
    max_cost: Annotated[
        str | None, option("COST", "Accept no solution dearer than this.")
    ] = None
    max_expansions: Annotated[
        int | None,
        option("N", "Stop after N expansions."),
    ] = None
    time_limit: Annotated[
        float | None,
        option("SECONDS", "Stop after this long."),
    ] = None
    memory_limit: Annotated[
        str | None, option("SIZE", "Use at most this much memory, such as 2GB.")
    ] = None
    file: Annotated[str | None, option("FILE", "Answer each line of this file.")] = None
    workers: Annotated[
        int | None, option("N", "Use N threads; by default, as many cores as gain.")
    ] = None
    scheduler: Annotated[
        str | None, option("ADDRESS", "Search on this Dask cluster's workers.")
    ] = None
    checkpoint: Annotated[
        str | None, option("FILE", "Keep finished work here, and resume from it.")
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
        self.command: dict[str, Any] = {}
        """The command's name and its own arguments."""
        self.share: dict[str, Any] | None = None
        """The keywords that a batch gives one of its searches."""
        if self.workers is not None:
            whole_number(self.workers, "--workers", least=1)
        if self.file is None and self.algorithm not in (None, "idastar"):
            self.refuse_team(str(self.algorithm))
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

    def search(
        self, problem: Problem, fast: bool = False, table_limit: int | None = None
    ) -> Result:
        """Search as the options ask. `fast` is the default of `--optimal/--fast`."""
        keywords: dict[str, Any] = self.keywords | {"trace": self.traced}
        with self.cluster() if self.share is None else nullcontext() as client:
            alone = {"workers": self.workers, "executor": client}
            alone |= {"checkpoint": self.checkpoint, "progress": sys.stderr.isatty()}
            keywords |= alone if self.share is None else self.share
            if self.algorithm is None:
                optimal = not fast if self.optimal is None else self.optimal
                return solve(
                    problem, optimal=optimal, table_limit=table_limit, **keywords
                )
            if self.algorithm != "idastar":
                keywords = {k: v for k, v in keywords.items() if k not in TEAM_OPTIONS}
            return Search(problem, self.algorithm, **keywords).run()

    def sharing(self, share: dict[str, Any]) -> Self:
        """Return the options for one search of a batch."""
        options = copy.copy(self)
        options.share = share
        return options

    def identity(self) -> object:
        """Return what a batch's output depends on, and not where it runs."""
        choices = self.algorithm, self.optimal, self.steps, self.json
        return given(**self.command), self.keywords, choices

    def refuse_team(self, what: str) -> None:
        """Refuse to spread or resume one search that cannot be."""
        several = (self.workers or 1) > 1
        if several or self.scheduler is not None or self.checkpoint is not None:
            raise InputError(
                "--workers, --scheduler and --checkpoint need IDA* or a --file; "
                f"one search by {what} has no use for them."
            )

    @contextmanager
    def cluster(self) -> Iterator[Any]:
        """Lend a client of the `--scheduler`, or None."""
        if self.scheduler is None:
            yield None
            return
        connect = extra("distributed", "cluster").Client
        try:
            client = connect(self.scheduler, timeout=3, set_as_default=False)
        except Exception:  # Dask raises many kinds, for an address or for a stranger.
            raise InputError(
                f"No Dask scheduler answers at {brief(self.scheduler)}."
            ) from None
        with client:
            if not client.nthreads():
                tell("Waiting for a worker to join the cluster.")
            yield client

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
        if self.doubling:
            keywords["doubling"] = True
        if self.memory_limit is not None:
            keywords["memory_limit"] = parse_size(self.memory_limit, "--memory-limit")
        return keywords

    def _chosen_algorithm(self) -> str | None:
        name = self.algorithm
        if name is not None:
            name = choice(name.replace("*", "star"), METHODS, "algorithm")
        for flag, value, owner in (
            ("--weight", self.weight, "astar"),
            ("--max-nodes", self.max_nodes, "smastar"),
            ("--doubling", self.doubling or None, "idastar"),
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
        options.command = {"name": command.__name__, **arguments}
        return command(options, **arguments)

    signature = inspect.Signature([*own.values(), *shared.values()])
    wrapper.__signature__ = signature  # type: ignore[attr-defined]
    return wrapper
