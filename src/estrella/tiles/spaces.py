"""Packed boards, with heuristics that are updated move by move."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from estrella.algorithms.space import Space
from estrella.core.costs import Cost
from estrella.core.primitives import pick, replace

Board: TypeAlias = tuple[int, ...]
"""The tiles, packed into as few 64-bit words as hold them."""

Position: TypeAlias = tuple[Board, int, int]
"""A board, its place in the table of moves, and h in `unit`s."""

Slot: TypeAlias = tuple[int, int]
"""Where a cell is in a board: which word, and how many bits up."""

MOVE_COUNT = 7
"""The bits of a place that count its moves. The others are its first move's row."""


def toggle(board: Board, slot: Slot, tile: int) -> Board:
    """Put `tile` in an empty slot, or take it out of its own."""
    word, shift = slot
    return replace(board, word, pick(board, word) ^ tile << shift)


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class DistanceSpace(Space):
    """The heuristic is a sum over the tiles: misplaced, Manhattan, or nothing.

    A place is the blank's cell and, where undoing a move is pruned, where it came
    from. Its number says which rows of `moves` are its own, which saves a lookup.
    """

    branching = 4

    cells: int
    tile_mask: int
    goal: Board
    moves: Any
    """The blank's and the tile's cell and slot, the next place, a row of `prices`."""
    slots: Any
    prices: Any
    """[direction * cells + tile]: what a move costs."""
    distance: Any
    """[cell * cells + tile]: the tile's share of h."""
    unit: Cost
    terminates: bool
    batch: int

    def expand(self, state: Position) -> Iterator[tuple[Position, Cost]]:
        board, place, h = state
        for move in range(place & ~MOVE_COUNT, place):
            blank, hole, cell, slot, next_place, price_row = self.moves[move]
            tile = self.tile_in(board, slot)
            after = toggle(toggle(board, slot, tile), hole, tile)
            change = self.change(board, after, tile, cell, blank)
            yield (after, next_place, h + change), self.prices[price_row + tile]

    def is_goal(self, state: Position) -> bool:
        return state[0] == self.goal

    def estimate(self, state: Position) -> Cost:
        return state[2] * self.unit

    def tile_at(self, board: Board, cell: int) -> int:
        return self.tile_in(board, self.slots[cell])

    def tile_in(self, board: Board, slot: Slot) -> int:
        word, shift = slot
        return pick(board, word) >> shift & self.tile_mask

    def change(self, before: Board, after: Board, tile: int, old: int, new: int) -> int:
        """Return what h gains when `tile` goes from cell `old` to cell `new`."""
        return self.share(tile, new) - self.share(tile, old)

    def share(self, tile: int, cell: int) -> int:
        return self.distance[cell * self.cells + tile]  # type: ignore[no-any-return]

    def measure(self, board: Board) -> int:
        """Return h from scratch."""
        return sum(self.share(self.tile_at(board, c), c) for c in range(self.cells))


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class ConflictSpace(DistanceSpace):
    """Manhattan distance, plus a round trip for each tile that must leave its line.

    Tiles in their own row or column cannot pass each other there. All must step out
    but those of a longest increasing subsequence: two of three reversed tiles, not
    one for each of their three pairs.
    """

    lines: Any
    """Each row's, then each column's, first cell, stride, length and round trip."""
    lines_of: Any
    """Each cell's row and column, as numbers in `lines`."""
    order: Any
    """[line * cells + tile]: 1 << its position in the line, or 0 if it has none."""

    def change(self, before: Board, after: Board, tile: int, old: int, new: int) -> int:
        change = self.share(tile, new) - self.share(tile, old)
        left, entered = self.lines_of[old], self.lines_of[new]
        axis = int(left[0] == entered[0])
        # Only the tile's own line can gain or lose a conflict.
        line = pick(left, axis)
        if self.order[line * self.cells + tile] == 0:
            line = pick(entered, axis)
            if self.order[line * self.cells + tile] == 0:
                return change
        return change + self.detours(after, line) - self.detours(before, line)

    def detours(self, board: Board, line: int) -> int:
        """Price a line's conflicts by patience sorting, a bit for each pile's top."""
        first, stride, length, round_trip = self.lines[line]
        tops = leavers = 0
        for i in range(length):
            bit = self.order[
                line * self.cells + self.tile_at(board, first + i * stride)
            ]
            larger = tops & -bit
            tops ^= bit | larger & -larger
            leavers += larger != 0
        return leavers * round_trip  # type: ignore[no-any-return]

    def measure(self, board: Board) -> int:
        conflicts = sum(self.detours(board, line) for line in range(len(self.lines)))
        return DistanceSpace.measure(self, board) + conflicts
