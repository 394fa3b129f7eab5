"""Best-first search: A*, weighted A*, uniform cost and greedy."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from estrella.algorithms.containers.storage import Frontier, Storage
from estrella.algorithms.loop import EXHAUSTED, FOUND, FULL, NO_NODE, PAUSED, Loop, Node
from estrella.algorithms.recorder import (
    EXPAND,
    GENERATE,
    IMPROVE,
    PRUNE,
    REOPEN,
    REPEAT,
)
from estrella.algorithms.space import Space, UnsoundError
from estrella.core.costs import Cost, State, Step


@dataclass(slots=True, eq=False, repr=False, init=False)
class BestFirst(Loop):
    """Always expand the open node of least `g_weight * g + h_weight * h`.

    Ties go to the larger g, then to the first generated. A state that is reached more
    cheaply gets a new node, even if it was closed, so A* is optimal for every
    admissible heuristic, consistent or not. Where rounding would hide the ties, a
    `lean` adds to h's weight a little more than rounding does.
    """

    g_weight: Cost
    h_weight: Cost
    frontier: Frontier
    taken: int
    """How many nodes have left the frontier."""
    priority: Cost
    """That of the next node to leave it."""
    reached: dict[State, int]
    """The cheapest node of each state."""
    arrivals: list[Step]
    """The step that led to each node; its state comes first. Tuples of all of a node's
    fields would be tidier, but Python is slow to make and collect them."""
    parents: list[int]
    g: list[Cost]
    closed: list[bool]
    """Whether each node was expanded, or gave way to a cheaper one."""
    expander: Space

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        weights: tuple[Cost, Cost] = (1, 1),
        lean: float = 0,
    ) -> None:
        weights = weights[0], weights[1] + lean
        self.g_weight, self.h_weight = weights = storage.weights(weights)
        Loop.__init__(self, space, storage, starts, max_cost)
        self.arrivals = storage.vector((storage.state,))
        self.reached = storage.index(self.arrivals)
        self.taken, self.priority = 0, 0 * sum(weights, self.zero)
        self.frontier = storage.frontier(type(self.priority), self.arrivals)
        self.parents, self.g = storage.vector("i4"), storage.vector(storage.cost)
        self.closed = storage.vector("?")
        self.expander = storage.expander(space, self.reached, self.frontier)

    def run(self, budget: int, room: int) -> int:
        # One function over local names: interpreted, each call here would cost 5%.
        arrivals, parents = self.arrivals, self.parents
        g_of, closed = self.g, self.closed
        space, frontier, reached = self.space, self.frontier, self.reached
        expand, estimate, is_goal = self.expander.expand, space.estimate, space.is_goal
        push, pop = frontier.push, frontier.pop
        g_weight, h_weight, ceiling = self.g_weight, self.h_weight, self.ceiling
        by_f, numbers = g_weight == h_weight, (int, float)
        size, taken = len(arrivals), self.taken
        expanded, generated = self.expanded, self.generated
        recording, gain = self.recorder.on, IMPROVE

        # The starts are the steps from no node. They are offered once, and not counted.
        node, g = NO_NODE, self.zero
        steps: Any = self.starts
        if size:
            steps.clear()
        generated -= len(steps)
        while True:
            # Open a node for each step that is the cheapest way yet to its state.
            for step in steps:
                generated += 1
                child, g_child = step[0], g + step[1]
                if not g_child >= g:
                    raise UnsoundError
                rival = reached.get(child, NO_NODE)
                if rival >= 0:
                    if g_of[rival] <= g_child or (
                        closed[rival] and not self.reopens(rival, g_child, node)
                    ):
                        if recording:
                            self.note_child(REPEAT, child, g_child, node, self.zero)
                        continue
                    gain = REOPEN if closed[rival] else IMPROVE
                    closed[rival] = True
                h = estimate(child)
                f = g_child + h
                if (
                    f < g_child or not f < ceiling or not isinstance(f, numbers)
                ) and self.prunes(g_child, f):
                    if recording:
                        self.note_child(PRUNE, child, g_child, node, h)
                    continue
                if recording:
                    kind = GENERATE if rival < 0 else gain
                    self.note_child(kind, child, g_child, node, h)
                arrivals.append(step)
                parents.append(node)
                g_of.append(g_child)
                closed.append(False)
                reached[child] = size
                push((f if by_f else g_weight * g_child + h_weight * h, -g_child, size))
                size += 1

            # Take the best open node.
            while taken < size:
                entry = pop()
                node = entry[2]
                if not closed[node]:
                    break
                taken += 1
            else:
                self.taken, self.expanded, self.generated = taken, expanded, generated
                return EXHAUSTED

            # Stop at it, leaving it open for the next run; or else expand it.
            state, g = arrivals[node][0], g_of[node]
            found = is_goal(state) and self.accept(node, g)
            if found or expanded >= budget or size >= room:
                push(entry)
                self.taken, self.expanded, self.generated = taken, expanded, generated
                self.priority = entry[0]
                return FOUND if found else PAUSED if expanded >= budget else FULL
            closed[node] = True
            taken += 1
            expanded += 1
            if recording:
                self.note(EXPAND, node, g)
            steps = expand(state)

    def reopens(self, node: int, g: Cost, parent: int) -> bool:
        """Decide whether a path of cost `g` is worth expanding a closed state again."""
        # Greedy search promises no cost, unless it has a max_cost to meet.
        if self.g_weight == 0 and self.max_cost == self.infinity:
            return False
        worth_it = bool(self.g[node] - g > self.noise(g))
        self.reopened += worth_it
        return worth_it

    def prunes(self, g: Cost, f: Cost) -> bool:
        """Decide on a child whose f is past the ceiling, or odd in some way."""
        if not (self.space.sound or (g <= f and isinstance(f, (int, float)))):
            raise UnsoundError
        if f >= self.ceiling:
            self.least_pruned = min(self.least_pruned, f)
        return bool(f >= self.ceiling)

    def node(self, number: int) -> Node:
        step = self.arrivals[number]
        return step[0], self.g[number], self.parents[number], step

    def most_held(self) -> int:
        return len(self.arrivals)

    def distances(self) -> Iterator[tuple[State, Cost]]:
        """Yield the states reached within `max_cost`; a state's last g is its least."""
        for step, g in zip(self.arrivals, self.g, strict=True):
            if g <= self.max_cost:
                yield step[0], g

    def least_open(self) -> Cost:
        # Some open node lies on the best path, and its priority is <= weight * f.
        priority, weight = self.priority, max(self.g_weight, self.h_weight)
        if weight == 1:
            return priority
        if isinstance(priority, float):  # It was rounded, perhaps upward.
            return priority / weight * (1 - 2**-50)
        return priority // weight
