"""Answers questions about numbered cells, each by the fastest exact method."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from math import inf
from typing import Any

import numpy as np

from estrella.core.clock import clock
from estrella.core.errors import InputError, LimitError
from estrella.core.result import Result, Stats, Status
from estrella.engine.attempt import no_solution
from estrella.engine.budget import Budget
from estrella.engine.scaling.batch import route_each
from estrella.engine.scaling.crew import in_threads
from estrella.graph.arrays import Array, compiled
from estrella.graph.index import reporting
from estrella.graph.path import Path
from estrella.graph.workspace import Found
from estrella.grid import regions, subgoals
from estrella.grid.index import Index, landmarks
from estrella.grid.jumps import Jumps, space_for
from estrella.grid.rays import Rays
from estrella.grid.regions import Regions
from estrella.grid.steps import brushes
from estrella.grid.terrain import Terrain
from estrella.grid.workspace import NO_LANDMARKS, NOWHERE, Workspace

_LABELLING_SECONDS = 5e-9
"""About what it takes, for each cell, to find the regions again."""
_CELLS_PER_JUMP = 1000
"""A sweep settles about so many cells in the time of a search by jump points."""
_MANY = 1 << 40
"""An index is not asked under a smaller `max_expansions`, as it cannot stop."""


class Finder:
    """A terrain, and all that is worked out from it and kept up to date.

    Threads may search at once, but not while one of them updates.
    """

    def __init__(self, terrain: Terrain) -> None:
        self.terrain, self.regions = terrain, Regions(terrain)
        self.index: Index | None = None
        self._flat = len(terrain.shape) == 2
        self._turns: Rays | None = None
        self._brush: Callable[..., bool] | None = None
        self._lock = threading.Lock()
        self._idle: list[Workspace] = []

    def __reduce__(self) -> Any:
        return Finder, (self.terrain,), {"index": self.index}

    def route(self, start: int, goal: int, budget: Budget | None = None) -> Result:
        """Find the cheapest path between two cells."""
        began, region = clock(), self.regions.of
        if not (self._flat and 0 != region(start) == region(goal)):
            return self._walk(start, [goal], budget)
        work, counted = self._borrow(), budget and budget.expansions_left < _MANY
        found = None if counted else self._look_up(work, start, goal)
        if not found and self.terrain.uniform:
            found = work.jump(self._turns or self._find_turns(), start, goal, budget)
        self._idle.append(work)
        if not found:
            return self._walk(start, [goal], budget)
        return self._result(found, began, budget)

    def _can_jump(self) -> bool:
        return self._flat and self.terrain.uniform

    def _find_turns(self) -> Rays:
        with self._lock:
            self._turns = self._turns or space_for(self.terrain).stops.over(
                self.terrain
            )
        return self._turns

    def _look_up(self, work: Workspace, start: int, goal: int) -> Found | None:
        index = self.index
        if index is None or index.cheaper or "subgoals" not in index.arrays:
            return None
        found = work.cross(index.arrays, start, goal)
        # With no cell cheaper, a best path that has kept its cost is still the best.
        if index.before and found[0] != inf and self._brushes(found[1], index.changed):
            return None
        return found

    def _brushes(self, cells: Array, numbers: Array) -> bool:
        arguments = cells, self.terrain.strides[0], numbers
        self._brush = self._brush or compiled(brushes, *arguments)
        return bool(self._brush(*arguments))

    def search(
        self,
        start: int,
        goals: list[int],
        budget: Budget,
        barred: Array,
        cut_corners: bool = True,
    ) -> Result:
        """Find the cheapest path to any of `goals` that keeps off the `barred`."""
        self.require_free(start)
        usual_moves = cut_corners or not self.terrain.cut_corners
        if self._can_jump() and len(goals) == 1 and usual_moves:
            result = self.route(start, goals[0], budget)
            path = np.asarray(result.path)
            if not (result and len(barred) and self._brushes(path, barred)):
                return result
        return self._walk(start, goals, budget, barred, cut_corners)

    def _walk(
        self,
        start: int,
        goals: list[int],
        budget: Budget | None,
        barred: Array = NOWHERE,
        cut_corners: bool = True,
    ) -> Result:
        began = clock()
        self.require_free(start)
        if reason := self.obstacle(start, goals, barred):
            stats = Stats("regions", lower_bound=inf)
            return Result(Status.NO_SOLUTION, stats, reason, lower_bound=inf)
        goals = self._hopeful(start, goals)
        landmarks = self.index.landmarks(goals) if self.index else NO_LANDMARKS
        with self._workspace() as work:
            found = work.walk(start, goals, landmarks, barred, cut_corners, budget)
        return self._result(found, began, budget)

    def approach(
        self,
        start: int,
        goals: list[int],
        budget: Budget,
        barred: Array,
        cut_corners: bool = True,
    ) -> Result:
        """Route to the cheapest of the reachable cells nearest to the one goal."""
        self.require_free(start)
        rules, [goal] = (budget, barred, cut_corners), goals
        goals = self.regions.around(start, goal, barred).tolist()
        result = self.search(start, goals, *rules)
        if result.status is not Status.NO_SOLUTION:
            return result
        # The region holds more than can be reached, so see what can.
        try:
            with self._workspace() as work, work.sweep([start], False, *rules) as g:
                reached = work.tree.reached[: work.tree.count]
                reached = reached[g[reached] <= budget.max_cost]
        except LimitError as error:
            return Result(Status.STOPPED, result.stats, str(error))
        goals = regions.nearest(self.terrain, reached, goal)[0].tolist()
        return self._walk(start, goals, *rules)

    def require_free(self, start: int) -> None:
        if self.terrain.is_wall(start):
            raise InputError(self.terrain.why_wall(start, "start"))

    def obstacle(self, start: int, goals: list[int], barred: Array = NOWHERE) -> str:
        """Say why no goal can be reached, if that is known without a search."""
        terrain = self.terrain
        if terrain.is_wall(start):
            return terrain.why_wall(start, "start")
        if goals and all(map(terrain.is_wall, goals)):
            several = "Every goal is on a wall."
            return several if goals[1:] else terrain.why_wall(goals[0], "goal")
        if not (hopeful := self._hopeful(start, goals)):
            return no_solution(inf)
        if len(barred) and set(hopeful) <= set(barred.tolist()):
            return f"avoid= blocks the goal {terrain.cell(hopeful[0])}."
        return ""

    def _hopeful(self, start: int, goals: list[int]) -> list[int]:
        home, region = self.regions.of(start), self.regions.of
        return [goal for goal in goals if region(goal) == home]

    def _result(self, found: Found, began: float, budget: Budget | None) -> Result:
        cost, cells, stats = found
        stats.seconds = clock() - began
        if cost is not None and cost < inf and not (budget and cost > budget.max_cost):
            stats.lower_bound = cost
            path: Any = Path(cells, np.asarray)
            actions: Any = Path(cells, _unnamed)
            return Result(Status.SOLVED, stats, "", path, actions, cost, True, cost)
        if budget and cost is None:
            bound = stats.lower_bound
            return Result(Status.STOPPED, stats, budget.spent(), lower_bound=bound)
        stats.lower_bound = bound = budget.max_cost if budget else inf
        if bound == inf:
            self._note_waste(stats.seconds)
        return Result(Status.NO_SOLUTION, stats, no_solution(bound), lower_bound=bound)

    def _note_waste(self, seconds: float) -> None:
        """Find the regions again, once hopeless searches have cost as much."""
        known = self.regions
        known.wasted_seconds += seconds
        due = known.wasted_seconds > _LABELLING_SECONDS * len(known.labels)
        if due and known.version != self.terrain.version:
            self.regions = Regions(self.terrain)

    def distances(self, ends: list[int], backward: bool, budget: Budget) -> Array:
        """Return each cell's cost from the nearest of `ends`, or to it."""
        terrain = self.terrain
        ends = [end for end in ends if not terrain.is_wall(end)]
        with self._workspace() as work, work.sweep(ends, backward, budget) as g:
            costs = g.reshape(terrain.padded.shape)[terrain.inner]
            return np.where(costs <= budget.max_cost, costs, inf)

    def matrix(self, starts: list[int], goals: list[int], workers: int) -> Array:
        """Return the cost from each of `starts` to each of `goals`."""
        for start in starts:
            self.require_free(start)
        totals = np.full((len(starts), len(goals)), inf)
        routes_per_sweep = self._can_jump() * self.terrain.flat.size // _CELLS_PER_JUMP
        if max(totals.shape) <= 1 + routes_per_sweep:
            pairs = list(itertools.product(starts, goals))
            routes = route_each(self._priced, pairs, {"workers": workers})
            return np.reshape([route.cost for route in routes], totals.shape)
        backward = len(goals) < len(starts)
        fewer, more = (goals, starts) if backward else (starts, goals)
        rows = totals.T if backward else totals

        def fill(row: int) -> None:
            wanted = np.array(self._hopeful(fewer[row], more), "i8")
            with (
                self._workspace() as work,
                work.sweep([fewer[row]], backward, wanted=wanted) as g,
            ):
                rows[row] = g[more]

        free = [row for row, end in enumerate(fewer) if not self.terrain.is_wall(end)]
        in_threads(fill, free, workers)
        return totals

    def _priced(self, start: int, goal: int) -> Result:
        """Route without keeping the path, of which a matrix would hold too many."""
        result = self.route(start, goal)
        return Result(result.status, result.stats, cost=result.cost)

    def prepare(self, progress: bool | Callable[[Stats], object]) -> None:
        """Build the index, unless it is up to date."""
        with reporting(progress) as report:
            if self.regions.version != self.terrain.version:
                self.regions = Regions(self.terrain)
            if self.index is None or self.index.before:
                octile = self._can_jump() and space_for(self.terrain) is Jumps
                arrays = subgoals.build(self.terrain, report) if octile else None
                arrays = arrays or landmarks(self.terrain, self.regions, report)
                self.index, self._idle = Index(arrays), []  # They hold the old index.

    def update(self, costs: dict[int, float]) -> None:
        changes = self.terrain.assign(costs)
        self.regions.note(changes)
        if self.index:
            self.index.note(changes)
        doors = [number for number, old, new in changes if inf in (old, new)]
        if self._turns and doors:
            self._turns.note(self.terrain, doors)

    def _borrow(self) -> Workspace:
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace(self.terrain)

    @contextlib.contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        """Lend a workspace. One that an exception may have torn is not taken back."""
        work = self._borrow()
        yield work
        self._idle.append(work)


def _unnamed(cells: Array) -> Array:
    return np.full(len(cells) - 1, None)
