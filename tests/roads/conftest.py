import pytest

import estrella as es
from tests.roads.maps import Sketch


@pytest.fixture
def sketch(tmp_path):
    return lambda *parts, **more: Sketch(tmp_path / "sketch.osm", *parts, **more)


@pytest.fixture
def village():
    return es.RoadMap.read("examples/village.osm")
