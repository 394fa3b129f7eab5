"""A road map's arrays, and the way between points on roads and nodes of its graph."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from estrella.graph.arrays import Array
from estrella.roads.links import Links
from estrella.roads.states import States

Point: TypeAlias = tuple[float, float]

NO_ARC = -1


class Spot(NamedTuple):
    """A point on a link."""

    point: Point
    link: int
    row: float
    """Among the links' points; a fraction lies between two of them."""
    along: float
    """The metres from the start of the link."""
    junction: int | None
    place: Point | None
    """What the caller gave, which was moved to here."""


class Ramp(NamedTuple):
    """The part of an arc between a spot and a state, or between two spots."""

    cost: float
    arc: int
    spot: Spot


Ramps: TypeAlias = dict[int, Ramp]
"""The cheapest ramp to or from each of some states."""


@dataclass
class Layout:
    """The links, the graph of states over them, and what they now cost.

    Attributes:
        rate: For each arc, the cost of a metre; infinity if it is closed.
        factor: For each link, what `update` has multiplied its rates by.
    """

    links: Links
    states: States
    names: list[str]
    by: str
    rate: Array
    factor: Array

    def spot(
        self, link: int, row: int, fraction: float, place: Point | None = None
    ) -> Spot:
        """Return the spot that lies `fraction` of the way from one row to the next."""
        links, junction = self.links, None
        if fraction == 1:
            row, fraction = row + 1, 0.0
        (lat, lon), along = links.points[row].tolist(), links.along.item(row)
        if fraction:
            lat += fraction * (links.points.item(row + 1, 0) - lat)
            lon += fraction * (links.points.item(row + 1, 1) - lon)
            along += fraction * (links.along.item(row + 1) - along)
        elif row == links.first.item(link):
            junction = links.tail.item(2 * link)
        elif row == links.first.item(link + 1) - 1:
            junction = links.tail.item(2 * link + 1)
        return Spot((lat, lon), link, row + fraction, along, junction, place)

    def departures(self, spot: Spot) -> Ramps:
        """Return the states at which a route from `spot` may join the graph."""
        if spot.junction is not None:
            return {self.states.start.item(spot.junction): Ramp(0.0, NO_ARC, spot)}
        ramps: Ramps = {}
        length = self.links.length(spot.link)
        for arc, metres in enumerate([length - spot.along, spot.along], 2 * spot.link):
            ramp = Ramp(self.rate.item(arc) * metres, arc, spot)
            _offer(ramps, self.states.after.item(arc), ramp)
        return ramps

    def arrivals(self, spots: Sequence[Spot]) -> Ramps:
        """Return the states at which a route to one of `spots` may leave the graph."""
        ramps: Ramps = {}
        states = self.states
        for spot in spots:
            if spot.junction is not None:
                for state in states.at_junction(spot.junction):
                    ramps[state] = Ramp(0.0, NO_ARC, spot)
                continue
            rest = self.links.length(spot.link) - spot.along
            for arc, metres in enumerate([spot.along, rest], 2 * spot.link):
                ramp = Ramp(self.rate.item(arc) * metres, arc, spot)
                for state in states.before(arc):
                    _offer(ramps, state, ramp)
        return ramps

    def direct(self, start: Spot, goal: Spot) -> Ramp | None:
        """Return the way from `start` to `goal` that meets no junction, if any does."""
        if start.link != goal.link or (start.junction, goal.junction) != (None, None):
            return None
        if start.row == goal.row:
            return Ramp(0.0, NO_ARC, goal)
        arc = 2 * start.link + (goal.row < start.row)
        cost = self.rate.item(arc) * abs(goal.along - start.along)
        return Ramp(cost, arc, goal) if cost < math.inf else None

    def direct_pairs(
        self, starts: Sequence[Spot], goals: Sequence[Spot]
    ) -> Iterator[tuple[int, int, float]]:
        """Yield the row, column and cost of each pair that has a `direct` way."""
        on_link = defaultdict(list)
        for column, goal in enumerate(goals):
            on_link[goal.link].append(column)
        for row, start in enumerate(starts):
            for column in on_link[start.link]:
                if ramp := self.direct(start, goals[column]):
                    yield row, column, ramp.cost

    def reprice(self, links: Array, factors: Array) -> tuple[Array, Array]:
        """Set the factors of some links; return their edges, and what those cost."""
        self.factor[links] = factors
        arcs = (2 * links[:, None] + (0, 1)).ravel()
        rate = self.factor[arcs >> 1] * (self.by == "distance" or self.links.pace[arcs])
        self.rate[arcs] = np.where(self.links.access[arcs], rate, math.inf)
        edges = self.states.edges_of(arcs)
        arcs = self.states.arc[edges]
        return edges, _priced(self.rate[arcs], self.links.lengths(arcs >> 1))

    def spread(self, costs: Array, spot: Spot, backward: bool) -> Array:
        """Turn the costs of states from `spot`, or to it, into those of every point."""
        links, states = self.links, self.states
        if backward:
            at_arc, at_junction = costs[states.after], costs[states.start]
        else:
            at_arc = _least(len(links.tail), states.arc, costs[states.tail])
            at_junction = _least(len(states.start), states.junction, costs)
        link = links.of_points()
        metres = np.column_stack([links.along, links.lengths(link) - links.along])
        metres = metres[:, ::-1] if backward else metres
        priced = _priced(self.rate.reshape(-1, 2)[link], metres)
        totals = (at_arc.reshape(-1, 2)[link] + priced).min(axis=1)
        for row in range(*links.first[spot.link : spot.link + 2]):
            other = self.spot(spot.link, row, 0)
            if ramp := self.direct(*((other, spot) if backward else (spot, other))):
                totals[row] = min(totals[row], ramp.cost)
        totals[links.tail_row] = at_junction[links.tail]
        return totals


def ends(ramps: Ramps) -> list[tuple[int, float]]:
    """Return ramps as a network takes them."""
    return [(state, ramp.cost) for state, ramp in ramps.items()]


def _offer(ramps: Ramps, state: int, ramp: Ramp) -> None:
    if ramp.cost < (ramps[state].cost if state in ramps else math.inf):
        ramps[state] = ramp


def _priced(rates: Array, metres: Array) -> Array:
    """Multiply, keeping closed even an arc of no length."""
    closed = np.full(rates.shape, math.inf)
    return np.multiply(rates, metres, out=closed, where=rates < math.inf)


def _least(size: int, keys: Array, values: Array) -> Array:
    least = np.full(size, math.inf)
    np.minimum.at(least, keys, values)
    return least
