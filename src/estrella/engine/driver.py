"""The driver: runs a loop slice by slice, and keeps to the limits between slices."""

import math
from collections import defaultdict
from collections.abc import Hashable
from functools import partial
from time import perf_counter

from estrella.algorithms.best_first import BestFirst
from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import BUSY, EXHAUSTED, FOUND, FULL, IMPROVED, PAUSED
from estrella.core.costs import Cost, checked_estimate
from estrella.core.problem import Problem
from estrella.core.result import Stats
from estrella.core.trace import Trace
from estrella.engine.budget import UNLIMITED, Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import Encoding, Purpose
from estrella.engine.interpreted import Interpreted
from estrella.engine.methods import Method
from estrella.engine.run import Run
from estrella.engine.transcript import Transcript, transcript

START_UP_SECONDS = 0.25
"""About what it costs to import Numba and load a kernel."""

_ROWS_PER_EVENT = 3
"""SMA* records some facts that turn out to be no news, and so make no event."""

_interpreted_seconds: defaultdict[Hashable, float] = defaultdict(float)
"""For each kind of built-in search: once this has cost a start-up, compiling pays."""


def encode(problem: Problem, purpose: Purpose, compiled: bool) -> Encoding:
    """Return the space that serves `problem` for `purpose`."""
    if isinstance(problem, Domain):
        return problem.encode(purpose, compiled)
    if compiled:
        from estrella.engine.compiled import Compiled  # This imports Numba.

        return Compiled(problem, purpose)
    return Interpreted(problem, purpose)


class Driver:
    """One algorithm on one problem, from call to call.

    Loops are deterministic. So when one cannot go on as it is, because it should now
    be compiled or an exception tore it, a new one simply starts again.
    """

    def __init__(
        self, problem: Problem, method: Method, max_cost: Cost, events: int = 0
    ) -> None:
        self.problem, self.method, self.max_cost = problem, method, max_cost
        self.events = events
        """The most that its trace keeps; 0 for no trace."""
        self._kept = -(-events // getattr(problem, "event_weight", 1))
        self.outcome = PAUSED
        self.seconds = 0.0
        self.repairs: list[Exception | None] = []
        """What `_repair` has done to the encoding, for workers to do likewise."""
        self._lower_bound: Cost = 0
        if not method.exact and method.purpose.informed and problem.admissible:
            h = problem.heuristic  # Weighted priorities alone give a weaker bound.
            self._lower_bound = min(checked_estimate(s, h(s)) for s in problem.starts)
        kind = problem.compiles_as if isinstance(problem, Domain) else None
        self._kind = None if kind is None else (kind, method.name)
        encoding = encode(problem, method.purpose, self._should_compile())
        self._start(encoding.bare() if issubclass(method.loop, BestFirst) else encoding)

    def _should_compile(self) -> bool:
        if self._kind is None:
            return bool(self.problem.compile)
        return _interpreted_seconds[self._kind] >= START_UP_SECONDS

    def _start(self, encoding: Encoding) -> None:
        loop = partial(self.method.loop, max_cost=self.max_cost, **self.method.options)
        self.run = Run(encoding, loop, _ROWS_PER_EVENT * self._kept)
        self._transcript: Transcript | None = None
        self.outcome = PAUSED

    def proceed(self, budget: Budget, patience: float = math.inf) -> None:
        """Search until it ends, a limit strikes or `patience` seconds have passed."""
        if self.run.torn:
            self._start(self.run.encoding)
        last_expansion = min(self.run.loop.expanded + budget.expansions_left, UNLIMITED)
        give_up = self.seconds + patience
        while self.outcome not in (FOUND, EXHAUSTED):
            if not self._slice(budget, last_expansion):
                break
            budget.expansions_left = last_expansion - self.run.loop.expanded
            if self._ran_into_largest_cost():
                self._repair(None)
            budget.report(lambda: self.stats(budget.earlier))
            if self.outcome == IMPROVED:
                break
            if self.outcome == BUSY and perf_counter() >= budget.deadline:
                break
            if self.outcome == PAUSED:
                if budget.spent() or self.seconds >= give_up:
                    break
                if self._should_compile() and not self.run.encoding.compiled:
                    self._compile()
        self._lower_bound = self.lower_bound()

    def _compile(self) -> None:
        encoding = encode(self.problem, self.method.purpose, True)
        if encoding.compiled:
            self.repairs.clear()
            self._start(encoding)
        self._kind = None

    def _slice(self, budget: Budget, last_expansion: int) -> bool:
        """Run one slice; say whether there was memory for it."""
        run, began = self.run, perf_counter()
        try:
            if (self.outcome == FULL or not run.room) and not run.grow(budget.memory):
                self.outcome = FULL
                return False
            self.outcome = PAUSED  # In case Ctrl-C comes before the real one is kept.
            self.outcome = run.advance(last_expansion)
            return True
        except Exception as error:
            failure = error
        finally:
            seconds = perf_counter() - began
            self.seconds += seconds
            if self._kind is not None and not run.encoding.compiled:
                _interpreted_seconds[self._kind] += seconds
        # Out here, what the user's code raises has no error of ours as its context.
        self._repair(failure)
        return True

    def _repair(self, fault: Exception | None) -> None:
        """Start again free of a fault, or, given none, with room for larger costs."""
        self._start(self.run.encoding.repaired(fault))
        self.repairs.append(fault and fault.with_traceback(None))

    def _ran_into_largest_cost(self) -> bool:
        """Say whether the search ended only for pruning what `max_cost` allows."""
        if self.outcome != EXHAUSTED:
            return False
        pruned = self.run.cost(self.run.loop.least_pruned)
        return bool(pruned < math.inf and pruned <= self.max_cost)

    def lower_bound(self) -> Cost:
        """Return a cost that no solution beats, if the heuristic is admissible."""
        run = self.run
        if run.torn or (self.method.purpose.informed and not self.problem.admissible):
            return self._lower_bound
        bound = run.loop.least_cut_off()
        if self.outcome != EXHAUSTED:
            bound = min(bound, run.loop.least_open())
        return max(run.cost(bound), self._lower_bound)

    def trace(self) -> Trace | None:
        """Return what this run has done. A run that starts again records anew."""
        if not self.events:
            return None
        weights = self.method.options.get("weights", (1, 1))
        script = self._transcript or transcript(self.run, weights, self._kept)
        self._transcript = None  # Ctrl-C could leave it half read.
        script.catch_up()
        self._transcript, events = script, script.events.copy()
        trace = Trace(self.method.name, weights, events, script.complete, self.problem)
        if not self.method.purpose.informed and self.method.name != "uniform_cost":
            trace.note = "The heuristic pruned every path, so this search has h = 0."
        return trace

    def stats(self, earlier: Stats) -> Stats:
        """Return the work done, added to that of the `earlier` searches."""
        loop = self.run.loop
        thresholds = loop.thresholds if isinstance(loop, IDAStar) else []
        return Stats(
            algorithm=self.method.name,
            expanded=earlier.expanded + loop.expanded,
            generated=earlier.generated + loop.generated,
            reopened=earlier.reopened + loop.reopened,
            peak_nodes=max(earlier.peak_nodes, loop.most_held()),
            seconds=earlier.seconds + self.seconds,
            compiled=self.run.encoding.compiled,
            thresholds=list(map(self.run.cost, thresholds)),
            lower_bound=max(earlier.lower_bound, self.lower_bound()),
            best_cost=min(earlier.best_cost, self.run.cost(loop.best_cost())),
        )
