import math
import random
import subprocess
import sys
from fractions import Fraction

import pytest

import estrella as es
from estrella.tables import store
from estrella.tiles import plan, probing
from estrella.tiles.patterns import database, ladder
from tests.tiles.oracles import costs_to, pricing, replay

# From Korf (1985), whose goal has the blank first.
KORF = {
    "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3": 57,
    "13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6": 55,
    "14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15": 45,
}
HARD, MEDIUM, EASY = KORF
SMALL = "1MB"
COSTS = [
    None,
    "tile",
    {"D": 2},
    {"U": 7, "L": 3},
    {"U": 0, "D": 2},
    {"L": 0, "R": 0},
    {"U": 0, "D": 0, "L": 0, "R": 0},
    {"U": 0.1, "R": 2.5},
    {"U": Fraction(1, 3), "L": Fraction(5, 7)},
    {"U": 10**30 + 1, "D": 10**30, "L": 10**30, "R": 10**30 + 3},
]


def korf(board, **options):
    return es.SlidingPuzzle(board, goal=range(16), **options)


def check(puzzle, result, cost, costs=None):
    assert (result.optimal, result.cost) == (True, pytest.approx(cost, rel=1e-12))
    assert isinstance(result.cost, float) or result.cost == cost
    path, total = replay(puzzle.start, puzzle.shape, result.actions, pricing(costs))
    assert (path[-1], total) == (puzzle.goal, result.cost)


@pytest.mark.parametrize("costs", COSTS, ids=str)
@pytest.mark.parametrize("shape", [(2, 4), (4, 2)], ids=str)
def test_any_goal_and_costs_against_dijkstra(shape, costs):
    generator = random.Random(f"{shape}{costs}")
    goal = tuple(generator.sample(range(8), 8))
    exact = costs_to(goal, shape, pricing(costs))
    for limit in "5kB", SMALL:
        for board in generator.sample(sorted(exact), 4):
            options = {"shape": shape, "costs": costs, "heuristic": "patterns"}
            puzzle = es.SlidingPuzzle(board, goal, **options).prepare(limit)
            assert puzzle.rung
            result = es.solve(puzzle)
            check(puzzle, result, exact[board], costs)
            for state in result.path[:9]:
                assert puzzle.heuristic(state) <= exact[state] + 1e-9


@pytest.mark.parametrize("costs", ["tile", {"D": 2}], ids=str)
def test_reflections_are_admissible_with_costs(costs):
    goal = (1, 2, 3, 4, 5, 6, 7, 8, 0)
    exact = costs_to(goal, (3, 3), pricing(costs))
    for board in random.Random(1).sample(sorted(exact), 150):
        puzzle = es.SlidingPuzzle(board, costs=costs).prepare("20kB")
        assert len(puzzle.rung.level) == 2
        assert puzzle.heuristic(board) <= exact[board]
        check(puzzle, es.solve(puzzle, table_limit="20kB"), exact[board], costs)


@pytest.mark.parametrize("search", [es.astar, es.idastar, es.smastar])
def test_both_engines_agree(search):
    board = "8 6 7 2 5 4 3 0 1"
    puzzles = [es.SlidingPuzzle(board, compile=c).prepare("20kB") for c in (0, 1)]
    plain, compiled = map(search, puzzles)
    check(puzzles[0], plain, 31)
    assert (plain.stats.compiled, compiled.stats.compiled) == (False, True)
    assert (plain.path, plain.stats.expanded) == (
        compiled.path,
        compiled.stats.expanded,
    )
    assert plain.stats.expanded < search(es.SlidingPuzzle(board)).stats.expanded / 4


@pytest.mark.parametrize("board", KORF)
def test_korf_boards_for_both_goals_share_their_tables(board):
    first = korf(board)
    check(first, es.solve(first, table_limit=SMALL), KORF[board])
    tables = store.stored()
    last = es.SlidingPuzzle([-tile % 16 for tile in reversed(first.start)])
    check(last, es.solve(last, table_limit=SMALL), KORF[board])
    assert store.stored() == tables != {}


@pytest.mark.parametrize("shape", [(3, 4), (2, 7), (4, 4), (2, 12), (6, 4), (5, 5)])
def test_scrambles_of_random_goals_against_linear_conflict(shape):
    generator = random.Random(3)
    goal = generator.sample(range(math.prod(shape)), math.prod(shape))
    walker, path = es.SlidingPuzzle(goal, goal, shape=shape), [tuple(goal)]
    for _ in range(34):
        children = [step[0] for step in walker.successors(path[-1])]
        path.append(generator.choice([c for c in children if c not in path[-2:]]))
    for board in path[20::7]:
        plain = es.SlidingPuzzle(board, goal, shape=shape, heuristic="linear_conflict")
        puzzle = es.SlidingPuzzle(board, goal, shape=shape, heuristic="patterns")
        check(puzzle, es.solve(puzzle, table_limit="10MB"), es.idastar(plain).cost)
        assert store.stored()


def test_an_easy_board_needs_neither_tables_nor_numba():
    script = """
import sys, estrella as es
assert es.solve(es.SlidingPuzzle([*range(1, 24), 0, 24])).cost == 1
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert store.stored() == {}


def test_the_climb_keeps_its_bound_and_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(plan, "_FIRST_TRY_SECONDS", 0)
    monkeypatch.setattr(ladder.Rung, "seconds", lambda rung: rung.size * 1e-11)
    puzzle = es.SlidingPuzzle("0 3 2 1 / 8 7 6 5 / 4 11 10 9")
    expected = es.idastar(puzzle).cost
    check(puzzle, es.solve(puzzle, table_limit=SMALL), expected)
    assert not any(name.startswith("tiles-4x3-8") for name in store.stored())
    bounds = []
    result = es.solve(puzzle, progress=lambda stats: bounds.append(stats.lower_bound))
    check(puzzle, result, expected)
    assert any(name.startswith("tiles-4x3-8") for name in store.stored())
    assert bounds == sorted(bounds)


def test_limits_hold_across_the_climb():
    result = es.solve(korf(HARD), max_expansions=20_000, table_limit=SMALL)
    assert (result.status, result.stats.expanded) == ("stopped", 20_000)
    assert 41 <= result.lower_bound <= 57
    assert es.solve(korf(EASY), max_cost=44, table_limit=SMALL).status == "no_solution"


@pytest.mark.parametrize("search", [es.solve, es.astar])
def test_the_time_limit_stops_a_build(search):
    result = search(korf(HARD, heuristic="patterns"), time_limit=0)
    assert (result.status, store.stored()) == ("stopped", {})
    assert "time limit" in result.reason


def test_with_no_room_for_tables_it_does_without():
    puzzle = korf(EASY, heuristic="patterns")
    check(puzzle, es.solve(puzzle, table_limit=0), 45)
    assert store.stored() == {}


def test_an_unsolvable_board_builds_nothing():
    puzzle = es.SlidingPuzzle([2, 1, *range(3, 16), 0], heuristic="patterns")
    assert (es.solve(puzzle).status, store.stored()) == ("no_solution", {})


def test_boards_without_tables():
    assert (
        es.solve(es.SlidingPuzzle("0 1 2", shape=(1, 3), heuristic="patterns")).cost
        == 2
    )
    with pytest.raises(es.InputError, match="up to 25 cells"):
        es.SlidingPuzzle(range(36), heuristic="patterns")


def test_stored_tables_are_not_built_again_unless_damaged(forget, monkeypatch):
    korf(EASY).prepare(SMALL)
    forget()
    with monkeypatch.context() as patch:
        patch.setattr(database, "build", lambda *_: pytest.fail("built again"))
        korf(EASY).prepare(SMALL)
    forget()
    for file in store.folder().glob("*.table"):
        file.write_bytes(bytes(byte ^ 0x55 for byte in file.read_bytes()))
    puzzle = korf(MEDIUM).prepare(SMALL)
    check(puzzle, es.idastar(puzzle), 55)


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    puzzle = korf(MEDIUM).prepare(SMALL)
    check(puzzle, es.idastar(puzzle), 55)


@pytest.fixture
def early_probes(monkeypatch):
    monkeypatch.setattr(probing, "_FIRST_STRETCH", 50)


@pytest.mark.usefixtures("early_probes")
@pytest.mark.parametrize("cost", [1, 3, 0.5])
def test_what_a_probe_finds_is_optimal(cost, monkeypatch):
    probe, outcomes = probing._probe, []

    def watched_probe(*arguments):
        outcomes.append(probe(*arguments))
        return outcomes[-1]

    monkeypatch.setattr(probing, "_probe", watched_probe)
    monkeypatch.setattr(probing, "_PROBE_SHARE", 5)
    costs = dict.fromkeys("UDLR", cost)
    for board, length in KORF.items():
        puzzle = korf(board, costs=costs, heuristic="patterns").prepare(SMALL)
        result = es.solve(puzzle)
        check(puzzle, result, length * cost, costs)
        assert result.lower_bound == result.cost
    assert {bool(outcome) for outcome in outcomes} == {True, False}


@pytest.mark.usefixtures("early_probes")
def test_probes_keep_to_the_limits_and_are_counted():
    puzzle = korf(HARD, heuristic="patterns").prepare(SMALL)
    for limit in range(0, 5000, 173):
        result = es.solve(puzzle, max_expansions=limit)
        assert (result.status, result.stats.expanded) == ("stopped", limit)
        assert f"{limit:,} expansion" in result.reason
        assert result.lower_bound <= 57
    result = es.solve(puzzle, max_cost=56)
    assert (result.status, result.lower_bound) == ("no_solution", 57)
    check(puzzle, es.solve(puzzle, memory_limit="2MB"), 57)
