"""Optimal heuristic search, interpreted or compiled."""

import importlib
from typing import TYPE_CHECKING, Any

from estrella.core.errors import CompileError, HeuristicWarning, InputError, LimitError
from estrella.core.problem import Problem
from estrella.core.result import Result, Stats, Status
from estrella.core.trace import Trace
from estrella.engine.anytime import anytime
from estrella.engine.api import (
    astar,
    distances,
    greedy,
    idastar,
    smastar,
    solve,
    uniform_cost,
)
from estrella.engine.scaling.batch import solve_many
from estrella.engine.search import Search
from estrella.tiles import SlidingPuzzle

if TYPE_CHECKING:
    from estrella.cube import Cube
    from estrella.engine.all_optimal import all_optimal
    from estrella.explain.checker import check_heuristic
    from estrella.explain.comparison import compare
    from estrella.graph import Graph
    from estrella.grid import Grid
    from estrella.grid.robot import RobotMap
    from estrella.roads.roadmap import RoadMap

_LAZY = {
    "Cube": "cube",
    "Graph": "graph",
    "Grid": "grid",
    "RoadMap": "roads.roadmap",
    "RobotMap": "grid.robot",
    "all_optimal": "engine.all_optimal",
    "check_heuristic": "explain.checker",
    "compare": "explain.comparison",
}
"""These are slow to import, so that waits until they are first used."""

__all__ = [
    "CompileError",
    "Cube",
    "Graph",
    "Grid",
    "HeuristicWarning",
    "InputError",
    "LimitError",
    "Problem",
    "Result",
    "RoadMap",
    "RobotMap",
    "Search",
    "SlidingPuzzle",
    "Stats",
    "Status",
    "Trace",
    "all_optimal",
    "anytime",
    "astar",
    "check_heuristic",
    "compare",
    "distances",
    "greedy",
    "idastar",
    "smastar",
    "solve",
    "solve_many",
    "uniform_cost",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
