"""Reading the part of an OpenStreetMap file that one profile can use."""

import os
from array import array
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from estrella.core.errors import InputError
from estrella.core.extras import extra
from estrella.roads import osm_format
from estrella.roads.profiles import Passage, Profile

MISSING = 2**31 - 1
"""The coordinate that osmium gives a node that the file lacks."""


class Way(NamedTuple):
    """A usable way, whose nodes are the next `size` of the extract's."""

    size: int
    name: str
    forward: Passage
    backward: Passage


class Restriction(NamedTuple):
    """A turn restriction, with the ids of its members by role."""

    kind: str
    sources: list[int]
    via_nodes: list[int]
    via_ways: list[int]
    targets: list[int]


@dataclass
class Extract:
    """Usable ways by id, their nodes, and what stands in the way on them."""

    ways: dict[int, Way] = field(default_factory=dict)
    nodes: "array[int]" = field(default_factory=lambda: array("q"))
    """Way after way, each node's id, latitude and longitude, in 1e-7 degrees."""
    barriers: list[int] = field(default_factory=list)
    restrictions: list[Restriction] = field(default_factory=list)


def read_extract(path: str, profile: Profile) -> Extract:
    """Read `path`, in which nodes, ways and relations may come in any order."""
    osmium = extra("osmium", "roads")
    # osmium would fetch a name that looks like a URL, and knows no capital suffixes.
    file = osmium.io.File(os.path.abspath(path), osm_format(path))
    try:
        return _read(osmium, file, profile)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        cause = str(error).rstrip(".")
        raise InputError(f"{path} is not OpenStreetMap data: {cause}.") from None


def _read(osmium: Any, file: Any, profile: Profile) -> Extract:
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    having, extract = osmium.filter.KeyFilter, Extract()

    def scan(kinds: Any, *filters: Any) -> Any:
        objects = osmium.FileProcessor(file, kinds)
        for each in filters:
            objects.with_filter(each)
        return objects

    for node in scan(osmium.osm.NODE, locations, having("barrier")):
        if profile.is_stopped_by(dict(node.tags)):
            extract.barriers.append(node.id)
    restrictions = [f"restriction:{mode}" for mode in profile.modes]
    for item in scan(
        osmium.osm.WAY | osmium.osm.RELATION,
        having("highway", "route").enable_for(osmium.osm.WAY),
        having("restriction", *restrictions).enable_for(osmium.osm.RELATION),
        locations,
    ):
        if item.visible:
            (_add_way if item.is_way() else _add_restriction)(extract, item, profile)
    nodes = np.asarray(extract.nodes).reshape(-1, 3)
    if len(new := np.flatnonzero(nodes[:, 0] < 0)):
        # An editor gives new nodes negative ids, which osmium's index leaves out.
        where = {n.id: (n.location.y, n.location.x) for n in scan(osmium.osm.NODE)}
        nodes[new, 1:] = [where.get(ref, (MISSING, MISSING)) for ref in nodes[new, 0]]
    return extract


def _add_way(extract: Extract, way: Any, profile: Profile) -> None:
    tags = dict(way.tags)
    name = tags.pop("name", "") or tags.get("ref", "")
    forward, backward = _passages(profile, tuple(tags.items()))
    if (forward.access or backward.access) and way.id not in extract.ways:
        extract.ways[way.id] = Way(len(way.nodes), name, forward, backward)
        for node in way.nodes:
            extract.nodes.extend((node.ref, node.location.y, node.location.x))


@lru_cache(maxsize=4096)
def _passages(profile: Profile, tags: Any) -> tuple[Passage, Passage]:
    """Remember what tags mean, since many ways differ only in their names."""
    return profile.passages(dict(tags))


def _add_restriction(extract: Extract, relation: Any, profile: Profile) -> None:
    if kind := profile.restriction(dict(relation.tags)):
        members = [(m.role, m.type, m.ref) for m in relation.members]
        roles = ("from", "w"), ("via", "n"), ("via", "w"), ("to", "w")
        ids = ([m[2] for m in members if m[:2] == role] for role in roles)
        extract.restrictions.append(Restriction(kind, *ids))
