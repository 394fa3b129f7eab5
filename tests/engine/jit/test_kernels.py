"""The compiler glue, and the traps of Numba's that it closes."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, make_dataclass
from pathlib import Path

import numpy as np

import estrella
from estrella.engine.jit import kernel

SEARCH = """
import logging, estrella as es
logging.basicConfig(level="INFO")
puzzle = es.SlidingPuzzle("867254301", heuristic="manhattan", compile=True)
print(es.idastar(puzzle).stats.thresholds[0])
"""


@dataclass
class Tally:
    table: np.ndarray
    total: int = 0

    def add(self):
        self.total += self.table[0] + self.table[1] - self.table[2] * 2


def test_table_reads_are_widened_and_fields_written_back():
    tally = Tally(np.array([200, 100, 255], np.uint8))
    add = kernel(Tally.add, tally)
    add(tally)
    add(tally)
    assert tally.total == -420


def test_classes_of_one_name_keep_their_own_code():
    def call(thing):
        return thing.value()

    things = [
        make_dataclass("Same", ["x"], namespace={"value": method})(5)
        for method in (lambda self: self.x + 1, lambda self: self.x * 2)
    ]
    assert [kernel(call, thing)(thing) for thing in things] == [6, 10]


def test_the_disk_cache_is_reused_but_never_stale_or_damaged(tmp_path):
    package, cache = tmp_path / "estrella", tmp_path / "cache"
    shutil.copytree(Path(estrella.__file__).parent, package)

    def start(cache=cache):
        env = os.environ | {"PYTHONPATH": str(tmp_path), "ESTRELLA_CACHE": str(cache)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-c", SEARCH], env=env, **pipes)

    def finish(process):
        out, err = process.communicate()
        return int(out), "Compiling" in err

    assert sorted(map(finish, [start(), start()])) == [(21, False), (21, True)]

    (file,) = (f for f in cache.rglob("IDAStar*") if f.suffix != ".lock")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert finish(start()) == (21, True)

    inlined = package / "tiles" / "spaces.py"
    inlined.write_text(
        inlined.read_text().replace("state[2] * self.unit", "state[2] - 2")
    )
    assert finish(start()) == (19, True)

    out, err = start(cache=inlined / "not a folder").communicate()
    assert (int(out), err.count("set ESTRELLA_CACHE")) == (19, 1)
