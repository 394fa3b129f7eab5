"""What the pictures of all maps share."""

from pathlib import Path
from typing import Any

from estrella.core.errors import InputError
from estrella.core.table import FilePath
from estrella.graph.arrays import Array

FINE = 2
"""Lines are drawn this many times too large, and smoothed by shrinking."""

_ROUTE_COLOURS = "#1a62d6", "#8e3bc4", "#e07b00", "#00868b"


def draw_routes(pen: Any, lines: list[Array]) -> None:
    """Draw rows of pixels' x and y, from a green start to a red end."""
    for i, line in enumerate(lines):
        colour = _ROUTE_COLOURS[i % len(_ROUTE_COLOURS)]
        pen.line(line.ravel().tolist(), colour, 4 * FINE, "curve")
    for line in lines:
        pen.circle(line[0].tolist(), 8 * FINE, "#1f9d3a", "white", 2 * FINE)
        pen.circle(line[-1].tolist(), 8 * FINE, "#d62828", "white", 2 * FINE)


def write(path: FilePath, content: bytes) -> None:
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
