"""An automaton that forbids move sequences which repeat the work of better ones.

Order the paths by length, then alphabetically. A breadth-first search from each
cell finds the short paths whose effect an earlier path has at no greater cost. The
first of the cheapest solutions contains none of them, or swapping one for its
better would give an earlier solution, so a search may skip every path that does.
Paths are learnt on the real board, so the better one never leaves it.

The method is Taylor and Korf's, with Aho and Corasick's suffix links.
"""

from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.tables import store
from estrella.tables.watch import Watch
from estrella.tiles.board import Shape
from estrella.tiles.patterns.regions import neighbors

Pricing: TypeAlias = Literal["length", "axis", "tile"]
"""What a path's cost depends on, given its effect: its number of moves, its number
along each axis, or its number by each tile."""

Ints: TypeAlias = NDArray[np.int32]

Marks: TypeAlias = NDArray[np.bool_]

FORBIDDEN = -1

# A place holds the blank's cell, the allowed moves as four bits, and the state.
BLANK_MASK, MOVES_SHIFT, STATE_SHIFT = 31, 5, 9


class _Paths(NamedTuple):
    """The allowed paths of one length from one cell, in alphabetical order."""

    boards: NDArray[np.uint8]
    """The cell that each cell's tile came from."""
    blanks: Ints
    tallies: NDArray[np.uint8]
    """The counts of moves that decide the cost."""
    suffixes: Ints
    """The number of the path without its first move."""

    def only(self, which: NDArray[Any]) -> "_Paths":
        return _Paths._make(column[which] for column in self)


class _Layer(NamedTuple):
    """The allowed paths of one length from all cells, numbered in order."""

    suffixes: Ints
    moves: Ints
    """The numbers of the longer paths, by path and move."""


def load(shape: Shape, depth: int, pricing: Pricing, watch: Watch) -> Ints:
    """Return the places of an automaton, from the store if they are there."""

    def build() -> Ints:
        return places(shape, learn(shape, depth, pricing, watch))

    name = f"moves-{shape[0]}x{shape[1]}-{depth}-{pricing}-v1"
    return store.fetch(name, build, watch).view(np.int32)


def places(shape: Shape, automaton: Ints) -> Ints:
    """Return the next place at `4 * state + move`, and last each cell's first place."""
    targets, allowed = neighbors(shape), automaton != FORBIDDEN
    blanks = np.full(len(automaton), -1, np.int32)
    known = np.arange(len(targets))
    blanks[known] = known
    while known.size:
        states, moves = np.nonzero(allowed[known] & (blanks[automaton[known]] < 0))
        reached = automaton[known[states], moves]
        blanks[reached] = targets[blanks[known[states]], moves]
        known = np.unique(reached)
    masks = allowed @ (1 << np.arange(4))
    place = np.arange(len(automaton)) << STATE_SHIFT | masks << MOVES_SHIFT | blanks
    return np.append(place[automaton], place[: len(targets)]).astype(np.int32)


def learn(shape: Shape, depth: int, pricing: Pricing, watch: Watch) -> Ints:
    """Return the next state by state and move, knowing repeats of up to `depth` moves.

    A search starts in the state that is numbered as its blank's cell.
    """
    cells = shape[0] * shape[1]
    searches = [_Search(shape, pricing, cell) for cell in range(cells)]
    # Paths of no moves are numbered by their cell, and the first layer leads to them.
    layers = [_Layer(np.arange(cells, dtype=np.int32), neighbors(shape))]
    for _ in range(depth):
        suffixes = np.concatenate([search.paths.suffixes for search in searches])
        masks = []
        for search in searches:
            watch.check()
            masks.append(search.extend(layers[-1].moves))
        allowed = np.concatenate(masks)
        numbers = np.cumsum(allowed, dtype=np.int32).reshape(-1, 4) - 1
        layers.append(_Layer(suffixes, np.where(allowed, numbers, FORBIDDEN)))
    return _join(layers, watch)


class _Search:
    """A breadth-first search from one cell, which keeps only the allowed paths."""

    def __init__(self, shape: Shape, pricing: Pricing, cell: int) -> None:
        cells = shape[0] * shape[1]
        width = {"length": 1, "axis": 2, "tile": cells}[pricing]
        start = np.array([cell], np.int32)
        board = np.arange(cells, dtype=np.uint8)[None]
        self.paths = _Paths(board, start, np.zeros((1, width), np.uint8), start)
        self.targets = neighbors(shape)
        self.pricing = pricing
        # Only lengths of one parity can have the same effect.
        self.history = [[self.paths], []]

    def extend(self, shorter: Ints) -> Marks:
        """Lengthen the paths by a move, and return the moves allowed after each."""
        suffixes = shorter[self.paths.suffixes]
        allowed: Marks = suffixes != FORBIDDEN
        parents, moves = np.nonzero(allowed)
        longer = self._play(parents, moves, suffixes[parents, moves])
        self.history.reverse()
        keep = ~_repeats([*self.history[0], longer])
        allowed[parents, moves] = keep
        self.paths = longer.only(keep)
        self.history[0].append(self.paths)
        return allowed

    def _play(
        self, parents: NDArray[np.intp], moves: NDArray[np.intp], suffixes: Ints
    ) -> _Paths:
        boards, blanks, tallies, _ = self.paths.only(parents)
        each, targets = np.arange(len(parents)), self.targets[blanks, moves]
        tiles = boards[each, targets]
        boards[each, targets] = boards[each, blanks]
        boards[each, blanks] = tiles
        counters: dict[str, Any] = {"length": 0, "axis": moves // 2, "tile": tiles}
        tallies[each, counters[self.pricing]] += 1
        return _Paths(boards, targets, tallies, suffixes)


def _repeats(layers: list[_Paths]) -> Marks:
    """Mark the paths of the last layer that the first path to their board beats."""
    boards = np.concatenate([layer.boards for layer in layers])
    tallies = np.concatenate([layer.tallies for layer in layers])
    keys = boards.view(f"V{boards.shape[1]}").ravel()
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    new = np.arange(len(keys) - len(layers[-1].boards), len(keys))
    first = firsts[groups[new]]
    beaten: Marks = (first != new) & (tallies[first] <= tallies[new]).all(axis=1)
    return beaten


def _mattering(layers: list[_Layer], watch: Watch) -> list[Marks]:
    """Mark the paths after which something is forbidden that their suffixes allow."""
    marks = [np.zeros(layers[-1].moves.max(initial=-1) + 1, np.bool_)]
    for shorter, layer in reversed(list(pairwise(layers))):
        watch.check()
        suffix_allows = shorter.moves[layer.suffixes] != FORBIDDEN
        forbidden = layer.moves == FORBIDDEN
        decides = suffix_allows & (forbidden | np.append(marks[0], True)[layer.moves])
        marks.insert(0, decides.any(axis=1))
    marks[0][:] = True
    return marks


def _join(layers: list[_Layer], watch: Watch) -> Ints:
    """Make the automaton. A path that does not matter shares its suffix's state."""
    marks = _mattering(layers, watch)
    states, count, rows = layers[0].suffixes, len(marks[0]), []
    for (shorter, layer), (matters, longer) in zip(
        pairwise(layers), pairwise(marks), strict=True
    ):
        watch.check()
        allowed = layer.moves != FORBIDDEN
        states = states[shorter.moves[layer.suffixes][allowed]]
        states[longer] = np.arange(count, count := count + int(longer.sum()))
        rows.append(np.append(states, np.int32(FORBIDDEN))[layer.moves[matters]])
    return np.concatenate(rows)
