"""The three functions that a search calls, around the user's own."""

from typing import Any

from estrella.engine.native.library.intrinsics import real_costs, require, view, write

FULL = -2
_STATE = (
    "a successor must be like the start: an integer, or a tuple of as many integers"
)


def expand(successors: Any, state: Any, steps: Any, capacity: int) -> int:
    width = len(state) if isinstance(state, tuple) else 1
    count = 0
    for step in successors(state):
        require(
            isinstance(step, (tuple, list)) and 2 <= len(step) <= 3,  # noqa: UP038
            "a step must be (state, cost) or (state, cost, action)",
        )
        if count >= capacity:
            return FULL
        row = count * (width + 1)
        _write_state(steps, row, step[0], state)
        cost = step[1]
        require(cost >= 0, "a cost must be 0 or more")
        _write_cost(steps, row + width, cost, "step")
        count += 1
    return count


def estimate(heuristic: Any, state: Any, out: Any) -> int:
    h = heuristic(state)
    require(h == h, "an estimate must be a number")
    _write_cost(out, 0, max(h, 0.0 if isinstance(h, float) else 0), "estimate")
    return 0


def is_goal(test: Any, state: Any) -> int:
    return int(bool(test(state)))


def look_up(table: Any, state: Any) -> Any:
    return table[state]


def _write_state(steps: Any, row: int, child: Any, parent: Any) -> None:
    if not isinstance(parent, tuple):
        require(isinstance(child, int), _STATE)
        write(steps, row, int(child))
        return
    require(isinstance(child, tuple) and len(child) == len(parent), _STATE)
    child, i = view(child), 0
    while i < len(parent):
        _write_state(steps, row + i, child.at(i), 0)
        i += 1


def _write_cost(out: Any, word: int, cost: Any, role: str) -> None:
    if real_costs(role, cost):
        exact = isinstance(cost, float) or cost <= 2**53
        require(exact, "an integer cost among floats is above 2**53; use smaller costs")
        write(out, word, float(cost))
    else:
        require(cost <= 2**61, "a cost is above 2**61; use smaller costs, or math.inf")
        write(out, word, int(cost))
