"""The maps of ROS's map_server: a YAML file that describes an image."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from estrella.core.errors import InputError, brief, choice
from estrella.core.extras import extra
from estrella.core.files import FilePath, read_text
from estrella.graph.arrays import Array
from estrella.grid.files import read_image
from estrella.grid.robot.frame import Frame, measure

FREE, OCCUPIED, UNKNOWN = 0, 100, -1

MOST_BYTES = 64 << 10

_KEYS = "image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh"
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_KEY = re.compile(rf"^ *({'|'.join(_KEYS)}|mode) *: *", re.IGNORECASE | re.MULTILINE)
_TITLE_LINES = re.compile(r"(?:[^:{\n]*\n)*")


def read_ros(path: FilePath) -> dict[str, Any]:
    """Return a map as the arguments of `RobotMap`."""
    fields = _fields(path)
    try:
        return _arguments(fields, Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def image_of(path: FilePath) -> str:
    """Return the path of the image that a map's file describes."""
    return str(Path(path).parent / _fields(path)["image"])


def _fields(path: FilePath) -> dict[str, Any]:
    """Return each setting as text, or for the origin perhaps a list of texts."""
    yaml = extra("yaml", "grids")
    try:
        # Nodes keep their lines and their text, and an alias is never expanded.
        root = yaml.compose(_tidied(read_text(path, MOST_BYTES)), yaml.BaseLoader)
    except InputError:
        raise
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{where}: this is not valid YAML.") from None
    fields: dict[str, Any] = {}
    for key, node in root.value if isinstance(root, yaml.MappingNode) else ():
        if (name := key.value) not in (*_KEYS, "mode") or not node.value:
            continue
        where = f"{path}, line {key.start_mark.line + 1}"
        is_list = name == "origin" and isinstance(node, yaml.SequenceNode)
        items = node.value if is_list else [node]
        if not all(isinstance(item, yaml.ScalarNode) for item in items):
            raise InputError(f"{where}: {name} cannot hold a list or a mapping.")
        value = [item.value for item in items] if is_list else node.value
        if fields.setdefault(name, value) != value:
            raise InputError(f"{where}: {name} is given twice.")
    for key in _KEYS:
        if key not in fields:
            raise InputError(f"{path} has no '{key}:', which a ROS map must have.")
    return fields


def _tidied(text: str) -> str:
    """Mend what YAML is strict about, and people are not. Lines keep their numbers."""
    text = re.sub("[\t\xa0]", " ", text)
    title = _TITLE_LINES.match(text)[0]  # type: ignore[index]
    text = "\n" * title.count("\n") + text[len(title) :]
    return _KEY.sub(lambda key: f"{key[1].lower()}: ", text)


def _origin(given: str | list[str]) -> Any:
    """Read x, y and yaw. YAML takes a decimal comma for the end of an item.

    >>> _origin(["-1", "5", "2", "0", "0", "0"]), _origin(["-1", "5; 2; 0"])
    ([-1.5, 2.0, 0.0], [-1.5, 2.0, 0.0])
    """
    if isinstance(given, str):
        return given
    if ";" in (text := ",".join(given)):
        given = text.split(";")
    elif len(given) == 6 and all(map(str.isdecimal, given[1::2])):
        given = list(map(",".join, zip(given[::2], given[1::2], strict=True)))
    return list(map(_number, given))


def _arguments(fields: dict[str, Any], folder: Path) -> dict[str, Any]:
    mode = choice(fields.get("mode", "trinary"), ("trinary", "scale", "raw"), "mode")
    free, occupied = (
        measure(_number(fields[key]), key, 0, 1)
        for key in ("free_thresh", "occupied_thresh")
    )
    if free > occupied:
        raise InputError("free_thresh must not be above occupied_thresh.")
    negate, origin = fields["negate"].lower(), _origin(fields["origin"])
    if negate not in _YES + _NO:
        raise InputError(f"negate must be 0 or 1, not {brief(fields['negate'])}.")
    pixels, white, alpha = read_image(folder / fields["image"])
    frame = Frame(pixels.shape, _number(fields["resolution"]), origin)
    shade = np.arange(white + 1) / white  # Each shade is judged once, not each pixel.
    if mode == "raw":
        percent = np.rint(shade * 255)
        values = np.where(percent <= OCCUPIED, percent, UNKNOWN)
    else:
        chance = shade if negate in _YES else 1 - shade
        values = _thresholded(chance, free, occupied, mode == "scale")
    values = values.astype("i1")[pixels]
    if mode != "raw":
        values[alpha < 255] = UNKNOWN
    arguments = {"resolution": frame.resolution, "origin": frame.origin}
    arguments["occupancy"] = values[::-1].copy()  # An image's last row is y = 0.
    # A scale already ends at the file's own threshold.
    return arguments | ({"occupied": OCCUPIED} if mode == "scale" else {})


def _thresholded(chance: Array, free: float, occupied: float, scale: bool) -> Array:
    between = UNKNOWN
    if scale and free < occupied:
        between = np.rint((chance - free) / (occupied - free) * 100)
    return np.select([chance > occupied, chance < free], [OCCUPIED, FREE], between)


def _number(text: str) -> float | str:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return text
