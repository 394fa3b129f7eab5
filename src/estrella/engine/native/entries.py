"""The three functions that a search calls, around the user's own."""

from dataclasses import dataclass, field
from typing import Any

from numba.core import types

from estrella.engine.native.kinds import (
    BOOL,
    INT,
    LABEL,
    MIXED,
    NONE,
    NUMBERS,
    ONLY_AN_ACTION,
    REALS,
    RefusalError,
    Step,
    View,
    family,
    is_tuple,
)
from estrella.engine.native.operators import present
from estrella.engine.native.primitives import (
    WORD,
    Op,
    at,
    borrow,
    fragment,
    require,
    set_word,
    to_int,
)

FULL = -2
_STATE = (
    "a successor must be like the start: an integer, or a tuple of as many integers"
)
_STEP = "a step must be (state, cost) or (state, cost, action)"


def expand(successors: Any, form: "Form", state: int, out: int, capacity: int) -> int:
    count = 0
    for step in successors(form.read(state)):
        if count >= capacity:
            return FULL
        _check(step)
        _write(form, out, count, step[0], step[1])
        count += 1
    return count


def expand_operators(
    operators: Any, form: "Form", state: int, out: int, capacity: int
) -> Any:
    return operators(form, form.read(state), out, capacity, 0)


def try_operator(
    operator: Any,
    cost: Any,
    others: Any,
    form: "Form",
    state: Any,
    out: int,
    capacity: int,
    count: int,
) -> Any:
    child = operator(state)
    if child is not None:
        if count >= capacity:
            return FULL
        _write(form, out, count, child, cost)
        count += 1
    return others(form, state, out, capacity, count)


def no_operator(form: "Form", state: Any, out: int, capacity: int, count: int) -> int:
    return count


def estimate(heuristic: Any, form: "Form", state: int, out: int, capacity: int) -> int:
    h = present(heuristic(form.read(state)))
    require(h == h, "an estimate must be a number")
    form.write_estimate(out, 0, max(h, 0))
    return 0


def is_goal(test: Any, form: "Form", state: int, out: int, capacity: int) -> int:
    return int(bool(test(form.read(state))))


def _write(form: "Form", out: int, row: int, child: Any, cost: Any) -> None:
    start = out + 8 * (form.width + 1) * row
    form.write_state(start, child, form.width)
    form.write_cost(start, form.width, cost)


def _check_length(step: Any) -> None:
    require(2 <= len(step) <= 3, _STEP)


@Op
def _check(step: Any) -> Any:
    if isinstance(step, Step):
        return lambda step: None
    if family(step) not in (tuple, list) or (
        is_tuple(step) and len(step) not in (2, 3)
    ):
        raise RefusalError(_STEP + "; a function that gives only states is neighbors=")
    return _check_length


def _write_words(out: int, child: Any, width: int) -> None:
    require(len(child) == width, _STATE)
    for i in range(width):
        set_word(out, i, to_int(at(borrow(child), i)))


@fragment
def _integer_cost(cost: Any) -> Any:
    require(cost >= 0, "a cost must be 0 or more")
    require(cost <= 2**61, "a cost is above 2**61; use smaller costs, or math.inf")
    return to_int(cost)


@fragment
def _real_cost(cost: Any) -> Any:
    require(cost >= 0, "a cost must be 0 or more")
    return float(cost)


@dataclass
class Form:
    """How one problem's states and costs are read and written."""

    state_type: Any
    width: int
    real: set[str] = field(default_factory=set)
    """Which of "cost" and "estimate" inference has found to be floats."""

    def __post_init__(self) -> None:
        self.read = Op(self._read)
        self.write_state = Op(self._write_state)
        self.write_cost = self._writer("cost")
        self.write_estimate = self._writer("estimate")

    def _read(self, address: Any) -> Any:
        if self.state_type is int:
            return INT, lambda low, start: low.load(INT, start)
        if hasattr(self.state_type, "_fields"):
            kind = types.NamedUniTuple(INT, self.width, self.state_type)
            return kind, lambda low, start: low.load(kind, start)
        return View(tuple, INT), lambda low, start: low.pack(
            [start, WORD(8), WORD(self.width)]
        )

    def _write_state(self, out: Any, child: Any, width: Any) -> Any:
        items = (
            [child]
            if self.state_type is int
            else child
            if is_tuple(child)
            else [family(child) is tuple and child.item]
        )
        items = [k.type if isinstance(k, types.Optional) else k for k in items]
        if not set(items) <= {INT, BOOL, MIXED} or (
            is_tuple(child) and len(child) != self.width
        ):
            raise RefusalError(ONLY_AN_ACTION if LABEL in items else _STATE)
        if self.state_type is int:
            return lambda out, child, width: set_word(out, 0, to_int(child))
        if is_tuple(child):
            words = types.UniTuple(INT, self.width)
            return NONE, lambda low, out, x, _: low.store(
                low.cast(x, child, words), out
            )
        return _write_words

    def _writer(self, role: str) -> Op:
        def choose(out: Any, index: Any, cost: Any) -> Any:
            if cost == LABEL:
                raise RefusalError(ONLY_AN_ACTION)
            if cost not in NUMBERS:
                raise RefusalError(f"each {role} must be an int or a float")
            if cost in REALS:
                self.real.add(role)

            def emit(low: Any, out: Any, index: Any, x: Any) -> None:
                # All the functions are typed before any is lowered.
                x = low.apply(_real_cost if self.real else _integer_cost, [cost], [x])
                low.builder.store(low.builder.bitcast(x, WORD), low.word(out, index))

            return NONE, emit

        return Op(choose)
