"""The driver that shares out IDA*'s long contours."""

import dataclasses
import math
import threading
from collections import deque
from concurrent.futures import Future, wait
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import TYPE_CHECKING

from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import EXHAUSTED, FOUND, FULL, PAUSED
from estrella.core.costs import Cost
from estrella.core.problem import Problem
from estrella.engine.budget import UNLIMITED, Budget
from estrella.engine.driver import Driver
from estrella.engine.encoding import Encoding
from estrella.engine.methods import Method
from estrella.engine.parallel import pace
from estrella.engine.parallel.subtrees import Subtrees, along, clear, load, split
from estrella.engine.parallel.tasks import Job, Report, Task, name_tree, perform

if TYPE_CHECKING:
    from estrella.engine.parallel.team import Team

HOME_SECONDS = 0.02
"""A contour is shared once it and the one before it have taken this long."""
_ASKED_SHARE = 1 / 4
"""Threads that were asked for begin sooner, since they cost little to start."""

_POLL_SECONDS = 0.02


class SharingDriver(Driver):
    """Begins each contour in its own loop, and hands it to workers if it lasts.

    Their counts and least pruned f are added to that loop, which then chooses the next
    threshold as if it had searched alone. A set of subtrees stays in `unfinished`
    until its report has been taken in, so whatever goes wrong, none is lost.
    """

    def __init__(
        self, problem: Problem, method: Method, max_cost: Cost, team: "Team"
    ) -> None:
        self.team = team
        self.unfinished: dict[Subtrees, None] = {}
        self._waiting: deque[Subtrees] = deque()
        self._running: dict[Future[Report], Task] = {}
        self._promised = 0
        """The expansions that the running tasks may make."""
        self._done = SimpleQueue[Future[Report]]()
        self._recall = threading.Event()
        super().__init__(problem, method, max_cost)

    @property
    def loop(self) -> IDAStar:
        assert isinstance(self.run.loop, IDAStar)
        return self.run.loop

    @property
    def is_provisional(self) -> bool:
        """Whether it is to start again, compiled, if it lasts."""
        return self._kind is not None and not self.run.encoding.compiled

    @property
    def is_shared(self) -> bool:
        return self._job is not None and self._pace() is not pace.ALONE

    def _start(self, encoding: Encoding) -> None:
        if self.unfinished:
            self.run.torn = True
        self.unfinished.clear()
        self.recall()
        if journal := self.team.journal:
            floor = {"floor": max(self.method.options["floor"], journal.lower_bound)}
            self.method = dataclasses.replace(self.method, options=floor)
        super()._start(encoding)
        self._job: Job | None = None
        self._contour = 0
        self._contour_began = self._last_began = self.seconds
        if journal:
            self.run.torn = True
            self._add(journal.restore(self))
            self.run.torn = False

    def proceed(self, budget: Budget, patience: float = math.inf) -> None:
        """Search on. If it is only patience that runs out, the workers carry on."""
        assert budget.team is not None
        self.team = budget.team
        self.team.enlist(self)
        super().proceed(budget, patience)
        expanded = self.loop.expanded
        if self.outcome in (FOUND, EXHAUSTED, FULL) or budget.spent():
            self.recall()
        elif budget.expansions_left < UNLIMITED // 2:  # Other searches may need them.
            self.recall(budget.deadline)
        budget.expansions_left -= self.loop.expanded - expanded

    def _slice(self, budget: Budget, last_expansion: int) -> bool:
        if self.team.journal and self.team.journal.is_due():
            self.team.journal.save(self)
        if not self.unfinished and not self._should_share():
            return super()._slice(budget, last_expansion)
        began, self.outcome, self._memory = perf_counter(), PAUSED, budget.memory
        try:
            if not self.unfinished:
                self._share()
            self._deal(budget, last_expansion)
            self._collect(budget)
        finally:
            self.seconds += perf_counter() - began
        budget.expansions_left = last_expansion - self.loop.expanded
        return self.outcome != FULL

    def _should_share(self) -> bool:
        if self._contour != len(self.loop.thresholds):
            self._last_began, self._contour_began = self._contour_began, self.seconds
            self._contour = len(self.loop.thresholds)
        pool = self.team.pool
        share = _ASKED_SHARE if pool.asked and pool.shared else 1
        lasts = self.seconds - self._last_began >= HOME_SECONDS * share
        if not lasts or not len(self.loop.stack) or self.is_provisional:
            return False
        # Ctrl-C tears a plain loop, whereas a task leaves its subtrees to be saved.
        return self.team.journal is not None or self._pace() is not pace.ALONE

    def _pace(self) -> pace.Pace:
        pool = self.team.pool
        # If h may overestimate, the cost depends on which goal is met first.
        if not self.problem.admissible:
            return pace.ALONE
        if not pool.shared:
            return pace.REMOTE
        allowed = pool.asked or (self.team.eager and self.run.encoding.compiled)
        return pace.THREADS if allowed and pool.workers > 1 else pace.ALONE

    def _share(self) -> None:
        self.run.torn = True
        self._add(split(self.loop, 1 if self._pace() is pace.ALONE else pace.PARTS))
        clear(self.loop)
        self.run.torn = False

    def _add(self, sets: list[Subtrees]) -> None:
        self.unfinished |= dict.fromkeys(sets)
        self._waiting += sets

    def _deal(self, budget: Budget, last_expansion: int) -> None:
        """Give out tasks, each with its own share of the expansions that are left."""
        chosen, pool = self._pace(), self.team.pool
        remote = chosen is pace.REMOTE
        workers = 1 if chosen is pace.ALONE else pool.workers
        memory = budget.memory_limit
        if memory is not None and not remote:
            memory //= workers
        left = last_expansion - self.loop.expanded - self._promised
        age = self.seconds - self._contour_began
        free = workers * chosen.depth - len(self._running)
        while self._waiting and free > 0 and left > 0:
            seconds, parts = chosen.terms(workers, len(self.unfinished), age)
            seconds = min(seconds, (budget.deadline - perf_counter()) / chosen.depth)
            subtrees, share = self._waiting.popleft(), -(-left // free)
            task = Task(subtrees, self.loop.bound, share, seconds, parts, memory, None)
            future = self._submit(task, chosen)
            self._running[future], self._promised = task, self._promised + share
            future.add_done_callback(self._done.put)
            left, free = left - share, free - 1

    def _submit(self, task: Task, chosen: pace.Pace) -> Future[Report]:
        remote, encoding = chosen is pace.REMOTE, self.run.encoding
        if self._job is None:
            tree = name_tree(self.problem, encoding) if remote else ""
            terms = encoding.compiled, tuple(self.repairs), self.max_cost, tree
            self._job = Job(self.problem, *terms)
        if chosen is pace.ALONE:
            done = Future[Report]()
            done.set_result(perform(self._job, task))
            return done
        if remote:
            task = task._replace(subtrees=task.subtrees.portable())
        else:
            task = task._replace(recall=self._recall)
        return self.team.pool.submit(perform, self._job, task)

    def _collect(self, budget: Budget) -> None:
        # `wait` would lock every future each time, and Ctrl-C may leave one locked.
        try:
            future = self._done.get(timeout=_POLL_SECONDS if self._running else 0)
        except Empty:
            return
        if fault := future.result().fault:
            self._repair(fault)
            return
        self._take_in(future)
        if self.outcome == PAUSED and self._steer(PAUSED) != PAUSED:
            self.unfinished.clear()  # The loop has given up on this contour.
            self.recall(budget.deadline)

    def _steer(self, outcome: int) -> int:
        self.run.torn = True
        outcome, self.run.torn = self.loop.steer(outcome), False
        if outcome in (FOUND, EXHAUSTED):
            self.outcome = outcome
        return outcome

    def _take_in(self, future: Future[Report]) -> None:
        loop, report = self.loop, future.result()
        task = self._running.pop(future)
        subtrees, self._promised = task.subtrees, self._promised - task.expansions
        loop.expanded += report.expanded
        loop.generated += report.generated
        loop.peak_nodes = max(loop.peak_nodes, report.peak_nodes)
        if subtrees not in self.unfinished or self.outcome == FOUND or self.run.torn:
            return
        loop.next_bound = min(loop.next_bound, report.next_bound)
        loop.least_pruned = min(loop.least_pruned, report.least_pruned)
        if report.out_of_memory:
            self.outcome = FULL
        if report.goal and not self._accept(report.goal):
            self.outcome = FULL
            return
        self._add(report.unfinished)
        del self.unfinished[subtrees]

    def _accept(self, goal: Subtrees) -> bool:
        """Show a goal to the loop as if it had found it; say whether there was room."""
        path = dataclasses.replace(goal, ancestors=len(goal.rows), stacked=0)
        self.run.torn = True
        if fits := load(self.run, path, self._memory):
            self.loop.goal = goal.ancestors
            if self._steer(FOUND) != FOUND:
                self.run.torn = True
                clear(self.loop)
        self.run.torn = False
        return fits

    def recall(self, deadline: float = 0) -> None:
        """Stop the tasks, and take in the reports that come.

        Threads stop at once. Other processes are waited for until `deadline`.
        """
        if self._running:
            self._recall.set()
            if not self.team.pool.shared:
                seconds = max(deadline - perf_counter(), 0)
                wait(self._running, seconds if seconds < math.inf else None)
            for future in [each for each in self._running if not each.cancel()]:
                if not future.exception() and not future.result().fault:
                    self._take_in(future)
            self._running.clear()
        self._recall.set()  # Ctrl-C may have left a task unlisted.
        self._recall, self._done = threading.Event(), SimpleQueue()
        self._waiting, self._promised = deque(self.unfinished), 0

    def remaining(self) -> list[Subtrees]:
        """Return all that is still to be searched in this contour, or just the goal."""
        loop = self.loop
        if self.outcome == FOUND:
            return [along(loop, loop.solution())]
        sets = [*self.unfinished] or split(loop, 1)
        best = loop.incumbent()
        return [along(loop, best), *sets] if best else sets
