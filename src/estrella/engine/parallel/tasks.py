"""What a worker does: search some subtrees for a while, and report."""

import functools
import math
import threading
from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple

from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import FOUND, FULL, PAUSED
from estrella.core.costs import Cost
from estrella.core.errors import InputError
from estrella.core.problem import Problem
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain
from estrella.engine.driver import encode
from estrella.engine.encoding import Encoding, Purpose
from estrella.engine.interpreted import Interpreted
from estrella.engine.parallel.subtrees import Subtrees, along, load, split
from estrella.engine.run import Run

_SEARCH_TO_LOAD = 10
"""However deep its roots, a task searches this much longer than it takes to begin."""

_setting_up = threading.Lock()
"""The threads of one worker must not each load the tables."""


@dataclass(frozen=True)
class Job:
    """How any worker makes a loop just like the client's."""

    problem: Problem
    compiled: bool
    repairs: tuple[Exception | None, ...]
    max_cost: Cost
    tree: str = ""
    """For another process: what `name_tree` must give."""

    @functools.cached_property
    def _runs(self) -> dict[int, Run]:
        return {}

    def take_run(self) -> Run:
        """Return this thread's run. It is lost unless it is given back in order."""
        with _setting_up:
            return self._runs.pop(threading.get_ident(), None) or self._new_run()

    def give_back(self, run: Run) -> None:
        self._runs[threading.get_ident()] = run

    def _new_run(self) -> Run:
        encoding = encode(self.problem, Purpose.DEPTH_FIRST, self.compiled)
        for fault in self.repairs:
            encoding = encoding.repaired(fault)
        if self.tree and self.tree != name_tree(self.problem, encoding):
            raise InputError(
                "A worker sees another problem than the client; give both the same "
                "Python and Estrella, and keep hashes and addresses out of states."
            )
        # With no lower threshold allowed, it stops at the end of the contour.
        loop = functools.partial(IDAStar, max_cost=self.max_cost, floor=math.inf)
        return Run(encoding, loop)


def name_tree(problem: Problem, encoding: Encoding) -> str:
    """Name the tree that IDA* walks, outside of which subtrees mean nothing.

    Other tables or another release may prune other moves, and pack states otherwise.
    """
    from importlib.metadata import version

    from estrella.engine.scaling.fingerprint import fingerprint

    space = type(encoding.space).__name__
    if isinstance(encoding, Interpreted):
        return fingerprint(space, encoding.starts)
    tables = problem.tables_in_use() if isinstance(problem, Domain) else None
    form = encoding.compiled, encoding.layout, encoding.space.branching
    return fingerprint(space, encoding.starts, tables, form, version("estrella"))


class Task(NamedTuple):
    subtrees: Subtrees
    bound: Cost
    expansions: int
    seconds: float
    parts: int
    """Into how many to cut what is left."""
    memory_limit: int | None
    recall: threading.Event | None
    """Ends it early. A task in another process has none."""


@dataclass
class Report:
    expanded: int = 0
    generated: int = 0
    peak_nodes: int = 0
    next_bound: Cost = None
    least_pruned: Cost = None
    unfinished: list[Subtrees] = field(default_factory=list)
    goal: Subtrees | None = None
    out_of_memory: bool = False
    fault: Exception | None = None
    """One that the encoding can recover from. The rest of the report is then void."""


def perform(job: Job, task: Task) -> Report:
    """Do a task. What the user's functions raise, this raises."""
    run = job.take_run()
    try:
        report = _search(run, task)
    except Exception as error:
        fault = error
    else:
        job.give_back(run)
        if job.tree:
            report.unfinished = [each.portable() for each in report.unfinished]
            report.goal = report.goal and report.goal.portable()
        return report
    run.encoding.recover(fault)  # Only this thread's space knows what went wrong.
    return Report(fault=fault)


def _search(run: Run, task: Task) -> Report:
    loop, began = run.loop, perf_counter()
    assert isinstance(loop, IDAStar)
    memory = Budget({"memory_limit": task.memory_limit}).memory
    loop.expanded = loop.generated = 0
    loop.bound = task.bound
    loop.next_bound = loop.least_pruned = loop.infinity
    if not load(run, task.subtrees, memory):
        left = [task.subtrees]
        return Report(0, 0, 0, loop.infinity, loop.infinity, left, out_of_memory=True)
    end = began + max(task.seconds, _SEARCH_TO_LOAD * (perf_counter() - began))
    while True:
        outcome = run.advance(task.expansions)
        if outcome == FULL and run.grow(memory):
            continue
        recalled = task.recall is not None and task.recall.is_set()
        spent = loop.expanded >= task.expansions or perf_counter() >= end
        if outcome != PAUSED or recalled or spent:
            break
    counts = loop.expanded, loop.generated, loop.peak_nodes
    report = Report(*counts, loop.next_bound, loop.least_pruned)
    if outcome == FOUND:
        report.goal, loop.unexpanded = along(loop, loop.solution()), loop.goal
    report.unfinished, report.out_of_memory = split(loop, task.parts), outcome == FULL
    return report
