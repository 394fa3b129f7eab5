"""Recorders: what a loop tells its events to."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from estrella.core.costs import Cost, State

Row: TypeAlias = tuple[int, State, Cost, int, int, Cost, Cost]
"""An event: its kind, a state, its g, its parent's number and its own, h and f."""

# What may become of a successor.
GENERATE = 0
IMPROVE = 1
"""It takes the place of a dearer node that was open."""
REOPEN = 2
"""It takes the place of a dearer node that was closed."""
REPEAT = 3
"""A node of the same state is as good, so its h was never asked for."""
PRUNE = 4

# What may happen to a node.
EXPAND = 5
RESUME = 6
"""SMA* takes it again, for another successor."""
DROP = 7
MOVE = 8
"""SMA* gives it another parent, by an equal path."""
REMEMBER = 9
"""f is the least among its dropped successors."""
BACK_UP = 10
"""The same, for a node that has generated every successor."""
THRESHOLD = 11
"""IDA* begins again, within f."""
GOAL = 12
"""This is read from the loop's `goal`, not recorded."""
SOLUTION = 13
"""A goal that is the best so far; the search goes on for a cheaper one."""


@dataclass(slots=True, eq=False, repr=False)
class NoRecorder:
    """Loops test `on` before each event, so compiled, their recording is not there."""

    on = False

    def record(self, event: Row) -> None:
        pass


@dataclass(slots=True, eq=False, repr=False)
class Recorder(NoRecorder):
    """Keeps the first `limit` events."""

    events: Any
    limit: int
    overflowed: bool = False

    on = True

    def record(self, event: Row) -> None:
        if len(self.events) < self.limit:
            self.events.append(event)
        else:
            self.overflowed = True
