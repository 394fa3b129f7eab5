"""A weighted graph, and the search problems that it poses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np

from estrella.core.costs import Cost, checked_cost, exactly
from estrella.core.display import Displayed
from estrella.core.errors import InputError, brief, did_you_mean, refuse_unknown
from estrella.core.files import FilePath
from estrella.core.problem import MISSING, Heuristic, Problem
from estrella.core.result import Result, Stats, count
from estrella.core.views import View
from estrella.engine.api import solve
from estrella.engine.scaling.batch import route_each
from estrella.engine.scaling.pool import checked_workers
from estrella.graph import archive, readers
from estrella.graph.arguments import listed, paired
from estrella.graph.arrays import Array, fits_a_float
from estrella.graph.edgelist import EdgeList, simple_arcs
from estrella.graph.edges import Edge, Node
from estrella.graph.geometry import Locator
from estrella.graph.network import Network
from estrella.graph.nodes import Distances, Nodes
from estrella.graph.problem import NetworkProblem
from estrella.graph.view import graph_view

_KEYWORDS = "directed", "source", "target", "weight", "coordinates", "geographic"


class Graph(Displayed):
    """Nodes joined by edges with costs. Make one with `from_edges` or `read`.

    Attributes:
        nodes: The nodes, in the order in which they first appear.
        directed: Whether edges are one-way.
        coordinates: None, or an array with a row for each node.
        geographic: Whether those are (latitude, longitude).

    >>> graph = Graph.from_edges([("a", "b", 1), ("b", "c", 2), ("a", "c", 4)])
    >>> result = graph.route("c", "a")
    >>> result.path, result.cost
    (['c', 'b', 'a'], 3)
    """

    def __init__(self, edges: EdgeList) -> None:
        if not isinstance(edges, EdgeList):
            raise InputError("Make a graph with Graph.from_edges or Graph.read.")
        self.nodes, self.directed = Nodes(edges.nodes), bool(edges.directed)
        self.coordinates, self.geographic = edges.coordinates, edges.geographic
        located = self.coordinates, self.geographic
        self._network = Network(len(self.nodes), *simple_arcs(edges), *located)

    @classmethod
    def from_edges(cls, edges: Any, **options: Any) -> Self:
        """Make a graph from `(source, target, cost)` tuples or a data frame.

        Nodes are any hashable values. Of parallel edges the cheapest counts, and one
        that costs `math.inf` is closed.

        Keyword Args:
            directed: True if edges are one-way. By default they are two-way, unless a
                column says otherwise, and opposite edges of unequal cost are refused;
                False takes the cheaper.
            source, target, weight: The names of the columns, if they are unusual.
            coordinates: Where the nodes are: a mapping, an array, a table or its file.
            geographic: True if those are latitudes and longitudes, though not named so.

        >>> Graph.from_edges([(1, 2, 0.5)], directed=True)
        <Graph: 2 nodes, one-way edges>
        """
        refuse_unknown(options, _KEYWORDS)
        return cls(readers.from_edges(edges, **options))

    @classmethod
    def from_networkx(
        cls, graph: Any, weight: readers.Weight = "weight", **options: Any
    ) -> Self:
        """Copy a NetworkX graph. Takes `coordinates` and `geographic` too.

        `weight` is an attribute of every edge, a function as NetworkX defines it, or
        None for a cost of 1 each.

        >>> import networkx as nx
        >>> Graph.from_networkx(nx.cycle_graph(5), weight=None).route(0, 3).path
        [0, 4, 3]
        """
        refuse_unknown(options, ("weight", "coordinates", "geographic"))
        return cls(readers.from_networkx(graph, weight=weight, **options))

    @classmethod
    def from_scipy(cls, matrix: Any, **options: Any) -> Self:
        """Make a one-way edge of each entry that a sparse matrix stores, zeros too.

        Takes `directed`, `coordinates` and `geographic`.

        >>> from scipy.sparse import csr_array
        >>> Graph.from_scipy(csr_array([[0, 7], [0, 0]])).route(0, 1).cost
        7
        """
        refuse_unknown(options, ("directed", "coordinates", "geographic"))
        return cls(readers.from_scipy(matrix, **options))

    @classmethod
    def read(cls, path: FilePath, **options: Any) -> Self:
        """Read CSV, DIMACS `.gr` or GraphML, gzipped or not; GMNS; or a saved graph.

        The keywords are those of `from_edges`. DIMACS nodes are integers, and those
        of the other formats are strings.

        >>> Graph.read("examples/romania/roads.csv")
        <Graph: 20 nodes, two-way edges>
        """
        refuse_unknown(options, _KEYWORDS)
        if isinstance(path, str | PathLike) and archive.is_archive(path):
            return cls._open(path, options)
        return cls(readers.read(path, **options))

    def save(self, path: FilePath) -> None:
        """Write the graph, with its updates and its index, for `read` to open."""
        nodes, arrays = self.nodes.pack()
        if self.coordinates is not None:
            arrays["coordinates"] = self.coordinates
        facts = {"directed": self.directed, "geographic": bool(self.geographic)}
        arrays |= self._network.pack()
        archive.write(path, "Graph", facts | {"nodes": nodes}, arrays)

    @classmethod
    def _open(cls, path: FilePath, options: dict[str, Any]) -> Self:
        for name, value in options.items():
            if value is not None:
                raise InputError(f"{path} is a saved graph, which takes no {name}=.")
        self, (facts, arrays) = cls.__new__(cls), archive.read(path, "Graph")
        self.directed, self.geographic = facts["directed"], facts["geographic"]
        self.nodes = Nodes.unpack(facts["nodes"], arrays)
        self.coordinates = arrays.get("coordinates")
        self._network = Network.unpack(arrays)
        return self

    def __repr__(self) -> str:
        ways = "one-way" if self.directed else "two-way"
        return f"<Graph: {count(len(self.nodes), 'node')}, {ways} edges>"

    def identity(self) -> object:
        """Return the data that a checkpoint knows the graph by."""
        return self.nodes.array, self._network.identity()

    def view(self, nodes: Sequence[Node]) -> View:
        """Say how to draw the part of the map around some nodes, or all of it."""
        return graph_view(self, self._network.arcs, nodes)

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
        targets = None if goal is MISSING else [(self.nodes.number(goal), 0)]
        if goals is not None:
            if targets:
                raise InputError("Give goal= or goals=, not both.")
            targets = [(number, 0) for number in self._numbers(goals, "goals")]
        if isinstance(heuristic, Mapping):
            self.check_estimates(heuristic)
        sources = [(self.nodes.number(start), 0)]
        return _GraphProblem(
            self, self._network, sources, targets, heuristic, admissible
        )

    def route(self, start: Node, goal: Node = MISSING, **options: Any) -> Result:
        """Find the cheapest route. Takes the keywords of `problem` and of `solve`.

        >>> graph = Graph.from_edges([("a", "b", 1), ("a", "c", 2)])
        >>> graph.route("a", goals=["c", "b"]).path
        ['a', 'b']
        """
        network, nodes = self._network, self.nodes
        if network.compiled and not options and goal is not MISSING:
            sources, targets = [(nodes.number(start), 0)], [(nodes.number(goal), 0)]
            result = network.search(sources, targets, None, nodes.array.take)
            result.subject = self
            return result
        posing = options.keys() & {"goals", "heuristic", "admissible"}
        problem = self.problem(start, goal, **{key: options.pop(key) for key in posing})
        return solve(problem, **options)

    def route_many(
        self, starts: Iterable[Node], goals: Iterable[Node], **options: Any
    ) -> list[Result]:
        """Route from each start to the goal in the same position, as `route` does.

        `workers=N` allows N threads.

        >>> graph = Graph.from_edges([("a", "b", 1), ("b", "c", 2)])
        >>> [result.cost for result in graph.route_many(["a", "b"], ["c", "c"])]
        [3, 2]
        """
        starts, goals = self._numbers(starts, "starts"), self._numbers(goals, "goals")
        pairs = paired(starts, goals)
        if options.keys() <= {"workers"}:
            threads = checked_workers(options.get("workers")) or 1
            take = self.nodes.array.take
            search = self._network.search
            self._network.prepare_for(lambda a, b: search([(a, 0)], [(b, 0)]), pairs)
            if results := self._network.search_pairs(pairs, take, threads):
                for result in results:
                    result.subject = self
                return results
        named = zip(self.nodes[starts], self.nodes[goals], strict=True)
        return route_each(self.route, list(named), options)

    def cost_matrix(
        self,
        starts: Iterable[Node],
        goals: Iterable[Node],
        *,
        workers: int | None = None,
    ) -> Array:
        """Return the cost from each start to each goal; infinity if there is no route.

        >>> graph = Graph.from_edges([("a", "b", 1), ("b", "c", 2)], directed=True)
        >>> graph.cost_matrix(["a", "b"], ["a", "c"]).tolist()
        [[0.0, 3.0], [inf, 2.0]]
        """
        sources = [[(number, 0)] for number in self._numbers(starts, "starts")]
        targets = [[(number, 0)] for number in self._numbers(goals, "goals")]
        return self._network.matrix(sources, targets, checked_workers(workers) or 1)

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
        backward, network = start is MISSING, self._network
        ends = [(self.nodes.number(goal if backward else start), 0)]
        costs = network.distances(ends, backward, **limits)
        return Distances(self.nodes, costs, network.whole)

    @property
    def prepared(self) -> bool:
        """Whether the graph has an index."""
        return self._network.prepared

    def prepare(self, *, progress: bool | Callable[[Stats], object] = False) -> None:
        """Build the index that makes routes and matrices quick.

        After many updates, calling it again brings back their full speed.
        """
        self._network.prepare(progress)

    def update(self, changes: Iterable[Edge]) -> list[Edge]:
        """Give edges new costs, `math.inf` to close; return the changes that undo it.

        >>> graph = Graph.from_edges([("a", "b", 1), ("b", "c", 2), ("a", "c", 4)])
        >>> undo = graph.update([("b", "c", 9)])
        >>> graph.route("c", "a").path, undo
        (['c', 'a'], [('b', 'c', 2)])
        """
        network, costs, undo = self._network, {}, {}
        for change in listed(changes, "changes"):
            if not isinstance(change, tuple | list | np.ndarray) or len(change) != 3:
                raise InputError(
                    f"A change is (source, target, cost), not {brief(change)}."
                )
            source, target, cost = change
            arc, cost = self._arc(source, target), self._storable(cost)
            costs[arc], undo[arc] = cost, (source, target, network.cost(arc))
            if not self.directed:
                costs[self._arc(target, source)] = cost
        if costs:
            layout = network.arcs.costs.dtype
            network.update(np.array(list(costs)), np.array([*costs.values()], layout))
        return list(undo.values())

    def _storable(self, given: Cost) -> Cost:
        cost = checked_cost(given, "A new cost")
        if self._network.exact:
            return exactly(cost)
        if cost < np.inf and cost * self._network.size == np.inf:
            raise InputError(f"Costs as high as {cost} can total over 1e308; use inf.")
        if not (isinstance(cost, float) or fits_a_float(cost)):
            raise InputError(
                f"This graph cannot hold the cost {cost} exactly; give it as a float."
            )
        return cost

    def _arc(self, source: Node, target: Node) -> int:
        arcs = self._network.arcs
        row, head = arcs.row(self.nodes.number(source)), self.nodes.number(target)
        for place in np.flatnonzero(arcs.heads[row.start : row.stop] == head):
            return row[int(place)]
        raise InputError(f"There is no edge from {brief(source)} to {brief(target)}.")

    def nearest(self, points: Any) -> tuple[Any, Any]:
        """Return the node nearest to each point, and its distance; or those of one.

        If the coordinates are geographic, the distances are in metres.

        >>> places = {"a": (0, 0), "b": (3, 0)}
        >>> graph = Graph.from_edges([("a", "b", 3)], coordinates=places)
        >>> graph.nearest((3, 4))
        ('b', 4.0)
        """
        numbers, distances = self._locator.nearest(points)
        return self.nodes[numbers], distances if distances.ndim else float(distances)

    @cached_property
    def _locator(self) -> Locator:
        if self.coordinates is None:
            raise InputError("nearest needs a graph that was given coordinates=.")
        return Locator(self.coordinates, self.geographic)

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

    def _numbers(self, nodes: Iterable[Node], what: str) -> list[int]:
        return list(map(self.nodes.number, listed(nodes, what)))


class _GraphProblem(NetworkProblem):
    """Its states are the graph's own nodes."""

    def __init__(self, graph: Graph, network: Network, *question: Any) -> None:
        self._graph, self._nodes = graph, graph.nodes
        sources, targets, heuristic, admissible = question
        super().__init__(
            network, sources, targets, np.inf, heuristic, admissible, joined=False
        )

    def state(self, number: int) -> Node:
        return self._nodes.array.item(number)

    def number(self, state: Node) -> int:
        return self._nodes.number(state)

    def states(self, numbers: Array) -> Array:
        return self._nodes.array.take(numbers)

    def view(self, states: Sequence[Node]) -> View:
        return self._graph.view(states)
