"""Grids in files: Moving AI, images, `.npy` and CSV."""

import math
import re
import warnings
from collections.abc import Sequence
from itertools import islice

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.extras import extra
from estrella.core.files import FilePath, numbered_lines, opened, read_text, suffix
from estrella.core.numerals import is_number, read_numbers
from estrella.core.result import count, show
from estrella.core.table import Row, split_line
from estrella.graph.arrays import Array

MAX_CELLS = 8192 * 8192
MAX_CSV_BYTES = 32 << 20
MAX_MOVING_AI_BYTES = 128 << 20

IMAGES = (
    ".png", ".pgm", ".pbm", ".ppm", ".bmp", ".gif", ".jpg", ".jpeg", ".tif", ".tiff",
)  # fmt: skip

_IMAGE_FORMATS = "PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF"
_GROUND, _WALLS = ".GS", "@OTW"
_MAP_HEADER = re.compile(
    r"\s*type\s+\S+\s+(?:(?:height\s+(\d{1,9})|width\s+(\d{1,9}))\s+){2}map\b",
    re.IGNORECASE,
)
_VOXEL_HEADER = re.compile(r"\s*voxel" + r"\s+(\d{1,9})" * 3 + r"\b", re.IGNORECASE)
_DELIMITERS = "\t;| ,"  # In a row of numbers alone, "1,5 200,5" is two of them.
_COMMENT = re.compile(r"#+ +\w")  # But not #DIV/0!
_WORD = re.compile(r"[^\W\d]{2}")
_CORNERS = "", "#", "row", "rows", "index", "id", "y"
"""What a header says above a column of row labels."""


def read_arrays(path: FilePath) -> dict[str, Array]:
    """Return a file's grid as `Grid` takes it: either "walls" or "costs"."""
    ending = suffix(path)
    if ending == ".map":
        return {"walls": _read_map(path)}
    if ending == ".3dmap":
        return {"walls": _read_voxels(path)}
    if ending in IMAGES:
        shade, white, alpha = read_image(path)
        # Dark, as seen on white paper: (1 - shade / white) * (alpha / 255) > 1 / 2.
        darkest_ground = np.ceil(white - white * 127.5 / np.arange(256).clip(1))
        return {"walls": shade < darkest_ground.clip(0).astype("u2")[alpha]}
    if ending == ".npy":
        return _walls_or_costs(_read_npy(path), path)
    if ending in (".csv", ".tsv", ".txt"):
        return _walls_or_costs(_read_csv(path), path)
    raise InputError(
        f"Cannot tell what {path} holds: a grid's file ends in .map, .3dmap, .npy, "
        ".csv, .png or .pgm, and a ROS map, for RobotMap, in .yaml."
    )


def read_image(path: FilePath) -> tuple[Array, int, Array]:
    """Return each pixel's shade, the shade of white, and each pixel's alpha to 255."""
    pillow = extra("PIL.Image", "grids")
    too_large = pillow.DecompressionBombError, pillow.DecompressionBombWarning
    with opened(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Of metadata, which is not read.
        warnings.simplefilter("error", pillow.DecompressionBombWarning)
        try:
            image = pillow.open(file, formats=_IMAGE_FORMATS)
            _check_size(image.size[::-1], path)
            if image.mode == "F":
                raise InputError(f"{path} has pixels of floats; save them as .npy.")
            if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8.
                shade = np.asarray(image).clip(0, 65535)
                return shade, 65535, np.full(shade.shape, 255, "u1")
            pixels = np.asarray(image.convert("RGBA"))
        except InputError:
            raise
        except too_large:
            raise InputError(f"{path} has more than {MAX_CELLS:,} pixels.") from None
        except Exception:  # Pillow's decoders raise errors of every kind.
            raise InputError(f"{path} is not an image, or is damaged.") from None
    red, green, blue, alpha = np.moveaxis(pixels, -1, 0)
    return red.astype("u2") + green + blue, 3 * 255, alpha


def _check_size(shape: Sequence[int], path: FilePath) -> None:
    if len(shape) not in (2, 3) or not 0 < math.prod(shape) <= MAX_CELLS:
        raise InputError(
            f"{path} has the shape {tuple(shape)}; a grid has two or three dimensions, "
            f"and from 1 to {MAX_CELLS:,} cells."
        )


def _read_map(path: FilePath) -> Array:
    text = read_text(path, MAX_MOVING_AI_BYTES)
    header = _MAP_HEADER.match(text)
    if not header or None in header.groups():
        raise InputError(
            f"{path} is not a Moving AI map, which begins with the lines "
            "'type octile', 'height N', 'width N' and 'map'."
        )
    height, width = map(int, header.groups())
    _check_size((height, width), path)
    rows: list[str] = []
    for line, row in numbered_lines(text, header.end()):
        rows.append(row := row.strip())
        if len(rows) > height:
            raise InputError(f"{path}, line {line}: there are over {height} rows.")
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
    letters = np.frombuffer("".join(rows).encode(), "u1")
    return np.isin(letters, list(_WALLS.encode())).reshape(height, width)


def _read_voxels(path: FilePath) -> Array:
    text = read_text(path, MAX_MOVING_AI_BYTES)
    header = _VOXEL_HEADER.match(text)
    if not header:
        raise InputError(f"{path} is not a Moving AI .3dmap: 'voxel X Y Z' is missing.")
    shape = width, height, depth = tuple(map(int, header.groups()))
    _check_size(shape, path)
    walls = np.zeros(shape, bool)
    for line, row in numbered_lines(text, header.end()):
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
    with opened(path) as file, warnings.catch_warnings(action="ignore"):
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
        except Exception:  # The header is Python text, which fails in many ways.
            raise InputError(f"{path} is not a .npy file, or is damaged.") from None


def _read_csv(path: FilePath) -> Array:
    text = read_text(path, MAX_CSV_BYTES)
    sample = [line for _, line in islice(numbered_lines(text), 50)]
    delimiter = max(_DELIMITERS, key=lambda mark: _fit(sample, mark))
    rows = [
        (number, split_line(line, delimiter) or [line])
        for number, line in numbered_lines(text)
        if line.strip(f'{delimiter}" \t') and not _COMMENT.match(line)
    ]
    rows = _unlabelled(rows)
    if not rows:
        raise InputError(f"{path} has no rows of numbers.")
    _check_rectangle(rows, path)
    width = len(rows[0][1])
    cells = [cell for _, row in rows for cell in row]
    where = [line for line, _ in rows for _ in range(width)]
    numbers = read_numbers(cells, delimiter, str(path), where)
    return np.array(numbers, "f8").reshape(-1, width)


def _fit(lines: list[str], delimiter: str) -> int:
    """Count the lines that `delimiter` cuts into cells that end in two numbers."""
    ends = (split_line(line, delimiter)[-2:] for line in lines if delimiter in line)
    return sum(
        len(end) == 2 and all(is_number(cell) and cell[-1] != "," for cell in end)
        for end in ends
    )


def _unlabelled(rows: list[Row]) -> list[Row]:
    """Drop titles, the names of columns and of rows, and empty columns at the left."""
    width = len(rows[-1][1]) if rows else 0
    top = next((i for i, row in enumerate(rows) if not _is_heading(row[1], width)), 0)
    header, rows = rows[top - 1][1] if top else [], rows[top:]
    left = min((next(i for i, c in enumerate(r) if c) for _, r in rows), default=0)
    if len(header) == width > left + 1 and header[left].lower() in _CORNERS:
        left += 1
    return [(line, cells[left:] or [""]) for line, cells in rows] if left else rows


def _is_heading(cells: Sequence[str], width: int) -> bool:
    """Tell a title or the names of columns from a row of walls, such as x,x,x."""
    filled = list(filter(None, cells))
    if len(filled) < 2 or len(cells) != width:
        return bool(_WORD.search(filled[0])) and not is_number(filled[0])
    if not cells[0] and filled == list(map(str, range(width - 1))) and width > 3:
        return True  # As pandas numbers them. No row of walls or of costs is like it.
    return len(set(filled)) == len(filled) and not any(map(is_number, filled))


def _check_rectangle(rows: list[Row], path: FilePath) -> None:
    first, model = rows[0]
    for line, cells in rows:
        if not all(cells):
            raise InputError(
                f"{path}, line {line}: column {cells.index('') + 1} is empty; "
                "give a number for every cell."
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
