"""Compiled arithmetic gives Python's result, or fails where 64 bits cannot."""

import itertools
import math
import random

import numpy as np

from estrella.core.problem import Problem
from tests.engine.native.calling import Called

EDGES = [0, 1, 2, 3, 7, 62, 63, 64, 65, 2**31, 2**32 + 1, 2**53 + 1, 2**63 - 1]
EDGES += [-n for n in EDGES] + [-(2**63)]


def calculate(i, a, b):
    if i < 4:
        return a + b if i == 0 else a - b if i == 1 else a * b if i == 2 else a // b
    if i < 8:
        return a % b if i == 4 else -a if i == 5 else abs(a) if i == 6 else a >> b
    if i == 8:
        return a // 8 ^ a % 8 ^ b // -3 ^ b % 5 ^ (~a & b | (a > b))
    if i < 12:
        return a << min(b, 99) if i == 9 else a ** (b % 70) if i == 10 else sum([a, b])
    if i == 12:
        return int(a % 1000 * 2.0 ** (b % 70))
    if i == 13:
        return round(a % 1000 / 2) + math.floor(b % 9 * -0.3) + math.ceil(b % 7 * 0.3)
    if i == 14:
        return (a % 1000).bit_length() + (b // 2).bit_count() + math.gcd(a // 2, b // 2)
    a *= 3
    return a


def expected(function, *args):
    try:
        result = function(*args)
    except (ArithmeticError, ValueError):
        return None
    return [((result, 0, 0), 1)] if -(2**63) <= result < 2**63 else None


def test_integers_at_the_edges():
    def successors(s):
        yield (calculate(s[0], s[1], s[2]), 0, 0), 1

    native = Called(Problem((0, 0, 0), successors))
    for state in itertools.product(range(16), EDGES, EDGES):
        assert native.expand(state, 1) == expected(calculate, *state), state


def test_floats_to_the_last_bit():
    def successors(s):
        x, y = s[0] / 7, s[1] / 13
        for value in (
            x // y,
            x % y,
            x**2 + abs(y) ** 0.5 + y**-2,
            math.hypot(x, y),
            math.sin(x) * math.cos(math.radians(y)) + math.atan2(x, y),
            math.log(abs(y)) + math.exp(x / 1000),
            sum([x, 1e9, y, 3, -1e9]),
        ):
            yield (int(value < 0), 0), abs(value)

    native, rng = Called(Problem((0, 0), successors)), random.Random(2)
    for _ in range(2000):
        state = rng.randint(-999, 999), rng.randint(-999, 999) or 1
        assert native.expand(state) == list(successors(state))
    assert native.expand((1, 0)) is None


def test_squares_and_roots_are_those_of_pow():
    def successors(n):
        for i in range(n, n + 50):
            yield 0, (i / 7) ** 2
            yield 0, (i / 7) ** 0.5

    native = Called(Problem(0, successors))
    for n in range(0, 50_000, 50):
        assert native.expand(n) == list(successors(n))


def test_array_elements_are_widened():
    small = np.array([200, 100], np.uint8)
    signed = np.array([[1, -(2**31)], [3, 4]], ">i4").T
    huge = np.array([2**60 + 1, 2**63], np.uint64)
    flags, third = np.array([True, False]), np.array([1 / 3], np.float32)

    def successors(i):
        yield small[0] + small[1], flags[0] + flags[i] + third[0]
        yield signed[1, 0] - signed[:1][0][1], 0
        yield huge[i] - 2**61, 0

    native = Called(Problem(0, successors))
    first = (300, 2 + float(third[0]))
    assert native.expand(0) == [first, (-(2**31) - 3, 0), (1 - 2**60, 0)]
    assert native.expand(1) is None
