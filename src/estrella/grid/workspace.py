"""The arrays that one search of a grid works in, and the running of it in slices."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import Any, TypeAlias

import numpy as np

from estrella.algorithms.containers.buckets import Buckets
from estrella.algorithms.dense import BARRED, MOST_CHILDREN, Dense, Tree
from estrella.algorithms.loop import above
from estrella.core.clock import clock
from estrella.core.errors import LimitError
from estrella.core.halt import heed
from estrella.core.result import Stats
from estrella.engine.budget import Budget
from estrella.graph.arrays import Array, compiled, pinned
from estrella.graph.workspace import Found
from estrella.grid.jumps import Jumps, dash, space_for
from estrella.grid.rays import Rays
from estrella.grid.steps import Box, Landmarks, Steps
from estrella.grid.subgoals import Crossing
from estrella.grid.terrain import Terrain

NOWHERE = np.empty(0, "i8")
NO_LANDMARKS = Landmarks(np.empty(0, "f4"), np.empty(0))

_JUMPS = "jump points"
_SLICE = 1 << 14
_BUCKETS_A_STEP, _FINEST = 64, 1e9

_Runner: TypeAlias = tuple[Dense, Callable[..., Any]]


class Workspace:
    """Serves one search at a time, so that a short one allocates only its path."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain, size = terrain, terrain.flat.size
        self.cells = np.empty((size, terrain.padded.ndim), "<i4")
        """A path is written so that it ends at the last row."""
        self.kept: dict[object, Any] = {}
        """What each method sets up once."""
        self._crossed: dict[str, Array] | None = None

    @cached_property
    def tree(self) -> Tree:
        return Tree.for_nodes(self.terrain.flat.size)

    def cross(self, arrays: dict[str, Array], start: int, goal: int) -> Found:
        """Ask an index of subgoals."""
        if arrays is not self._crossed:
            self._cross_by(arrays)
        run, crossing, unit = self.kept[Crossing]
        cost, length, expanded, generated, reached = run(crossing, start, goal)
        stats = Stats("subgoals", expanded, generated, 0, reached, 0.0, True, [])
        return cost * unit, self._path(length), stats

    def _cross_by(self, arrays: dict[str, Array]) -> None:
        crossing = pinned(Crossing.over(arrays, self.terrain.padded.shape, self._words))
        run = compiled(Crossing.run, crossing, 0, 0)
        self.kept[Crossing] = run, crossing, arrays["unit"].item()
        self._crossed = arrays

    @property
    def _words(self) -> Array:
        """The path of a flat grid, with each cell as one word."""
        return self.cells.view("<i8").ravel()

    def jump(self, rays: Rays, start: int, goal: int, budget: Budget | None) -> Found:
        """Search a uniform grid by jump points. The rays must be the same each time."""
        unit = self.terrain.least
        if not budget:
            run, pinned = self.kept.get(dash) or self._dasher(rays)
            cost, outcome = run(pinned, start, goal, unit)
            done, expanded, generated, reached, length = outcome
            if done:
                stats = Stats(_JUMPS, expanded, generated, 0, reached, 0.0, True, [])
                return cost, self._path(length), stats
        if Jumps not in self.kept:
            self.kept[Jumps] = self._runner(space_for(self.terrain)(rays, self._words))
        search, run = self.kept[Jumps]
        search.starts[0] = start
        search.space.aim(start, goal, unit)
        return self._route(_JUMPS, (search, run), budget)

    def _dasher(self, rays: Rays) -> Any:
        search = pinned(self._search(space_for(self.terrain)(rays, self._words)))
        self.kept[dash] = compiled(dash, search, 0, 0, 0.0), search
        return self.kept[dash]

    def walk(
        self,
        start: int,
        goals: list[int],
        landmarks: Landmarks,
        barred: Array,
        cut_corners: bool,
        budget: Budget | None,
    ) -> Found:
        """Search cell by cell, never entering the `barred`."""
        runner = self._stepper([start], goals, cut_corners, backward=False)
        runner[0].space.landmarks = landmarks
        self.tree.g[barred] = BARRED
        found = self._route("astar", runner, budget)
        self.tree.g[barred] = inf
        return found

    @contextmanager
    def sweep(
        self,
        starts: list[int],
        backward: bool = False,
        budget: Budget | None = None,
        barred: Array = NOWHERE,
        cut_corners: bool = True,
        wanted: Array = None,
    ) -> Iterator[Array]:
        """Lend each cell's cost from `starts`, or to them; or at least the `wanted`."""
        runner = self._stepper(starts, [], cut_corners, backward)
        g, stats = self.tree.g, Stats("distances", compiled=True)
        g[barred] = BARRED

        def enough() -> bool:
            return wanted is not None and g[wanted].max(initial=0) < stats.lower_bound

        if self._proceed(runner, stats, budget, enough) is None and budget:
            raise LimitError(budget.spent())
        g[barred] = inf
        yield g
        self._clear()

    def _stepper(
        self, starts: list[int], goals: list[int], cut_corners: bool, backward: bool
    ) -> _Runner:
        terrain = self.terrain
        key = Steps, cut_corners and terrain.cut_corners
        if key not in self.kept:
            rules = terrain.flat, terrain.moves(key[1]), Box.on(terrain), NO_LANDMARKS
            self.kept[key] = self._runner(Steps(*rules, NOWHERE, self.cells.ravel()))
        search, run = self.kept[key]
        space, search.starts = search.space, np.array(starts, "i8")
        space.goals, space.backward = np.array(sorted(goals), "i8"), backward
        space.landmarks = NO_LANDMARKS
        space.box.aim(goals, terrain.least)
        search.frontier.reserve(len(starts) + 2 * MOST_CHILDREN)
        return search, run

    def _search(self, space: object) -> Dense:
        frontier = Buckets.empty(_BUCKETS_A_STEP / self.terrain.typical)
        frontier.reserve(4 * MOST_CHILDREN)
        return Dense(space, self.tree, frontier, np.zeros(1, "i8"))

    def _runner(self, space: object) -> _Runner:
        search = self._search(space)
        return search, compiled(Dense.run, search, True, 0)

    def _route(self, name: str, runner: _Runner, budget: Budget | None) -> Found:
        stats = Stats(name, 0, 0, 0, 0, 0.0, True)
        if length := self._proceed(runner, stats, budget):
            return runner[0].cost, self._path(length), stats
        self._clear()
        return None if length is None else inf, NOWHERE, stats

    def _proceed(
        self,
        runner: _Runner,
        stats: Stats,
        budget: Budget | None,
        enough: Callable[[], bool] = lambda: False,
    ) -> int | None:
        """Search; return the path's length, 0 for none, or None if a limit struck."""
        (search, run), began, work = runner, clock(), 0
        frontier = search.frontier
        while True:
            if not work:
                search.bound = above(budget.max_cost) if budget else inf
            most = min(_SLICE, budget.expansions_left) if budget else _SLICE
            done, expanded, generated, reached, length = run(search, not work, most)
            work += expanded
            stats.expanded += expanded
            stats.generated += generated
            stats.peak_nodes = reached
            if budget:
                budget.expansions_left -= expanded
                budget.report(lambda: replace(stats, seconds=clock() - began))
            if done:
                return length  # type: ignore[no-any-return]
            stats.lower_bound = min(frontier.floor(), search.bound)
            if budget and budget.spent():
                return None
            heed()
            if enough():
                return 0
            frontier.reserve(2 * MOST_CHILDREN)
            if work > 2.5 * reached and frontier.rate * self.terrain.least < _FINEST:
                # The buckets are too coarse for these costs, so nodes are redone.
                frontier.rate, work = frontier.rate * _BUCKETS_A_STEP, 0
                self._clear()

    def _path(self, length: int) -> Array:
        return self.cells[len(self.cells) - length :].copy()

    def _clear(self) -> None:
        compiled(Tree.clear, self.tree)(self.tree)
