"""Files that earlier releases saved still open, whole. Never make these again."""

from pathlib import Path

import pytest

import estrella as es

HERE = Path(__file__).parent


def test_a_graph_of_format_1():
    result = es.Graph.read(HERE / "graph-1.estrella").route(10, 1)
    assert (result.path, result.cost) == ([10, 11, 0, 1], 24)
    assert result.stats.algorithm == "hierarchy"


def test_a_road_map_of_format_1():
    roads = es.RoadMap.read(HERE / "roads-1.estrella")
    result = roads.route((42.500, 1.501), (42.502, 1.504))
    assert (round(result.seconds), round(result.metres)) == (44, 468)
    assert result.streets == ["High Street", "Mill Lane"]


def test_a_grid_of_format_1():
    result = es.Grid.read(HERE / "grid-1.estrella").route((0, 0), (0, 6))
    assert result.cost == pytest.approx(8 + 4 * 2**0.5)
    assert result.stats.algorithm == "subgoals"


def test_a_robot_map_of_format_1():
    floor = es.RobotMap.read(HERE / "robot-1.estrella")
    result = floor.route((1.25, 2.25), (4.25, 2.25))
    assert result.cost == pytest.approx((8 + 4 * 2**0.5) / 2)
