"""The clock of a search, which stands still while its machine code is got ready."""

import threading
from time import perf_counter


class _Pauses(threading.local):
    seconds = 0.0


_pauses = _Pauses()


def clock() -> float:
    """Return the time in seconds, less this thread's pauses."""
    return perf_counter() - _pauses.seconds


def set_back(reading: float) -> None:
    """Leave out the time since `clock` gave `reading`."""
    _pauses.seconds = perf_counter() - reading
