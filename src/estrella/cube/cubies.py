"""A cube as its 20 moving pieces, with Kociemba's names and orientations."""

from typing import NamedTuple, Self, TypeAlias

from estrella.cube import geometry
from estrella.cube.geometry import FACES, Permutation

CORNERS = "URF", "UFL", "ULB", "UBR", "DFR", "DLF", "DBL", "DRB"
"""Each is named clockwise, from its facelet on U or D."""
EDGES = "UR", "UF", "UL", "UB", "DR", "DF", "DL", "DB", "FR", "FL", "BL", "BR"
"""Only quarter turns of F and B flip them. The last four are the U-D slice's."""

Pieces: TypeAlias = tuple[int, ...]
_Places: TypeAlias = tuple[tuple[int, ...], ...]


def _places(pieces: tuple[str, ...]) -> _Places:
    return tuple(
        tuple(geometry.facelet(name[i:] + name[:i]) for i in range(len(name)))
        for name in pieces
    )


CORNER_FACELETS, EDGE_FACELETS = _places(CORNERS), _places(EDGES)


class Cubies(NamedTuple):
    """For each place, the piece that is there and how it is turned.

    A twist or flip says which of the place's facelets shows the piece's first one.
    """

    corners: Pieces = tuple(range(8))
    twists: Pieces = (0,) * 8
    edges: Pieces = tuple(range(12))
    flips: Pieces = (0,) * 12

    @classmethod
    def of(cls, permutation: Permutation) -> Self:
        """Read the pieces from a permutation that turns of faces can make."""
        corners = _read(permutation, CORNER_FACELETS)
        return cls(*corners, *_read(permutation, EDGE_FACELETS))

    def permutation(self) -> Permutation:
        sources = list(geometry.IDENTITY)
        _write(sources, CORNER_FACELETS, self.corners, self.twists)
        _write(sources, EDGE_FACELETS, self.edges, self.flips)
        return tuple(sources)

    def then(self, other: "Cubies") -> "Cubies":
        """Return this cube after the turns that make `other` from a solved one."""
        return Cubies.of(geometry.then(self.permutation(), other.permutation()))

    def inverse(self) -> "Cubies":
        return Cubies.of(geometry.inverse(self.permutation()))

    def conjugate(self, symmetry: Permutation) -> "Cubies":
        """Return the cube as it is seen after a rotation or reflection."""
        undone = geometry.then(geometry.inverse(symmetry), self.permutation())
        return Cubies.of(geometry.then(undone, symmetry))


def _read(permutation: Permutation, places: _Places) -> tuple[Pieces, Pieces]:
    firsts = {facelets[0]: piece for piece, facelets in enumerate(places)}
    found = (
        (firsts[permutation[facelet]], turn)
        for facelets in places
        for turn, facelet in enumerate(facelets)
        if permutation[facelet] in firsts
    )
    pieces, turns = zip(*found, strict=True)
    return pieces, turns


def _write(sources: list[int], places: _Places, pieces: Pieces, turns: Pieces) -> None:
    for facelets, piece, turn in zip(places, pieces, turns, strict=True):
        for i, facelet in enumerate(facelets):
            sources[facelet] = places[piece][i - turn]


def _powers(face: str) -> tuple[Cubies, ...]:
    once = Cubies.of(geometry.quarter_turn(face))
    return once, once.then(once), once.inverse()


SOLVED = Cubies()
TURN_NAMES = tuple(face + suffix for face in FACES for suffix in ("", "2", "'"))
"""Turn `t` is of face `t // 3`, on axis `t // 3 % 3`, by `t % 3 + 1` quarters."""
TURNS = tuple(turn for face in FACES for turn in _powers(face))
