"""When to buy a larger table.

A search climbs from the smallest tables to the largest, and pays for a step up only
when searching has already cost about as much. So it never takes much longer than the
best choice in hindsight would have. The account runs on from one call to the next.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from time import perf_counter
from typing import Any, Protocol, TypeVar

from estrella.core.result import Result, Status
from estrella.engine.budget import Budget
from estrella.engine.memory import available_memory
from estrella.tables import BUILD_MEMORY, DEFAULT_TABLE_LIMIT

LOAD_SECONDS_A_BYTE = 0.6e-9

_credit: defaultdict[Hashable, float] = defaultdict(float)
"""For each family of problems: the seconds of search that have not bought tables."""


class Priced(Protocol):
    def seconds(self) -> float:
        """Guess how long it would take to load or build."""


_Rung = TypeVar("_Rung", bound=Priced)
_Key = TypeVar("_Key")


def climb(
    family: Hashable,
    rungs: Sequence[_Rung],
    search: Callable[[_Rung, float], Result],
    budget: Budget,
) -> Result:
    """Search with ever stronger tables, until it ends or a limit strikes.

    Args:
        family: The same for all problems that share these tables.
        rungs: The tables, weakest first.
        search: Goes on with a rung for at most so many seconds, and then sets
            `budget.earlier` to its stats.
        budget: The limits.
    """
    while True:
        rung, price, next_price = _choose(rungs, _credit[family], budget)
        rungs = rungs[rungs.index(rung) :]
        _credit[family] = max(_credit[family] - price, 0)
        searched = budget.earlier.seconds
        result = search(rung, next_price - _credit[family])
        _credit[family] += result.stats.seconds - searched
        if is_final(result):
            return result


def _choose(
    rungs: Sequence[_Rung], credit: float, budget: Budget
) -> tuple[_Rung, float, float]:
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


def is_final(result: Result) -> bool:
    """Say whether a search ended for any reason but its patience."""
    return result.status is not Status.STOPPED or bool(result.reason)


def within_memory(limit: int | None, budget: Budget) -> int | None:
    """Lower a limit on tables until building them keeps to `memory_limit`."""
    if budget.memory_limit is None:
        return limit
    most = budget.memory_limit // BUILD_MEMORY
    return min(most, DEFAULT_TABLE_LIMIT if limit is None else limit)


def room(limit: int | None = None) -> int:
    """Return the bytes that tables may take, within `limit` and in this machine."""
    return min(DEFAULT_TABLE_LIMIT if limit is None else limit, _spare_memory())


def make_room(loaded: dict[_Key, Any], size: int, weigh: Callable[[_Key], int]) -> None:
    """Forget the oldest tables until `size` more bytes are within the default limit."""
    for key in list(loaded):
        if size + sum(map(weigh, loaded)) > room():
            del loaded[key]


@functools.cache
def _spare_memory() -> int:
    return available_memory() // BUILD_MEMORY
