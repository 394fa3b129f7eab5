"""Anytime repairing A*."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.best_first import BestFirst
from estrella.algorithms.containers.storage import Storage
from estrella.algorithms.loop import (
    BUSY,
    EXHAUSTED,
    FOUND,
    IMPROVED,
    NO_NODE,
    PAUSED,
    Node,
)
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State
from estrella.core.primitives import rounding

_MOST_WEIGHT, _LEAST_WEIGHT = 128, 1.1
_LEAST_STRETCH = 64
_PROVING_SHARE = 4
"""After each goal, the work so far is divided by this for a spell of plain A*."""
_NEVER = 1 << 62
_SEARCH, _DRAIN, _REFILL = range(3)


@dataclass(slots=True, eq=False, repr=False, init=False)
class Repairing(BestFirst):
    """Weighted A* that lowers its weight at each goal, and goes on with its nodes.

    The best goal stays open, and whatever cannot beat it is pruned. It is proved
    cheapest when no other f is less. Until there is a goal, the weight rises instead.
    Between weights, a spell of plain A* raises the lower bound, by expansions that the
    proof would need anyway.
    """

    stage: int
    """Between two weights, the frontier is drained into `waiting`, and refilled."""
    waiting: list[int]
    """While searching: the nodes to expand again, for a gain that was put off."""
    first_new: int
    """The first node that was made under this weight."""
    least_f: Cost
    proved: Cost
    """The least f that was open at the last refill."""
    hurry_at: int
    """The expansion at which the weight rises."""
    last_weight: Cost
    """The one that found the best goal."""
    patience: int
    eager: bool
    has_news: bool

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        weights: tuple[Cost, Cost],
        patience: int,
        eager: bool,
    ) -> None:
        BestFirst.__init__(self, space, storage, starts, max_cost, weights)
        self.stage, self.waiting = _SEARCH, storage.vector("i4")
        self.least_f = self.proved = self.zero
        self.first_new = self.hurry_at = 0
        self.last_weight = self.h_weight
        self.patience, self.eager, self.has_news = patience, eager, False

    search, gains = BestFirst.run, BestFirst.reopens  # Compiled code has no super().

    def run(self, budget: int, room: int) -> int:
        if self.stage == _SEARCH:
            return self.search(min(budget, self.hurry_at), room)
        for _ in range(max(budget - self.expanded, _LEAST_STRETCH)):
            if self.stage == _DRAIN:
                self.drain_one()
            elif len(self.waiting):
                self.refill(self.waiting.pop())
            else:
                self.stage, self.proved = _SEARCH, max(self.proved, self.least_f)
                break
        return BUSY

    def reopens(self, node: int, g: Cost, parent: int) -> bool:
        """Reopen a state once for each weight above 1: more could take very long."""
        if node < self.first_new or self.h_weight == self.g_weight:
            return self.gains(node, g, parent)
        waiting = self.waiting
        if len(waiting) == 0 or waiting[len(waiting) - 1] != parent:
            waiting.append(parent)
        return False

    def drain_one(self) -> None:
        if self.taken == len(self.arrivals):
            self.stage = _REFILL
            return
        node = self.frontier.pop()[2]
        self.taken += 1
        if not self.closed[node]:
            self.waiting.append(node)

    def refill(self, node: int) -> None:
        state, g = self.arrivals[node][0], self.g[node]
        h = self.space.estimate(state)
        is_latest = self.reached.get(state, NO_NODE) == node
        if is_latest and (node == self.goal or not self.prunes(g, g + h)):
            self.frontier.push((self.g_weight * g + self.h_weight * h, -g, node))
            self.closed[node] = False
            self.taken -= 1
            self.least_f = min(self.least_f, g + h)

    def steer(self, outcome: int) -> int:
        weight, best = self.h_weight, self.best_cost()
        if outcome == FOUND and weight != 1:
            self.has_news, self.last_weight = best < self.ceiling, weight
            self.ceiling = min(self.ceiling, best - rounding(best))
            spell = self.expanded // _PROVING_SHARE + 1
            return self.reweigh(1, self.expanded + spell if best < 1 << 53 else _NEVER)
        if outcome == EXHAUSTED and len(self.waiting):
            return self.reweigh(1)
        if outcome == PAUSED and self.expanded >= self.hurry_at:
            return self.hurry() if self.goal == NO_NODE else self.improve()
        if self.goal != NO_NODE and self.stage == _SEARCH:
            if outcome == EXHAUSTED or self.proved >= self.ceiling:
                return FOUND
            if self.has_news and self.eager:
                self.has_news = False
                return IMPROVED
        return outcome

    def hurry(self) -> int:
        """Double the weight. Before any expansion, this only finds the starts' f."""
        weight = self.h_weight * (2 if self.expanded else 1)
        later = max(2 * self.expanded, self.patience)
        return self.reweigh(weight, later if weight < _MOST_WEIGHT else _NEVER)

    def improve(self) -> int:
        """End a spell of plain A*, to look for a cheaper goal, unless it is as good."""
        best, weight, proved = self.best_cost(), self.last_weight, self.least_open()
        # A weight above what is already proved would find nothing new.
        halfway = (1 + (best / proved if best < proved * weight else weight)) / 2
        self.proved, self.hurry_at = proved, _NEVER
        return self.reweigh(halfway) if halfway >= _LEAST_WEIGHT else PAUSED

    def reweigh(self, weight: Cost, until: int = _NEVER) -> int:
        recorder: Any = self.recorder
        if recorder.on and weight != self.h_weight:  # A trace has but one weight.
            recorder.limit = len(recorder.events)
        self.h_weight, self.hurry_at = weight * self.g_weight, until
        self.priority = 0 * self.g_weight
        self.stage, self.least_f = _DRAIN, self.infinity
        self.first_new = len(self.arrivals)
        return BUSY

    def incumbent(self) -> list[Node]:
        return self.solution()

    def best_cost(self) -> Cost:
        return self.infinity if self.goal == NO_NODE else self.g[self.goal]

    def least_open(self) -> Cost:
        f = self.priority if self.h_weight == 1 else self.zero
        # Compiled priorities are floats even if costs are not.
        return max(self.proved, int(f) if isinstance(self.infinity, int) else f)
