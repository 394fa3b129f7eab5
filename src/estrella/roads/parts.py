"""The parts of a road map: built from OpenStreetMap data, saved, and opened again."""

import dataclasses
import os
from typing import Any, NamedTuple

import numpy as np

from estrella.core.errors import InputError
from estrella.core.files import FilePath
from estrella.graph import archive
from estrella.graph.arrays import Array
from estrella.graph.network import Network
from estrella.roads import is_osm
from estrella.roads.extract import read_extract
from estrella.roads.fringe import Fringe, find_fringe
from estrella.roads.layout import Layout
from estrella.roads.links import Links, cut_into_links
from estrella.roads.profiles import PROFILES
from estrella.roads.snapping import Segments, index_segments
from estrella.roads.states import States, legal_states
from estrella.roads.turns import Turns

_KIND = "RoadMap"


class Parts(NamedTuple):
    """All that a road map holds."""

    profile: str
    layout: Layout
    segments: Segments
    fringe: Fringe
    network: Network


def open_parts(path: str, profile: str | None, by: str | None) -> Parts:
    """Read a file of either kind. A saved map has its own `profile` and `by`."""
    if not os.path.isfile(path):
        raise InputError(f"There is no file {path}.")
    if archive.is_archive(path):
        return _load(path, profile=profile, by=by)
    if not is_osm(path):
        raise InputError(f"{path} is not a saved map, or named .osm.pbf or .osm.")
    return _build(path, profile or "car", by or "time")


def _build(path: str, profile: str, by: str) -> Parts:
    extract = read_extract(path, PROFILES[profile])
    if not extract.nodes:
        raise InputError(f"{path} has no road that the {profile} profile may use.")
    links, names = cut_into_links(extract)
    turns = Turns(links, extract.barriers, extract.restrictions)
    del extract  # Its memory is needed.
    states, size = legal_states(turns), len(links.way)
    layout = Layout(links, states, names, by, np.empty(2 * size), np.empty(size))
    _, costs = layout.reprice(np.arange(size), 1)
    places = links.places[states.junction]
    network = Network(len(places), states.tail, states.head, costs, places, True)
    fringe, flaws = find_fringe(links, states, turns.barriers)
    return Parts(profile, layout, index_segments(links, flaws), fringe, network)


def save_parts(parts: Parts, path: FilePath) -> None:
    """Write a file that `open_parts` maps to memory."""
    profile, layout, segments, fringe, network = parts
    arrays = network.pack() | {"rate": layout.rate, "factor": layout.factor}
    for part in layout.links, layout.states, segments, fringe:
        arrays |= {f"{type(part).__name__}.{k}": v for k, v in vars(part).items()}
    del arrays["Segments.points"]  # They are those of the links.
    facts = {"profile": profile, "by": layout.by, "names": layout.names}
    archive.write(path, _KIND, facts, arrays)


def _load(path: str, **wanted: str | None) -> Parts:
    facts, arrays = archive.read(path, _KIND)
    for name, value in wanted.items():
        if value not in (None, facts[name]):
            raise InputError(
                f"{path} was saved with {name}={facts[name]!r}; for {value!r}, read "
                "the OpenStreetMap file again."
            )
    arrays["Segments.points"] = arrays["Links.points"].ravel()
    kinds = Links, States, Segments, Fringe
    links, states, segments, fringe = (_part(kind, arrays) for kind in kinds)
    prices = facts["by"], arrays["rate"], arrays["factor"]
    layout = Layout(links, states, facts["names"], *prices)
    return Parts(facts["profile"], layout, segments, fringe, Network.unpack(arrays))


def _part(kind: type, arrays: dict[str, Array]) -> Any:
    return kind(
        *(arrays[f"{kind.__name__}.{f.name}"] for f in dataclasses.fields(kind))
    )
