"""The rules of a sliding puzzle: its moves, their costs, and what can be solved."""

import functools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import getitem
from typing import Any

from estrella.core.costs import Cost, Step, checked_cost
from estrella.core.errors import InputError, brief
from estrella.engine.encoding import Route
from estrella.tiles.board import Shape, Tiles
from estrella.tiles.path import boards_along, slides

DIRECTIONS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
"""Where the blank goes, in rows and columns."""

UNDO = {"U": "D", "D": "U", "L": "R", "R": "L"}


@dataclass(frozen=True, eq=False)
class Rules:
    """All that defines a puzzle apart from its start. Get one from `rules_for`."""

    shape: Shape
    goal: Tiles
    direction_costs: Mapping[str, Cost]
    by_tile: bool
    """Whether a move costs the moved tile's number instead."""

    def __reduce__(self) -> Any:
        return rules_for, (self.shape, self.goal, self.costs)

    @property
    def costs(self) -> Mapping[str, Cost] | str:
        """The costs as a puzzle's `costs=` takes them."""
        return "tile" if self.by_tile else self.direction_costs

    @functools.cached_property
    def moves(self) -> list[dict[int, str]]:
        """For each cell of the blank: the cells it can go to, and the action."""
        rows, columns = self.shape
        return [
            {
                (row + down) * columns + column + right: action
                for action, (down, right) in DIRECTIONS.items()
                if 0 <= row + down < rows and 0 <= column + right < columns
            }
            for row in range(rows)
            for column in range(columns)
        ]

    @functools.cached_property
    def home(self) -> list[int]:
        """Each tile's cell in the goal."""
        return sorted(range(len(self.goal)), key=self.goal.__getitem__)

    def cost(self, action: str, tile: int) -> Cost:
        return tile if self.by_tile else self.direction_costs[action]

    def successors(self, state: Tiles) -> Iterator[Step]:
        blank = state.index(0)
        for cell, action in self.moves[blank].items():
            tiles = list(state)
            tiles[blank], tiles[cell] = state[cell], 0
            yield tuple(tiles), self.cost(action, state[cell]), action

    def replay(self, start: Tiles, cells: Sequence[int]) -> Route:
        """Return the route on which the blank visits `cells`, after its first."""
        steps = pairwise([start.index(0), *cells])
        actions = [self.moves[blank][cell] for blank, cell in steps]
        costs: Iterable[Cost]
        if self.by_tile:
            costs = map(getitem, slides(start, cells), cells)
        else:
            costs = map(self.direction_costs.__getitem__, actions)
        return Route(
            boards_along(start, cells), actions, [*accumulate(costs, initial=0)]
        )

    def is_solvable(self, tiles: Tiles) -> bool:
        """Say whether moves lead from `tiles` to the goal.

        A move swaps two cells and takes the blank one step, so the permutation's
        parity and the blank's distance change together. Nothing else is invariant,
        except in a single line, where tiles cannot pass each other at all.
        """
        if 1 in self.shape:
            return list(filter(None, tiles)) == list(filter(None, self.goal))
        targets, swaps = [self.home[tile] for tile in tiles], 0
        for cell in range(len(tiles)):
            while (target := targets[cell]) != cell:
                targets[cell], targets[target] = targets[target], target
                swaps += 1
        columns = self.shape[1]
        blanks = divmod(tiles.index(0), columns) + divmod(self.home[0], columns)
        return (swaps + sum(blanks)) % 2 == 0


def rules_for(shape: Shape, goal: Tiles, costs: Any = None) -> Rules:
    """Return the rules, shared by equal puzzles so that what they derive is too."""
    by_tile = isinstance(costs, str) and costs.casefold() == "tile"
    amounts = _direction_costs({} if by_tile or costs is None else costs)
    return _shared_rules(shape, goal, by_tile, *amounts)


@functools.lru_cache(maxsize=64, typed=True)
def _shared_rules(shape: Shape, goal: Tiles, by_tile: bool, *amounts: Cost) -> Rules:
    return Rules(shape, goal, dict(zip(DIRECTIONS, amounts, strict=True)), by_tile)


def _direction_costs(costs: Any) -> Iterable[Cost]:
    if not isinstance(costs, Mapping):
        raise InputError(
            f'costs must be "tile" or like {{"U": 1, "D": 2}}, not {brief(costs)}.'
        )
    amounts: dict[str, Cost] = dict.fromkeys(DIRECTIONS, 1)
    for name, amount in costs.items():
        action = str(name).upper()
        if action not in DIRECTIONS:
            raise InputError(f"costs names {brief(name)}; the moves are U, D, L and R.")
        amounts[action] = checked_cost(amount, f"The cost of {action}")
        if amount == math.inf:
            raise InputError(f"The cost of {action} must be finite.")
    return amounts.values()
