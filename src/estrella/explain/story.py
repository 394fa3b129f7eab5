"""A trace's events as steps: what each changes, and why it happened."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from estrella.core.costs import Cost, State
from estrella.core.text import inert, written
from estrella.core.trace import Event, Trace
from estrella.engine.domain import Domain
from estrella.explain.sentences import Narrator, figure, title

_LONGEST_NAME, _MOST_ACTIONS = 200, 12
_OPENERS = "expand", "resume", "solution", "goal", "threshold"


@dataclass(slots=True)
class Node:
    """A node of the search tree. Steps change the fields from `parent` on.

    Attributes:
        state: Its place in the story's `states` and `names`.
        origin: The parent that first generated it, which has a lower number.
        parent: Only SMA* ever makes this differ from `origin`.
        status: "absent", "open", "closed", "pruned" or "goal"; "replaced" by a cheaper
            node of its state; on IDA*'s "path"; or "dropped" by SMA*.
        remembered: The least f of the successors that SMA* has dropped, if any.
        rank: It orders the nodes of one status, least first.
        solution: Whether it is on the path that was found.
    """

    state: int
    g: Cost
    h: Cost
    origin: int | None
    parent: int | None
    f: Cost
    status: str = "absent"
    remembered: Cost | None = None
    rank: int = 0
    solution: bool = False


class Change(NamedTuple):
    node: int
    field: str
    old: Any
    new: Any


@dataclass(slots=True)
class Step:
    """The taking of one node; or, without a `node`, a start or a new threshold."""

    node: int | None
    f: Cost
    """That of the node, when it was taken."""
    threshold: Cost | None
    sentence: str = ""
    changes: list[Change] = field(default_factory=list)


class Story:
    """One replay of a trace.

    Attributes:
        title: The algorithm's name, for a person.
        notice: The trace's note; and that it was cut short, if it was.
        states, names: The distinct states, and each as one line of harmless text.
        nodes: As they are after the last step.
        steps: Undoing their changes, last first, leaves every node absent.
    """

    def __init__(self, trace: Trace) -> None:
        self.trace, self.title = trace, title(trace)
        cut = f"The trace keeps only the search's first {len(trace.events):,} events."
        self.notice = trace.note if trace.complete else f"{cut} {trace.note}".strip()
        self.states = list(dict.fromkeys(e.state for e in trace.events if _is_child(e)))
        label = _labeller(trace)
        self.names = [_shortened(inert(label(state))) for state in self.states]
        self.nodes: list[Node] = []
        self.steps: list[Step] = []
        self._numbers = {state: number for number, state in enumerate(self.states)}
        self._latest: dict[State, int] = {}
        self._path: list[int] = []
        self._shown: list[int] = []
        self._clock = 0
        self._ranks = _places_in_queue(trace)
        narrator = Narrator(trace, lambda e: self.names[self._numbers[e.state]])
        for events in _turns(trace):
            self._play(events)
            is_cut = not trace.complete and events[-1] is trace.events[-1]
            self.steps[-1].sentence = narrator.tell(events, is_cut)

    def name(self, node: int) -> str:
        return self.names[self.nodes[node].state]

    def formula(self, node: Node, f: Cost) -> str:
        """Write "g + h = f"; and after an arrow, SMA*'s f if that is another."""
        of_g, of_h = self.trace.weights
        if of_g != of_h and node.status != "pruned":
            weighted = f"{figure(node.g)} + {figure(of_h)} * {figure(node.h)} = "
            return (weighted if of_g else "h = ") + figure(f)
        total = figure(node.g + node.h)
        other = "" if figure(f) == total else f" -> {figure(f)}"
        return f"{figure(node.g)} + {figure(node.h)} = {total}{other}"

    def _play(self, events: list[Event]) -> None:
        first = events[0]
        threshold = self.steps[-1].threshold if self.steps else None
        threshold = first.f if first.kind == "threshold" else threshold
        taken = first.node if first.kind in _OPENERS else None
        self.steps.append(Step(taken, first.f, threshold))
        # IDA* takes the latest children first, and of those the first.
        self._clock += len(events)
        for place, event in enumerate(events):
            if event.kind == "threshold":
                self._clear()
            elif event.node is None:
                continue
            elif _is_child(event):
                self._add(event.node, event, place)
            elif event.kind in _OPENERS:
                self._take(event.node, event)
            elif event.kind == "drop":
                self._set(event.node, status="dropped", remembered=None)
            elif event.kind == "remember":
                value = None if event.f == math.inf else event.f
                self._set(event.node, remembered=value)
            else:
                self._set(event.node, f=event.f, parent=event.parent)

    def _add(self, node: int, event: Event, place: int) -> None:
        kind, _, parent, state, g, h, f = event
        if node == len(self.nodes):
            self.nodes.append(Node(self._numbers[state], g, h, parent, parent, f))
        if kind in ("improve", "reopen"):
            self._set(self._latest[state], status="replaced")
        if kind != "prune":
            self._latest[state] = node
        rank = self._ranks.get(node, self._clock)
        if self.trace.algorithm == "idastar":
            rank = place - self._clock
            self._shown.append(node)
        status = "pruned" if kind == "prune" else "open"
        self._set(node, status=status, rank=rank, f=f, parent=parent)

    def _take(self, node: int, event: Event) -> None:
        algorithm = self.trace.algorithm
        if algorithm == "idastar":
            while self._path and self._path[-1] != event.parent:
                self._set(self._path.pop(), status="closed")
            self._path.append(node)
            self._set(node, status="path", rank=self._clock)
        elif algorithm != "smastar":
            self._set(node, status="closed", rank=self._clock)
        if event.kind == "goal":
            self._set(node, status="goal")
            ancestor: int | None = node
            while ancestor is not None:
                self._set(ancestor, solution=True)
                if algorithm == "idastar" and ancestor not in self._path:
                    # The search had gone on from this goal, to prove it cheapest.
                    self._set(ancestor, status="path", rank=ancestor)
                ancestor = self.nodes[ancestor].parent

    def _clear(self) -> None:
        for node in self._shown:
            self._set(node, status="absent")
        self._shown, self._path = [], []

    def _set(self, node: int, **fields: Any) -> None:
        for name, new in fields.items():
            if (old := getattr(self.nodes[node], name)) != new:
                setattr(self.nodes[node], name, new)
                self.steps[-1].changes.append(Change(node, name, old, new))


def _is_child(event: Event) -> bool:
    return event.kind in ("generate", "improve", "reopen", "prune")


def _turns(trace: Trace) -> Iterator[list[Event]]:
    """Group the events by step. SMA* gives each start a step of its own."""
    turn: list[Event] = []
    for event in trace.events:
        start = (
            trace.algorithm == "smastar" and event.parent is None and _is_child(event)
        )
        if turn and (event.kind in _OPENERS or start):
            room = [turn.pop()] if start and turn[-1].kind == "drop" else []
            yield turn
            turn = room
        turn.append(event)
    if turn:
        yield turn


def _places_in_queue(trace: Trace) -> dict[int | None, int]:
    """Rank the nodes of a best-first search as its frontier does."""
    if trace.algorithm in ("idastar", "smastar"):
        return {}
    lean = getattr(trace.problem, "lean", 0) if trace.algorithm == "astar" else 0
    children = filter(_is_child, trace.events)
    order = sorted(children, key=lambda e: (e.f + lean * e.h if lean else e.f, -e.g))
    return {event.node: rank for rank, event in enumerate(order)}


def _labeller(trace: Trace) -> Callable[[State], str]:
    problem = trace.problem
    if not isinstance(problem, Domain):
        return written
    if not problem.named_by_actions:
        return problem.label
    ways: dict[State, tuple[str, ...]] = dict.fromkeys(problem.starts, ())
    for event in trace.events:
        if event.kind in ("expand", "resume"):
            way = ways[event.state]
            way = way if len(way) < _MOST_ACTIONS else ("...", *way[2:])
            actions = {step[0]: step[-1] for step in problem.successors(event.state)}
        elif _is_child(event) and event.state not in ways:
            ways[event.state] = *way, actions[event.state]
    return lambda state: " ".join(ways[state]) or "start"


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."
