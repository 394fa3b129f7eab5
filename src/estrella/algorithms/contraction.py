"""Building a contraction hierarchy.

Nodes leave the graph one by one, least important first. Wherever a shortest path went
through the node that leaves, a shortcut between its neighbours keeps the cost.
"""

from dataclasses import dataclass
from math import inf
from typing import Any

from estrella.algorithms.containers.labels import Labels
from estrella.algorithms.loop import EXHAUSTED, FULL, NO_NODE, PAUSED

OUT, IN = 0, 1
TOO_DENSE = 4
"""Why `run` returned: each node that is left has too many pairs of neighbours."""

MOST_PAIRS = 1 << 14
MOST_HOPS = 1 << 30
_EFFORT_PER_PAIR, _MOST_EFFORT = 16, 20_000
"""A witness search that gives up costs a needless shortcut, never a wrong answer."""
_HUB_DEGREE = 1000


@dataclass(slots=True, eq=False, repr=False)
class Rows:
    """Lists of (neighbour, arc, cost) in one pool. A full list moves to its end."""

    rows: Any
    """Records of `first`, `size` and `room`, at 2 * node + OUT and 2 * node + IN."""
    pool: Any
    used: int

    def size(self, row: int) -> int:
        return self.rows[row].size + 0  # type: ignore[no-any-return]

    def places(self, row: int) -> range:
        return range(self.rows[row].first, self.rows[row].first + self.size(row))

    def find(self, row: int, neighbour: int) -> int:
        for place in self.places(row):
            if self.pool[place][0] == neighbour:
                return place
        return NO_NODE

    def put(self, row: int, entry: tuple[int, int, float]) -> None:
        """Add an entry, or replace the one for its neighbour."""
        place, record = self.find(row, entry[0]), self.rows[row]
        if place == NO_NODE:
            if record.size == record.room:
                for i in range(record.size):
                    self.pool[self.used + i] = self.pool[record.first + i]
                record.first, record.room = self.used, 2 * record.size + 1
                self.used += record.room
            place = record.first + record.size
            record.size += 1
        self.pool[place] = entry

    def remove(self, row: int, neighbour: int) -> None:
        record = self.rows[row]
        self.pool[self.find(row, neighbour)] = self.pool[record.first + record.size - 1]
        record.size -= 1


@dataclass(slots=True, eq=False, repr=False)
class Contraction:
    """Contracts a graph without loops or parallel arcs, for a while at a time.

    The rows of a contracted node stay as they were: its arcs to and from later nodes.
    """

    graph: Rows
    halves: Any
    """For each arc: the two that it stands for, and its length in hops."""
    arcs: int
    queue: Labels
    witnesses: Labels
    levels: Any
    needed: Any
    """The places in the pool of the pairs of arcs that need a shortcut."""
    order: Any
    two_way: bool
    """Whether each arc has an equal opposite, so that one witness serves both ways."""
    needed_count: int = 0
    queued: int = 0
    contracted: int = 0
    weighed: int = 0
    """How many priorities have been worked out."""
    work: int = 0
    """About how many arcs have been looked at."""

    def run(self, budget: int) -> int:
        """Contract until `work` reaches `budget`, and say why it stopped."""
        while self.work < budget:
            fresh = self.queued < len(self.order)
            if not fresh and self.queue.size == 0:
                return EXHAUSTED
            node = self.queued if fresh else self.queue.pop()
            self.queued += fresh
            # Priorities seldom fall, so each is brought up to date only at the top.
            priority = self.priority(node)
            if fresh or priority > self.queue.least():
                self.queue.open(node, priority)
            elif self.pairs(node) > MOST_PAIRS:
                return TOO_DENSE
            elif self.has_room(node):
                self.contract(node)
            else:
                self.queue.open(node, priority)
                return FULL
        return PAUSED

    def pairs(self, node: int) -> int:
        return self.graph.size(2 * node + IN) * self.graph.size(2 * node + OUT)

    def priority(self, node: int) -> float:
        """Find the shortcuts that `node` needs, and weigh them against its own arcs."""
        self.weighed += 1
        self.work += 1
        if self.pairs(node) > MOST_PAIRS:
            return float(MOST_HOPS + self.pairs(node))
        self.needed_count = 0
        for entering in self.graph.places(2 * node + IN):
            self.find_shortcuts(node, entering)
        arcs = hops = new_hops = 0
        for row in range(2 * node, 2 * node + 2):
            for place in self.graph.places(row):
                arcs += 1
                hops += self.hops(place)
        for i in range(self.needed_count):
            new_hops += self.hops(self.needed[i][0]) + self.hops(self.needed[i][1])
        growth = self.needed_count / max(arcs, 1) + new_hops / max(hops, 1)
        return self.levels[node] + growth  # type: ignore[no-any-return]

    def hops(self, place: int) -> int:
        return self.halves[self.graph.pool[place][1]][2]  # type: ignore[no-any-return]

    def find_shortcuts(self, node: int, entering: int) -> None:
        """Note each way on through `node` for which no other is found as cheap."""
        pool, witnesses = self.graph.pool, self.witnesses
        tail, _, before = pool[entering]
        bound = -inf
        for leaving in self.graph.places(2 * node + OUT):
            if self.is_asked(tail, pool[leaving][0]):
                bound = max(bound, before + pool[leaving][2])
        witnesses.clear()
        witnesses.relax(tail, 0.0, NO_NODE)
        give_up = self.work + min(_EFFORT_PER_PAIR * self.pairs(node), _MOST_EFFORT)
        for leaving in self.graph.places(2 * node + OUT):
            head, _, after = pool[leaving]
            if not self.is_asked(tail, head):
                continue
            cost = before + after
            reach = cost - self.look_back(head, node, cost)
            while witnesses.least() <= reach and self.work < give_up:
                if witnesses.g(head) <= cost:
                    break
                self.widen(node, bound)
            if cost < witnesses.g(head):
                self.need(entering, leaving)
                if self.two_way:
                    back = self.graph.find(2 * node + IN, head)
                    self.need(back, self.graph.find(2 * node + OUT, tail))

    def is_asked(self, tail: int, head: int) -> bool:
        return head > tail if self.two_way else head != tail

    def need(self, entering: int, leaving: int) -> None:
        self.needed[self.needed_count] = entering, leaving
        self.needed_count += 1

    def look_back(self, head: int, avoided: int, cost: float) -> float:
        """Try the arcs into `head` for a witness; return the least that one costs."""
        witnesses, degree, least = self.witnesses, self.graph.size(2 * head + IN), inf
        if witnesses.g(head) <= cost or degree >= _HUB_DEGREE:
            return 0.0
        self.work += degree
        for place in self.graph.places(2 * head + IN):
            tail, _, step = self.graph.pool[place]
            if tail != avoided:
                least = min(least, step)
                if witnesses.g(tail) + step <= cost:
                    witnesses.relax(head, witnesses.g(tail) + step, tail)
                    break
        return least

    def widen(self, avoided: int, bound: float) -> None:
        """Take one step of the witness search."""
        node = self.witnesses.pop()
        g, degree = self.witnesses.g(node), self.graph.size(2 * node + OUT)
        if degree < _HUB_DEGREE:
            self.work += degree
            for place in self.graph.places(2 * node + OUT):
                head, _, cost = self.graph.pool[place]
                if g + cost <= bound and head != avoided:
                    self.witnesses.relax(head, g + cost, node)

    def has_room(self, node: int) -> bool:
        graph, wanted = self.graph, 0
        for side in range(2):
            added = graph.size(2 * node + 1 - side)
            for place in graph.places(2 * node + side):
                size = graph.size(2 * graph.pool[place][0] + 1 - side)
                wanted += 4 * (size + added + 1)  # A row may double more than once.
        spare_arcs = len(self.halves) - self.arcs
        return (
            wanted <= len(graph.pool) - graph.used and self.needed_count <= spare_arcs
        )

    def contract(self, node: int) -> None:
        graph = self.graph
        for side in range(2):
            for place in graph.places(2 * node + side):
                neighbour = graph.pool[place][0]
                self.work += graph.size(2 * neighbour + 1 - side)
                graph.remove(2 * neighbour + 1 - side, node)
                level = max(self.levels[neighbour], self.levels[node] + 1)
                self.levels[neighbour] = level
        for i in range(self.needed_count):
            entering, leaving = self.needed[i]
            self.add_shortcut(entering, leaving)
        self.order[self.contracted] = node
        self.contracted += 1

    def add_shortcut(self, entering: int, leaving: int) -> None:
        graph = self.graph
        tail, first, before = graph.pool[entering]
        head, second, after = graph.pool[leaving]
        self.work += graph.size(2 * tail + OUT) + graph.size(2 * head + IN)
        # A search that gave up may have missed even an arc from the tail to the head.
        rival = graph.find(2 * tail + OUT, head)
        if rival == NO_NODE or before + after < graph.pool[rival][2]:
            hops = min(self.hops(entering) + self.hops(leaving), MOST_HOPS)
            self.halves[self.arcs] = first, second, hops
            graph.put(2 * tail + OUT, (head, self.arcs, before + after))
            graph.put(2 * head + IN, (tail, self.arcs, before + after))
            self.arcs += 1
