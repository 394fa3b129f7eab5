"""What one call may spend, and what it has spent."""

import contextlib
import math
from collections.abc import Callable, Hashable, Iterator
from numbers import Real
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypedDict

from estrella.core.costs import Cost, checked_cost
from estrella.core.errors import InputError, brief, refuse_unknown
from estrella.core.halt import heed
from estrella.core.result import Result, Stats, count, show
from estrella.core.sizes import parse_size, show_size
from estrella.engine.memory import available_memory
from estrella.engine.progress import Display

if TYPE_CHECKING:
    from estrella.engine.parallel.team import Team

UNLIMITED = 1 << 62
USUAL_EVENTS, MOST_EVENTS = 100_000, 2_000_000
_REPORT_SECONDS = 0.1
_SURELY_AVAILABLE = 32 << 20
_DEFAULT_SHARE, _SAFE_SHARE = 0.5, 0.8


class Limits(TypedDict, total=False):
    """The keywords that every search takes, as `**limits`.

    Attributes:
        max_cost: Accept only solutions that cost at most this.
        max_expansions: Stop after this many expansions.
        time_limit: Stop after this many seconds.
        memory_limit: Bytes, or text such as "2GB"; by default half of those available.
        progress: True for a display, or a function that is given `Stats` now and then.
    """

    max_cost: Cost | None
    max_expansions: int | None
    time_limit: float | None
    memory_limit: int | str | None
    progress: bool | Callable[[Stats], object] | None


class Keywords(Limits, total=False):
    """The `Limits`, and one more keyword that a search for one solution takes.

    Attributes:
        trace: True to record the search in `result.trace`, or the most events to keep.
    """

    trace: bool | int | None


def whole_number(value: object, what: str, least: int = 0) -> int:
    """Return `value` as an `int`, or say what is wrong. Infinity is `UNLIMITED`."""
    number = min(checked_cost(value, what), UNLIMITED)
    if number != int(number) or number < least:
        raise InputError(
            f"{what} must be a whole number, {least} or more, not {brief(value)}."
        )
    return int(number)


def events_to_keep(trace: object) -> int:
    """Return the length of the trace that `trace=` asks for; 0 for none."""
    if isinstance(trace, Hashable) and trace in (None, False, True):
        return USUAL_EVENTS if trace else 0
    if not isinstance(trace, Real):
        raise InputError(
            f"trace must be True or a number of events, not {brief(trace)}."
        )
    if (events := whole_number(trace, "trace")) > MOST_EVENTS:
        raise InputError(f"A trace keeps at most {MOST_EVENTS:,} events.")
    return events


class Budget:
    """The limits of one call, shared by all the searches that it runs in turn.

    Use it in a `with` statement, which clears away the progress display.
    """

    def __init__(self, limits: Limits, trace: object = None) -> None:
        refuse_unknown(limits, Limits.__annotations__)
        given: dict[str, Any] = {k: v for k, v in limits.items() if v is not None}
        self.events = events_to_keep(trace)
        """The most that each search records."""
        self.max_cost = checked_cost(given.get("max_cost", math.inf), "max_cost")
        self._seconds = checked_cost(given.get("time_limit", math.inf), "time_limit")
        self._expansions = self.expansions_left = whole_number(
            given.get("max_expansions", UNLIMITED), "max_expansions"
        )
        if self._seconds == 0:  # Any other time limit allows one slice of search.
            self.expansions_left = 0
        self.memory_limit: int | None = None
        if "memory_limit" in given:
            self.memory_limit = parse_size(given["memory_limit"], "memory_limit")
        self._memory: int | None = None
        progress = given.get("progress", False)
        if not callable(progress) and progress not in (True, False):
            raise InputError(f"progress must be True or a function, not {progress!r}.")
        self.progress: Callable[[Stats], object] | None = (
            progress if callable(progress) else Display() if progress else None
        )
        began = perf_counter()
        self.deadline = began + self._seconds
        self._next_report = began + _REPORT_SECONDS
        self.earlier = Stats("")
        """The work of the searches that are over, and the bound that they proved."""
        self.team: Team | None = None
        """The workers and the checkpoint, for any IDA*."""
        self.workers: int | None = None
        """The threads that may build tables; None for every core."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if isinstance(self.progress, Display):
            self.progress.close()

    @contextlib.contextmanager
    def within(
        self, expansions: float = UNLIMITED, max_cost: Cost = None
    ) -> Iterator[None]:
        """For a while, allow at most so many expansions, or have another `max_cost`."""
        held_back = max(0, self.expansions_left - int(expansions))
        whole_cost = self.max_cost
        self.expansions_left -= held_back
        self.max_cost = whole_cost if max_cost is None else max_cost
        yield
        self.expansions_left += held_back
        self.max_cost = whole_cost

    def spent(self) -> str:
        """Say which limit has struck, or return ""."""
        if perf_counter() >= self.deadline:
            return f"The time limit of {show(self._seconds)} s was reached."
        if self.expansions_left <= 0:
            return f"The limit of {count(self._expansions, 'expansion')} was reached."
        return ""

    def memory(self, in_use: int, wanted: int) -> int:
        """Return the bytes that a search may use; if it wants few, perhaps not all."""
        limit = UNLIMITED if self.memory_limit is None else self.memory_limit
        if min(limit, wanted) <= _SURELY_AVAILABLE:
            return min(limit, _SURELY_AVAILABLE)
        # Other searches and programs take memory too, so look again each time.
        share = _DEFAULT_SHARE if self.memory_limit is None else _SAFE_SHARE
        limit = limit if self._memory is None else self._memory
        self._memory = min(limit, int(share * (available_memory() + in_use)))
        return self._memory

    def out_of_memory(self) -> str:
        """Say that the memory limit has struck."""
        limit = self.memory_limit if self._memory is None else self._memory
        if limit is None:
            return "The memory ran out."
        return f"The memory limit of {show_size(limit)} was reached."

    def report(self, stats: Callable[[], Stats]) -> None:
        """Report progress, if it is wanted and due."""
        heed()
        if self.progress and perf_counter() >= self._next_report:
            self.progress(stats())
            self._next_report = perf_counter() + _REPORT_SECONDS

    def finish(self, result: Result) -> Result:
        """Make the last report, so that even a short search gives one."""
        if self.progress and not isinstance(self.progress, Display):
            self.progress(result.stats)
        return result
