"""The checks that every kind of map makes of its arguments."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.result import count


def flag(value: Any, what: str) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer) or value not in (0, 1):
        raise InputError(f"{what} must be True or False, not {brief(value)}.")
    return bool(value)


def listed(items: Any, what: str) -> list[Any]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise InputError(f"{what} must be a list, not {brief(items)}.")
    return list(items)


def paired(starts: Sequence[Any], goals: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Return the ends of each route that `route_many` is asked for."""
    if len(starts) != len(goals):
        raise InputError(
            f"route_many pairs {count(len(starts), 'start')} with "
            f"{count(len(goals), 'goal')}; cost_matrix takes every pair."
        )
    return list(zip(starts, goals, strict=True))
