"""The columns of a table of edges, and files of estimates."""

from collections.abc import Hashable
from typing import Any, TypeAlias

from estrella.core.columns import Column
from estrella.core.costs import Cost
from estrella.core.errors import InputError, brief
from estrella.core.files import FilePath
from estrella.core.table import read_table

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


def checked_direction(directed: Any) -> bool | None:
    """Refuse a word such as "false", or a column's name, which would count as true."""
    if isinstance(directed, str):
        raise InputError(f"directed= must be True or False, not {brief(directed)}.")
    return None if directed is None else bool(directed)


def _option(role: str) -> str:
    return f"{role}= (--{role}-column)"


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
