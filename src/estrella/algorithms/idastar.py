"""Iterative-deepening A*."""

from dataclasses import dataclass

from estrella.algorithms.containers.storage import Storage
from estrella.algorithms.loop import (
    EXHAUSTED,
    FOUND,
    FULL,
    NO_NODE,
    PAUSED,
    Loop,
    Node,
)
from estrella.algorithms.recorder import EXPAND, GENERATE, PRUNE, REPEAT, THRESHOLD
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State
from estrella.core.primitives import append_if, rounding, select


@dataclass(slots=True, eq=False, repr=False)
class NoCycles:
    """Stands for the states on the path, in a space that needs no cycle check."""

    def __contains__(self, state: State) -> bool:
        return False

    def __setitem__(self, state: State, node: int) -> None:
        pass

    def __delitem__(self, state: State) -> None:
        pass


@dataclass(slots=True, eq=False, repr=False, init=False)
class IDAStar(Loop):
    """Search depth-first within a bound on f, then raise it to the least f beyond it.

    `nodes` is the current path, and `stack` holds the children that wait beside it.
    With a `space.batch` above 1, `nodes` holds that many paths at once, which share
    their beginnings; it is still a stack, since later nodes have later parents.
    """

    nodes: list[Node]
    stack: list[Node]
    levels: list[int]
    """Where each batch's children begin in `stack`."""
    batch_start: int
    unexpanded: int
    """`nodes[batch_start:unexpanded]` are yet to be expanded, the last first."""
    children: list[Node]
    on_path: dict[State, int] | NoCycles
    thresholds: list[Cost]
    bound: Cost
    """The threshold, plus room for rounding."""
    next_bound: Cost
    floor: Cost
    """A cost that no solution is known to beat, so no threshold need be lower."""

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        floor: Cost = 0,
    ) -> None:
        Loop.__init__(self, space, storage, starts, max_cost)
        self.nodes = storage.vector(storage.node)
        self.stack = storage.vector(storage.node)
        self.levels = storage.vector("i4")
        self.batch_start = self.unexpanded = 0
        roots = [(start, self.zero, NO_NODE, ()) for start in starts]
        self.children = storage.buffer(storage.node, roots)
        self.on_path = NoCycles() if space.terminates else storage.index(self.nodes)
        self.thresholds = storage.vector(storage.cost)
        # No start is within this bound, so admitting them finds the first threshold.
        self.bound, self.next_bound = self.zero - 1, self.infinity
        self.floor = storage.bound(floor)

    def run(self, budget: int, room: int) -> int:
        space, nodes, stack = self.space, self.nodes, self.stack
        while True:
            for node in range(self.unexpanded - 1, self.batch_start - 1, -1):
                state, g, _, _ = nodes[node]
                self.unexpanded = node + 1
                if space.is_goal(state) and self.accept(node, g):
                    return FOUND
                if self.expanded >= budget:
                    return PAUSED
                self.expanded += 1
                if self.recorder.on:
                    self.note(EXPAND, node, g)
                for step in space.expand(state):
                    self.generated += 1
                    self.children.append((step[0], g + step[1], node, step))
            self.unexpanded = self.batch_start
            self.admit_children()
            if self.size() >= room:
                return FULL
            if len(stack):
                self.descend()
            elif not self.deepen():
                return EXHAUSTED

    def admit_children(self) -> None:
        """Stack the children that are within the bound, the first of them on top."""
        children, bound, recording = self.children, self.bound, self.recorder.on
        self.next_bound = self.space.sift(children, bound, self.next_bound)
        while len(children):
            state, g, parent, step = children.pop()
            if state not in self.on_path:
                state, h = self.space.assess(state, bound - g)
                f = g + h
                append_if(self.stack, (state, g, parent, step), f <= bound)
                beyond = select(f <= bound, self.infinity, f)
                self.next_bound = min(self.next_bound, beyond)
                if recording:
                    kind = GENERATE if f <= bound else PRUNE
                    self.note_child(kind, state, g, parent, h)
            elif recording:
                self.note_child(REPEAT, state, g, parent, self.zero)

    def backtrack(self, parent: int) -> None:
        """Cut the path back to `parent`."""
        while len(self.nodes) > parent + 1:
            del self.on_path[self.nodes.pop()[0]]

    def descend(self) -> None:
        """Move the next batch from the stack to the path."""
        nodes, stack, count = self.nodes, self.stack, 1
        self.backtrack(stack[len(stack) - 1][2])
        self.peak_nodes = max(self.peak_nodes, len(nodes) + len(stack))
        if self.space.batch > 1 and not self.recorder.on:
            count = min(self.space.batch, self.waiting_at_this_depth())
            self.levels.append(len(stack) - count)
        self.batch_start, self.unexpanded = len(nodes), len(nodes) + count
        for i in range(len(stack) - count, len(stack)):
            nodes.append(stack[i])
            self.on_path[stack[i][0]] = len(nodes) - 1
        for _ in range(count):
            stack.pop()

    def waiting_at_this_depth(self) -> int:
        """Count the nodes on top of the stack that came from the same batch.

        A batch that reached below them would pin dead nodes in the middle of the path.
        """
        levels, height = self.levels, len(self.stack)
        while len(levels) and levels[len(levels) - 1] >= height:
            levels.pop()
        return height - (levels[len(levels) - 1] if len(levels) else 0)

    def deepen(self) -> bool:
        """Begin the next iteration, if its threshold is within the ceiling."""
        threshold = max(self.next_bound, self.floor)
        if threshold >= self.ceiling:
            self.least_pruned = min(self.least_pruned, threshold)
            return False
        self.thresholds.append(threshold)
        if self.recorder.on:
            self.note_child(THRESHOLD, self.starts[0][0], self.zero, NO_NODE, threshold)
        # Values of f that differ only by rounding share one iteration.
        self.bound, self.next_bound = threshold + rounding(threshold), self.infinity
        self.backtrack(NO_NODE)
        self.levels.clear()
        for step in self.starts:
            self.children.append((step[0], self.zero, NO_NODE, step))
        return True

    def node(self, number: int) -> Node:
        return self.nodes[number]

    def size(self) -> int:
        return len(self.nodes) + len(self.stack) + len(self.thresholds)

    def least_open(self) -> Cost:
        count = len(self.thresholds)
        return self.thresholds[count - 1] if count else self.floor
