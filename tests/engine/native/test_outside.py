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


def test_large_tables_and_long_lists():
    table = {(n, -n): n % 7 for n in range(5000)}

    def heuristic(n):
        keys = [(i, -i) for i in range(n)]
        return sum(table.get(key, 100) for key in keys + keys[::-1])

    native = Called(Problem(0, lambda n: [], heuristic=heuristic))
    for n in (0, 32, 33, 6000):
        assert native.estimate(n) == heuristic(n)
