"""How `solve` goes about a sliding puzzle.

It climbs from no tables to the largest, and pays for a step up only when searching
has already cost about as much. So it never takes much longer than the best choice
in hindsight would have. The account runs on from one call to the next.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from time import perf_counter
from typing import TYPE_CHECKING

from estrella.core.result import Result, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.engine.plans import general_plan
from estrella.tables import BUILD_MEMORY, DEFAULT_TABLE_LIMIT
from estrella.tables.watch import Watch
from estrella.tiles.probing import idastar_with_probes
from estrella.tiles.rules import Rules

if TYPE_CHECKING:
    from estrella.tiles.patterns.encoding import Heuristic
    from estrella.tiles.patterns.ladder import Rung
    from estrella.tiles.puzzle import SlidingPuzzle

MOST_CELLS = 25
"""The largest board that has tables."""

_FEW_CELLS = 10
"""A* can hold all the positions of such a board."""

_FIRST_TRY_SECONDS = 0.03
"""Effort grows so fast with depth that a board which outlasts this needs tables."""

_credit: defaultdict[Hashable, float] = defaultdict(float)
"""For each family of boards: the seconds of search that have not bought tables."""
_with_tables: set[Hashable] = set()
"""The families that have needed tables."""


def has_tables(rules: Rules) -> bool:
    """Say whether there are tables for a shape. In a line, Manhattan is exact."""
    return len(rules.goal) <= MOST_CELLS and 1 not in rules.shape


def strongest(rules: Rules, limit: int | None) -> "Rung | None":
    """Return the strongest tables within `limit` bytes, if there are any."""
    rungs = _rungs(rules, limit)
    return rungs[-1] if rungs else None


def within_memory(limit: int | None, budget: Budget) -> int | None:
    """Lower a limit on tables until building them keeps to `memory_limit`."""
    if budget.memory_limit is None:
        return limit
    most = budget.memory_limit // BUILD_MEMORY
    return min(most, DEFAULT_TABLE_LIMIT if limit is None else limit)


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
        if len(rules.goal) <= _FEW_CELLS:
            return _solve_with(None, puzzle, budget)
        result = _idastar(puzzle, budget, _FIRST_TRY_SECONDS)
        if _is_final(result):
            return result
    rungs = _rungs(rules, limit)
    return _climb(rungs, puzzle, budget) if rungs else _solve_with(None, puzzle, budget)


def _solve_with(rung: "Rung | None", puzzle: "SlidingPuzzle", budget: Budget) -> Result:
    costs = puzzle.rules.direction_costs.values()
    few_thresholds = all(isinstance(cost, int) and cost > 0 for cost in costs)
    if rung or (len(puzzle.goal) > _FEW_CELLS and few_thresholds):
        return _idastar(puzzle.using(rung), budget)
    return general_plan(puzzle.using(None), budget, optimal=True)


def _climb(rungs: list["Rung"], puzzle: "SlidingPuzzle", budget: Budget) -> Result:
    family = _family(puzzle.rules)
    while True:
        rung, price, next_price = _choose(rungs, _credit[family], budget)
        rungs = rungs[rungs.index(rung) :]
        _credit[family] = max(_credit[family] - price, 0)
        searched = budget.earlier.seconds
        result = _idastar(puzzle.using(rung), budget, next_price - _credit[family])
        _credit[family] += result.stats.seconds - searched
        if _is_final(result):
            return result


def _choose(
    rungs: list["Rung"], credit: float, budget: Budget
) -> tuple["Rung", float, float]:
    """Return the best rung to buy, its price, and the least price of a better one."""
    time_left, dearer = budget.deadline - perf_counter(), {}
    for rung in reversed(rungs):
        price = rung.seconds()
        if price < time_left or rung is rungs[0]:
            dearer[rung] = price
            if price <= credit:
                break
    rung = min(dearer, key=dearer.__getitem__)
    better = (dearer[each] for each in rungs[rungs.index(rung) + 1 :] if each in dearer)
    return rung, dearer[rung], min(better, default=math.inf)


def _idastar(
    puzzle: "SlidingPuzzle", budget: Budget, patience: float = math.inf
) -> Result:
    """Search on from the bound that earlier searches proved."""
    # Where costs differ, thresholds are many and the last iteration is no large share.
    if puzzle.rung and _is_uniform(puzzle.rules):
        result = idastar_with_probes(puzzle, budget, patience)
    else:
        method = methods.idastar(puzzle, floor=budget.earlier.lower_bound)
        result = Attempt(puzzle, method).proceed(budget, patience)
    budget.earlier = result.stats
    return result


def _is_uniform(rules: Rules) -> bool:
    return not rules.by_tile and len(set(rules.direction_costs.values())) == 1


def _is_final(result: Result) -> bool:
    """Say whether a search ended for any reason but its patience."""
    return result.status is not Status.STOPPED or bool(result.reason)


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
