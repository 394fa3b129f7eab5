"""Optimal heuristic search, interpreted or compiled."""

from estrella.core.errors import CompileError, HeuristicWarning, InputError, LimitError
from estrella.core.problem import Problem
from estrella.core.result import Result, Stats, Status

__all__ = [
    "CompileError",
    "HeuristicWarning",
    "InputError",
    "LimitError",
    "Problem",
    "Result",
    "Stats",
    "Status",
]
