"""The boards along a solution."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any

from estrella.tiles.board import Tiles

_MOST_TILES_HELD = 5_000_000
_SPACING = 128


def slides(start: Tiles, blanks: Sequence[int]) -> Iterator[list[int]]:
    """Yield one list: as `start`, then after the blank moves to each of `blanks`."""
    tiles, blank = list(start), start.index(0)
    yield tiles
    for cell in blanks:
        tiles[blank], tiles[cell], blank = tiles[cell], 0, cell
        yield tiles


def boards_along(start: Tiles, blanks: Sequence[int]) -> Any:
    """Return the path on which the blank visits `blanks`."""
    if len(start) * len(blanks) > _MOST_TILES_HELD:
        return LongPath(start, blanks)
    return list(map(tuple, slides(start, blanks)))


class LongPath(Sequence[Tiles]):
    """Reads as a list of boards, but keeps only a few and makes the others again.

    The boards of a 30 x 30 solution would take half a gigabyte.
    """

    def __init__(self, start: Tiles, blanks: Sequence[int]) -> None:
        self._blanks = blanks
        spaced = itertools.islice(slides(start, blanks), 0, None, _SPACING)
        self._kept = list(map(tuple, spaced))

    def __len__(self) -> int:
        return len(self._blanks) + 1

    def __iter__(self) -> Iterator[Tiles]:
        return map(tuple, slides(self._kept[0], self._blanks))

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            wanted = {i: board for i, board in enumerate(self) if i in chosen}
            return [wanted[i] for i in chosen]
        kept, beyond = divmod(chosen, _SPACING)
        *_, tiles = slides(self._kept[kept], self._blanks[chosen - beyond : chosen])
        return tuple(tiles)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | LongPath):
            return NotImplemented
        return len(self) == len(other) and all(map(operator.eq, self, other))

    def __add__(self, other: list[Tiles]) -> list[Tiles]:
        return [*self, *other]

    def __radd__(self, other: list[Tiles]) -> list[Tiles]:
        return [*other, *self]

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<path of {len(self):,} boards>"
