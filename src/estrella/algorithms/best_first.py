"""Best-first search: A*, weighted A*, uniform cost and greedy."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush

from estrella.algorithms.containers.storage import Storage
from estrella.algorithms.loop import EXHAUSTED, FOUND, FULL, NO_NODE, PAUSED, Loop
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step
from estrella.core.primitives import prefetch_all, rounding

OPEN, CLOSED, SUPERSEDED = range(3)


@dataclass(slots=True, eq=False, repr=False, init=False)
class BestFirst(Loop):
    """Always expand the open node of least `g_weight * g + h_weight * h`.

    Ties go to the larger g, then to the first generated. A state that is reached more
    cheaply gets a new node, even if it was closed, so A* is optimal for every
    admissible heuristic, consistent or not.
    """

    g_weight: Cost
    h_weight: Cost
    reopens: bool
    frontier: list[tuple[Cost, Cost, int]]
    """A heap of (priority, -g, node)."""
    reached: dict[State, int]
    """The cheapest node of each state."""
    status: list[int]
    children: list[Step]

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        weights: tuple[Cost, Cost] = (1, 1),
    ) -> None:
        Loop.__init__(self, space, storage, starts, max_cost)
        self.g_weight, self.h_weight = weights = storage.weights(weights)
        # Greedy search promises no cost, unless it has a max_cost to meet.
        self.reopens = bool(self.g_weight) or self.max_cost < self.infinity
        self.nodes = storage.vector(storage.node)
        self.reached = storage.index(self.nodes)
        self.frontier = storage.frontier(type(sum(weights, self.zero)), self.nodes)
        self.status = storage.vector("i1")
        self.children = storage.buffer(storage.step)

    def run(self, budget: int, room: int) -> int:
        space, frontier, children = self.space, self.frontier, self.children
        nodes, status = self.nodes, self.status
        if len(nodes) == 0:
            self.reach(self.starts, NO_NODE, self.zero)
        while len(frontier):
            node = frontier[0][2]
            if status[node] == SUPERSEDED:
                heappop(frontier)
                continue
            state, g, _, _ = nodes[node]
            if space.is_goal(state) and self.accept(node, g):
                return FOUND
            if self.expanded >= budget:
                return PAUSED
            if len(nodes) >= room:
                return FULL
            heappop(frontier)
            status[node] = CLOSED
            children.clear()
            children.extend(space.expand(state))
            prefetch_all(self.reached, children)
            self.expanded += 1
            self.generated += len(children)
            self.reach(children, node, g)
        return EXHAUSTED

    def reach(self, steps: list[Step], parent: int, g_parent: Cost) -> None:
        """Open a node for each step that is the cheapest way yet to its state."""
        nodes, reached = self.nodes, self.reached
        for step in steps:
            state, g = step[0], g_parent + step[1]
            rival = reached.get(state, NO_NODE)
            if rival >= 0 and (nodes[rival][1] <= g or not self.supersede(rival, g)):
                continue
            h = self.space.estimate(state)
            if g + h >= self.ceiling:
                self.least_pruned = min(self.least_pruned, g + h)
                continue
            node = len(nodes)
            nodes.append((state, g, parent, step[2:]))
            self.status.append(OPEN)
            reached[state] = node
            heappush(self.frontier, (self.g_weight * g + self.h_weight * h, -g, node))

    def supersede(self, rival: int, g: Cost) -> bool:
        """Retire a node for a cheaper one of cost `g`, if that is worth the search."""
        if self.status[rival] == CLOSED:
            if not self.reopens or self.nodes[rival][1] - g <= self.noise(g):
                return False
            self.reopened += 1
        self.status[rival] = SUPERSEDED
        return True

    def most_held(self) -> int:
        return len(self.nodes)

    def distances(self) -> Iterator[tuple[State, Cost]]:
        """Yield each state that was reached within `max_cost`, and its least g."""
        for (state, g, _, _), status in zip(self.nodes, self.status, strict=True):
            if status != SUPERSEDED and g <= self.max_cost:
                yield state, g

    def least_open(self) -> Cost:
        if len(self.frontier) == 0:
            return self.infinity
        priority = self.frontier[0][0]
        weight = max(self.g_weight, self.h_weight)
        # Some open node lies on the best path, and its priority is <= weight * f.
        return priority if weight == 1 else priority / weight - rounding(1.0 * priority)
