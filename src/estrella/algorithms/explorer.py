"""Best-first search that goes on past goals, and keeps every step that it sees."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.best_first import BestFirst
from estrella.algorithms.containers.storage import Storage
from estrella.algorithms.loop import FULL, NO_NODE, PAUSED
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step
from estrella.core.primitives import rounding

_STEPS_PER_NODE = 4
_READERS_SHARE = "V200"
"""The bytes a node that are left unused, for the arrays of whoever reads the graph."""


@dataclass(slots=True, eq=False, repr=False)
class Endless(Space):
    """A space in which no goal ends the search. Unless `guided`, nor does any h."""

    real: Space
    guided: bool
    zero: Cost
    sound: bool
    branching: int

    def is_goal(self, state: State) -> bool:
        return False

    def estimate(self, state: State) -> Cost:
        return self.real.estimate(state) if self.guided else self.zero


@dataclass(slots=True, eq=False, repr=False)
class Surveyor(Space):
    """Expands nodes for the loop, and notes the steps once they have led to nodes."""

    expander: Space
    reached: dict[State, int]
    pending: list[Step]
    """The steps of the last expansion."""
    expansions: list[int]
    """The nodes that were expanded, in order."""
    degrees: list[int]
    """How many steps each of them has."""
    heads: list[int]
    """The node that each step leads to, or NO_NODE if it was pruned."""
    costs: list[Cost]

    def expand(self, state: State) -> list[Step]:
        self.note_steps()
        self.pending.extend(self.expander.expand(state))
        self.expansions.append(self.reached.get(state, NO_NODE))
        self.degrees.append(len(self.pending))
        return self.pending

    def note_steps(self) -> None:
        for step in self.pending:
            self.heads.append(self.reached.get(step[0], NO_NODE))
            self.costs.append(step[1])
        self.pending.clear()


@dataclass(slots=True, eq=False, repr=False, init=False)
class Explorer(BestFirst):
    """Expands every node within `max_cost`: by g, or if `guided` by g + h."""

    space: Endless
    expander: Surveyor
    h: list[Cost]
    at_goal: list[bool]
    latest: list[int]
    """The cheapest node of each node's state, once `identify` has run."""

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        guided: bool,
    ) -> None:
        BestFirst.__init__(self, space, storage, starts, max_cost)
        self.space = Endless(space, guided, self.zero, space.sound, space.branching)
        self.expander = Surveyor(
            self.expander,
            self.reached,
            storage.buffer(storage.step),
            storage.vector("i4"),
            storage.vector("i4"),
            storage.vector("i4", _STEPS_PER_NODE),
            storage.vector(storage.cost, _STEPS_PER_NODE),
        )
        self.h, self.at_goal = storage.vector(storage.cost), storage.vector("?")
        self.latest = storage.vector("i4")
        storage.vector(_READERS_SHARE)

    search = BestFirst.run  # Compiled code has no super().

    def run(self, budget: int, room: int) -> int:
        while True:
            spare = room * _STEPS_PER_NODE - len(self.expander.heads)
            if spare <= 0:
                return FULL
            surely_fit = self.expanded + spare // self.space.branching + 1
            outcome = self.search(min(budget, surely_fit), room)
            self.expander.note_steps()
            self.assess_new_nodes()
            if outcome != PAUSED or self.expanded >= budget:
                return outcome

    def noise(self, g: Cost) -> Cost:
        return rounding(g)  # It takes no goal, so `max_cost` need not be met exactly.

    def assess_new_nodes(self) -> None:
        real: Any = self.space.real
        for node in range(len(self.h), len(self.arrivals)):
            state = self.arrivals[node][0]
            self.h.append(real.estimate(state))
            self.at_goal.append(bool(real.is_goal(state)))

    def identify(self) -> None:
        self.latest.clear()
        for step in self.arrivals:
            self.latest.append(self.reached.get(step[0], NO_NODE))
