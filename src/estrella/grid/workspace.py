"""The arrays that one search of a grid works in, and the running of it in slices."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from math import inf
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from estrella.algorithms.containers.buckets import Buckets
from estrella.algorithms.dense import BARRED, MOST_CHILDREN, Dense, Tree
from estrella.core.errors import LimitError
from estrella.core.primitives import ROUNDING
from estrella.core.result import Stats
from estrella.engine.budget import Budget
from estrella.graph.arrays import Array, compiled
from estrella.graph.workspace import Found, above
from estrella.grid.jumps import Jumps, Turns, dash
from estrella.grid.steps import Box, Landmarks, Steps
from estrella.grid.subgoals import Crossing
from estrella.grid.terrain import Terrain

NOWHERE = np.empty(0, "i8")
NO_LANDMARKS = Landmarks(np.empty(0, "f4"), np.empty(0))

_JUMPS = "jump points"
_SLICE = 1 << 14
_BUCKETS_A_STEP = 64

_Runner: TypeAlias = tuple[Dense, Callable[..., Any]]


class Workspace:
    """Serves one search at a time, so that a short one allocates only its path."""

    def __init__(self, terrain: Terrain) -> None:
        self.terrain, size = terrain, terrain.flat.size
        self.cells = np.empty((size, terrain.padded.ndim), "<i4")
        """A path is written so that it ends at the last row."""
        self.kept: dict[object, Any] = {}
        """What each method sets up once."""

    @cached_property
    def tree(self) -> Tree:
        return Tree.for_nodes(self.terrain.flat.size)

    def cross(self, arrays: dict[str, Array], start: int, goal: int) -> Found:
        """Ask an index of subgoals. It must be the same one each time."""
        run, crossing, unit = self.kept.get(Crossing) or self._crossing(arrays)
        cost, length, expanded, generated, reached = run(crossing, start, goal)
        stats = Stats("subgoals", expanded, generated, 0, reached, 0.0, True, [])
        return cost * unit, self.cells[-length:].copy(), stats

    def _crossing(self, arrays: dict[str, Array]) -> Any:
        from estrella.engine.jit import Pinned

        crossing = Pinned(Crossing.over(arrays, self.terrain.padded.shape, self._words))
        run = compiled(Crossing.run, crossing, 0, 0)
        self.kept[Crossing] = run, crossing, arrays["unit"].item()
        return self.kept[Crossing]

    @property
    def _words(self) -> Array:
        """The path of a flat grid, with each cell as one word."""
        return self.cells.view("<i8").ravel()

    def jump(self, rays: Turns, start: int, goal: int, budget: Budget | None) -> Found:
        """Search a uniform grid by jump points. The rays must be the same each time."""
        unit = self.terrain.least
        if not budget:
            run, pinned = self.kept.get(dash) or self._dasher(rays)
            cost, (done, expanded, generated, reached, length) = run(
                pinned, start, goal, unit
            )
            if done:
                stats = Stats(_JUMPS, expanded, generated, 0, reached, 0.0, True, [])
                return cost, self.cells[-length or len(self.cells) :].copy(), stats
        if Jumps not in self.kept:
            self.kept[Jumps] = self._runner(Jumps(rays, self._words))
        search, run = self.kept[Jumps]
        search.starts[0] = start
        search.space.aim(start, goal, unit)
        return self._route(_JUMPS, search, run, budget)

    def _dasher(self, rays: Turns) -> Any:
        from estrella.engine.jit import Pinned

        search = Pinned(self._search(Jumps(rays, self._words)))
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
        search, run = self._stepper([start], goals, cut_corners, backward=False)
        search.space.landmarks = landmarks
        self.tree.g[barred] = BARRED
        found = self._route("astar", search, run, budget)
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
        search, run = self._stepper(starts, [], cut_corners, backward)
        g, stats = self.tree.g, Stats("distances", compiled=True)
        g[barred] = BARRED
        search.bound, begin = above(budget and budget.max_cost), True
        while self._slice(search, run, begin, stats, budget) is None:
            begin = False
            if budget and budget.spent():
                raise LimitError(budget.spent())
            if wanted is not None and g[wanted].max(initial=0) < stats.lower_bound:
                break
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

    def _route(
        self, name: str, search: Dense, run: Callable[..., Any], budget: Budget | None
    ) -> Found:
        stats = Stats(name, 0, 0, 0, 0, 0.0, True)
        search.bound = above(budget.max_cost) if budget else inf
        length = self._slice(search, run, True, stats, budget)
        while length is None and not (budget and budget.spent()):
            length = self._slice(search, run, False, stats, budget)
        if length:
            return search.cost, self.cells[-length:].copy(), stats
        self._clear()
        return None if length is None else inf, NOWHERE, stats

    def _slice(
        self,
        search: Dense,
        run: Callable[..., Any],
        begin: bool,
        stats: Stats,
        budget: Budget | None,
    ) -> int | None:
        """Search for a while. Return the path's length, or None if it is not done."""
        most = min(_SLICE, budget.expansions_left) if budget else _SLICE
        if begin and budget:
            self._began = perf_counter()
        done, expanded, generated, stats.peak_nodes, length = run(search, begin, most)
        stats.expanded += expanded
        stats.generated += generated
        if budget:
            budget.expansions_left -= expanded
            budget.report(lambda: replace(stats, seconds=perf_counter() - self._began))
        if done:
            return length  # type: ignore[no-any-return]
        frontier = search.frontier
        frontier.reserve(2 * MOST_CHILDREN)
        floor = frontier.current / frontier.rate * (1 - ROUNDING)
        stats.lower_bound = min(floor, search.bound)
        return None

    def _clear(self) -> None:
        compiled(Tree.clear, self.tree)(self.tree)
