"""What a check of a heuristic has found, and how it is put into words."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from estrella.core.costs import Cost, State
from estrella.core.errors import brief
from estrella.core.result import count, show

_STATES_SHOWN = 6
_VERDICTS = {True: "yes, proved", False: "no", None: "not known; no fault was found"}


class Fault(StrEnum):
    """The ways in which a heuristic can be wrong, the plainest first.

    Attributes:
        NAN: h is not a number.
        NONZERO_GOAL: h is above 0 at a goal.
        OVERESTIMATE: h is more than a path to a goal costs.
        DEAD_END: h is infinite, but a path leads to a goal.
        INCONSISTENT: h falls by more than a step costs.
        NEGATIVE: h is below 0, which searches take as 0.
    """

    NAN = "nan"
    NONZERO_GOAL = "nonzero_goal"
    OVERESTIMATE = "overestimate"
    DEAD_END = "dead_end"
    INCONSISTENT = "inconsistent"
    NEGATIVE = "negative"


_HEADINGS = {
    Fault.NAN: "Estimates that are not numbers",
    Fault.NONZERO_GOAL: "Goals with an estimate above 0",
    Fault.OVERESTIMATE: "Overestimates",
    Fault.DEAD_END: "States wrongly marked as dead ends",
    Fault.INCONSISTENT: "Inconsistent steps",
    Fault.NEGATIVE: "Negative estimates, which searches take as 0",
}


@dataclass(frozen=True)
class Counterexample:
    """A state at which the heuristic is wrong, with the proof.

    Attributes:
        kind: What is wrong.
        state: Where.
        estimate: The heuristic's value there.
        path: A way from `state` to a goal, or the two ends of an inconsistent step.
        cost: What `path` costs.
        next_estimate: The heuristic's value after an inconsistent step.
    """

    kind: Fault
    state: State
    estimate: Cost
    path: list[State] = field(default_factory=list)
    cost: Cost | None = None
    next_estimate: Cost | None = None

    def __str__(self) -> str:
        claim = f"h = {show(self.estimate)} at {brief(self.state)}"
        if len(self.path) < 2:
            return f"{claim}."
        if self.kind is Fault.INCONSISTENT:
            return (
                f"{claim}, but a step of cost {show(self.cost)} leads to "
                f"{brief(self.path[1])}, where h = {show(self.next_estimate)}."
            )
        way = list(map(brief, self.path))
        if len(way) > _STATES_SHOWN:
            way[_STATES_SHOWN - 2 : -1] = ["..."]
        return f"{claim}, but this path costs {show(self.cost)}: {' -> '.join(way)}."


@dataclass
class HeuristicReport:
    """What `check_heuristic` found.

    Attributes:
        admissible: True if proved for every state that the start leads to, False if
            disproved, and None if no fault lies in the part that was explored.
        consistent: Likewise.
        counterexamples: The smallest few of each kind.
        counts: How many faults of each kind were found.
        states: How many states were checked.
        reason: Why some were not; empty if all were.
        factor: If the overestimates look like a change of units, the greatest h / h*.
        optimal_cost: That of a cheapest solution. It and the rest need the whole space.
        mean_ratio: The mean of h / h*, where h* is the true cost left.
        exact_share: The share of states at which h = h*.
        must_expand: How many states have g + h below `optimal_cost`, so that A* must
            expand them; given only if h is consistent.
        must_expand_blind: The same with no heuristic.
    """

    admissible: bool | None = None
    consistent: bool | None = None
    counterexamples: list[Counterexample] = field(default_factory=list)
    counts: dict[Fault, int] = field(default_factory=dict)
    states: int = 0
    reason: str = ""
    factor: float | None = None
    optimal_cost: Cost | None = None
    mean_ratio: float | None = None
    exact_share: float | None = None
    must_expand: int | None = None
    must_expand_blind: int | None = None

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """Give the verdicts, the smallest fault of each kind, and how informed h is."""
        extent = "but not all that can be reached" if self.reason else "all there are"
        lines = [
            f"Admissible: {_VERDICTS[self.admissible]}.",
            f"Consistent: {_VERDICTS[self.consistent]}.",
            f"Checked {count(self.states, 'state')}, {extent}. {self.reason}".strip(),
        ]
        for kind, number in self.counts.items():
            first = next(c for c in self.counterexamples if c.kind is kind)
            least = "at least " if self.reason else ""
            lines += [f"{_HEADINGS[kind]}: {least}{number:,}.", f"  {first}"]
        if self.factor:
            lines.append(
                f"Nearly all estimates are too high by a like factor, at most about "
                f"{self.factor:.3g}. Are they in the same units as the costs?"
            )
        if self.optimal_cost == math.inf:
            lines.append("No goal can be reached, so no estimate can be too high.")
        if self.mean_ratio is not None:
            lines.append(
                f"On average h is {self.mean_ratio:.1%} of the true cost, "
                f"and it is exact at {self.exact_share:.1%} of the states."
            )
        if self.must_expand is not None:
            lines.append(
                f"A* must expand {count(self.must_expand, 'state')} with it, "
                f"and {self.must_expand_blind:,} without."
            )
        return lines
