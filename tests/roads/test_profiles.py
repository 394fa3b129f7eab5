"""Each tag, on a street from a to b that has a detour through c and d."""

import pytest

from estrella.roads.profiles import speed_limit
from tests.roads.referee import metres

BLOCK = "amb/c d"


def directions(town, profile):
    """Return ">" if the street is taken from a to b, and "<" if from b to a."""
    forward, backward = town.route("ab", profile), town.route("ba", profile)
    assert forward in ("amb", "acdb")
    assert backward in ("bma", "bdca")
    return ">" * (forward == "amb") + "<" * (backward == "bma")


@pytest.mark.parametrize(
    ("tags", "car", "bike", "foot"),
    [
        ("", "><", "><", "><"),
        ("oneway=yes", ">", ">", "><"),
        ("oneway=1", ">", ">", "><"),
        ("oneway=-1", "<", "<", "><"),
        ("oneway=reversible", "", "", "><"),
        ("oneway=alternating", "><", "><", "><"),
        ("junction=roundabout", ">", ">", "><"),
        ("junction=roundabout oneway=no", "><", "><", "><"),
        ("highway=motorway", ">", "", ""),
        ("highway=motorway_link oneway=no", "><", "", ""),
        ("oneway=yes oneway:bicycle=no", ">", "><", "><"),
        ("oneway=yes cycleway=opposite_lane", ">", "><", "><"),
        ("oneway=yes cycleway:left:oneway=-1", ">", "><", "><"),
        ("oneway=yes cycleway=lane", ">", ">", "><"),
        ("oneway:bicycle=yes", "><", ">", "><"),
        ("oneway:motor_vehicle=yes", ">", "><", "><"),
        ("oneway:foot=-1", "><", "><", "<"),
        ("motor_vehicle:backward=no", ">", "><", "><"),
        ("access=private", "", "", ""),
        ("access=no foot=yes", "", "", "><"),
        ("vehicle=no bicycle=designated", "", "><", "><"),
        ("access=no motor_vehicle=no motorcar=yes", "><", "", ""),
        ("motor_vehicle=agricultural;forestry", "", "><", "><"),
        ("motor_vehicle=nonsense access=private", "", "", ""),
        ("bicycle=use_sidepath", "><", "", "><"),
        ("highway=trunk motorroad=yes", "><", "", ""),
        ("highway=footway access=yes", "", "", "><"),
        ("highway=footway bicycle=yes", "", "><", "><"),
        ("highway=track", "", "><", "><"),
        ("highway=track motorcar=yes", "><", "><", "><"),
        ("highway=construction motorcar=yes foot=yes", "", "", ""),
        ("highway= route=ferry", "", "><", "><"),
    ],
)
def test_who_may_take_a_way(sketch, tags, car, bike, foot):
    town = sketch("amb///c d", f"amb {tags}", "acdb")
    assert [directions(town, p) for p in ("car", "bike", "foot")] == [car, bike, foot]


@pytest.mark.parametrize(
    ("tags", "passing"),
    [
        ("barrier=gate", ["car", "bike", "foot"]),
        ("barrier=bollard", ["bike", "foot"]),
        ("barrier=bollard access=yes", ["bike", "foot"]),
        ("barrier=bollard motor_vehicle=yes", ["car", "bike", "foot"]),
        ("barrier=stile", ["foot"]),
        ("barrier=gate access=private foot=yes", ["foot"]),
        ("barrier=gate locked=yes", []),
        ("barrier=wall", []),
        ("highway=crossing bicycle=no", ["car", "bike", "foot"]),
    ],
)
def test_who_may_pass_a_node(sketch, tags, passing):
    town = sketch(BLOCK, "amb", "acdb", barriers=[f"m {tags}"])
    assert [p for p in ("car", "bike", "foot") if directions(town, p)] == passing
    assert [town.route(ends) for ends in ("am", "bm", "mb")] == ["am", "bm", "mb"]


@pytest.mark.parametrize(
    ("profile", "tags", "forward", "backward"),
    [
        ("car", "", 30, 30),
        ("car", "maxspeed=70", 70, 70),
        ("car", "maxspeed='50 km/h'", 50, 50),
        ("car", "maxspeed='25 mph'", 40.2336, 40.2336),
        ("car", "maxspeed='10 knots'", 18.52, 18.52),
        ("car", "maxspeed=DE:rural", 100, 100),
        ("car", "maxspeed=IT:urban", 50, 50),
        ("car", "zone:maxspeed=DE:20", 20, 20),
        ("car", "maxspeed=GB:zone20", 32.18688, 32.18688),
        ("car", "maxspeed=none", 130, 130),
        ("car", "maxspeed=80;60", 60, 60),
        ("car", "maxspeed=signals", 30, 30),
        ("car", "maxspeed=0", 30, 30),
        ("car", "maxspeed=60 maxspeed:forward=80", 80, 60),
        ("car", "maxspeed:backward=20", 30, 20),
        ("bike", "maxspeed=70", 15, 15),
        ("bike", "maxspeed=10", 10, 10),
        ("bike", "bicycle=dismount", 5, 5),
        ("foot", "maxspeed=70", 5, 5),
    ],
)
def test_speed(sketch, profile, tags, forward, backward):
    town = sketch("ab", f"ab {tags}")
    a, b = town.at.values()
    costs = town.read(profile).cost_matrix([a, b], [a, b])
    speeds = 3.6 * metres(a, b) / costs[(0, 1), (1, 0)]
    assert speeds == pytest.approx([forward, backward])


def test_a_destination_road_only_begins_or_ends_a_route(sketch):
    ways = "xa", "by", "amb access=destination", "acdb", "mn"
    town = sketch("xamby/  n/ c d", *ways)
    routes = [town.route(ends) for ends in ("xy", "xm", "my", "xn", "ny")]
    assert routes == ["xacdby", "xam", "mby", "xamn", "nmby"]


@pytest.mark.parametrize("text", ["9" * 20, "5000", "0.0000001"])
def test_an_absurd_speed_limit_is_ignored(text):
    assert speed_limit(text) == 0
