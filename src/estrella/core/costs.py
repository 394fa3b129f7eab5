"""What counts as a cost or an estimate."""

import math
from collections.abc import Hashable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any, TypeAlias

from estrella.core.errors import InputError, brief

State: TypeAlias = Any
"""Any hashable value."""

Cost: TypeAlias = Any
"""An `int`, a `float` or a `Fraction`."""

Step: TypeAlias = tuple[Any, ...]
"""`(state, cost)` or `(state, cost, action)`."""


def as_number(value: Any) -> Cost:
    """Return `value` as one of Python's own numbers, or NaN if it is no number.

    NumPy's scalars are widened, since a sum of `uint8` costs would wrap.
    """
    if type(value) is int or type(value) is float:
        return value
    if hasattr(value, "item") and getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Rational):
        return value
    return float(value) if isinstance(value, Real | Decimal) else math.nan


def exactly(number: Cost) -> Cost:
    """Return a finite float as a `Fraction`, which rounds nothing it is added to."""
    is_finite_float = isinstance(number, float) and math.isfinite(number)
    return Fraction(number) if is_finite_float else number


def checked_cost(value: object, what: str) -> Cost:
    """Return `value` as a plain non-negative number, or say what is wrong."""
    cost = as_number(value)
    if not cost >= 0:
        raise InputError(f"{what} must be a number, 0 or more, not {brief(value)}.")
    return cost


def checked_state(state: Hashable, what: str) -> State:
    """Return `state` if it is hashable, or say what to use instead."""
    try:
        hash(state)
    except TypeError:
        raise InputError(
            f"{what} {brief(state)} is not hashable; "
            "use tuples for lists and arrays, and frozensets for sets."
        ) from None
    return state


def checked_step(state: State, step: Any) -> Step:
    """Return a step from `state` with a plain cost, or say what is wrong with it."""
    if not isinstance(step, (tuple, list)) or not 2 <= len(step) <= 3:
        raise InputError(
            f"successors({brief(state)}) gave {brief(step)}, not (state, cost) or "
            "(state, cost, action); a function that gives only states is neighbors=."
        )
    child, cost = checked_state(step[0], "The successor"), as_number(step[1])
    if not cost >= 0:  # Wording the message is slow, so test first.
        what = f"The cost of the step from {brief(state)} to {brief(child)}"
        checked_cost(step[1], what)
    return step if cost is step[1] else (child, cost, *step[2:])  # type: ignore[return-value]


def checked_estimate(state: State, value: object) -> Cost:
    """Return the estimate for `state` as a plain number, or say what is wrong.

    A negative estimate becomes 0, which is as admissible; left alone, it would
    let a dear goal be taken before a cheap one.
    """
    h = as_number(value)
    if h != h:
        raise InputError(
            f"The estimate for {brief(state)} must be a number, not {brief(value)}."
        )
    return h if h >= 0 else 0
