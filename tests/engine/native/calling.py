"""Calls compiled functions through their pointers, as a search does."""

from ctypes import CFUNCTYPE, c_int64, c_void_p

import numpy as np

from estrella.engine.native import FAILED, FULL, compile_functions


class Called:
    """Each method returns `None` for `FAILED`."""

    def __init__(self, problem):
        self.functions = compile_functions(problem, heuristic=True)

    def _call(self, address, state, *args):
        words = np.array(self.functions.encode(state), np.int64)
        kinds = [c_void_p, c_void_p, c_int64][: 1 + len(args)]
        result = CFUNCTYPE(c_int64, *kinds)(address)(words.ctypes.data, *args)
        return None if result == FAILED else result

    def expand(self, state, capacity=100):
        functions = self.functions
        rows = np.zeros((capacity, functions.width + 1), np.int64)
        count = self._call(functions.expand, state, rows.ctypes.data, capacity)
        if count in (None, FULL):
            return count and "full"
        children = map(functions.decode, map(tuple, rows[:count, :-1].tolist()))
        costs = rows.view(functions.cost_type)[:count, -1].tolist()
        return list(zip(children, costs, strict=True))

    def estimate(self, state):
        out = np.zeros(1, self.functions.cost_type)
        failed = self._call(self.functions.estimate, state, out.ctypes.data) is None
        return None if failed else out.item()

    def is_goal(self, state):
        return self._call(self.functions.is_goal, state)
