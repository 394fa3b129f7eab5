"""The cube for any algorithm: six coordinates, with Korf's kind of heuristic.

h is the largest of four distances: that of the corners, and for each slice that of its
four edges together with the flips of all twelve. On a 2x2x2 it is exact.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from operator import getitem
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from estrella.algorithms.loop import Node
from estrella.algorithms.space import Space
from estrella.cube.coordinates import (
    CORNERS,
    FLIP,
    NO_TURN,
    TWIST,
    Array,
    may_follow,
    quartet,
)
from estrella.cube.cubies import EDGE_FACELETS, TURNS, Cubies
from estrella.cube.facelets import stickers
from estrella.cube.products import Product, Table
from estrella.engine.encoding import Encoding, Purpose, Route
from estrella.tables.watch import Watch

if TYPE_CHECKING:
    from estrella.cube.cube import Cube

Position: TypeAlias = tuple[int, int, int, int, int, int, int]
"""Corners, twist, flip, the edges of the slices M, E and S, and the last turn."""

_COUNT = len(TURNS)
_SLICES = {"m": quartet(1, step=2), "e": quartet(8), "s": quartet(0, step=2)}
_COORDINATES = {2: (CORNERS, TWIST), 3: (CORNERS, TWIST, FLIP, *_SLICES.values())}
_NO_MOVES = np.zeros(_COUNT, "u2")
_NO_TABLE = Table(np.zeros(40320, "i4"), np.zeros(2187, "u2"), np.zeros(1, "u1"), 0, 0)
"""Its distances are 0, for any values of the largest coordinates."""
_loaded: dict[str, Table] = {}


@dataclass(slots=True, eq=False, repr=False)
class CubeSpace(Space):
    """A 2x2x2 is a cube whose edges never move, and a blind search has empty tables."""

    branching = _COUNT

    corner_moves: Array
    twist_moves: Array
    flip_moves: Array
    m_moves: Array
    e_moves: Array
    s_moves: Array
    corner_table: Table
    m_table: Table
    e_table: Table
    s_table: Table
    follows: Array
    """By the last turn and a turn: what is then the last, or -1 if it is not made."""
    has_goal: bool
    terminates: bool

    def expand(self, state: Position) -> Iterator[tuple[Position, int]]:
        for turn in range(_COUNT):
            if self.follows.item(state[6] * _COUNT + turn) >= 0:
                yield self.after(state, turn), 1

    def after(self, state: Position, turn: int) -> Position:
        corners, twist, flip, m, e, s, last = state
        return (
            self.corner_moves.item(corners * _COUNT + turn),
            self.twist_moves.item(twist * _COUNT + turn),
            self.flip_moves.item(flip * _COUNT + turn),
            self.m_moves.item(m * _COUNT + turn),
            self.e_moves.item(e * _COUNT + turn),
            self.s_moves.item(s * _COUNT + turn),
            self.follows.item(last * _COUNT + turn),
        )

    def is_goal(self, state: Position) -> bool:
        corners, twist, flip, m, e, s, _ = state
        return self.has_goal and corners | twist | flip | m | e | s == 0

    def estimate(self, state: Position) -> int:
        corners, twist, flip, m, e, s, _ = state
        h = max(self.m_table.distance(m, flip), self.e_table.distance(e, flip))
        h = max(h, self.s_table.distance(s, flip))
        return max(h, self.corner_table.distance(corners, twist))


class CubeEncoding(Encoding):
    space: CubeSpace

    def __init__(self, cube: "Cube", purpose: Purpose, compiled: bool) -> None:
        space = _space(cube.size, cube.metric, cube.turns, purpose)
        start = _position(cube.position, cube.size)
        super().__init__(space, [start], compiled, layout=("u2",) * len(start))
        self.cube = cube

    def decode(self, state: Position) -> str:
        return _marks(state, self.cube.size).translate(self._symbols)

    @functools.cached_property
    def _symbols(self) -> dict[int, int]:
        return str.maketrans(_marks((0,) * 7, self.cube.size), self.cube.goal)

    def route(self, nodes: list[Node]) -> Route:
        turns = [
            next(t for t in self.cube.turns if self.space.after(a[0], t) == b[0])
            for a, b in pairwise(nodes)
        ]
        return self.cube.route(turns)


def estimate(cube: "Cube", state: str) -> int:
    """Return h for a cube's facelets."""
    space = _space(cube.size, cube.metric, cube.turns, Purpose.PLAIN)
    return space.estimate(_position(cube.position_of(state), cube.size))


def tables(size: int, metric: str, watch: Watch) -> list[Table]:
    """Return the table of the corners, then those of the slices."""
    recipes = {"corners": Product(CORNERS, TWIST, 16, metric)}
    if size == 3:
        recipes |= {
            f"{n}-slice": Product(c, FLIP, 8, metric) for n, c in _SLICES.items()
        }
    names = [f"cube-{part}-{metric}-1" for part in recipes]
    for name, (part, recipe) in zip(names, recipes.items(), strict=True):
        if name not in _loaded:
            with watch.turn():
                title = f"the table of a cube's {part}"
                _loaded[name] = _loaded.get(name) or recipe.load(name, title, watch)
    return [_loaded[name] for name in names]


@functools.cache
def _space(
    size: int, metric: str, turns: tuple[int, ...], purpose: Purpose
) -> CubeSpace:
    moves = [coordinate.moves.ravel() for coordinate in _COORDINATES[size]]
    corners, twist, flip, m, e, s, *_ = moves + [_NO_MOVES] * 4
    known = tables(size, metric, Watch()) if purpose.informed else []
    of_corners, of_m, of_e, of_s, *_ = known + [_NO_TABLE] * 4
    prunes = purpose is Purpose.DEPTH_FIRST
    follows = np.full((_COUNT + 1, _COUNT), -1, "i1")
    for last, turn in product(range(_COUNT + 1), turns):
        follows[last, turn] = _follow(last, turn, metric) if prunes else NO_TURN
    return CubeSpace(
        *(corners, twist, flip, m, e, s),
        *(of_corners, of_m, of_e, of_s),
        follows=follows.ravel(),
        has_goal=purpose is not Purpose.EXPLORE,
        terminates=prunes,
    )


def _follow(last: int, turn: int, metric: str) -> int:
    """Allow one way to turn an axis: U before D, and as quarters, U U for U2."""
    if last == turn and metric == "quarter" and turn % 3 == 0:
        return turn + 1
    return turn if may_follow(last, turn) else -1


def _position(cubies: Cubies, size: int) -> Position:
    values = [coordinate.of(cubies) for coordinate in _COORDINATES[size]]
    corners, twist, flip, m, e, s, *_ = values + [0] * 4
    return corners, twist, flip, m, e, s, NO_TURN


def _marks(state: Position, size: int) -> str:
    """Return a character for each facelet, which tells where it belongs."""
    total: int = sum(map(getitem, _shares(size), state))
    return total.to_bytes(6 * size * size).decode()


@functools.cache
def _shares(size: int) -> list[list[int]]:
    """Return, by coordinate and value, what it adds to the marks, a byte for each.

    A corner's are 3 * piece + side, and those of edges and centres lie above them.
    """
    weights = (3, 1, 1, 2, 2, 2)
    shares = [c.colours * w for c, w in zip(_COORDINATES[size], weights, strict=False)]
    shares[1][:, np.ravel(EDGE_FACELETS)] = 24
    shares[1][:, 4::9] = range(64, 70)
    kept = list(stickers(size).kept)
    return [list(map(int.from_bytes, map(bytes, share[:, kept]))) for share in shares]
