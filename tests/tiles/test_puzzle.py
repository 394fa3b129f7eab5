"""Sliding puzzles, against a plain breadth-first and Dijkstra search."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest

import estrella as es
from tests.oracles import counts
from tests.tiles.oracles import check_replay, costs_to, pricing, walk

HEURISTICS = ["misplaced", "manhattan", "linear_conflict"]
COSTS = [
    None,
    "tile",
    {"U": 1, "D": 5, "L": 2, "R": 1},
    {"U": 0.1, "D": 2**0.5, "L": 0.3, "R": 1},
    {"U": Fraction(1, 3), "L": Fraction(5, 2)},
    {"U": 0, "D": 0},
]


@pytest.fixture(scope="module")
def eight_puzzles():
    return costs_to((1, 2, 3, 4, 5, 6, 7, 8, 0), (3, 3))


def test_the_whole_eight_puzzle(eight_puzzles):
    assert len(eight_puzzles) == 181_440
    assert Counter(eight_puzzles.values())[31] == 2
    assert es.distances(es.SlidingPuzzle("123456780")) == eight_puzzles


def test_every_heuristic_is_admissible_on_every_eight_puzzle(eight_puzzles):
    functions = [
        es.SlidingPuzzle("123456780", heuristic=h).heuristic for h in HEURISTICS
    ]
    for board, distance in eight_puzzles.items():
        misplaced, manhattan, conflict = (h(board) for h in functions)
        assert misplaced <= manhattan <= conflict <= distance


def test_the_heuristics_have_their_textbook_values():
    board = (3, 2, 1, 4, 5, 6, 8, 7, 0)  # Three tiles reversed, and two.
    values = [es.SlidingPuzzle(board, heuristic=h).heuristic(board) for h in HEURISTICS]
    assert values == [4, 6, 12]


@pytest.mark.parametrize("search", [es.solve, es.astar, es.idastar, es.smastar])
def test_the_hardest_eight_puzzle(search):
    puzzle = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1")
    result = search(puzzle)
    assert (result.cost, result.optimal, result.assumes_admissible) == (31, True, False)
    check_replay(puzzle, result)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 2), (2, 3), (3, 2)])
def test_solvability_is_judged_against_the_goal(shape):
    boards = list(itertools.permutations(range(math.prod(shape))))
    for goal in random.Random(0).choices(boards, k=3):
        solvable = costs_to(goal, shape)
        for board in boards:
            result = es.solve(es.SlidingPuzzle(board, goal, shape=shape))
            assert result.cost == solvable.get(board, math.inf)
            assert result or (result.status, result.stats.expanded) == (
                "no_solution",
                0,
            )


@pytest.mark.parametrize("costs", COSTS, ids=str)
@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_any_goal_and_costs(heuristic, costs):
    generator = random.Random(1)
    for shape in (2, 3), (3, 2):
        goal = tuple(generator.sample(range(6), 6))
        left = costs_to(goal, shape, pricing(costs))
        options = {"goal": goal, "shape": shape, "heuristic": heuristic, "costs": costs}
        h = es.SlidingPuzzle(goal, **options).heuristic
        assert all(h(board) <= cost + 1e-12 for board, cost in left.items())
        for board, search in itertools.product(
            generator.sample(sorted(left), 3), [es.solve, es.idastar, es.smastar]
        ):
            puzzle = es.SlidingPuzzle(board, **options, compile=False)
            result = search(puzzle)
            assert (result.cost, result.optimal) == (pytest.approx(left[board]), True)
            check_replay(puzzle, result, costs)


@pytest.mark.parametrize(
    ("shape", "costs"), [((4, 4), None), ((3, 3), COSTS[3]), ((5, 6), "tile")]
)
@pytest.mark.parametrize("search", [es.astar, es.idastar])
def test_the_engines_agree(shape, costs, search):
    options = {"shape": shape, "costs": costs, "heuristic": "linear_conflict"}
    for seed in range(5):
        board = walk(shape, 40, seed)
        plain, compiled = (
            es.SlidingPuzzle(board, **options, compile=c) for c in (0, 1)
        )
        own = es.Problem(
            board, plain.successors, goal=plain.goal, heuristic=plain.heuristic
        )
        assert counts(search(plain)) == counts(search(compiled))
        assert search is es.idastar or counts(search(plain)) == counts(search(own))


def test_a_long_search_moves_to_compiled_code_and_counts_the_same():
    board = "14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15"  # Korf's twelfth.
    options = {"goal": range(16), "heuristic": "manhattan"}
    automatic = es.idastar(es.SlidingPuzzle(board, **options))
    assert (automatic.cost, automatic.stats.compiled) == (45, True)
    forced = es.idastar(es.SlidingPuzzle(board, **options, compile=True))
    assert counts(automatic) == counts(forced)


def test_the_users_heuristic_is_never_replaced():
    seen = set()
    puzzle = es.SlidingPuzzle("123405786", heuristic=lambda board: seen.add(board) or 0)
    result = es.solve(puzzle)
    assert (result.cost, result.assumes_admissible) == (2, True)
    assert len(seen) > 5


def test_random_boards_are_solvable_and_repeatable():
    boards = {es.SlidingPuzzle.random((2, 2), seed=seed).start for seed in range(200)}
    assert boards == set(costs_to((1, 2, 3, 0), (2, 2)))
    assert len({es.SlidingPuzzle.random("4x4", seed=1).start for _ in "ab"}) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"heuristic": "manhatan"}, "did you mean 'manhattan'"),
        ({"costs": {"U": -1}}, "cost of U"),
        ({"costs": {"N": 1}}, "U, D, L and R"),
        ({"costs": "tiles"}, "costs must be"),
        ({"goal": "1 2 3 4 5 0"}, "goal has 6 cells"),
        ({"gaol": "1230"}, "did you mean 'goal'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(es.InputError, match=message):
        es.SlidingPuzzle("1203", **options)
