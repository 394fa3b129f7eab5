"""Small files that claim or unpack to a great size are refused, in little memory."""

import gzip
import io
import subprocess
import sys

import numpy as np
import pytest

from estrella.graph import archive

BILLION = 10**9
LAUGHS = [f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 20}]" for i in range(12)]
ENTITIES = [f'<!ENTITY e{i + 1} "{f"&e{i};" * 20}">' for i in range(12)]
CAPPED = """
import resource, sys, psutil, yaml, PIL.Image, estrella as es
from estrella.cli.questions import filled_lines
text = lambda kind: lambda path: kind(open(path).read())
readers = dict(graph=es.Graph.read, grid=es.Grid.read, robot=es.RobotMap.read)
readers |= dict(board=text(es.SlidingPuzzle), cube=text(es.Cube), list=filled_lines)
cap = psutil.Process().memory_info().vms + 400_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for name in sys.argv[1:]:
    try:
        print(readers[name.split(".")[0]](name))
    except es.InputError as error:
        print(error)
"""


def bomb(start):
    """Return 400 kB of gzip members that unpack to 400 MB."""
    return gzip.compress(start) + gzip.compress(b" " * 2**20) * 400


def npy(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="uses RLIMIT_AS")
def test_each_is_refused_under_a_cap_on_memory(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(np, "asarray", lambda array, order: array)
        claim = type("Claim", (np.ndarray,), {"shape": (BILLION,)})
        archive.write(tmp_path / "saved", "Graph", {}, {"a": np.ones(1).view(claim)})
    cases = {
        "graph.nodes.gr": (f"p sp {BILLION} 1\na 1 2 3", "claims 1,000,000,000 nodes"),
        "graph.arcs.gr": (f"p sp {BILLION} {BILLION}\na 1 2 3", "problem line says"),
        "graph.csv.gz": (bomb(b"a,b,1"), "over 100 times its size"),
        "graph.xml.gz": (bomb(b"<graphml>"), "over 100 times its size"),
        "graph.xml": (f"<!DOCTYPE g [{''.join(ENTITIES)}]><g>&e12;</g>", "entities"),
        "graph.saved": ((tmp_path / "saved").read_bytes(), "damaged"),
        "grid.map": ("type octile\nheight 99999\nwidth 99999\nmap\n", "67,108,864"),
        "grid.3dmap": ("voxel 1000 1000 1000\n", "67,108,864"),
        "grid.npy": (npy((BILLION, 2)), "67,108,864"),
        "grid.pgm": ("P5 40000 40000 255 ", "67,108,864"),
        "grid.csv.gz": (bomb(b"0,1"), "over 32 MiB"),
        "grid.map.gz": (bomb(b"type"), "over 128 MiB"),
        "robot.yaml": ("\n".join(["a0: &a0 x", *LAUGHS, "image: *a12"]), "a list"),
        "robot.yaml.gz": (bomb(b"image:"), "over 64 KiB"),
        "list.gz": (bomb(b"1203"), "over 100 times its size"),
        "board": ("1 / " * 10**6, "900 cells"),
        "cube.long": ("R " * 10**6, "1,000,000 characters"),
        "cube.deep": ("(" * 999 + "R" + ")9" * 999, "100 deep"),
        "cube.count": (f"(R U){BILLION**2}", "18 digits"),
    }
    for name, (data, _) in cases.items():
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    command = [sys.executable, "-c", CAPPED, *cases]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert not run.stderr
    for line, (_, cause) in zip(run.stdout.splitlines(), cases.values(), strict=True):
        assert cause in line
