"""How a domain's states are drawn, as plain data for pages and pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias


@dataclass
class Board:
    """Squares in fixed places. A state is a sequence, with a mark for each square.

    Attributes:
        places: The row and column of each square; fractions leave gaps.
        colours: The colour of each mark that has one of its own.
        goal: A state. A square that already has its mark is tinted.
        blank: The mark of an empty square.
    """

    places: Sequence[tuple[float, float]]
    colours: Mapping[str, str] = field(default_factory=dict)
    goal: Sequence[Any] = ()
    blank: Any = None


@dataclass
class Map:
    """Part of a plane, whose y axis points down. A state is a point.

    Attributes:
        points: An array of the x and y of each state that was asked about.
        box: The left, top, right and bottom of the part.
        layers: For cells, each a unit square: images that fill the box, from 0 to 255,
            of where it is "dear", "inflated", "unknown" or "wall".
        lines: Roads, each a list of x, y, x, y and so on.
        towns: The x, y and name of each place, if they are few enough to name.
        tolls: The x, y and cost of the middle of each road, likewise.
        directed: Whether the roads between towns are one-way.
        loose: Whether the places are made up, and so may be stretched.
        note: What a reader must be told.
    """

    points: Any
    box: Sequence[float]
    layers: Mapping[str, Any] = field(default_factory=dict)
    lines: Sequence[Sequence[float]] = ()
    towns: Sequence[tuple[float, float, str]] = ()
    tolls: Sequence[tuple[float, float, str]] = ()
    directed: bool = False
    loose: bool = False
    note: str = ""


View: TypeAlias = Board | Map | None
"""With None, states are written as text."""
