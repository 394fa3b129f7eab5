"""Edges and estimates, from files, data frames and tuples."""

import unicodedata
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from estrella.core.columns import Column, choose_columns
from estrella.core.costs import Cost, as_number, checked_cost, checked_state
from estrella.core.errors import InputError, brief
from estrella.core.table import FilePath, read_table

Node: TypeAlias = Any
"""Any hashable value."""

Edge: TypeAlias = tuple[Node, Node, Cost]


def _end_names(*words: str) -> tuple[str, ...]:
    return tuple(word + end for word in words for end in ("", "id", "node", "nodeid"))


_SOURCES = _end_names("from", "source", "src", "origin", "start", "u")
_TARGETS = _end_names("to", "target", "dst", "dest", "destination", "end", "v")
_LENGTHS = ("distance", "dist", "length", "km", "miles", "metres", "meters")
_TIMES = ("time", "traveltime", "duration", "seconds", "minutes", "hours")
_WEIGHTS = ("weight", "cost", *_LENGTHS, *_TIMES)
_PLACES = ("city", "town", "state", "place")
NODE_NAMES = ("nodeid", "node", "id", "osmid", "vertex", "name", *_PLACES)
_ESTIMATES = ("estimate", "heuristic", "h", *_WEIGHTS)
_LABELS = ("id", "edgeid", "osmid", "key", "index", "name", "label", "note", "type")


def weight_column(name: Hashable) -> Column:
    """Describe the column of costs, by the name that the user gave, if any."""
    return Column("weight", _WEIGHTS, name, _option("weight"), unlike=_LABELS)


def edge_columns(source: Hashable, target: Hashable, weight: Hashable) -> list[Column]:
    """Describe the three columns of an edge list, by any names that the user gave."""
    ends = [
        Column(role, usual, name, _option(role), unlike=_WEIGHTS, partner=partner)
        for role, usual, name, partner in (
            ("source", _SOURCES, source, "target"),
            ("target", _TARGETS, target, "source"),
        )
    ]
    return [*ends, weight_column(weight)]


def _option(role: str) -> str:
    return f"{role}= (--{role}-column)"


def read_edges(path: FilePath, columns: list[Column]) -> Iterator[Edge]:
    """Yield the edges in a CSV file."""
    table = read_table(path, columns)
    sources, targets, _ = table.columns
    _warn_of_lookalikes(dict.fromkeys(sources + targets), table.path)
    for row, cost in enumerate(table.numbers(2)):
        if cost < 0:
            checked_cost(cost, f"{table.where(row)}: the cost")
        yield sources[row], targets[row], cost


def read_estimates(path: FilePath) -> dict[str, Cost]:
    """Return the estimates in a CSV file of nodes and numbers."""
    table = read_table(
        path, [Column("node", NODE_NAMES), Column("estimate", _ESTIMATES)]
    )
    estimates: dict[str, Cost] = {}
    for row, h in enumerate(table.numbers(1)):
        node = table.columns[0][row]
        if estimates.setdefault(node, h) != h:
            raise InputError(
                f"{table.where(row)}: {brief(node)} already has "
                f"the estimate {estimates[node]}."
            )
    return estimates


def listed_edges(edges: Any, columns: list[Column]) -> Iterator[Edge]:
    """Return the edges in a data frame, an array or an iterable of tuples."""
    if hasattr(edges, "columns"):
        return map(_checked_edge, _frame_rows(edges, columns))
    if isinstance(edges, str | bytes | Mapping) or not isinstance(edges, Iterable):
        raise InputError(
            "Edges are (source, target, cost) tuples or a data frame, "
            f"not {brief(edges)}; Graph.read opens a file."
        )
    for column in columns:
        if column.name is not None:
            raise InputError(f"{column.role}= names a column, and tuples have none.")
    return map(_checked_edge, edges)


def _warn_of_lookalikes(names: Iterable[str], path: str) -> None:
    """Warn of a name typed in two ways, which silently cuts the routes through it."""
    seen: dict[str, str] = {}
    for name in names:
        plain = unicodedata.normalize("NFKC", name).casefold().strip(".\0")
        # Short names are labels, among which "a" and "A" may well differ.
        if len(name) > 3 and seen.setdefault(plain, name) != name:
            message = f"{path} has {seen[plain]!r} and {name!r}, which are two nodes."
            warnings.warn(message, stacklevel=6)
            return


def _frame_rows(frame: Any, columns: list[Column]) -> Iterator[Any]:
    header = list(frame.columns)
    chosen = choose_columns(header, columns, "The data frame")
    # Column by column, since a row of a frame turns integer ids into floats.
    return zip(*(frame[header[index or 0]] for index in chosen), strict=True)


def _checked_edge(edge: Any) -> Edge:
    if hasattr(edge, "tolist"):
        edge = edge.tolist()
    if not isinstance(edge, tuple | list) or len(edge) != 3:
        raise InputError(f"An edge is (source, target, cost), not {brief(edge)}.")
    source, target, cost = edge
    for node in source, target:
        checked_state(node, "The node")
        if _is_missing(node):
            raise InputError(f"The edge {brief(edge)} lacks a node.")
    number = as_number(cost)
    if not number >= 0:  # Wording the message is slow, so test first.
        checked_cost(
            cost, f"The cost of the edge from {brief(source)} to {brief(target)}"
        )
    return source, target, number


def _is_missing(node: Node) -> bool:
    """Tell whether `node` is a frame's empty cell, which does not equal itself."""
    try:
        return bool(node != node)
    except TypeError:  # pandas.NA is neither equal nor unequal.
        return True
