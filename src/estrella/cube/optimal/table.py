"""The tables of distances: how far each view is from the solved cube's.

The design is that of Rokicki's nxopt. Views that are symmetric share an entry, which
is found by the corners' class, then the flips, then the slice. An entry has two bits
and tells apart only the four distances from a base up, where nearly all views are.
Each group of 62 entries also keeps its least distance, for those below the base.

A group is two words, which hold the entries' low bits and their high bits. An entry
says how far it is below `base + 3`. The words' top two bits say how far the group's
least is below `base`.
"""

import functools
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from estrella.core.primitives import prefetch, select, trailing_zeros
from estrella.cube.coordinates import (
    ALL_TURNS,
    NO_TURN,
    Array,
    symmetry_classes,
    turn_costs,
    undo,
)
from estrella.cube.cubies import SOLVED
from estrella.cube.optimal import views
from estrella.cube.optimal.views import (
    CORNER_MASK,
    EDGE_MASK,
    EDGE_SETS,
    FLIP_SHIFT,
    SLICE_SHIFT,
    TWISTS,
)
from estrella.tables import store
from estrella.tables.sweep import Words, sweep
from estrella.tables.watch import Watch

_SYMMETRIES = 16
_GROUP = 62
_SLICE_BITS = 9
"""The 495 slices take eight groups, and so 512 numbers."""
_CLASSES = {1: 168, 35: 5_112, 70: 9_930}


class Design(NamedTuple):
    """Which table: what it tells apart, and what it counts."""

    layers: int
    """1 to ignore the corners' layers, 35 not to tell U's from D's, or all 70."""
    flips: int
    """2,048, or 1,024 not to tell a cube from that with all its edges flipped."""
    metric: str
    base: int

    @property
    def name(self) -> str:
        return f"cube-{self.metric}-{self.layers}x{self.flips}-base{self.base}-v1"

    @property
    def entries(self) -> int:
        return _CLASSES[self.layers] * self.flips << _SLICE_BITS

    @property
    def size(self) -> int:
        """In bytes."""
        return self.entries // 4


@dataclass(slots=True, eq=False, repr=False)
class Table:
    """A table, and the way from a view to its entry."""

    groups: Words
    base: int
    classes: Array
    """By the corners' view: 16 times its class, plus the symmetry that leads there."""
    class_size: int
    slices: Array
    flips: Array
    """By a part of the edges' view and a symmetry: that part of the entry's number."""

    def locate(self, view: int) -> int:
        """Return the number of a view's entry."""
        corners = self.classes.item(view & CORNER_MASK)
        symmetry = corners & 15
        edges = self.slices.item((view >> SLICE_SHIFT & EDGE_MASK) << 4 | symmetry)
        flips = self.flips.item((view >> FLIP_SHIFT & EDGE_MASK) << 4 | symmetry)
        entry: int = (corners >> 4) * self.class_size + (edges ^ flips << _SLICE_BITS)
        return entry

    def prefetch(self, entry: int) -> None:
        prefetch(self.groups, 2 * (entry >> 6))

    def read(self, entry: int) -> int:
        """Return a distance that an entry's views are at, or beyond."""
        low = self.groups.item(2 * (entry >> 6))
        high = self.groups.item(2 * (entry >> 6) + 1)
        below = (low >> (entry & 63) & 1) + 2 * (high >> (entry & 63) & 1)
        further = (low >> _GROUP & 3) + 4 * (high >> _GROUP & 3)
        distance: int = self.base + 3 - below - select(below == 3, further, 0)
        return distance


@dataclass(slots=True, eq=False, repr=False)
class _Classes:
    """The entries as blocks for the sweep: one for each class of corners.

    A block gathers from its neighbours, so a class with symmetries of its own needs no
    special care: every one of its entries is reached in its own right.
    """

    count: int
    words: int
    links: int
    alternating: bool
    neighbours: Array
    """By class and link: the class after the turn, and its symmetry."""
    slices: Array
    flips: Array
    """By link, symmetry and part of a neighbour's entry: that part of our entry."""
    groups: Words
    base: int

    def source(self, block: int, link: int) -> int:
        source: int = self.neighbours.item(block * self.links + link) >> 4
        return source

    def carry(
        self, block: int, link: int, source: int, frontier: Words, found: Words
    ) -> None:
        way = link * _SYMMETRIES + (self.neighbours[block * self.links + link] & 15)
        for word in range(self.words):
            entries = frontier[source * self.words + word]
            if entries:
                flips = self.flips[way * EDGE_SETS + (word >> 3)] << _SLICE_BITS
                first = (way << _SLICE_BITS) + (word & 7) * 64
                while entries:
                    entry = self.slices[first + trailing_zeros(entries)] ^ flips
                    found[block * self.words + (entry >> 6)] |= 1 << (entry & 63)
                    entries &= entries - 1

    def encode(self, word: int, positions: int, distance: int) -> None:
        if positions:
            low, high = self.groups[2 * word], self.groups[2 * word + 1]
            below = min(self.base + 3 - distance, 3)
            if below == 3 and low == 0:  # Distances come in rising order.
                further = self.base - distance
                low, high = (further & 3) << _GROUP, (further >> 2) << _GROUP
            self.groups[2 * word] = low | positions * (below & 1)
            self.groups[2 * word + 1] = high | positions * (below >> 1)


def load(design: Design, watch: Watch) -> Table:
    """Return a table, from the disk or newly built."""
    groups = np.empty(design.size // 8, "i8")  # NumPy asks for huge pages.
    store.fetch(
        design.name, lambda: _build(design, groups, watch), watch, groups.view("u1")
    )
    return index(design, groups)


def index(design: Design, groups: Words) -> Table:
    """Return the table that reads `groups`."""
    slices = np.zeros((EDGE_SETS, _SYMMETRIES), "u4")
    flips = np.zeros((EDGE_SETS, _SYMMETRIES), "u2")
    for symmetry in range(_SYMMETRIES):
        parts = _edge_map(design, symmetry, NO_TURN)
        slices[_slice_sets(), symmetry], flips[:, symmetry] = parts
    classes, _ = _corner_classes(design.layers)
    class_size = design.flips << _SLICE_BITS
    return Table(
        groups, design.base, classes, class_size, slices.ravel(), flips.ravel()
    )


def _build(design: Design, groups: Words, watch: Watch) -> Words:
    turns = [t for t in ALL_TURNS if turn_costs(design.metric)[t] == 1]
    classes, examples = _corner_classes(design.layers)
    neighbours = [classes[_corner_views(0, turn).ravel()[examples]] for turn in turns]
    slices = np.zeros((len(turns), _SYMMETRIES, 1 << _SLICE_BITS), "u4")
    flips = np.zeros((len(turns), _SYMMETRIES, EDGE_SETS), "u2")
    symmetries = views.SYMMETRIES[:_SYMMETRIES].tolist()
    for (link, turn), symmetry in product(enumerate(turns), range(_SYMMETRIES)):
        back = symmetries.index(np.argsort(symmetries[symmetry]).tolist())
        parts = _edge_map(design, back, undo(turn))
        numbers = _slice_numbers()[_slice_sets()]
        slices[link, symmetry, numbers], flips[link, symmetry] = parts
    groups[:] = 0
    blocks = _Classes(
        count=len(examples),
        words=design.flips << _SLICE_BITS >> 6,
        links=len(turns),
        alternating=False,
        neighbours=np.column_stack(neighbours).ravel(),
        slices=slices.ravel(),
        flips=flips.ravel(),
        groups=groups,
        base=design.base,
    )
    goal = index(design, groups).locate(views.view(SOLVED))
    title = f"the cube's {design.size / 1e6:,.0f} MB table"
    sweep(blocks, [goal], title, design.entries * 2 // 3, watch, design.base + 2)
    return groups


def _edge_map(design: Design, symmetry: int, turn: int) -> tuple[Array, Array]:
    """Return the parts of entries' numbers, for all slices and for all flips."""
    slices, flips = views.edge_views(symmetry, turn)
    folded = np.arange(EDGE_SETS)
    folded[design.flips :] ^= EDGE_MASK
    numbers = _slice_numbers()[slices >> SLICE_SHIFT & EDGE_MASK]
    offsets = folded[slices >> FLIP_SHIFT]
    return numbers | offsets << _SLICE_BITS, folded[flips >> FLIP_SHIFT]


@functools.cache
def _slice_sets() -> Array:
    return views.edge_views()[0] >> SLICE_SHIFT & EDGE_MASK


@functools.cache
def _slice_numbers() -> Array:
    """Number the slices, leaving out the last two bits of each word."""
    numbers, ranks = np.zeros(EDGE_SETS, "i8"), np.arange(len(_slice_sets()))
    numbers[_slice_sets()] = ranks // _GROUP * 64 + ranks % _GROUP
    return numbers


def _corner_views(symmetry: int, turn: int, layers: int = 70) -> Array:
    twists, seen = views.corner_views(symmetry, turn)
    folded = {1: 0 * seen, 35: np.minimum(seen, views.LAYERS - 1 - seen), 70: seen}
    return np.asarray(TWISTS * folded[layers][:, None] + twists)


@functools.cache
def _corner_classes(layers: int) -> tuple[Array, Array]:
    """Return `Table.classes`, and the place of each class's least view among all."""
    seen = np.array([_corner_views(s, NO_TURN, layers).ravel() for s in range(16)])
    least, numbers = symmetry_classes(seen.T)
    classes = np.zeros(TWISTS * views.LAYERS, "u4")
    classes[_corner_views(0, NO_TURN).ravel()] = numbers
    known, examples = np.unique(seen[0], return_index=True)
    return classes, examples[known.searchsorted(least)]
