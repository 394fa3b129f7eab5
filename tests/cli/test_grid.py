import numpy as np
import pytest
from PIL import Image

import estrella as es

FILES = {
    "a.map": "type octile\nheight 2\nwidth 4\nmap\n.@..\n....\n",
    "a.scen": "version 1\n0 a.map 4 2 0 0 2 0 4\n",
    "a.3dmap": "voxel 1 2 3\n0 0 1\n",
    "a.pgm": "P2 5 2 255\n0 254 254 254 254\n0 254 254 254 205\n",
    "a.yaml": "image: a.pgm\nresolution: 0.5\norigin: [-3, -1, 0]\nnegate: 0\n"
    "occupied_thresh: 0.65\nfree_thresh: 0.196\n",
    "queries.txt": "0,0 0,2\n1;1;1;3\n0,0 9,9\n",
}


@pytest.mark.parametrize(
    ("line", "cost"),
    [
        ("a.map 0,0 0,3", 3 + 2**0.5),
        ("a.map 0,0 0,3 --algorithm idastar", 3 + 2**0.5),
        ("a.map 0,0 0,3 --prepare", 3 + 2**0.5),
        ("a.map 0,0 0,3 --no-diagonal", 5),
        ("a.map 0,0 0,3 --cut-corners", 1 + 2 * 2**0.5),
        ("a.map 1,1 0,3 --any-angle", 5**0.5),
        ("a.map 1,3 0,1 --nearest", 2**0.5),
        ("a.3dmap 0,0,0 0,0,2", 4),
        ("a.yaml -2.4,-.9 -0.6,-0.9 --allow-unknown", 1.5),
        ("a.yaml -2.4,-0.4 -1.4,-0.4 --radius 0.5 --snap", 0.5),
    ],
)
def test_costs(estrella, line, cost):
    [record] = estrella(f"grid {line} --json", FILES).records
    assert record["cost"] == pytest.approx(cost)


def test_text_shows_the_turns(estrella):
    assert estrella("grid a.map 0,0 1,3", FILES).out.startswith("0,0 -> 1,0 -> 1,3\n")
    assert estrella("grid a.map 0,0 0,0").out.startswith("0,0\n")
    assert "short of the goal" in estrella("grid a.map 1,3 0,1 --nearest").out
    run = estrella("grid a.map 0,0 0,1")
    assert (run.status, "wall" in run.out) == (1, True)


def test_files_of_queries(estrella):
    run = estrella("grid a.map --file queries.txt --json", FILES)
    assert [record["cost"] for record in run.records] == [4, 2]
    assert (run.status, "line 3" in run.err) == (2, True)
    run = estrella("grid a.map --file a.scen")
    assert "published length is 4.\nSolved in 4 steps at cost 4:" in run.out


@pytest.mark.parametrize(
    ("line", "start", "wall"),
    [
        ("a.map 0,0 0,3", (0.25, 0.125), (0.25, 0.375)),
        ("a.yaml -2.4,-0.9 -0.6,-0.4", (0.75, 0.3), (0.25, 0.1)),
        ("a.3dmap 0,0,0 0,0,2", (0.25, 1 / 6), (0.25, 0.5)),
    ],
)
def test_pictures(estrella, line, start, wall):
    assert estrella(f"grid {line} --output route.png", FILES).status == 0
    with Image.open("route.png") as image:
        pixels = np.asarray(image)[12:-12, 12:-12]
    at = [tuple(np.multiply(p, pixels.shape[:2]).astype(int)) for p in (start, wall)]
    assert pixels[at[0]].tolist() == [0x1F, 0x9D, 0x3A]
    assert pixels[at[1]].max() < 60


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.map 0,0", "Give a goal"),
        ("a.map 0,0 1", "row,column"),
        ("a.map 0,0 0.5,1", "whole numbers"),
        ("a.map 0,0 -1,0", "off the map"),
        ("a.map 0,0 1,1 --radius 1", "--radius does not apply"),
        ("a.map 0,0 1,1 --output a.jpg", "must end in one of .png"),
        ("a.map 0,0 1,1 --any-angle --optimal", "--any-angle"),
        ("a.yaml -2.4,-0.4 -1.4,-0.4 --radius 0.5", "inflated zone"),
        ("a.yaml --file a.scen", "in metres"),
        ("a.pgm --file a.scen", "for another map"),
        ("a.3dmap --file a.scen", "for another map"),
    ],
)
def test_bad_input(estrella, line, message):
    run = estrella(f"grid {line}", FILES)
    assert (run.status, message in run.err) == (2, True)


def test_a_damaged_saved_map_is_called_so(estrella, tmp_path):
    es.RobotMap([[0, 0]], 1).save(path := tmp_path / "saved")
    path.write_bytes(path.read_bytes()[:-9])
    assert "damaged" in estrella("grid saved 0,0 1,0 --snap").err
