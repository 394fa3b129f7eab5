"""Simplified memory-bounded A*."""

from dataclasses import dataclass

from estrella.algorithms.containers.heap import Heap
from estrella.algorithms.containers.index import fingerprint
from estrella.algorithms.containers.skew import END, SkewHeaps
from estrella.algorithms.containers.storage import Records, Storage
from estrella.algorithms.loop import (
    BUSY,
    EXHAUSTED,
    FOUND,
    FULL,
    NO_NODE,
    PAUSED,
    Loop,
    Node,
)
from estrella.algorithms.recorder import (
    BACK_UP,
    DROP,
    EXPAND,
    GENERATE,
    MOVE,
    PRUNE,
    REMEMBER,
    REPEAT,
    RESUME,
)
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step
from estrella.core.primitives import out_of_line

ROOT = 0
"""The parent of the starts. It holds no state, so it does not count as a node."""

ALL_BORN = -1

AS_MANY_AS_FIT = 1 << 62
"""The `max_nodes` of a search that has not yet met its memory limit."""

_ITEMS_PER_NODE = 3
_TURNS_PER_EXPANSION = 8


class Record:
    """The part of a node that changes."""

    __slots__ = (  # noqa: RUF023
        "f",  # The least f among its successors that are not in memory.
        "serial",  # When it was added.
        "depth",
        "rank",  # Which of its parent's successors it is.
        "unborn",  # The rank of its next new successor, or ALL_BORN.
        "forgotten",  # A heap of the (f, rank) of its dropped successors.
        "children",  # How many of its successors are in memory.
        "twin",  # The next node of the same state.
    )
    f: Cost
    serial: int
    depth: int
    rank: int
    unborn: int
    forgotten: int
    children: int
    twin: int


@dataclass(slots=True, eq=False, repr=False, init=False)
class SMAStar(Loop):
    """A* that holds at most `max_nodes` nodes, and so paths of one step fewer.

    It takes the deepest node of least f and generates one successor. To make room it
    drops the shallowest leaf of highest f, whose parent remembers that f. Values are
    backed up only then: while a child is in memory, it speaks for itself, and
    telling all its ancestors would cost O(depth) instead of O(log max_nodes).
    """

    max_nodes: int
    nodes: list[Node]
    records: Records[Record]
    reached: dict[State, int]
    """The first node in each state's chain of twins."""
    best: Heap
    leaves: Heap
    """The same order as `best`, reversed."""
    forgotten: SkewHeaps
    max_items: int
    """The most nodes and forgotten successors, together, that memory allows."""
    free: list[int]
    children: list[Step]
    children_of: int
    added: int
    least_too_deep: Cost
    """The least f of a node that was cut off because no longer path fits."""
    depth_matters: bool
    depth_was_ignored: bool

    def __init__(
        self,
        space: Space,
        storage: Storage,
        starts: list[State],
        max_cost: Cost,
        max_nodes: int,
    ) -> None:
        Loop.__init__(self, space, storage, starts, max_cost)
        cost = storage.cost
        self.max_nodes = max_nodes
        self.nodes = storage.vector((storage.state, cost, "i4", ((), cost)))
        self.records = storage.records(Record, (cost, "i8", *["i4"] * 6))
        self.reached = storage.index(self.nodes)
        self.best = storage.heap((cost, "i4", "i8", "i4"))
        self.leaves = storage.heap((cost, "i4", "i8", "i4"))
        cells = storage.vector(((cost, "i4"), "i4", "i4"), _ITEMS_PER_NODE)
        self.forgotten, self.max_items = SkewHeaps(cells), AS_MANY_AS_FIT
        self.free = storage.vector("i4")
        self.children, self.children_of = storage.buffer(storage.step), NO_NODE
        self.added, self.least_too_deep = 0, self.infinity
        self.depth_matters = self.depth_was_ignored = False

    def run(self, budget: int, room: int) -> int:
        if len(self.nodes) == 0:
            self.plant_root()
        # An expansion may have any number of successors, so they too end a run.
        for _ in range(_TURNS_PER_EXPANSION * (budget - self.expanded + 1)):
            f, _, _, node = self.best.top()
            if f >= self.infinity:
                return EXHAUSTED
            state, g, _, _ = self.nodes[node]
            is_new = node != ROOT and self.records[node].unborn == 0
            if is_new and self.space.is_goal(state) and self.accept(node, g):
                return FOUND
            if is_new and self.expanded >= budget:
                return PAUSED
            if self.size() >= room:
                return FULL
            if self.items() >= self.max_items and self.has_spare_leaf(node):
                self.drop_worst_leaf()
                continue
            self.expanded += is_new
            if self.recorder.on:
                self.note(EXPAND if is_new else RESUME, node, f)
            self.generate_next(node, f)
            if self.depth_matters and self.depth_was_ignored:
                self.start_over()
        return BUSY

    def generate_next(self, parent: int, f_parent: Cost) -> None:
        """Generate the next new successor, or else the best forgotten one."""
        record, children = self.records[parent], self.children
        self.expand(parent)
        rank = record.unborn
        if rank == ALL_BORN:
            _, rank = self.forgotten.first(record.forgotten)
            record.forgotten = self.forgotten.rest(record.forgotten)
        else:
            record.unborn = rank + 1 if rank + 1 < len(children) else ALL_BORN
        self.update(parent)
        if rank < len(children):
            self.generated += parent != ROOT
            self.consider(children[rank], parent, rank, f_parent)
        if self.recorder.on:
            self.note_memory(parent)

    def expand(self, node: int) -> None:
        """Put the steps from `node` in `children`, unless they are still there."""
        if node != self.children_of:
            self.children.clear()
            if node == ROOT:
                self.children.extend(self.starts)
            else:
                self.children.extend(self.space.expand(self.nodes[node][0]))
            self.children_of = node

    def consider(self, step: Step, parent: int, rank: int, f_parent: Cost) -> None:
        """Add the node that `step` leads to, unless it is needless."""
        state, g = step[0], self.nodes[parent][1] + step[1]
        if self.is_repeat(step, g, parent, rank):
            if self.recorder.on:
                self.note_child(REPEAT, state, g, parent, self.zero)
            return
        h = self.space.estimate(state)
        f = max(f_parent, g + h)
        if f >= self.ceiling:
            if self.recorder.on:
                self.note_child(PRUNE, state, g, parent, h)
            self.least_pruned = min(self.least_pruned, f)
            return
        at_depth_limit = self.records[parent].depth + 2 >= self.max_nodes
        if at_depth_limit and not (self.space.is_goal(state) and g <= self.max_cost):
            self.least_too_deep = min(self.least_too_deep, f)
            self.depth_matters, f = True, self.infinity
        self.count_child(parent, 1)
        if len(self.best) > self.max_nodes:
            self.drop_worst_leaf()
        node = self.add((state, g, parent, step), f, rank)
        self.records[node].twin = self.reached.get(state, NO_NODE)
        self.reached[state] = node
        if self.recorder.on:
            self.recorder.record((GENERATE, state, g, parent, node, h, f))

    def is_repeat(self, step: Step, g: Cost, parent: int, rank: int) -> bool:
        """Say whether a node in memory is as good; retire those that are worse."""
        depth, noise = self.records[parent].depth + 1, self.noise(g)
        twin = self.reached.get(step[0], NO_NODE)
        while twin != NO_NODE:
            dearer, deeper = g - self.nodes[twin][1], depth - self.records[twin].depth
            if abs(dearer) <= noise and deeper == 0:
                if self.settle_tie(twin, step, parent, rank):
                    return True
            elif self.outweighs(dearer, deeper, noise):
                return True
            elif self.outweighs(-dearer, -deeper, noise):
                self.retire(twin)
            twin = self.records[twin].twin
        return False

    def outweighs(self, dearer: Cost, deeper: int, noise: Cost) -> bool:
        """Say whether a path so much dearer and deeper than another is needless.

        A dearer but shallower path may be the only one that fits in memory. Keeping
        all of those is slow, so they are kept only once some path has not fitted.
        """
        if dearer >= -noise and deeper >= 0:
            return True
        if dearer > noise and not self.depth_matters:
            self.depth_was_ignored = True
            return True
        return False

    def settle_tie(self, twin: int, step: Step, parent: int, rank: int) -> bool:
        """Keep one node for two equal paths, under the parent first in a fixed order.

        "First come" is no fixed order once nodes are forgotten: two equal paths could
        each be given up for the other, and both be lost.
        """
        state, g, old_parent, _ = self.nodes[twin]
        if old_parent == parent:
            return True
        old = fingerprint(self.nodes[old_parent][0])
        new = fingerprint(self.nodes[parent][0])
        if new < old:
            self.nodes[twin] = (state, g, parent, step)
            self.records[twin].rank = rank
            self.count_child(parent, 1)
            self.count_child(old_parent, -1)
            if self.recorder.on:
                self.note(MOVE, twin, g)
        return bool(new != old)

    def add(self, entry: Node, f: Cost, rank: int) -> int:
        if len(self.free):
            node = self.free.pop()
            self.nodes[node] = entry
        else:
            node = len(self.nodes)
            self.nodes.append(entry)
            self.records.append_blank()
            self.peak_nodes = node
        self.added += 1
        record = self.records[node]
        record.depth = -1 if node == ROOT else self.records[entry[2]].depth + 1
        record.f, record.serial, record.rank = f, self.added, rank
        record.unborn, record.forgotten, record.children = 0, END, 0
        self.update(node)
        return node

    @out_of_line
    def drop_worst_leaf(self) -> None:
        node = self.leaves.top()[3]
        record, parent = self.records[node], self.nodes[node][2]
        self.best.remove(node)
        self.leaves.remove(node)
        self.unchain(node)
        self.forgotten.clear(record.forgotten)
        self.free.append(node)
        if node == self.children_of:
            self.children_of = NO_NODE
        if record.f < self.infinity:
            above, memory = self.records[parent], (record.f, record.rank)
            above.forgotten = self.forgotten.insert(above.forgotten, memory)
        self.count_child(parent, -1)
        if self.recorder.on:
            self.note(DROP, node, record.f)
            self.note_memory(parent)

    def unchain(self, node: int) -> None:
        state, after = self.nodes[node][0], self.records[node].twin
        twin = self.reached.get(state, NO_NODE)
        if twin != node:
            while self.records[twin].twin != node:
                twin = self.records[twin].twin
            self.records[twin].twin = after
        elif after != NO_NODE:
            self.reached[state] = after
        else:
            del self.reached[state]

    def retire(self, node: int) -> None:
        """Give up the successors of `node` that are not in memory."""
        record = self.records[node]
        self.forgotten.clear(record.forgotten)
        record.unborn, record.forgotten = ALL_BORN, END
        self.update(node)
        if self.recorder.on:
            self.note_memory(node)

    def note_memory(self, node: int) -> None:
        record, least = self.records[node], self.infinity
        if record.forgotten != END:
            least = self.forgotten.first(record.forgotten)[0]
        all_born = record.unborn == ALL_BORN
        self.note(BACK_UP if all_born else REMEMBER, node, least)

    def count_child(self, node: int, change: int) -> None:
        self.records[node].children += change
        self.update(node)

    @out_of_line
    def update(self, node: int) -> None:
        """Bring the f of `node`, and its places in the heaps, up to date."""
        record = self.records[node]
        if record.unborn == ALL_BORN:
            record.f = self.infinity
            if record.forgotten != END:
                record.f = self.forgotten.first(record.forgotten)[0]
        self.best.put((record.f, -record.depth, record.serial, node))
        if record.children == 0 and node != ROOT:
            self.leaves.put((-record.f, record.depth, -record.serial, node))
        else:
            self.leaves.remove(node)

    def plant_root(self) -> None:
        step = self.starts[0]
        self.add((step[0], self.zero, NO_NODE, step), self.zero, 0)

    def start_over(self) -> None:
        while len(self.leaves):
            self.drop_worst_leaf()
        self.retire(ROOT)
        self.records[ROOT].unborn, self.records[ROOT].f = 0, self.zero
        self.update(ROOT)
        self.depth_was_ignored = False

    def node(self, number: int) -> Node:
        return self.nodes[number]

    def has_spare_leaf(self, best: int) -> bool:
        return len(self.leaves) > 0 and self.leaves.top()[3] != best

    def items(self) -> int:
        return len(self.best) + self.forgotten.used

    def size(self) -> int:
        return max(len(self.nodes), self.items() // _ITEMS_PER_NODE)

    def settle_for(self, room: int) -> int:
        if self.max_items != AS_MANY_AS_FIT or len(self.nodes) <= 1:
            return room
        if len(self.nodes) >= room:
            if self.max_nodes != AS_MANY_AS_FIT:
                return room
            # One more than are held, so that none of them is at the depth limit.
            self.max_nodes = len(self.nodes)
        self.max_items = _ITEMS_PER_NODE * room
        return room + 2

    def least_cut_off(self) -> Cost:
        return min(self.least_pruned, self.least_too_deep)

    def least_open(self) -> Cost:
        return self.best.top()[0] if self.nodes else 0

    def solution(self) -> list[Node]:
        # A node that changed parents kept its g, which may be off by a rounding.
        path, g = [], self.zero
        for state, _, parent, step in Loop.solution(self)[1:]:
            g += step[1]
            path.append((state, g, parent, step))
        return path
