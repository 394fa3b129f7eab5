"""Every parser gives a result or an `InputError`, however its input is damaged.

For a long run: `python tests/test_fuzz.py ROUNDS SEED [PARSER ...]`.
"""

import gzip
import io
import random
import re
import sys
import tempfile
import warnings
import zlib
from contextlib import redirect_stderr, suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import estrella as es
from estrella.cli import places
from estrella.cli.questions import Form
from estrella.core.sizes import parse_size
from estrella.engine.scaling.checkpoint import Checkpoint
from estrella.graph import archive
from estrella.graph.edges import read_estimates
from estrella.graph.readers import read_points
from estrella.grid.files import read_arrays
from estrella.grid.robot.ros import read_ros
from estrella.grid.scenarios import read_scenarios
from estrella.roads.extract import read_extract
from estrella.roads.profiles import PROFILES
from estrella.tiles.board import read_board

SAVED = Path(__file__).parent / "saved"
TOKENS = [
    *(
        c.encode()
        for c in "\0\t\n\r \"#&'()*,-./:;<>[\\]_{|}\xa0\xb2\u0663\u2028\ufeff"
    ),
    *b"0 -1 1.5 1,5 1e308 1e999 nan inf 2147483648 9223372036854775808 \xff".split(),
    b"9" * 400,
    b"9" * 5000,
    b"[" * 2000,
]
OSM = b"""<osm version="0.6"><node id="1" lat="42.5" lon="1.5"/>
<node id="2" lat="42.501" lon="1.5"><tag k="barrier" v="gate"/></node>
<node id="-3" lat="42.501" lon="1.501"/><way id="7"><nd ref="1"/><nd ref="2"/>
<tag k="highway" v="primary"/><tag k="maxspeed" v="30 mph"/><tag k="name" v="A"/></way>
<way id="8"><nd ref="2"/><nd ref="-3"/><tag k="highway" v="service"/></way>
<relation id="9"><member type="way" ref="7" role="from"/>
<member type="node" ref="2" role="via"/><member type="way" ref="8" role="to"/>
<tag k="restriction" v="no_right_turn"/></relation></osm>"""
GRAPHML = b"""<?xml version="1.0" encoding="utf-8"?><graphml>
<key id="w" for="edge" attr.name="length"><default>2</default></key>
<key id="x" for="node" attr.name="lon"/><key id="y" for="node" attr.name="lat"/>
<graph edgedefault="directed"><node id="a"><data key="x">1</data><data key="y">2</data>
</node><node id="b"><data key="x">1</data><data key="y">3</data></node>
<edge source="a" target="b"><data key="w">1.5</data></edge>
<edge source="b" target="a" directed="false"/></graph></graphml>"""
YAML = b"""image: seed.png\nresolution: 0.05\norigin: [-1.5, 2, 0]\nnegate: 0
occupied_thresh: 0.65\nfree_thresh: 0.196\nmode: "scale"\n"""
NODES = {"a", "b c", 7}


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def image(kind):
    return saved(lambda file: Image.new("L", (4, 3), 200).save(file, kind))


def typed(read):
    return lambda path: read(path.read_text("utf-8", "replace"))


def listed(form):
    def read(path):
        with redirect_stderr(io.StringIO()):
            for _, line in form.questions(str(path)):
                form.read(line if isinstance(line, str) else "")

    return read


def routed(path):
    graph = es.Graph.read(path)
    for goal in list(graph.nodes[:3]):
        graph.route(graph.nodes[0], goal)


def resealed(path):
    """Open a saved map under a sound checksum, which would else stop all damage."""
    header, body = path.read_bytes(), bytes(256)
    rest = header + bytes(-(32 + len(header)) % 64) + body
    size, checksum = len(header), zlib.crc32(rest, len(header))
    path.write_bytes(archive._PREFIX.pack(archive._MAGIC, 1, checksum, size) + rest)
    repr(archive.read(path, "Graph"))


def checkpoint(path):
    problem = re.search(
        '"problem": "(.*?)"', (SAVED / "batch-1.checkpoint").read_text()
    )
    Checkpoint(path, "batch", problem[1]).close()


PARSERS = {
    "edges.csv": (routed, b'Roads\nfrom,to,km,oneway\na,"b c",1.5,yes\nb c,d,2,\n'),
    "bare.csv": (routed, b"a;b;1.400,5\nb;c;2\n# note\nc;d;inf\n"),
    "edges.csv.gz": (routed, gzip.compress(b"a b 1\nb c 2\n", mtime=0)),
    "arcs.gr": (routed, b"c roads\np sp 3 2\na 1 2 5\na 2 3 1.5\n"),
    "graph.graphml": (routed, GRAPHML),
    "points.co": (read_points, b"c lon\np aux sp co 2\nv 1 5 6\nv 2 -7 8\n"),
    "points.csv": (read_points, b"node\tlat\tlon\na\t1,5\t2\nb\t-3\t4\n"),
    "estimates.csv": (read_estimates, b"city,km\na,3\nb,0.5\n"),
    "cells.csv": (read_arrays, b"Level 1\n;a;b\n0;1,5;inf\n1;2;3\n"),
    "cells.map": (read_arrays, b"type octile\nheight 2\nwidth 3\nmap\n.@T\n..G\n"),
    "cells.3dmap": (read_arrays, b"voxel 2 3 4\n1 2 3\n0 1 0\n"),
    "cells.npy": (read_arrays, saved(lambda file: np.save(file, np.eye(2)))),
    **{f"cells.{k}": (read_arrays, image(k)) for k in ("png", "ppm", "bmp", "gif")},
    **{f"cells.{k}": (read_arrays, image(k)) for k in ("jpeg", "tiff")},
    "flat.scen": (read_scenarios, b"version 1\n0 a.map 9 8 1 2 3 4 2.83\n"),
    "solid.3dscen": (read_scenarios, b"version 1\na.3dmap\n1 2 3 4 5 6 5.2 1.0\n"),
    "floor.yaml": (read_ros, YAML),
    "town.osm": (lambda path: read_extract(str(path), PROFILES["car"]), OSM),
    "graph.estrella": (routed, (SAVED / "graph-1.estrella").read_bytes()),
    "header.estrella": (
        resealed,
        b'{"kind": "Graph", "metadata": {}, "arrays": {"a": ["<i8", [2, 3], 64]}}',
    ),
    "run.checkpoint": (checkpoint, (SAVED / "batch-1.checkpoint").read_bytes()),
    "board": (typed(es.SlidingPuzzle), b"[[1, 2, 3], [4, _, 5]]"),
    "digits": (typed(es.SlidingPuzzle), b"867 254 301"),
    "scramble": (typed(es.Cube), b"1. (R U2')3 [Rw: [M', x]]2 // note"),
    "facelets": (typed(es.Cube), b" ".join(bytes([c]) * 9 for c in b"URFDLB")),
    "pocket": (typed(lambda t: es.Cube(t, size=2)), b"WWWW RRRR GGGG YYYY OOOO BBBB"),
    "size": (typed(lambda text: parse_size(text, "It")), b"1.5e3 MiB"),
    "boards": (listed(Form(read_board, names="board")), b'A\nid,board\n1,"1,2,0,3"'),
    "pairs": (listed(places.node_form(NODES)), b'Trips\na,"b c",5\n7 a # note\n'),
    "places": (listed(places.POINTS), b"lon1;lat1;lon2;lat2\n1,5;42;1,6;43\n"),
}


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        words = re.split(rb"(\W)", data)
        at, other = rng.randrange(len(words)), rng.choice(words)
        token, byte = rng.choice(TOKENS), rng.randbytes(1)
        word = words[at]
        words[at] = rng.choice(
            [b"", token, other, word + token, word * 9, byte + word[1:]]
        )
        cut = rng.randrange(at, len(words)) + 1
        data = b"".join(
            rng.choice([words] * 8 + [words[:at], words[:cut] + words[at:]])
        )
    return data


def fuzz(name, rounds, seed, folder):
    read, sample = PARSERS[name]
    rng, path = random.Random(f"{name} {seed}"), Path(folder, name)
    path.with_name("seed.png").write_bytes(image("png"))
    path.write_bytes(sample)
    read(path)
    for _ in range(rounds):
        path.write_bytes(data := mutated(sample, rng))
        try:
            with suppress(es.InputError), warnings.catch_warnings(action="error"):
                warnings.filterwarnings("ignore", ".*which are two nodes")
                read(path)
        except Exception as error:
            error.add_note(f"{name} held {data!r:.2000}")
            raise


@pytest.mark.parametrize("name", PARSERS)
def test_damage_gives_a_result_or_an_input_error(name, tmp_path):
    fuzz(name, 60, 0, tmp_path)


if __name__ == "__main__":
    for name in sys.argv[3:] or PARSERS:
        with tempfile.TemporaryDirectory() as folder:
            fuzz(name, int(sys.argv[1]), sys.argv[2], folder)
