"""Coordinates: one aspect of a cube as a small number, and how turns change it.

A coordinate is what can be seen of a cube whose facelets are painted in some way.
Its values are numbered from 0, which is the solved cube's. Its tables are made when
they are first asked for.
"""

import functools
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.cube import geometry
from estrella.cube.cubies import CORNER_FACELETS, EDGE_FACELETS, TURNS, Cubies

Array: TypeAlias = NDArray[Any]
Turns: TypeAlias = tuple[int, ...]

ALL_TURNS = tuple(range(len(TURNS)))
NO_TURN = len(TURNS)
DOMINO_TURNS = tuple(t for t in ALL_TURNS if t // 3 % 3 == 0 or t % 3 == 1)
"""Any turn of U and D, and half turns of the rest. They keep every piece oriented."""

_PERMUTATIONS = np.array([turn.permutation() for turn in TURNS])
_FACELETS = _PERMUTATIONS.shape[1]


def undo(turn: int) -> int:
    """Return the turn that undoes another."""
    return turn + 2 - turn % 3 * 2


def may_follow(last: int, turn: int) -> bool:
    """Turns about one axis commute, so they are tried in one order only: U before D."""
    return last >= NO_TURN or last // 3 not in (turn // 3, turn // 3 + 3)


def turn_costs(metric: str) -> Turns:
    """Return what each turn costs."""
    return (1, 2 if metric == "quarter" else 1, 1) * 6


@functools.cache
def conjugate_turns() -> Array:
    """Return, by turn and symmetry, the turn that it is seen as."""
    symmetries = np.array(geometry.symmetries())
    seen = np.take_along_axis(
        symmetries.argsort()[None], _PERMUTATIONS[:, symmetries], axis=2
    )
    return np.asarray((seen[:, :, None] == _PERMUTATIONS).all(axis=3).argmax(axis=2))


def symmetry_classes(conjugates: Array) -> tuple[Array, Array]:
    """Group the values that are symmetric, given each as every symmetry shows it.

    Returns:
        The least value of each class; and for each value, 16 times its class,
        plus a symmetry after which it is seen as that least one.
    """
    least, numbers = np.unique(conjugates.min(axis=1), return_inverse=True)
    return least, (16 * numbers + conjugates.argmin(axis=1)).astype("i4")


class Coordinate:
    """Values that turns permute."""

    turns: Turns

    @cached_property
    def moves(self) -> Array:
        """By value and turn: the next value, or 0 if the turn is not one of `turns`."""
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.moves)

    def __mul__(self, other: "Coordinate") -> "Coordinate":
        return _Pair(self, other)

    def image(self, other: "Coordinate") -> Array:
        """Return, for each value, that of a coordinate which it determines."""
        return self._follow(other, np.array(ALL_TURNS)[:, None])[:, 0]

    def conjugates(self, symmetries: int) -> Array:
        """Return each value as it is seen after each of the first few symmetries.

        The coordinate must determine these. `FLIP` alone does so for only 8.
        """
        return self._follow(self, conjugate_turns()[:, :symmetries])

    def classes(self, symmetries: int) -> tuple[Array, Array]:
        """Return the `symmetry_classes` under the first few symmetries."""
        return symmetry_classes(self.conjugates(symmetries))

    def _follow(self, other: "Coordinate", copies: Array) -> Array:
        """Reach each value by turns, and make the same turns' `copies` in `other`."""
        found = np.zeros((len(self), copies.shape[1]), other.moves.dtype)
        unseen, frontier = np.arange(len(self)) > 0, np.zeros(1, int)
        while unseen.any():
            before = unseen.copy()
            for turn in self.turns:
                children = self.moves[frontier, turn]
                new = unseen[children]
                parents, children = frontier[new], children[new]
                found[children] = other.moves[found[parents], copies[turn]]
                unseen[children] = False
            frontier = np.flatnonzero(before & ~unseen)
        return found


class _Pair(Coordinate):
    """Two independent coordinates, as `first * len(second) + second`."""

    def __init__(self, first: Coordinate, second: Coordinate) -> None:
        self.first, self.second, self.turns = first, second, first.turns

    @cached_property
    def moves(self) -> Array:
        first = self.first.moves.astype("i4")[:, None] * len(self.second)
        return np.asarray(first + self.second.moves).reshape(-1, len(TURNS))


class Painting(Coordinate):
    """A coordinate that is read from the facelets of the corners or of the edges.

    Args:
        places: `CORNER_FACELETS` or `EDGE_FACELETS`.
        paint: Gives a colour below 16 to a piece's first, second or third facelet.
            What shows on the first facelet of a place must tell what the others do.
        turns: Those that may be made.

    >>> len(FLIP), FLIP.of(TURNS[6]) == FLIP.moves.item(0, 6)
    (2048, True)
    """

    def __init__(
        self,
        places: tuple[tuple[int, ...], ...],
        paint: Callable[[int, int], int],
        turns: Turns = ALL_TURNS,
    ) -> None:
        self.turns = turns
        self._firsts = np.array(places)[:, 0]
        self._weights = 16 ** np.arange(len(places))
        self._colours = np.zeros(_FACELETS, "u1")
        for piece, facelets in enumerate(places):
            for side, facelet in enumerate(facelets):
                self._colours[facelet] = paint(piece, side)

    def of(self, cubies: Cubies) -> int:
        """Return a cube's value."""
        key = self._key(self._colours[np.array(cubies.permutation())[self._firsts]])
        return int(self.keys.searchsorted(key))

    def terms(self) -> Array:
        """Return, by place and the facelet that is there, what it adds to the key."""
        terms = np.zeros((_FACELETS, _FACELETS), "i8")
        changes = self._colours[self._firsts, None] ^ self._colours
        terms[self._firsts] = changes * self._weights[:, None]
        return terms

    @cached_property
    def keys(self) -> Array:
        """A number for each value, in rising order, that spells out its colours."""
        return self._key(self.colours[:, self._firsts])

    @cached_property
    def moves(self) -> Array:
        moves = np.zeros((len(self.keys), len(TURNS)), "u2")
        for turn in self.turns:
            # A turn permutes the values, so the rank of a key is its value.
            ranked = self._keys_after(self.colours, turn).argsort()
            moves[ranked, turn] = range(len(moves))
        return moves

    @cached_property
    def colours(self) -> Array:
        """The colours of all facelets, for each value."""
        cubes = frontier = self._colours[None]
        keys = np.zeros(1, "i8")
        while len(frontier):
            met = np.concatenate([self._keys_after(frontier, t) for t in self.turns])
            met, where = np.unique(met, return_index=True)
            new = np.isin(met, keys, assume_unique=True, invert=True)
            turns, parents = np.divmod(where[new], len(frontier))
            sources = _PERMUTATIONS[np.array(self.turns)[turns]]
            frontier = frontier[parents[:, None], sources]
            cubes, keys = np.concatenate([cubes, frontier]), np.append(keys, met[new])
        return cubes[keys.argsort()]

    def _keys_after(self, cubes: Array, turn: int) -> Array:
        return self._key(cubes[:, _PERMUTATIONS[turn, self._firsts]])

    def _key(self, colours: Array) -> Array:
        return np.asarray((colours ^ self._colours[self._firsts]) @ self._weights)


def quartet(first: int, turns: Turns = ALL_TURNS, step: int = 1) -> Painting:
    """Return the places of four edges, each told apart, from the edge `first` on."""
    edges = range(first, first + 4 * step, step)
    return Painting(EDGE_FACELETS, lambda edge, _: (edge + 1) * (edge in edges), turns)


TWIST = Painting(CORNER_FACELETS, lambda corner, side: side)
"""How the corners are turned: 2,187 values."""
FLIP = Painting(EDGE_FACELETS, lambda edge, side: side)
"""How the edges are turned: 2,048 values."""
SLICE = Painting(EDGE_FACELETS, lambda edge, side: edge >= 8)
"""Which four places hold the edges of the U-D slice: 495 values."""
CORNERS = Painting(CORNER_FACELETS, lambda corner, side: corner)
"""Where each corner is: 40,320 values."""
