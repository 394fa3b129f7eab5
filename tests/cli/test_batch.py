"""`--file` with `--workers`, `--scheduler` and `--checkpoint`."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

BOARDS = "867254301\nnonsense\n213456780\n123456708\n"
SCRIPT = """
import os, estrella as es, settings
settings.goal = {goal}
def steps(n):
    if n == 1:
        with open("calls", "a") as file:
            file.write(f"{{settings.goal}} ")
        while settings.goal == 16 and os.path.exists("stall"):
            pass
    return [n + 1, 2 * n]
problem = es.Problem(1, neighbors=steps, is_goal=lambda n: n == settings.goal)
"""
QUESTIONS = {
    "puzzle": BOARDS,
    "cube --size 2": "R U\nQ\nF2\n",
    "route roads.csv": "Arad Bucharest\nArad Paris\nIasi Neamt\n",
    "grid cells.csv": "0,0 1,2\n9,9 0,0\n1,1 0,0\n",
    "solve": "a.py\nmissing.py\nb.py\n",
}
FILES = {
    "cells.csv": "1,2,3\n4,5,6\n",
    "settings.py": "",
    "a.py": SCRIPT.format(goal=4),
    "b.py": SCRIPT.format(goal=16),
    "c.py": SCRIPT.format(goal=8),
}


@pytest.fixture(autouse=True)
def _forget_the_scripts_neighbour():
    yield
    sys.modules.pop("settings", None)


def summary(run):
    errors = [line for line in run.err.splitlines() if line.startswith("Error")]
    return run.status, errors, [(r["line"], r["cost"]) for r in run.records]


@pytest.mark.parametrize("command", QUESTIONS)
def test_a_batch_gives_the_same_wherever_it_runs(estrella, command, cluster):
    # The workers have another folder, and their script must not write there.
    files = {name: text.replace("n == 1", "False") for name, text in FILES.items()}
    line = f"{command} --file q.txt --json"
    alone = summary(
        estrella(f"{line} --workers 1", files | {"q.txt": QUESTIONS[command]})
    )
    assert (alone[0], len(alone[1])) == (2, 1)
    remote, keep = f"--scheduler {cluster.scheduler.address}", "--checkpoint run"
    for options in "--workers 3", remote, keep, keep, "":
        assert summary(estrella(f"{line} {options}")) == alone


def test_a_killed_batch_repeats_only_what_was_unfinished(estrella):
    estrella("--help", FILES | {"q.txt": "a.py\nb.py\nc.py\n", "stall": ""})
    line = "solve --file q.txt --json --checkpoint run --workers 2"
    command = [sys.executable, "-m", "estrella", *line.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as first:
        try:
            streamed = json.loads(first.stdout.readline())
            while Path("run").read_text().count("\n") < 3:
                assert first.poll() is None
            assert "Another run" in estrella(line).err
        finally:
            first.kill()
    Path("stall").unlink()
    Path("calls").unlink()
    run = estrella(line)
    assert summary(run) == (0, [], [(1, 2), (2, 4), (3, 3)])
    assert run.records[0] == streamed
    assert set(Path("calls").read_text().split()) == {"16"}


@pytest.mark.parametrize(
    ("command", "more", "edits"),
    [
        ("puzzle", "--costs U=2", {}),
        ("puzzle", "--max-cost 5", {}),
        ("puzzle", "", {"q.txt": "123456708"}),
        ("route roads.csv", "", {"roads.csv": "Arad,Bucharest,1"}),
        ("grid cells.csv", "", {"cells.csv": "1,2,3\n4,5,7\n"}),
        ("solve", "", {"a.py": SCRIPT.format(goal=5)}),
    ],
)
def test_another_batch_is_refused(estrella, command, more, edits):
    line = f"{command} --file q.txt --checkpoint run"
    estrella(line, FILES | {"q.txt": QUESTIONS[command]})
    run = estrella(f"{line} {more}", edits)
    assert (run.status, run.out) == (2, "")
    assert "the checkpoint of another problem" in run.err


def test_a_checkpoint_of_format_1(estrella):
    saved = Path(__file__).parents[1] / "saved" / "batch-1.checkpoint"
    files = {"q.txt": BOARDS, "run": saved.read_text()}
    run = estrella("puzzle --file q.txt --json --checkpoint run", files)
    assert summary(run)[2] == [(1, 31), (3, None), (4, 1)]
    assert json.dumps(run.out.splitlines()[0]) in files["run"]  # With its seconds.


def test_one_instance_takes_the_same_options(estrella):
    line = "puzzle 867254301 --json --workers 2 --checkpoint run --algorithm"
    assert estrella(f"{line} idastar").records[0]["cost"] == 31
    assert "need IDA* or a --file" in estrella(f"{line} astar").err


def test_an_unreachable_scheduler_is_one_sentence(estrella):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        run = estrella(f"puzzle 123456708 --scheduler {address}")
    assert run.status == 2
    assert run.err == f"Error: No Dask scheduler answers at '{address}'.\n"
