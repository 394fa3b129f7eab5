import random

import numpy as np
import pytest

from estrella import InputError
from estrella.tiles.board import draw, read_board

HARD = (8, 6, 7, 2, 5, 4, 3, 0, 1)
ROWS = [[8, 6, 7], [2, 5, 4], [3, 0, 1]]


@pytest.mark.parametrize(
    "board",
    [
        "8 6 7 2 5 4 3 0 1",
        " 8,6,7, 2,5,4, 3,_,1\n",
        "8;6;7;2;5;4;3;0;1",
        "8 6 7 / 2 5 4 / 3 0 1 /",
        "[8 6 7; 2 5 4; 3 0 1]",
        "8\t6\t7\r\n2\t5\t4\r\n\r\n3\t__\t1\r\n",
        '"8","6","7","2","5","4","3","_","1"',
        "867254301",
        "8672543_1",
        "867/254/301",
        "867 254 301",
        "[8, 6, 7, 2, 5,\n 4, 3, 0, 1]",
        str(HARD),
        str(ROWS),
        str(np.array(ROWS)),
        HARD,
        ROWS,
        np.array(ROWS, dtype=np.uint8),
        np.array(HARD),
        list(np.array(ROWS)),
        list(np.array(HARD)),
        [8, 6, 7, 2, 5, 4, 3, "_", 1],
        list("867254301"),
    ],
)
@pytest.mark.parametrize("shape", [None, (3, 3), "3x3"])
def test_every_spelling_gives_the_same_board(board, shape):
    tiles, found = read_board(board, shape)
    assert (tiles, found) == (HARD, (3, 3))
    assert {type(tile) for tile in tiles} == {int}


@pytest.mark.parametrize(
    ("board", "shape", "found"),
    [
        ("1 2 3 0", None, (2, 2)),
        ("1 2 3 0", "1 X 4", (1, 4)),
        ("[[1, 2, 3, 0]]", None, (1, 4)),
        ([[1, 2, 3, 0]], None, (1, 4)),
        ("1/2/3/0", None, (4, 1)),
        (range(12), np.array([3, 4]), (3, 4)),
        ("0", None, (1, 1)),
    ],
)
def test_shapes(board, shape, found):
    assert read_board(board, shape)[1] == found


def test_a_drawn_board_reads_back():
    rng = random.Random(1)
    for rows in [*range(1, 13), 30]:
        for columns in [*range(1, 13), 30]:
            shape = rows, columns
            tiles = tuple(rng.sample(range(rows * columns), rows * columns))
            given = shape if rows == 1 else None
            assert read_board(draw(tiles, shape), given) == (tiles, shape)


@pytest.mark.parametrize(
    ("board", "shape", "message"),
    [
        ("1 1 3 0", None, "repeats tile 1 and lacks tile 2"),
        ("867254300", None, "repeats the blank and lacks tile 1"),
        ("1 2 3 4", None, "has tile 4 and lacks a blank"),
        ("1 2 -3 0", None, "has tile -3"),
        ("2 3 4 5 6 7 8 10", None, "8 cells, which make no square"),
        ("1 2 x 0", None, "'x' for a tile"),
        ("1 2 3.5 0", None, "'3.5' for a tile"),
        ("1 2 0 " + "9" * 5000, None, "for a tile"),
        ([1, 2, 3.5, 0], None, "3.5 for a tile"),
        ([True, 2, 3, 0], None, "True for a tile"),
        ([1, 2, 3, None], None, "None for a tile"),
        ([[1, 2], 3, 0], None, r"\[1, 2\] for a tile"),
        (np.zeros((2, 2)), None, "0.0 for a tile"),
        ("1 2 3/4 0", None, "Row 2 of the goal has 2 cells, but row 1 has 3"),
        ("867/25/4301", None, "Row 2 of the goal has 2 cells"),
        ("1 2 3/4 5 0", (3, 2), "2 rows of 3, but the shape is 3x2"),
        ("1 2 3 0", "2x3", "4 cells, but the shape 2x3 has 6"),
        ("1 2 3 0", "2by2", "such as 3x4"),
        ("1 2 3 0", (-2, -2), "such as 3x4"),
        ("1 2 3 0", 2, "such as 3x4"),
        ("", None, "no tiles"),
        ([[]], None, "no tiles"),
        (None, None, "text, a list or an array"),
        ({1, 2, 3, 0}, None, "text, a list or an array"),
        (range(10**12), None, "limit of 900 cells"),
        ("1 " * 961, None, "limit of 900 cells"),
        (np.zeros((31, 31), int), None, "limit of 900 cells"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_board_is_refused_with_its_cause(board, shape, message):
    with pytest.raises(InputError, match=message):
        read_board(board, shape, "goal")
