"""A route through a network, as a problem for any algorithm."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.potentials import distance
from estrella.algorithms.space import Space
from estrella.core.costs import Cost, State, Step
from estrella.core.problem import Heuristic
from estrella.core.result import Result
from estrella.engine.budget import UNLIMITED, Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import LARGEST_INTEGER, Encoding, Purpose
from estrella.engine.interpreted import Interpreted
from estrella.engine.plans import general_plan
from estrella.graph.arrays import Array, Ends
from estrella.graph.geometry import POINT
from estrella.graph.path import Path

if TYPE_CHECKING:
    from estrella.graph.network import Network

_LINKED, _GOAL = 1, 2


@dataclass(slots=True, eq=False, repr=False)
class Beeline:
    """The least cost of a straight line to a ball that holds every target."""

    points: Any
    rate: float = 0.0
    centre: int = 0
    radius: float = 0.0

    def estimate(self, node: int) -> float:
        if self.rate == 0 or node >= len(self.points):
            return 0.0
        apart = distance(self.points.item(node), self.points.item(self.centre))
        return max(0.0, self.rate * (apart - self.radius))


@dataclass(slots=True, eq=False, repr=False)
class NetworkSpace(Space):
    """A state is a node's number, alone in a tuple."""

    arcs: Arcs
    links: Any
    """The steps from the start and to the goal, as (tail, head, cost)."""
    roles: Any
    beeline: Beeline
    branching: int

    def expand(self, state: State) -> Iterator[Step]:
        node, arcs = state[0], self.arcs
        if node < len(arcs.first) - 1:
            for arc in arcs.row(node):
                if arcs.costs[arc] < math.inf:
                    yield (arcs.heads[arc],), self.price(arcs.costs[arc])
        if self.roles[node] == _LINKED:
            for i in range(len(self.links)):
                if self.links[i][0] == node:
                    yield (self.links[i][1],), self.price(self.links[i][2])

    def is_goal(self, state: State) -> bool:
        return self.roles[state[0]] == _GOAL  # type: ignore[no-any-return]

    def estimate(self, state: State) -> Cost:
        return self.price(self.beeline.estimate(state[0]))

    def price(self, cost: float) -> Cost:
        return cost


@dataclass(slots=True, eq=False, repr=False)
class WholeSpace(NetworkSpace):
    def price(self, cost: float) -> Cost:
        return int(cost)


class NetworkProblem(Domain):
    """From any of `sources` to any of `targets`, or for `direct` by no arc at all.

    A state is a node's number, unless a subclass renames it. Two more are the start,
    `network.size`, and the goal, which follows it. Without `joined` they are left
    out, and the ends, which must then cost nothing, are the starts and the goals.
    """

    def __init__(
        self,
        network: "Network",
        sources: Ends,
        targets: Ends | None,
        direct: Cost = math.inf,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        *,
        backward: bool = False,
        joined: bool = True,
    ) -> None:
        self.network, self.sources, self.targets = network, sources, targets or []
        self._direct, self._joined = direct, joined
        self._arcs = network.reverse if backward else network.arcs
        self._links: dict[int, list[tuple[int, Cost]]] = {}
        self._starts = [node for node, _ in sources]
        self._goals = [node for node, _ in self.targets]
        if joined:
            self._join(network.size, network.size + 1)
        self.own_heuristic = heuristic is not None
        self._beeline_at: tuple[int, Beeline] | None = None
        super().__init__(
            starts=map(self.state, self._starts),
            successors=self._steps,
            goals=None if targets is None else map(self.state, self._goals),
            heuristic=self._estimate if heuristic is None else heuristic,
            admissible=admissible,
        )

    def _join(self, start: int, goal: int) -> None:
        self._starts, self._goals = [start], [goal]
        links = [(start, *end) for end in [*self.sources, (goal, self._direct)]]
        for tail, head, cost in links + [(n, goal, c) for n, c in self.targets]:
            if cost < math.inf:
                self._links.setdefault(tail, []).append((head, cost))

    def state(self, number: int) -> State:
        return number

    def number(self, state: State) -> int:
        return state  # type: ignore[no-any-return]

    def states(self, numbers: Array) -> Array:
        return np.fromiter(map(self.state, numbers.tolist()), object, len(numbers))

    def identity(self) -> object:
        ends = self.starts, self.sources, self.targets, self._direct
        return "network", self.network.identity(), ends

    def version(self) -> int:
        return self.network.version

    @property
    def compiles_as(self) -> Any:  # type: ignore[override]
        plain = self.network.compiled and not self.own_heuristic
        return (NetworkSpace, self._whole) if plain else None

    @property
    def _whole(self) -> bool:
        return self.network.whole and self._whole_links

    @cached_property
    def _whole_links(self) -> bool:
        return all(cost % 1 == 0 for steps in self._links.values() for _, cost in steps)

    def _steps(self, state: State) -> list[Step]:
        node, arcs = self.number(state), self._arcs
        steps: list[Step] = []
        if node < self.network.size:
            row = slice(arcs.first.item(node), arcs.first.item(node + 1))
            heads, costs = arcs.heads[row].tolist(), arcs.costs[row].tolist()
            steps += zip(heads, costs, strict=True)
        whole = self._whole
        return [
            (self.state(head), int(cost) if whole else cost)
            for head, cost in steps + self._links.get(node, [])
            if cost < math.inf
        ]

    def _estimate(self, state: State) -> Cost:
        h = self._beeline().estimate(self.number(state))
        return int(h) if self._whole or self.network.exact else h

    def _beeline(self) -> Beeline:
        if self._beeline_at is None or self._beeline_at[0] != self.version():
            line, beeline = self.network.straight_line(), Beeline(np.empty(0, POINT))
            if line and self.targets:
                points = [line.table.item(node) for node, _ in self.targets]
                radius = max(distance(points[0], point) for point in points)
                beeline = Beeline(line.table, line.scale, self.targets[0][0], radius)
            self._beeline_at = self.version(), beeline
        return self._beeline_at[1]

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        if not compiled:
            return Interpreted(self, purpose)
        links = [(tail, *step) for tail, steps in self._links.items() for step in steps]
        roles = np.zeros(self.network.size + 2, "u1")
        roles[list(self._links)] = _LINKED
        roles[[] if purpose is Purpose.EXPLORE else self._goals] = _GOAL
        space = (WholeSpace if self._whole else NetworkSpace)(
            self._arcs,
            np.array(links, "i8, i8, f8"),
            roles,
            self._beeline() if purpose.informed else Beeline(np.empty(0, POINT)),
            int(np.diff(self._arcs.first).max(initial=0)) + len(links),
        )
        return _NetworkEncoding(self, space, self._starts)

    def plan(self, budget: Budget, optimal: bool, table_limit: int | None) -> Result:
        counted = budget.expansions_left < UNLIMITED or budget.memory_limit is not None
        if self.own_heuristic or counted or not self.targets:
            return general_plan(self, budget, optimal)
        if not self.network.compiled:
            with self.network.interpreting():
                return general_plan(self, budget, optimal)
        result = self.network.search(self.sources, self.targets, budget)
        if self._direct < result.cost:
            # No path is cheaper, so A* takes that step before it has gone far.
            return general_plan(self, budget, optimal)
        if result:
            nodes = np.asarray(result.path)
            if self._joined:
                nodes = np.concatenate([self._starts, nodes, self._goals])
                result.actions += [None, None]
            result.path = Path(nodes, self.states)  # type: ignore[assignment]
        return self.finish(result)

    def finish(self, result: Result) -> Result:
        """Make the path a `Path`, whose `numbers` are those of its states."""
        if isinstance(result.path, list):
            numbers = np.array([self.number(state) for state in result.path], "i4")
            result.path = Path(numbers, self.states)  # type: ignore[assignment]
        return result


class _NetworkEncoding(Encoding):
    def __init__(
        self, problem: NetworkProblem, space: Space, starts: list[int]
    ) -> None:
        whole = isinstance(space, WholeSpace)
        super().__init__(space, [(n,) for n in starts], True, int if whole else float)
        self.largest_cost = LARGEST_INTEGER if whole else math.inf
        self._state = problem.state

    def decode(self, state: State) -> State:
        return self._state(state[0])
