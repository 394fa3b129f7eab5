"""The space that IDA* searches for a cube's shortest solution.

A solution is worked out from both ends. Turning the inverse of a cube settles the last
turns of its solution, so each node goes on from the end that has fewer turns to try.
The views of one end rule out turns at the other: a turn leaves the inverse's view along
its own axis as it is, so that view must be near enough to solved to pay for the turn.

Reading a table takes as long as a thousand instructions, unless many reads are under
way at once. So `expand` only names the turns, and `sift` judges a whole batch of
children, one view at a time.
"""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from estrella.algorithms.space import Space
from estrella.core.primitives import add_row, popcount, select, trailing_zeros
from estrella.cube.coordinates import (
    ALL_TURNS,
    NO_TURN,
    Array,
    conjugate_turns,
    may_follow,
    turn_costs,
)
from estrella.cube.cubies import SOLVED, Cubies
from estrella.cube.facelets import is_odd
from estrella.cube.optimal import views
from estrella.cube.optimal.table import Table
from estrella.cube.optimal.views import ROW, SLOT_BITS, SLOTS, VIEW_BITS
from estrella.engine.arrays import aligned

Position: TypeAlias = tuple[int, int, int, int, int, int, int, int]
"""The packed corners and edges; the turns worth trying; the distances of the views;
the last turn at this end and at the other; whether the cube is the start's inverse,
after some turns; and whether it is an odd number of quarter turns from solved.

Until a child is sifted, it has no turns to try and its last one is yet to be made.
Once it is, those turns serve only for that bound, or a lower one.
"""

LAYOUT = "i8", "i8", "i4", "i4", "i1", "i1", "i1", "i1"

_START = NO_TURN + 1
"""Stands for the last turn at the start's own end, where symmetry may rule out some."""
_ENDS = _START + 1
_STOP = 1 << NO_TURN
"""Among the turns to try, this marks a solved cube."""
_HALF_TURNS = 0o222222
_FAR = 32
"""A pair of sets of turns has those of the far end from this bit up."""
_NEAR_MASK = (1 << _FAR) - 1
_INVERSE = ROW // 2
"""The first of the inverse's views in a survey. Distances take four bits each."""
_MOST_SLACK, _NO_ROOM, _ROOMS = 31, 16, 48
"""A room is the slack less a distance. It is kept above 0 by adding `_NO_ROOM`."""
_CHUNK = 256
"""How many children are sifted together."""


@dataclass(slots=True, eq=False, repr=False)
class CubeSpace(Space):
    """Every shortest solution has a rearrangement among the paths from the start."""

    branching = 18
    batch = 256
    terminates = True

    table: Table
    moved: Array
    rows: Array
    solved: tuple[int, int]
    quarters: int
    """1 if a half turn costs 2, and otherwise 0."""
    followers: Array
    """By an end's last turn: those that may come next."""
    orders: Array
    """By both ends' last turns: five views to read in turn, then the one known."""
    affordable: Array
    """By view, and slack less its distance: the turns that each end can still pay."""
    surveys: Array
    """For each child in the chunk, its survey."""
    probes: Array
    """For each child still alive: its turns, distances, order, slack and number."""
    entries: Array
    """For each of the probes, the entry that it waits for."""

    def expand(self, state: Position) -> Iterator[tuple[Position, int]]:
        corners, edges, turns, distances, _, other, inverted, odd = state
        turns &= _STOP - 1
        while turns:
            turn = trailing_zeros(turns)
            half = _HALF_TURNS >> turn & 1
            child = corners, edges, 0, distances, turn, other, inverted, odd ^ half ^ 1
            yield child, 1 + (half & self.quarters)
            turns &= turns - 1

    def is_goal(self, state: Position) -> bool:
        return state[2] & _STOP != 0

    def estimate(self, state: Position) -> int:
        """Return 0, for `sift` has let through only what is within the bound."""
        return 0

    def sift(self, children: Any, bound: int, beyond: int) -> int:
        kept = 0
        for first in range(0, len(children), _CHUNK):
            alive = min(_CHUNK, len(children) - first)
            for i in range(alive):
                state, g, _, _ = children[first + i]
                self.launch(i, state, bound - g)
                # Solutions in quarter turns are all odd or all even.
                wrong_parity = (bound + 1 - g - state[7]) & self.quarters
                beyond = min(beyond, bound + 1 + wrong_parity)
            for _ in range(5):
                self.look_up(alive)
                alive = self.judge(alive)
            for i in range(alive):
                turns, distances, _, _, number = self.probes.item(i)
                state, g, parent, step = children[first + number]
                state = self.settle(state, number * ROW, turns, distances)
                children[kept] = state, g, parent, step
                kept += 1
        while len(children) > kept:
            children.pop()
        return beyond

    def launch(self, number: int, state: Position, slack: int) -> None:
        """Survey a child, and make its probe."""
        corners, edges, tried, distances, last, other, _, _ = state
        survey = self.survey(corners, edges, select(tried == 0, last, NO_TURN))
        for word in range(ROW):
            self.surveys[number * ROW + word] = survey[word]
        order = self.orders.item(last * _ENDS + other)
        turns = self.followers.item(last) | self.followers.item(other) << _FAR
        if survey[3] == self.solved[1] and self.corners(number * ROW) == self.solved[0]:
            turns |= _STOP | _STOP << _FAR
        slack = _NO_ROOM + max(-1, min(slack, _MOST_SLACK))
        known = order >> 20
        distance = distances >> 4 * known & 15
        turns &= self.affordable.item(known * _ROOMS + slack - distance)
        self.probes[number] = turns, distance << 4 * known, order, slack, number

    def survey(self, corners: int, edges: int, turn: int) -> tuple[int, ...]:
        """Return all views of a cube after a turn, and both its packed forms."""
        total: tuple[int, ...] = (0, 0, 0, 0, 0, 0, 0, 0)
        first = 2 * SLOTS * turn
        for piece in range(8):
            slot = corners >> SLOT_BITS * piece & SLOTS - 1
            row = self.moved.item(first + slot)
            total = add_row(total, self.rows, piece * SLOTS * ROW + row)
        for piece in range(12):
            slot = edges >> SLOT_BITS * piece & SLOTS - 1
            row = self.moved.item(first + SLOTS + slot)
            total = add_row(total, self.rows, (8 + piece) * SLOTS * ROW + row)
        return total

    def look_up(self, count: int) -> None:
        """Start the next lookup of each probe."""
        for i in range(count):
            _, _, order, _, number = self.probes.item(i)
            view = self.surveys.item(number * ROW + (order & 7))
            self.entries[i] = self.table.locate(view)

    def judge(self, count: int) -> int:
        """Finish the lookups; keep and count the probes with turns at both ends."""
        # A prefetch waits for its page's address, so only a tight loop overlaps many.
        for i in range(count):
            self.table.prefetch(self.entries.item(i))
        alive = 0
        for i in range(count):
            turns, distances, order, slack, number = self.probes.item(i)
            view, distance = order & 7, self.table.read(self.entries.item(i))
            turns &= self.affordable.item(view * _ROOMS + slack - distance)
            distances |= distance << 4 * view
            self.probes[alive] = turns, distances, order >> 4, slack, number
            alive += (turns & _NEAR_MASK != 0) & (turns >> _FAR != 0)
        return alive

    def settle(self, state: Position, row: int, turns: int, distances: int) -> Position:
        """Return a child that is within the bound, turned to its better end."""
        _, _, _, _, last, other, inverted, odd = state
        near, far = turns & _NEAR_MASK, turns >> _FAR
        fewer = popcount(near) - popcount(far)
        # If the ends have as many turns, the one with farther views has fewer heirs.
        farther = _sum_of_three(distances >> 16) - _sum_of_three(distances)
        switch = (64 * fewer + farther > 0) & (last != _START)
        row += _INVERSE * switch
        return (
            self.corners(row),
            self.surveys.item(row + 3),
            select(switch, far, near),
            select(switch, distances >> 16 | (distances & 0xFFFF) << 16, distances),
            select(switch, other, last),
            select(switch, last, other),
            inverted ^ switch,
            odd,
        )

    def corners(self, row: int) -> int:
        """Return the packed corners of half a survey."""
        low, high = self.surveys.item(row), self.surveys.item(row + 1)
        corners: int = low >> VIEW_BITS | high >> VIEW_BITS << 4 * SLOT_BITS
        return corners


def _sum_of_three(nibbles: int) -> int:
    return (nibbles & 15) + (nibbles >> 4 & 15) + (nibbles >> 8 & 15)


def make_space(table: Table, metric: str, start: Cubies) -> CubeSpace:
    """Return the space for one search."""
    followers = [_set(may_follow(last, t) for t in ALL_TURNS) for last in ALL_TURNS]
    followers += [_STOP - 1, _first_turns(start)]
    probe = np.dtype("i8, i4, i4, i4, i4")
    return CubeSpace(
        table,
        *views.survey_tables(),
        solved=views.pack(SOLVED),
        quarters=int(metric == "quarter"),
        followers=np.array(followers),
        orders=_orders(),
        affordable=_affordable(metric),
        surveys=aligned(_CHUNK * ROW),
        probes=np.zeros(_CHUNK, probe),
        entries=np.zeros(_CHUNK, "i8"),
    )


def enter(start: Cubies) -> Position:
    """Return the position of a start."""
    odd = int(is_odd(start.corners))
    return *views.pack(start), _STOP - 1, 0, _START, NO_TURN, 0, odd


def _set(members: Iterable[bool]) -> int:
    return sum(1 << turn for turn, is_member in enumerate(members) if is_member)


def _axis(turn: int) -> int:
    return turn // 3 % 3


def _first_turns(start: Cubies) -> int:
    """Return the least of each set of turns that the start's symmetries make alike."""
    seen = views.SYMMETRIES
    facelets = np.array(start.permutation())
    own = (facelets[seen] == seen[:, facelets]).all(axis=1)
    least = conjugate_turns()[:, own].min(axis=1)
    return _set(least == ALL_TURNS)


@functools.cache
def _orders() -> Array:
    """Leave for last the axis that an end has just turned, where it has few turns."""
    orders = []
    for last, other in product(range(_ENDS), repeat=2):
        near = [(_axis(other) + i) % 3 for i in (1, 2, 3)]
        far = [_INVERSE + (_axis(last) + i) % 3 for i in (1, 2, 3)]
        orders.append(sum(view << 4 * i for i, view in enumerate(near + far)))
    return np.array(orders, "i4")


@functools.cache
def _affordable(metric: str) -> Array:
    costs = turn_costs(metric)
    affordable = np.zeros((ROW, _ROOMS), "i8")
    for axis, room in product(range(3), range(_ROOMS - _NO_ROOM)):
        turns = _STOP | _set(_axis(t) != axis or costs[t] <= room for t in ALL_TURNS)
        affordable[axis, _NO_ROOM + room] = _NEAR_MASK | turns << _FAR
        affordable[_INVERSE + axis, _NO_ROOM + room] = ~_NEAR_MASK | turns
    return affordable.ravel()
