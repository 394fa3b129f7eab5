"""The workers and the checkpoint of one call."""

from numbers import Real
from typing import TYPE_CHECKING, Self

from estrella.core.errors import InputError
from estrella.core.problem import Problem
from estrella.engine.budget import Budget
from estrella.engine.scaling.pool import Pool

if TYPE_CHECKING:
    from estrella.engine.parallel.driver import SharingDriver
    from estrella.engine.parallel.journal import Journal

TEAM_OPTIONS = "workers", "executor", "checkpoint"


class Team:
    """What `workers=`, `executor=` and `checkpoint=` ask for.

    Use it in a `with` statement, within which every IDA* on the budget draws on it.
    At the end no task is running, and the checkpoint is up to date.
    """

    def __init__(
        self,
        problem: Problem,
        workers: object = None,
        executor: object = None,
        checkpoint: object = None,
        eager: bool = True,
    ) -> None:
        self.eager = eager
        """Whether compiled searches have every core without being asked."""
        self.pool = Pool(workers, executor)
        local = isinstance(workers, Real) and executor is None
        self._builders = self.pool.workers if local else None
        self.journal: Journal | None = None
        self._driver: SharingDriver | None = None
        self._problem, self._path, self._name = problem, checkpoint, ""

    @property
    def is_resuming(self) -> bool:
        """Whether the checkpoint holds the work of an earlier IDA*."""
        return self.journal is not None and self.journal.lower_bound > 0

    def serving(self, budget: Budget) -> Self:
        """Open the checkpoint, and join a budget."""
        if self._path is not None:
            from estrella.engine.parallel.journal import Journal
            from estrella.engine.scaling.fingerprint import fingerprint

            if budget.events:
                raise InputError("A traced search cannot have a checkpoint.")
            # Only once, since a search may fill the caches of the user's functions.
            self._name = self._name or fingerprint(self._problem)
            self.journal = Journal(self._path, self._name)
        budget.workers = self._builders
        budget.team = None if budget.events else self
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self.enlist(None)
        finally:
            if self.journal:
                self.journal.close()
            self.pool.close()  # Their tasks have been recalled, so wait.

    def enlist(self, driver: "SharingDriver | None") -> None:
        """Work for this driver from now on, and wind up the last one."""
        last, self._driver = self._driver, driver
        if last is not None and last is not driver:
            last.recall()
            if self.journal:
                self.journal.save(last)
