"""A route across a grid, as a problem for any algorithm."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step
from estrella.core.primitives import ROUNDING
from estrella.core.problem import Heuristic, no_goal
from estrella.core.result import Result
from estrella.core.views import Map
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import Encoding, Purpose
from estrella.engine.interpreted import Interpreted
from estrella.engine.plans import general_plan
from estrella.graph.path import Path
from estrella.grid.finder import Finder
from estrella.grid.steps import Box, is_among
from estrella.grid.terrain import Cell, Terrain
from estrella.grid.view import grid_view

_DEAREST_TO_LEAN = 1000
"""With cells this cheap, the lean on the longest path is under a unit of cost."""


@dataclass(slots=True, eq=False, repr=False)
class CellSpace(Space):
    """A state is a cell's number, alone in a tuple."""

    costs: Any
    moves: Any
    box: Box
    goals: Any
    barred: Any
    """In order, as the goals are."""
    branching: int

    def expand(self, state: State) -> Iterator[Step]:
        node, free = state[0], 0
        for k in range(len(self.moves)):  # The moves that one needs come before it.
            offset, length, needs = self.moves.item(k)
            cost = self.costs.item(node + offset)
            if cost < inf and not is_among(self.barred, node + offset):
                free |= 1 << k
            if free & needs == needs:
                yield (node + offset,), length * cost

    def is_goal(self, state: State) -> bool:
        return is_among(self.goals, state[0])

    def estimate(self, state: State) -> Cost:
        return self.box.estimate(state[0])


class GridProblem(Domain):
    """Its states are cells. It sees the grid's updates."""

    def __init__(
        self,
        finder: Finder,
        start: int,
        goals: list[int] | None,
        barred: Any,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
    ) -> None:
        self._finder, self._terrain = finder, finder.terrain
        self._start, self._goals, self._barred = start, goals or [], barred
        self._plain, self._aimed_at = self._space(Purpose.PLAIN), self.version()
        self.own_heuristic = heuristic is not None
        self.compiles_as = None if self.own_heuristic else CellSpace
        leans = self._terrain.diagonal and self._terrain.least <= _DEAREST_TO_LEAN
        self.lean = ROUNDING / 2 if leans and not self.own_heuristic else 0
        super().__init__(
            self._terrain.cell(start),
            self._steps,
            goals=None if goals is None else map(self._terrain.cell, goals),
            heuristic=self._estimate if heuristic is None else heuristic,
            admissible=admissible,
        )

    def _space(self, purpose: Purpose) -> CellSpace:
        terrain = self._terrain
        moves, box = terrain.moves(terrain.cut_corners), Box.on(terrain)
        goals = [] if purpose is Purpose.EXPLORE else sorted(self._goals)
        box.aim(goals if purpose.informed else [], terrain.least)
        ends = np.array(goals, "i8"), self._barred
        return CellSpace(terrain.flat, moves, box, *ends, len(moves))

    def _steps(self, cell: Cell) -> list[Step]:
        terrain = self._terrain
        steps = self._plain.expand((terrain.number(cell),))
        return [(terrain.cell(state[0]), cost) for state, cost in steps]

    def _estimate(self, cell: Cell) -> Cost:
        if self._aimed_at != self.version():  # The cheapest cell may be cheaper now.
            self._plain, self._aimed_at = self._space(Purpose.PLAIN), self.version()
        return self._plain.box.estimate(self._terrain.number(cell))

    def __reduce__(self) -> Any:
        guide = self.heuristic if self.own_heuristic else None, self.admissible
        goals = None if self.is_goal is no_goal else self._goals
        return GridProblem, (self._finder, self._start, goals, self._barred, *guide)

    def identity(self) -> object:
        return "grid", self._terrain.recipe(), self._start, self._goals, self._barred

    def version(self) -> int:
        return self._terrain.version

    def view(self, states: Sequence[Cell]) -> Map:
        return grid_view(self._terrain.given, states)

    def obstacle(self) -> str:
        return self._finder.obstacle(self._start, self._goals, self._barred)

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        if compiled:
            return _CellEncoding(self._space(purpose), self._start, self._terrain)
        return Interpreted(self, purpose)

    def plan(self, budget: Budget, optimal: bool, table_limit: int | None) -> Result:
        general = self.own_heuristic or budget.memory_limit is not None
        if general or not self._goals or self._terrain.is_wall(self._start):
            return general_plan(self, budget, optimal)
        return self._finder.search(self._start, self._goals, budget, self._barred)

    def finish(self, result: Result) -> Result:
        if result and isinstance(result.path, list):
            result.path = Path(np.array(result.path, "i4"), np.asarray)  # type: ignore[assignment]
        return result


class _CellEncoding(Encoding):
    def __init__(self, space: CellSpace, start: int, terrain: Terrain) -> None:
        super().__init__(space, [(start,)], True, float)
        self._cell = terrain.cell

    def decode(self, state: State) -> State:
        return self._cell(state[0])
