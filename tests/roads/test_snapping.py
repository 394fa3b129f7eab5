import math

import numpy as np
import pandas as pd
import pytest

import estrella as es
from tests.roads.maps import write_osm
from tests.roads.referee import metres

A, B = (42.5, 1.501), (42.502, 1.504)


@pytest.mark.parametrize("prepared", [False, True])
def test_the_nearest_point_is_that_of_a_search_of_every_segment(tmp_path, prepared):
    rng = np.random.default_rng(1)
    steps = rng.normal(size=(300, 2)) * rng.choice([1e-4, 1e-3, 1e-2], (300, 1))
    line = np.round(steps.cumsum(axis=0) + np.array([60, 25]), 7)
    nodes = {i: (*point, {}) for i, point in enumerate(line, 1)}
    file = write_osm(tmp_path / "a.osm", nodes, {1: (nodes, {"highway": "primary"})})
    roads = es.RoadMap.read(file, snap_limit=math.inf)
    if prepared:
        roads.prepare()
    places = rng.uniform(line.min(axis=0), line.max(axis=0), (200, 2))
    for place, found in zip(places, roads.nearest(places)[0], strict=True):
        flat = (line - place) * (1, math.cos(math.radians(place[0])))
        a, ab = flat[:-1], np.diff(flat, axis=0)
        t = np.clip(-(a * ab).sum(axis=1) / (ab * ab).sum(axis=1), 0, 1)[:, None]
        best = np.linalg.norm(a + t * ab, axis=1).argmin()
        expected = line[best] + t[best] * (line[best + 1] - line[best])
        assert metres(found, expected) < 0.05


def test_the_middle_of_a_long_segment_beats_a_nearer_node(sketch):
    town = sketch("a" + " " * 19 + "b//          c", "abc")
    result = town.read().route((-0.0003, 0.01), town.at["a"])
    assert np.asarray(result.path) == pytest.approx(np.array([(0, 0.01), (0, 0)]))
    assert result.metres == pytest.approx(metres((0, 0.01), (0, 0)))


def test_an_island_counts_only_if_nothing_else_is_near(sketch):
    town = sketch("a    b/  cd", "ab", "cd")
    assert town.route("ca") == ".a"
    assert (
        town.spell(town.read(snap_limit=50).route(town.at["c"], town.at["d"])) == "cd"
    )


def test_what_lies_behind_a_barrier_is_an_island(sketch):
    town = sketch("a  m  b/   g/   c", "amb", "mgc", barriers=["g barrier=block"])
    assert town.route("ac") == "amg"


def test_both_ends_on_one_segment(sketch):
    west, east = (0.0001, 0.0002), (-0.0001, 0.0007)
    town = sketch("ab/dc", "ab oneway=yes", "bcda")
    roads = town.read(by="distance")
    along, against = roads.route(west, east), roads.route(east, west)
    assert [town.spell(along), town.spell(against)] == ["..", ".bcda."]
    side = metres(town.at["a"], town.at["b"])
    assert [along.cost, against.cost] == pytest.approx([side / 2, 3.5 * side])
    costs = roads.cost_matrix([west, east], [west, east])
    assert costs.ravel() == pytest.approx([0, along.cost, against.cost, 0])
    assert not sketch("ab", "ab oneway=yes").read().route(east, west)


def test_leaving_a_link_can_beat_staying_on_it(sketch):
    town = sketch("pq///ad/bc", "bapqdc", "bc")
    assert town.route("ad") == "abcd"


@pytest.mark.parametrize("place", [A, (42.5, 1.5), (42.502, 1.5)])
def test_a_route_to_its_own_start(village, place):
    result = village.route(place, place)
    assert (len(result.path), result.actions, result.streets) == (1, [], [])
    assert (result.cost, result.metres, result.optimal) == (0, 0, True)


@pytest.mark.parametrize(
    ("place", "message"),
    [
        (A[::-1], r"swapped: try \(42.5, 1.501\)"),
        ((0, 0), "over 2000 m .* latitudes 42.500 to 42.502 .* swapped"),
        ((151.2, -33.9), "swapped"),
        ((math.nan, 1), "missing a coordinate"),
        ("Andorra", "must be a .latitude, longitude."),
        ((1, 2, 3), "must be a .latitude, longitude."),
    ],
)
def test_a_bad_place(village, place, message):
    with pytest.raises(es.InputError, match=message):
        village.route(B, place)


def test_a_far_place_spoils_only_its_row_of_a_batch(village):
    with pytest.warns(UserWarning, match="starts, row 1 is .*swapped") as caught:
        results = village.route_many([A, A[::-1], B], np.array([B, B, A]))
    assert caught[0].filename == __file__
    assert [r.status for r in results] == ["solved", "no_solution", "solved"]
    with pytest.warns(UserWarning, match="goals, rows 0, 2 are"):
        costs = village.cost_matrix([A], [(0, 0), B, (math.nan, math.nan)])
    assert costs[0] == pytest.approx([math.inf, results[0].cost, math.inf])


@pytest.fixture
def clipped(sketch):
    """A block of streets, with a one-way exit to `z` and an entry from `w`."""
    streets = ["abcdef", "fghijkl", "ABCDEF", "FGHIJKL"]
    streets += [letter + letter.upper() for letter in "abcdefghijkl"]
    ramps = "axyz oneway=yes", "wvA oneway=yes"
    return sketch("xy  z/abcdefghijkl/ABCDEFGHIJKL/v   w", *streets, *ramps)


ON_EXIT, FURTHER_ON, ON_ENTRY = (0.0001, 0.0015), (0.0001, 0.0035), (-0.0031, 0.0025)


def test_a_stranded_place_moves_to_a_road_that_a_route_can_use(clipped, tmp_path):
    clipped.read().save(tmp_path / "saved")
    for roads in clipped.read(), es.RoadMap.read(tmp_path / "saved"):
        result = roads.route(ON_EXIT, ON_ENTRY)
        assert clipped.spell(result) == ".cC."
        assert result.path[0] == pytest.approx((-0.001, 0.0015))
        assert es.astar(roads.problem(ON_EXIT, ON_ENTRY)).path == result.path
        assert clipped.at["L"] in roads.distances(ON_EXIT)
    assert clipped.spell(roads.route(ON_ENTRY, ON_EXIT)) == ".vAaxy."


def test_stranded_places_stay_if_a_road_joins_them_or_they_are_nodes(clipped):
    roads = clipped.read()
    assert roads.route(ON_EXIT, FURTHER_ON).path[0] == pytest.approx((0, 0.0015))
    assert not roads.route(clipped.at["y"], clipped.at["a"])
    assert not clipped.read(snap_limit=50).route(ON_EXIT, clipped.at["a"])
    roads.update([(clipped.id("axyz"), math.inf)])
    assert not roads.route(ON_EXIT, FURTHER_ON)


def test_a_matrix_moves_stranded_places_as_routes_do(clipped):
    roads = clipped.read()
    places = np.random.default_rng(0).uniform((-0.004, -0.001), (0.001, 0.005), (25, 2))
    routes = [[roads.route(a, b).cost for b in places] for a in places]
    assert np.isfinite(routes).all()
    assert roads.cost_matrix(places, places) == pytest.approx(np.array(routes))


def test_no_segment_circles_the_globe(tmp_path):
    longitudes = 179.99, 179.999, -179.999, -179.99
    nodes = {i: (-16.8, lon, {}) for i, lon in enumerate(longitudes, 1)}
    file = write_osm(tmp_path / "a.osm", nodes, {1: (nodes, {"highway": "primary"})})
    with pytest.raises(es.InputError, match="from every road"):
        es.RoadMap.read(file).route((-16.8, 0), (-16.8, 179.99))


def test_nearest_takes_one_place(village):
    point, gap = village.nearest((42.499, 1.5))
    assert (point.tolist(), round(gap)) == ([42.5, 1.5], 111)


def test_a_data_frame_gives_its_places_by_name():
    roads = es.RoadMap.read("examples/village.osm")
    frame = pd.DataFrame([("a", *A[::-1]), ("b", *B[::-1])], None, ["id", "Lng", "Lat"])
    for places in frame, pd.Series([A, B]), pd.DataFrame([A, B]):
        assert (roads.cost_matrix(places, [A]) == roads.cost_matrix([A, B], [A])).all()
    frame.loc[1, "Lat"] = None
    with pytest.warns(UserWarning, match="row 1 is missing a coordinate"):
        assert roads.cost_matrix(frame, [A]).tolist() == [[0], [math.inf]]
