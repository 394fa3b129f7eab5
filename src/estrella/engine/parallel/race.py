"""What `solve` does with workers when it knows nothing of a problem.

Only IDA* can use them, and where many paths meet it is exponentially slower than A*.
So the two take turns, and most of the time goes to the one that proves bounds sooner.
"""

import math

from estrella.core.costs import Cost
from estrella.core.result import Result, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget

_TURN_SECONDS = 0.05
_LEADERS_SHARE = 5
"""The leader gets this many times as long as the other."""


class _Record:
    """How long a search has run, and when it first proved each lower bound."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.proved: dict[Cost, float] = {0: 0.0}

    def time_to(self, bound: Cost, beyond: bool = False) -> float:
        times = self.proved.items()
        met = (t for b, t in times if b > bound or (b == bound and not beyond))
        return min(met, default=math.inf)

    def leads(self, other: "_Record") -> bool:
        """Say whether it was as quick to the best bound that decides between them."""
        both = min(max(self.proved), max(other.proved))
        if self.time_to(both, beyond=True) <= other.seconds:
            return True
        overtaken = other.time_to(both, beyond=True) <= self.seconds
        return not overtaken and self.time_to(both) <= other.time_to(both)


def race(astar: Attempt, budget: Budget) -> Result:
    """Run IDA* beside `astar` until one ends, or A* is ahead and out of memory."""
    idastar = Attempt(astar.problem, methods.idastar(astar.problem, doubling=True))
    records = {astar: _Record(), idastar: _Record()}
    before, debt = budget.earlier, 0.0
    while True:
        idastars_turn = debt > 0 or astar.out_of_memory
        attempt, other = (idastar, astar) if idastars_turn else (astar, idastar)
        budget.earlier = other.driver.stats(before) if other.driver else before
        result, driver = attempt.proceed(budget, _TURN_SECONDS), attempt.driver
        over = result.status is not Status.STOPPED or budget.spent()
        if over or not driver or idastar.out_of_memory:
            return result
        record = records[attempt]
        seconds, record.seconds = driver.seconds - record.seconds, driver.seconds
        record.proved.setdefault(driver.lower_bound(), driver.seconds)
        idastar_leads = records[idastar].leads(records[astar])
        if attempt is astar and astar.out_of_memory and not idastar_leads:
            return result
        seconds /= _LEADERS_SHARE if idastars_turn == idastar_leads else 1
        debt += -seconds if idastars_turn else seconds
