import sys

import pytest

import estrella as es
from tests.cube.simulator import SOLVED, apply, solves

SMALL = "--algorithm idastar"


def test_the_net_and_the_moves(estrella):
    run = estrella(f'cube "R U2" {SMALL}')
    assert run.status == 0
    assert run.out.startswith(f"{es.Cube('R U2')}\n\nMoves: U2 R'\nSolved in 2 steps")


@pytest.mark.parametrize(
    ("line", "actions"),
    [
        ("R U", ["U'", "R'"]),
        (f"--facelets {apply('F')}", ["F'"]),
        ("R2 --metric quarter", ["R", "R"]),
        ("'R U' --goal R", ["U'"]),
        ("--goal 'R U'", ["R", "U"]),
        ("L --size 2", ["R'"]),
    ],
)
def test_options(estrella, line, actions):
    assert estrella(f"cube {line} {SMALL} --json").records[0]["actions"] == actions


def test_a_file_of_scrambles_and_facelets(estrella):
    text = f"# Cubes\r\nR U // easy\r\nR Q\r\n\r\n{apply('F D')}\r\n"
    run = estrella(f"cube --file cubes.txt {SMALL} --json", {"cubes.txt": text})
    assert (run.status, "line 3: 'Q'" in run.err) == (2, True)
    assert [record["line"] for record in run.records] == [2, 5]
    assert all(solves(record["path"][0], record["actions"]) for record in run.records)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cube", "scramble or --file"),
        (f"cube R --facelets {SOLVED}", "not both"),
        ("cube R --size 4", "2 or 3"),
        ("cube R --metric slice", "half, quarter"),
        ("cube R --goal Q", "of the goal"),
        ("cube R --table-limit lots", "--table-limit"),
        (f"cube {SOLVED[1:]}", "54 facelets"),
        ("tables build 3x3 --metric half", "for cubes"),
    ],
)
def test_bad_input(estrella, line, cause):
    run = estrella(line)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colours_on_a_terminal(estrella, monkeypatch, no_color, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b[" in estrella(f"cube R {SMALL}").out) == coloured


@pytest.mark.parametrize(
    ("line", "optimal", "notice"),
    [("R", False, True), ("R --optimal", True, False), ("R --size 2", True, False)],
)
def test_only_a_3x3x3_defaults_to_fast(estrella, monkeypatch, line, optimal, notice):
    asked = []

    def plan(cube, budget, optimal, table_limit):
        asked.append(optimal)
        return es.idastar(cube)

    monkeypatch.setattr(es.Cube, "plan", plan)
    assert ("defaults to --fast" in estrella(f"cube {line}").out) == notice
    assert asked == [optimal]


def test_ctrl_c_prints_the_best_answer(estrella, monkeypatch, tmp_path):
    def plan(cube, budget, optimal, table_limit):
        for turns, bound in ([3, 3, 3], 0), ([3, 4], 0), ([3, 4], 1):
            cube.report(cube.result(turns, es.Stats("", lower_bound=bound), False))
        raise KeyboardInterrupt

    monkeypatch.setattr(es.Cube, "plan", plan)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    run = estrella("cube R --optimal")
    assert (run.status, run.err.count("Best so far")) == (130, 2)
    assert "Moves: R R2\n" in run.out
    assert "not proved optimal; no solution costs less than 1" in run.out
    (tmp_path / "cubes.txt").write_text("R\nU\n")
    run = estrella(f"cube --file '{tmp_path / 'cubes.txt'}' --optimal --workers 1")
    assert (run.status, run.out.count("Line")) == (130, 1)
    assert run.out.startswith("Line 1:\nMoves: R R2\n")


def test_a_2x2x2_and_its_tables(estrella):
    assert estrella("tables build 2x2x2").status == 0
    assert "cube" in estrella("tables list").out
    (record,) = estrella("cube 'L D2 B U R F2' --size 2 --json").records
    assert record["optimal"]
    assert solves(record["path"][0], record["actions"])
