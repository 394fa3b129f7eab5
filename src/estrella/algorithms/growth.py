"""IDA* whose thresholds double its work, where the textbook's would barely add to it.

With real costs, raising the threshold to the least f beyond it admits a node or two,
and the search takes quadratic time. Here the threshold may go some way past that f.
A goal is then no longer sure to be cheapest, so branch and bound ends the iteration.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from estrella.algorithms.containers.storage import Storage
from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import BUSY, EXHAUSTED, FOUND, NO_NODE, PAUSED, Node
from estrella.algorithms.recorder import SOLUTION
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State
from estrella.core.primitives import rounding

_MEMORY = Fraction(3, 4)
"""The weight of each iteration against the next. One alone is too erratic a guide."""
_OVERSHOOT, _TRIFLE = 8, 1000
"""An iteration is given up at this many times the last one's work, plus a trifle."""
_NEVER = 1 << 62


class Contour(NamedTuple):
    """How far the next iteration goes. It follows from sums and minima alone.

    >>> contour = Contour(proved=1)
    >>> for _ in range(20):  # On a chain, a threshold admits that many nodes.
    ...     contour = contour.next(contour.threshold, contour.threshold + 1)
    >>> contour.threshold > 100
    True
    """

    proved: Cost
    """The least f that is yet to be searched: the textbook's threshold."""
    slack: Fraction = Fraction(0)
    """How much further to go. It is exact, so that costs may be of any size."""
    last: int = 0
    """The expansions of the last complete iteration."""
    rise: Fraction = Fraction(0)
    """How far the threshold has lately risen, to this one."""
    doublings: float = 0
    """How often the work has lately doubled, to the last complete iteration."""

    @classmethod
    def first(cls, start: Cost, floor: Cost) -> "Contour":
        """Begin at the starts' f, or as if one step had led from there to `floor`."""
        if start < floor < math.inf:
            return cls(floor, last=1, rise=Fraction(floor - start))
        return cls(max(start, floor))

    @property
    def threshold(self) -> Cost:
        if isinstance(self.proved, int):
            return self.proved + math.floor(self.slack)
        return self.proved + self.slack

    @property
    def allowance(self) -> int:
        """The expansions after which the iteration has overshot."""
        leaps = self.threshold > self.proved
        return _OVERSHOOT * self.last + _TRIFLE if leaps else _NEVER

    def next(self, expanded: int, least_pruned: Cost) -> "Contour":
        """Return the contour that follows a complete iteration."""
        if least_pruned == math.inf:
            return Contour(least_pruned)
        growth = max(expanded, 1) / max(self.last or expanded, 1)
        doublings = _MEMORY * self.doublings + math.log2(growth)
        # Work is about exponential in the threshold, so this step should double it.
        wanted = self.rise * Fraction(round(64 / max(doublings, 1)), 64)
        least = Fraction(least_pruned - self.threshold)
        step = max(wanted, least)
        rise = _MEMORY * self.rise + step
        return Contour(least_pruned, step - least, expanded, rise, doublings)

    def retreat(self) -> "Contour":
        """Return the contour to try once this one has overshot: the textbook's."""
        return self._replace(slack=Fraction(0), rise=self.rise / 4)


def below(cost: Cost) -> Cost:
    """Return a threshold that leaves out `cost`, and little that is cheaper."""
    if isinstance(cost, float):
        return min(cost - rounding(cost), math.nextafter(cost, 0))
    return math.nextafter(cost, 0) if cost < 1 << 53 else cost - 1


@dataclass(eq=False, repr=False, init=False)
class Doubling(IDAStar):
    """Returns at each goal and after each iteration, for `steer` to say what is next.

    Only its fields are compiled; its other attributes are for `steer`.
    """

    is_steered: bool
    """Whether `next_bound` is a threshold that `steer` has chosen."""
    cap: Cost
    """No bound need be higher, given the best solution so far."""
    give_up_at: int

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        floor: Cost = 0,
    ) -> None:
        IDAStar.__init__(self, space, storage, starts, max_cost, floor)
        self.is_steered, self.cap, self.give_up_at = False, self.infinity, _NEVER
        self.contour, self.began_at = Contour(self.floor), 0
        self.best: list[Node] = []
        self.as_bound = storage.bound

    search, begin = IDAStar.run, IDAStar.deepen  # Compiled code has no super().

    def run(self, budget: int, room: int) -> int:
        return self.search(min(budget, self.give_up_at), room)

    def deepen(self) -> bool:
        if not self.is_steered:
            return False
        self.is_steered = False
        self.begin()
        self.bound = min(self.bound, self.cap)
        return True

    def steer(self, outcome: int) -> int:
        contour, work = self.contour, self.expanded - self.began_at
        if outcome == FOUND:
            return self.keep_goal()
        if outcome == EXHAUSTED and not len(self.thresholds):
            return self.aim(Contour.first(self.next_bound, self.floor))
        if outcome == EXHAUSTED:
            return self.aim(contour.next(work, self.next_bound))
        if outcome == PAUSED and self.expanded >= self.give_up_at:
            self.stack.clear()
            self.children.clear()
            self.unexpanded = self.batch_start
            return self.aim(contour.retreat())
        return outcome

    def keep_goal(self) -> int:
        """End at the goal if none can be cheaper; or pass over it, to look for one."""
        goal, g = self.goal, self.nodes[self.goal][1]
        if g < self.best_cost():
            self.best = IDAStar.solution(self)
            if self.is_proved():
                return FOUND
            if self.recorder.on:
                self.note(SOLUTION, goal, g)
            self.cap = self.as_bound(max(below(g), self.contour.proved))
            self.bound = min(self.bound, self.cap)
        self.goal, self.unexpanded = NO_NODE, goal
        return BUSY

    def aim(self, contour: Contour) -> int:
        """Set up the next iteration, unless the search is over."""
        self.contour, proved = contour, contour.proved
        if self.is_proved():
            return FOUND
        if proved >= self.ceiling:
            self.least_pruned = min(self.least_pruned, proved)
            return EXHAUSTED
        self.cap = max(self.cap, proved)
        highest = min(self.best_cost(), self.max_cost, below(self.ceiling))
        self.next_bound = max(proved, self.as_bound(min(contour.threshold, highest)))
        self.is_steered, self.began_at = True, self.expanded
        self.give_up_at = min(self.expanded + contour.allowance, _NEVER)
        return BUSY

    def is_proved(self) -> bool:
        proved = self.contour.proved
        return bool(self.best and self.best_cost() <= proved + rounding(proved))

    def incumbent(self) -> list[Node]:
        return self.best

    def best_cost(self) -> Cost:
        return self.best[-1][1] if self.best else self.infinity

    solution = incumbent

    def least_open(self) -> Cost:
        return min(self.contour.proved, self.best_cost())
