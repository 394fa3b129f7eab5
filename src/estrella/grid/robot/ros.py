"""The maps of ROS's map_server: a YAML file that describes an image."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from estrella.core.errors import InputError, brief, choice
from estrella.core.extras import extra
from estrella.core.table import FilePath, read_text
from estrella.graph.arrays import Array
from estrella.grid.files import read_image
from estrella.grid.robot.frame import Frame, measure

FREE, OCCUPIED, UNKNOWN = 0, 100, -1

_KEYS = "image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh"
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def read_ros(path: FilePath) -> dict[str, Any]:
    """Return a map as the arguments of `RobotMap`."""
    fields = _fields(path)
    try:
        return _arguments(fields, Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def image_of(path: FilePath) -> str:
    """Return the path of the image that a map's file describes."""
    return str(Path(path).parent / str(_fields(path)["image"]))


def _fields(path: FilePath) -> dict[str, Any]:
    yaml = extra("yaml", "grids")
    try:
        # This loader leaves all values as text. The others take 5e-2 for a word.
        fields = yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{where}: this is not valid YAML.") from None
    for key in _KEYS:
        if not isinstance(fields, dict) or not fields.get(key):
            raise InputError(f"{path} has no '{key}:', which a ROS map must have.")
    return fields  # type: ignore[no-any-return]


def _arguments(fields: dict[str, Any], folder: Path) -> dict[str, Any]:
    mode = choice(fields.get("mode", "trinary"), ("trinary", "scale", "raw"), "mode")
    free, occupied = (
        measure(_number(fields[key]), key, 0, 1)
        for key in ("free_thresh", "occupied_thresh")
    )
    if free > occupied:
        raise InputError("free_thresh must not be above occupied_thresh.")
    negate, origin = str(fields["negate"]).lower(), fields["origin"]
    if negate not in _YES + _NO:
        raise InputError(f"negate must be 0 or 1, not {brief(fields['negate'])}.")
    origin = [*map(_number, origin)] if isinstance(origin, list) else origin
    shade, opacity = read_image(folder / str(fields["image"]))
    frame = Frame(shade.shape, _number(fields["resolution"]), origin)
    if mode == "raw":
        percent = np.rint(shade * 255)
        values = np.where(percent <= OCCUPIED, percent, UNKNOWN)
    else:
        chance = shade if negate in _YES else 1 - shade
        values = _thresholded(chance, free, occupied, mode == "scale")
        values[opacity < 1] = UNKNOWN
    arguments = {"resolution": frame.resolution, "origin": frame.origin}
    arguments["occupancy"] = values[::-1].astype("i1")  # An image's last row is y = 0.
    # A scale already ends at the file's own threshold.
    return arguments | ({"occupied": OCCUPIED} if mode == "scale" else {})


def _thresholded(chance: Array, free: float, occupied: float, scale: bool) -> Array:
    between = UNKNOWN
    if scale and free < occupied:
        between = np.rint((chance - free) / (occupied - free) * 100)
    return np.select([chance > occupied, chance < free], [OCCUPIED, FREE], between)


def _number(text: Any) -> Any:
    with suppress(TypeError, ValueError):
        return float(text)
    return text
