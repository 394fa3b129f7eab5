"""Plain searches over sliding puzzles, which share no code with the package."""

import heapq
import math
import random

import pytest

STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
BACK = dict(zip("UDLR", "DURL", strict=True))


def slides(board, shape):
    """Yield each action of the blank, the tile it moves and the board after it."""
    blank = board.index(0)
    row, column = divmod(blank, shape[1])
    for action, (down, right) in STEPS.items():
        if 0 <= row + down < shape[0] and 0 <= column + right < shape[1]:
            cell, after = blank + down * shape[1] + right, list(board)
            after[blank], after[cell] = board[cell], 0
            yield action, board[cell], tuple(after)


def pricing(costs):
    if costs == "tile":
        return lambda action, tile: tile
    return lambda action, tile: (costs or {}).get(action, 1)


def costs_to(goal, shape, price=lambda action, tile: 1):
    """Return the least cost from every board to `goal`."""
    done, heap = {}, [(0, goal)]
    while heap:
        cost, board = heapq.heappop(heap)
        if board not in done:
            done[board] = cost
            for action, tile, before in slides(board, shape):
                if before not in done:
                    heapq.heappush(heap, (cost + price(BACK[action], tile), before))
    return done


def slide(board, shape, action):
    """Return the tile that an action moves and the board after it, or None."""
    return next(((t, b) for a, t, b in slides(board, shape) if a == action), None)


def walk(shape, moves, seed):
    generator, board = random.Random(seed), (*range(1, math.prod(shape)), 0)
    for _ in range(moves):
        board = (slide(board, shape, generator.choice("UDLR")) or [board])[-1]
    return board


def replay(board, shape, actions, price):
    """Return the boards that `actions` lead through, and their cost."""
    path, total = [board], 0
    for action in actions:
        tile, board = slide(board, shape, action)
        path.append(board)
        total += price(action, tile)
    return path, total


def check_replay(puzzle, result, costs=None):
    path, total = replay(puzzle.start, puzzle.shape, result.actions, pricing(costs))
    assert path == list(result.path)
    assert path[-1] == puzzle.goal
    assert total == pytest.approx(result.cost)
