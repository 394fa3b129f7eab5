"""A cube unfolded: U above, then L, F, R and B in a row, and D below."""

import math
from collections.abc import Iterator

from estrella.cube.facelets import stickers
from estrella.cube.geometry import FACES

_CORNERS = (0, 1), (1, 2), (1, 1), (2, 1), (1, 0), (1, 3)
"""The row and column of each face, counted in faces."""

_RGB = "#ffffff", "#d70000", "#00af00", "#ffd700", "#ff8700", "#005fff"
_XTERM = dict(zip(_RGB, (231, 160, 34, 220, 208, 27), strict=True))
_INITIALS = "WRGYOB"


def layout(size: int) -> list[tuple[int, int]]:
    """Return each facelet's row and column in a net of 3 x 4 faces.

    >>> layout(2)[:5]
    [(0, 2), (0, 3), (1, 2), (1, 3), (2, 4)]
    """
    return [
        (size * top + row, size * left + column)
        for top, left in _CORNERS
        for row in range(size)
        for column in range(size)
    ]


def colours(state: str) -> dict[str, str]:
    """Return a colour for each symbol. Unless it names one, U is white and F green."""
    for names in (FACES, _INITIALS, FACES.lower(), _INITIALS.lower()):
        if set(state) == set(names):
            return dict(zip(names, _RGB, strict=True))
    return dict(zip(stickers(_size(state)).scheme(state), _RGB, strict=True))


def draw(state: str, palette: dict[str, str] | None = None) -> str:
    """Draw the net in letters, on a terminal's colours if there is a palette."""
    size = _size(state)
    cells = {
        place: f"\x1b[38;5;16;48;5;{_XTERM[palette[symbol]]}m{symbol} \x1b[0m"
        if palette
        else f"{symbol} "
        for place, symbol in zip(layout(size), state, strict=True)
    }

    def line(row: int) -> Iterator[str]:
        for column in range(4 * size):
            yield cells.get((row, column), "  ") + " " * (column % size == size - 1)

    return "\n".join("".join(line(row)).rstrip() for row in range(3 * size))


def _size(state: str) -> int:
    return math.isqrt(len(state) // 6)
