"""What cannot be compiled, or fails when it runs, says where and why."""

import math
import random
from fractions import Fraction
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

import estrella as es
from tests.engine.native.calling import Called

SEEN = []
TABLE = np.zeros(3, int)
FLAGS = np.zeros(3, bool)
WALLS = {1, 2}
ITEMS = [SimpleNamespace(weight=1)]
HUGE = [np.uint64(2**63)]
calls = 0


class Vector(NamedTuple):
    x: int
    y: int

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)


def counts(n):
    global calls
    calls += 1


def writes(n):
    TABLE[n] = 1


def truncates(n):
    row = np.arange(n)
    row += 0.5


def catches(n):
    try:
        return 1 // n
    except ZeroDivisionError:
        return 0


def countdown(n):
    yield n
    if n:
        yield from countdown(n - 1)


def endless(n):
    return n and endless(n) + 1


def nests(n):
    pair = ()
    for i in range(n):
        pair = (pair, i)
    return len(pair)


@pytest.mark.parametrize(
    ("heuristic", "words"),
    [
        (counts, ["read-only", "calls += 1"]),
        (writes, ["read-only", "TABLE[n] = 1"]),
        (lambda n: SEEN.append(n), ["read-only", "SEEN.append"]),
        (catches, ["try"]),
        (lambda n: print(n), ["print()", "lambda n: print(n)"]),
        (lambda n: random.random(), ["random()"]),
        (lambda n: Fraction(n, 2), ["Fraction()"]),
        (lambda n: (FLAGS + FLAGS)[0], ["ndarray", "loop"]),
        (lambda n: np.zeros(n, "nonsense"), ["cannot be compiled", "nonsense"]),
        (lambda n: HUGE[n], ["64 bits"]),
        (truncates, ["+=", "float"]),
        (lambda n: np.median(TABLE), ["median()"]),
        (lambda n: np.identity(n), ["identity()"]),
        (lambda n: TABLE.cumprod(), [".cumprod()"]),
        (lambda n: TABLE[1:].fill(n), ["read-only"]),
        (lambda n: WALLS.add(n), ["read-only"]),
        (lambda n: sum(item.weight for item in ITEMS), ["an object"]),
        (lambda n: len(f"{n}"), ["only be an action"]),
        (lambda n: next(iter({n, 2})), ["no order", "sorted"]),
        (lambda n: n is True, ["use =="]),
        (lambda n: ~FLAGS[n], ["~", "bool"]),
        (lambda n: sum(countdown(n)), ["recursion"]),
        (lambda n: [1, 2][: n / 2], ["integer", "float"]),
        (lambda n: Vector(n, 1) + Vector(1, 1), ["Vector redefines"]),
        (lambda n: [abs, abs][n](n), ["known beforehand"]),
        (lambda n: n + 2**64, ["64 bits"]),
        (lambda n: nowhere, ["nowhere is not defined"]),  # noqa: F821
        (nests, ["one type", "pair = (pair, i)"]),
    ],
)
def test_refusals(heuristic, words):
    with pytest.raises(es.CompileError) as caught:
        Called(es.Problem(0, lambda n: [], heuristic=heuristic))
    for word in [f'File "{__file__}", line ', *words]:
        assert word in str(caught.value)
    assert caught.value.__suppress_context__


def test_failures_name_their_line(capfd):
    def successors(n):
        for last in range(n - 4):  # noqa: B007
            pass
        if n == 1:
            yield TABLE[n + 2], 1
        if n == 2:
            yield n << 62, 1
        if n == 3:
            raise ValueError(f"no {n}")
        if n == 4:
            yield last, 1
        if n == 5:
            yield n // (n - 5), 1
        if n == 6:
            yield n, len([0] * 10**9)
        if n == 7:
            yield (None, 1)[n - 7] + 1, 1
        if n > 7:
            yield n, endless(n) if n == 8 else -1 if n == 9 else 2**61 + 1

    native = Called(es.Problem(0, successors))
    assert native.expand(0) == []
    causes = ["range", "64 bits", "raised", "before it is set", "zero", "GiB", "None"]
    for n, cause in enumerate([*causes, "too deep", "0 or more", "2**61"], 1):
        assert native.expand(n) is None
        message = str(native.functions.failure())
        assert cause in message
        line = successors.__code__.co_firstlineno + 2 + 2 * n
        assert n > len(causes) or f"line {line}:" in message
    assert capfd.readouterr() == ("", "")


def test_a_captured_variable_may_be_unset():
    def heuristic(n):
        if n:
            scale = 2
        if n == 3:
            return scale
        return sum(scale * i for i in range(abs(n - 1)))

    native = Called(es.Problem(0, lambda n: [], heuristic=heuristic))
    assert [native.estimate(n) for n in (1, 3, 4, 0)] == [0, 2, 6, None]
    assert "before it is set" in str(native.functions.failure())


def test_integers_among_floats_never_round():
    def successors(n):
        x = math.inf if n < 0 else n
        yield min(x + 2 - 2, 7), 1
        yield min(abs(-x) * 3 // 3, 7), (1e300 if n else 1) * 2 > 0

    native = Called(es.Problem(0, successors))
    assert native.expand(5) == [(5, 1), (5, 1)]
    for n in (2**53 - 1, 2**52 + 1, 2**53 + 1):
        assert native.expand(n) is None
        assert "above 2**53" in str(native.functions.failure())


def test_arrays_check_bounds_and_ranges():
    def heuristic(n):
        scratch = np.zeros((2, 3), np.uint8)
        scratch[n % 10, 0] = n
        return scratch[:, n // 10 % 10].sum()

    native = Called(es.Problem(0, lambda n: [], heuristic=heuristic))
    assert native.estimate(101) == 101
    for n, cause in (2, "range"), (30, "range"), (300, "does not fit"):
        assert native.estimate(n) is None
        assert cause in str(native.functions.failure())


def test_costs_among_floats():
    costs, estimates = [2**53, 2**53 + 1], [math.nan, -math.inf, math.inf]
    problem = es.Problem(0, lambda n: [(n, costs[n])], heuristic=estimates.__getitem__)
    native = Called(problem)
    assert [native.expand(n) for n in (0, 1)] == [[(0, 2.0**53)], None]
    assert [native.estimate(n) for n in (0, 1, 2)] == [None, 0, math.inf]


@pytest.mark.parametrize("start", ["a", 1.5, (1, (2, 3)), 2**63, None, ()])
def test_a_state_must_be_words(start):
    with pytest.raises(es.CompileError, match="64-bit integers"):
        Called(es.Problem(start, lambda s: []))


def test_a_function_without_source():
    namespace = {}
    exec("def step(n):\n    return [(n * n, 1)]", namespace)
    native = Called(es.Problem(2, namespace["step"]))
    assert native.expand(3) == [(9, 1)]
    assert native.expand(2**32) is None
    assert str(native.functions.failure()).startswith('File "<string>", line 2:')
