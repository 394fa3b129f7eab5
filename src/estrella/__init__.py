"""Optimal heuristic search, interpreted or compiled."""

from estrella.core.errors import CompileError, HeuristicWarning, InputError, LimitError
from estrella.core.problem import Problem
from estrella.core.result import Result, Stats, Status
from estrella.engine.api import (
    astar,
    distances,
    greedy,
    idastar,
    smastar,
    solve,
    uniform_cost,
)
from estrella.engine.search import Search
from estrella.graph import Graph
from estrella.tiles import SlidingPuzzle

__all__ = [
    "CompileError",
    "Graph",
    "HeuristicWarning",
    "InputError",
    "LimitError",
    "Problem",
    "Result",
    "Search",
    "SlidingPuzzle",
    "Stats",
    "Status",
    "astar",
    "distances",
    "greedy",
    "idastar",
    "smastar",
    "solve",
    "uniform_cost",
]
