"""The display that `progress=True` asks for."""

import math
from time import perf_counter
from typing import Any

from estrella.core.result import Stats, show

_QUIET_SECONDS = 0.5
_LOG_SECONDS = 5.0


class Display:
    """One line on standard error, from when a search has proved slow until it ends."""

    def __init__(self) -> None:
        self._due = perf_counter() + _QUIET_SECONDS
        self._live: Any = None

    def __call__(self, stats: Stats) -> None:
        if perf_counter() < self._due:
            return
        from rich.console import Console  # A quick search never pays for these.
        from rich.live import Live

        if self._live is None:
            console = Console(stderr=True, highlight=False)
            if not (console.is_terminal or console.is_jupyter):
                console.print(_describe(stats), soft_wrap=True)
                self._due = perf_counter() + _LOG_SECONDS
                return
            self._live = Live(
                console=console,
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        self._live.update(_describe(stats), refresh=True)

    def close(self) -> None:
        """Erase the line. It comes back if the search goes on."""
        if self._live is not None:
            self._live.stop()
            self._live = None


def _describe(stats: Stats) -> str:
    line = f"{stats.algorithm}: {stats.expanded:,} expanded in {stats.seconds:.1f} s"
    bound = show(stats.lower_bound)
    if stats.best_cost < math.inf:
        line += f"; at least {bound}, best so far {show(stats.best_cost)}"
    elif 0 < stats.lower_bound < math.inf:
        line += f"; the cost is at least {bound}"
    return line
