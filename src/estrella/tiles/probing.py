"""IDA* that tries to skip its last iteration.

Each threshold is a proved lower bound, so any solution at that cost is optimal. The
last iteration takes most of the time, and only to find one. Weighted A* that prunes
at the threshold usually finds it far sooner, so each long iteration begins with a
probe of that kind, which may spend a small share of what IDA* has.
"""

import dataclasses

from estrella.core.problem import Problem
from estrella.core.result import Result, Stats, Status
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget

_WEIGHT = 1.3
_FIRST_STRETCH = 1_000_000
"""The expansions before the first probe: a shorter search has little to save."""
_STRETCH_SHARE = 1 / 32
"""How far IDA* runs between looks at its threshold, as a share of its work so far."""
_STRETCH_SECONDS = 0.02
_PROBE_SHARE = 1 / 6
_LONGEST_PROBE = 2_000_000
"""In expansions. A* holds its nodes, and these take up to 2 GB."""


def idastar_with_probes(problem: Problem, budget: Budget, patience: float) -> Result:
    """Search on from the bound already proved, for at most `patience` seconds."""
    method = methods.idastar(problem, floor=budget.earlier.lower_bound)
    attempt, give_up = Attempt(problem, method), budget.earlier.seconds + patience
    stretch: float = _FIRST_STRETCH
    probed = 0
    while True:
        if attempt.is_shared:  # Counting out expansions would stop all the workers.
            result = attempt.proceed(budget, min(patience, _STRETCH_SECONDS))
        else:
            with budget.within(stretch + 1):
                result = attempt.proceed(budget, patience)
        if result.status is not Status.STOPPED or attempt.out_of_memory:
            return result
        stats = result.stats
        if stats.lower_bound > probed and not budget.spent():
            probed = stats.lower_bound
            result = _probe(problem, budget, stats)
        if result:
            return result
        stretch, patience = stats.expanded * _STRETCH_SHARE, give_up - stats.seconds
        if budget.spent() or patience <= 0:
            return dataclasses.replace(result, reason=budget.spent())


def _probe(problem: Problem, budget: Budget, so_far: Stats) -> Result:
    """Look for a solution that costs only the lower bound, and count the work."""
    bound, earlier = so_far.lower_bound, budget.earlier
    expansions = min(so_far.expanded * _PROBE_SHARE, _LONGEST_PROBE)
    budget.earlier = so_far
    with budget.within(expansions + 1, min(bound, budget.max_cost)):
        result = Attempt(problem, methods.astar(problem, _WEIGHT)).proceed(budget)
    stats = result.stats
    stats.algorithm, stats.thresholds = so_far.algorithm, so_far.thresholds
    stats.lower_bound = min(bound, result.cost)
    # IDA* goes on adding its own counts to `earlier`, so that gains only the probe's.
    budget.earlier = dataclasses.replace(
        earlier,
        expanded=earlier.expanded + stats.expanded - so_far.expanded,
        generated=earlier.generated + stats.generated - so_far.generated,
        seconds=earlier.seconds + stats.seconds - so_far.seconds,
        reopened=stats.reopened,
        peak_nodes=stats.peak_nodes,
    )
    if result:
        return dataclasses.replace(result, optimal=True, lower_bound=result.cost)
    return Result(Status.STOPPED, stats, lower_bound=bound)
