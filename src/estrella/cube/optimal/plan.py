"""How `solve` finds a cube's shortest solution.

IDA* raises the lower bound, while a two-phase search with a small share of the work
lowers the best cost so far. It ends when either closes the gap. If a limit strikes
first, the two-phase search's solution is the answer.
"""

import dataclasses
import math
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from estrella.core.result import Result, Stats, Status
from estrella.core.sizes import show_size
from estrella.cube import twophase
from estrella.cube.cubies import SOLVED
from estrella.cube.optimal import ladder
from estrella.cube.optimal.problem import Shortest
from estrella.cube.twophase.ladder import rungs as quick_rungs
from estrella.cube.twophase.tables import LARGE_BYTES
from estrella.engine import methods
from estrella.engine.attempt import Attempt, no_solution
from estrella.engine.budget import Budget
from estrella.tables import climb
from estrella.tables.watch import OutOfTimeError, Watch

if TYPE_CHECKING:
    from estrella.cube.cube import Cube

_FIRST_TRY = 5_000
"""The two-phase search's expansions before IDA* starts."""
_SHARE = 1 / 32
"""Its expansions for each of IDA*'s."""
_ROUND_SECONDS = 0.05


def solve(cube: "Cube", budget: Budget, table_limit: int | None) -> Result:
    """Find a shortest solution, with tables of at most `table_limit` bytes."""
    limit = climb.within_memory(table_limit, budget)
    rungs = ladder.rungs(cube.metric, limit)
    if not rungs:
        reason = f"The tables need a table_limit of {show_size(ladder.LEAST_LIMIT)}."
        short_of_memory = bool(ladder.rungs(cube.metric, table_limit))
        return _stopped(budget.out_of_memory() if short_of_memory else reason, budget)
    watch = Watch.over(budget)
    left = climb.room(limit) - rungs[-1].design.size
    try:
        quick = twophase.Search(cube, left, watch, budget.max_cost)
    except OutOfTimeError:
        return _stopped(budget.spent(), budget)
    with closing(quick):
        race = _Race(cube, quick, left, watch, budget)
        result = race.improve(_stopped("", budget), _FIRST_TRY)
        # Have an answer in hand before any table is built, unless that may be hard.
        while quick.cost == budget.max_cost == math.inf and not climb.is_final(result):
            result = race.improve(result, _FIRST_TRY)
        if not climb.is_final(result):
            result = climb.climb(("cube", cube.metric), rungs, race.run, budget)
        return result or race.best(result.stats) or result


def _stopped(reason: str, budget: Budget) -> Result:
    stats = dataclasses.replace(budget.earlier, algorithm="idastar", compiled=True)
    return Result(Status.STOPPED, stats, reason, lower_bound=stats.lower_bound)


@dataclasses.dataclass
class _Race:
    """Two searches of one cube, which take turns."""

    cube: "Cube"
    quick: twophase.Search
    quick_limit: int
    watch: Watch
    budget: Budget

    def run(self, rung: ladder.Rung, patience: float) -> Result:
        """Search on from the bound already proved, for at most `patience` seconds."""
        budget = self.budget
        if rung.design.size > LARGE_BYTES:  # Beside this table, those cost little.
            with suppress(OutOfTimeError):
                for each in quick_rungs(self.cube.metric, self.quick_limit)[-1:]:
                    self.quick.use(each, self.watch)
        problem = Shortest(self.cube.position, rung.design)
        method = methods.idastar(problem, floor=budget.earlier.lower_bound)
        attempt = Attempt(problem, method)
        stats, give_up = budget.earlier, budget.earlier.seconds + patience
        while True:
            result = attempt.proceed(
                budget, min(_ROUND_SECONDS, give_up - stats.seconds)
            )
            if result:
                result = self.cube.result(result.actions, result.stats, optimal=True)
            elif not climb.is_final(result):
                done = result.stats.expanded - stats.expanded
                result = self.improve(result, math.ceil(done * _SHARE))
            stats = result.stats
            if climb.is_final(result) or stats.seconds >= give_up:
                budget.earlier = stats
                return result

    def improve(self, result: Result, expansions: int) -> Result:
        """Give the two-phase search its turn, and add its work to a paused result."""
        quick, budget = self.quick, self.budget
        before = quick.stats(Stats(""))
        quick.advance(min(expansions, budget.expansions_left))
        budget.expansions_left -= quick.expanded - before.expanded
        # IDA* goes on adding its own counts to `earlier`.
        for stats in (budget.earlier, result.stats):
            stats.expanded += quick.expanded - before.expanded
            stats.generated += quick.generated - before.generated
            stats.seconds += quick.seconds - before.seconds
            stats.lower_bound = max(stats.lower_bound, quick.lower_bound)
            stats.best_cost = quick.cost
        if best := self.best(result.stats):
            self.cube.report(best)
            if best.optimal:
                return best
        bound = result.stats.lower_bound
        status, reason = Status.STOPPED, budget.spent()
        if bound > budget.max_cost:
            status, reason = Status.NO_SOLUTION, no_solution(budget.max_cost)
        return Result(status, result.stats, reason, lower_bound=bound)

    def best(self, stats: Stats) -> Result | None:
        """Return the best solution so far, if there is one."""
        turns = self.quick.turns
        return None if turns is None else self.cube.result(turns, stats, optimal=False)


def prepare(metric: str, table_limit: int | None, watch: Watch) -> None:
    """Make the largest table within the limit, and the machine code, ready."""
    for rung in ladder.rungs(metric, table_limit)[-1:]:
        ladder.load(rung.design, watch)
        problem = Shortest(SOLVED, rung.design)
        Attempt(problem, methods.idastar(problem)).proceed(Budget({}))
