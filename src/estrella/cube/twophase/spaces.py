"""The spaces of the two phases."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from estrella.algorithms.space import Space
from estrella.core.primitives import select, trailing_zeros
from estrella.cube.coordinates import ALL_TURNS, DOMINO_TURNS, Array, may_follow
from estrella.cube.products import Table

State: TypeAlias = tuple[int, int, int, int, int]
"""Three coordinates, the last turn, and an entry of the main table.

Once the first phase has read that entry, it keeps the cost still to be spent there.
"""
LAYOUT = "u2", "u2", "u2", "u2", "i4"

TURNS = len(ALL_TURNS)
"""At a start, the last turn is this plus the number of its direction."""
SLICES = 495
DIRECTIONS = 6
"""The cube along each of its three axes, and then its inverse likewise."""

_DOMINO = sum(1 << turn for turn in DOMINO_TURNS)
_SHORTEST_DETOUR = 5
"""No fewer turns leave the domino group and come back to it."""


def _followers(last: int) -> int:
    """Return a bit for each turn that may come next."""
    return sum(1 << turn for turn in ALL_TURNS if may_follow(last, turn))


FOLLOWERS = [_followers(last) for last in range(TURNS + DIRECTIONS)]


@dataclass(slots=True, eq=False, repr=False)
class Turning(Space):
    """What the phases share: a state's three coordinates move by three tables."""

    branching = TURNS
    terminates = True

    followers: Array
    costs: Array
    moves_a: Array
    moves_b: Array
    moves_c: Array
    main: Table

    def expand(self, state: State) -> Iterator[tuple[State, int]]:
        a, b, c = TURNS * state[0], TURNS * state[1], TURNS * state[2]
        turns = self.followers[state[3]] & self.useful_turns(state)
        while turns:
            turn = trailing_zeros(turns)
            after = (
                self.moves_a[a + turn],
                self.moves_b[b + turn],
                self.moves_c[c + turn],
            )
            yield self.enter(after[0], after[1], after[2], turn), self.costs[turn]
            turns &= turns - 1

    def useful_turns(self, state: State) -> int:
        raise NotImplementedError

    def enter(self, a: int, b: int, c: int, last: int) -> State:
        """Return a state, and start to fetch its entry."""
        raise NotImplementedError


@dataclass(slots=True, eq=False, repr=False)
class FirstPhase(Turning):
    """Twist, flip and slice. A goal has them solved, at exactly the bound's cost."""

    batch = 16

    shifts: Array
    """By symmetry and slice: what to XOR with the main table's column for a flip.

    One table by both would be too large for the processor's cache.
    """
    partial: int
    """Whether the main table leaves the slice out, and so needs the other two."""
    twist_slice: Table
    flip_slice: Table

    def useful_turns(self, state: State) -> int:
        # To end with a domino turn is to have ended sooner.
        return select(state[4] == 1, ~_DOMINO, -1)  # type: ignore[no-any-return]

    def enter(self, a: int, b: int, c: int, last: int) -> State:
        shift = self.shifts.item((self.main.classes.item(a) & 15) * SLICES + c)
        entry = self.main.entry(a, b, shift)
        self.main.prefetch(entry)
        return a, b, c, last, entry

    def is_goal(self, state: State) -> bool:
        return state[4] == 0

    def assess(self, state: State, slack: int) -> tuple[State, int]:
        twist, flip, places, last, entry = state
        h = self.main.at(entry)
        if self.partial and h <= slack:
            h = max(h, self.twist_slice.distance(twist, places))
            h = max(h, self.flip_slice.distance(flip, places))
        h = select((h == 0) & (slack > 0), _SHORTEST_DETOUR, h)
        return (twist, flip, places, last, slack), h


@dataclass(slots=True, eq=False, repr=False)
class SecondPhase(Turning):
    """The order of the corners, of the U and D layers' edges, and of the slice's."""

    batch = 8

    corners_slice: Table
    edges_slice: Table
    unit: int
    """2 if quarter turns are counted. The cube then fixes its solutions' parity."""

    def useful_turns(self, state: State) -> int:
        return _DOMINO

    def enter(self, a: int, b: int, c: int, last: int) -> State:
        entry = self.main.entry(b, a, 0)
        self.main.prefetch(entry)
        return a, b, c, last, entry

    def is_goal(self, state: State) -> bool:
        return state[0] | state[1] | state[2] == 0

    def assess(self, state: State, slack: int) -> tuple[State, int]:
        corners, edges, order, _, entry = state
        h = max(
            self.main.at(entry),
            self.corners_slice.distance(corners, order),
            self.edges_slice.distance(edges, order),
        )
        # The tables round down, but every bound has the solutions' parity.
        return state, h * self.unit + (slack & self.unit - 1)
