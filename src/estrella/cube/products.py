"""Tables of the distance to solved for two coordinates at once.

The first coordinate picks a row, and values that are symmetric share one. The second,
seen after the same symmetry, picks an entry of four bits within it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from estrella.core.primitives import prefetch, trailing_zeros
from estrella.cube.coordinates import Array, Coordinate, turn_costs, undo
from estrella.tables import store
from estrella.tables.sweep import Words, sweep
from estrella.tables.watch import Watch

_MOST = 15


@dataclass(slots=True, eq=False, repr=False)
class Table:
    """A product's distances, as searches read them."""

    classes: Array
    views: Array
    """By symmetry and the second coordinate: its column."""
    nibbles: Array
    values: int
    """How many the second coordinate has."""
    width: int

    def entry(self, first: int, second: int, shift: int) -> int:
        row = self.classes.item(first)
        column = self.views.item((row & 15) * self.values + second) ^ shift
        return (row >> 4) * self.width + column  # type: ignore[no-any-return]

    def prefetch(self, entry: int) -> None:
        prefetch(self.nibbles, entry >> 1)

    def at(self, entry: int) -> int:
        return self.nibbles.item(entry >> 1) >> (entry & 1) * 4 & 15  # type: ignore[no-any-return]

    def distance(self, first: int, second: int) -> int:
        return self.at(self.entry(first, second, 0))


@dataclass(slots=True, eq=False, repr=False)
class _Rows:
    """The blocks of a product, for the sweep. Any beyond the table's are not kept."""

    count: int
    words: int
    links: int
    alternating: bool
    sources: Array
    """By block and link: the source, with its symmetry, as in `Table.classes`."""
    unviews: Array
    """By symmetry and column: the value that is seen there."""
    moves: Array
    """By link and value."""
    values: int
    nibbles: Array
    unit: int
    far: int
    """What the entries hold until they are reached."""

    def source(self, block: int, link: int) -> int:
        return self.sources.item(block * self.links + link) >> 4  # type: ignore[no-any-return]

    def carry(
        self, block: int, link: int, source: int, frontier: Words, found: Words
    ) -> None:
        view = (self.sources[block * self.links + link] & 15) * self.values
        for word in range(self.words):
            columns = frontier[source * self.words + word]
            while columns:
                value = self.unviews[view + 64 * word + trailing_zeros(columns)]
                value = self.moves[link * self.values + value]
                found[block * self.words + (value >> 6)] |= 1 << (value & 63)
                columns &= columns - 1

    def encode(self, word: int, positions: int, distance: int) -> None:
        change = self.far ^ distance // self.unit
        while positions and 32 * word < len(self.nibbles):
            entry = 64 * word + trailing_zeros(positions)
            self.nibbles[entry >> 1] ^= change << (entry & 1) * 4
            positions &= positions - 1


class Product(NamedTuple):
    """The recipe for a table.

    Attributes:
        first: The coordinate of the rows.
        second: That of the columns. Its turns are the ones that are made.
        symmetries: How many to use, of those that keep the U-D axis.
        metric: "half" or "quarter".
        unit: Distances are divided by this, and rounded down, to fit in four bits.
        deepest: Greater distances are stored as one more than this.
    """

    first: Coordinate
    second: Coordinate
    symmetries: int
    metric: str
    unit: int = 1
    deepest: int | None = None

    def build(self, title: str, watch: Watch) -> tuple[Table, list[int]]:
        """Return the table, and the number of entries that each step reached."""
        watch.check()
        least, classes = self.first.classes(self.symmetries)
        views, values = self.second.conjugates(self.symmetries).T, len(self.second)
        sources, moves = self._links(least, classes)
        deepest = self.deepest or _MOST * self.unit - 1
        words, far = -(-values // 64), (deepest + 1) // self.unit
        nibbles = np.full(len(least) * words * 32, far << 4 | far, "u1")
        unviews = np.empty(views.shape, "i4")
        np.put_along_axis(unviews, views, np.arange(values, dtype="i4"), axis=1)
        rows = _Rows(
            count=len(sources),
            words=words,
            links=len(moves),
            alternating=False,
            sources=sources.astype("i4").ravel(),
            unviews=unviews.ravel(),
            moves=np.ascontiguousarray(moves, "i4").ravel(),
            values=values,
            nibbles=nibbles,
            unit=self.unit,
            far=far,
        )
        sizes = sweep(rows, [0], title, len(sources) * values, watch, deepest=deepest)
        return Table(classes, views.ravel(), nibbles, values, 64 * words), sizes

    def load(self, name: str, title: str, watch: Watch) -> Table:
        """Return the table, from the store if it is there."""

        def build() -> list[Array]:
            table, _ = self.build(title, watch)
            shape = np.array([table.values, table.width], "i8")
            return [table.classes, table.views, table.nibbles, shape]

        classes, views, nibbles, shape = kept(
            name, ["i4", "u2", "u1", "i8"], build, watch
        )
        return Table(classes, views, nibbles, *shape.tolist())

    def _links(self, least: Array, classes: Array) -> tuple[Array, Array]:
        """Return the sources by block and link, and the moves by link and value."""
        costs, legal = turn_costs(self.metric), self.second.turns
        turns = [t for t in legal if costs[t] == 1 or t - 1 not in legal]
        sources = classes[self.first.moves[least][:, [undo(t) for t in turns]]]
        moves = self.second.moves[:, turns].T
        slow = np.array([costs[turn] == 2 for turn in turns])
        if not slow.any():
            return sources, moves
        # A turn that costs 2 sets out from a copy of the rows, which lags by a step.
        rows = len(least)
        both = np.full((2 * rows, len(turns) + 1), -1)
        both[:rows, :-1] = sources + 16 * rows * slow
        both[rows:, -1] = 16 * np.arange(rows)
        return both, np.vstack([moves, np.arange(len(self.second))])


def kept(
    name: str, kinds: Sequence[str], build: Callable[[], Sequence[Array]], watch: Watch
) -> list[Array]:
    """Return flat arrays of these kinds, which are one table in the store."""

    def pack() -> Array:
        pairs = zip(build(), kinds, strict=True)
        parts = [np.asarray(array, kind).ravel().view("u1") for array, kind in pairs]
        sizes = np.array([len(part) for part in parts], "i8")
        return np.concatenate([sizes.view("u1"), *parts])

    header, body = np.split(store.fetch(name, pack, watch), [8 * len(kinds)])
    parts = np.split(body, header.view("i8").cumsum()[:-1])
    return [part.view(kind) for part, kind in zip(parts, kinds, strict=True)]
