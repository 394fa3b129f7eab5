"""Facelet strings: turning them, reading their pieces, and naming their faults.

Face turns leave the centres of a 3x3x3 in place, so those tell which symbol belongs to
which face. A 2x2x2 has none. There the DBL corner stands in for them, and only U, R
and F turn, since a turn of the opposite face does the same but for how it is held.
"""

import functools
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from estrella.core.errors import InputError
from estrella.core.result import count
from estrella.cube.cubies import (
    CORNER_FACELETS,
    CORNERS,
    EDGE_FACELETS,
    EDGES,
    SOLVED,
    TURN_NAMES,
    Cubies,
    Pieces,
)
from estrella.cube.geometry import FACES, IDENTITY, Permutation, then
from estrella.cube.notation import MOVES

_ANCHOR = CORNERS.index("DBL")
_TOPS = IDENTITY, *(MOVES[name] for name in ("x", "x2", "x'", "z", "z'"))
_FRONTS = IDENTITY, *(MOVES[name] for name in ("y", "y2", "y'"))
_ROTATIONS = [then(top, front) for top in _TOPS for front in _FRONTS]
_LETTERED = {"".join(FACES[f // 9] for f in turn[4::9]) for turn in _ROTATIONS}


class Kind:
    """The corners or the edges: where they are, and how each may look."""

    def __init__(self, noun: str, names: Sequence[str], facelets: list[int]) -> None:
        self.noun, self.names, self.sides = noun, names, len(names[0])
        self._gather = itemgetter(*facelets)
        self.looks = {
            tuple(name[-turn:] + name[:-turn]): (piece, turn)
            for piece, name in enumerate(names)
            for turn in range(self.sides)
        }

    def shown(self, text: str) -> list[tuple[str, ...]]:
        """Return the symbols at each place."""
        return list(zip(*[iter(self._gather(text))] * self.sides, strict=True))

    def read(self, text: str, faces: dict[int, int]) -> tuple[Pieces, Pieces]:
        """Return the piece at each place, and how it is turned."""
        found = list(map(self.looks.get, self.shown(text.translate(faces))))
        if None in found:
            place = found.index(None)
            raise InputError(
                f"The {self.noun} at {self.names[place]} shows "
                f"{self._symbols(text, place)}, and no such piece exists."
            )
        pieces, turns = zip(*found, strict=True)
        if len(set(pieces)) < len(pieces):
            first = next(i for i, p in enumerate(pieces) if pieces.count(p) > 1)
            second = pieces.index(pieces[first], first + 1)
            raise InputError(
                f"The {self.noun} {self._symbols(text, first)} appears twice, at "
                f"{self.names[first]} and {self.names[second]}: one is a duplicate."
            )
        return pieces, turns

    def _symbols(self, text: str, place: int) -> str:
        return repr("".join(self.shown(text)[place]))


class Stickers:
    """The facelet strings of one size of cube."""

    def __init__(self, size: int) -> None:
        self.size = size
        on_corners = sorted(f for corner in CORNER_FACELETS for f in corner)
        self.kept = IDENTITY if size == 3 else on_corners
        self._numbers = {facelet: i for i, facelet in enumerate(self.kept)}
        self.corners = Kind("corner", CORNERS, self._among(CORNER_FACELETS))
        self.edges = Kind("edge", EDGES, [f for edge in EDGE_FACELETS for f in edge])
        names = TURN_NAMES if size == 3 else TURN_NAMES[:9]
        self.turns = [self._mover(MOVES[name]) for name in names]
        self._rotations = list(map(self._mover, _ROTATIONS))
        self._anchors = itemgetter(
            *(range(4, 54, 9) if size == 3 else self._among([CORNER_FACELETS[_ANCHOR]]))
        )

    def _among(self, places: Sequence[Sequence[int]]) -> list[int]:
        return [self._numbers[facelet] for place in places for facelet in place]

    def _mover(self, permutation: Permutation) -> "itemgetter[Any]":
        return itemgetter(*(self._numbers[permutation[f]] for f in self.kept))

    def solved(self, scheme: str) -> str:
        return "".join([symbol * self.size**2 for symbol in scheme])

    def painted(self, scheme: str, permutation: Permutation) -> str:
        """Return what a permutation makes of a solved cube with these six symbols."""
        return "".join([scheme[permutation[facelet] // 9] for facelet in self.kept])

    def held_like(self, text: str, other: str) -> str | None:
        """Rotate a cube until what no turn moves is as it is in `other`."""
        wanted = self._anchors(other)
        held = (rotation(text) for rotation in self._rotations)
        return next(("".join(h) for h in held if self._anchors(h) == wanted), None)

    def scheme(self, text: str) -> str:
        """Return the symbols of U, R, F, D, L and B when the cube is solved."""
        return text[4::9] if self.size == 3 else self._scheme_of_corners(text)

    def _scheme_of_corners(self, text: str) -> str:
        """Opposite colours never share a corner. The rarest meetings name a fault."""
        corners = self.corners.shown(text)
        anchor = corners[_ANCHOR]
        others = sorted(set(text) - set(anchor))
        if len(others) != 3:
            raise InputError(
                f"The corner at DBL shows {''.join(anchor)!r}, "
                "and no such piece exists."
            )
        opposites: list[str] = []
        for symbol in anchor:
            met = "".join(["".join(corner) for corner in corners if symbol in corner])
            unpaired = (other for other in others if other not in opposites)
            opposites.append(min(unpaired, key=met.count))
        (down, back, left), (up, front, right) = anchor, opposites
        return up + right + front + down + left + back

    def pieces(self, text: str, scheme: str) -> Cubies:
        faces = str.maketrans(scheme, FACES)
        edges = self.edges.read(text, faces) if self.size == 3 else SOLVED[2:]
        return Cubies(*self.corners.read(text, faces), *edges)

    def checked(self, text: str) -> tuple[str, Cubies]:
        """Return a cube's scheme and pieces, or say why no turns can make it."""
        self._check_counts(text)
        scheme = self.scheme(text)
        if len(set(scheme)) < 6:
            raise InputError(f"The centres must all differ, but they are {scheme!r}.")
        try:
            cubies = self.pieces(text, scheme)
        except InputError as error:
            raise self._deeper_fault(text, scheme) or error from None
        if sum(cubies.twists) % 3:
            way = "clockwise" if sum(cubies.twists) % 3 == 1 else "anticlockwise"
            raise InputError(f"One corner is twisted {way}, which no turns can undo.")
        if sum(cubies.flips) % 2:
            raise InputError("One edge is flipped, which no turns can undo.")
        if self.size == 3 and is_odd(cubies.corners) != is_odd(cubies.edges):
            raise InputError(
                "Two pieces are swapped (a parity error), which no turns can undo."
            )
        return scheme, cubies

    def _check_counts(self, text: str) -> None:
        size, each = self.size, self.size**2
        if len(text) != 6 * each:
            other = {24: 2, 54: 3}.get(len(text))
            raise InputError(
                f"A {size}x{size}x{size} has {6 * each} facelets, not {len(text)}"
                + (f"; for those, make the size {other}." if other else ".")
            )
        counts = Counter(text)
        if wrong := [(s, n) for s, n in counts.items() if n != each]:
            listed = ", ".join(f"{s!r} has {count(n, 'facelet')}" for s, n in wrong[:6])
            raise InputError(
                f"The colour counts are wrong: each of six colours needs {each} "
                f"facelets, but {listed}{', and so on' if wrong[6:] else ''}."
            )

    def _deeper_fault(self, text: str, scheme: str) -> InputError | None:
        """Blame the centres, or a 2x2x2's DBL corner, if all else fits together."""
        shown = self.corners.shown(text.translate(str.maketrans(scheme, FACES)))
        mirrored = sum(corner[::-1] in self.corners.looks for corner in shown)
        if self.size == 2:
            if mirrored < 7:
                return None
            return InputError("The corner at DBL is mirrored: no such piece exists.")
        if mirrored == 8:
            return InputError(
                "The centres are mirrored: the corners go round the other way, as if "
                "two opposite centres had changed places."
            )
        try:
            own = self._scheme_of_corners(text)
            self.pieces(text, own)
        except InputError:
            return None
        pairs = ", ".join(f"{own[i]!r} opposite {own[i + 3]!r}" for i in range(3))
        return InputError(f"The centres are misplaced: the other pieces have {pairs}.")


stickers = functools.cache(Stickers)


def upright(scheme: str) -> str:
    """Return how a cube was held before its moves, if its symbols name its faces."""
    return FACES if scheme in _LETTERED else scheme


def is_odd(pieces: Sequence[int]) -> bool:
    """Say whether a permutation takes an odd number of swaps."""
    seen = inversions = 0
    for piece in pieces:
        inversions += (seen >> piece).bit_count()
        seen |= 1 << piece
    return inversions % 2 == 1
