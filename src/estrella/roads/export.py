"""Routes as GeoJSON, GPX and pictures."""

import io
import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.extras import extra
from estrella.core.result import Result
from estrella.core.table import FilePath
from estrella.graph.arrays import Array
from estrella.graph.drawing import FINE, draw_routes, write
from estrella.roads import EXPORTS
from estrella.roads.links import Links

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SIZE = np.array([1200, 900])
_LEAST_SPAN = math.radians(0.003)


def export(
    results: Result | Iterable[Result], path: FilePath, roads: Links | None = None
) -> None:
    """Write the results that have a path of (lat, lon); in a picture, over `roads`."""
    routes = list(filter(None, [results] if isinstance(results, Result) else results))
    match Path(path).suffix.lower():
        case ".geojson":
            content = _geojson(routes)
        case ".gpx":
            content = _gpx(routes)
        case ".png":
            content = _picture(routes, roads)
        case _:
            kinds = ", ".join(EXPORTS)
            raise InputError(f"{brief(str(path))} must end in one of {kinds}.")
    write(path, content)


def _geojson(routes: list[Result]) -> bytes:
    features = []
    for route in routes:
        line = np.round(np.asarray(route.path)[:, ::-1], 7).tolist()
        line *= 1 if line[1:] else 2  # A line needs two positions.
        names = "cost", "optimal", "seconds", "metres", "streets"
        facts = {name: getattr(route, name) for name in names if hasattr(route, name)}
        geometry = {"type": "LineString", "coordinates": line}
        features.append({"type": "Feature", "properties": facts, "geometry": geometry})
    collection = {"type": "FeatureCollection", "features": features}
    return json.dumps(collection, ensure_ascii=False).encode() + b"\n"


def _gpx(routes: list[Result]) -> bytes:
    namespace = "http://www.topografix.com/GPX/1/1"
    root = Element("gpx", version="1.1", creator="Estrella", xmlns=namespace)
    for number, route in enumerate(routes, 1):
        track = SubElement(root, "trk")
        SubElement(track, "name").text = f"Route {number}"
        if streets := getattr(route, "streets", None):
            SubElement(track, "desc").text = _NOT_XML.sub(" ", ", ".join(streets))
        segment = SubElement(track, "trkseg")
        for lat, lon in route.path:
            SubElement(segment, "trkpt", lat=f"{lat:.7f}", lon=f"{lon:.7f}")
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _picture(routes: list[Result], roads: Links | None) -> bytes:
    if not routes:
        raise InputError("There is no route to draw.")
    image = extra("PIL.Image", "roads").new("RGB", tuple(_SIZE * FINE), "#f7f6f2")
    pen = extra("PIL.ImageDraw", "roads").Draw(image)
    lines = [_mercator(np.asarray(route.path)) for route in routes]
    low, high = np.vstack(lines).min(axis=0), np.vstack(lines).max(axis=0)
    scale = 0.85 * FINE * (_SIZE / np.maximum(high - low, _LEAST_SPAN)).min()
    shift = _SIZE * FINE / 2 - scale * (low + high) / 2
    if roads is not None:
        _draw_roads(pen, _mercator(roads.points) * scale + shift, roads.first)
    draw_routes(pen, [line * scale + shift for line in lines])
    image, file = image.reduce(FINE), io.BytesIO()
    if roads is not None:  # The data's licence asks for it.
        credit = "Map data from OpenStreetMap contributors"
        pen = extra("PIL.ImageDraw", "roads").Draw(image)
        pen.text(tuple(_SIZE - 8), credit, "#555555", anchor="rd", font_size=14)
    image.save(file, "png")
    return file.getvalue()


def _draw_roads(pen: Any, pixels: Array, first: Array) -> None:
    begun = np.minimum.reduceat(pixels, first[:-1]) < _SIZE * FINE
    in_view = (begun & (np.maximum.reduceat(pixels, first[:-1]) > 0)).all(axis=1)
    for link in np.flatnonzero(in_view):
        line = pixels[first[link] : first[link + 1]]
        pen.line(line.ravel().tolist(), "#b9b6ae", 3 * FINE // 2)


def _mercator(points: Array) -> Array:
    """Return rows of x and y, with north at the top of a picture."""
    lat, lon = np.radians(points.T)
    return np.column_stack([lon, -np.arcsinh(np.tan(lat))])
