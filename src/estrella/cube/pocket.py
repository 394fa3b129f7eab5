"""The 2x2x2. The table of the corners holds every distance, so IDA* never strays."""

from typing import TYPE_CHECKING

from estrella.core.result import Result
from estrella.cube import plain
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.tables.watch import Watch

if TYPE_CHECKING:
    from estrella.cube.cube import Cube


def solve(cube: "Cube", budget: Budget) -> Result:
    """Find a shortest solution."""
    return Attempt(cube, methods.idastar(cube)).proceed(budget)


def prepare(metric: str, table_limit: int | None, watch: Watch) -> None:
    """Make the table ready. At 3 MB, it is not counted against a limit."""
    plain.tables(2, metric, watch)
