"""Turn restrictions, by example and against the referee."""

import math
import random

import numpy as np
import pytest

import estrella as es
from tests.roads.maps import random_town
from tests.roads.referee import Referee

# A crossroads at x. The way round by p and q is the only other way to n.
CROSS = (
    " n  q/wxe p/ s",
    "wx",
    "xn oneway=yes",
    "xe",
    "sx oneway=yes",
    "epqn oneway=yes",
)
DIRECT, ROUND = "wxn", "wxepqn"

# Two carriageways, joined by b-m-e and, further on, by c-f.
DUAL = "ab c/ m/de f", "ab oneway=yes", "bcfe oneway=yes", "ed oneway=yes"


@pytest.mark.parametrize(
    ("relation", "car", "bike"),
    [
        ("wx x xn restriction=no_left_turn", ROUND, ROUND),
        ("wx x xe restriction=only_straight_on", ROUND, ROUND),
        ("wx x xn restriction=only_left_turn", DIRECT, DIRECT),
        ("sx x xn restriction=no_straight_on", DIRECT, DIRECT),
        ("wx x xn restriction=no_left_turn except='psv; bicycle'", ROUND, DIRECT),
        ("wx x xn restriction=no_left_turn except=motorcar", DIRECT, ROUND),
        ("wx x xn restriction:motorcar=no_left_turn", ROUND, DIRECT),
        ("wx x xn restriction:bicycle=no_left_turn", DIRECT, ROUND),
        ("wx x xn restriction:hgv=no_left_turn", DIRECT, DIRECT),
        ("wx x xn restriction=no_left_turn type=restriction:hgv", DIRECT, DIRECT),
        ("wx x xn restriction=no_left_turn type=restriction:motorcar", ROUND, DIRECT),
        (
            "wx x xn restriction=no_left_turn restriction:bicycle=give_way",
            ROUND,
            DIRECT,
        ),
        ("wx x wx restriction=no_u_turn", DIRECT, DIRECT),
        # Malformed, or clipped.
        ("wx xn restriction=no_left_turn", DIRECT, DIRECT),
        ("wx e xn restriction=no_left_turn", DIRECT, DIRECT),
        ("wx x epqn restriction=only_straight_on", DIRECT, DIRECT),
        ("zz x xe restriction=only_straight_on", DIRECT, DIRECT),
        ("wx z xe restriction=only_straight_on", DIRECT, DIRECT),
        ("wx zz xe restriction=only_straight_on", DIRECT, DIRECT),
        ("wx x zz restriction=no_left_turn", DIRECT, DIRECT),
        ("wx x zz restriction=only_right_turn", "", ""),
    ],
)
def test_through_a_node(sketch, relation, car, bike):
    town = sketch(*CROSS[:-1], "epqn", relations=[relation])
    assert [town.route("wn", p) for p in ("car", "bike", "foot")] == [car, bike, DIRECT]


def test_no_u_turn_in_mid_street_dodges_a_restriction(sketch):
    ways = "wx", "xn", "xe", "ef", "fg"
    town = sketch(" n/wxefg", *ways, relations=["wx x xn restriction=no_left_turn"])
    assert town.route("wn") == "wxefgfexn"  # It turns round where the street ends.
    assert town.route("xn") == "xn"


@pytest.mark.parametrize("via", [["bme"], ["emb"], ["bm", "me"], ["me", "bm"]])
def test_through_ways(sketch, via):
    relation = f"ab {' '.join(via)} ed restriction=no_u_turn"
    town = sketch(*DUAL, *via, relations=[relation])
    routes = [town.route(ends) for ends in ("ad", "ae", "bd", "md")]
    assert routes == ["abcfed", "abme", "bmed", "med"]


def test_only_through_a_way_binds_from_its_start(sketch):
    town = sketch(*DUAL, "bme", relations=["ab bme ed restriction=only_u_turn"])
    assert [town.route(ends) for ends in ("ad", "am", "bc")] == ["abmed", "abm", "bc"]
    assert town.route("ac") == ""


def test_overlapping_restrictions(sketch):
    ways = [f"{way} oneway=yes" for way in ("ab", "bc", "cd", "de", "cx", "dy")]
    relations = [
        "ab bc cd de restriction=no_straight_on",
        "bc cd dy restriction=no_right_turn",
    ]
    town = sketch("abcde/  xy", *ways, relations=relations)
    routes = [town.route(ends) for ends in ("ae", "ay", "ax", "be", "by", "cy")]
    assert routes == ["", "", "abcx", "bcde", "", "cdy"]


def test_no_u_turn_on_one_way_does_not_forbid_going_on(sketch):
    town = sketch("axb", "axb", relations=["axb x axb restriction=no_u_turn"])
    assert town.route("ab") == "axb"


def test_a_restriction_binds_from_and_to_mid_street(sketch):
    town = sketch(*CROSS, relations=["wx x xe restriction=no_straight_on"])
    assert not town.read().route((-0.001, 0.0005), (-0.001, 0.0015))
    assert town.read().route((-0.0015, 0.001), (-0.001, 0.0015))


def test_the_referee_notices_a_broken_rule(sketch):
    town = sketch(*CROSS, relations=["wx x xn restriction=no_left_turn"])
    allows = Referee(town.file).allows
    paths = ROUND, "sxn", DIRECT, "nx", "wxexn", "wn"
    verdicts = [allows([town.at[letter] for letter in path]) for path in paths]
    assert verdicts == [True, True, False, False, False, False]


@pytest.mark.parametrize("seed", range(12))
def test_random_towns_against_the_referee(tmp_path, seed):
    file, rng = random_town(tmp_path / "town.osm", seed), random.Random(seed)
    profile = ("car", "bike", "car", "foot", "car")[seed % 5]
    roads, referee = (
        es.RoadMap.read(file, profile, by="distance"),
        Referee(file, profile),
    )
    if seed % 3:
        roads.prepare()
    nodes, factors = referee.usable_nodes(roads), {}
    for _ in range(2):
        starts = rng.sample(nodes, 4)
        assert sum(referee.judge(roads, start, nodes, factors) for start in starts) > 4
        ways = rng.sample(sorted(referee.ways), 6)
        factors |= {way: rng.choice([0.3, 4, math.inf]) for way in ways}
        roads.update(factors.items())


@pytest.mark.parametrize("seed", range(4))
def test_matrices_and_distances_against_the_referee(tmp_path, seed):
    file = random_town(tmp_path / "town.osm", seed, side=4)
    roads, referee = es.RoadMap.read(file, by="distance"), Referee(file)
    if seed % 2:
        roads.prepare()
    nodes = referee.usable_nodes(roads)
    places = [referee.place[node] for node in nodes]
    rows = map(referee.distances, nodes)
    expected = np.array([[row.get(node, math.inf) for node in nodes] for row in rows])
    forward = [roads.distances(place) for place in places]
    backward = [roads.distances(goal=place) for place in places]
    for costs in (
        roads.cost_matrix(places, places),
        [[row.get(goal, math.inf) for goal in places] for row in forward],
        [[column.get(start, math.inf) for column in backward] for start in places],
    ):
        np.testing.assert_allclose(costs, expected, atol=1e-4)
