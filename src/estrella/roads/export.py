"""Routes as GeoJSON, GPX and pictures."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from estrella.core.display import draw
from estrella.core.errors import InputError, brief, checked_path
from estrella.core.files import FilePath, write
from estrella.core.result import Result
from estrella.core.text import jsonable
from estrella.roads import EXPORTS

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export(
    results: Result | Iterable[Result], path: FilePath, roads: Any = None
) -> None:
    """Write the results that have a path of (lat, lon); in a picture, over `roads`."""
    routes = list(filter(None, [results] if isinstance(results, Result) else results))
    match Path(checked_path(path)).suffix.lower():
        case ".geojson":
            write(path, _geojson(routes))
        case ".gpx":
            write(path, _gpx(routes))
        case ".png" | ".gif" if routes:
            draw(routes, path, roads)
        case ".png" | ".gif":
            raise InputError("There is no route to draw.")
        case _:
            kinds = ", ".join(EXPORTS)
            raise InputError(f"{brief(str(path))} must end in one of {kinds}.")


def _geojson(routes: list[Result]) -> bytes:
    features = []
    for route in routes:
        line = np.round(np.asarray(route.path)[:, ::-1], 7).tolist()
        line *= 1 if line[1:] else 2  # A line needs two positions.
        names = "cost", "optimal", "seconds", "metres", "streets"
        facts = {name: getattr(route, name) for name in names if hasattr(route, name)}
        geometry = {"type": "LineString", "coordinates": line}
        features.append(
            {"type": "Feature", "properties": jsonable(facts), "geometry": geometry}
        )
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
