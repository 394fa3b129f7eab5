"""The same problem with another heuristic, other starts or a fixed engine."""

from typing import Any

from estrella.core.errors import InputError, brief
from estrella.core.problem import Heuristic, Problem, no_heuristic
from estrella.engine.domain import Domain
from estrella.tiles import SlidingPuzzle


def variant(problem: Problem, **changes: Any) -> Problem:
    """Return a plain `Problem` like this one, but for some of its keywords."""
    keywords: dict[str, Any] = {
        "starts": problem.starts,
        "successors": problem.successors,
        "is_goal": problem.is_goal,
        "heuristic": problem.heuristic,
        "admissible": problem.admissible,
        "compile": problem.compile and not isinstance(problem, Domain),
    }
    return Problem(**keywords | changes)


def with_heuristic(problem: Problem, heuristic: str | Heuristic) -> Problem:
    """Return the problem with a function, a mapping, "none" or a puzzle's heuristic."""
    if not isinstance(heuristic, str):
        return variant(problem, heuristic=heuristic)
    if heuristic == "none":
        return variant(problem, heuristic=no_heuristic)
    if not isinstance(problem, SlidingPuzzle):
        raise InputError(f"This problem has no heuristic named {brief(heuristic)}.")
    return SlidingPuzzle(
        problem.start,
        problem.goal,
        shape=problem.shape,
        heuristic=heuristic,
        costs=problem.rules.costs,
        compile=False if problem.always_interpreted else None,
    )


class AlwaysCompiled(Domain):
    """A built-in problem that does not wait until compiling has paid."""

    def __init__(self, problem: Domain) -> None:
        vars(self).update(vars(variant(problem, compile=True)))
        vars(self).update(encode=problem.encode, obstacle=problem.obstacle)
