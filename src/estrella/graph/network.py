"""One-way arcs between numbered nodes: the core of every graph and road map."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, product
from typing import Any, Self, TypeAlias, Unpack

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.potentials import Potential, StraightLine
from estrella.core.clock import clock
from estrella.core.costs import Cost
from estrella.core.errors import InputError
from estrella.core.result import Result, Stats, Status
from estrella.engine import api
from estrella.engine.attempt import no_solution
from estrella.engine.budget import Budget, Limits
from estrella.engine.driver import START_UP_SECONDS
from estrella.engine.scaling.batch import route_each
from estrella.engine.scaling.crew import in_threads
from estrella.graph import geometry, index, matrices
from estrella.graph.arrays import (
    END,
    EXACT_TOTAL,
    Array,
    Ends,
    compress,
    stored_costs,
    under,
)
from estrella.graph.path import Path
from estrella.graph.problem import NetworkProblem
from estrella.graph.workspace import Found, Workspace

Decoder: TypeAlias = Callable[[Array], Array]

MOST_ARCS = 200_000_000
"""Arcs, shortcuts included, are numbered in 32 bits."""

_SOLVED = Status.SOLVED  # An enum's members are slow to look up.
_SMALL = 20_000
"""With more arcs than this, a search or two would repay compiling."""
_SWEEPS_PER_INDEX = 100
"""Preparing takes about as long as this many searches of the whole graph."""
_RUN = 256
"""The routes in one compiled call."""
_MOST_AIMS = 8
"""With more sources and targets, aiming at one of each would mislead."""


class Network:
    """Arcs numbered as they are given; parallel arcs and loops may be among them.

    Nothing here checks its arguments. Threads may search at once, but not while one
    of them updates.

    >>> network = Network(3, np.array([0, 1]), np.array([1, 2]), np.array([5, 7]))
    >>> result = network.route([(0, 1), (1, 9)], [(2, 0)])
    >>> result.path, result.cost
    ([0, 1, 2], 13)
    """

    def __init__(
        self,
        size: int,
        tails: Array,
        heads: Array,
        costs: Array,
        coordinates: Array = None,
        geographic: bool = False,
    ) -> None:
        if max(size, len(tails)) > MOST_ARCS:
            raise InputError(f"A graph may have at most {MOST_ARCS:,} nodes and arcs.")
        costs, whole = stored_costs(costs)
        arcs, order = compress(size, tails, heads, costs)
        reverse, reverse_order = compress(size, heads, tails, costs)
        places = np.empty((2, len(costs)), "i4")
        places[0, order] = places[1, reverse_order] = np.arange(len(costs))
        points = None
        if coordinates is not None and np.isfinite(coordinates).all():
            points = geometry.in_space(coordinates, geographic)
        self._set_up(arcs, reverse, places, points, whole)

    def _set_up(
        self, arcs: Arcs, reverse: Arcs, places: Array, points: Array, whole: bool
    ) -> None:
        self.arcs, self.reverse, self._places = arcs, reverse, places
        self.size = len(arcs.first) - 1
        self._gauge = None if points is None else geometry.Gauge(points, arcs)
        self.whole = whole
        """Whether the costs are integers, though they are stored as floats."""
        self.exact: bool = arcs.costs.dtype == object
        """Whether the costs are Python's own numbers, which are never compiled."""
        self.compiled = len(arcs.heads) > _SMALL and not self.exact
        self.version = 0
        self._interpreted_seconds = 0.0
        self._has_free_arcs = not arcs.costs.all()
        self._index: index.Index | None = None
        self._spare: index.Index | None = None
        """An index that a matrix replaced, in case its updates are undone."""
        self._idle: list[Workspace] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": []}

    def identity(self) -> object:
        return self.arcs.first, self.arcs.heads, self.arcs.costs

    def route(self, sources: Ends, targets: Ends, **limits: Any) -> Result:
        """Find the cheapest path from any source to any target."""
        if self.compiled and not limits:
            return self.search(sources, targets)
        result = api.solve(NetworkProblem(self, sources, targets), **limits)
        path: Any = Path(np.array(result.path[1:-1], "i4"), np.asarray)
        result.path, result.actions = path, result.actions[2:]
        return result

    def search(
        self,
        sources: Ends,
        targets: Ends,
        budget: Budget | None = None,
        decode: Decoder = np.asarray,
    ) -> Result:
        """Route in compiled code. Of the limits, it heeds only cost and time."""
        began, work = clock(), self._borrow()
        found = work.index and work.index.route(work, sources, targets)
        cost, nodes, stats = found or self._bidirectional(
            work, sources, targets, budget
        )
        self._idle.append(work)
        stats.seconds = clock() - began
        return self._result(cost, nodes, stats, budget, decode)

    def search_pairs(
        self, pairs: list[tuple[int, int]], decode: Decoder, workers: int
    ) -> list[Result] | None:
        """Route between pairs of nodes in compiled runs, if the index allows that."""
        hierarchy = self._index
        if not isinstance(hierarchy, index.Hierarchy) or hierarchy.outdated:
            return None

        def search_run(first: int) -> list[Result]:
            began, run = clock(), pairs[first : first + _RUN]
            with self._workspace() as work:
                routes = list(hierarchy.routes(work, np.array(run, "i8, i8")))
            results, seconds = [], (clock() - began) / len(run)
            for (a, b), found in zip(run, routes, strict=True):
                if found:
                    found[2].seconds = seconds
                    results.append(self._result(*found, None, decode))
                else:
                    results.append(self.search([(a, 0)], [(b, 0)], None, decode))
            return results

        runs = in_threads(search_run, range(0, len(pairs), _RUN), workers)
        return list(chain.from_iterable(runs))

    def _result(
        self,
        cost: Cost,
        nodes: Array,
        stats: Stats,
        budget: Budget | None,
        decode: Decoder,
    ) -> Result:
        if cost is None or cost == math.inf or (budget and cost > budget.max_cost):
            return _failure(cost, stats, budget or Budget({}))
        stats.lower_bound = cost = int(cost) if self.whole and cost % 1 == 0 else cost
        path: Any = Path(nodes, decode)
        actions = [None] * (len(nodes) - 1)
        return Result(_SOLVED, stats, "", path, actions, cost, True, cost)

    def _bidirectional(
        self, work: Workspace, sources: Ends, targets: Ends, budget: Budget | None
    ) -> Found:
        ends, potential = np.array([*sources, *targets], END), None
        if sources and targets:
            potential = work.index and work.index.potential(work)
            if not potential and len(ends) <= _MOST_AIMS:
                potential = self.straight_line()
        question = potential or Potential(), ends, len(sources), budget
        cost, path, stats = work.bidirectional(self.arcs, self.reverse, *question)
        return cost, work.without_loops(path) if self._has_free_arcs else path, stats

    def straight_line(self) -> StraightLine | None:
        """Return the estimate that the coordinates give, if they give one."""
        return self._gauge.straight_line() if self._gauge and not self.exact else None

    def distances(
        self, ends: Ends, backward: bool = False, **limits: Unpack[Limits]
    ) -> Array:
        """Return each node's cost from `ends`, or to them; infinity if it has none."""
        if self.compiled and limits.keys() <= {"max_cost"}:
            max_cost = min(Budget(limits).max_cost, 1e308)
            with self._workspace() as work:
                arcs = self.reverse if backward else self.arcs
                costs = work.sweep(arcs, ends, max_cost)
                return np.where(costs <= max_cost, costs, math.inf)
        with self.interpreting():
            problem = NetworkProblem(self, ends, [], backward=backward)
            known = api.distances(problem, **limits)
        costs = np.full(self.size + 1, math.inf, self.arcs.costs.dtype)
        costs[list(known)] = list(known.values())
        return costs[:-1]

    def matrix(
        self, sources: Sequence[Ends], targets: Sequence[Ends], workers: int = 1
    ) -> Array:
        """Return the cost from each of `sources` to each of `targets`."""
        fewer, more = sorted([len(sources), len(targets)])
        if fewer == 0:
            return np.empty((len(sources), len(targets)))
        contracts = not isinstance(self._index, index.LandmarkIndex)
        if fewer > _SWEEPS_PER_INDEX and self.compiled and contracts:
            former = self._spare or self._index
            self.prepare()
            self._spare = None if former is self._index else former
        if isinstance(self._index, index.Hierarchy):
            if not self._index.outdated:
                up, lend = self._index.up, self._workspace
                return matrices.by_buckets(up, lend, sources, targets, workers)
            if more <= _SWEEPS_PER_INDEX:
                pairs = list(product(sources, targets))
                routes = route_each(self.search, pairs, {"workers": workers})
                costs = np.array([route.cost for route in routes], "f8")
                return costs.reshape(len(sources), len(targets))
        if len(targets) < len(sources):
            backward = partial(self._costs_of, backward=True)
            return matrices.by_sweeps(backward, targets, sources, workers).T.copy()
        return matrices.by_sweeps(self._costs_of, sources, targets, workers)

    def _costs_of(self, ends: Ends, nodes: Array, backward: bool = False) -> Array:
        if not self.compiled:
            return self.distances(ends, backward)[nodes].astype("f8")
        with self._workspace() as work:
            arcs = self.reverse if backward else self.arcs
            return work.sweep(arcs, ends, wanted=nodes)[nodes]

    @property
    def prepared(self) -> bool:
        return self._index is not None

    def prepare(self, progress: bool | Callable[[Stats], object] = False) -> None:
        """Build the index, unless it is up to date or the costs cannot be compiled."""
        stale = not self._index or self._index.outdated
        with index.reporting(progress) as report:
            if stale and not self.exact:
                self._index = index.build(self.arcs, self.reverse, report)
                self._idle, self._spare, self.compiled = [], None, True

    def prepare_for(self, route: Callable[..., Result], pairs: list[Any]) -> None:
        """Prepare, if a sample of the routes between `pairs` says that it pays."""
        if len(pairs) > _SWEEPS_PER_INDEX and self.compiled and not self.prepared:
            sample = pairs[:: len(pairs) // 8]
            reached = np.mean([route(*pair).stats.peak_nodes for pair in sample])
            if reached * len(pairs) > _SWEEPS_PER_INDEX * self.size:
                self.prepare()

    def costs(self, arcs: Array) -> Array:
        return self.arcs.costs[self._places[0, arcs]]

    def cost(self, arc: int) -> Cost:
        """Return one arc's cost as the number that it was given as."""
        cost = self.arcs.costs.item(self._places[0, arc])
        return int(cost) if self.whole and cost < math.inf else cost

    def update(self, arcs: Array, costs: Array) -> Array:
        """Give some distinct arcs new costs, and return their old ones."""
        arcs, costs = np.asarray(arcs, "i8"), np.asarray(costs)
        old, (places, reverse_places) = self.costs(arcs), self._places[:, arcs]
        if self.whole:
            self._spent += _finite_sum(costs) - _finite_sum(old)
            self.whole = self._spent < EXACT_TOTAL and all(np.floor(costs) == costs)
        self.arcs.costs[places] = self.reverse.costs[reverse_places] = costs
        if self._gauge:
            tails, heads = self.reverse.heads[reverse_places], self.arcs.heads[places]
            self._gauge.note(tails, heads, old, costs)
        if self._index:
            self._index.note(places)
        if self._spare:
            self._spare.note(places)
            if not self._spare.outdated:
                self._index, self._spare, self._idle = self._spare, None, []
        self._has_free_arcs |= not costs.all()
        self.version += 1
        return old

    @cached_property
    def _spent(self) -> float:
        return _finite_sum(self.arcs.costs)

    @contextmanager
    def interpreting(self) -> Iterator[None]:
        """Time a slow search. Once they have cost a start-up, compiling pays."""
        began = clock()
        yield
        self._interpreted_seconds += clock() - began
        if self._interpreted_seconds >= START_UP_SECONDS and not self.exact:
            self.compiled = True

    def _borrow(self) -> Workspace:
        try:
            work = self._idle.pop()
            if work.index is self._index:  # A thread's matrix may have built another.
                return work
        except IndexError:
            pass
        return Workspace(self.size, self._index)

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        work = self._borrow()
        yield work
        self._idle.append(work)

    def pack(self) -> dict[str, Array]:
        """Return the arrays that `unpack` makes this network from, with its index."""
        arrays = {"places": self._places, "whole": np.array(self.whole)}
        for name, arcs in ("arcs", self.arcs), ("reverse", self.reverse):
            arrays |= {f"{name}.{part}": getattr(arcs, part) for part in Arcs.__slots__}
            if self.exact:
                arrays[f"{name}.costs"] = np.array(list(map(str, arcs.costs)))
        if self._gauge:
            arrays["points"] = self._gauge.points
        if self._index:
            arrays |= {f"index.{k}": v for k, v in self._index.arrays.items()}
        return {f"network.{name}": array for name, array in arrays.items()}

    @classmethod
    def unpack(cls, arrays: dict[str, Array]) -> Self:
        self, own = cls.__new__(cls), under("network.", arrays)
        arcs, reverse = Arcs(**under("arcs.", own)), Arcs(**under("reverse.", own))
        if arcs.costs.dtype.kind == "U":
            for part in arcs, reverse:
                part.costs = np.array(list(map(_exact_number, part.costs)), object)
        self._set_up(
            arcs, reverse, own["places"], own.get("points"), bool(own["whole"])
        )
        if indexed := under("index.", own):
            self._index, self.compiled = index.restore(arcs, indexed), True
        return self


def _failure(cost: float | None, stats: Stats, budget: Budget) -> Result:
    if cost is None:
        result = Result(Status.STOPPED, stats, budget.spent())
    else:
        result = Result(Status.NO_SOLUTION, stats, no_solution(budget.max_cost))
        stats.lower_bound = min(cost, stats.lower_bound or cost)
    result.lower_bound = stats.lower_bound
    return result


def _exact_number(text: str) -> Cost:
    return (int if text.isdigit() else Fraction if "/" in text else float)(text)


def _finite_sum(costs: Array) -> float:
    return float(costs[costs < math.inf].sum())
