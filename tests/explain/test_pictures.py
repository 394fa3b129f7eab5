import base64
import io
import math
import pickle
import re
import sys
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageSequence

import estrella as es
from estrella.cli import main
from estrella.explain.pictures import MOST_FRAMES

ROUTE = 0x1A, 0x62, 0xD6
GRID = es.Grid(walls=[[0, 1, 0], [0, 0, 0]], diagonal=True)
FLOOR = es.RobotMap([[0, 100, 0], [0, 0, 0]], resolution=0.5)
ROMANIA = es.Graph.read("examples/romania/roads.csv")
VILLAGE = es.RoadMap.read("examples/village.osm")
BOARD = es.SlidingPuzzle("1 2 3 / 4 _ 6 / 7 5 8")
TRIPS = [
    (GRID, (0, 0), (0, 2)),
    (FLOOR, (0.1, 0.1), (1.4, 0.1)),
    (ROMANIA, "Arad", "Bucharest"),
    (VILLAGE, (42.500, 1.501), (42.502, 1.504)),
]


def frames(path):
    with Image.open(path) as image:
        return [np.asarray(f.convert("RGB")) for f in ImageSequence.Iterator(image)]


def shown(thing):
    """Return the picture that a notebook is given, or None."""
    found = re.search('base64,([^"]+)', thing._repr_html_())
    return found and frames(io.BytesIO(base64.b64decode(found[1])))[0]


def route_pixels(frame):
    return np.count_nonzero(abs(frame - ROUTE).max(axis=2) < 20)


@pytest.mark.parametrize(("world", "start", "goal"), TRIPS)
def test_a_route_grows_on_every_map(world, start, goal, tmp_path):
    result = world.route(start, goal)
    result.draw(tmp_path / "a.gif")
    film = frames(tmp_path / "a.gif")
    lengths = [route_pixels(film[i]) for i in (0, 10, 20, -1)]
    assert 0 == lengths[0] < lengths[1] < lengths[2] < lengths[3]
    assert route_pixels(shown(world)) == 0 < route_pixels(shown(result))
    assert (shown(es.astar(world.problem(start, goal))) == shown(result)).all()


def test_a_board_has_a_frame_for_each_move_up_to_a_bound(tmp_path):
    es.solve(BOARD).draw(tmp_path / "a.gif")
    assert len(frames(tmp_path / "a.gif")) == 3
    long = es.solve(es.SlidingPuzzle.random((6, 6), seed=1), optimal=False)
    long.draw(tmp_path / "a.gif")
    assert len(frames(tmp_path / "a.gif")) == MOST_FRAMES < len(long.path)
    assert len(repr(long)) < 1500


def test_a_solved_cube_ends_with_faces_of_one_colour(tmp_path):
    es.astar(es.Cube("R", heuristic=lambda state: 0)).draw(tmp_path / "a.gif")
    before, after = (f[95:180, 95:180] for f in frames(tmp_path / "a.gif"))
    yellow = [(abs(f - (255, 215, 0)).max(axis=2) < 20).any() for f in (before, after)]
    assert yellow == [True, False]


def test_a_graph_without_coordinates_is_spread_out():
    towns = ROMANIA.view(ROMANIA.nodes).points
    assert min(math.dist(*pair) for pair in combinations(towns, 2)) > 0.5
    # To scale, these costs would put all three on one line.
    triangle = es.Graph.from_edges([(0, 1, 1), (1, 2, 1), (0, 2, 9)])
    a, b, c = triangle.view([0, 1, 2]).points
    assert abs(np.linalg.det([b - a, c - a])) > 0.5


@pytest.mark.parametrize(
    "edges",
    [
        [(0, 0, 1)],
        [(0, 1, 0)],
        [(0, 1, math.inf)],
        [(0, 1, 10**400), (2, 3, 1)],
        [(0, n, 1) for n in range(1, 400)],
    ],
)
def test_odd_graphs_are_drawn(edges):
    graph = es.Graph.from_edges(edges)
    assert shown(graph).any()
    assert shown(graph.route(0, 0)).any()


def test_of_a_large_map_only_the_part_around_the_route_is_drawn():
    grid = es.Grid(walls=np.eye(2500, dtype=bool), diagonal=False)
    assert grid.view([(5, 1000), (5, 1010)]).box == [952, 0, 1059, 54]
    assert np.diagonal(grid.view([]).layers["wall"]).all()  # Shrunk, but not lost.


def test_without_a_picture_a_notebook_gets_harmless_text(monkeypatch, tmp_path):
    result = es.astar(es.Problem("<b>", neighbors=lambda _: ["<i>"], goal="<i>"))
    assert "&lt;b&gt;" in result._repr_html_()
    assert "unsolvable" in es.solve(es.SlidingPuzzle("2 1 / 3 _"))._repr_html_()
    with pytest.raises(es.InputError, match="Only puzzles, cubes and routes"):
        result.draw(tmp_path / "a.png")
    assert shown(BOARD).any()
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    assert str(BOARD) in BOARD._repr_html_()
    with pytest.raises(es.InputError, match=r"pip install pillow$"):
        es.solve(BOARD).draw(tmp_path / "a.png")


def test_a_result_is_pickled_without_its_map():
    result = ROMANIA.route("Arad", "Sibiu")
    assert b"Neamt" not in pickle.dumps(result)
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("arguments", "name", "status", "count"),
    [
        (["puzzle", "1 2 / _ 3"], "a.gif", 0, 2),
        (["puzzle", "1 2 / _ 3"], "a.PNG", 0, 1),
        (["puzzle", "2 1 / 3 _"], "a.gif", 1, 0),
        (["puzzle", "1 2 / _ 3"], "a.jpg", 2, 0),
        (["puzzle", "--file", "examples/knight.py"], "a.gif", 2, 0),
        (["route", "examples/romania/roads.csv", "Arad", "Iasi"], "a.png", 0, 1),
    ],
)
def test_output(arguments, name, status, count, tmp_path):
    path = tmp_path / name
    assert main([*arguments, "--output", str(path)]) == status
    assert (len(frames(path)) if path.exists() else 0) == count


@pytest.mark.parametrize("map", ["floor.png", "floor.yaml"])
def test_output_spares_the_map(map, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (3, 3), 255).save("floor.png")
    before = (tmp_path / "floor.png").read_bytes()
    (tmp_path / "floor.yaml").write_text(
        "{image: floor.png, resolution: 1, origin: [0, 0, 0], negate: 0,"
        " occupied_thresh: 0.65, free_thresh: 0.2}"
    )
    assert main(["grid", map, "0,0", "2,2", "--output", "./floor.png"]) == 2
    assert "would overwrite the map, floor.png" in capsys.readouterr().err
    assert (tmp_path / "floor.png").read_bytes() == before


@pytest.mark.parametrize("option", [("--output", "a.png"), ("--explain", "a.html")])
def test_a_missing_folder_is_refused_before_the_search(option, tmp_path, capsys):
    assert main(["puzzle", "1 2 / _ 3", option[0], f"{tmp_path}/no/{option[1]}"]) == 2
    printed = capsys.readouterr()
    assert (printed.out, "there is no folder" in printed.err) == ("", True)
