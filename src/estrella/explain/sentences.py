"""The words for a search: its name, and why each step happened."""

import math
from collections import defaultdict
from collections.abc import Callable

from estrella.core.costs import Cost
from estrella.core.trace import Event, Trace

_TITLES = {
    "astar": "A*",
    "idastar": "IDA*",
    "smastar": "SMA*",
    "greedy": "Greedy search",
    "uniform_cost": "Uniform-cost search",
}
_MOST_NAMED = 3

_CLAUSES = {
    "retire": "give up {} for a better path",
    "drop": "drop {} to make room",
    "generate": "add {}",
    "improve": "find a cheaper path to {}",
    "reopen": "reopen {} for a cheaper path",
    "prune": "prune {} as too dear",
    "dead end": "prune {}, where h is infinite",
    "move": "take over {}, by an equal path",
    "repeat": "skip {}, already reached",
    "remember": "{}",
    "backup": "{}",
}
"""What a step does, in the order in which it is told."""


def title(trace: Trace) -> str:
    of_g, of_h = trace.weights
    if of_g and of_h != 1:
        return f"A* with weight {figure(of_h)}"
    return _TITLES.get(trace.algorithm, trace.algorithm)


def figure(cost: Cost) -> str:
    """Write a cost as briefly as a table needs.

    >>> figure(2**0.5), figure(1234567.891), figure(1e-7)
    ('1.414', '1234567.891', '1e-07')
    """
    if not isinstance(cost, float):
        return str(cost)
    return f"{round(cost, 3):.15g}" if cost >= 1 else f"{cost:.4g}"


class Narrator:
    """Tells the steps of one trace, in order."""

    def __init__(self, trace: Trace, name: Callable[[Event], str]) -> None:
        self.algorithm, self.name = trace.algorithm, name
        self.threshold: Cost | None = None
        self.least_pruned: Cost = math.inf
        self.by_the_book = True
        self.best: int | None = None

    def tell(self, events: list[Event], cut: bool) -> str:
        """Say why a step happened, and what it did until the trace was `cut`."""
        first = events[0]
        if first.kind == "threshold":
            return self.deepen(first.f)
        if first.kind == "solution":
            self.best, self.by_the_book = first.node, False
            found = f"it is a goal, at cost {figure(first.g)}"
            return f"{self.choose(first)}: {found}; now look only for a cheaper one."
        if first.kind == "goal" and first.node == self.best:
            return f"No goal is cheaper than {self.name(first)}, at {figure(first.g)}."
        if first.kind == "goal":
            return f"{self.choose(first)}: it is a goal, at cost {figure(first.g)}."
        done = defaultdict(list)
        for event in events:
            if event.kind == "prune":
                self.least_pruned = min(self.least_pruned, event.f)
            dead_end = event.kind == "prune" and event.h == math.inf
            done["dead end" if dead_end else event.kind].append(event)
        clauses = [
            form.format(self.listed(done[kind]))
            for kind, form in _CLAUSES.items()
            if kind in done
        ]
        clauses += ["here the trace ends"] * cut
        if first.kind not in ("expand", "resume"):
            return f"Begin at the start: {'; '.join(clauses)}."
        return f"{self.choose(first)}: {'; '.join(clauses) or 'it has no successors'}."

    def deepen(self, threshold: Cost) -> str:
        last, self.threshold = self.threshold, threshold
        least, self.least_pruned = self.least_pruned, math.inf
        if last is None:
            return f"Begin at the start, with the threshold {figure(threshold)}."
        self.by_the_book &= threshold == least
        if not self.by_the_book:
            return f"Begin again with the threshold {figure(threshold)}."
        return (
            f"No goal is within {figure(last)}, so begin again with the least f that "
            f"was pruned as the threshold, {figure(threshold)}."
        )

    def choose(self, node: Event) -> str:
        if self.threshold is not None:
            within = f"f = {figure(node.f)} is within {figure(self.threshold)}"
            return (
                f"Take {self.name(node)}, the next in depth-first order whose {within}"
            )
        value = {"greedy": "h", "uniform_cost": "g"}.get(self.algorithm, "f")
        which = "deepest" if self.algorithm == "smastar" else "open"
        again = " again" if node.kind == "resume" else ""
        least = f"least {value} = {figure(node.f)}"
        return f"Take {self.name(node)}{again}, the {which} node of {least}"

    def listed(self, events: list[Event]) -> str:
        items = [self.item(event) for event in events[:_MOST_NAMED]]
        if len(events) > _MOST_NAMED:
            items.append(f"{len(events) - _MOST_NAMED:,} more")
        return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))

    def item(self, event: Event) -> str:
        name, f, infinite = self.name(event), figure(event.f), event.f == math.inf
        if event.kind == "remember":
            return f"{name} remembers {'nothing more' if infinite else f}"
        if event.kind == "backup":
            return f"{name}'s f becomes {f}"
        if event.kind in ("repeat", "move") or event.h == math.inf:
            return name
        if event.kind == "generate" and infinite:
            return f"{name} (inf, at the depth limit)"
        return f"{name} ({f})"
