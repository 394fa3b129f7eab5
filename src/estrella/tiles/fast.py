"""A good solution at once, for a board of any size.

A brief A* proves a lower bound, and finishes an easy board. Solving line by line then
gives a sure answer, whose last lines a beam search replaces with a much shorter way.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

from estrella.algorithms.beam import Beam
from estrella.core.problem import Problem
from estrella.core.result import Result, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.engine.plans import errand
from estrella.tiles.lines import Worksite

if TYPE_CHECKING:
    from estrella.tiles.puzzle import SlidingPuzzle

_BRIEF_SEARCH = 1000
_LAST_CELLS = 6
_BEAM_SIDE = 6
_INTERPRETED_CELLS, _INTERPRETED_WIDTH = 16, 300
_WIDTH = 4000
_WIDENINGS = 1, 8, 64
"""A wider beam is tried only for the sake of a `max_cost`."""


class _StoppedError(Exception):
    """A limit struck before there was any solution."""


class _Remainder(NamedTuple):
    """What is left to solve once the blank has visited `blanks`."""

    puzzle: "SlidingPuzzle"
    cells: list[int]
    blanks: list[int]

    def complete(self, result: Result) -> list[int]:
        """Return all the blank's cells on the whole board, given a solution of this."""
        return self.blanks + [self.cells[board.index(0)] for board in result.path[1:]]


def solve_quickly(puzzle: "SlidingPuzzle", budget: Budget) -> Result | None:
    """Return a solution or a limit's verdict; or None, if none met `max_cost`."""
    with budget.within(_BRIEF_SEARCH):
        result = Attempt(puzzle.using(None), methods.astar(puzzle)).proceed(budget)
    if result.status is not Status.STOPPED:
        return result
    budget.earlier, bound = result.stats, result.lower_bound
    try:
        blanks, remainder = _line_by_line(puzzle, budget)
    except _StoppedError as stop:
        return Result(Status.STOPPED, budget.earlier, str(stop), lower_bound=bound)
    route = puzzle.rules.replay(puzzle.start, blanks)
    for widening in _WIDENINGS:
        if budget.spent():
            break
        longest = len(route.actions) - len(remainder.blanks)
        if found := _beam(remainder.puzzle, widening, longest, budget):
            shorter = puzzle.rules.replay(puzzle.start, remainder.complete(found))
            route = min(route, shorter, key=lambda each: each.g[-1])
        if route.g[-1] <= budget.max_cost:
            break
    path, actions, (*_, cost) = route
    if cost > budget.max_cost:
        return None
    optimal = cost <= bound
    return Result(
        Status.SOLVED, budget.earlier, "", path, actions, cost, optimal, bound
    )


def _line_by_line(
    puzzle: "SlidingPuzzle", budget: Budget
) -> tuple[list[int], _Remainder]:
    """Return the blank's cells in a solution, and a remainder that suits a beam."""

    def search(problem: Problem) -> Result:
        result = errand(problem, methods.astar(problem), budget)
        if not result:
            raise _StoppedError(result.reason)
        return result

    def remainder() -> _Remainder:
        small = math.prod(site.shape) <= _INTERPRETED_CELLS
        rest = type(puzzle)(
            *site.remainder(),
            shape=site.shape,
            heuristic="linear_conflict",
            compile=not (small or puzzle.always_interpreted),
        )
        return _Remainder(rest, site.cells(), site.blanks.copy())

    site = Worksite(puzzle.rules, puzzle.start, lambda problem: search(problem).path)
    while max(site.shape) > _BEAM_SIDE:
        site.solve_line()
    for_beam = remainder()
    while math.prod(site.shape) > _LAST_CELLS:
        site.solve_line()
    last = remainder()
    return last.complete(search(last.puzzle)), for_beam


def _beam(
    puzzle: "SlidingPuzzle", widening: int, longest: int, budget: Budget
) -> Result:
    width = widening * (_WIDTH if puzzle.compile else _INTERPRETED_WIDTH)
    method = methods.Method("beam", Beam, {"width": width}, exact=False)
    return errand(puzzle, method, budget, max_cost=longest)
