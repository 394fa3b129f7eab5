"""The record of a search."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any, NamedTuple

from estrella.core.costs import Cost, State
from estrella.core.display import Displayed


class Event(NamedTuple):
    """One thing that a search did.

    Attributes:
        kind: What became of a successor: "generate"; "improve" or "reopen", if it
            took the place of a dearer node, open or closed; "repeat", if a node as
            good was known; or "prune". What became of a node: "expand" or "goal".
            IDA* adds "threshold", and if doubling "solution" (the best goal so far).
            SMA* adds "resume" (for another successor), "drop",
            "remember", "backup", "move" (to another parent, by an equal path) and
            "retire" (for a better path to its state).
        node: Its number in the search tree, from 0; None for a repeat or a threshold.
            A node that is generated again keeps its number.
        parent: Its parent's number; None for a start.
        state: The node's state.
        g: The cost of the path to it.
        h: Its estimate.
        f: What the algorithm ranks it by; or the threshold; or the value that is
            remembered or backed up.
    """

    kind: str
    node: int | None
    parent: int | None
    state: State
    g: Cost
    h: Cost
    f: Cost


@dataclass(slots=True, repr=False)
class Trace(Displayed):
    """What a search did, in order. Printed, it is the table of the search's steps.

    Attributes:
        algorithm: The name of the algorithm.
        weights: Those of g and of h in f.
        events: The first 100,000, or as many as `trace=` asked for.
        complete: False if the search had more events than that.
        problem: What was searched. It is left behind when the trace is pickled.
        note: What else a reader must know, if anything.

    >>> import estrella as es
    >>> roads = {"A": [("B", 1), ("C", 5)], "B": [("C", 2)], "C": []}
    >>> trace = es.astar(es.Problem("A", roads.get, goal="C"), trace=True).trace
    >>> [(node.state, node.f) for node in trace.expansions]
    [('A', 0), ('B', 1), ('C', 3)]
    >>> [event.kind for event in trace.events[-3:]]
    ['expand', 'improve', 'goal']
    """

    algorithm: str
    weights: tuple[Cost, Cost]
    events: list[Event]
    complete: bool
    problem: Any = field(default=None, compare=False)
    note: str = field(default="", compare=False)

    @property
    def expansions(self) -> list[Event]:
        """The nodes that were expanded, and then the goal."""
        return [event for event in self.events if event.kind in ("expand", "goal")]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a page (.html), the tree (.svg or .dot) or the events (.jsonl)."""
        from estrella.explain.files import save

        save(self, path)

    def __reduce__(self) -> tuple[Any, ...]:
        record = self.algorithm, self.weights, self.events, self.complete
        return Trace, (*record, None, self.note)

    def __str__(self) -> str:
        from estrella.explain.table import table

        return "\n".join(table(self))

    def __repr__(self) -> str:
        first = "" if self.complete else "the first "
        return f"<Trace of {self.algorithm}: {first}{len(self.events):,} events>"
