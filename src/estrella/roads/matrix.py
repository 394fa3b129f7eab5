"""The cost from each of some spots to each of others."""

import math

import numpy as np

from estrella.graph.arrays import Array
from estrella.roads.fringe import NO_WAY_IN, NO_WAY_OUT
from estrella.roads.layout import Spot, ends
from estrella.roads.parts import Parts
from estrella.roads.places import Snapper


def cost_matrix(
    parts: Parts,
    snapper: Snapper,
    starts: list[Spot | None],
    goals: list[Spot | None],
    workers: int,
) -> Array:
    """Return the costs that routes have; infinity where a place has no spot."""
    sources, targets = list(filter(None, starts)), list(filter(None, goals))
    all_sources, rows = _with_moved(snapper, sources, NO_WAY_OUT)
    all_targets, columns = _with_moved(snapper, targets, NO_WAY_IN)
    costs = _between(parts, all_sources, all_targets, workers)
    if costs.shape != (len(sources), len(targets)):
        unmoved, moved = costs[: len(rows), : len(columns)], costs[rows][:, columns]
        costs = np.where(snapper.joined(sources, targets), unmoved, moved)
    matrix = np.full((len(starts), len(goals)), math.inf)
    known = ([i for i, spot in enumerate(spots) if spot] for spots in (starts, goals))
    matrix[np.ix_(*known)] = costs
    return matrix


def _with_moved(
    snapper: Snapper, spots: list[Spot], flaw: int
) -> tuple[list[Spot], Array]:
    """Append the spots that stranded ones move to; say where each spot's then is."""
    extended, where = list(spots), np.arange(len(spots))
    for i, spot in enumerate(spots):
        if (moved := snapper.moved(spot, flaw)) is not spot:
            where[i] = len(extended)
            extended.append(moved)
    return extended, where


def _between(
    parts: Parts, starts: list[Spot], goals: list[Spot], workers: int
) -> Array:
    layout = parts.layout
    costs = parts.network.matrix(
        [ends(layout.departures(spot)) for spot in starts],
        [ends(layout.arrivals([spot])) for spot in goals],
        workers,
    )
    for row, column, cost in layout.direct_pairs(starts, goals):
        costs[row, column] = min(costs[row, column], cost)
    return costs
