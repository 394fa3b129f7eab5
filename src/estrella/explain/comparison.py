"""Several algorithms or heuristics on one problem, side by side."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from estrella.algorithms.loop import FOUND
from estrella.core.errors import HeuristicWarning, InputError, brief, choice
from estrella.core.problem import Heuristic, Problem
from estrella.core.result import Result, Status, show
from estrella.core.sizes import show_size
from estrella.engine.attempt import Attempt, require_problem
from estrella.engine.budget import Budget, Limits
from estrella.engine.domain import Domain
from estrella.engine.methods import METHODS
from estrella.explain.variants import AlwaysCompiled, with_heuristic

DEFAULT_SECONDS = 5

_OPTION = {"astar": "weight", "smastar": "max_nodes"}
_WORDS = "algorithm", "heuristic", "optimal", "engine"


@dataclass(frozen=True)
class Row:
    """One search of a comparison.

    Attributes:
        algorithm: Its name.
        heuristic: Its label; empty for the problem's own.
        result: What the search returned.
        memory: About how many bytes its nodes took, as `memory_limit` counts them.
        depth: How deep in the search tree the goal lay; 0 if there was none.
    """

    algorithm: str
    heuristic: str
    result: Result
    memory: int = 0
    depth: int = 0

    @property
    def branching(self) -> float | None:
        """The effective branching factor b*: generated = b* + b*^2 + ... + b*^depth."""
        depth, nodes = self.depth, self.result.stats.generated
        if not depth:
            return None
        low, high = 1.0, nodes ** (1 / depth)
        while low < (b := (low + high) / 2) < high:
            too_few = b * math.expm1(depth * math.log(b)) / (b - 1) < nodes
            low, high = (b, high) if too_few else (low, b)
        return low

    def cells(self) -> dict[str, str]:
        result, stats, b = self.result, self.result.stats, self.branching
        proved = "if admissible" if result.assumes_admissible else "proved"
        unsolved = "stopped" if result.status is Status.STOPPED else "no solution"
        return {
            "algorithm": self.algorithm,
            "heuristic": self.heuristic,
            "cost": show(result.cost) if result else unsolved,
            "optimal": proved if result.optimal else "not proved" if result else "-",
            "expanded": f"{stats.expanded:,}",
            "generated": f"{stats.generated:,}",
            "nodes held": f"{stats.peak_nodes:,}",
            "memory": show_size(self.memory),
            "seconds": f"{stats.seconds:.4f}",
            "b*": "-" if b is None else f"{b:.2f}",
            "engine": "compiled" if stats.compiled else "interpreted",
        }


class Comparison(list[Row]):
    """A list of each search's `Row`, which prints as a table."""

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        rows, columns = [row.cells() for row in self], []
        for heading in rows[0] if rows else ():
            cells = [heading, *(row[heading] for row in rows)]
            align = str.ljust if heading in _WORDS else str.rjust
            if any(cells[1:]):
                columns.append([align(cell, max(map(len, cells))) for cell in cells])
        lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
        return [*lines, *dict.fromkeys(r.result.reason for r in self if not r.result)]


def compare(
    problem: Problem,
    algorithms: Iterable[str] | None = None,
    heuristics: Iterable[str | Heuristic] | Mapping[str, Any] | None = None,
    **limits: Unpack[Limits],
) -> Comparison:
    """Run each algorithm with each heuristic, and tabulate the results.

    Args:
        problem: Any problem.
        algorithms: Their names. "astar:2" has weight 2, and "smastar:50" holds 50
            nodes. By default all five, or only A* if there are `heuristics`.
        heuristics: Functions, "none" or a puzzle's names; or a dict that labels them.
        limits: For each row. `time_limit` is 5 seconds unless it is given.

    >>> import estrella as es
    >>> problem = es.Problem(0, lambda n: [(n + 1, 2), (n + 3, 5)], goal=4)
    >>> [row.result.cost for row in es.compare(problem, ["astar", "idastar"])]
    [7, 7]
    """
    require_problem(problem)
    if limits.get("time_limit") is None:
        limits["time_limit"] = DEFAULT_SECONDS
    names = _listed(algorithms or (["astar"] if heuristics else METHODS))
    chosen = [(name, *_parse(name)) for name in names]
    problems = list(_problems(problem, heuristics)) or [("", problem)]
    return Comparison(
        Row(name, label, *_run(posed, algorithm, options, limits))
        for name, algorithm, options in chosen
        for label, posed in problems
    )


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str) or callable(items) else list(items)


def _parse(text: str) -> tuple[str, dict[str, Any]]:
    name, colon, value = str(text).replace("*", "star").partition(":")
    name = choice(name, METHODS, "algorithm")
    if not colon:
        return name, {}
    if name not in _OPTION:
        raise InputError(f"Only astar and smastar take a number, not {name}.")
    try:
        return name, {_OPTION[name]: float(value)}
    except ValueError:
        raise InputError(f"{brief(text)} needs a number after the colon.") from None


def _problems(problem: Problem, heuristics: Any) -> Iterator[tuple[str, Problem]]:
    if isinstance(heuristics, Mapping):
        labelled = list(heuristics.items())
    else:
        labelled = [(getattr(h, "__name__", h), h) for h in _listed(heuristics or ())]
    for label, heuristic in labelled:
        name = label if isinstance(label, str) else brief(label)
        yield name, with_heuristic(problem, heuristic)


def _run(
    problem: Problem, algorithm: str, options: dict[str, Any], limits: Limits
) -> tuple[Result, int, int]:
    """Search, once the tables and the machine code have been made off the clock.

    Returns the result, the memory and the depth.
    """
    if isinstance(problem, Domain):
        problem = problem.ready(Budget(limits | {"time_limit": None})) or problem
        if problem.compiles_as:  # Or else it would change engines in mid-row.
            problem = AlwaysCompiled(problem)
    method = METHODS[algorithm](problem, **options)
    with warnings.catch_warnings(action="ignore", category=HeuristicWarning):
        Attempt(problem, method).proceed(Budget({"max_expansions": 0}))
    attempt = Attempt(problem, method)
    with Budget(limits) as budget:
        result = budget.finish(attempt.proceed(budget))
    if attempt.driver is None:
        return result, 0, 0
    run = attempt.driver.run
    # A road's path has more points than the search has nodes.
    depth = len(run.loop.solution()) - 1 if attempt.driver.outcome == FOUND else 0
    return result, result.stats.peak_nodes * run.storage.bytes_per_node(), depth
