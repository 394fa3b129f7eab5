"""`--steps` and `--explain`."""

from pathlib import Path

import pytest

ROMANIA = "route roads.csv Arad Bucharest --estimates straight-line.csv"
SCRIPT = """import estrella as es
problem = es.Problem(1, neighbors=lambda n: [n + 1], goal=3)"""
FILES = {"count.py": SCRIPT, "map.csv": "1,1\n1,1\n", "boards": "1 2 / 0 3\n1 0 / 3 2"}


@pytest.mark.parametrize(
    ("command", "row"),
    [
        (ROMANIA, "220 + 193 = 413"),
        ("puzzle 1 2 3 / 4 0 6 / 7 5 8", "123/456/7_8  1 + 1 = 2"),
        ("solve count.py", "2 + 0 = 2"),
        ("grid map.csv 0,0 1,1", "0 + 1.414 = 1.414"),
    ],
)
def test_every_command_shows_astar(estrella, command, row):
    run = estrella(f"{command} --steps --explain tree.svg", FILES)
    assert run.status == 0
    assert run.out.startswith("The steps of A*\n")
    assert row in run.out
    assert row.split("  ")[-1] in Path("tree.svg").read_text()


def test_a_named_algorithm_is_shown(estrella):
    assert "Threshold" in estrella(f"{ROMANIA} --steps --algorithm ida*").out
    assert "Memory" in estrella(f"{ROMANIA} --steps --max-nodes 5").out


def test_explain_prints_no_table(estrella):
    assert "Step" not in estrella(f"{ROMANIA} --explain events.jsonl").out
    assert '"goal"' in Path("events.jsonl").read_text()


def test_the_table_keeps_out_of_the_json(estrella):
    run = estrella("puzzle --file boards --steps --json", FILES)
    assert [(record["cost"], record["trace"]) for record in run.records] == [
        (1, None)
    ] * 2
    assert run.err.count("The steps of A*") == 2


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{ROMANIA} --explain tree.pdf", "not as tree.pdf"),
        (f"{ROMANIA} --explain nowhere/tree.dot", "Cannot write nowhere/tree.dot"),
        ("puzzle --file boards --explain tree.svg", "cannot take --file"),
        ("grid map.csv 0,0 1,1 --any-angle --steps", "no steps to show"),
    ],
)
def test_what_cannot_be_shown_is_refused(estrella, command, cause):
    run = estrella(command, FILES)
    assert run.status == 2
    assert cause in run.err
