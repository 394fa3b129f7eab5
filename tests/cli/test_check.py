"""`estrella check` and `estrella compare`."""

import pytest

ROMANIA = "roads.csv Arad Bucharest --estimates straight-line.csv"
SCRIPT = {
    "p.py": """
import estrella as es
print("loading")
class Name(str):
    __repr__ = str.__str__
A = Name("\\x1b[2J")
steps = {A: [("b", 1)], "b": []}
bold = {A: 7, "b": 0}
def fair(state):
    return int(state == A)
problem = es.Problem(A, steps.get, goal="b", heuristic=bold)
"""
}


def test_checks_a_graphs_estimates(estrella):
    run = estrella(f"check {ROMANIA}")
    assert run.status == 0
    assert "A* must expand 5 states with it, and 12 without." in run.out
    assert estrella(f"check {ROMANIA} --max-expansions 3").status == 3
    assert estrella(f"check {ROMANIA.replace('Bucharest', 'Sibiu')}").status == 1


def test_checks_a_script(estrella):
    run = estrella("check p.py", SCRIPT)
    assert run.status == 1
    assert r"h = 7 at \x1b[2J, but this path costs 1" in run.out
    assert "\x1b" not in run.out
    (record,) = estrella("check p.py --json").records
    assert record["counts"] == {"overestimate": 1, "inconsistent": 1}
    assert record["counterexamples"][0]["path"] == ["\x1b[2J", "b"]
    assert estrella("check p.py --heuristic fair").status == 0


def test_compares_algorithms(estrella):
    run = estrella(f"compare {ROMANIA}")
    rows = [line.split()[:2] for line in run.out.splitlines()]
    assert run.status == 0
    assert rows[1:4] == [["astar", "418"], ["uniform_cost", "418"], ["greedy", "450"]]
    assert estrella(f"compare {ROMANIA} --max-expansions 1").status == 3
    assert estrella(f"compare {ROMANIA} --max-cost 400").status == 1


def test_compares_heuristics(estrella):
    line = "compare roads.csv Arad Bucharest --heuristics straight-line.csv,none --json"
    assert [r["stats"]["expanded"] for r in estrella(line).records] == [5, 12]
    run = estrella("compare p.py --heuristics fair,bold --json", SCRIPT)
    proofs = [(record["heuristic"], record["optimal"]) for record in run.records]
    assert proofs == [("fair", True), ("bold", False)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check roads.csv", "a start and a goal"),
        ("check p.py Arad Sibiu", "poses its own problem"),
        ("check p.py --heuristic unfair", "no heuristic named 'unfair'"),
        ("compare p.py --time-limit -1", "--time-limit must be"),
    ],
)
def test_refuses_bad_input(estrella, line, message):
    run = estrella(line, SCRIPT)
    assert run.status == 2
    assert message in run.err
