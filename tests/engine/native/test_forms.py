"""Each way of writing a problem gives, compiled, exactly what it gives in Python."""

import enum
import functools
import itertools
import math
import operator
import random
from typing import NamedTuple

import numba
import numpy as np
import pytest

from estrella.core.problem import Problem
from tests.engine.native.calling import Called

KNIGHT = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))
WALLS = {(1, 1), (2, 3), (0, 4), (3, 3)}
GRID = [[(3 * r + c) % 4 for c in range(6)] for r in range(6)]
MAZE = ["..#.1.", ".##.2.", "......", "#.#.9#", "..é...", "....#."]
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
ROADS = {0: [(1, 2), (2, 0.5)], 1: [], 2: [(0, math.inf)], 4: [(5, 1, "far")]}
NEAR = ((1,), (0, 2), (1, 3, 5), (), (0,), (4, 3))
BYTES = np.arange(200, 236, dtype=np.uint8).reshape(6, 6)
GOAL = (0, 1, 2, 3, 4, 5)
FORMS = []


def form(function):
    FORMS.append(function)
    return function


@form
def knight(s):
    x, y, rest = s[0], s[1], s[2:]
    for dx, dy in KNIGHT:
        if 0 <= x + dx < 6 and 0 <= y + dy < 6 and (x + dx, y + dy) not in WALLS:
            yield (x + dx, y + dy, *rest), GRID[x + dx][y + dy], f"{dx:+d},{dy!r}"


@form
def pancakes(s):
    return [(s[:k][::-1] + s[k:], k, "flip " + str(k)) for k in range(2, len(s) + 1)]


@form
def tuple_surgery(s):
    for i in range(len(s)):
        yield s[:i] + (s[i] + 1,) + s[i + 1 :], 1  # noqa: RUF005
        yield (*s[:i], 7, *s[i + 1 :]), s.count(i)
    yield tuple(x + (i == s.index(max(s))) for i, x in enumerate(s)), 2
    yield s[s[0] :: -2][:1] * 2 + tuple(reversed(s[-4:])), len(s[s[1] - 9 : s[2] : 2])
    grown = ()
    for x in s:
        grown += (x // 2,)
    yield grown, int(grown < s) + 2 * (s[:2] == s[2:4])


@form
def lists(s):
    steps = []
    for i, j in itertools.combinations(range(4), 2):
        t = list(s)
        t[i], t[j] = t[j], t[i]
        steps.append((tuple(t), 1))
    t = sorted(s, key=lambda x: x % 3, reverse=True)
    t.insert(s[0] - 3, t.pop(s[1]))
    t[1:3] = [9, 8]
    del t[2]
    t += [4, 4]
    t.remove(4)
    t.reverse()
    t[:3] = reversed(t[:3])
    steps.append((tuple(t), 0.5, "shuffle"))
    return steps if s[0] else []


@form
def nested_lists(s):
    pegs = [[] for _ in range(6)]
    for disc, peg in enumerate(s):
        pegs[peg].append(disc)
    tops = [peg[0] if peg else None for peg in pegs]
    for a, top in enumerate(tops):
        if top is not None and (tops[a - 1] is None or tops[a - 1] > top):
            yield tuple(a - 1 if d == top else p for d, p in enumerate(s)), top


@form
def text_and_tables(s):
    for name, (dr, dc) in MOVES.items():
        r, c = (s[0] + dr) % 6, (s[1] + dc) % 6
        if MAZE[r][c] != "#" and name != "down":
            cost = int(MAZE[r][c]) if MAZE[r][c] in "129" else MOVES[name][1] + 1
            yield (r, c) + s[2:], cost, name.upper()  # noqa: RUF005
    for step in ROADS.get(s[0], ()):
        yield (step[0],) * 6, step[1]
    for n in NEAR[s[1]]:
        yield GOAL, int(BYTES[n, s[2]]) + int(BYTES[n][-1]) + BYTES.shape[0]


@form
def reductions(s):
    yield s, sum(abs(a - b) for a, b in zip(s, GOAL, strict=True) if a)
    yield s, any(x > 4 for x in s) + 2 * all(s) + min(s[1:], default=9)
    yield s, max((x, -i) for i, x in enumerate(s, 1))[0] + min(s[0], 2.5, s[1])
    yield s, sum(x / 10 for x in s) + math.hypot(s[0] / 7, s[1]) + math.sqrt(s[2])
    yield s, next((i for i in range(5, -1, -1) if s[i] == 2), math.inf)
    yield s, sum(map(operator.mul, s, filter(None, s)))
    best = math.inf
    for a, b in itertools.pairwise(s):
        best = min(best, abs(a - b))
    yield s, best
    yield s, max(s, key=s.count) + max(s[0], s[1], 2, s[3])


@functools.cache
def ways(n, k=2):
    return 1 if n < 2 else sum(ways(n - i) for i in range(1, k + 1))


@numba.njit
def triangle(n):
    return n * (n + 1) // 2


def shifted(s, *, by):
    for dx, dy in itertools.product((-by, by), repeat=2):
        yield (s[0] + dx, s[1] + dy, *s[2:]), 1


nudged = functools.partial(shifted, by=2)


@form
def helpers(s):
    total = 0

    def add(x, scale=3):
        return x * scale + total

    for x in s:
        total = add(x) % 11
    yield from nudged(s)
    yield s, ways(s[0]) + triangle(s[1]) + total + add(s[2], scale=2)
    yield s, ways(*s[3:5]) + (3 in (x + 1 for x in s)) + math.dist(s[:2], s[4:])


class Turn(enum.Enum):
    LEFT = -1
    RIGHT = 1


class Point(NamedTuple):
    x: int
    y: int = 0


def norm(p):
    return abs(p.x) + abs(p.y)


class Job(NamedTuple):
    length: int
    needs: tuple


class Shop:
    limit = 4

    def __init__(self):
        self.jobs = [Job(3, ()), Job(1, (0,)), Job(2, (0, 1))]
        self.turn = Turn.LEFT
        self.origin = Point(1, 2)

    @property
    def size(self):
        return len(self.jobs)

    @staticmethod
    def twice(n):
        return 2 * n

    def successors(self, s):
        for job in self.jobs:
            if all(s[i] < self.limit for i in job.needs):
                yield s, self.twice(job.length) + self.size + self.jobs[1].length, job
        point = Point(s[0] * self.turn.value, y=self.origin.y)
        yield point + s[2:], norm(point), self.turn if s[1] else Turn.RIGHT


form(Shop().successors)


class Bag(NamedTuple):
    count: int
    items: tuple


NOWHERE = set()
TREE = tuple(tuple(range(n, 2 * n)) for n in range(6))


def digits(n):
    while n:
        n, digit = divmod(n, 3)
        yield digit
        yield -digit


@form
def iterators_and_scopes(s):
    def near(a: int, b: tuple[int, int] = (1, 2)) -> int | None:
        return None if a > 3 else a + b[1]

    stream, i = digits(50 + s[0] * s[1]), 7
    first = next(stream)
    for a in stream:
        yield s, abs(first + a + next(stream, 9))
    yield s, next(stream, 5) + (near(s[0]) or 0)
    sums = [sum(x * i for x in s) for i in range(3)]
    yield s, sums[s[0] % 3] + i, "-".join(str(x) for x in s)
    if (n := s[2] - s[3]) > 0 and s[:2] not in NOWHERE:
        yield s, n + bin(n).count("1") + (n in range(5, 0, -2)), None
    pairs, bag = MOVES.items(), Bag(s[0], s[1:])
    yield s, sum(dr * dc + 1 for _, (dr, dc) in pairs for _ in pairs), 3
    yield s, bag.count + sum(TREE[bag.items[0]]) + len(ROADS.get(s[4], []))
    low, high = (x + 1 for x in s[:2])
    yield s, float("inf") if low > high else len([*zip(s, s, s[1:], strict=False)])


@pytest.mark.parametrize("successors", FORMS, ids=lambda function: function.__name__)
def test_form(successors):
    native = Called(Problem(GOAL, successors))
    rng = random.Random(1)
    for _ in range(200):
        state = tuple(rng.randrange(6) for _ in GOAL)
        assert native.expand(state) == [step[:2] for step in successors(state)]


def test_operators_estimates_and_goal_test():
    operators = {"half": lambda n: None if n % 2 else n // 2, "up": lambda n: n + 1}
    problem = Problem.from_operators(
        1, operators, {"up": 3}, heuristic={1: 4, 2: -1}, is_goal=lambda n: n & 4
    )
    native = Called(problem)
    assert native.functions.cost_type is int
    assert native.expand(6) == [(3, 1), (7, 3)]
    assert native.expand(-3) == [(-2, 3)]
    assert [native.estimate(n) for n in (1, 2, 3)] == [4, 0, None]
    assert [native.is_goal(n) for n in (3, 4)] == [0, 1]


def test_neighbors_of_a_named_tuple():
    problem = Problem(
        Point(0, 0),
        neighbors=lambda p: (Point(p.x + 1, p.y), p._replace(y=p.y - 1)),
        heuristic=lambda p: math.inf if p.x > 5 else norm(p),
        goal=Point(1, 1),
    )
    native = Called(problem)
    assert native.functions.integer_steps
    assert native.functions.cost_type is float
    assert native.functions.is_goal == 0
    steps = native.expand(Point(1, 2))
    assert [(p.x, p.y, cost) for p, cost in steps] == [(2, 2, 1), (1, 1, 1)]
    assert native.expand(Point(1, 2), capacity=1) == "full"
    assert [native.estimate(Point(x, -1)) for x in (5, 6)] == [6, math.inf]
