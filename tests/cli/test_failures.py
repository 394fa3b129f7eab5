import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

COMMAND = [sys.executable, "-m", "estrella"]
IMPORT = "import estrella as es\n"
FILES = {
    "empty.py": "",
    "number.py": "problem = 3",
    "list.py": IMPORT + "problem = es.Problem([1], neighbors=list, goal=2)",
    "minus.py": IMPORT + "problem = es.Problem(1, lambda n: [(2, -1)], goal=2)",
}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("puzle 1230", "Did you mean 'puzzle'?"),
        ("puzzle 1230 --algoritm astar", "did you mean '--algorithm'?"),
        ("puzzle 1230 --algorithm idstar", "did you mean 'idastar'?"),
        ("puzzle 1230 --heuristic manhatan", "did you mean 'manhattan'?"),
        ("puzzle 1130", "repeats tile 1"),
        ("puzzle", "Give a board or --file."),
        ("puzzle 1230 --file x", "not both"),
        ("puzzle --file x", "Cannot read x: no such file"),
        ("puzzle --file empty.py", "no lines"),
        ("puzzle 1230 --costs U", "--costs takes"),
        ("puzzle 1230 --costs U=-1", "0 or more"),
        ("puzzle 1230 --max-cost", "requires an argument"),
        ("puzzle 1230 --max-cost many", "--max-cost must be a number"),
        ("puzzle 1230 --max-nodes 1.5", "--max-nodes"),
        ("puzzle 1230 --time-limit nan", "--time-limit"),
        ("puzzle 1230 --memory-limit lots", "--memory-limit must be"),
        ("puzzle 1230 --algorithm idastar --weight 2", "option of astar"),
        ("puzzle 1230 --algorithm astar --fast", "--fast picks its own"),
        ("puzzle 1230 --weight 2 --optimal", "cannot be promised"),
        ("route", "Missing argument"),
        ("route roads.csv Arad", "Give a goal"),
        ("route roads.csv Arad Bukarest", "did you mean 'Bucharest'?"),
        ("route roads.csv Arad Sibiu --weight-column kms", "'from', 'to', 'km'"),
        ("route 'no\nfile' Arad Sibiu", "Cannot read no\\nfile"),
        ("solve empty.py", "does not define `problem`"),
        ("solve number.py", "must be an es.Problem"),
        ("solve list.py", "not hashable"),
        ("solve minus.py", "0 or more"),
    ],
)
def test_bad_input_gets_one_line(estrella, line, message):
    run = estrella(line, FILES)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert run.err.count("\n") == 1


@pytest.mark.parametrize(
    "script",
    ["problem = es.Problem(0, lambda n: 1 / n, goal=2)", "1 / 0", "problem = ("],
)
def test_the_users_own_error_shows_their_lines_only(estrella, script):
    run = estrella("solve p.py", {"p.py": IMPORT + script})
    assert run.status == 2
    assert 'File "p.py", line 2' in run.err
    assert run.err.count("File ") == 1


def test_a_compile_error_has_no_traceback(estrella):
    script = "problem = es.Problem('a', lambda s: [(s, 1)], goal='b', compile=True)"
    run = estrella("solve p.py", {"p.py": IMPORT + script})
    assert run.status == 2
    assert "Error: " in run.err
    assert "Traceback" not in run.err


def test_notices_of_slow_work_are_printed(estrella):
    script = "import logging; logging.getLogger('estrella.x').info('Building...')"
    assert estrella("solve p.py", {"p.py": script}).err.startswith("Building...\n")


def test_ctrl_c(tmp_path):
    script = tmp_path / "endless.py"
    script.write_text(
        IMPORT + "import signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "problem = es.Problem(0, neighbors=lambda n: [n + 1], goal=-1)\n"
        "print('ready', flush=True)"
    )
    command = [*COMMAND, "solve", script, "--time-limit", "20"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"Interrupted.\n"
    assert process.returncode == 130


def test_a_closed_pipe_is_quiet():
    command = [*COMMAND, "puzzle", "1203"]
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "estrella", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "puzzle" in run.stdout
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert not imported & {"numba", "numpy"}
