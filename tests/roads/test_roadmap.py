import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import estrella as es
from tests.roads.referee import metres

A, B, C = (42.5, 1.501), (42.502, 1.504), (42.5015, 1.5)
HIGH_STREET, MILL_LANE = 11, 12


@pytest.fixture(params=[False, True], ids=["unprepared", "prepared"])
def roads(village, request):
    if request.param:
        village.prepare()
    return village


def test_a_result(roads):
    result = roads.route(A, B)
    assert result.path == [A, (42.5, 1.502), (42.5, 1.504), B]
    assert np.asarray(result.path) is np.asarray(result.path)
    assert result.actions == [None] * 3
    high, mill = metres(A, (42.5, 1.504)), metres((42.5, 1.504), B)
    assert result.cost == result.seconds == pytest.approx(3.6 * (high / 50 + mill / 30))
    assert result.metres == pytest.approx(high + mill)
    assert (result.streets, result.optimal) == (["High Street", "Mill Lane"], True)


def test_time_and_distance_choose_differently(sketch):
    town = sketch("ab/cd", "ab maxspeed=10 name=Slow", "acdb maxspeed=90 ref=N1")
    ends, side = (town.at["a"], town.at["b"]), metres(town.at["a"], town.at["b"])
    assert town.read().route(*ends).streets == ["N1"]
    short = town.read(by="distance").route(*ends)
    assert short.streets == ["Slow"]
    assert [short.cost, short.seconds] == pytest.approx([side, side * 0.36])


@pytest.mark.parametrize(
    "search", [es.solve, es.astar, es.uniform_cost, es.idastar, es.smastar]
)
@pytest.mark.parametrize("goal", [B, C, (42.5, 1.503)])
def test_every_algorithm_gives_the_route(roads, search, goal):
    result, expected = search(roads.problem(A, goal)), roads.route(A, goal)
    assert (result.path, result.streets) == (expected.path, expected.streets)
    assert result.cost == pytest.approx(expected.cost)
    assert result.optimal
    assert not result.assumes_admissible


def test_a_heuristic_is_given_points(roads):
    problem = roads.problem(A, B, heuristic=lambda point: metres(point, B) / 40)
    assert (problem.start, problem.is_goal(B), problem.is_goal(A)) == (A, True, False)
    result = es.astar(problem)
    assert result.path == roads.route(A, B).path
    assert result.assumes_admissible


def test_the_nearest_of_several_goals(roads):
    assert roads.route(A, goals=[B, C]).path == roads.route(A, C).path
    assert roads.route(A, goals=[B, (42.5, 1.502), C]).path == [A, (42.5, 1.502)]
    assert not roads.route(A, goals=[])


def test_limits(roads):
    assert roads.route(A, B, max_cost=45)
    result = roads.route(A, B, max_cost=44)
    assert (result.status, result.path, result.streets) == ("no_solution", [], [])
    assert result.seconds == result.metres == math.inf
    assert roads.route(A, B, max_expansions=1).status == "stopped"
    assert max(roads.distances(A, max_cost=20).values()) <= 20


def test_update_and_undo(roads):
    before, posed = roads.route(A, B), roads.problem(A, B)
    undo = roads.update([(MILL_LANE, math.inf), (HIGH_STREET, 2)])
    after = roads.route(A, B)
    assert after.streets == ["High Street", "Church Road"]
    assert after.cost == pytest.approx(es.astar(posed).cost)
    assert after.cost == pytest.approx(roads.cost_matrix([A], [B])[0, 0])
    assert before.streets == ["High Street", "Mill Lane"]
    assert not roads.route(A, (42.501, 1.504))
    assert roads.update(undo) == [(MILL_LANE, math.inf), (HIGH_STREET, 2)]
    assert roads.update([]) == []
    assert roads.route(A, B).cost == before.cost


def test_a_search_cannot_resume_after_an_update(roads):
    search = es.Search(roads.problem(A, B))
    search.run(max_expansions=1)
    roads.update([(MILL_LANE, 2)])
    with pytest.raises(es.InputError):
        search.run()


@pytest.mark.parametrize(
    "change", [(14, 2), ("12", 2), (2**70, 2), (12, -1), (12, 0), (12, math.nan), 12]
)
def test_a_bad_change_changes_nothing(village, change):
    cost = village.route(A, B).cost
    with pytest.raises(es.InputError):
        village.update([(HIGH_STREET, 5), change])
    assert village.route(A, B).cost == cost


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.read("examples/village.osm", "bicycle"), "car, bike, foot"),
        (lambda m: m.read("examples/village.osm", by="length"), "time, distance"),
        (lambda m: m.read("examples/village.osm", profil="car"), "'profile'"),
        (lambda m: m.route(A), "needs goal"),
        (lambda m: m.route(A, B, goals=[B]), "not both"),
        (lambda m: m.route(A, B, max_cots=1), "max_cost"),
        (lambda m: m.route_many([A, B], [A]), "2 starts and 1 goal"),
        (lambda m: m.cost_matrix(A, B), "must be a list"),
        (lambda m: m.distances(), "either"),
        (lambda m: m.export(m.route(A, B), "route.kml"), "geojson"),
        (lambda m: m.export(m.route(A, B), "no/folder/a.gpx"), "Cannot write"),
        (lambda m: m.export([], "a.png"), "no route"),
    ],
)
def test_a_bad_call(village, call, message):
    with pytest.raises(es.InputError, match=message):
        call(village)


def test_save_and_read(roads, tmp_path):
    undo = roads.update([(MILL_LANE, math.inf)])
    roads.save(tmp_path / "village")
    opened = es.RoadMap.read(tmp_path / "village")
    assert (repr(opened), opened.prepared) == (repr(roads), roads.prepared)
    assert opened.route(A, B).path == roads.route(A, B).path
    opened.update(undo)
    assert opened.route(A, B).streets == ["High Street", "Mill Lane"]
    assert es.RoadMap.read(tmp_path / "village").route(A, B).streets[1] == "Church Road"
    with pytest.raises(es.InputError, match="saved with profile='car'"):
        es.RoadMap.read(tmp_path / "village", "foot")


def test_threads_and_other_processes_can_share_the_work(roads):
    expected = roads.route(A, B)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(roads.route, [A] * 200, [B] * 200))
    assert all(result.path == expected.path for result in results)
    copy = pickle.loads(pickle.dumps(expected))
    assert (copy, copy.streets) == (expected, expected.streets)
    assert pickle.loads(pickle.dumps(roads)).route(A, B).path == expected.path


def test_exports(sketch, tmp_path):
    name = '</desc><b>&amp; "Plaça" 東'
    town = sketch("ab/ c", f"abc name='{name}' oneway=yes")
    roads, (a, b, c) = town.read(), town.at.values()
    results = roads.route_many([a, c, b], [c, a, b])
    for suffix in "geojson", "gpx", "png":
        roads.export(results, tmp_path / f"out.{suffix}")

    line, dot = json.loads((tmp_path / "out.geojson").read_bytes())["features"]
    assert line["geometry"]["coordinates"] == [[lon, lat] for lat, lon in (a, b, c)]
    assert line["properties"]["streets"] == [name]
    assert len(dot["geometry"]["coordinates"]) == 2

    track = ElementTree.parse(tmp_path / "out.gpx").find("{*}trk")
    points = track.iterfind(".//{*}trkpt")
    assert [(float(p.get("lat")), float(p.get("lon"))) for p in points] == [a, b, c]
    assert track.findtext("{*}desc") == name

    with Image.open(tmp_path / "out.png") as image:
        red, green, _ = np.asarray(image, int).transpose(2, 0, 1)
    start, goal = np.argwhere(green > red + 120), np.argwhere(red > green + 120)
    assert (start.min(axis=0) + 100 < goal.max(axis=0)).all()  # North-west of it.


def test_changes_may_be_an_array(village):
    assert village.update(np.array([[12, math.inf]])) == [(12, 1)]


@pytest.mark.parametrize("changes", [None, [(12, 10**400)], [(12.5, 2)]])
def test_unusable_changes_are_refused(village, changes):
    with pytest.raises(es.InputError):
        village.update(changes)
