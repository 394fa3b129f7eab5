"""Judging a heuristic on an explored space, by the true costs to its goals."""

import math
from collections.abc import Iterator

import numpy as np

from estrella.algorithms.loop import NO_NODE
from estrella.core.costs import Cost
from estrella.engine.statespace import Array, StateSpace
from estrella.explain.findings import Counterexample, Fault, HeuristicReport

EXAMPLES = 5
"""How many of each kind are kept."""

TOLERANCE = 1e-9


class Judge:
    """Compares h with h*. `odd` has the estimates, by state, that were taken as 0."""

    def __init__(self, space: StateSpace, odd: dict[int, Cost]) -> None:
        self.space, self.odd = space, odd
        self.left, self.onward = space.distances_to_goals()
        self.h = h = space.h.copy()
        h[[state for state, value in odd.items() if value != value]] = math.nan
        if h.dtype == object:
            floats = np.array([isinstance(value, float) for value in h], "?")
        else:
            floats = h != np.floor(h)
        self.rounded = (floats | (not space.exact)) & (h < math.inf)
        # Beside a true cost of 0, rounding is judged by the cheapest step.
        steps = space.costs[space.costs > 0]
        self.unit = steps.min() if len(steps) else 1

    def exceeds(self, a: Array, b: Array, rounded: Array) -> Array:
        """Say where a > b, by more than rounding wherever there is any."""
        over = a > b
        close = over & rounded & (a < math.inf)
        over[close] = a[close] - b[close] > TOLERANCE * np.maximum(a[close], self.unit)
        return over

    def report(self) -> HeuristicReport:
        report = HeuristicReport(states=len(self.space))
        for kind, found, examples in self._faults():
            if found:
                report.counts[kind] = found
                report.counterexamples += examples
        if Fault.OVERESTIMATE in report.counts:
            report.factor = self._factor()
        if self.space.complete:
            self._measure(report)
        return report

    def _faults(self) -> Iterator[tuple[Fault, int, list[Counterexample]]]:
        space, h = self.space, self.h
        for kind in (Fault.NAN, Fault.NEGATIVE):
            odd = [
                s for s, v in self.odd.items() if (v < 0) == (kind is Fault.NEGATIVE)
            ]
            few = odd[:EXAMPLES]
            yield (
                kind,
                len(odd),
                [Counterexample(kind, space.state(s), self.odd[s]) for s in few],
            )
        over = self.exceeds(h, self.left, self.rounded)
        for kind, where in (
            (Fault.NONZERO_GOAL, space.is_goal),
            (Fault.OVERESTIMATE, ~space.is_goal & (h < math.inf)),
            (Fault.DEAD_END, ~space.is_goal & (h == math.inf)),
        ):
            states = np.flatnonzero(over & where)
            smallest = states[self._smallest(states)]
            yield kind, len(states), [self._overestimate(kind, s) for s in smallest]
        tails, heads = space.tails, space.heads
        rounded = self.rounded[tails] | self.rounded[heads]
        steps = np.flatnonzero(self.exceeds(h[tails], space.costs + h[heads], rounded))
        smallest = steps[self._smallest(tails[steps])]
        yield Fault.INCONSISTENT, len(steps), list(map(self._inconsistency, smallest))

    def _smallest(self, states: Array) -> Array:
        """Return the places of the few nearest to a goal, or else to the start."""
        return np.lexsort((self.space.g[states], self.left[states]))[:EXAMPLES]

    def _overestimate(self, kind: Fault, state: int) -> Counterexample:
        space, way = self.space, [state]
        while self.onward[way[-1]] != NO_NODE:
            way.append(self.onward[way[-1]])
        path = list(map(space.state, way))
        h, cost = space.number(self.h[state]), space.number(self.left[state])
        return Counterexample(kind, path[0], h, path, cost)

    def _inconsistency(self, step: int) -> Counterexample:
        space = self.space
        ends = [space.tails[step], space.heads[step]]
        path, (before, after) = (
            [*map(space.state, ends)],
            map(space.number, self.h[ends]),
        )
        cost = space.number(space.costs[step])
        return Counterexample(Fault.INCONSISTENT, path[0], before, path, cost, after)

    def _ratios(self, offset: Cost = 0) -> Array:
        known = (self.left > 0) & (self.left < math.inf) & (self.h < math.inf)
        return ((self.h[known] - offset) / self.left[known]).astype(float)

    def _factor(self) -> float | None:
        """Return the greatest h / h*, if nearly all are above 1 and much alike."""
        # A goal on a road is a little way from the point that the user measures to.
        offset = self.h[self.space.is_goal].max()
        if not offset < math.inf or len(ratios := self._ratios(offset)) < 3:
            return None
        low, high = np.quantile(ratios, [0.1, 1])
        return float(high) if low > 1 + TOLERANCE and high <= 5 * low else None

    def _measure(self, report: HeuristicReport) -> None:
        space, h, left = self.space, self.h, self.left
        best = space.g[space.is_goal].min(initial=math.inf)
        report.optimal_cost = space.number(best)
        if best == math.inf:
            return
        if len(ratios := self._ratios()):
            solvable = left < math.inf
            wrong = self.exceeds(h, left, self.rounded) | (h != h)
            wrong |= self.exceeds(left, h, self.rounded)
            report.mean_ratio = float(ratios.mean())
            report.exact_share = float(np.mean(~wrong[solvable]))
        if report.counts.keys() <= {Fault.NEGATIVE}:
            bound = np.full(len(space), best, h.dtype)
            report.must_expand, report.must_expand_blind = (
                int(self.exceeds(bound, f, self.rounded).sum())
                for f in (space.g + h, space.g)
            )
