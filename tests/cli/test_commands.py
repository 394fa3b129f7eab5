import pytest

ROMANIA = "route roads.csv Arad Bucharest --estimates straight-line.csv"
COUNTING = """
import estrella as es
problem = es.Problem.from_operators(
    1, {"double": lambda n: 2 * n, "add one": lambda n: n + 1}, goal=5
)
if __name__ == "__main__":
    raise SystemExit("Not to be run.")
"""


def test_puzzle_draws_boards_and_moves(estrella):
    run = estrella("puzzle 1 2 3 / _ 4 5")
    assert run.status == 0
    assert run.out.startswith(
        "Start     Goal\n1 2 3     1 2 3\n_ 4 5     4 5 _\n\n"
        "Moves of the blank: R R\nSolved in 2 steps at cost 2: proved optimal.\n"
    )


@pytest.mark.parametrize(
    ("line", "status", "cost"),
    [
        ("867254301", 0, 31),
        ("867254301 --algorithm IDA* --heuristic linear-conflict", 0, 31),
        ("867254301 --algorithm astar --max-expansions 5", 3, None),
        ("867254301 --max-cost 30", 1, None),
        ("123456870", 1, None),
        ("123045 --shape 2x3 --costs tile --table-limit 1MB", 0, 9),
        ("123045 --shape 2x3 --costs r=2.25,U=9", 0, 4.5),
        ("123045 --shape 2x3 --goal 023145", 0, 1),
    ],
)
def test_puzzle_options(estrella, line, status, cost):
    run = estrella(f"puzzle {line} --json")
    (record,) = run.records
    assert (run.status, record["cost"], record["optimal"]) == (status, cost, not status)


def test_large_boards_default_to_fast_and_say_so(estrella):
    board = " ".join(map(str, [*range(1, 24), 0, 24]))
    assert "default to --fast" in estrella(f"puzzle {board}").out
    assert "default to --fast" in estrella(f"puzzle {board} --json").err
    assert "--fast" not in estrella(f"puzzle {board} --optimal").out


def test_a_file_of_boards_goes_on_past_a_bad_line(estrella):
    boards = "\ufeff# Mine\r\n1 2 0 3  # easy\r\n\r\n1 1 0 3\r\n2 1 3 0\r\n"
    run = estrella("puzzle --file boards --json", {"boards": boards})
    assert [(r["line"], r["cost"]) for r in run.records] == [(2, 1), (5, None)]
    assert "Error: boards, line 4: The board repeats tile 1" in run.err
    assert run.status == 2


@pytest.mark.parametrize(
    ("options", "algorithm", "cost", "optimal"),
    [
        ("", "astar", 418, True),
        ("--algorithm uniform-cost", "uniform_cost", 418, True),
        ("--algorithm greedy", "greedy", 450, False),
        ("--weight 3", "astar", 450, False),
        ("--max-nodes 4", "smastar", 450, False),
        ("--doubling", "idastar", 418, True),
        ("--max-cost 418 --time-limit 60 --memory-limit 1GB", "astar", 418, True),
    ],
)
def test_route_options(estrella, options, algorithm, cost, optimal):
    (record,) = estrella(f"{ROMANIA} {options} --json").records
    assert record["stats"]["algorithm"] == algorithm
    assert (record["cost"], record["optimal"]) == (cost, optimal)


def test_route_in_words(estrella):
    out = estrella(ROMANIA).out
    assert "Arad -> Sibiu -> Rimnicu Vilcea -> Pitesti -> Bucharest\n" in out
    assert "cost 418: optimal if the heuristic is admissible" in out
    assert estrella("route roads.csv Sibiu Arad --directed").status == 1


def test_queries_may_have_spaces_in_their_names(estrella):
    queries = [
        "Arad,Rimnicu Vilcea",
        "Arad\u00a0Rimnicu Vilcea",
        "Rimnicu Vilcea\tArad",
        '"Rimnicu Vilcea" Arad',
        "Rimnicu Vilcea Arrad",
        "Arad ; Rimnicu Vilcea;",
    ]
    run = estrella("route roads.csv --file q --json", {"q": "\n".join(queries)})
    assert [record["cost"] for record in run.records] == [220] * 5
    assert "line 5: The graph has no node 'Arrad'; did you mean 'Arad'?" in run.err


def test_names_stay_text(estrella):
    files = {"g.csv": "a,[red]\x1b[2J,1\n[red]\x1b[2J,b,1"}
    assert "a -> [red]\\x1b[2J -> b" in estrella("route g.csv a b", files).out


def test_a_heuristic_warning_is_one_line(estrella):
    run = estrella("route roads.csv Arad Sibiu --estimates straight-line.csv")
    assert run.err.startswith("Warning: ")
    assert run.err.count("\n") == 1
    assert "not proved optimal" in run.out


def test_solve_lists_the_steps(estrella):
    run = estrella("solve p.py", {"p.py": COUNTING})
    assert "2  double   4\n3  add one  5\nSolved in 3 steps" in run.out
    run = estrella("solve --file list --json", {"list": "p.py\np.py"})
    assert [record["path"] for record in run.records] == [[1, 2, 4, 5]] * 2


def test_json_is_strict_whatever_the_states(estrella):
    script = """
from fractions import Fraction
import numpy as np, estrella as es
print("Hello")
path = [None, (np.int8(1), np.float32("inf")), frozenset("ba"), 1j]
def successors(state):
    return [(path[path.index(state) + 1], Fraction(1, 4), np.True_)]
problem = es.Problem(None, successors, goal=1j)
"""
    (record,) = estrella("solve p.py --json", {"p.py": script}).records
    assert record["path"] == [None, [1, None], ["a", "b"], "1j"]
    assert (record["cost"], record["actions"]) == (0.75, [True] * 3)
