"""From what a loop recorded, in its own numbers, to events in the user's terms."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import TypeAlias

from estrella.algorithms import recorder as kinds
from estrella.algorithms.growth import Doubling
from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import NO_NODE
from estrella.algorithms.recorder import Row
from estrella.algorithms.smastar import ROOT, SMAStar
from estrella.core.costs import Cost, State
from estrella.core.trace import Event
from estrella.engine.run import Run

_Place: TypeAlias = tuple[int | None, State, Cost]
"""What tells the tree's nodes apart: the parent, the state and g."""

_NAMES = {
    kinds.GENERATE: "generate",
    kinds.IMPROVE: "improve",
    kinds.REOPEN: "reopen",
    kinds.PRUNE: "prune",
    kinds.EXPAND: "expand",
    kinds.GOAL: "goal",
    kinds.SOLUTION: "solution",
}


def transcript(run: Run, weights: tuple[Cost, Cost], limit: int) -> "Transcript":
    kind = _DepthFirst if isinstance(run.loop, IDAStar) else Transcript
    return (_Bounded if isinstance(run.loop, SMAStar) else kind)(run, weights, limit)


class Transcript:
    """Reads a run's recorder, each time from where it left off."""

    def __init__(self, run: Run, weights: tuple[Cost, Cost], limit: int) -> None:
        self.run, self.weights, self.limit = run, weights, limit
        self.events: list[Event] = []
        self.complete = True
        self._read = 0
        self._decode = functools.cache(run.encoding.decode)
        self._nodes: list[Event] = []
        """How each node of the tree was last generated."""
        self._places: dict[_Place, int] = {}
        self._numbered: dict[int, int] = {}
        """The tree's node for each of the loop's numbers, which it may use again."""
        self._h: dict[State, Cost] = {}

    def catch_up(self) -> None:
        loop, recorder = self.run.loop, self.run.recorder
        assert recorder is not None
        if not self.complete or (self.events and self.events[-1].kind == "goal"):
            self.complete &= not recorder.overflowed  # An anytime search goes on.
            return
        rows = [recorder.events[i] for i in range(self._read, len(recorder.events))]
        self._read += len(rows)
        if loop.goal != NO_NODE and not recorder.overflowed:
            state, g, parent, _ = loop.node(loop.goal)
            rows.append((kinds.GOAL, state, g, parent, loop.goal, 0, g))
        events = self.translate(rows)
        self.events += islice(events, self.limit - len(self.events))
        self.complete = not recorder.overflowed and next(events, None) is None

    def translate(self, rows: list[Row]) -> Iterator[Event]:
        for row in rows:
            kind, _, _, _, number, _, f = row
            if kind == kinds.THRESHOLD:
                yield Event("threshold", None, None, None, 0, 0, self.run.cost(f))
            elif kind in (kinds.EXPAND, kinds.GOAL, kinds.SOLUTION):
                node = self._places[self.place(row)]
                self._numbered[number] = node
                yield Event(_NAMES[kind], *self._nodes[node][1:])
            else:
                yield self.successor(row)

    def place(self, row: Row) -> _Place:
        _, state, g, parent, *_ = row
        return self._numbered.get(parent), self._decode(state), self.run.cost(g)

    def successor(self, row: Row) -> Event:
        kind, _, _, _, _, h, _ = row
        parent, state, g = self.place(row)
        if kind == kinds.REPEAT:
            h = self._h[state]
            return Event("repeat", None, parent, state, g, h, self.priority(g, h))
        h = self._h[state] = self.run.cost(h)
        node = self._places.setdefault((parent, state, g), len(self._nodes))
        f = g + h if kind == kinds.PRUNE else self.priority(g, h)
        event = Event(_NAMES[kind], node, parent, state, g, h, f)
        self._nodes[node : node + 1] = [event]
        return event

    def priority(self, g: Cost, h: Cost) -> Cost:
        of_g, of_h = self.weights
        return g + h if of_g == of_h or h == math.inf else of_g * g + of_h * h


class _DepthFirst(Transcript):
    """IDA* stacks a node's children last first, so they are turned round."""

    _best: Event | None = None

    def translate(self, rows: list[Row]) -> Iterator[Event]:
        ordered: list[Row] = []
        for are_children, group in groupby(rows, lambda row: row[0] <= kinds.PRUNE):
            if not are_children:
                ordered += group
            elif ordered or self.events:  # Or else they only find the first threshold.
                ordered += reversed(list(group))
        for event in super().translate(ordered):
            self._best = event if event.kind == "solution" else self._best
            yield event
        loop = self.run.loop
        is_over = isinstance(loop, Doubling) and loop.is_proved()
        whole = self.run.recorder and not self.run.recorder.overflowed
        if is_over and whole and self._best and loop.goal == NO_NODE:
            yield self._best._replace(kind="goal")


@dataclass(slots=True)
class _Held:
    """A node in SMA*'s memory."""

    event: Event
    children: set[int] = field(default_factory=set)
    remembered: Cost = math.inf
    all_born: bool = False


class _Bounded(Transcript):
    """SMA* backs a value up only once it must; the textbook does after every turn.

    So a node's f is worked out here: once all its successors have been generated, it
    is the least over those in memory and those that it remembers.
    """

    def __init__(self, run: Run, weights: tuple[Cost, Cost], limit: int) -> None:
        super().__init__(run, weights, limit)
        self._memory: dict[int, _Held] = {}
        self._news: dict[int, Cost] = {}
        """The nodes whose f may have changed in this turn, and what they remember."""
        self._parents: set[int] = set()
        """The loop's numbers for the node taken in this turn, and any that dropped."""

    def translate(self, rows: list[Row]) -> Iterator[Event]:
        for row in rows:
            kind, number = row[0], row[4]
            if kind in (kinds.EXPAND, kinds.RESUME, kinds.GOAL):
                yield from self._back_up()
                self._parents = {number}
            if kind <= kinds.PRUNE:
                yield self._add(row) if kind == kinds.GENERATE else self.successor(row)
            elif number != ROOT:
                yield from self._change(self._numbered[number], row)
        yield from self._back_up()

    def _add(self, row: Row) -> Event:
        _, _, _, _, number, _, f = row
        place = self.place(row)
        if self._places.get(place) in self._memory:  # It has moved to another parent.
            del self._places[place]
        event = self.successor(row)._replace(f=self.run.cost(f))
        node = self._numbered[number] = self._places[place]
        self._memory[node] = _Held(event)
        self._family(event).add(node)
        return event

    def _change(self, node: int, row: Row) -> Iterator[Event]:
        kind, held, f = row[0], self._memory[node], self.run.cost(row[6])
        if kind in (kinds.REMEMBER, kinds.BACK_UP):
            # Any other node's memory changes only when a better path outdoes it.
            spent = held.all_born and held.remembered == math.inf
            if row[4] not in self._parents and not spent:
                yield held.event._replace(kind="retire")
            held.all_born, self._news[node] = kind == kinds.BACK_UP, f
        elif kind == kinds.MOVE:
            self._family(held.event).remove(node)
            held.event = held.event._replace(parent=self._numbered[row[3]])
            self._family(held.event).add(node)
            yield held.event._replace(kind="move")
        elif kind == kinds.DROP:
            self._family(held.event).remove(node)
            del self._memory[node]
            self._parents.add(row[3])
            yield held.event._replace(kind="drop", f=f)
        else:
            name = {kinds.EXPAND: "expand", kinds.RESUME: "resume"}.get(kind, "goal")
            yield held.event._replace(kind=name)

    def _family(self, child: Event) -> set[int]:
        """Return the children of its parent, which are about to change."""
        if child.parent is None:
            return set() if child.node is None else {child.node}
        parent = self._memory[child.parent]
        self._news.setdefault(child.parent, parent.remembered)
        return parent.children

    def _back_up(self) -> Iterator[Event]:
        memory = self._memory
        news = {node: f for node, f in self._news.items() if node in memory}
        self._news.clear()
        for node, f in news.items():
            if memory[node].remembered != f:
                memory[node].remembered = f
                yield memory[node].event._replace(kind="remember", f=f)
        for node in news:
            held: _Held | None = memory[node]
            while held and held.all_born:
                children = [memory[child].event.f for child in held.children]
                f, parent = min([held.remembered, *children]), held.event.parent
                if f == held.event.f:
                    break
                held.event = held.event._replace(kind="backup", f=f)
                yield held.event
                held = None if parent is None else memory[parent]
