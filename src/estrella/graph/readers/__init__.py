"""Edge lists, from files and from other libraries' objects."""

import os
import warnings
from typing import Any

from estrella.core.errors import InputError
from estrella.core.files import FilePath, suffix
from estrella.graph.edgelist import EdgeList
from estrella.graph.edges import checked_direction
from estrella.graph.readers.converters import Weight, from_networkx, from_scipy
from estrella.graph.readers.coordinates import locate, read_points
from estrella.graph.readers.dimacs import read_dimacs
from estrella.graph.readers.files import companion, edge_file
from estrella.graph.readers.graphml import read_graphml
from estrella.graph.readers.tables import from_edges, read_csv

__all__ = ["Weight", "from_edges", "from_networkx", "from_scipy", "read"]


def read(
    path: FilePath,
    *,
    directed: bool | None = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    coordinates: Any = None,
    geographic: bool | None = None,
) -> EdgeList:
    """Read a file in the format that its name shows, or else as a table."""
    path, directed, points = edge_file(path), checked_direction(directed), None
    match suffix(path):
        case ".gr":
            _refuse_names(path, source=source, target=target, weight=weight)
            edges = read_dimacs(path, directed)
        case ".graphml" | ".xml":
            _refuse_names(path, source=source, target=target)
            edges, points = read_graphml(path, directed, weight)
        case ".osm" | ".pbf":
            raise InputError(f"{path} is a road map, which RoadMap.read opens.")
        case _:
            edges = read_csv(path, directed, source, target, weight)
    if coordinates is None and (beside := companion(path)):
        try:
            points = read_points(beside)
        except InputError as error:  # No route needs them, and none were asked for.
            warnings.warn(f"The graph gets no coordinates. {error}", stacklevel=3)
    return locate(edges, coordinates, geographic, points)


def _refuse_names(path: FilePath, **names: str | None) -> None:
    for role, name in names.items():
        if name is not None:
            raise InputError(f"{os.fspath(path)} has no {role} column to name.")
