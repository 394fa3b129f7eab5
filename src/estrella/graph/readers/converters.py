"""The graphs of NetworkX and SciPy. Neither library is imported."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeAlias

import numpy as np

from estrella.core.errors import InputError, brief, did_you_mean
from estrella.graph.edgelist import EdgeList
from estrella.graph.edges import Node, checked_direction
from estrella.graph.readers.arrays import cost_array, cost_of_edge, numbered
from estrella.graph.readers.coordinates import locate, node_points

Weight: TypeAlias = Hashable | Callable[[Node, Node, Any], Any]


def from_networkx(
    graph: Any,
    *,
    weight: Weight = "weight",
    coordinates: Any = None,
    geographic: bool | None = None,
) -> EdgeList:
    """Take the nodes and edges of any of NetworkX's four kinds of graph."""
    if not hasattr(graph, "adjacency"):
        raise InputError(f"Expected a NetworkX graph, not {brief(graph)}.")
    directed = graph.is_directed()
    if callable(weight):
        # An undirected edge is asked about from both ends, and the answers may differ.
        costs = {
            (source, target): cost
            for source, neighbours in graph.adjacency()
            for target, data in neighbours.items()
            if (cost := weight(source, target, data)) is not None
        }
        directed = directed or any(costs.get(e[::-1]) != c for e, c in costs.items())
        triples = [(*edge, cost) for edge, cost in costs.items()]
    else:
        triples = list(_weighted(graph, weight))
    sources, targets, values = ([edge[i] for edge in triples] for i in range(3))
    edges = EdgeList(
        *numbered(sources, targets, list(graph)),
        cost_array(values, lambda row: cost_of_edge(sources[row], targets[row])),
        directed,
    )
    found = node_points(
        dict(graph.nodes(data=True)), graph.graph.get("crs"), "The graph"
    )
    return locate(edges, coordinates, geographic, found)


def from_scipy(
    matrix: Any,
    *,
    directed: bool | None = None,
    coordinates: Any = None,
    geographic: bool | None = None,
) -> EdgeList:
    """Take each stored entry of a square sparse matrix for an edge, zeros too."""
    if not hasattr(matrix, "tocsr"):
        raise InputError(
            f"Expected a SciPy sparse matrix, not a {type(matrix).__name__}; "
            "scipy.sparse.csr_array makes one, and leaves out the zeros."
        )
    size = matrix.shape[0]
    if matrix.shape != (size, size):
        raise InputError(f"The matrix must be square, not of shape {matrix.shape}.")
    entries = matrix.tocoo(copy=True)
    if entries.dtype.kind in "iu" and entries.dtype.itemsize < 8:
        entries.data = entries.data.astype(np.int64)  # Repeats must not wrap.
    rows = entries.tocsr()
    rows.sum_duplicates()
    if matrix.format in ("bsr", "dia"):  # Their zeros are padding.
        rows.eliminate_zeros()
    tails, heads = np.repeat(np.arange(size), np.diff(rows.indptr)), rows.indices
    costs = cost_array(rows.data, lambda i: cost_of_edge(int(tails[i]), int(heads[i])))
    edges = EdgeList(range(size), tails, heads.astype(np.int64), costs)
    edges.directed = checked_direction(directed) is not False
    return locate(edges, coordinates, geographic)


def _weighted(graph: Any, weight: Hashable) -> Iterator[tuple[Node, Node, Any]]:
    """Yield the edges. NetworkX would silently charge 1 where `weight` is missing."""
    for source, target, data in graph.edges(data=True):
        if weight is not None and weight not in data:
            names = dict.fromkeys(
                n for *_, data in graph.edges(data=True) for n in data
            )
            raise InputError(
                f"The edge from {brief(source)} to {brief(target)} has no "
                f"{brief(weight)}; name an attribute of every edge with weight=, or "
                "give weight=None for a cost of 1 each; the attributes are "
                + (", ".join(map(brief, names)) or "none")
                + did_you_mean(weight, () if weight in names else names)
            )
        yield source, target, 1 if weight is None else data[weight]
