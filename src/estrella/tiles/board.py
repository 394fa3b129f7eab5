"""Boards of sliding puzzles, read as people write them, and drawn."""

import math
import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import chain
from typing import Any, TypeAlias

from estrella.core.errors import InputError, brief
from estrella.core.result import count

Tiles: TypeAlias = tuple[int, ...]
"""The tiles row by row, with 0 for the blank."""

Shape: TypeAlias = tuple[int, int]
"""`(rows, columns)`."""

MAX_CELLS = 900
_MOST_CHARACTERS = 100 * MAX_CELLS

_PUNCTUATION = str.maketrans("\ufeff[(,'\"])_|", "      //0;")
_POINT_ZERO = re.compile(r"(?<=\d)\.0*(?![\d.])")  # As NumPy and pandas write tiles.
_NESTED = re.compile(r"\s*[\[(]\s*[\[(]")
_SPACED = re.compile(r"\d\s+\d")
_SHAPE = re.compile(r"\s*(\d{1,9})\s*[x\u00d7*, ]\s*(\d{1,9})\s*", re.IGNORECASE)


def read_board(
    board: Any, shape: Any = None, what: str = "board"
) -> tuple[Tiles, Shape]:
    """Return the tiles and shape of a board given as text, lists or an array.

    A board without rows takes `shape`, or else is square. Messages call it `what`.

    >>> read_board("1 2 3 / 4 _ 5")
    ((1, 2, 3, 4, 0, 5), (2, 3))
    >>> read_board("1203") == read_board([[1, 2], [0, 3]])
    True
    """
    split = _split_text if isinstance(board, str) else _split_lists
    rows, flat = split(board, what)
    cells = sum(map(len, rows))
    if not cells:
        raise InputError(f"The {what} has no tiles.")
    _check_size(cells, what)
    tiles = _tiles(rows, what)
    wanted = None if shape is None else read_shape(shape)
    found = _flat_shape(cells, wanted, what) if flat else _row_shape(rows, wanted, what)
    if sorted(tiles) != list(range(cells)):
        raise InputError(f"The {what} {_fault(tiles)}.")
    return tiles, found


def draw(tiles: Sequence[int], shape: Shape) -> str:
    """Draw a board, in a form that `read_board` reads.

    >>> print(draw((1, 2, 3, 4, 0, 5), (2, 3)))
    1 2 3
    4 _ 5
    """
    rows, columns = shape
    width = len(str(len(tiles) - 1))
    cells = [f"{tile or '_':>{width}}" for tile in tiles]
    return "\n".join(
        " ".join(cells[row * columns : (row + 1) * columns]) for row in range(rows)
    )


def _split_text(text: str, what: str) -> tuple[list[Any], bool]:
    """Return the rows of words in `text`, and whether it is one flat list."""
    if len(text) > _MOST_CHARACTERS:
        _check_size(len(text), what)
    plain = _POINT_ZERO.sub("", text.translate(_PUNCTUATION))
    if ";" in plain:  # It ends a row in "1 2; 3 0", but only a tile in "1;2;3;0".
        plain = plain.replace(";", "/" if _SPACED.search(plain) else " ")
    if "]" not in text and ")" not in text:  # Within brackets, lines merely wrap.
        plain = "/".join(plain.splitlines())
    rows = [words for row in plain.split("/") if (words := row.split(None, MAX_CELLS))]
    if rows and len(rows[0]) <= 5 and _runs_together(rows):
        rows = [list(word) for word in chain(*rows)]
    return rows, len(rows) == 1 and not _NESTED.match(text)


def _runs_together(rows: list[list[str]]) -> bool:
    """Tell whether each word is a row of digits, as in "867 254 301"."""
    words = list(chain(*rows))
    digits = "".join(words)
    regular = len(words) == len(rows) or len(set(map(len, words))) == 1
    return regular and len(words) < len(digits) <= 10 and digits.isdecimal()


def _split_lists(board: Any, what: str) -> tuple[list[Any], bool]:
    """Return the rows of a list or an array, and whether it is one flat list."""
    if hasattr(board, "tolist"):
        _check_size(getattr(board, "size", 0), what)
        board = board.tolist()
    if not _is_list(board):
        raise InputError(
            f"The {what} must be text, a list or an array, not {brief(board)}."
        )
    if len(board) and _is_list(board[0]) and all(map(_is_list, board)):
        return list(board), False
    return [board], True


def _is_list(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return True
    if isinstance(value, int | str | Mapping | Set):
        return False
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0


def _check_size(cells: int, what: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The {what} is past the limit of {MAX_CELLS} cells (30x30).")


def _tiles(rows: list[Any], what: str) -> Tiles:
    cells = rows[0] if len(rows) == 1 else list(chain(*rows))
    if set(map(type, cells)) in ({int}, {str}):
        try:
            return tuple(map(int, cells))
        except ValueError:
            pass  # The slower way below finds the cell to blame.
    return tuple(_tile(cell, what) for cell in cells)


def _tile(cell: Any, what: str) -> int:
    try:
        if isinstance(cell, str):
            return 0 if cell == "_" else int(cell)
        if not isinstance(cell, bool):
            return operator.index(cell)
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"The {what} has {brief(cell)} for a tile; "
        "tiles are integers, with 0 or _ for the blank."
    )


def read_shape(shape: Any) -> Shape:
    """Return a shape given as a pair, or as text such as "3x4"."""
    try:
        if isinstance(shape, str) and (match := _SHAPE.fullmatch(shape)):
            rows, columns = map(int, match.groups())
        else:
            rows, columns = map(operator.index, shape)
    except (TypeError, ValueError):
        rows = columns = 0
    if rows < 1 or columns < 1:
        raise InputError(
            f"The shape must be rows and columns, such as 3x4, not {brief(shape)}."
        )
    return rows, columns


def _flat_shape(cells: int, wanted: Shape | None, what: str) -> Shape:
    rows, columns = wanted or (math.isqrt(cells), math.isqrt(cells))
    if rows * columns == cells:
        return rows, columns
    cause = (
        f"but the shape {rows}x{columns} has {rows * columns}"
        if wanted
        else "which make no square; give its shape, or put / between its rows"
    )
    raise InputError(f"The {what} has {count(cells, 'cell')}, {cause}.")


def _row_shape(rows: list[Any], wanted: Shape | None, what: str) -> Shape:
    columns = len(rows[0])
    for number, row in enumerate(rows, 1):
        if len(row) != columns:
            raise InputError(
                f"Row {number} of the {what} has {count(len(row), 'cell')}, "
                f"but row 1 has {columns}."
            )
    if wanted not in (None, (len(rows), columns)):
        raise InputError(
            f"The {what} has {count(len(rows), 'row')} of {columns}, "
            f"but the shape is {'x'.join(map(str, wanted or ()))}."
        )
    return len(rows), columns


def _fault(tiles: Tiles) -> str:
    """Say why `tiles` are not 0, 1, 2 and so on, once each."""
    expected = range(len(tiles))
    missing = min(set(expected).difference(tiles))
    lack = f"tile {missing}" if missing else "a blank (0 or _)"
    for tile, times in Counter(tiles).items():
        if tile not in expected:
            return (
                f"has tile {brief(tile)} and lacks {lack}; "
                f"its {count(len(tiles), 'cell')} must hold 0 to {len(tiles) - 1}"
            )
        if times > 1:
            repeated = f"tile {tile}" if tile else "the blank"
            return f"repeats {repeated} and lacks {lack}"
    raise AssertionError("A tile is missing only if another is wrong.")
