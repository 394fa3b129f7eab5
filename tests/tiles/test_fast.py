"""Quick solutions of boards of any size."""

import math
import random

import pytest

import estrella as es
from estrella.tiles import path
from tests.tiles.oracles import check_replay, walk

KORF_FELNER_1 = "14 5 9 2 18 8 23 19 12 17 15 0 10 20 4 6 11 21 1 7 24 3 16 22 13"


def fast(puzzle, **limits):
    return es.solve(puzzle, optimal=False, **limits)


@pytest.mark.parametrize(
    "shape", [(1, 9), (2, 2), (2, 9), (9, 2), (3, 4), (8, 3), (8, 9)]
)
@pytest.mark.parametrize("costs", [None, "tile", {"U": 0.5, "L": 0}])
def test_any_shape_goal_and_costs(shape, costs):
    cells = math.prod(shape)
    seed = cells + len(str(costs))
    goal = random.Random(seed).sample(range(cells), cells)
    puzzle = es.SlidingPuzzle.random(shape, seed, goal=goal, costs=costs)
    result = fast(puzzle)
    check_replay(puzzle, result, costs)
    assert puzzle.heuristic(puzzle.start) <= result.lower_bound <= result.cost
    assert result.optimal == (result.lower_bound == result.cost)


def test_a_published_board_is_near_its_optimum_and_nearer_on_request():
    puzzle = es.SlidingPuzzle(KORF_FELNER_1, range(25))
    result = fast(puzzle)
    assert result.lower_bound <= 95 < result.cost <= 1.4 * 95
    assert not result.optimal
    assert 95 <= fast(puzzle, max_cost=result.cost - 2).cost < result.cost


def test_a_max_cost_below_the_optimum_is_proved_impossible():
    puzzle = es.SlidingPuzzle("867254301")
    assert fast(puzzle, max_cost=30).status == "no_solution"
    assert fast(puzzle, max_cost=31).cost == 31


def test_a_limit_stops_it_or_leaves_the_first_answer():
    puzzle = es.SlidingPuzzle(KORF_FELNER_1, range(25))
    for limit in 10, 1010:
        stopped = fast(puzzle, max_expansions=limit)
        assert (stopped.status, stopped.stats.expanded) == ("stopped", limit)
    rough = fast(puzzle, max_expansions=30_000)
    check_replay(puzzle, rough)
    assert rough.cost > fast(puzzle).cost


def test_a_large_board_near_its_goal_gets_the_optimum():
    result = fast(es.SlidingPuzzle(walk((30, 30), 20, seed=1)))
    assert result.optimal
    assert 0 < result.cost <= 20


def test_a_long_path_reads_as_a_list(monkeypatch):
    puzzle = es.SlidingPuzzle.random((2, 12), seed=1)
    boards = fast(puzzle).path
    monkeypatch.setattr(path, "_MOST_TILES_HELD", 0)
    lazy = fast(puzzle).path
    assert (type(boards), type(lazy)) == (list, path.LongPath)
    assert lazy == boards != lazy[::-1]
    assert [lazy[i] for i in range(-len(boards), len(boards))] == boards * 2
    assert lazy[200:3:-7] == boards[200:3:-7]
    with pytest.raises(IndexError):
        lazy[len(boards)]
