"""What a search returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from os import PathLike
from typing import Any

from estrella.core.costs import Cost, State
from estrella.core.display import Displayed, draw
from estrella.core.errors import brief
from estrella.core.text import written
from estrella.core.trace import Trace


class Status(StrEnum):
    """How a search ended. Each member equals its name in lower case.

    Attributes:
        SOLVED: There is a path, even if a limit then cut its proof short.
        NO_SOLUTION: Proved: there is none, within `max_cost`.
        STOPPED: A limit came first.
    """

    SOLVED = "solved"
    NO_SOLUTION = "no_solution"
    STOPPED = "stopped"


@dataclass(slots=True)
class Stats:
    """The work that a search has done.

    Attributes:
        algorithm: The name of the algorithm, or of the last if `solve` used several.
        expanded: Nodes whose successors were asked for. The goal is not one.
        generated: Successors made, repeats included. The start is not one.
        reopened: Closed nodes that a cheaper path put back on the open list.
        peak_nodes: The most nodes held at once, by any one worker.
        seconds: Time spent searching, without compiling.
        compiled: Whether the search ran as machine code.
        thresholds: IDA*'s bounds on f, the last included.
        lower_bound: No solution is cheaper than this, as far as is known.
        best_cost: That of the best solution so far, while a better one is sought.
    """

    algorithm: str
    expanded: int = 0
    generated: int = 0
    reopened: int = 0
    peak_nodes: int = 0
    seconds: float = 0.0
    compiled: bool = False
    thresholds: list[Cost] = field(default_factory=list)
    lower_bound: Cost = 0
    best_cost: Cost = math.inf


class _Drawable(Displayed):
    __slots__ = ("subject",)

    subject: Any
    """The problem or map whose `view` draws the path, if there is one. It is no field,
    so that it is not compared, printed or pickled with the result."""


@dataclass(slots=True, repr=False)
class Result(_Drawable):
    """The outcome of a search. It is true when there is a path.

    Attributes:
        status: Solved, proved to have no solution, or stopped by a limit.
        stats: The work done.
        reason: Why there is no path, in one sentence; empty when solved.
        path: The states from start to goal, both included.
        actions: One for each step; `None` where the problem names none.
        cost: The path's cost, or `math.inf`.
        optimal: Whether it is proved that no path is cheaper.
        lower_bound: No solution is cheaper than this.
        assumes_admissible: Whether `optimal`, `lower_bound` and "no_solution" rest
            on a heuristic of the user's never overestimating.
        trace: What the search did, if `trace=True` asked for it.

    >>> import estrella as es
    >>> result = es.solve(es.Problem(0, lambda n: [(n + 1, 2, "up")], goal=2))
    >>> result.path, result.actions, result.cost
    ([0, 1, 2], ['up', 'up'], 4)
    >>> result.verdict()
    'Solved in 2 steps at cost 4: proved optimal.'
    """

    status: Status
    stats: Stats
    reason: str = ""
    path: list[State] = field(default_factory=list)
    actions: list[Any] = field(default_factory=list)
    cost: Cost = math.inf
    optimal: bool = False
    lower_bound: Cost = 0
    assumes_admissible: bool = False
    trace: Trace | None = None

    def __bool__(self) -> bool:
        return self.status is Status.SOLVED

    def __str__(self) -> str:
        return f"{self.verdict()}\n{self.effort()}"

    def __repr__(self) -> str:
        shown = {f.name: abridged(getattr(self, f.name)) for f in fields(self)}
        return f"{type(self).__name__}({', '.join(map('='.join, shown.items()))})"

    def __getstate__(self) -> Any:
        return None, {f.name: getattr(self, f.name) for f in fields(self)}

    def draw(self, path: str | PathLike[str]) -> None:
        """Draw the path on its board or map as a `.png`, or animate it as a `.gif`."""
        draw([self], path)

    def verdict(self) -> str:
        """Say what was found and what is proved."""
        proviso = " if the heuristic is admissible" if self.assumes_admissible else ""
        bound = f"no solution costs less than {show(self.lower_bound)}{proviso}"
        if self.status is Status.NO_SOLUTION:
            return f"No solution{proviso}. {self.reason}"
        if self.status is Status.STOPPED:
            return f"Stopped; {bound}. {self.reason}"
        proof = f"optimal{proviso}" if proviso else "proved optimal"
        proof = proof if self.optimal else f"not proved optimal; {bound}"
        steps = count(len(self.actions), "step")
        return f"Solved in {steps} at cost {show(self.cost)}: {proof}."

    def effort(self) -> str:
        """Say how much work it took."""
        stats = self.stats
        engine = "compiled" if stats.compiled else "interpreted"
        return (
            f"{stats.algorithm}, {engine}: {stats.expanded:,} expanded, "
            f"{stats.generated:,} generated, {stats.peak_nodes:,} held at most, "
            f"{stats.seconds:.3f} s."
        )


def abridged(value: Any) -> str:
    """Return a repr, with only the ends of a long list.

    >>> abridged(list(range(100)))
    '[0, 1, 2, ... 96 more ..., 99]'
    """
    if isinstance(value, str) or not isinstance(value, Sequence) or len(value) <= 40:
        return written(value, repr)
    first = ", ".join(brief(value[i]) for i in range(3))
    return f"[{first}, ... {len(value) - 4:,} more ..., {brief(value[-1])}]"


def show(cost: Cost) -> str:
    """Write a cost for a person: exactly, but without a float's rounding noise."""
    return f"{cost:.12g}" if isinstance(cost, float) else str(cost)


def count(number: int, noun: str) -> str:
    """Write "1 step" or "2 steps"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
