"""Views: what a table sees of a cube, when it looks along one axis.

Along the U-D axis it sees how the corners are twisted, which of them belong to the D
layer, where the slice's edges are, and how the edges are flipped. All of this is one
word, to which each piece adds a term of its own. So one pass over the 20 pieces
gives the views along all three axes, of the cube and of its inverse.
"""

import functools
from itertools import combinations, product

import numpy as np

from estrella.cube import geometry
from estrella.cube.coordinates import NO_TURN, Array
from estrella.cube.cubies import CORNER_FACELETS, EDGE_FACELETS, SOLVED, TURNS, Cubies
from estrella.engine.arrays import aligned

# A view leaves out the last place of each kind, which the others determine.
TWISTS, LAYERS, EDGE_SETS = 3**7, 2**7, 2**11
SLICE_SHIFT, FLIP_SHIFT, VIEW_BITS = 19, 30, 41
CORNER_MASK, EDGE_MASK = (1 << SLICE_SHIFT) - 1, EDGE_SETS - 1

# A cube is packed as two words: for each piece, the slot that its first facelet is in.
SLOT_BITS, SLOTS = 5, 32
ROW = 8
"""The words in a survey: three views and the packed edges, then those of the inverse.

The packed corners are in two halves, above the first two views.
"""

DESTINATIONS = np.array([turn.permutation() for turn in (*TURNS, SOLVED)]).argsort()
"""By turn and facelet: where it goes."""
SYMMETRIES = np.array(geometry.symmetries())

_CORNERS, _EDGES = np.array(CORNER_FACELETS), np.array(EDGE_FACELETS)
_FACELETS = len(geometry.IDENTITY)


def corner_views(symmetry: int = 0, turn: int = NO_TURN) -> tuple[Array, Array]:
    """Return what all twists and all layers become, under a symmetry and then a turn.

    A view of the corners is `twist + TWISTS * layer`.
    """
    twisted, _ = _oriented_cubes()
    twists = _views(_CORNERS, twisted, symmetry, turn) % TWISTS
    return twists, _views(_CORNERS, _chosen(8), symmetry, turn) // TWISTS


def edge_views(symmetry: int = 0, turn: int = NO_TURN) -> tuple[Array, Array]:
    """Return what all slices and all flips become, under a symmetry and then a turn.

    The map is affine over GF(2): a slice's part and a flip's are joined by XOR.
    """
    _, flipped = _oriented_cubes()
    flips = _views(_EDGES, flipped, symmetry, turn)
    return _views(_EDGES, _chosen(12), symmetry, turn), flips ^ flips[0]


def view(cubies: Cubies) -> int:
    """Return a cube's view along the U-D axis."""
    firsts = np.append(_CORNERS[:, 0], _EDGES[:, 0])
    return int(_terms()[np.array(cubies.permutation())[firsts], firsts].sum())


def pack(cubies: Cubies) -> tuple[int, int]:
    """Return a cube's packed corners and edges."""
    slots = _slots()[np.argsort(cubies.permutation())]
    corners, edges = (slots[places[:, 0]].tolist() for places in (_CORNERS, _EDGES))
    return _word(corners), _word(edges)


def _word(slots: list[int]) -> int:
    return sum(slot << SLOT_BITS * piece for piece, slot in enumerate(slots))


@functools.cache
def survey_tables() -> tuple[Array, Array]:
    """Return the tables that survey a packed cube after a turn.

    The first gives, by turn and slot, the offset of a row within a piece's rows.
    The second holds those rows, for 8 corners and then 12 edges. Edges' slots
    follow the corners' in the first.
    """
    moved = np.zeros((len(DESTINATIONS), 2, SLOTS), "u1")
    rows = np.zeros((len(_CORNERS) + len(_EDGES), SLOTS, ROW), "i8")
    for kind, places in enumerate((_CORNERS, _EDGES)):
        homes, targets = places[:, :1], places.reshape(1, -1)
        moved[:, kind, : places.size] = ROW * _slots()[DESTINATIONS[:, places.ravel()]]
        both = _half_row(places, homes, targets), _half_row(places, targets, homes)
        rows[8 * kind :][: len(places), : places.size] = np.concatenate(both, axis=2)
    lines = aligned(rows.size)
    lines[:] = rows.ravel()
    return moved.ravel(), lines


def _half_row(places: Array, homes: Array, targets: Array) -> Array:
    """Return what a piece adds to a survey, if its facelet `home` is at `target`."""
    centres = [geometry.facelet(face) for face in "URF"]
    upright = (SYMMETRIES[:, centres] == centres[0]).argmax(axis=0)
    words = [_terms()[s[homes], s[targets]] for s in SYMMETRIES[upright]]
    sides = places.shape[1]
    piece, home_side = np.divmod(_slots()[homes], sides)
    place, side = np.divmod(_slots()[targets], sides)
    slot = place * sides + (side - home_side) % sides
    if places is _EDGES:
        return np.stack([*words, slot << SLOT_BITS * piece], axis=2)
    for half in range(2):
        words[half] += (piece // 4 == half) * slot << VIEW_BITS + piece % 4 * SLOT_BITS
    return np.stack([*words, 0 * slot], axis=2)


@functools.cache
def _slots() -> Array:
    """Number the corners' 24 facelets, and the edges'."""
    slots = np.zeros(_FACELETS, "i8")
    slots[_CORNERS.ravel()] = slots[_EDGES.ravel()] = range(_CORNERS.size)
    return slots


@functools.cache
def _terms() -> Array:
    """Return a piece's term, by the home of any of its facelets and where that is."""
    terms = np.zeros((_FACELETS, _FACELETS), "i8")
    for corner, place, side, twist in product(range(8), range(7), range(3), range(3)):
        term = twist * 3**place + (corner // 4 * TWISTS << place)
        terms[_CORNERS[corner, side], _CORNERS[place, (side + twist) % 3]] = term
    for edge, place, side, flip in product(range(12), range(11), range(2), range(2)):
        term = (edge // 8 << SLICE_SHIFT | flip << FLIP_SHIFT) << place
        terms[_EDGES[edge, side], _EDGES[place, side ^ flip]] = term
    return terms


def _views(places: Array, cubes: Array, symmetry: int, turn: int) -> Array:
    """View cubes that are given as the slot of each piece's first facelet."""
    seen = SYMMETRIES[symmetry]
    terms = _terms()[seen[places[:, :1]], DESTINATIONS[turn, seen[places.ravel()]]]
    return np.asarray(terms[np.arange(len(places)), cubes].sum(axis=1))


@functools.cache
def _oriented_cubes() -> list[Array]:
    """Return cubes with every twist, and with every flip, in order of their views."""
    cubes = []
    for pieces, sides in (_CORNERS.shape, _EDGES.shape):
        digits = np.indices((sides,) * (pieces - 1)).reshape(pieces - 1, -1)[::-1].T
        turned = np.column_stack([digits, -digits.sum(axis=1) % sides])
        cubes.append(sides * np.arange(pieces) + turned)
    return cubes


@functools.cache
def _chosen(pieces: int) -> Array:
    """Return a cube for each choice of places for the last four of so many pieces."""
    everywhere = range(pieces)
    places = [
        sorted(everywhere, key=chosen.__contains__)
        for chosen in combinations(everywhere, 4)
    ]
    return np.asarray(np.multiply(places, _CORNERS.size // pieces))
