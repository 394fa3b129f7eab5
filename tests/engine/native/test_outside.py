"""Outside values are frozen at each compile, and unchanged ones compile once."""

from types import ModuleType, SimpleNamespace

import numpy as np

from estrella.core.problem import Problem
from tests.engine.native.calling import Called


def test_each_change_is_seen():
    module = ModuleType("settings")
    exec("SCALE = 1\ndef helper(n, extra=0): return SCALE * n + extra", vars(module))
    config = SimpleNamespace(inner=SimpleNamespace(size=1), unused=0)
    array, nested, offset = np.arange(3), [{"a": [1]}], 0

    def successors(n):
        yield (
            module.helper(n) + config.inner.size + offset,
            array[n] + nested[0]["a"][0],
        )

    def compiled():
        native = Called(Problem(0, successors))
        assert native.expand(2) == list(successors(2))
        return native

    first = compiled()
    config.unused = 1
    assert compiled().functions is first.functions
    module.SCALE = 5
    compiled()
    module.helper.__defaults__ = (7,)
    compiled()
    exec("def helper(n): return -n", vars(module))
    compiled()
    config.inner.size = 9
    compiled()
    array[2] = 50
    compiled()
    nested[0]["a"][0] = 1.5
    compiled()
    offset = 100
    compiled()
    assert first.expand(2) == [(3, 3)]


def test_new_closures_over_equal_values_compile_once():
    def problem(start, steps):
        return Problem(start, neighbors=lambda n: [n + d for d in steps], goal=-start)

    first = Called(problem(1, [1, 2]))
    assert Called(problem(2, [1, 2])).functions is first.functions
    assert Called(problem(2, [1, 3])).expand(0) == [(1, 1), (3, 1)]


def test_one_numpy_function_is_told_from_another():
    array = np.array([1, 2])

    def problem(reduce):
        return Problem(0, lambda n: [], heuristic=lambda n: reduce(array))

    assert [Called(problem(f)).estimate(0) for f in (np.sum, np.max)] == [3, 2]


def test_nested_data_of_every_kind():
    flags, cells = [[True, False], [], [False, True, True]], [["#", ""], ["é."], []]
    edges = [[(1, 0.5), (2, 3)], [], [(0, np.float32(2))]]
    gaps = [[None, (1, "ab")], [None], [(np.int8(2), "")]]
    ragged = [np.arange(6).reshape(2, 3).T, np.ones((1, 1), int), np.eye(2, dtype=int)]

    def heuristic(n):
        return (
            sum(flags[n][::-1][:2])
            + sum(ord(c) for text in cells[n] for c in text)
            + sum(node * cost for node, cost in edges[n])
            + sum(7 if gap is None else gap[0] + len(gap[1]) for gap in gaps[n])
            + ragged[n][-1][0]
        )

    native = Called(Problem(0, lambda n: [], heuristic=heuristic))
    assert [native.estimate(n) for n in range(3)] == [heuristic(n) for n in range(3)]


def test_large_tables_and_long_lists():
    table = {(n, -n): n % 7 for n in range(5000)}

    def heuristic(n):
        keys = [(i, -i) for i in range(n)]
        return sum(table.get(key, 100) for key in keys + keys[::-1])

    native = Called(Problem(0, lambda n: [], heuristic=heuristic))
    for n in (0, 32, 33, 6000):
        assert native.estimate(n) == heuristic(n)
