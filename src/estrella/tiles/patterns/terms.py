"""Fits the tables of a partition to a puzzle's goal and costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estrella.tiles.patterns.index import row_words
from estrella.tiles.patterns.lookup import Maximum, Sum
from estrella.tiles.patterns.partitions import Level, Partition, Pattern, canonical
from estrella.tiles.patterns.regions import neighbors
from estrella.tiles.rules import Rules

Ints = NDArray[np.int64]


def maximum(
    level: Level, rules: Rules, prices: Ints, starts: Mapping[Pattern, int]
) -> Sum | Maximum:
    """Return the heuristic of a level.

    Args:
        level: The partitions.
        rules: The puzzle's shape and goal.
        prices: Whole-number lower bounds on the costs, by move and tile.
        starts: Each table's first entry.
    """
    if len(level) == 1:
        return _sum(level[0], rules, prices, starts)
    halves = level[: len(level) // 2], level[len(level) // 2 :]
    return Maximum(*(maximum(half, rules, prices, starts) for half in halves))


def _sum(
    partition: Partition, rules: Rules, prices: Ints, starts: Mapping[Pattern, int]
) -> Sum:
    home, tiles = np.array(rules.home), np.arange(len(rules.goal))
    round_trips = np.minimum(prices[0] + prices[1], prices[2] + prices[3])
    owners, frames, patterns = np.zeros_like(tiles), [], []
    for number, part in enumerate(partition):
        pattern, frame = canonical(rules.shape, rules.home[0], part)
        members = [rules.goal[cell] for cell in part]
        owners[members] = number
        frames.append(frame)
        stride = 64 * row_words(len(part))
        patterns.append((starts[pattern], stride, round_trips[members].min()))
    trip = np.array(patterns)[owners, 2]
    spots = np.array(frames)[owners].T  # By cell and tile, like `moves` and `costs`.
    moves, costs = _direct(rules, np.ones_like(prices)), _direct(rules, prices)
    blanks, cells = tiles.repeat(4), neighbors(rules.shape).ravel()
    # If a tile nears its goal and yet the distance rises, a detour has been added.
    rises = costs[blanks] - costs[cells] + trip * (moves[blanks] < moves[cells])
    return Sum(
        zeros=(0,) * len(partition),
        patterns=_records("i8, i8, i8", *zip(*patterns, strict=True)),
        slides=_records("u1, u1, u2, i8", owners, spots[cells], spots[blanks], rises),
        spots=np.argsort(frames).ravel(),
        tiles=_records("u1, u1, u2, i8", owners, spots[home, tiles], moves, costs),
    )


def _direct(rules: Rules, prices: Ints) -> Ints:
    """Return the cost of a tile's straight way home, by cell and tile."""
    rows, columns = np.divmod(np.arange(len(rules.goal)), rules.shape[1])
    down, right = (line[rules.home] - line[:, None] for line in (rows, columns))
    # The tile goes down when the blank goes up.
    steps = np.array([down, -down, right, -right]).clip(min=0)
    costs: Ints = (steps * prices[:, None]).sum(axis=0)
    return costs


def _records(layout: str, *columns: Any) -> NDArray[np.void]:
    records = np.rec.fromarrays(np.broadcast_arrays(*columns), layout)
    return np.frombuffer(bytearray(records.tobytes()), layout)
