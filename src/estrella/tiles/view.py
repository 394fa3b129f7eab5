"""A sliding puzzle's states are drawn as boards."""

from itertools import product

from estrella.core.views import Board
from estrella.tiles.board import Shape, Tiles


def board_view(shape: Shape, goal: Tiles) -> Board:
    rows, columns = shape
    return Board(list(product(range(rows), range(columns))), goal=goal, blank=0)
