"""The checkpoint file, and the fingerprints that name its problem."""

import os
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest

import estrella as es
from estrella.engine.scaling.checkpoint import Checkpoint
from estrella.engine.scaling.fingerprint import fingerprint

SCRIPT = """
import collections, dataclasses, functools, re, time, numpy as np, estrella as es
from random import shuffle
name = time.time()  # The problem reads only attributes of this name.
TOLLS = collections.defaultdict(int, dict.fromkeys({"a", "b", "c"}, 1))
LOCKED, MASK, VIEW = re.compile("xx"), 1 << 20_000, memoryview(b"on")
WALLS, WEIGHTS = {"a", "b", "c"}, np.array([1, 2])
@dataclasses.dataclass(frozen=True)
class Room:
    name: str
    def doors(self):
        shuffle([TOLLS, LOCKED, MASK, VIEW])
        return [Room(self.name + x) for x in "xy" if x not in WALLS]
@functools.cache
def guess(room, slack=3):
    return WEIGHTS[0] * (guess(room) if slack < 0 else 0)
def steps(price):
    return lambda room: [(door, price) for door in room.doors()]
problem = es.Problem(
    starts={Room(""), Room("s"), Room("t")}, successors=steps(5),
    goals=map(Room, "pqr"), heuristic=guess)
"""


def of_script(text, monkeypatch):
    module = ModuleType("script")
    module.__file__ = "script.py"
    monkeypatch.setitem(sys.modules, "script", module)
    exec(text, vars(module))
    return fingerprint(module.problem)


def test_a_fingerprint_is_the_same_in_every_process():
    code = SCRIPT + "import estrella.engine.scaling.fingerprint as f\n"
    code += "print(f.fingerprint(problem))"
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(printed) == 1


@pytest.mark.parametrize(
    "change",
    [
        ('"c"}', '"x"}'),
        ("[1, 2]", "[1, 3]"),
        ("name + x", "name * x"),
        ("slack=3", "slack=4"),
        ("steps(5)", "steps(6)"),
        ('Room("")', 'Room("x")'),
        ("pqr", "pq"),
        ('"xx"', '"xy"'),
        ("20_000", "20_001"),
        ('b"on"', 'b"no"'),
        ("defaultdict(int", "defaultdict(float"),
        (", heuristic=guess", ""),
    ],
)
def test_a_fingerprint_follows_the_users_code_and_data(change, monkeypatch):
    original = of_script(SCRIPT, monkeypatch)
    assert of_script("# A comment.\n" + SCRIPT, monkeypatch) == original
    assert of_script(SCRIPT.replace(*change), monkeypatch) != original


def test_built_in_problems_differ_by_all_that_defines_them():
    board, grid = "1 2 / _ 3", es.Grid(costs=np.ones((3, 3)), diagonal=True)
    graph = es.Graph.from_edges([("a", "b", 1), ("b", "c", 2)])
    on_maps = [grid.problem((0, 0), (2, 2)), graph.problem("a", "c")]
    problems = [
        es.SlidingPuzzle(board),
        es.SlidingPuzzle("1 2 / 3 _"),
        es.SlidingPuzzle(board, goal="_ 1 / 3 2"),
        es.SlidingPuzzle(board, costs={"U": 2}),
        es.SlidingPuzzle(board, heuristic="manhattan"),
        es.SlidingPuzzle(board, heuristic=lambda tiles: 0),
        es.SlidingPuzzle(board, heuristic=lambda tiles: 1),
        es.Cube("R"),
        es.Cube("R", goal="U"),
        es.Cube("R", metric="quarter"),
        grid.problem((0, 0), (2, 1)),
        graph.problem("a", "b"),
        *on_maps,
    ]
    names = list(map(fingerprint, problems))
    assert list(map(es.solve, on_maps))
    assert list(map(fingerprint, problems)) == names
    grid.update([((1, 1), 2)])
    graph.update([("a", "b", 5)])
    names += map(fingerprint, on_maps)
    assert len(set(names)) == len(names)


def test_a_file_cut_anywhere_keeps_its_whole_records(tmp_path):
    path, records = tmp_path / "run", [[1, "a\nb"], {"bound": float("inf")}]
    with Checkpoint(path, "test", "p") as checkpoint:
        header = path.stat().st_size
        for record in records:
            checkpoint.add(record)
    whole = path.read_bytes()
    for size in range(header, len(whole) + 1):
        path.write_bytes(whole[:size])
        with Checkpoint(path, "test", "p") as checkpoint:
            checkpoint.add("more")
        with Checkpoint(path, "test", "p") as checkpoint:
            finished = whole[header:size].count(b"\n")
            assert checkpoint.records == [*records[:finished], "more"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: "my thesis", "is not a checkpoint"),
        (lambda text: text.replace('"p"', '"q"'), "of another problem"),
        (lambda text: text.replace('"test"', '"other"'), "of another problem"),
        (lambda text: text.replace(": 1", ": 2"), "is in format 2"),
        (lambda text: text + "[1,\n", "is damaged"),
    ],
)
def test_a_foreign_file_is_refused_and_left_alone(tmp_path, edit, message):
    Checkpoint(path := tmp_path / "run", "test", "p").close()
    path.write_text(text := edit(path.read_text()))
    with pytest.raises(es.InputError, match=message):
        Checkpoint(path, "test", "p")
    assert path.read_text() == text


def test_files_with_like_names_are_left_alone(tmp_path):
    others = [tmp_path / "run.lock", tmp_path / "run.part"]
    for file in others:
        file.write_text("mine")
    Checkpoint(tmp_path / "run", "test", "p").close()
    assert [file.read_text() for file in others] == ["mine", "mine"]


def test_two_runs_cannot_share_a_file(tmp_path):
    with (
        Checkpoint(tmp_path / "run", "test", "p"),
        pytest.raises(es.InputError, match="Another run"),
    ):
        Checkpoint(tmp_path / "run", "test", "p")
