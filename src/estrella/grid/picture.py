"""A grid or a robot's map, and routes across it, as a PNG."""

import io
import math
from collections.abc import Iterable

import numpy as np

from estrella.core.extras import extra
from estrella.core.result import Result
from estrella.core.table import FilePath
from estrella.graph.arrays import Array
from estrella.graph.drawing import FINE, draw_routes, write
from estrella.grid.grid import Grid
from estrella.grid.robot import RobotMap

_SIDE, _BORDER = 1200, 12
_PAPER, _DEAR, _WALL = (247, 246, 242), (222, 176, 102), (45, 48, 56)
_INFLATED, _UNKNOWN = (240, 196, 196), (176, 180, 186)


def draw(world: Grid | RobotMap, results: Iterable[Result], path: FilePath) -> None:
    """Draw the map with the routes found. A 3-D grid is seen along its first axis."""
    routes = [result.path for result in results if result]
    if isinstance(world, Grid):
        pixels, lines = _paint(world.costs), [np.asarray(r)[:, -2:] for r in routes]
    else:  # Its y axis points up.
        pixels, top = _paint_floor(world)[::-1], world.grid.shape[0] - 1
        cells = [np.array([*map(world.cell, route)]) for route in routes]
        lines = [line * (-1, 1) + (top, 0) for line in cells]
    pillow, sides = extra("PIL.Image", "grids"), np.array(pixels.shape[1::-1])
    size = np.ceil(sides * _SIDE / sides.max()).astype(int) * FINE
    method = pillow.NEAREST if size[0] >= sides[0] else pillow.BOX
    image = pillow.new("RGB", tuple(size + 2 * _BORDER * FINE), "white")
    picture = pillow.fromarray(pixels).resize(tuple(size), method)
    image.paste(picture, (_BORDER * FINE,) * 2)
    lines = [(line[:, ::-1] + 0.5) * size / sides + _BORDER * FINE for line in lines]
    draw_routes(extra("PIL.ImageDraw", "grids").Draw(image), lines)
    image.reduce(FINE).save(file := io.BytesIO(), "png")
    write(path, file.getvalue())


def _paint(costs: Array) -> Array:
    """Return the colour of each cell; in 3-D, darker for more walls in line."""
    walls = costs == math.inf
    if costs.ndim == 3:
        return _blend(_WALL, np.sqrt(walls.sum(axis=0)))
    pixels = _blend(_DEAR, np.log(np.where(walls, 1, costs / min(costs.min(), 1e100))))
    pixels[walls] = _WALL
    return pixels


def _paint_floor(floor: RobotMap) -> Array:
    pixels, obstacles = _paint(floor.grid.costs), floor.obstacles
    pixels[(floor.grid.costs == math.inf) & ~obstacles] = _INFLATED
    pixels[obstacles & (floor.occupancy < 0)] = _UNKNOWN
    return pixels


def _blend(colour: tuple[int, ...], amounts: Array) -> Array:
    """Return paper where an amount is 0, and `colour` where it is greatest."""
    palette = np.linspace(_PAPER, colour, 256).astype("u1")
    return palette[(amounts * (255 / (amounts.max() or 1))).astype("u1")]
