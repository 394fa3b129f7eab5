"""The time limit and the progress bar of a slow job."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from estrella.core.halt import heed
from estrella.engine.budget import Budget
from estrella.engine.progress import Display

_loading = threading.RLock()


class OutOfTimeError(Exception):
    """The time limit struck while a table was being built or loaded."""


@dataclass(frozen=True)
class Watch:
    """How a job is supervised.

    Attributes:
        deadline: When to give up, on the clock of `time.perf_counter`.
        progress: Whether to draw progress bars on standard error.
        workers: The number of threads that a build may use; `None` for every core.
    """

    deadline: float = math.inf
    progress: bool = False
    workers: int | None = None

    @classmethod
    def over(cls, budget: Budget) -> Self:
        """Keep to a search's limits, with bars if it has a progress display."""
        shown = isinstance(budget.progress, Display)
        return cls(budget.deadline, shown, budget.workers)

    def seconds_left(self) -> float:
        """Return the time until the deadline."""
        return self.deadline - time.perf_counter()

    def check(self) -> None:
        """Raise `OutOfTimeError` once the deadline has passed."""
        heed()
        if self.seconds_left() < 0:
            raise OutOfTimeError

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for other threads to load their tables, which may be the same ones."""
        while not _loading.acquire(timeout=0.02):
            self.check()
        try:
            yield
        finally:
            _loading.release()

    @contextmanager
    def bar(self, title: str, total: int) -> Iterator[Callable[[int], None]]:
        """Show a progress bar, if one is wanted. Yield the function that moves it."""
        if not self.progress:
            yield lambda amount: None
            return
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True)
        hidden = not console.is_terminal
        with Progress(console=console, transient=True, disable=hidden) as bars:
            task = bars.add_task(title, total=total)
            yield lambda amount: bars.advance(task, amount)
