"""Where the nodes are, from the forms in which people have that."""

import os
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from estrella.core.columns import LATITUDES, LONGITUDES, Column, frame_columns
from estrella.core.errors import InputError, brief
from estrella.core.files import FilePath, suffix
from estrella.core.table import read_table
from estrella.graph.edgelist import EdgeList
from estrella.graph.edges import NODE_NAMES, Node
from estrella.graph.readers.arrays import first
from estrella.graph.readers.dimacs import read_co

_NODE = Column("node", NODE_NAMES, ranked=True)
_X = Column("x", ("x", "xcoord", "easting", *LONGITUDES), ranked=True, partner="y")
_Y = Column("y", ("y", "ycoord", "northing", *LATITUDES), ranked=True, partner="x")
_AXES = (("x", "y"), *product(LONGITUDES, LATITUDES))
POINT_NAMES = {name for axes in _AXES for name in axes}
"""The attributes of a node that may hold its coordinates."""


@dataclass
class Points:
    """Nodes and their coordinates."""

    nodes: Any
    rows: Any
    origin: str
    """Where they come from, for a message."""
    xy: bool = False
    """Whether the columns are known to be x then y, or longitude then latitude."""
    degrees: bool = False


def locate(
    edges: EdgeList, given: Any, geographic: bool | None, found: Points | None = None
) -> EdgeList:
    """Give `edges` the caller's coordinates, or else those found with the graph."""
    points = found if given is None else _points(given, edges.nodes)
    if points is None:
        if geographic:
            raise InputError("geographic=True needs coordinates, and there are none.")
        return edges
    rows = _aligned(points, edges.nodes)
    rows[~np.isfinite(rows).all(axis=1)] = np.nan
    if given is not None and (row := first(np.isnan(rows[:, 0]))) is not None:
        node = brief(edges.nodes[row])
        raise InputError(f"There are no coordinates for {node} in {points.origin}.")
    edges.geographic = points.degrees if geographic is None else geographic
    if edges.geographic:
        rows = rows[:, ::-1].copy() if points.xy else rows
        _check_degrees(rows, edges.nodes, points.origin)
    edges.coordinates = rows
    return edges


def read_points(path: FilePath) -> Points:
    """Read a DIMACS `.co` file, or a table of nodes and two coordinates."""
    if suffix(path) == ".co":
        nodes, rows, degrees = read_co(path)
        return Points(nodes, rows, os.fspath(path), xy=True, degrees=degrees)
    table = read_table(path, [_NODE, _X, _Y])
    columns = [table.columns[0], table.numbers(1), table.numbers(2)]
    return _tabled(table.names, columns, table.path)


def node_points(
    nodes: Mapping[Node, Mapping[str, Any]], crs: object, origin: str
) -> Points | None:
    """Return the coordinates among the attributes of nodes, if they have any."""
    names = set().union(*nodes.values())
    for x, y in _AXES:
        if x in names and y in names:
            rows = [(node.get(x), node.get(y)) for node in nodes.values()]
            degrees = x != "x" or str(crs).lower().endswith("epsg:4326")
            with suppress(InputError):  # The names are used for something else.
                return Points(list(nodes), _floats(rows, origin), origin, True, degrees)
    placed = {key: node["pos"] for key, node in nodes.items() if "pos" in node}
    with suppress(InputError):
        return Points(
            list(placed), _floats(list(placed.values()), origin), origin, True
        )
    return None


def _points(given: Any, nodes: Sequence[Node]) -> Points:
    origin = "coordinates="
    if isinstance(given, str | os.PathLike):
        return read_points(given)
    if hasattr(given, "columns"):
        if len(given.columns) == 2 and hasattr(given, "index"):
            given = given.rename_axis("node")
        return _tabled(*frame_columns(given, [_NODE, _X, _Y]), origin)
    if hasattr(given, "items"):
        given = dict(given.items())
        return Points(list(given), _floats(list(given.values()), origin), origin)
    rows = _floats(given, origin)
    return Points(_row_nodes(len(rows), nodes), rows, origin)


def _tabled(names: Sequence[Hashable], columns: list[Any], origin: str) -> Points:
    rows = _floats(list(zip(*columns[1:], strict=True)), origin)
    degrees = bool(Column("longitude", LONGITUDES).matches(names[1:2]))
    return Points(columns[0], rows, origin, bool(_X.matches(names[1:2])), degrees)


def _row_nodes(size: int, nodes: Sequence[Node]) -> Sequence[Node]:
    """Say whose each row of an array is: integer nodes index it, from 0 or from 1."""
    if all(isinstance(node, int | np.integer) for node in nodes):
        for ids in range(size), range(1, size + 1):
            if all(int(node) in ids for node in nodes):
                return ids
    if size != len(nodes):
        raise InputError(
            f"coordinates= has {size:,} rows, but there are {len(nodes):,} nodes."
        )
    return nodes


def _floats(rows: Any, origin: str) -> Any:
    with suppress(TypeError, ValueError):
        array = np.array(rows, float)
        if array.ndim == 2 and array.shape[1] in (2, 3):
            return array
    raise InputError(
        f"{origin} must give two or three numbers for each node, not {brief(rows)}."
    )


def _aligned(points: Points, nodes: Sequence[Node]) -> Any:
    """Return a row for each of `nodes`, with NaN where there is none."""
    known, rows = points.nodes, points.rows
    if isinstance(known, np.ndarray):
        known = known.tolist()
    if list(known) == list(nodes):
        return rows
    if (
        len({isinstance(ids[0], str) for ids in (nodes, known) if len(ids)}) > 1
        and nodes[0] not in known
    ):
        # A file's ids are text, where the user's may be integers.
        nodes, known = list(map(str, nodes)), list(map(str, known))
    places = dict(zip(known, range(len(known)), strict=True))
    if len(places) < len(known):
        for row, node in enumerate(known):
            if not np.array_equal(rows[row], rows[places[node]], equal_nan=True):
                raise InputError(f"{points.origin} puts {brief(node)} in two places.")
    padded = np.vstack([rows, np.full(rows.shape[1], np.nan)])
    return padded[np.fromiter((places.get(node, -1) for node in nodes), np.intp)]


def _check_degrees(rows: Any, nodes: Sequence[Node], origin: str) -> None:
    if rows.shape[1] != 2:
        raise InputError(f"{origin} has three coordinates, so is not geographic.")
    if (row := first((abs(rows) > (90, 360)).any(axis=1))) is not None:
        raise InputError(
            f"{origin} puts {brief(nodes[row])} at {tuple(rows[row].tolist())}, which "
            "is not a latitude and a longitude; geographic=False takes any units."
        )
