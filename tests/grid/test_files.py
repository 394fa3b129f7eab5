import gzip
import math
import sys

import numpy as np
import pytest
from PIL import Image

import estrella as es
from estrella.grid.files import read_arrays
from estrella.grid.scenarios import read_scenarios

MAP = "type octile\nheight 2\nwidth 4\nmap\n.@GT\nSOW.\n"
WALLS = [[0, 1, 0, 1], [0, 1, 1, 0]]
COSTS = [[1.5, 2, math.inf], [1, 0.25, 3]]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        if name.endswith(".npy") and not isinstance(content, str):
            np.save(path, content)
        elif isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            data = content.encode()
            path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.map", MAP),
        ("a.MAP.gz", "\ufeff" + MAP.replace("\n", "\r\n") + "\r\n"),
        ("a.map", MAP.replace("height 2\nwidth 4", "width 4\nheight 2").strip()),
        ("a.csv", "0,1,0,1\n0,1,1,0"),
        ("a.csv", '\ufeffLevel one\n\nA;B;C;D\n"0";1;0;1;\r\n;;;;\r\n0; 1;1,0;0;\r\n'),
        ("a.csv", ",0,1,2,3\n0,0,1,0,1\n1,0,1,1,0"),
        ("a.csv", "Row;A;B;C;D\nnorth;0;1;0;1\nsouth;0;1;1;0"),
        ("a.csv", ",Level,2\n,,\n,0,1,0,1\n,0,1,1,0"),
        ("a.csv", "Map; a\nBy; me\nOn; Monday\n0, 1, 0, 1\n0, 1, 1, 0"),
        ("a.map", MAP.replace("height", "Height").replace("\n", " \t\n")),
        ("a.txt", "# 2 rows\n0.0e+00  1 0 1\n 0 1 1 0\n"),
        ("a.npy", np.array(WALLS, bool)),
        ("a.npy", np.asfortranarray(WALLS, ">f4")),
        ("a.png", np.array(WALLS) == 0),
        ("a.pgm", np.where(WALLS, 127, 128).astype("u1")),
        ("a.png", np.where(WALLS, 30_000, 40_000).astype("u2")),
        ("a.png", np.array([(0, 0, 0, 0), (0, 255, 0, 255)], "u1")[np.array(WALLS)]),
    ],
)
def test_walls(saved, name, content):
    assert read_arrays(saved(name, content))["walls"].tolist() == WALLS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "1.5,2,inf\n1,.25,3\n"),
        ("a.csv", "1,5;2;Inf\n1;0,25;3\n"),
        ("a.csv", '"1,5",2,inf\n1,"0,25",3\n'),
        ("a.txt", "Level 3\n1,5 2 inf\n1 0,25 3\n"),
        ("a.csv", ",a,b,c\n1,1.5,2,inf\n2,1,.25,3\n"),
        ("a.tsv", "1.5\t2\tinf\n1\t0.25\t3\n"),
        ("a.npy", np.array(COSTS, "f2")),
    ],
)
def test_costs(saved, name, content):
    assert read_arrays(saved(name, content))["costs"].tolist() == COSTS


def test_ones_alone_are_costs(saved):
    assert read_arrays(saved("a.csv", "1,1\n"))["costs"].tolist() == [[1, 1]]


def test_voxels(saved):
    walls = read_arrays(saved("a.3dmap", "voxel 2 3 4\r\n1 2 3\r\n0 1 0\r\n"))["walls"]
    assert walls.shape == (2, 3, 4)
    assert np.argwhere(walls).tolist() == [[0, 1, 0], [1, 2, 3]]


def test_scenarios(saved):
    flat = saved("a.scen", "version 1\r\n\r\n0\tmy a.map\t9\t8\t1\t2\t3\t4\t2.83\r\n")
    assert read_scenarios(flat) == [((2, 1), (4, 3), 2.83, 3)]
    solid = saved("a.3dscen", "version 1\na.3dmap\n1 2 3 4 5 6 5.2 1.0\n")
    assert read_scenarios(solid) == [((1, 2, 3), (4, 5, 6), 5.2, 3)]
    with pytest.raises(es.InputError, match="line 2: expected 'bucket"):
        read_scenarios(saved("b.scen", "version 1\n0 a.map 9 8 1 2 3 4\n"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.map", "", "not a Moving AI map"),
        ("a.map", MAP.replace("G", "?"), r"line 5: '\?' is neither"),
        ("a.map", MAP.replace("SO", "S"), "line 6: there are 3 cells, not 4"),
        ("a.map", MAP + "....", "line 7: there are over 2 rows"),
        ("a.map", MAP.replace("2", "99999999"), "67,108,864 cells"),
        ("a.3dmap", "voxel 9999 9999 9999\n", "67,108,864 cells"),
        ("a.3dmap", "voxel 2 2 2\n0 -1 0\n", "line 2: '0 -1 0' is no voxel"),
        ("a.csv", "", "no rows of numbers"),
        ("a.csv", "0,1\n1,5\n", r"both 0 and 5 at \(1, 1\)"),
        ("a.csv", "1,-1\n", r"-1 at \(0, 1\)"),
        ("a.csv", "1,1\n1\n1,1\n", "line 2: this row has 1 cell,"),
        ("a.csv", "#DIV/0!,1\n1,1\n", "line 1: .* is not a number"),
        ("a.csv", ",0,1\n0,0,1\n", "line 1: column 1 is empty"),
        ("a.csv", "1 1\n1,1\n1,1\n", "line 2: this row has 2 cells"),
        ("a.csv", "1,1e999\n", "line 1: '1e999' is too large"),
        ("a.csv", "x,x\n1,1\n", "line 1: 'x' is not a number"),
        ("a.csv", "1;1,500\n", "ambiguous"),
        ("a.npy", np.array([[1, math.nan]]), r"nan at \(0, 1\)"),
        ("a.npy", np.array([[None]]), "object items"),
        ("a.npy", np.ones(3), r"shape \(3,\)"),
        ("a.npy", "text", "not a .npy file"),
        ("a.png", "text", "not an image"),
        ("a.pgm", "P5 4 4 255 short", "damaged"),
        ("a.pgm", "P5 9000 9000 255 ", "67,108,864 cells"),
        ("a.pgm", "P5 90000 90000 255 ", "67,108,864 pixels"),
        ("a.yaml", "image: a.pgm", "RobotMap"),
    ],
)
def test_bad_files(saved, name, content, message):
    with pytest.raises(es.InputError, match=message):
        read_arrays(saved(name, content))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    with pytest.raises(es.InputError, match=r"pip install pillow pyyaml$"):
        read_arrays("a.png")


def test_an_npy_header_that_is_not_closed(saved):
    path = saved("a.npy", np.ones((2, 2)))
    path.write_bytes(path.read_bytes().replace(b"(2, 2)", b"(2, 2 "))
    with pytest.raises(es.InputError, match="damaged"):
        read_arrays(path)
