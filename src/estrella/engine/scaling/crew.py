"""Numbered jobs, done by threads or by other processes."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from time import perf_counter
from typing import Any, TypeAlias

from estrella.core.halt import halted
from estrella.engine.scaling.pool import Pool

Job: TypeAlias = Callable[[int], Any]

_TICK_SECONDS = 0.01
_HALT_SECONDS = 0.1
"""A thread that is compiling takes longer to stop, and is not waited for."""
_TASK_SECONDS = 0.1
"""Long enough to hide the cost of sending a task."""
_BRIEF_SECONDS = 1


def outcome(job: Callable[[Any], Any], item: object) -> Any:
    """Return what a job returns, or else the exception that it raises."""
    try:
        return job(item)
    except Exception as error:
        return error


class Crew:
    """Does jobs in order, for as long as `attend` is called again and again.

    Attributes:
        done: The `outcome` of each job, until the caller takes it out.
        size: How many jobs may run at once. It can be changed at any time.
    """

    def __init__(self, pool: Pool, job: Job, numbers: Iterable[int]) -> None:
        self.pool, self.job, self.size = pool, job, pool.workers
        self.waiting = deque(numbers)
        self.done: dict[int, Any] = {}
        self.tasks: dict[Future[Any], Any] = {}

    def attend(self, patient: bool = True) -> None:
        """Start idle workers, and if `patient`, wait a moment for the others."""
        if self.waiting:
            self._start()
        if not self.tasks:
            return
        for task in wait(self.tasks, _TICK_SECONDS * patient, FIRST_COMPLETED).done:
            self._finish(self.tasks.pop(task), task.result())

    def stop(self) -> None:
        self.size = 0
        for task in self.tasks:
            task.cancel()

    def _start(self) -> None:
        raise NotImplementedError

    def _finish(self, task: Any, reply: Any) -> None:
        pass


class Threads(Crew):
    """Each thread helps itself to the next job, so that a short one wakes nobody."""

    def __init__(self, pool: Pool, job: Job, numbers: Iterable[int]) -> None:
        super().__init__(pool, job, numbers)
        self._busy: set[int] = set()
        self._lock = threading.Lock()

    def share(self) -> int:
        """Return the threads that each job may have, counting those that are idle."""
        return 1 if self.waiting else self.pool.workers // max(1, len(self._busy))

    def _start(self) -> None:
        idle = sorted(set(range(self.size)).difference(self.tasks.values()))
        for rank in idle[: len(self.waiting)]:
            self.tasks[self.pool.executor.submit(self._work, rank)] = rank

    def _work(self, rank: int) -> None:
        with self._lock:
            self._busy.add(thread := threading.get_ident())
        try:
            while rank < self.size:
                number = self.waiting.popleft()
                self.done[number] = outcome(self.job, number)
        except IndexError:
            return
        finally:
            with self._lock:
                self._busy.discard(thread)
                halted.discard(thread)

    def stop(self) -> None:
        super().stop()
        with self._lock:
            halted.update(self._busy)
        running = [task for task in self.tasks if task.running()]
        self.pool.close(wait=not wait(running, _HALT_SECONDS).not_done)


class Processes(Crew):
    """Jobs are sent in runs, as long as the latest pace suggests."""

    _run, _brief = 1, False

    def _start(self) -> None:
        # While jobs are plentiful and brief, each worker has its next task at hand.
        # A long one would have to be waited for, even after Ctrl-C.
        spare = self.size if self._brief else 0
        while len(self.tasks) < self.size + min(spare, len(self.waiting) - 1):
            if not self.waiting:
                return
            length = min(self._run, len(self.waiting) // (2 * self.size) + 1)
            numbers = [self.waiting.popleft() for _ in range(length)]
            self.tasks[self.pool.submit(_do_some, self.job, numbers)] = numbers

    def _finish(self, task: list[int], reply: tuple[list[Any], float]) -> None:
        outcomes, seconds = reply
        self._brief = seconds < _BRIEF_SECONDS
        self.done.update(zip(task, outcomes, strict=False))
        self.waiting.extendleft(reversed(task[len(outcomes) :]))
        self._run = int(len(outcomes) * min(4, _TASK_SECONDS / (seconds + 1e-9))) + 1


def _do_some(job: Job, numbers: list[int]) -> tuple[list[Any], float]:
    """Do jobs until they prove slower than was thought; others can do the rest."""
    began, outcomes = perf_counter(), []
    for number in numbers:
        outcomes.append(outcome(job, number))
        if perf_counter() - began > 2 * _TASK_SECONDS:
            break
    return outcomes, perf_counter() - began


def in_threads(
    function: Callable[[Any], Any], items: Sequence[Any], workers: int
) -> list[Any]:
    """Return `function` of each item. It should spend its time in machine code."""
    if min(workers, len(items)) <= 1:
        return list(map(function, items))
    with Pool(workers) as pool:
        crew = Threads(pool, lambda i: function(items[i]), range(len(items)))
        try:
            while crew.waiting or crew.tasks:
                crew.attend()
        finally:
            crew.stop()
    for answer in (answers := [crew.done[i] for i in range(len(items))]):
        if isinstance(answer, Exception):
            raise answer
    return answers
