"""What OpenStreetMap's tags mean to a car, a bicycle and a pedestrian."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

Tags: TypeAlias = Mapping[str, str]


class Access(IntEnum):
    """Who may pass, from the fewest to the most."""

    NO = 0
    DESTINATION = 1
    YES = 2


class Passage(NamedTuple):
    """One direction of a way."""

    access: Access
    speed: float
    """In km/h."""


def _each(words: str, value: float) -> dict[str, float]:
    return dict.fromkeys(words.split(), value)


_ACCESS = {
    word: access
    for access, words in {
        Access.YES: "yes designated official permissive public dismount discouraged",
        Access.DESTINATION: "destination customers",
        Access.NO: "no private permit restricted residents delivery agricultural "
        "forestry military emergency psv bus use_sidepath",
    }.items()
    for word in words.split()
}
_BOTH, _FORWARD, _BACKWARD = (True, True), (True, False), (False, True)
_ONEWAY = {
    **dict.fromkeys(["yes", "true", "1"], _FORWARD),
    **dict.fromkeys(["-1", "reverse"], _BACKWARD),
    **dict.fromkeys(["no", "false", "0", "alternating"], _BOTH),
    "reversible": (False, False),  # It depends on the time of day.
}
_CYCLEWAYS = "cycleway", "cycleway:left", "cycleway:right", "cycleway:both"
_WALKING, _FASTEST, _MILE = 5.0, 300, 1.609344
_UNITS = {"mph": _MILE, "knots": 1.852, **_each("km/h kmh kph", 1), "": 1}
_ZONES = {
    **_each("walk living_street", 7),
    **_each("bicycle_road", 30),
    **_each("urban", 50),
    **_each("ru:urban by:urban", 60),
    **_each("ch:rural li:rural nl:rural fr:rural dk:rural fi:rural no:rural", 80),
    **_each("rural", 90),
    **_each("de:rural at:rural trunk", 100),
    **_each("ru:motorway", 110),
    **_each("ch:motorway es:motorway be:motorway", 120),
    **_each("motorway none", 130),
    "nsl_restricted": 30 * _MILE,
    "nsl_single": 60 * _MILE,
    **_each("nsl_dual gb:motorway uk:motorway", 70 * _MILE),
}
_NUMBER = re.compile(r"(?:(\w\w):(?:zone:?)?)?(\d+(?:\.\d+)?) ?([a-z/]*)")


@dataclass(frozen=True, eq=False)
class Profile:
    """How one kind of traveller reads the map.

    Attributes:
        modes: The names that tags give it, the most specific first.
        speeds: Its speed in km/h on each kind of way that it may use by default.
        if_permitted: The same, for the kinds that need a tag such as `bicycle=yes`.
        barriers: Kinds of barrier that stop it; if `motor`, those that do not.
        motor: Whether it goes at the speed limit, rather than at most that fast.
    """

    modes: tuple[str, ...]
    speeds: Mapping[str, float]
    if_permitted: Mapping[str, float]
    barriers: list[str]
    motor: bool = False

    def passages(self, tags: Tags) -> tuple[Passage, Passage]:
        """Say how a way may be travelled forward, and how backward."""
        forward, backward = self._directions(tags)
        return (
            self._passage(tags, ":forward") if forward else Passage(Access.NO, 0),
            self._passage(tags, ":backward") if backward else Passage(Access.NO, 0),
        )

    def is_stopped_by(self, tags: Tags) -> bool:
        """Say whether a node with a `barrier` tag cannot be passed."""
        own = _access(tags, self.modes)
        if own is not None:
            return own is Access.NO
        if _access(tags, ["access"]) is Access.NO or tags.get("locked") == "yes":
            return True
        return (tags["barrier"] in self.barriers) != self.motor

    def restriction(self, tags: Tags) -> str:
        """Return a relation's kind, such as "no_u_turn", or "" if it does not bind."""
        excepted = {mode.strip() for mode in tags.get("except", "").split(";")}
        if not excepted.isdisjoint(self.modes):
            return ""
        own = [f"restriction:{mode}" for mode in self.modes]
        kinds = [*own, "restriction"] if "vehicle" in self.modes else own
        keys = [*own, "restriction"] if tags.get("type") in kinds else own
        kind = _first(tags, keys)
        return kind if kind.startswith(("no_", "only_")) else ""

    def _passage(self, tags: Tags, side: str) -> Passage:
        kind = "ferry" if tags.get("route") == "ferry" else tags.get("highway", "")
        speed = self.speeds.get(kind, 0)
        access = _access(tags, [key for m in self.modes for key in (m + side, m)])
        if access is not None:
            speed = speed or self.if_permitted.get(kind, 0)
        elif tags.get("motorroad") == "yes" and not self.motor:
            speed = 0
        else:  # `access=yes` opens no footway to cars.
            access = _access(tags, ["access" + side, "access"])
        if not speed:
            return Passage(Access.NO, 0)
        keys = "maxspeed" + side, "maxspeed", "maxspeed:type", "zone:maxspeed"
        if limit := speed_limit(_first(tags, keys)):
            speed = limit if self.motor else min(speed, limit)
        if tags.get(self.modes[0]) == "dismount":
            speed = min(speed, _WALKING)
        return Passage(Access.YES if access is None else access, speed)

    def _directions(self, tags: Tags) -> tuple[bool, bool]:
        own = _first(tags, [f"oneway:{mode}" for mode in self.modes])
        if own in _ONEWAY or "vehicle" not in self.modes:
            return _ONEWAY.get(own, _BOTH)
        circular = tags.get("junction") in ("roundabout", "circular")
        implied = circular or tags.get("highway") in ("motorway", "motorway_link")
        ways = _ONEWAY.get(tags.get("oneway", ""), _FORWARD if implied else _BOTH)
        if ways != _BOTH and "bicycle" in self.modes:
            against = "no", "-1" if ways == _FORWARD else "yes"
            for key in _CYCLEWAYS:
                opposite = tags.get(key, "").startswith("opposite")
                if opposite or tags.get(f"{key}:oneway") in against:
                    return _BOTH
        return ways


def speed_limit(text: str) -> float:
    """Return a `maxspeed` in km/h, the least of several, or 0 if it names none.

    >>> [round(speed_limit(text)) for text in ("30 mph", "DE:zone30", "AT:rural", "?")]
    [48, 30, 100, 0]
    """
    limits = []
    for part in text.lower().split(";"):
        part = part.strip()
        if number := _NUMBER.fullmatch(part):
            unit = number[3] or ("mph" if number[1] in ("gb", "uk", "us") else "")
            limits.append(float(number[2]) * _UNITS.get(unit, 0))
        else:
            limits.append(_ZONES.get(part) or _ZONES.get(part.partition(":")[2], 0))
    return min((limit for limit in limits if 1 <= limit <= _FASTEST), default=0)


def _first(tags: Tags, keys: Iterable[str]) -> str:
    for key in keys:
        if key in tags:
            return tags[key]
    return ""


def _access(tags: Tags, keys: Iterable[str]) -> Access | None:
    """Return what the first of `keys` with a known value allows."""
    for key in keys:
        if key in tags:
            words = map(str.strip, tags[key].split(";"))
            if known := [_ACCESS[word] for word in words if word in _ACCESS]:
                return max(known)
    return None


_STREETS = (
    "trunk trunk_link primary primary_link secondary secondary_link tertiary "
    "tertiary_link unclassified residential road service"
)
_WALLS = "wall fence hedge retaining_wall city_wall ditch debris"
_GATES = (
    "no gate lift_gate swing_gate sliding_gate bump_gate hampshire_gate entrance arch "
    "toll_booth border_control sally_port cattle_grid height_restrictor kerb"
)
_STILES = "stile turnstile full-height_turnstile kissing_gate"

PROFILES = {
    "car": Profile(
        modes=("motorcar", "motor_vehicle", "vehicle"),
        speeds={
            "motorway": 110,
            "trunk": 85,
            "primary": 65,
            "secondary": 55,
            **_each("motorway_link trunk_link", 50),
            **_each("tertiary primary_link secondary_link", 40),
            **_each("tertiary_link unclassified residential road", 30),
            "service": 15,
            "living_street": 10,
        },
        if_permitted=_each("track ferry", 15)
        | _each("pedestrian busway cycleway footway path", 10),
        barriers=_GATES.split(),
        motor=True,
    ),
    "bike": Profile(
        modes=("bicycle", "vehicle"),
        speeds=_each(f"{_STREETS} cycleway ferry", 15)
        | _each("living_street track path", 10),
        if_permitted=_each("motorway motorway_link busway", 15)
        | _each("pedestrian footway bridleway", 10)
        | _each("steps", 2),
        barriers=f"{_WALLS} {_STILES}".split(),
    ),
    "foot": Profile(
        modes=("foot",),
        speeds=_each(f"{_STREETS} living_street track path cycleway", _WALKING)
        | _each("pedestrian footway bridleway corridor platform elevator", _WALKING)
        | {"steps": 3, "ferry": 15},
        if_permitted=_each("motorway motorway_link busway", _WALKING),
        barriers=_WALLS.split(),
    ),
}
