"""One loop on one engine, run in slices short enough to stay responsive."""

import math
from collections.abc import Callable
from time import perf_counter
from typing import Any

from estrella.algorithms.containers.storage import Allowance, Storage
from estrella.algorithms.loop import BUSY, PAUSED, Loop
from estrella.algorithms.recorder import NoRecorder, Recorder
from estrella.core.costs import Cost
from estrella.engine.encoding import Encoding
from estrella.engine.lists import Lists

SLICE_SECONDS = 0.005
"""Far below the time in which Ctrl-C must be answered, in case the pace drops."""

_LONGEST_INTERPRETED_SLICE = 256


class Run:
    """A loop, the storage that it grows in, and the function that advances it."""

    def __init__(
        self, encoding: Encoding, make_loop: Callable[..., Loop], recorded: int = 0
    ) -> None:
        self.encoding = encoding
        self.storage: Storage
        if encoding.compiled:
            from estrella.engine.arrays import Arrays  # These import Numba.
            from estrella.engine.jit import kernel

            self.storage = Arrays(encoding)
            self.loop = self._loop(make_loop, recorded)
            self._advance: Any = kernel(type(self.loop).run, self.loop, 0, 0)
            self._stride, self._longest_stride = 64, encoding.longest_slice
        else:
            self.storage = Lists(encoding.largest_cost)
            self.loop = self._loop(make_loop, recorded)
            self._advance = type(self.loop).run
            self._stride, self._longest_stride = 1, _LONGEST_INTERPRETED_SLICE
        self.room = 0
        self.torn = False
        """Whether an exception struck in mid-expansion, so that it cannot go on."""

    def _loop(self, make_loop: Callable[..., Loop], recorded: int) -> Loop:
        storage = self.storage
        loop = make_loop(self.encoding.space, storage, self.encoding.starts)
        self.recorder: Recorder | None = None
        if recorded:
            row = "i1", storage.state, storage.cost, "i4", "i4", *[storage.cost] * 2
            log = storage.log(row, recorded)
            loop.recorder = self.recorder = Recorder(log, recorded)
        return loop

    def advance(self, last_expansion: int) -> int:
        """Run one slice, and return the loop's outcome."""
        loop = self.loop
        budget = min(loop.expanded + self._stride, last_expansion)
        began = perf_counter()
        try:
            outcome: int = self._advance(loop, budget, self.room)
        except BaseException as error:
            # Python sees Ctrl-C only after machine code has returned in good order.
            self.torn = isinstance(error, Exception) or not self.encoding.compiled
            raise
        # A kernel's types are fixed, and IDA* must not take up batches in mid-search.
        full = self.recorder is not None and self.recorder.overflowed
        if full and not self.encoding.compiled and loop.space.batch == 1:
            loop.recorder = NoRecorder()
        if outcome in (PAUSED, BUSY):
            pace = min(SLICE_SECONDS / (perf_counter() - began + 1e-9), 8)
            self._stride = min(int(self._stride * pace) + 1, self._longest_stride)
        self.torn = True  # Ctrl-C may strike in the middle of this.
        outcome, self.torn = loop.steer(outcome), False
        return outcome

    def grow(self, memory: Allowance) -> bool:
        """Make more room, and say whether there is any."""
        try:
            room = self.storage.grow(self.room, memory)
        except MemoryError:
            room = self.room
        if room <= self.room:
            room = self.loop.settle_for(self.room)
        grew, self.room = room > self.room, max(room, self.room)
        return grew

    def cost(self, cost: Cost) -> Cost:
        """Return one of the loop's costs as the user knows it."""
        if cost == self.loop.infinity:
            return math.inf
        return self.encoding.decode_cost(cost)
