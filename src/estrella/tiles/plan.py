"""How `solve` goes about a sliding puzzle. It climbs from no tables to the largest."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

from estrella.core.result import Result
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.engine.plans import general_plan
from estrella.tables.climb import climb, is_final, within_memory
from estrella.tables.watch import Watch
from estrella.tiles.probing import idastar_with_probes
from estrella.tiles.rules import Rules

if TYPE_CHECKING:
    from estrella.tiles.patterns.encoding import Heuristic
    from estrella.tiles.patterns.ladder import Rung
    from estrella.tiles.puzzle import SlidingPuzzle

MOST_CELLS = 25
"""The largest board that has tables."""

FEW_CELLS = 10
"""A* can hold all the positions of such a board."""

_FIRST_TRY_SECONDS = 0.03
"""Effort grows so fast with depth that a board which outlasts this needs tables."""

_with_tables: set[Hashable] = set()
"""The families that have needed tables."""


def has_tables(rules: Rules) -> bool:
    """Say whether there are tables for a shape. In a line, Manhattan is exact."""
    return len(rules.goal) <= MOST_CELLS and 1 not in rules.shape


def strongest(rules: Rules, limit: int | None) -> "Rung | None":
    """Return the strongest tables within `limit` bytes, if there are any."""
    rungs = _rungs(rules, limit)
    return rungs[-1] if rungs else None


def load(rung: "Rung", rules: Rules, watch: Watch) -> "Heuristic":
    """Return a rung's heuristic. Later searches of such boards start with tables."""
    _with_tables.add(_family(rules))
    return rung.load(rules, watch)


def warm_up(puzzle: "SlidingPuzzle") -> None:
    """Compile or load the search's machine code, so that no later search waits."""
    _idastar(puzzle, Budget({"max_expansions": 0}))


def solve_optimally(
    puzzle: "SlidingPuzzle", budget: Budget, limit: int | None
) -> Result:
    """Find a cheapest solution, with tables of at most `limit` bytes."""
    rules, name = puzzle.rules, puzzle.heuristic_name
    limit = within_memory(limit, budget)
    if name == "patterns":
        rung = puzzle.rung if limit is None else strongest(rules, limit)
        return _solve_with(rung, puzzle, budget)
    if name != "auto" or not has_tables(rules):
        return _solve_with(None, puzzle, budget)
    if puzzle.always_interpreted:
        return _solve_with(puzzle.rung, puzzle, budget)
    if _family(rules) not in _with_tables:
        if len(rules.goal) <= FEW_CELLS:
            return _solve_with(None, puzzle, budget)
        result = _idastar(puzzle, budget, _FIRST_TRY_SECONDS)
        if is_final(result):
            return result
    rungs = _rungs(rules, limit)
    return _climb(rungs, puzzle, budget) if rungs else _solve_with(None, puzzle, budget)


def _solve_with(rung: "Rung | None", puzzle: "SlidingPuzzle", budget: Budget) -> Result:
    costs = puzzle.rules.direction_costs.values()
    if rung or (len(puzzle.goal) > FEW_CELLS and all(costs)):
        return _idastar(puzzle.using(rung), budget)
    return general_plan(puzzle.using(None), budget, optimal=True)


def _climb(rungs: list["Rung"], puzzle: "SlidingPuzzle", budget: Budget) -> Result:
    def search(rung: "Rung", patience: float) -> Result:
        return _idastar(puzzle.using(rung), budget, patience)

    return climb(_family(puzzle.rules), rungs, search, budget)


def _idastar(
    puzzle: "SlidingPuzzle", budget: Budget, patience: float = math.inf
) -> Result:
    """Search on from the bound that earlier searches proved."""
    # Where costs differ, thresholds are many and the last iteration is no large share.
    uniform, floor = _is_uniform(puzzle.rules), budget.earlier.lower_bound
    if puzzle.rung and uniform:
        result = idastar_with_probes(puzzle, budget, patience)
    else:
        method = methods.idastar(puzzle, floor=floor, doubling=not uniform)
        result = Attempt(puzzle, method).proceed(budget, patience)
    budget.earlier = result.stats
    return result


def _is_uniform(rules: Rules) -> bool:
    return not rules.by_tile and len(set(rules.direction_costs.values())) == 1


def _rungs(rules: Rules, limit: int | None) -> list["Rung"]:
    if not has_tables(rules):
        return []
    from estrella.tiles.patterns import ladder  # An easy board never needs NumPy.

    return ladder.rungs(rules, limit)


def _family(rules: Rules) -> Hashable:
    """Return a key that is the same for all the puzzles that share tables."""
    blank = divmod(rules.home[0], rules.shape[1])
    sides = zip(rules.shape, blank, strict=True)
    return frozenset((length, min(at, length - 1 - at)) for length, at in sides)
