"""Beam search."""

from dataclasses import dataclass

from estrella.algorithms.containers.heap import Heap
from estrella.algorithms.containers.storage import Storage
from estrella.algorithms.loop import EXHAUSTED, FOUND, FULL, NO_NODE, PAUSED, Loop, Node
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State


@dataclass(slots=True, eq=False, repr=False, init=False)
class Beam(Loop):
    """Search breadth-first, keeping at each depth only the `width` nodes of least f.

    Its time is steady, and its paths are far shorter than those of weighted A*. But it
    proves nothing: it may be exhausted though there is a solution.
    """

    width: int
    nodes: list[Node]
    reached: dict[State, int]
    next_node: int
    children: list[Node]
    ranking: Heap
    """The (f, number) of each of the children."""

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        width: int,
    ) -> None:
        Loop.__init__(self, space, storage, starts, max_cost)
        self.width, self.next_node = width, 0
        self.nodes = storage.vector(storage.node)
        self.reached = storage.index(self.nodes)
        self.children = storage.vector(storage.node)
        self.ranking = storage.heap((storage.cost, "i4"))

    def run(self, budget: int, room: int) -> int:
        space, nodes = self.space, self.nodes
        for step in self.starts:
            self.nominate((step[0], self.zero, NO_NODE, step))
        self.starts.clear()
        while self.next_node < len(nodes) or self.keep_the_best():
            node = self.next_node
            state, g, _, _ = nodes[node]
            if space.is_goal(state) and self.accept(node, g):
                return FOUND
            if self.expanded >= budget:
                return PAUSED
            if len(nodes) + len(self.children) >= room:
                return FULL
            self.next_node += 1
            self.expanded += 1
            for step in space.expand(state):
                self.generated += 1
                self.nominate((step[0], g + step[1], node, step))
        return EXHAUSTED

    def nominate(self, child: Node) -> None:
        state, g, _, _ = child
        f = g + self.space.estimate(state)
        if f < self.ceiling:
            self.ranking.put((f, len(self.children)))
            self.children.append(child)

    def keep_the_best(self) -> bool:
        """Make the next layer from the children; say whether it has any node."""
        nodes, ranking = self.nodes, self.ranking
        self.peak_nodes = max(self.peak_nodes, len(nodes) + len(self.children))
        while len(ranking) and len(nodes) < self.next_node + self.width:
            number = ranking.top()[1]
            ranking.remove(number)
            child = self.children[number]
            if child[0] not in self.reached:
                nodes.append(child)
                self.reached[child[0]] = len(nodes) - 1
        ranking.clear()
        self.children.clear()
        return self.next_node < len(nodes)

    def node(self, number: int) -> Node:
        return self.nodes[number]

    def least_cut_off(self) -> Cost:
        return self.zero

    def least_open(self) -> Cost:
        return self.zero
