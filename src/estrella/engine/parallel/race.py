"""What `solve` does with workers when it knows nothing of a problem.

Only IDA* can use them, and where many paths meet it is exponentially slower than A*.
So the two take turns, and most of the time goes to the one that has proved more.
"""

from estrella.core.result import Result, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget

_TURN_SECONDS = 0.05
_LEADERS_SHARE = 10
"""The leader gets this many times as long as the other."""


def race(astar: Attempt, budget: Budget) -> Result:
    """Run IDA* beside `astar` until one ends, or A* is ahead and out of memory."""
    idastar = Attempt(astar.problem, methods.idastar(astar.problem, doubling=True))
    before, debt = budget.earlier, 0.0
    while True:
        idastars_turn = debt > 0 or astar.out_of_memory
        attempt, other = (idastar, astar) if idastars_turn else (astar, idastar)
        budget.earlier = other.driver.stats(before) if other.driver else before
        began = attempt.driver.seconds if attempt.driver else 0
        result = attempt.proceed(budget, _TURN_SECONDS)
        over = result.status is not Status.STOPPED or budget.spent()
        if over or not attempt.driver or not astar.driver or idastar.out_of_memory:
            return result
        proved = idastar.driver.lower_bound() if idastar.driver else 0
        idastar_leads = proved >= astar.driver.lower_bound()
        if attempt is astar and astar.out_of_memory and not idastar_leads:
            return result
        seconds = attempt.driver.seconds - began
        seconds /= _LEADERS_SHARE if idastars_turn == idastar_leads else 1
        debt += -seconds if idastars_turn else seconds
