"""The part of a problem's space that a search has reached, as arrays."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from estrella.algorithms.explorer import Explorer
from estrella.algorithms.loop import EXHAUSTED, NO_NODE
from estrella.core.costs import Cost, State, as_number
from estrella.core.errors import LimitError
from estrella.core.problem import Problem
from estrella.engine.budget import Budget
from estrella.engine.driver import Driver
from estrella.engine.encoding import LARGEST_WHOLE_FLOAT
from estrella.engine.methods import Method

Array: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False)
class StateSpace:
    """Numbered states, and the steps from those that were expanded.

    `g`, `h` and `costs` hold floats, unless that could round an integer or a
    `Fraction`; then they hold Python's own numbers.
    """

    state: Callable[[int], State]
    """Gives the user's state that has a number."""
    g: Array
    parents: Array
    h: Array
    is_goal: Array
    expanded: Array
    tails: Array
    """Where each step starts. Steps that were pruned are left out."""
    heads: Array
    costs: Array
    exact: bool
    """Whether no step's cost is a float."""
    complete: bool
    """Whether it has every state and step that the starts lead to."""

    def __len__(self) -> int:
        return len(self.g)

    def number(self, value: Any) -> Cost:
        """Return an item of the arrays as the user would write it."""
        value = as_number(value)
        return int(value) if self.exact and value % 1 == 0 else value

    def distances_to_goals(self) -> tuple[Array, Array]:
        """Return each state's least cost to a goal, and its next state on that way.

        Unless the space is complete, these costs are only upper bounds.
        """
        goals, size = np.flatnonzero(self.is_goal), len(self)
        if self.costs.dtype == object or not len(goals):
            return self._exact_distances(goals.tolist())
        from scipy.sparse import csgraph, csr_array

        # Built by rows, since SciPy would add up the costs of parallel steps.
        order = np.argsort(self.heads, kind="stable")
        first = np.searchsorted(self.heads[order], np.arange(size + 1)).astype("i4")
        reverse = csr_array((self.costs[order], self.tails[order], first), (size, size))
        left, onward, _ = csgraph.dijkstra(
            reverse, indices=goals, min_only=True, return_predecessors=True
        )
        return left, np.maximum(onward, NO_NODE)

    def _exact_distances(self, goals: list[int]) -> tuple[Array, Array]:
        size = len(self)
        left, onward = np.full(size, math.inf, self.g.dtype), np.full(size, NO_NODE)
        if not goals:
            return left, onward
        steps: list[list[tuple[int, Cost]]] = [[] for _ in range(size)]
        columns = self.heads.tolist(), self.tails.tolist(), self.costs
        for head, tail, cost in zip(*columns, strict=True):
            steps[head].append((tail, cost))
        search = Exploration(Problem(starts=goals, successors=steps.__getitem__))
        search.proceed(budget := Budget({}))
        found = search.space()
        if not found.complete:
            raise LimitError(budget.out_of_memory())
        numbers = np.array([*map(found.state, range(len(found))), NO_NODE])
        left[numbers[:-1]] = list(map(found.number, found.g))
        onward[numbers[:-1]] = numbers[found.parents]
        return left, onward


class Exploration(Driver):
    """Explores a problem past its goals: by g, or if `guided` in the order of A*."""

    def __init__(
        self, problem: Problem, max_cost: Cost = math.inf, guided: bool = False
    ) -> None:
        method = Method("explore", Explorer, {"guided": guided})
        super().__init__(problem, method, max_cost)

    @property
    def _loop(self) -> Explorer:
        assert isinstance(self.run.loop, Explorer)
        return self.run.loop

    def met_goal(self) -> bool:
        return bool(_array(self._loop.at_goal, "?").any())

    def space(self) -> StateSpace:
        """Return what has been reached so far."""
        loop, survey = self._loop, self._loop.expander
        nodes, number = self._numbering()
        expansions = _array(survey.expansions, "i4")
        # The steps of a node that gave way to a cheaper one are that one's to list.
        current = nodes[number[expansions]] == expansions
        degrees, heads = _array(survey.degrees, "i4"), _array(survey.heads, "i4")
        kept = np.repeat(current, degrees) & (heads != NO_NODE)
        expanded = np.zeros(len(nodes), "?")
        expanded[number[expansions[current]]] = True
        g, h, costs, exact = self._numbers()
        kept &= costs < math.inf
        decode, arrivals = self.run.encoding.decode, loop.arrivals
        return StateSpace(
            state=lambda i: decode(arrivals[nodes[i]][0]),
            g=g[nodes],
            parents=number[_array(loop.parents, "i4")[nodes]],
            h=np.maximum(h[nodes], 0),
            is_goal=_array(loop.at_goal, "?")[nodes],
            expanded=expanded,
            tails=np.repeat(number[expansions], degrees)[kept],
            heads=number[heads[kept]],
            costs=costs[kept],
            exact=exact,
            complete=self.outcome == EXHAUSTED and loop.least_pruned == loop.infinity,
        )

    def _numbering(self) -> tuple[Array, Array]:
        """Return the node of each state, and the state of each node and of NO_NODE."""
        loop, identify = self._loop, Explorer.identify
        if self.run.encoding.compiled:
            from estrella.engine.jit import kernel  # This imports Numba.

            identify = kernel(identify, loop)
        identify(loop)
        latest = _array(loop.latest, "i4")
        is_latest = latest == np.arange(len(latest))
        number = (np.cumsum(is_latest) - 1)[latest]
        return np.flatnonzero(is_latest), np.append(number, NO_NODE).astype("i4")

    def _numbers(self) -> tuple[Array, Array, Array, bool]:
        """Return g, h and the costs in one type, and whether the costs are exact."""
        loop, plain = self._loop, True
        columns: list[Array] = [loop.g, loop.h, loop.expander.costs]
        if self.run.encoding.compiled:
            columns = list(map(_array, columns))
            exact = type(self.run.cost(loop.zero)) is int and not np.any(columns[2] % 1)
        else:
            plain = set(map(type, chain(*columns))) <= {int, float}
            if not plain:
                columns = [list(map(as_number, column)) for column in columns]
            exact = not any(type(c) is float and c < math.inf for c in columns[2])
        if plain:
            with suppress(OverflowError):
                g, h, costs = (np.asarray(column, float) for column in columns)
                step, most = (c.max(initial=0, where=c < math.inf) for c in (costs, h))
                if not exact or step < (LARGEST_WHOLE_FLOAT - most) / (len(g) + 1):
                    return g, h, costs, exact
        g, h, costs = (np.array(list(map(_whole, c)), object) for c in columns)
        return g, h, costs, exact


def _array(items: Any, dtype: str | None = None) -> Array:
    """Return a list as an array, or the part of a `Vector` that is in use."""
    if isinstance(items, list):
        return np.array(items, dtype)
    return items.items[: items.size]


def _whole(value: Any) -> Cost:
    """Return a whole number as an `int`, which rounds nothing that it is added to."""
    value = as_number(value)
    return int(value) if value % 1 == 0 else value
