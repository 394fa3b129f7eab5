"""The tables that a cube can have, weakest first, and what each costs to get."""

import functools
from dataclasses import dataclass

from estrella.cube.optimal import table
from estrella.cube.optimal.table import Design, Table
from estrella.cube.twophase.tables import SMALL_BYTES
from estrella.tables import climb, store
from estrella.tables.watch import Watch

LEAST_LIMIT = 40_000_000
"""A round number of bytes that holds the smallest tables."""

_SHAPES = (1, 1024), (1, 2048), (35, 1024), (35, 2048), (70, 2048)
_BASES = {"half": (7, 7, 8, 8, 8), "quarter": (8, 8, 9, 9, 10)}
"""Each is the highest that leaves a good share of the views at `base + 3` or beyond."""
_BUILD_SECONDS_A_BYTE = 15e-9

_loaded: dict[Design, Table] = {}
"""Oldest first."""


@dataclass(frozen=True)
class Rung:
    design: Design

    def seconds(self) -> float:
        """Guess how long `load` would take."""
        if self.design in _loaded:
            return 0.0
        is_stored = self.design.name in store.stored()
        pace = climb.LOAD_SECONDS_A_BYTE if is_stored else _BUILD_SECONDS_A_BYTE
        return self.design.size * pace


def rungs(metric: str, limit: int | None) -> list[Rung]:
    """Return the rungs whose tables fit in `limit` bytes and in this machine."""
    room = climb.room(limit) - SMALL_BYTES  # The two-phase search runs alongside.
    return [rung for rung in _ladder(metric) if rung.design.size <= room]


@functools.cache
def _ladder(metric: str) -> list[Rung]:
    bases = zip(_SHAPES, _BASES[metric], strict=True)
    return [Rung(Design(*shape, metric, base)) for shape, base in bases]


def load(design: Design, watch: Watch) -> Table:
    """Return a table. Older ones are forgotten, to keep within the default limit."""
    if found := _loaded.get(design):
        return found
    with watch.turn():
        if design not in _loaded:
            climb.make_room(_loaded, design.size, lambda old: old.size)
            _loaded[design] = table.load(design, watch)
        return _loaded[design]
