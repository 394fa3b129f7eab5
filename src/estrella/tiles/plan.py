"""How `solve` goes about a sliding puzzle."""

from typing import TYPE_CHECKING

from estrella.core.result import Result
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.engine.plans import general_plan

if TYPE_CHECKING:
    from estrella.tiles.puzzle import SlidingPuzzle

_FEW_CELLS = 10
"""A* can hold all the positions of such a board."""


def solve_optimally(
    puzzle: "SlidingPuzzle", budget: Budget, table_limit: int | None
) -> Result:
    costs = puzzle.rules.direction_costs.values()
    suits_idastar = all(isinstance(cost, int) and cost > 0 for cost in costs)
    if len(puzzle.goal) <= _FEW_CELLS or not suits_idastar:
        return general_plan(puzzle, budget, optimal=True)
    return Attempt(puzzle, methods.idastar(puzzle)).proceed(budget)
