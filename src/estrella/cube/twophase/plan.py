"""How `solve` finds a short solution at once, or the best in the time allowed."""

import math
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from estrella.core.result import Result, Stats, Status
from estrella.core.sizes import show_size
from estrella.cube.coordinates import turn_costs
from estrella.cube.twophase import ladder
from estrella.cube.twophase.search import NAME, Search
from estrella.cube.twophase.tables import SMALL_BYTES
from estrella.engine.attempt import no_solution
from estrella.engine.budget import UNLIMITED, Budget
from estrella.tables import climb
from estrella.tables.watch import OutOfTimeError, Watch

if TYPE_CHECKING:
    from estrella.cube.cube import Cube

_EFFORT = 1200
"""The expansions that an ordinary solve spends, if they find it a solution."""
_LONGEST_SLICE = 20_000
_EXACT_WITHIN = 8
"""A cube this near to solved always gets its shortest solution."""
_STUBBORN_SECONDS = 1.0
_OUT_OF_REACH = "max_cost looks out of reach."


def solve(cube: "Cube", budget: Budget, table_limit: int | None) -> Result:
    """Find a short solution, with tables of at most `table_limit` bytes.

    If `max_cost` looks out of reach, it stops without a reason, and leaves its work in
    `budget.earlier`. The optimal search settles that question far sooner.
    """
    limit = climb.within_memory(table_limit, budget)
    rungs = ladder.rungs(cube.metric, limit)
    if not rungs:
        reason = f"The tables need a table_limit of {show_size(SMALL_BYTES)}."
        if table_limit is None or table_limit >= SMALL_BYTES:
            reason = budget.out_of_memory()
        return Result(Status.STOPPED, Stats(NAME), reason)
    watch = Watch.over(budget)
    try:
        search = Search(cube, limit, watch, budget.max_cost)
    except OutOfTimeError:
        return Result(Status.STOPPED, Stats(NAME), budget.spent())
    with closing(search):
        # Built once, the large tables halve the time of every later batch.
        is_free = budget.deadline == math.inf and budget.expansions_left == UNLIMITED
        if is_free and not rungs[-1].was_stored and rungs[-1].tables is None:
            search.advance(_EFFORT)  # A short scramble need not wait for them.
            if not search.finished:
                search.use(rungs[-1], watch)
        plan = _Plan(cube, search, budget, watch, budget.earlier)
        result = climb.climb((NAME, cube.metric), rungs, plan.run, budget)
    if result.reason == _OUT_OF_REACH:
        budget.earlier, result.reason = result.stats, ""
    return result


@dataclass
class _Plan:
    """A search, and what decides when it has gone on for long enough."""

    cube: "Cube"
    search: Search
    budget: Budget
    watch: Watch
    earlier: Stats

    def run(self, rung: ladder.Rung, patience: float) -> Result:
        """Search on with a rung's tables, for about `patience` seconds at most."""
        search, budget = self.search, self.budget
        with suppress(OutOfTimeError):
            search.use(rung, self.watch)
        give_up = search.seconds + patience
        while True:
            before, known = search.expanded, (search.cost, search.lower_bound)
            stride = max(_EFFORT - before, min(before // 4, _LONGEST_SLICE))
            search.advance(min(stride, budget.expansions_left))
            budget.expansions_left -= search.expanded - before
            if search.finished or self.is_content() or self.is_spent():
                return self.result()
            if self.is_hopeless():
                return Result(Status.STOPPED, search.stats(self.earlier), _OUT_OF_REACH)
            if search.turns is not None and known != (search.cost, search.lower_bound):
                self.cube.report(self.result())
            budget.report(lambda: search.stats(self.earlier))
            if search.seconds >= give_up:
                budget.earlier = search.stats(self.earlier)
                return Result(Status.STOPPED, budget.earlier)

    def is_content(self) -> bool:
        """Say whether the solution will do. Given a time limit, it uses the time."""
        search, hurried = self.search, self.budget.deadline == math.inf
        return hurried and search.cost < math.inf and search.lower_bound > _EXACT_WITHIN

    def is_spent(self) -> bool:
        """Say whether a limit has struck. A first answer gets a whole slice."""
        search, budget = self.search, self.budget
        if search.cost == math.inf and search.expanded < _LONGEST_SLICE:
            return budget.expansions_left <= 0
        return bool(budget.spent())

    def is_hopeless(self) -> bool:
        """Say whether only solutions with almost no second phase can be left."""
        search, half_turn = self.search, turn_costs(self.cube.metric)[1]
        if search.cost < math.inf or search.seconds < _STUBBORN_SECONDS:
            return False
        return bool(search.lower_bound + 2 * half_turn >= self.budget.max_cost)

    def result(self) -> Result:
        search, stats = self.search, self.search.stats(self.earlier)
        if search.turns is not None:
            return self.cube.result(search.turns, stats, optimal=False)
        status, reason = Status.STOPPED, self.budget.spent()
        if search.finished:
            status, reason = Status.NO_SOLUTION, no_solution(self.budget.max_cost)
        return Result(status, stats, reason, lower_bound=stats.lower_bound)


def prepare(metric: str, table_limit: int | None, watch: Watch) -> None:
    """Make the largest tables within the limit, and the machine code, ready."""
    for rung in ladder.rungs(metric, table_limit)[-1:]:
        rung.idle.append(rung.borrow(watch))
