"""Following a field of distances down to its goal."""

from collections import deque
from collections.abc import Callable, Iterator
from math import inf
from typing import Any, TypeAlias

from estrella.graph.arrays import Array
from estrella.grid.terrain import Cell

_Steps: TypeAlias = Callable[[Cell], Any]
_ROUNDING = 1 + 1e-15


def descend(field: Array, cell: Cell, steps: _Steps) -> Iterator[Cell]:
    """Yield the cells after `cell`, until no way leads lower."""
    while way := _cheapest_way(field, cell, steps) or _any_way(field, cell, steps):
        yield from way
        cell = way[-1]


def _cheapest_way(field: Array, start: Cell, steps: _Steps) -> list[Cell]:
    """Return the cells as far as a lower one, by steps that the field accounts for.

    That is one step, unless some cost too little to show beside a huge distance.
    """
    level = field[start]
    parents, frontier = {start: start}, deque([start] if level < inf else [])
    while frontier:
        cell = frontier.popleft()
        for total, to in sorted((cost + field[to], to) for to, cost in steps(cell)):
            if total > level * _ROUNDING or field[to] > level or to in parents:
                continue
            parents[to] = cell
            frontier.append(to)
            if field[to] < level:
                way = [to]
                while parents[way[-1]] != start:
                    way.append(parents[way[-1]])
                return way[::-1]
    return []


def _any_way(field: Array, cell: Cell, steps: _Steps) -> list[Cell]:
    """Return the best step down, if any, in a field that is out of date."""
    down = [(c + field[to], to) for to, c in steps(cell) if field[to] < field[cell]]
    return [min(down)[1]] if down else []
