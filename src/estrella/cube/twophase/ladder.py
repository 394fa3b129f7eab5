"""The two sizes of tables, and the workspaces that searches take turns to use."""

import dataclasses
import functools
import math

import numpy as np

from estrella.algorithms.space import Space
from estrella.cube.twophase.phases import LONGEST, READINGS, Phase, TwoPhase
from estrella.cube.twophase.spaces import DIRECTIONS, FOLLOWERS, LAYOUT, TURNS
from estrella.cube.twophase.tables import (
    LARGE,
    LARGE_BYTES,
    SMALL,
    SMALL_BYTES,
    Tables,
    stored_name,
)
from estrella.engine.encoding import Encoding
from estrella.tables import climb, store
from estrella.tables.watch import Watch

_BUILD_SECONDS = 3.0
_FINISHES_AT_ONCE = 8
_LONGEST_FINISH = {1: 10, 2: 16}
"""By the cost of a half turn."""


class Workspace:
    """Serves one search at a time, so that a short one allocates nothing."""

    def __init__(self, tables: Tables) -> None:
        from estrella.engine.jit import Pinned, kernel  # This imports Numba.

        self.tables = tables
        self.readings = np.zeros(DIRECTIONS * READINGS, "i8")
        self.turns, self.report = np.zeros(LONGEST, "u1"), np.zeros(6, "i8")
        followers = np.array(FOLLOWERS)
        self.first_turns = followers[TURNS:]
        search = TwoPhase(
            _phase(dataclasses.replace(tables.first, followers=followers), DIRECTIONS),
            _phase(tables.second, _FINISHES_AT_ONCE),
            tables.handover,
            self.readings,
            np.zeros(_FINISHES_AT_ONCE * LONGEST, "u1"),
            self.turns,
            self.report,
            longest_finish=_LONGEST_FINISH[tables.second.unit],
        )
        self.pinned = Pinned(search)
        self.run = kernel(TwoPhase.run, self.pinned, 0, True, 0, 0, 0)


def _phase(space: Space, starts: int) -> Phase:
    """Return a loop with room for the deepest search."""
    from estrella.engine.arrays import Arrays

    encoding = Encoding(space, [(0,) * len(LAYOUT)] * starts, True, layout=LAYOUT)
    storage = Arrays(encoding)
    phase = Phase(space, storage, encoding.starts, math.inf)
    storage.grow(LONGEST * space.batch * space.branching, lambda used, wanted: wanted)
    return phase


class Rung:
    """The tables of one metric and size."""

    def __init__(self, metric: str, large: bool) -> None:
        self.metric, self.large = metric, large
        self.tables: Tables | None = None
        self.idle: list[Workspace] = []

    def seconds(self) -> float:
        """Guess how much longer it would take to load than the small tables."""
        if self.tables or not self.large:
            return 0.0
        loading = LARGE_BYTES * climb.LOAD_SECONDS_A_BYTE
        return loading if self.was_stored else _BUILD_SECONDS

    @functools.cached_property
    def was_stored(self) -> bool:
        """Whether the tables were on disk when this was first asked."""
        names = LARGE if self.large else SMALL
        return {stored_name(name, self.metric) for name in names} <= set(store.stored())

    def borrow(self, watch: Watch) -> Workspace:
        """Return a workspace, which should go back to `idle` after its search."""
        try:
            return self.idle.pop()
        except IndexError:
            if self.tables is None:
                if not self.large and self.was_stored:
                    # They load in a moment, and without them there is no answer.
                    watch = dataclasses.replace(watch, deadline=math.inf)
                with watch.turn():
                    self.tables = self.tables or Tables(self.metric, self.large, watch)
            return Workspace(self.tables)


def rungs(metric: str, limit: int | None) -> list[Rung]:
    """Return the rungs within `limit` bytes, weakest first."""
    room = climb.room(limit)
    return _ladder(metric)[: (room >= SMALL_BYTES) + (room >= LARGE_BYTES)]


@functools.cache
def _ladder(metric: str) -> list[Rung]:
    return [Rung(metric, large=False), Rung(metric, large=True)]
