import math
import random

import pytest

import estrella as es
from estrella.tables.watch import Watch
from estrella.tiles.patterns import database
from estrella.tiles.patterns.partitions import canonical, levels
from tests.tiles.oracles import costs_to

# Positions at each distance from a goal with the blank in a corner (OEIS A089473).
DISTRIBUTIONS = {
    (3, 3): """1 2 4 8 16 20 39 62 116 152 286 396 748 1024 1893 2512 4485 5638 9529
        10878 16993 17110 23952 20224 24047 15578 14560 6274 3910 760 221 2""",
}
SHAPES = [(r, c) for r in range(2, 13) for c in range(2, 13) if r * c <= 25]


def whole_board(shape):
    return canonical(shape, 0, tuple(range(1, math.prod(shape))))[0]


def test_sizes_by_distance_are_the_published_ones():
    _, sizes = database.build(whole_board((3, 3)), Watch())
    assert sizes == list(map(int, DISTRIBUTIONS[3, 3].split()))


def test_half_of_all_two_by_five_boards_are_within_55_moves():
    _, sizes = database.build(whole_board((2, 5)), Watch())
    assert (sum(sizes), len(sizes) - 1) == (math.factorial(10) // 2, 55)


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (3, 2), (2, 4), (3, 3)])
def test_a_table_of_all_the_tiles_is_exact(shape):
    generator = random.Random(1)
    goal = tuple(generator.sample(range(math.prod(shape)), math.prod(shape)))
    exact = costs_to(goal, shape, lambda action, tile: 1)
    puzzle = es.SlidingPuzzle(goal, goal, shape=shape, heuristic="patterns")
    for board in generator.sample(sorted(exact), min(len(exact), 400)):
        assert puzzle.heuristic(board) == exact[board]


@pytest.mark.parametrize(("shape", "blank"), [((2, 4), 1), ((3, 3), 4), ((3, 3), 8)])
def test_the_estimate_is_the_greatest_sum_of_its_patterns_own_moves(shape, blank):
    cells = math.prod(shape)
    goal = (*range(1, blank + 1), 0, *range(blank + 1, cells))
    puzzle = es.SlidingPuzzle(goal, goal, shape=shape, compile=False)
    puzzle.prepare("5kB" if cells == 8 else "20kB")

    def own_moves(part):
        tiles = {0, *(goal[cell] for cell in part)}

        def blur(board):
            return tuple(tile if tile in tiles else -1 for tile in board)

        table = costs_to(blur(goal), shape, lambda action, tile: int(tile > 0))
        return lambda board: table[blur(board)]

    level = [list(map(own_moves, partition)) for partition in puzzle.rung.level]
    assert len(level[0]) > 1
    for seed in range(200):
        board = es.SlidingPuzzle.random(shape, seed, goal=goal).start
        sums = [sum(table(board) for table in partition) for partition in level]
        assert puzzle.heuristic(board) == max(sums)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_partition_has_each_tile_once(shape):
    cells = range(math.prod(shape))
    for blank in cells:
        assert levels(shape, blank)
        for partition in (each for level in levels(shape, blank) for each in level):
            assert sorted(sum(partition, (blank,))) == list(cells)
            assert max(len(partition), *map(len, partition)) <= 8
