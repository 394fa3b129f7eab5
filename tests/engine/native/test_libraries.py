"""Sets, dictionaries, the standard library and NumPy give what they do in Python."""

import heapq
import itertools
import math
import random
from collections import deque
from typing import NamedTuple

import numba
import numpy as np
import pytest

from estrella.core.problem import Problem
from tests.engine.native.calling import Called

TARGETS = {1, 3, 4}
NAMES = {0: "a", 1: "B", 2: "7", 3: "#", 4: "aB", 5: ""}
ROWS = [[1, 2], [3]]
MAZE = np.array([["#", ".", "#"], ["", "#", "é"]])
REALS = np.random.default_rng(0).random((6, 300))
COUNTS = np.random.default_rng(1).integers(-9, 9, (6, 6))
CUBE = np.arange(216, dtype=np.int32).reshape(6, 6, 6)


class Cell(NamedTuple):
    count: int | None
    max: int


CELLS = [Cell(None if i % 2 else i, i) for i in range(6)]


def stars(s):
    first, *rest = s
    *most, last = rest
    a, *middle, b, c = (x + 1 for x in s[: 3 + first % 3])
    yield first + 2 * last + sum(most) + len(rest) + a * b - c + len(middle)
    yield CELLS[first].count is None
    yield CELLS[first].max


def backwards(s):
    return [*backwards(s[1:]), s[0]] if s else []


def copies(s):
    rows, items = [row[:] for row in ROWS], backwards(s)
    rows[s[0] % 2][0] = s[1] / 2
    items.append(0.5)
    yield rows[0][0] + rows[1][0] + sum(items)
    items.clear()
    least = math.inf
    for x in s:
        least = min(least, x)
    yield s[least] + len(items) + len({"name": "action", "number": least})
    yield MAZE[s[0] % 2, s[1] % 3] == "#"
    yield len(MAZE[1][s[1] % 3])
    yield "abca".count(chr(97 + s[0])) + "xab".find(NAMES[s[1]])


def sets(s):
    seen = set()
    for x in s:
        seen.add(x)
    seen.discard(2)
    other = {x + 1 for x in s[:3]} | {0}
    yield len(seen) + 10 * (3 in seen) + 100 * (set(s[:3]) == TARGETS)
    yield (
        sum(seen & TARGETS)
        + 10 * len(other - seen)
        + 100 * max(other ^ seen, default=0)
    )
    yield (seen >= TARGETS) + 2 * (other < seen) + 4 * TARGETS.isdisjoint(s[:2])
    other |= {7, 8, 9}
    other.remove(0)
    yield sorted(other)[1] + len({(x, y) for x, y in zip(s, s[2:], strict=False)})


def dictionaries(s):
    counts, places = {}, {}
    for i, x in enumerate(s):
        counts[x] = counts.get(x, 0) + 1
        places.setdefault(x % 2, []).append(i)
    del counts[s[1]]
    yield sum(i * k * v for i, (k, v) in enumerate(counts.items())) + len(counts)
    yield sum(places[s[0] % 2]) + next(iter(places)) + sum(counts.values())
    moves = {"up": (s[0], 1), "down": (s[1], -1)}
    yield moves["down"][0] + {x: i for i, x in enumerate(s)}.pop(s[2])
    yield max(counts, key=lambda k: counts[k], default=9)


def standard_library(s):
    heap, queue = [], deque(s)
    for i, x in enumerate(s):
        heapq.heappush(heap, (x, i))
    yield heapq.heappop(heap)[1] + 10 * heapq.heappop(heap)[1] + queue.popleft()
    for ways in (
        [sum(w) * w[0] for w in itertools.combinations(s, s[0] + 1)],
        [w[0] - w[-1] for w in itertools.permutations(s[: s[1] % 4 + 1])],
        [w[0] - 2 * w[2] for w in itertools.product(s[:2], repeat=3)],
        list(itertools.chain(s, range(2))),
    ):
        yield sum(i * x for i, x in enumerate(ways))
    yield (
        math.prod(s) + math.isqrt(sum(s)) + math.comb(s[0], s[1]) + math.factorial(s[2])
    )
    name = NAMES[s[0]]
    yield name.isdigit() + 2 * name.isalpha() + 4 * name.islower() + 8 * name.isupper()
    yield (name.lower() == "ab") + 2 * (name.upper() in "AB")


@numba.njit
def histogram(s):
    counts = np.zeros(6, np.int64)
    for x in s:
        counts[x] += 1
    return counts


def scratch_arrays(s):
    grid = np.zeros((6, 6), dtype=np.int8)
    column = grid[:, s[0]]
    grid[s[1], 1:4] = 2.9
    grid[s[2] :, s[3]] = s[s[2] :]
    grid[s[:2]] -= 1
    grid[1:] = grid[:-1]
    yield column.sum() + 100 * np.count_nonzero(grid)
    best = np.full(6, np.inf)
    best[s[0]] = 1
    best[1:3] *= 0.5
    yield np.argmin(best) + best.min() + histogram(s).max()
    board = np.array(s).reshape(2, 3).copy()
    board[0, 1], board[1, 2] = board[1, 2], board[0, 1]
    yield tuple(board.T.flatten())[2] + board.size + board.ndim


def reductions(s):
    row = REALS[s[0], : 1 + 59 * s[1]]
    yield np.sum(row)
    yield row.mean() + REALS[:, s[2]].max()
    yield (
        COUNTS.min(axis=0)[s[0]] + np.sum(COUNTS, axis=1)[s[1]] + COUNTS[s[2]].argmax()
    )
    yield (COUNTS[s[0] : s[0] + 2, s[1] : s[1] + 2] > 4).any() + 2 * np.all(np.array(s))
    yield CUBE[s[0], ::-2, s[1]].sum() + CUBE[s[0], s[1]][s[2]] + CUBE[s[:3]]


def masks(s):
    board = np.array(s, COUNTS.dtype).reshape(-1, 3)
    cells = board.ravel()
    board[board > 3] = 0
    yield np.cumsum(cells)[4] + board[board > 1].sum() + np.int32(s[0] / 2)
    yield sum(3 * r + c for r, c in np.argwhere(board))
    yield np.where(cells > 1, REALS[0, :6], np.inf).min()


def whole_arrays(s):
    row = COUNTS[s[0]]
    yield np.abs(np.array(s) - row).sum() + (COUNTS * row - 1)[s[1], s[2]] + row @ s
    yield np.sqrt(((REALS[s[0]] - REALS[s[1]]) ** 2).sum())
    yield row[~(row < 0)].sum() + row[list(s)].sum() + np.sort(-row)[1]
    yield sum(np.nonzero(row > s[1])[0]) + np.array_equal(np.arange(2), s[:2])
    yield np.minimum(row, s[1]).sum() + np.clip(s[2], 1, 3) + np.sign(s[0] - s[1])
    yield np.floor(s[0] / 4) + np.round(s[1] / 2) + np.hypot(s[2], s[3])


@pytest.mark.parametrize(
    "values",
    [
        stars,
        copies,
        masks,
        sets,
        dictionaries,
        standard_library,
        scratch_arrays,
        reductions,
        whole_arrays,
    ],
)
def test_values(values):
    def successors(s):
        for value in values(s):
            yield (int(value < 0), *s[1:]), abs(float(value))

    native, rng = Called(Problem((0,) * 6, successors)), random.Random(1)
    for _ in range(200):
        state = tuple(rng.randrange(6) for _ in range(6))
        assert native.expand(state) == list(successors(state)), state
