"""Grids and their scenarios in files: Moving AI, images, `.npy` and CSV."""

import csv
import io
import math
import re
import warnings
from collections.abc import Sequence
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.extras import extra
from estrella.core.numerals import is_number, read_numbers
from estrella.core.result import count, show
from estrella.core.table import DELIMITERS, FilePath, Row, opened, suffix, tidied
from estrella.graph.arrays import Array

MAX_CELLS = 8192 * 8192
MAX_CSV_BYTES = 32 << 20

IMAGES = (
    ".png",
    ".pgm",
    ".pbm",
    ".ppm",
    ".bmp",
    ".gif",
    ".jpg",
    ".jpeg",
    ".tif",
    ".tiff",
)
SCENARIOS = ".scen", ".3dscen"

_IMAGE_FORMATS = "PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF"
_GROUND, _WALLS = ".GS", "@OTW"
_MAP_HEADER = re.compile(
    r"\s*type\s+\S+\s+(?:(?:height\s+(\d{1,9})|width\s+(\d{1,9}))\s+){2}map *\n"
)
_NO_ROW = re.compile(r"\s*$|#+ +\w")  # A blank or a comment, but not #DIV/0!
_VOXEL_HEADER = re.compile(r"\s*voxel" + r"\s+(\d{1,9})" * 3 + r"\b")


class Scenario(NamedTuple):
    """A query, its published length, and the line of the file that it is on."""

    start: tuple[int, ...]
    goal: tuple[int, ...]
    length: float
    line: int


def read_arrays(path: FilePath) -> dict[str, Array]:
    """Return a file's grid as `Grid` takes it: either "walls" or "costs"."""
    ending = suffix(path)
    if ending == ".map":
        return {"walls": _read_map(path)}
    if ending == ".3dmap":
        return {"walls": _read_voxels(path)}
    if ending in IMAGES:
        shade, opacity = read_image(path)
        return {"walls": (1 - shade) * opacity > 0.5}  # Dark, as seen on white paper.
    if ending == ".npy":
        return _walls_or_costs(_read_npy(path), path)
    if ending in (".csv", ".tsv", ".txt"):
        return _walls_or_costs(_read_csv(path), path)
    raise InputError(
        f"Cannot tell what {path} holds: a grid's file ends in .map, .3dmap, .npy, "
        ".csv, .png or .pgm, and a ROS map, for RobotMap, in .yaml."
    )


def read_scenarios(path: FilePath, shape: Sequence[int] = ()) -> list[Scenario]:
    """Read a Moving AI `.scen` or `.3dscen` file. Cells are as `Grid` indexes them.

    With the `shape` of a map, a file that cannot be for that map is refused.
    """
    solid = suffix(path) == ".3dscen"
    misfit = InputError(f"{path} is for another map than this, of shape {shape}.")
    if shape and len(shape) != 2 + solid:
        raise misfit
    rows = [(n, words) for n, line in _lines(_text(path)) if (words := line.split())]
    if rows and rows[0][1][0] == "version":
        del rows[: 1 + solid]  # In three dimensions the map's name comes next.
    scenarios = []
    for line, words in rows:
        try:
            if solid:
                x, y, z, to_x, to_y, to_z = map(int, words[:-2])
                length = float(words[-2])
                scenarios.append(Scenario((x, y, z), (to_x, to_y, to_z), length, line))
            else:
                width, height, x, y, to_x, to_y = map(int, words[2:-1][-6:])
                scenarios.append(Scenario((y, x), (to_y, to_x), float(words[-1]), line))
        except ValueError:
            form = "x y z x y z length ratio"
            form = form if solid else "bucket map width height x y x y length"
            raise InputError(
                f"{path}, line {line}: expected '{form}', not {brief(' '.join(words))}."
            ) from None
        if shape and not solid and tuple(shape) != (height, width):
            raise misfit
    if not scenarios:
        raise InputError(f"{path} has no scenarios.")
    return scenarios


def read_image(path: FilePath) -> tuple[Array, Array]:
    """Return each pixel's mean of red, green and blue, and its opacity, from 0 to 1."""
    pillow = extra("PIL.Image", "grids")
    too_large = pillow.DecompressionBombError, pillow.DecompressionBombWarning
    with opened(path) as file, warnings.catch_warnings():
        warnings.simplefilter("error", pillow.DecompressionBombWarning)
        try:
            image = pillow.open(file, formats=_IMAGE_FORMATS)
            _check_size(image.size[::-1], path)
            if image.mode == "F":
                raise InputError(f"{path} has pixels of floats; save them as .npy.")
            if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8.
                return np.asarray(image) / 65535, np.ones(image.size[::-1], "f4")
            pixels = np.asarray(image.convert("RGBA"))
        except InputError:
            raise
        except too_large:
            raise InputError(f"{path} has more than {MAX_CELLS:,} pixels.") from None
        except (OSError, ValueError, SyntaxError):
            raise InputError(f"{path} is not an image, or is damaged.") from None
    red, green, blue, alpha = np.moveaxis(pixels, -1, 0)
    return (red.astype("u2") + green + blue) / 765, alpha / np.float32(255)


def _check_size(shape: Sequence[int], path: FilePath) -> None:
    if len(shape) not in (2, 3) or not 0 < math.prod(shape) <= MAX_CELLS:
        raise InputError(
            f"{path} has the shape {tuple(shape)}; a grid has two or three dimensions, "
            f"and from 1 to {MAX_CELLS:,} cells."
        )


def _text(path: FilePath, limit: int = 2 * MAX_CELLS) -> str:
    with opened(path) as file, io.TextIOWrapper(file, "utf-8-sig") as reader:
        text = reader.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"{path} is over {limit >> 20} MiB, the most for its format.")
    return text


def _lines(text: str, skipped: int = 0) -> list[tuple[int, str]]:
    """Return the numbered lines that are not blank, less the first characters."""
    lines = enumerate(text[skipped:].split("\n"), text.count("\n", 0, skipped) + 1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def _read_map(path: FilePath) -> Array:
    text = _text(path)
    header = _MAP_HEADER.match(text)
    if not header or None in header.groups():
        raise InputError(
            f"{path} is not a Moving AI map, which begins with the lines "
            "'type octile', 'height N', 'width N' and 'map'."
        )
    height, width = map(int, header.groups())
    _check_size((height, width), path)
    rows = _lines(text, header.end())
    for line, row in rows:
        if strange := row.strip(_GROUND + _WALLS):
            raise InputError(
                f"{path}, line {line}: {strange[0]!r} is neither ground ({_GROUND}) "
                f"nor a wall ({_WALLS})."
            )
        if len(row) != width:
            raise InputError(
                f"{path}, line {line}: there are {len(row)} cells, not {width}."
            )
    if len(rows) != height:
        raise InputError(f"{path} has {count(len(rows), 'row')}, not {height}.")
    letters = np.frombuffer("".join(row for _, row in rows).encode(), "u1")
    return np.isin(letters, list(_WALLS.encode())).reshape(height, width)


def _read_voxels(path: FilePath) -> Array:
    text = _text(path)
    header = _VOXEL_HEADER.match(text)
    if not header:
        raise InputError(f"{path} is not a Moving AI .3dmap: 'voxel X Y Z' is missing.")
    shape = width, height, depth = tuple(map(int, header.groups()))
    _check_size(shape, path)
    walls = np.zeros(shape, bool)
    for line, row in _lines(text, header.end()):
        try:
            x, y, z = map(int, row.split())
        except ValueError:
            x = y = z = -1
        if not (0 <= x < width and 0 <= y < height and 0 <= z < depth):
            raise InputError(
                f"{path}, line {line}: {brief(row)} is no voxel of a map of {shape}."
            )
        walls[x, y, z] = True
    return walls


def _read_npy(path: FilePath) -> Array:
    npy = np.lib.format
    with opened(path) as file:
        try:
            old = npy.read_magic(file) == (1, 0)
            header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            shape, _, layout = header(file)
            _check_size(shape, path)
            if layout.kind not in "biuf":
                raise InputError(f"{path} holds {layout} items, not real numbers.")
            file.seek(0)
            return npy.read_array(file, allow_pickle=False)
        except InputError:
            raise
        except (ValueError, SyntaxError, TokenError):  # The header is Python text.
            raise InputError(f"{path} is not a .npy file, or is damaged.") from None


def _read_csv(path: FilePath) -> Array:
    numbered = enumerate(_text(path, MAX_CSV_BYTES).split("\n"), 1)
    lines = [(n, line) for n, line in numbered if not _NO_ROW.match(line)]
    sample = [line.strip() for _, line in lines[:50]]
    usual = (d for d in DELIMITERS if 2 * sum(d in s for s in sample) > len(sample))
    delimiter = next(usual, ",")
    rows = [(n, cells) for n, line in lines if (cells := _cells(line, delimiter))]
    while rows and _is_heading(rows[0][1]):
        del rows[0]
    if not rows:
        raise InputError(f"{path} has no rows of numbers.")
    _check_rectangle(rows, path)
    width = len(rows[0][1])
    cells = [cell for _, row in rows for cell in row]
    where = [line for line, _ in rows for _ in range(width)]
    numbers = read_numbers(cells, delimiter, str(path), where)
    return np.array(numbers, "f8").reshape(-1, width)


def _cells(line: str, delimiter: str) -> list[str]:
    line = line.rstrip(f"{delimiter} ")
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]
    return list(tidied(cells)) if any(cells) else []


def _is_heading(cells: Sequence[str]) -> bool:
    """Tell a title or the names of columns from a row of walls, such as x,x,x."""
    return len(set(cells)) == len(cells) and not any(map(is_number, cells))


def _check_rectangle(rows: list[Row], path: FilePath) -> None:
    first, model = rows[0]
    for line, cells in rows:
        if not all(cells):
            raise InputError(
                f"{path}, line {line}: column {cells.index('') + 1} is empty; "
                "give a number for every cell, and no row or column labels."
            )
        if len(cells) != len(model):
            raise InputError(
                f"{path}, line {line}: this row has {count(len(cells), 'cell')}, "
                f"but line {first} has {len(model)}."
            )


def _walls_or_costs(array: Array, path: FilePath) -> dict[str, Array]:
    """No cost is 0, so numbers with a 0 among them can only be a mask of walls."""
    if array.dtype == bool:
        return {"walls": array}
    is_mask = (array == 0).any()
    sound = (array == 0) | (array == 1) if is_mask else array > 0
    if not sound.all():
        cell = tuple(np.argwhere(~sound)[0].tolist())
        raise InputError(
            f"{path} has {'both 0 and ' if is_mask else ''}{show(array[cell].item())} "
            f"at {cell}; give 0 for ground and 1 for walls, or else costs above 0 "
            "with inf for walls."
        )
    return {"walls": array == 1} if is_mask else {"costs": array.astype("f8")}
