"""One cube's search, which can be paused and taken up again."""

import functools
import math
from time import perf_counter
from typing import TYPE_CHECKING

from estrella.core.result import Stats
from estrella.cube.facelets import is_odd
from estrella.cube.twophase import ladder
from estrella.cube.twophase.spaces import FOLLOWERS, TURNS
from estrella.cube.twophase.tables import SMALL_BYTES, first_turns, translate
from estrella.tables.watch import Watch

if TYPE_CHECKING:
    from estrella.cube.cube import Cube

NAME = "two-phase"

_FIRST_SOUGHT = {"half": 21, "quarter": 30}
"""To seek more would waste time on long second phases. No cube needs as many."""
_ANY_COST = 50
_LONG_SEARCH = 5_000
"""After so many expansions, it is worth asking whether the cube is symmetric."""


class Search:
    """A search that goes on improving its solution, for as long as it is advanced.

    It begins with the best tables within `table_limit` that are in memory, or else
    with the small ones.

    Attributes:
        turns: The best solution so far, as indexes into `TURNS`, or None.
        cost: Its cost, or infinity.
        lower_bound: No solution is cheaper than this.

    Raises:
        OutOfTimeError: The watch ran out while tables were being loaded or built.
    """

    def __init__(
        self,
        cube: "Cube",
        table_limit: int | None,
        watch: Watch,
        max_cost: float = math.inf,
    ) -> None:
        self.turns: list[int] | None = None
        self.cost: float = math.inf
        self.lower_bound = self.expanded = self.generated = self.peak_nodes = 0
        self.seconds = 0.0
        rungs = ladder.rungs(cube.metric, table_limit)
        if not rungs or rungs[-1].tables is None:
            rungs = ladder.rungs(cube.metric, SMALL_BYTES)
        self._rung, self._workspace = rungs[-1], rungs[-1].borrow(watch)
        self._position, self._unit = cube.position, self._workspace.tables.second.unit
        self._max_cost = int(min(max_cost, _ANY_COST))
        self._first_sought = _FIRST_SOUGHT[cube.metric]
        if self._unit == 2:  # Each quarter turn changes the corners' parity.
            odd = int(is_odd(cube.position.corners))
            self._max_cost -= (self._max_cost - odd) % 2
            self._first_sought += odd
        self._fresh, self._depth = True, 0
        self._before = 0, 0
        """What was expanded and generated with other tables."""

    @property
    def finished(self) -> bool:
        """Whether it is proved that no better solution is within `max_cost`."""
        return self.lower_bound >= self.cost or self.lower_bound > self._max_cost

    @functools.cached_property
    def _first_turns(self) -> list[int]:
        return first_turns(self._position)

    def use(self, rung: ladder.Rung, watch: Watch) -> None:
        """Go on with other tables, from the start of the present depth."""
        if rung is not self._rung:
            workspace = rung.borrow(watch)
            self.close()
            self._rung, self._workspace = rung, workspace
            self._fresh, self._before = True, (self.expanded, self.generated)

    def advance(self, expansions: int) -> None:
        """Search on, until it is finished or has expanded so many more nodes."""
        began, workspace = perf_counter(), self._workspace
        if self._fresh:
            workspace.readings[:] = workspace.tables.reader.read(self._position).ravel()
        is_long = self.expanded >= _LONG_SEARCH
        workspace.first_turns[:] = self._first_turns if is_long else FOLLOWERS[-1]
        most = int(min(self._max_cost, self.cost - self._unit))
        budget = self.expanded - self._before[0] + expansions
        sought = min(most, self._first_sought)
        workspace.run(workspace.pinned, budget, self._fresh, self._depth, sought, most)
        self._fresh = False
        cost, self._depth, bound, expanded, generated, peak = workspace.report.tolist()
        if 0 <= cost < self.cost:
            trail = workspace.turns.tobytes()
            end = next(i for i, turn in enumerate(trail) if turn >= TURNS)
            self.cost, self.turns = cost, translate(trail[:end], trail[end] - TURNS)
        self.lower_bound = max(self.lower_bound, bound)
        self.expanded = self._before[0] + expanded
        self.generated = self._before[1] + generated
        self.peak_nodes = max(self.peak_nodes, peak)
        self.seconds += perf_counter() - began

    def close(self) -> None:
        """Give the workspace to later searches. This one cannot go on."""
        self._rung.idle.append(self._workspace)
        del self._workspace

    def stats(self, earlier: Stats) -> Stats:
        """Return the work done, added to that of the `earlier` searches."""
        return Stats(
            NAME,
            expanded=earlier.expanded + self.expanded,
            generated=earlier.generated + self.generated,
            peak_nodes=max(earlier.peak_nodes, self.peak_nodes),
            seconds=earlier.seconds + self.seconds,
            compiled=True,
            lower_bound=max(earlier.lower_bound, self.lower_bound),
            best_cost=self.cost,
        )
