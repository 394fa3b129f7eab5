import math

import numpy as np
import pytest
from PIL import Image

import estrella as es

GREYS = np.array([[0, 50, 100, 150, 205, 254]], "u1")
FIELDS = {
    "image": "map.png",
    "resolution": "5e-1",
    "origin": "[0, 0, 0]",
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


@pytest.fixture
def read(tmp_path):
    def read(pixels=GREYS, **fields):
        Image.fromarray(np.asarray(pixels, "u1")).save(tmp_path / "map.png")
        lines = [f"{k}: {v}\n" for k, v in (FIELDS | fields).items() if v is not None]
        (tmp_path / "map.yaml").write_text("".join(lines))
        return es.RobotMap.read(tmp_path / "map.yaml")

    return read


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        ({}, [100, 100, -1, -1, -1, 0]),
        ({"free_thresh": 0.25}, [100, 100, -1, -1, 0, 0]),
        ({"negate": 1}, [0, -1, -1, -1, 100, 100]),
        ({"negate": "True", "mode": '"Trinary"'}, [0, -1, -1, -1, 100, 100]),
        ({"occupied_thresh": 1}, [-1, -1, -1, -1, -1, 0]),
        ({"mode": "scale"}, [100, 100, 91, 48, 0, 0]),
        ({"mode": "raw", "negate": 1}, [0, 50, 100, -1, -1, -1]),
    ],
)
def test_modes(read, fields, values):
    assert read(**fields).occupancy.tolist() == [values]


def test_a_scale_is_free_up_to_its_own_threshold(read):
    assert read(mode="scale").obstacles.tolist() == [[1, 1, 0, 0, 0, 0]]


@pytest.mark.parametrize("mode", ["trinary", "scale"])
def test_colours_are_averaged_and_transparency_is_unknown(read, mode):
    pixels = [[(0, 255, 0, 255), (255, 255, 255, 254), (255, 150, 255, 255)]]
    assert read(pixels, mode=mode).occupancy.tolist() == [[100, -1, 0]]


def test_the_origin_is_the_lower_left_corner_and_turns_the_map(read):
    floor = read([[0, 255, 255], [255, 255, 255]], origin=[2, 3, math.pi / 2])
    assert floor.occupancy.tolist() == [[0, 0, 0], [100, 0, 0]]
    assert floor.route((1.9, 3.1), (1.9, 4.4)).path == [
        (1.75, 3.25),
        (1.75, 3.75),
        (1.75, 4.25),
    ]
    assert "occupied" in floor.route((1.9, 3.1), (1.2, 3.2)).reason


@pytest.mark.parametrize(
    "origin", ["[-1,5; 2; 0]", "[-1,50, 2,00, 0,00]", "[-1.5,2,0]"]
)
def test_a_map_as_people_type_it(read, tmp_path, origin):
    plain = read(origin=[-1.5, 2, 0])
    lines = ["\ufeffEntrepôt", "", "IMAGE:map.png", " Resolution :\t0,5 ", "mode:"]
    lines += [f"origin:\xa0{origin}", "negate: 0", "occupied_thresh: 0,65"]
    path = tmp_path / "typed.yaml"
    path.write_bytes("\r\n".join([*lines, "free_thresh: 0,196"]).encode())
    typed = es.RobotMap.read(path)
    assert (typed.resolution, typed.origin) == (0.5, (-1.5, 2, 0))
    assert typed.occupancy.tolist() == plain.occupancy.tolist()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"resolution": None}, "has no 'resolution:'"),
        ({"resolution": "5 cm"}, "resolution must be a number .* not '5 cm'"),
        ({"Resolution": 2}, "line 7: resolution is given twice"),
        ({"image": "[a, b]"}, "line 1: image cannot hold a list"),
        ({"resolution": 0}, "resolution must be"),
        ({"origin": "[0, 0]"}, r"\(x, y, yaw\)"),
        ({"origin": "[0, 0"}, r"line \d: this is not valid YAML"),
        ({"negate": "maybe"}, "negate must be 0 or 1"),
        ({"mode": "scaled"}, "did you mean 'scale'"),
        ({"free_thresh": 0.7}, "must not be above"),
        ({"occupied_thresh": 65}, "from 0 to 1"),
        ({"image": "gone.pgm"}, "Cannot read .*gone.pgm"),
    ],
)
def test_bad_maps(read, fields, message):
    with pytest.raises(es.InputError, match=message):
        read(**fields)
