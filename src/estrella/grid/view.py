"""A grid or a robot's floor is drawn as its cells."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from estrella.core.views import Map
from estrella.graph.arrays import Array
from estrella.grid.terrain import Cell

if TYPE_CHECKING:
    from estrella.grid.robot.floor import Floor
    from estrella.grid.robot.frame import Point

_LEAST_MARGIN, _MOST_PIXELS = 48, 1200
_IN_3D = "Seen along the first axis: the more walls in line, the stronger the shade."


def grid_view(costs: Array, cells: Sequence[Cell], **masks: Array) -> Map:
    """Show the part of a grid around `cells`, or all of it. `masks` are not walls."""
    places = np.array(cells, int).reshape(-1, costs.ndim)[:, -2:]
    low, high = np.zeros(2, int), np.array(costs.shape[-2:])
    if len(places):
        margin = max(np.ptp(places, axis=0).max() // 6, _LEAST_MARGIN)
        low = np.maximum(low, places.min(axis=0) - margin)
        high = np.minimum(high, places.max(axis=0) + margin + 1)
    part, step = (..., *map(slice, low, high)), -(-max(high - low) // _MOST_PIXELS)
    walls = costs[part] == math.inf
    if costs.ndim == 3:
        layers = {"wall": _image(np.sqrt(walls.sum(axis=0)), step)}
    else:
        sample = costs[part][::step, ::step]
        dear = np.where(sample == math.inf, 1, sample / min(sample.min(), 1e100))
        layers = {"dear": _image(np.log(dear), 1), "wall": _image(walls, step)}
        layers |= {name: _image(mask[part], step) for name, mask in masks.items()}
    layers = {name: image for name, image in layers.items() if image.any()}
    box = [*low[::-1].tolist(), *high[::-1].tolist()]
    layers = layers or {"wall": np.zeros((1, 1), "u1")}
    return Map(places[:, ::-1] + 0.5, box, layers, note=_IN_3D * (costs.ndim == 3))


def floor_view(floor: "Floor", points: Sequence["Point"]) -> Map:
    """Show a floor with its y axis pointing up."""
    costs, obstacles = floor.grid.costs, floor.rates == math.inf
    cells = [(len(costs) - 1 - i, j) for i, j in map(floor.frame.cell, points)]
    inflated, unknown = (costs == math.inf) & ~obstacles, obstacles & floor.unknown
    return grid_view(costs[::-1], cells, inflated=inflated[::-1], unknown=unknown[::-1])


def _image(amounts: Array, step: int) -> Array:
    """Add up blocks of `step` cells a side, and scale the greatest sum to 255."""
    for axis in (1, 0) if step > 1 else ():
        starts = np.arange(0, amounts.shape[axis], step)
        amounts = np.add.reduceat(amounts, starts, axis, dtype="f4")
    return np.rint(amounts * (255 / (amounts.max() or 1))).astype("u1")
