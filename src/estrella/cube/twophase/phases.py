"""The compiled search: one IDA* loop for each phase, run in turn."""

from dataclasses import dataclass
from typing import Any

from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import EXHAUSTED, FOUND, NO_NODE, PAUSED
from estrella.cube.coordinates import Array
from estrella.cube.twophase.spaces import DIRECTIONS, TURNS

READINGS = 7
"""For each direction: twist, flip, slice, corners, and the three quartets of edges."""
LONGEST = 64
"""More turns than any solution that is sought."""

_ROOM = 1 << 62


@dataclass(slots=True, eq=False, repr=False, init=False)
class Phase(IDAStar):
    """An IDA* loop that can be used again."""

    space: Any

    def restart(self, floor: int, max_cost: int) -> None:
        """Search from `starts` anew, with thresholds from `floor` to `max_cost`."""
        self.stack.clear()
        self.children.clear()
        self.thresholds.clear()
        self.batch_start = self.unexpanded = 0
        self.next_bound, self.ceiling = floor, max_cost + 1

    def go_on(self) -> None:
        """Pass over the goal that was found."""
        self.unexpanded = self.goal

    def retrace(self, turns: Array, end: int) -> tuple[int, int]:
        """Write the turns to the goal, last first, at `end`.

        Return where they end, and the number of the start's node.
        """
        node = self.goal
        while self.nodes[node][2] != NO_NODE:
            turns[end] = self.nodes[node][0][3]
            node, end = self.nodes[node][2], end + 1
        return end, node


@dataclass(slots=True, eq=False, repr=False)
class Handover:
    """Finds the second phase's edge coordinates, which the first does not carry."""

    up: Array
    down: Array
    middle: Array
    """The moves of the three quartets of edges."""
    ranks: Array
    """By the D edges: a number below 24, for their order."""
    edges: Array
    """By the U edges and that rank."""
    orders: Array
    """By the slice's edges."""


@dataclass(slots=True, eq=False, repr=False)
class TwoPhase:
    """Take the ways through the first phase, shortest first, and try to finish them.

    The second phase starts from several at once. Their lookups then overlap, and it
    never searches deep below one when another has a short finish.
    """

    first: Phase
    second: Phase
    handover: Handover
    readings: Array
    """The cube, which the caller fills in."""
    trails: Array
    """For each start of the second phase: its turns, backward, then a direction."""
    turns: Array
    """The best solution, in the same form."""
    report: Array
    longest_finish: int
    """Until there is a solution, `sought` rises to leave the second phase this much."""
    max_cost: int = 0
    sought: int = 0
    """The most that the next solution may cost."""
    cost: int = 0
    """That of the best solution, or -1."""
    depth: int = 0
    """The cost of the first phases that are being tried."""
    floor: int = 0
    finishing: int = 0
    """Whether the second phase is under way."""

    def run(
        self, budget: int, fresh: bool, depth: int, sought: int, max_cost: int
    ) -> None:
        """Search until `budget` expansions in all. If `fresh`, begin at `depth`."""
        if fresh:
            self.depth, self.sought, self.max_cost = depth, sought, max_cost
            self.begin()
        outcome = FOUND
        while outcome != PAUSED and self.lower_bound() <= self.sought:
            if self.finishing:
                outcome = self.finish(budget - self.first.expanded)
            else:
                outcome = self.open(budget - self.second.expanded)
        self.write_report()

    def begin(self) -> None:
        first, second, readings = self.first, self.second, self.readings
        first.expanded = first.generated = first.peak_nodes = 0
        second.expanded = second.generated = second.peak_nodes = 0
        self.cost, self.floor, self.finishing = -1, 0, 0
        for direction in range(DIRECTIONS):
            i, last = READINGS * direction, TURNS + direction
            start = first.space.enter(
                readings[i], readings[i + 1], readings[i + 2], last
            )
            first.starts[direction] = start, 0
            self.floor = max(self.floor, first.space.main.at(start[4]))
        first.restart(self.depth, self.depth)
        second.starts.clear()

    def open(self, budget: int) -> int:
        """Run the first phase to its next goal."""
        first, second = self.first, self.second
        outcome = first.run(budget, _ROOM)
        if outcome == FOUND:
            self.hand_over()
            first.go_on()
        waiting = len(second.starts)
        if waiting * LONGEST == len(self.trails) or (outcome == EXHAUSTED and waiting):
            left = self.sought - self.depth
            second.restart(left & second.space.unit - 1, left)
            self.finishing = 1
        elif outcome == EXHAUSTED:
            self.deepen()
        return outcome

    def deepen(self) -> None:
        self.depth += 1
        self.first.restart(self.depth, self.depth)
        if self.cost < 0 and self.sought < self.depth + self.longest_finish:
            self.sought = min(self.sought + self.second.space.unit, self.max_cost)

    def hand_over(self) -> None:
        """Make the first phase's goal a start of the second."""
        second, tables, trails = self.second, self.handover, self.trails
        last = LONGEST * len(second.starts)
        end, root = self.first.retrace(trails, last)
        trails[end] = self.first.nodes[root][0][3]
        i = READINGS * (trails[end] - TURNS)
        corners, up = self.readings[i + 3], self.readings[i + 4]
        down, middle = self.readings[i + 5], self.readings[i + 6]
        for step in range(end - 1, last - 1, -1):
            turn = trails[step]
            corners = second.space.moves_a[TURNS * corners + turn]
            up, down = tables.up[TURNS * up + turn], tables.down[TURNS * down + turn]
            middle = tables.middle[TURNS * middle + turn]
        edges = tables.edges[24 * up + tables.ranks[down]]
        start = second.space.enter(corners, edges, tables.orders[middle], trails[last])
        second.starts.append((start, 0))

    def finish(self, budget: int) -> int:
        """Run the second phase, and keep the solution that it finds."""
        second = self.second
        outcome = second.run(budget, _ROOM)
        if outcome == FOUND:
            end, root = second.retrace(self.turns, 0)
            start = 0
            while second.starts[start][0] != second.nodes[root][0]:
                start += 1
            for step in range(LONGEST - end):
                self.turns[end + step] = self.trails[LONGEST * start + step]
            self.cost = self.depth + second.nodes[second.goal][1]
            self.sought = self.cost - second.space.unit
        if outcome != PAUSED:
            second.starts.clear()
            self.finishing = 0
        return outcome

    def lower_bound(self) -> int:
        """Return a cost below which every solution that was sought has been met.

        A solution's last turn is a domino turn of its own axis, so in that direction
        its first phase is shorter than the whole.
        """
        bound = max(self.floor, self.depth + (self.depth > 0))
        unit: int = self.second.space.unit
        return bound + (self.sought - bound & unit - 1)  # Rounded up to their parity.

    def write_report(self) -> None:
        first, second, report = self.first, self.second, self.report
        report[0], report[1] = self.cost, self.depth
        report[2] = min(self.lower_bound(), self.sought + second.space.unit)
        report[3] = first.expanded + second.expanded
        report[4] = first.generated + second.generated
        report[5] = first.peak_nodes + second.peak_nodes
