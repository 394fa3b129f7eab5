"""The tables of the two phases, in a small and a large size."""

import functools
from collections.abc import Sequence
from itertools import product

import numpy as np

from estrella.cube import geometry
from estrella.cube.coordinates import (
    CORNERS,
    DOMINO_TURNS,
    FLIP,
    SLICE,
    TWIST,
    Array,
    Painting,
    conjugate_turns,
    quartet,
    turn_costs,
    undo,
)
from estrella.cube.cubies import CORNER_FACELETS, EDGE_FACELETS, Cubies
from estrella.cube.products import Product, Table, kept
from estrella.cube.twophase.phases import Handover
from estrella.cube.twophase.spaces import FOLLOWERS, SLICES, FirstPhase, SecondPhase
from estrella.tables.watch import Watch

SMALL_BYTES, LARGE_BYTES = 14_000_000, 165_000_000
"""The most that each size holds in memory."""

_AXES = [0, 16, 24]
"""Symmetries that make each axis the U-D one."""

_QUARTETS = quartet(0), quartet(4), quartet(8)
_READ = TWIST, FLIP, SLICE, CORNERS, *_QUARTETS
_TAGS = np.arange(len(_READ)) << 56
_ORDER = quartet(8, DOMINO_TURNS)
_EDGES = Painting(EDGE_FACELETS, lambda edge, _: min(edge, 8), DOMINO_TURNS)
_CORNERS = Painting(CORNER_FACELETS, lambda corner, _: corner, DOMINO_TURNS)
"""Numbered as `CORNERS` is."""
_DIAGONALS = Painting(CORNER_FACELETS, lambda corner, _: corner & 5, DOMINO_TURNS)
"""Where each corner is, if those across a U or D face look alike: 2,520 values."""


def products(metric: str) -> dict[str, Product]:
    """Return the recipes by name. Large tables leave out their fullest distances."""
    unit = turn_costs(metric)[1]
    first_depth, second_depth = (9, 11) if unit == 1 else (10, 17)
    return {
        "twist-flip": Product(TWIST, FLIP, 8, metric),
        "twist-slice": Product(TWIST, SLICE, 16, metric),
        "flip-slice": Product(FLIP, SLICE, 8, metric),
        "edges-diagonals": Product(_EDGES, _DIAGONALS, 16, metric, unit),
        "corners-order": Product(_CORNERS, _ORDER, 16, metric, unit),
        "edges-order": Product(_EDGES, _ORDER, 16, metric, unit),
        "twist-slice-flip": Product(TWIST, SLICE * FLIP, 16, metric, 1, first_depth),
        "edges-corners": Product(_EDGES, _CORNERS, 16, metric, unit, second_depth),
    }


LARGE = "twist-slice-flip", "edges-corners"
SMALL = tuple(name for name in products("half") if name not in LARGE)


def stored_name(name: str, metric: str) -> str:
    """Return a product's name in the store."""
    return f"cube-{name}-{metric}-v1"


class Reader:
    """Reads a cube's coordinates in every direction at once."""

    def __init__(self, keys: Array) -> None:
        self._keys, self._offsets = keys, keys.searchsorted(_TAGS)
        terms = np.stack([each.terms() for each in _READ], axis=-1)
        terms[0] += _TAGS
        backs = np.array(geometry.symmetries())[_AXES].argsort()
        self._terms = np.stack([terms[np.ix_(back, back)] for back in backs], axis=2)

    def read(self, cubies: Cubies) -> Array:
        """Return the coordinates, by inversion and axis."""
        both = np.array([geometry.IDENTITY, cubies.permutation()])
        keys = self._terms[both, both[::-1]].sum(axis=1)
        return np.asarray(self._keys.searchsorted(keys) - self._offsets)


def first_turns(cubies: Cubies) -> list[int]:
    """Return each direction's first turns as bits, less those that symmetry repeats."""
    symmetries = np.array(geometry.symmetries())
    upright, masks, earlier = symmetries[:16], [], set[bytes]()
    for cube, axis in product((cubies, cubies.inverse()), _AXES):
        facelets = np.array(cube.conjugate(symmetries[axis].tolist()).permutation())
        images = np.take_along_axis(upright.argsort(), facelets[upright], axis=1)
        own = np.flatnonzero((images == facelets).all(axis=1))
        least = set(conjugate_turns()[:, own].min(axis=1).tolist())
        is_new = facelets.tobytes() not in earlier
        masks.append(sum(1 << turn for turn in least) * is_new)
        earlier.update(image.tobytes() for image in images)
    return masks


def translate(trail: Sequence[int], direction: int) -> list[int]:
    """Return a solution for the cube itself, given one backward for a direction."""
    turns = _translations()[direction]
    return [turns[turn] for turn in (trail if direction >= 3 else reversed(trail))]


@functools.cache
def _translations() -> list[list[int]]:
    forward = conjugate_turns()[:, _AXES].T.argsort().tolist()
    return [*forward, *([undo(turn) for turn in turns] for turns in forward)]


class Tables:
    """All that a search reads, loaded or built."""

    def __init__(self, metric: str, large: bool, watch: Watch) -> None:
        def load(name: str) -> Table:
            return products(metric)[name].load(
                stored_name(name, metric), _title(name), watch
            )

        kinds = ["i8"] + ["u2"] * 13
        keys, *arrays = kept("cube-two-phase-moves-v1", kinds, _small_arrays, watch)
        twist, flip, places, corners, edges, order, diagonals, *handover = arrays
        self.reader = Reader(keys)
        self.handover = Handover(*handover)
        rules = np.array(FOLLOWERS), np.array(turn_costs(metric))
        if large:
            main, shifts = _whole_first_phase(metric, watch)
        else:
            main, shifts = load("twist-flip"), np.zeros(16 * SLICES, "i4")
        self.first = FirstPhase(
            *rules,
            *(twist, flip, places),
            main=main,
            shifts=shifts,
            partial=int(not large),
            twist_slice=load("twist-slice"),
            flip_slice=load("flip-slice"),
        )
        main = load("edges-corners" if large else "edges-diagonals")
        if not large:  # Let it be read by the corners.
            views = main.views.reshape(-1, main.values)[:, diagonals]
            main.views, main.values = views.ravel(), len(diagonals)
        self.second = SecondPhase(
            *rules,
            *(corners, edges, order),
            main=main,
            corners_slice=load("corners-order"),
            edges_slice=load("edges-order"),
            unit=turn_costs(metric)[1],
        )


def _whole_first_phase(metric: str, watch: Watch) -> tuple[Table, Array]:
    """Return the large table, with columns by flip alone, and the slices' shifts.

    A symmetry permutes the bits of a flip, and toggles some that the slice decides.
    """
    name, flips = "twist-slice-flip", 2048

    def build() -> list[Array]:
        table, _ = products(metric)[name].build(_title(name), watch)
        views = table.views.reshape(-1, SLICES, flips)
        return [table.classes, views[:, 0], views[:, :, 0], table.nibbles]

    kinds = "i4", "u2", "i4", "u1"
    classes, views, shifts, nibbles = kept(
        stored_name(name, metric), kinds, build, watch
    )
    return Table(classes, views, nibbles, flips, SLICES * flips), shifts


def _title(name: str) -> str:
    return f"the two-phase table {name}"


def _small_arrays() -> list[Array]:
    """Return the tables that are not of distances, in the order that they are read."""
    up, down, middle = _QUARTETS
    ups, downs = _EDGES.image(up).astype(int), _EDGES.image(down)
    # With the U edges in given places, the D edges have the same 24 values.
    by_both = np.lexsort((downs, ups))
    ranks, orders = np.zeros((2, len(down)), int)
    ranks[downs[by_both]] = np.arange(len(by_both)) % 24
    edges = np.zeros(24 * len(up), int)
    edges[24 * ups + ranks[downs]] = range(len(_EDGES))
    orders[_ORDER.image(middle)] = range(len(_ORDER))
    keys = [each.keys + tag for each, tag in zip(_READ, _TAGS, strict=True)]
    return [
        np.concatenate(keys),
        *(each.moves for each in (TWIST, FLIP, SLICE, CORNERS, _EDGES, _ORDER)),
        _CORNERS.image(_DIAGONALS),
        *(up.moves, down.moves, middle.moves, ranks, edges, orders),
    ]
