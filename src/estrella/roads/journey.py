"""A route between spots: as a problem for any algorithm, and as a result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.problem import Heuristic
from estrella.core.result import Result
from estrella.core.views import Map
from estrella.graph.arrays import Array
from estrella.graph.network import Network
from estrella.graph.path import Path
from estrella.graph.problem import NetworkProblem
from estrella.roads.layout import NO_ARC, Layout, Spot, ends
from estrella.roads.links import runs
from estrella.roads.view import road_view


class Journey:
    """Where a route may join the graph and leave it, at the costs of the moment."""

    def __init__(self, layout: Layout, start: Spot, goals: Sequence[Spot]) -> None:
        self.layout, self.start = layout, start
        self.departures = layout.departures(start)
        self.arrivals = layout.arrivals(goals)
        ways = [ramp for goal in goals if (ramp := layout.direct(start, goal))]
        self.direct = min(ways) if ways else None

    def result(self, found: Result, states: Array) -> "RoadResult":
        """Put `found`, whose path passes `states`, in terms of the roads."""
        result = RoadResult(*[getattr(found, name) for name in _FIELDS])
        if found:
            trip = result.trip = Trip(self, states)
            path: Any = Path(states, lambda _: trip.points)
            actions: Any = Path(states, lambda _: np.full(len(trip.points) - 1, None))
            result.path, result.actions = path, actions
        return result


@dataclass
class Trip:
    """A route that was found. Its details are worked out when they are wanted."""

    journey: Journey
    states: Array

    @cached_property
    def legs(self) -> tuple[Array, Spot]:
        """The arcs, of which the first and last may be taken in part, and the goal."""
        journey, states = self.journey, self.states
        first, last = NO_ARC, journey.direct
        if len(states):
            first = journey.departures[states.item(0)].arc
            last = journey.arrivals[states.item(-1)]
        assert last
        between = journey.layout.states.arcs_along(states)
        arcs = np.concatenate([[first], between, [last.arc]])
        return arcs[arcs != NO_ARC], last.spot

    @cached_property
    def points(self) -> Array:
        """Rows of latitude and longitude."""
        (arcs, goal), start = self.legs, self.journey.start
        if len(arcs) == 0:
            return np.array([start.point])
        # Negated on an arc against its way, rows count upward on every leg.
        links, sign = self.journey.layout.links, 1 - 2 * (arcs & 1)
        begins, stops = sign * links.tail_row[arcs], sign * links.tail_row[arcs ^ 1]
        if start.junction is None:
            begins[0] = math.floor(sign.item(0) * start.row)
        if goal.junction is None:
            stops[-1] = math.ceil(sign.item(-1) * goal.row)
        begins[1:] += 1
        points = links.points.take(np.abs(runs(begins, stops + 1)[0]), axis=0)
        points[0], points[-1] = start.point, goal.point
        return points

    @cached_property
    def metres(self) -> Array:
        """The length of each leg."""
        (arcs, goal), links = self.legs, self.journey.layout.links
        begins, stops = (links.along[links.tail_row[a]] for a in (arcs, arcs ^ 1))
        if self.journey.start.junction is None:
            begins[:1] = self.journey.start.along
        if goal.junction is None:
            stops[-1:] = goal.along
        return np.abs(stops - begins)


class RoadResult(Result):
    """A result whose path is of (lat, lon), with its time, length and streets."""

    trip: Trip | None = None

    @cached_property
    def seconds(self) -> float:
        """The time that the route takes, or `math.inf` if there is none."""
        if self.trip is None or self.trip.journey.layout.by == "time":
            return float(self.cost)
        pace = self.trip.journey.layout.links.pace
        return float(self.trip.metres @ pace[self.trip.legs[0]])

    @cached_property
    def metres(self) -> float:
        """The length of the route, or `math.inf` if there is none."""
        return math.inf if self.trip is None else float(self.trip.metres.sum())

    @cached_property
    def streets(self) -> list[str]:
        """The names of the streets in turn; a road with none goes by its number."""
        if self.trip is None:
            return []
        layout, streets = self.trip.journey.layout, [""]
        for number in layout.links.name[self.trip.legs[0] >> 1].tolist():
            if layout.names[number] not in ("", streets[-1]):
                streets.append(layout.names[number])
        return streets[1:]

    def __getstate__(self) -> Any:
        facts = {
            "seconds": self.seconds,
            "metres": self.metres,
            "streets": self.streets,
        }
        return facts, {name: getattr(self, name) for name in _FIELDS}  # Not the map.


_FIELDS = tuple(Result.__dataclass_fields__)


class Position(tuple[float, float]):
    """A (lat, lon) that is a state. Two differ if different turns may follow them."""

    number: int

    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Position):
            return self.number == other.number
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class RoadProblem(NetworkProblem):
    """Its states are the start, the junctions and the goal."""

    def __init__(
        self,
        network: Network,
        layout: Layout,
        start: Spot,
        goals: Sequence[Spot] | None,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
    ) -> None:
        self.network, self._layout = network, layout
        self._guide = heuristic, admissible
        self._spots, self._has_goal = [start, *(goals or [])], goals is not None
        self.reprice()

    def reprice(self) -> None:
        """Pose the problem at the map's present costs."""
        self._journey = journey = Journey(self._layout, self._spots[0], self._spots[1:])
        super().__init__(
            self.network,
            ends(journey.departures),
            ends(journey.arrivals) if self._has_goal else None,
            journey.direct.cost if journey.direct else math.inf,
            *self._guide,
        )

    def state(self, number: int) -> Position:
        layout, beyond = self._layout, number - self.network.size
        if beyond >= 0:
            state = Position(self._spots[-beyond].point)
        else:
            state = Position(
                layout.links.places[layout.states.junction[number]].tolist()
            )
        state.number = number
        return state

    def number(self, state: Any) -> int:
        if not isinstance(state, Position):
            raise InputError(f"{brief(state)} is not a state that this problem gave.")
        return state.number

    def label(self, state: Position) -> str:
        return str(tuple(round(degrees, 7) for degrees in state))

    def view(self, states: Sequence[Position]) -> Map:
        return road_view(self._layout.links, states)

    def finish(self, result: Result) -> Result:
        if isinstance(result, RoadResult):
            return result
        path: Any = super().finish(result).path
        return self._journey.result(result, path.numbers[1:-1])
