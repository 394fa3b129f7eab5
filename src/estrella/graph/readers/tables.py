"""Edges in rows: CSV files, data frames and tuples."""

import unicodedata
import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from estrella.core.columns import Column, frame_columns
from estrella.core.errors import InputError, brief
from estrella.core.files import FilePath
from estrella.core.table import read_table
from estrella.graph.edgelist import EdgeList
from estrella.graph.edges import Node, checked_direction, edge_columns
from estrella.graph.readers.arrays import (
    cost_array,
    cost_of_edge,
    first,
    numbered,
)
from estrella.graph.readers.coordinates import locate
from estrella.graph.readers.directions import DIRECTION_COLUMNS, orient_by_rows


def read_csv(
    path: FilePath,
    directed: bool | None,
    source: str | None,
    target: str | None,
    weight: str | None,
) -> EdgeList:
    """Read a delimited file, whose nodes are strings."""
    table = read_table(path, edge_columns(source, target, weight) + DIRECTION_COLUMNS)
    sources, targets, _, *directions = table.columns
    costs = cost_array(table.numbers(2), lambda row: f"{table.where(row)}: the cost")
    nodes, tails, heads = numbered(sources, targets)
    _warn_of_lookalikes(nodes, table.path)
    edges = EdgeList(nodes, tails, heads, costs, directed)
    return orient_by_rows(edges, directions, table.where)


def from_edges(
    edges: Any,
    *,
    directed: bool | None = None,
    source: Hashable = None,
    target: Hashable = None,
    weight: Hashable = None,
    coordinates: Any = None,
    geographic: bool | None = None,
) -> EdgeList:
    """Take the edges in a data frame, an array or an iterable of tuples."""
    wanted, directed = edge_columns(source, target, weight), checked_direction(directed)
    if hasattr(edges, "columns"):
        _, columns = frame_columns(edges, wanted + DIRECTION_COLUMNS)
    else:
        columns = _tuple_columns(edges, wanted) + [[] for _ in DIRECTION_COLUMNS]
    sources, targets, values, *directions = columns
    nodes, tails, heads = numbered(sources, targets)
    missing = np.fromiter(map(_is_missing, nodes), bool)
    if hasattr(edges, "columns"):  # In tuples, None is a node like any other.
        missing |= np.fromiter((node is None for node in nodes), bool)
    if (row := first(missing[tails] | missing[heads])) is not None:
        edge = sources[row], targets[row], values[row]
        raise InputError(f"The edge {brief(edge)} lacks a node.")
    costs = cost_array(values, lambda row: cost_of_edge(sources[row], targets[row]))
    listed = EdgeList(nodes, tails, heads, costs, directed)
    listed = orient_by_rows(
        listed, directions, lambda row: f"The data frame, row {row}"
    )
    return locate(listed, coordinates, geographic)


def _tuple_columns(edges: Any, wanted: list[Column]) -> list[list[Any]]:
    if isinstance(edges, str | bytes | Mapping) or not isinstance(edges, Iterable):
        raise InputError(
            "Edges are (source, target, cost) tuples or a data frame, "
            f"not {brief(edges)}; Graph.read opens a file."
        )
    for column in wanted:
        if column.name is not None:
            raise InputError(f"{column.role}= names a column, and tuples have none.")
    sources, targets, costs = [], [], []
    for edge in edges:
        if type(edge) is not tuple and hasattr(edge, "tolist"):
            edge = edge.tolist()
        if not isinstance(edge, (tuple, list)) or len(edge) != 3:
            raise InputError(f"An edge is (source, target, cost), not {brief(edge)}.")
        sources.append(edge[0])
        targets.append(edge[1])
        costs.append(edge[2])
    return [sources, targets, costs]


def _warn_of_lookalikes(names: list[str], path: str) -> None:
    """Warn of a name typed in two ways, which silently cuts the routes through it."""
    text = "\n".join(names)
    plain = unicodedata.normalize("NFKC", text).casefold()
    if plain == text and "." not in text and "\0" not in text:
        return
    seen: dict[str, str] = {}
    for name, spelling in zip(names, plain.split("\n"), strict=True):
        # Short names are labels, among which "a" and "A" may well differ.
        if (
            len(name) > 3
            and (other := seen.setdefault(spelling.strip(".\0"), name)) != name
        ):
            message = f"{path} has {other!r} and {name!r}, which are two nodes."
            warnings.warn(message, stacklevel=5)
            return


def _is_missing(node: Node) -> bool:
    """Tell whether `node` is a frame's empty cell, which does not equal itself."""
    try:
        return bool(node != node)
    except TypeError:  # pandas.NA is neither equal nor unequal.
        return True
