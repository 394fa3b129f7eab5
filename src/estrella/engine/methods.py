"""The algorithms by name: each one's options, its loop and what it proves."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from estrella.algorithms.best_first import BestFirst
from estrella.algorithms.growth import Doubling
from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import Loop
from estrella.algorithms.repairing import Repairing
from estrella.algorithms.smastar import AS_MANY_AS_FIT, SMAStar
from estrella.core.costs import Cost, checked_cost
from estrella.core.errors import InputError, brief
from estrella.core.problem import Problem
from estrella.engine.budget import whole_number
from estrella.engine.encoding import Purpose
from estrella.engine.interpreted import checked_steps

_ORDER_PROBES = 8
PATIENCE = 20_000
"""The expansions after which an anytime search with no solution raises its weight."""


@dataclass(frozen=True)
class Method:
    """An algorithm with its options chosen."""

    name: str
    loop: type[Loop]
    options: dict[str, Any]
    """For the loop's constructor."""
    purpose: Purpose = Purpose.PLAIN
    exact: bool = True
    """Whether the goal that it ends at is a cheapest one, if h is admissible."""


def astar(problem: Problem, weight: Cost = 1) -> Method:
    weight = checked_cost(weight, "weight")
    if weight == float("inf"):
        raise InputError("weight must be finite; to go by h alone, use greedy.")
    weights = 1, 1 if weight == 1 else weight  # 1.0 would make exact sums floats.
    options = {"weights": weights, "lean": getattr(problem, "lean", 0)}
    return Method("astar", BestFirst, options, exact=weight <= 1)


def anytime(problem: Problem, patience: int = PATIENCE, eager: bool = False) -> Method:
    options = {"weights": (1, 2), "patience": patience, "eager": eager}
    return Method("anytime", Repairing, options)


def uniform_cost(problem: Problem) -> Method:
    return Method("uniform_cost", BestFirst, {}, Purpose.BLIND)


def greedy(problem: Problem) -> Method:
    return Method("greedy", BestFirst, {"weights": (0, 1)}, exact=False)


def idastar(problem: Problem, floor: Cost = 0, doubling: bool = False) -> Method:
    loop = Doubling if doubling else IDAStar
    return Method("idastar", loop, {"floor": floor}, Purpose.DEPTH_FIRST)


def smastar(problem: Problem, max_nodes: int | None = None) -> Method:
    most = AS_MANY_AS_FIT
    if max_nodes is not None:
        most = whole_number(max_nodes, "max_nodes", least=1)
    start = problem.start
    first, *others = (
        [step[:2] for step in checked_steps(problem.successors, start)]
        for _ in range(_ORDER_PROBES)
    )
    # It finds a forgotten successor again by its place among its siblings.
    if any(other != first and Counter(other) == Counter(first) for other in others):
        raise InputError(
            f"SMA* needs the successors of {brief(start)} in the same order each time."
        )
    return Method("smastar", SMAStar, {"max_nodes": most})


METHODS: dict[str, Callable[..., Method]] = {
    method.__name__: method
    for method in (astar, uniform_cost, greedy, idastar, smastar)
}
OPTIONS = {
    "astar": ["weight"],
    "idastar": ["doubling", "workers", "executor", "checkpoint"],
    "smastar": ["max_nodes"],
}
"""The options that users may give each algorithm, beside the limits."""
