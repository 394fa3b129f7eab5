"""A grid's problem, with points for its cells."""

from collections.abc import Callable, Sequence

import numpy as np

from estrella.core.costs import State, Step
from estrella.core.problem import Heuristic, no_goal
from estrella.core.result import Result
from estrella.core.views import Map
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import Encoding, Purpose
from estrella.engine.interpreted import Interpreted
from estrella.engine.plans import general_plan
from estrella.graph.path import Path
from estrella.grid.robot.floor import Floor
from estrella.grid.robot.frame import Frame, Point
from estrella.grid.view import floor_view


class RobotProblem(Domain):
    """Its states are cells' centres. `explain` says why there is no route."""

    def __init__(
        self,
        cells: Domain,
        floor: Floor,
        explain: Callable[[], str],
        heuristic: Heuristic | None = None,
        admissible: bool = True,
    ) -> None:
        self._cells, self._explain = cells, explain
        self._floor, self._frame = floor, floor.frame
        self.own_heuristic = heuristic is not None
        self.compiles_as = None if self.own_heuristic else cells.compiles_as
        self.lean = 0 if self.own_heuristic else cells.lean
        super().__init__(
            self._frame.centre(cells.start),
            self._steps,
            is_goal=no_goal if cells.is_goal is no_goal else self._is_goal,
            heuristic=self._estimate if heuristic is None else heuristic,
            admissible=admissible,
        )

    def _steps(self, point: Point) -> list[Step]:
        steps = self._cells.successors(self._frame.cell(point))
        return [(self._frame.centre(cell), cost) for cell, cost in steps]

    def _is_goal(self, point: Point) -> bool:
        return self._cells.is_goal(self._frame.cell(point))

    def _estimate(self, point: Point) -> float:
        return float(self._cells.heuristic(self._frame.cell(point)))

    def identity(self) -> object:
        return "floor", self._cells, self._frame.resolution, self._frame.origin

    def version(self) -> int:
        return self._cells.version()

    def view(self, states: Sequence[Point]) -> Map:
        return floor_view(self._floor, states)

    def obstacle(self) -> str:
        return self._cells.obstacle() and self._explain()

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        if compiled:
            return _Centres(self._cells.encode(purpose, compiled), self._frame)
        return Interpreted(self, purpose)

    def plan(self, budget: Budget, optimal: bool, table_limit: int | None) -> Result:
        if self.own_heuristic or self.obstacle():
            return general_plan(self, budget, optimal)
        return in_metres(self._cells.plan(budget, optimal, table_limit), self._frame)

    def finish(self, result: Result) -> Result:
        if result and isinstance(result.path, list):
            result.path = Path(np.array(result.path), np.asarray)  # type: ignore[assignment]
        return result


def in_metres(result: Result, frame: Frame) -> Result:
    """Turn the cells of a result's path into their centres."""
    if result:
        result.path = Path(np.asarray(result.path), frame.centres)  # type: ignore[assignment]
    return result


class _Centres(Encoding):
    def __init__(self, cells: Encoding, frame: Frame) -> None:
        super().__init__(cells.space, cells.starts, True, float)
        self._cells, self._frame = cells, frame

    def decode(self, state: State) -> State:
        return self._frame.centre(self._cells.decode(state))
