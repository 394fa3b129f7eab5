"""The sliding puzzle as a problem."""

import copy
import functools
import inspect
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from estrella.core.costs import Cost
from estrella.core.display import Displayed
from estrella.core.errors import InputError, choice, refuse_unknown
from estrella.core.problem import Heuristic
from estrella.core.result import Result
from estrella.core.sizes import parse_limit
from estrella.core.views import Board
from estrella.engine.budget import UNLIMITED, Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import Encoding, Purpose
from estrella.engine.interpreted import Interpreted
from estrella.engine.plans import general_plan, improving, tightening
from estrella.engine.scaling.pool import checked_workers
from estrella.tables.climb import within_memory
from estrella.tables.watch import OutOfTimeError, Watch
from estrella.tiles import plan
from estrella.tiles.board import Shape, Tiles, draw, read_board, read_shape
from estrella.tiles.encoding import HEURISTICS, TileEncoding, can_compile, estimate
from estrella.tiles.fast import solve_quickly
from estrella.tiles.rules import rules_for
from estrella.tiles.view import board_view

if TYPE_CHECKING:
    from estrella.tiles.patterns.ladder import Rung

_ONE_BEAM, _WIDER_BEAMS = (50_000,), (UNLIMITED, 5_000_000, 40_000_000)
"""The expansions of each of `anytime`'s quick tries."""


class SlidingPuzzle(Domain, Displayed):
    """The 8-puzzle, the 15-puzzle, or a board of any other shape up to 900 cells.

    A state is a flat tuple of tiles, row by row, with 0 for the blank. An action is
    where the blank goes: "U", "D", "L" or "R".

    Args:
        board: Text, a list of rows, an array or a flat list.
        goal: Another board. By default 1, 2, ... with the blank last.
        shape: `(rows, columns)`, for a flat board that is not square.
        heuristic: "auto", "misplaced", "manhattan", "linear_conflict" or "patterns",
            which is the strongest table that fits; or your own.
        costs: A cost for each action, such as `{"D": 2}` (the others cost 1), or
            "tile" to charge the moved tile's number.
        admissible: False if your own heuristic may overestimate.
        compile: True or False fixes the engine. By default a search is compiled
            once it has run for as long as that takes.

    Attributes:
        start, goal: The two boards, as states.
        shape: `(rows, columns)`.

    >>> import estrella as es
    >>> es.solve(es.SlidingPuzzle("1 2 3 / 4 _ 6 / 7 5 8")).actions
    ['D', 'R']
    """

    labels_have_rows = True

    def __init__(
        self,
        board: Any,
        goal: Any = None,
        *,
        shape: Shape | str | None = None,
        heuristic: str | Heuristic = "auto",
        costs: Mapping[str, Cost] | str | None = None,
        admissible: bool = True,
        compile: bool | None = None,
        **unknown: None,
    ) -> None:
        if unknown:
            refuse_unknown(unknown, inspect.signature(SlidingPuzzle).parameters)
        start, self.shape = read_board(board, shape)
        self.goal: Tiles = (*range(1, len(start)), 0)
        if goal is not None:
            self.goal, _ = read_board(goal, self.shape, "goal")
        self.rules = rules_for(self.shape, self.goal, costs)
        self.named_by_actions = len(start) > 36  # Its rows would fill a sentence.
        self.event_weight = max(1, len(start) // 20)
        self.heuristic_name = ""
        if heuristic is None or isinstance(heuristic, str):
            names = ("auto", *HEURISTICS, "patterns")
            self.heuristic_name = choice(heuristic or "auto", names, "heuristic")
            heuristic = self._estimate
        self.own_heuristic = not self.heuristic_name
        if self.heuristic_name == "patterns" and len(start) > plan.MOST_CELLS:
            raise InputError(
                f"Pattern tables are for boards of up to {plan.MOST_CELLS} cells, "
                f"not {len(start)}."
            )
        self.always_interpreted = compile is not None and not compile
        compilable = can_compile(self.rules) and not self.own_heuristic
        if compile and not compilable:
            raise InputError(
                "compile=True needs a built-in heuristic, int or float costs and at "
                "most 100 cells; describe other puzzles as a Problem."
            )
        if compile is None and compilable:
            self.compiles_as = self.shape, self.heuristic_name
        super().__init__(
            start,
            self.rules.successors,
            goal=self.goal,
            heuristic=heuristic,
            admissible=admissible,
            compile=bool(compile),
        )

    @classmethod
    def random(
        cls, shape: Shape | str = (4, 4), seed: int | None = None, **options: Any
    ) -> Self:
        """Return a puzzle drawn uniformly from the solvable ones.

        >>> SlidingPuzzle.random((3, 3), seed=1).solvable
        True
        """
        rows, columns = shape = read_shape(shape)
        ordered = cls(range(rows * columns), shape=shape, **options)
        generator = random.Random(seed)
        tiles = [tile for tile in ordered.goal if tile]
        while True:
            if 1 not in shape:
                generator.shuffle(tiles)
            blank = generator.randrange(rows * columns)
            board = (*tiles[:blank], 0, *tiles[blank:])
            if ordered.rules.is_solvable(board):
                return cls(board, shape=shape, **options)

    @property
    def solvable(self) -> bool:
        """Whether the goal can be reached."""
        return self.rules.is_solvable(self.start)

    def prepare(
        self,
        table_limit: int | str | None = None,
        progress: bool = False,
        *,
        workers: int | None = None,
    ) -> Self:
        """Load the strongest tables within `table_limit`, building them if need be.

        From then on `solve` uses them for every such board, and the other searches
        do for this one, unless another heuristic was named. A build runs on
        `workers` threads, or on every core.

        >>> puzzle = SlidingPuzzle("4 5 _ / 1 2 3").prepare(table_limit="1MB")
        >>> puzzle.heuristic(puzzle.start)
        21
        """
        limit = parse_limit(table_limit, "table_limit")
        watch = Watch(progress=progress, workers=checked_workers(workers))
        if rung := plan.strongest(self.rules, limit):
            plan.load(rung, self.rules, watch)
            plan.warm_up(self.using(rung))
        if self.heuristic_name in ("auto", "patterns"):
            self.rung = rung
        return self

    @functools.cached_property
    def rung(self) -> "Rung | None":
        """The tables that the heuristic uses."""
        named = self.heuristic_name == "patterns"
        return plan.strongest(self.rules, None) if named else None

    def using(self, rung: "Rung | None") -> Self:
        """Return a copy with other tables, or none."""
        puzzle = copy.copy(self)
        puzzle.rung, puzzle.heuristic = rung, puzzle._estimate
        if rung and self.compiles_as:  # Whatever is worth tables is worth compiling.
            puzzle.compiles_as, puzzle.compile = None, True
        return puzzle

    def __str__(self) -> str:
        return draw(self.start, self.shape)

    def __repr__(self) -> str:
        rows = (" ".join(row.split()) for row in str(self).splitlines())
        return f"<SlidingPuzzle {' / '.join(rows)}>"

    def identity(self) -> object:
        costs = self.rules.costs
        return "puzzle", self.shape, self.start, self.goal, costs, self.heuristic_name

    def view(self, states: Sequence[Tiles]) -> Board:
        return board_view(self.shape, self.goal)

    def _estimate(self, state: Tiles) -> Cost:
        if self.rung:
            return self.rung.load(self.rules, Watch()).estimate(state)
        return estimate(self.rules, self._heuristic_without_tables(), state)

    def _heuristic_without_tables(self) -> str:
        name = self.heuristic_name
        return name if name in HEURISTICS else "linear_conflict"

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        if self.own_heuristic:
            return Interpreted(self, purpose)
        if purpose.informed and self.rung:
            patterns = self.rung.load(self.rules, Watch())
            return patterns.encode(self.start, purpose, compiled)
        heuristic = self._heuristic_without_tables()
        return TileEncoding(self.rules, self.start, heuristic, purpose, compiled)

    def ready(self, budget: Budget) -> Self | None:
        puzzle = self
        if self.rung and budget.memory_limit is not None and not self.rung.is_loaded:
            limit = within_memory(self.rung.size, budget)
            puzzle = self.using(plan.strongest(self.rules, limit))
        try:
            if puzzle.rung:
                watch = Watch(
                    budget.deadline, budget.progress is not None, budget.workers
                )
                plan.load(puzzle.rung, self.rules, watch)
        except OutOfTimeError:
            return None
        return puzzle

    def to_trace(self, table_limit: int | None) -> Self:
        if table_limit is None or not self.rung:
            return self
        return self.using(plan.strongest(self.rules, table_limit))

    def label(self, state: Tiles) -> str:
        rows = draw(state, self.shape).splitlines()
        gap = "" if len(state) <= 10 else " "
        return "/".join(gap.join(row.split()) for row in rows)

    def tables_in_use(self) -> object:
        return self.rung and self.rung.level

    def obstacle(self) -> str:
        if self.solvable:
            return ""
        if 1 in self.shape:
            return "Tiles in a single line cannot pass each other."
        return (
            "The board is unsolvable: it is one swap of two tiles from a solvable one."
        )

    def quick_answers(self, budget: Budget) -> Iterator[Result]:
        if len(self.goal) <= plan.FEW_CELLS:
            return improving(self, budget)
        # On a 15-puzzle, the optimal plan ends sooner than a wider beam would.
        efforts = _WIDER_BEAMS if len(self.goal) > 16 else _ONE_BEAM
        return tightening(lambda: solve_quickly(self, budget), efforts, budget)

    def plan(self, budget: Budget, optimal: bool, table_limit: int | None) -> Result:
        if self.own_heuristic:
            return general_plan(self, budget, optimal)
        # When moves are free, any solution is optimal.
        optimal = optimal and any(self.rules.direction_costs.values())
        if not optimal and (result := solve_quickly(self, budget)) is not None:
            return result
        return plan.solve_optimally(self, budget, table_limit)
