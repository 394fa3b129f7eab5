"""Many problems at once."""

import dataclasses
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial
from threading import get_ident
from time import perf_counter
from typing import Any, Unpack

from estrella.core.errors import InputError, brief, given, refuse_unknown
from estrella.core.problem import Problem
from estrella.core.result import Result, Stats
from estrella.core.sizes import parse_size
from estrella.engine.api import solve
from estrella.engine.attempt import require_problem
from estrella.engine.budget import Budget, Keywords
from estrella.engine.domain import Domain
from estrella.engine.progress import Display
from estrella.engine.scaling.crew import Crew, Processes, Threads, outcome
from estrella.engine.scaling.pool import Pool, Share

_OPTIONS = ["optimal", "table_limit", "workers", "executor", *Keywords.__annotations__]
_LEAST_NATIVE_SECONDS = 200e-6
"""With less machine code to a search, threads lose more in passing the GIL around."""
_LONG_SECONDS = 0.03


def solve_many(
    problems: Iterable[Problem],
    *,
    optimal: bool = True,
    table_limit: int | str | None = None,
    workers: int | None = None,
    executor: Any = None,
    **limits: Unpack[Keywords],
) -> list[Result]:
    """Return what `solve` gives for each problem, in order.

    Args:
        problems: Of any kinds.
        optimal, table_limit: As for `solve`.
        workers: The number of threads. By default every core is used where that
            gains, and a problem with uncompiled functions of yours stays on the
            calling thread.
        executor: A `concurrent.futures.Executor` or a Dask `Client` to run them on.
        limits: These hold for each problem, except that searches which run at once
            share `memory_limit`. `progress` follows the whole batch.

    >>> import estrella as es
    >>> boards = "1 2 3 / 4 5 6 / 7 _ 8", "1 2 3 / 4 _ 6 / 7 5 8"
    >>> [result.cost for result in es.solve_many(map(es.SlidingPuzzle, boards))]
    [1, 2]
    """
    if not isinstance(problems, Iterable):
        raise InputError(f"solve_many takes a list of problems, not {brief(problems)}.")
    refuse_unknown(limits, _OPTIONS)
    options: dict[str, Any] = dict(limits)
    Budget(limits, limits.pop("trace", None))  # Refuse bad ones, even with no problems.
    if table_limit is not None:
        options["table_limit"] = parse_size(table_limit, "table_limit")
    for problem in (problems := list(problems)):
        require_problem(problem)
    shared = options.pop("memory_limit", None), options.pop("progress", None)
    search = partial(solve, optimal=optimal, **options)
    results = Batch(search, problems, workers, executor, *shared).results()
    for problem, result in zip(problems, results, strict=True):
        if isinstance(problem, Domain):  # A result travels without its problem.
            result.subject = problem
        if result.trace and result.trace.problem is None:
            result.trace = dataclasses.replace(result.trace, problem=problem)
    return results


def route_each(
    route: Callable[..., Any], pairs: Sequence[Any], options: dict[str, Any]
) -> list[Any]:
    """Do a map's `route_many`, on as many of `workers` threads as gain."""
    workers = options.pop("workers", None)
    if workers is None or Pool(workers).workers == 1:
        return [route(*pair, **options) for pair in pairs]
    shared = options.pop("memory_limit", None), options.pop("progress", None)

    def search(pair: Any, workers: object, **limits: Any) -> Any:
        return route(*pair, **options, **limits)

    return Batch(search, pairs, workers, None, *shared, wary=True).results()


def runs_users_python(item: object) -> bool:
    """Tell whether searching it calls uncompiled functions of the user's."""
    if isinstance(item, Domain):
        return item.own_heuristic or not type(item).__module__.startswith("estrella.")
    return isinstance(item, Problem) and not item.compile


class Batch:
    """The same search of many items.

    Args:
        search: Takes an item, and its share of the batch's keywords. What it returns
            has `stats`.
        wary: Use no more threads than gain, even if more were asked for.
        stays: Tells whether an item stays on this thread if no workers were asked for.
    """

    def __init__(
        self,
        search: Callable[..., Any],
        items: Sequence[Any],
        workers: object = None,
        executor: object = None,
        memory_limit: Any = None,
        progress: Any = None,
        *,
        wary: bool = False,
        stays: Callable[[Any], bool] = runs_users_python,
    ) -> None:
        self._search, self._items, self._pool = search, items, Pool(workers, executor)
        self._budget = Budget({"memory_limit": memory_limit, "progress": progress})
        self._wary, self._stays = wary or not self._pool.asked, stays
        limit = self._budget.memory_limit
        self._whole = given(workers=workers, executor=executor, memory_limit=limit)
        self._total, self._finished = Stats(""), 0
        self._running: dict[int, Stats] = {}
        self._thread = get_ident()
        self._began = self._judged = perf_counter()

    def results(self) -> list[Any]:
        """Return the results in order, or raise the first error that comes."""
        results = [None] * len(self._items)
        with closing(self.outcomes()) as outcomes:
            for number, result in outcomes:
                if isinstance(result, Exception):
                    raise result
                results[number] = result
        return results

    def outcomes(self) -> Generator[tuple[int, Any], None, None]:
        """Yield each item's number with its result or error, as soon as it is known."""
        own, crew = self._plan()
        job = partial(self._do, self._whole)
        with self._budget, self._pool:
            try:
                while own or crew.waiting or crew.tasks:
                    crew.attend(patient=not own)
                    if own:
                        number = own.popleft()
                        crew.done[number] = outcome(job, number)
                    yield from self._collect(crew)
            finally:
                crew.stop()
        if self._budget.progress and not isinstance(self._budget.progress, Display):
            self._budget.progress(self._stats())

    def _plan(self) -> tuple[deque[int], Crew]:
        """Return the items for this thread, and the crew that does the others."""
        pool, items, limit = self._pool, self._items, self._budget.memory_limit
        # Unless the user chose to divide it, each search gets all of a memory limit.
        in_turn = len(items) == 1 or (limit is not None and not pool.asked)
        in_turn |= pool.workers == 1 and pool.shared
        own, others = deque[int](), list[int]()
        for number, item in enumerate(items):
            stays = in_turn or (not pool.asked and self._stays(item))
            (own if stays else others).append(number)
        size = max(1, min(pool.workers, len(others)))
        share = given(workers=Share(), memory_limit=limit and limit // size)
        if not pool.shared:
            job = partial(_do_elsewhere, self._search, items, share)
            return own, Processes(pool, job, others)
        crew = Threads(pool, partial(self._do, share), others)
        crew.size = 1 if self._wary else size
        share["workers"] = Share(pool.workers, crew.share)
        return own, crew

    def _do(self, keywords: dict[str, Any], number: int) -> Any:
        if self._budget.progress:
            keywords = keywords | {"progress": self._reporter(number)}
        return self._search(self._items[number], **keywords)

    def _collect(self, crew: Crew) -> list[tuple[int, Any]]:
        done = [(number, crew.done.pop(number)) for number in list(crew.done)]
        work = [each.stats for _, each in done if not isinstance(each, Exception)]
        if self._wary:
            self._judge(crew, work)
        if self._budget.progress:
            for number, _ in done:
                self._running.pop(number, None)
            self._total = _sum([self._total, *work])
            self._finished += len(done)
            self._budget.report(self._stats)
        return done

    def _judge(self, crew: Crew, work: list[Stats]) -> None:
        """Use all the threads while searches spend their time outside the GIL."""
        now = perf_counter()
        if work:
            native = sum(stats.seconds for stats in work if stats.compiled)
            gains = native >= _LEAST_NATIVE_SECONDS * len(work)
            crew.size, self._judged = self._pool.workers if gains else 1, now
        elif now - self._judged > _LONG_SECONDS:
            crew.size = self._pool.workers

    def _reporter(self, number: int) -> Callable[[Stats], None]:
        def report(stats: Stats) -> None:
            self._running[number] = stats
            if get_ident() == self._thread:
                self._budget.report(self._stats)

        return report

    def _stats(self) -> Stats:
        stats = _sum([self._total, *list(self._running.values())])
        stats.algorithm = f"{self._finished:,} of {len(self._items):,} done"
        stats.seconds = perf_counter() - self._began
        return stats

    def hide_progress(self) -> None:
        """Erase the display until its next report, so that something can be printed."""
        if isinstance(self._budget.progress, Display):
            self._budget.progress.close()


def _do_elsewhere(
    search: Callable[..., Any], items: Sequence[Any], share: dict[str, Any], number: int
) -> Any:
    return search(items[number], **share)


def _sum(work: list[Stats]) -> Stats:
    return Stats("", sum(s.expanded for s in work), sum(s.generated for s in work))
