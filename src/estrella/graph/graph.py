"""A weighted graph, and the search problems that it poses."""

import math
from collections.abc import Hashable, Iterable, KeysView, Mapping
from functools import cached_property
from typing import Any, Self, TypeAlias

from estrella.core.costs import Cost, checked_state
from estrella.core.errors import InputError, brief, did_you_mean, refuse_unknown
from estrella.core.problem import MISSING, Heuristic, Problem
from estrella.core.result import Result, count, show
from estrella.core.table import FilePath, tidy
from estrella.engine.api import distances, solve
from estrella.graph.edges import Edge, Node, edge_columns, listed_edges, read_edges

Costs: TypeAlias = dict[Node, dict[Node, Cost]]
"""The cheapest edge from each node to each of its neighbours."""

Steps: TypeAlias = dict[Node, tuple[tuple[Node, Cost], ...]]

_KEYWORDS = ("directed", "source", "target", "weight")


class Graph:
    """Nodes joined by edges with costs. Make one with `from_edges` or `read`.

    >>> graph = Graph.from_edges([("a", "b", 1), ("b", "c", 2), ("a", "c", 4)])
    >>> result = graph.route("c", "a")
    >>> result.path, result.cost
    (['c', 'b', 'a'], 3)
    """

    def __init__(self, edges: Iterable[Edge], directed: bool | None) -> None:
        costs = _cheapest(edges)
        if not directed:
            _make_two_way(costs, must_agree=directed is None)
        self.directed = bool(directed)
        self._forward = _steps(costs)

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        *,
        directed: bool | None = None,
        source: Hashable = None,
        target: Hashable = None,
        weight: Hashable = None,
        **unknown: None,
    ) -> Self:
        """Make a graph from `(source, target, cost)` tuples or a data frame.

        Args:
            edges: Nodes are any hashable values. Of parallel edges the cheapest
                counts, and one that costs `math.inf` is closed.
            directed: True if edges are one-way. By default they are two-way, and
                opposite edges of unequal cost are refused; False takes the cheaper.
            source, target, weight: The names of the columns, if they are unusual.

        >>> Graph.from_edges([(1, 2, 0.5)], directed=True)
        <Graph: 2 nodes, one-way edges>
        """
        refuse_unknown(unknown, _KEYWORDS)
        return cls(listed_edges(edges, edge_columns(source, target, weight)), directed)

    @classmethod
    def read(
        cls,
        path: FilePath,
        *,
        directed: bool | None = None,
        source: str | None = None,
        target: str | None = None,
        weight: str | None = None,
        **unknown: None,
    ) -> Self:
        """Read a CSV edge list, which may be gzipped. Its nodes are strings.

        The keywords are those of `from_edges`.

        >>> Graph.read("examples/romania/roads.csv")
        <Graph: 20 nodes, two-way edges>
        """
        refuse_unknown(unknown, _KEYWORDS)
        return cls(read_edges(path, edge_columns(source, target, weight)), directed)

    @property
    def nodes(self) -> KeysView[Node]:
        """The nodes, in the order in which they first appear."""
        return self._forward.keys()

    def __repr__(self) -> str:
        ways = "one-way" if self.directed else "two-way"
        return f"<Graph: {count(len(self.nodes), 'node')}, {ways} edges>"

    def problem(
        self,
        start: Node,
        goal: Node = MISSING,
        *,
        goals: Iterable[Node] | None = None,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        **unknown: None,
    ) -> Problem:
        """Pose the search from `start` to `goal`, or to the nearest of `goals`.

        `heuristic` is a function of a node, or a mapping with every node in it.

        >>> import estrella as es
        >>> graph = Graph.from_edges([("a", "b", 1), ("b", "c", 2)])
        >>> problem = graph.problem("a", "c", heuristic={"a": 2, "b": 2, "c": 0})
        >>> es.idastar(problem).stats.thresholds
        [2, 3]
        """
        refuse_unknown(unknown, ("goals", "heuristic", "admissible"))
        if isinstance(goals, Iterable) and not isinstance(goals, str):
            goals = [self._node(node) for node in goals]
        if isinstance(heuristic, Mapping):
            self.check_estimates(heuristic)
        return Problem(
            self._node(start),
            self._forward.__getitem__,
            goal=goal if goal is MISSING else self._node(goal),
            goals=goals,
            heuristic=heuristic,
            admissible=admissible,
        )

    def route(
        self,
        start: Node,
        goal: Node = MISSING,
        *,
        goals: Iterable[Node] | None = None,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        **options: Any,
    ) -> Result:
        """Find the cheapest route. Takes the keywords of `problem` and of `solve`.

        >>> graph = Graph.from_edges([("a", "b", 1), ("a", "c", 2)])
        >>> graph.route("a", goals=["c", "b"]).path
        ['a', 'b']
        """
        problem = self.problem(
            start, goal, goals=goals, heuristic=heuristic, admissible=admissible
        )
        return solve(problem, **options)

    def distances(
        self, start: Node = MISSING, *, goal: Node = MISSING, **limits: Any
    ) -> Mapping[Node, Cost]:
        """Return the cost from `start` to each node, or from each node to `goal`.

        Nodes without a route, or with none within `max_cost`, are left out.

        >>> graph = Graph.from_edges([("a", "b", 1), ("b", "c", 2)], directed=True)
        >>> dict(graph.distances(goal="b"))
        {'b': 0, 'a': 1}
        """
        if (start is MISSING) == (goal is MISSING):
            raise InputError("distances takes either start= or goal=.")
        if goal is MISSING:
            return distances(self.problem(start), **limits)
        backward = Problem(self._node(goal), self._backward.__getitem__)
        return distances(backward, **limits)

    def check_estimates(self, estimates: Mapping[Node, Cost]) -> None:
        """Refuse a mapping that names an unknown node, or lacks a known one."""
        lacking = [node for node in self.nodes if node not in estimates]
        for node in estimates:
            if node not in self.nodes:
                raise InputError(
                    f"The estimates name {brief(node)}, which is not in the graph"
                    + did_you_mean(node, lacking)
                )
        if lacking and not hasattr(estimates, "__missing__"):  # As a defaultdict has.
            more = count(len(lacking) - 1, "other node")
            raise InputError(
                f"The estimates lack {brief(lacking[0])}"
                + (f" and {more}." if lacking[1:] else ".")
            )

    @cached_property
    def _backward(self) -> Steps:
        if not self.directed:
            return self._forward
        costs: Costs = {node: {} for node in self.nodes}
        for source, steps in self._forward.items():
            for target, cost in steps:
                costs[target][source] = cost
        return _steps(costs)

    def _node(self, node: Node) -> Node:
        """Return `node` if the graph has it, or as a file's reader would spell it."""
        if checked_state(node, "The node") in self.nodes:
            return node
        if isinstance(node, str) and tidy(node) in self.nodes:
            return tidy(node)
        raise InputError(
            f"The graph has no node {brief(node)}{did_you_mean(node, self.nodes)}"
        )


def _cheapest(edges: Iterable[Edge]) -> Costs:
    costs: Costs = {}
    for source, target, cost in edges:
        known = costs.setdefault(source, {})
        known[target] = min(known.get(target, math.inf), cost)
        costs.setdefault(target, {})
    return costs


def _make_two_way(costs: Costs, must_agree: bool) -> None:
    for source, known in costs.items():
        for target, cost in known.items():
            back: Cost = costs[target].get(source, cost)
            if must_agree and back != cost:
                raise InputError(
                    f"The edge from {brief(source)} to {brief(target)} costs "
                    f"{show(cost)}, but {show(back)} the other way; give directed=True "
                    "(--directed) if edges are one-way, or directed=False "
                    "(--undirected) to take the cheaper."
                )
            known[target] = costs[target][source] = min(cost, back)


def _steps(costs: Costs) -> Steps:
    return {
        node: tuple(step for step in known.items() if step[1] < math.inf)
        for node, known in costs.items()
    }
