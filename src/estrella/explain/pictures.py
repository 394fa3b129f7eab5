"""Views drawn with Pillow: as a still picture, or as the frames of an animation."""

import io
import math
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from estrella.core.errors import InputError
from estrella.core.extras import extra
from estrella.core.result import Result
from estrella.core.views import Board, Map, View
from estrella.graph.arrays import Array

MOST_FRAMES, MOST_BOARDS = 100, 40
"""A longer solution is shown at evenly spaced steps."""

_FINE = 2
"""Everything is drawn this many times too large, and smoothed by shrinking."""
_BORDER, _MAP_FRAMES = 12, 40
_PAPER, _INK, _FAINT, _ROAD = "#f7f6f2", "#22262e", "#666b75", "#b9b6ae"
_TILE, _PLACED, _HOLE = "#f3dfb8", "#bcd9f2", "#ecebe6"
_LAYERS = dict(dear="#deb066", wall="#2d3038", inflated="#f0c4c4", unknown="#b0b4ba")  # noqa: C408
_ROUTES = "#1a62d6", "#8e3bc4", "#e07b00", "#00868b"


def solutions(
    results: list[Result], subject: Any = None, animated: bool = False, side: int = 0
) -> bytes:
    """Return a PNG or a GIF of the results that have a path, `side` pixels across."""
    found = [result for result in results if result]
    subject = subject or (getattr(found[0], "subject", None) if found else None)
    if not found and subject is None:
        raise InputError("There is no solution to draw.")
    paths = [result.path for result in found]
    view: View = subject and subject.view(_Joined(paths))
    side = side or (720 if animated else 1200)
    if isinstance(view, Map):
        lines = np.split(view.points, np.cumsum([*map(len, paths)]))[:-1]
        shares = np.linspace(0, 1, _MAP_FRAMES) if animated and lines else [1]
        return _encoded(_routes(view, lines, shares, side), animated, 60)
    if view is None:
        raise InputError("Only puzzles, cubes and routes on maps can be drawn.")
    if len(found) != 1:
        raise InputError(f"A picture holds one board's solution, not {len(found)}.")
    if animated:
        return _encoded(_moves(view, found[0], MOST_FRAMES, 360), True, 450)
    return _encoded([_sheet(view, found[0], side)])


def portrait(subject: Any, side: int) -> bytes | None:
    """Return a PNG of a map, or of a board's start, if it can be drawn."""
    view: View = subject.view([])
    if isinstance(view, Board):
        return _encoded([_board(view, subject.start, "", side // 3)])
    return _encoded(_routes(view, [], [1], side)) if view else None


class _Joined(Sequence[Any]):
    """Several paths as one, made only if a view looks at it. No board's does."""

    def __init__(self, paths: list[list[Any]]) -> None:
        self._paths, self._states = paths, list[Any]()

    def __len__(self) -> int:
        return sum(map(len, self._paths))

    def __getitem__(self, index: Any) -> Any:
        self._states = self._states or [s for path in self._paths for s in path]
        return self._states[index]


def _pillow(module: str) -> Any:
    return extra(f"PIL.{module}", "pictures")


def _canvas(width: float, height: float) -> tuple[Any, Any]:
    size = math.ceil(width) * _FINE, math.ceil(height) * _FINE
    image = _pillow("Image").new("RGB", size, "white")
    return image, _pillow("ImageDraw").Draw(image)


def _font(size: float) -> Any:
    return _pillow("ImageFont").load_default(max(1, size * _FINE))


def _encoded(frames: Any, animated: bool = False, milliseconds: int = 0) -> bytes:
    (first, *rest), file = frames, io.BytesIO()
    if not animated:
        first.save(file, "png")
        return file.getvalue()
    # One palette for all keeps colours steady, and lets each frame hold only changes.
    palette = (rest or [first])[-1].quantize(255, dither=0)
    first, *rest = (
        frame.quantize(palette=palette, dither=0) for frame in (first, *rest)
    )
    times = [800, *[milliseconds] * (len(rest) - 1), 2000] if rest else 2000
    first.save(file, "gif", append_images=rest, save_all=True, duration=times, loop=0)
    return file.getvalue()


def _board(view: Board, state: Sequence[Any], caption: str, side: float) -> Any:
    rows, columns = np.max(view.places, axis=0) + 1
    unit = side / max(rows, columns)
    height = rows * unit + _BORDER + 24 * bool(caption)
    image, pen = _canvas(max(columns * unit, 110 * bool(caption)) + _BORDER, height)
    font, size = _font(unit * (0.45 if len(state) <= 100 else 0.38)), unit * _FINE
    for i, ((row, column), mark) in enumerate(zip(view.places, state, strict=True)):
        x, y = (image.width - columns * size) / 2 + column * size, _BORDER + row * size
        colour = _PLACED if view.goal and view.goal[i] == mark else _TILE
        colour = _HOLE if mark == view.blank else view.colours.get(mark, colour)
        square = x, y, x + 0.93 * size, y + 0.93 * size
        pen.rounded_rectangle(square, size / 9, colour, _ROAD if view.colours else None)
        if mark != view.blank and unit >= 9:
            red, green, _ = bytes.fromhex(colour[1:])
            ink = "white" if red + 3 * green < 400 else _INK
            pen.text((x + 0.47 * size, y + 0.47 * size), str(mark), ink, font, "mm")
    pen.text((image.width / 2, image.height - 16), caption, _FAINT, _font(15), "md")
    return image.reduce(_FINE)


def _moves(view: Board, result: Result, most: int, side: float) -> Iterator[Any]:
    last, most = len(result.actions), min(most, 20_000 // len(view.places))
    for step in np.linspace(0, last, min(most, last + 1)).round().astype(int).tolist():
        caption = (
            f"{step:,} of {last:,}: {result.actions[step - 1]}" if step else "Start"
        )
        yield _board(view, result.path[step], caption, side)


def _sheet(view: Board, result: Result, width: int) -> Any:
    """Set the boards of a solution in rows."""
    side = min(max(26 * (np.max(view.places) + 1), 104), 280)
    boards = list(_moves(view, result, MOST_BOARDS, side))
    across, down = boards[0].width + _BORDER, boards[0].height + _BORDER
    columns = min(len(boards), width // across)
    size = columns * across, math.ceil(len(boards) / columns) * down
    sheet = _pillow("Image").new("RGB", size, "white")
    for i, board in enumerate(boards):
        sheet.paste(board, (i % columns * across + 6, i // columns * down + 6))
    return sheet


def _routes(view: Map, lines: list[Array], shares: Any, side: int) -> Iterator[Any]:
    """Yield the map with each share of the routes, from green disc to red square."""
    corner, span = np.array(view.box[:2]), np.subtract(view.box[2:], view.box[:2])
    size = np.ceil(span * side / span.max()).astype(int) * _FINE

    def pixels(points: Any) -> Array:
        return (np.reshape(points, (-1, 2)) - corner) * size / span + _BORDER * _FINE

    ground, lines = _ground(view, size, pixels), [*map(pixels, lines)]
    for share in shares:
        pen = _pillow("ImageDraw").Draw(image := ground.copy())
        for line, colour in zip(lines, cycle(_ROUTES)):
            points = _beginning(line, share).ravel().tolist()
            pen.line(points, colour, 4 * _FINE, "curve")
        for line in lines:
            (x, y), r = line[-1], 8 * _FINE
            pen.rectangle((x - r, y - r, x + r, y + r), "#d62828", "white", 2 * _FINE)
            pen.circle(line[0].tolist(), r + 2, "#1f9d3a", "white", 2 * _FINE)
        _annotate(pen, view, size, pixels)
        yield image.reduce(_FINE)


def _annotate(pen: Any, view: Map, size: Array, pixels: Any) -> None:
    """Write the costs, the names and the note, over the routes."""
    halo = {"stroke_width": 2 * _FINE, "stroke_fill": _PAPER}
    for labels, drop, ink in (view.tolls, 0, _FAINT), (view.towns, 17, _INK):
        font = _font(15 if drop else 12)
        for *place, text in labels:
            spot = tuple(pixels(place)[0] + (0, drop * _FINE))
            pen.text(spot, " ".join(text.split())[:24], ink, font, "mm", **halo)
    pen.text(tuple(size + _BORDER), view.note, _FAINT, _font(13), "rd", **halo)


def _ground(view: Map, size: Array, pixels: Any) -> Any:
    image, pen = _canvas(*(size // _FINE + 2 * _BORDER))
    pillow, area = _pillow("Image"), (*[_BORDER * _FINE] * 2, *size + _BORDER * _FINE)
    image.paste(_PAPER, area)
    for name, layer in view.layers.items():
        method = pillow.NEAREST if size[0] >= layer.shape[1] else pillow.BOX
        mask = pillow.fromarray(layer).resize(tuple(size), method)
        image.paste(_LAYERS[name], area, mask)
    for line in view.lines:
        pen.line(pixels(line).ravel().tolist(), _ROAD, 3 * _FINE // 2)
        if view.directed:
            tail, head = (complex(*end) for end in pixels(line))
            back = _FINE * (tail - head) / (abs(tail - head) or 1)
            corners = head + back * np.array([9, 21 + 5j, 21 - 5j])
            pen.polygon([(z.real, z.imag) for z in corners], _FAINT)
    for *place, _ in view.towns:
        pen.circle(pixels(place)[0].tolist(), 5 * _FINE, "white", _FAINT, _FINE)
    return image


def _beginning(line: Array, share: float) -> Array:
    """Return the first `share` of a line's length."""
    along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    end = [np.interp(share * along[-1], along, axis) for axis in line.T]
    return np.vstack([line[along <= share * along[-1]], end])
