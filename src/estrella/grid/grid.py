"""A grid of cells, and the routes across it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, Unpack

import numpy as np

from estrella.core.display import Displayed
from estrella.core.errors import InputError, brief, refuse_unknown
from estrella.core.files import FilePath
from estrella.core.problem import MISSING, Heuristic, Problem
from estrella.core.result import Result, Stats
from estrella.core.views import Map
from estrella.engine.api import solve
from estrella.engine.budget import Budget, Limits, events_to_keep, whole_number
from estrella.engine.scaling.batch import route_each
from estrella.engine.scaling.pool import checked_workers
from estrella.graph import archive
from estrella.graph.arguments import flag, paired
from estrella.graph.arrays import Array, under
from estrella.grid import files
from estrella.grid.any_angle import straightened
from estrella.grid.descent import descend
from estrella.grid.finder import Finder
from estrella.grid.index import Index
from estrella.grid.problem import GridProblem
from estrella.grid.terrain import (
    Cell,
    Terrain,
    checked_cell_cost,
    checked_costs,
    costs_of_walls,
)
from estrella.grid.view import grid_view
from estrella.grid.workspace import NOWHERE

_RULES = "diagonal", "cut_corners", "unit_size"
_POSING = {"goals", "avoid", "heuristic", "admissible"}
_LIMITS = set(Limits.__annotations__)
_ROUTING = {"nearest", "any_angle", *_POSING, *_LIMITS, *(solve.__kwdefaults__ or ())}


class Grid(Displayed):
    """Cells in two or three dimensions, indexed as NumPy indexes them.

    Threads may search one grid at once, but not while one of them updates it.

    Args:
        walls: Booleans, or 0 and 1. The other cells cost 1.
        costs: A step costs its length times the cell entered; `inf` is a wall.
        diagonal: True for 8 moves, or 26 in 3-D; False for 4, or 6.
        cut_corners: Whether a diagonal step may pass walls, even one on each side.
        unit_size: The side of the unit, in cells. It is at its lowest-index cell.

    >>> grid = Grid(walls=[[0, 1, 0], [0, 0, 0]], diagonal=True)
    >>> result = grid.route((0, 0), (0, 2))
    >>> result.path, result.cost
    ([(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)], 4.0)
    """

    def __init__(
        self,
        *,
        walls: Any = None,
        costs: Any = None,
        diagonal: bool = MISSING,
        cut_corners: bool = False,
        unit_size: int = 1,
        **unknown: None,
    ) -> None:
        refuse_unknown(unknown, ("walls", "costs", *_RULES))
        if (walls is None) == (costs is None):
            raise InputError("A grid takes either walls= or costs=.")
        if diagonal is MISSING:
            raise InputError(
                "Say whether moves may be diagonal=True or diagonal=False."
            )
        rules = flag(diagonal, "diagonal"), flag(cut_corners, "cut_corners")
        unit_size = whole_number(unit_size, "unit_size", 1)
        costs = checked_costs(costs) if walls is None else costs_of_walls(walls)
        self._terrain = Terrain(costs, *rules, unit_size)
        self._finder = Finder(self._terrain)

    @classmethod
    def read(cls, path: FilePath, **rules: Any) -> Self:
        """Read a Moving AI map, an image, `.npy`, CSV or a saved grid.

        Takes `diagonal`, which is True by default, `cut_corners` and `unit_size`.

        >>> Grid.read("examples/castle.map").shape
        (9, 16)
        """
        refuse_unknown(rules, _RULES)
        if not archive.is_archive(path):
            rules.setdefault("diagonal", True)
            return cls(**files.read_arrays(path), **rules)
        saved, arrays = archive.read(path, "Grid")
        for name in rules:
            if rules[name] != saved[name]:
                raise InputError(f"{path} was saved with {name}={saved[name]}.")
        return cls.unpack(saved, arrays)

    def save(self, path: FilePath) -> None:
        """Write the grid, with its updates and its index, for `read` to open."""
        archive.write(path, "Grid", *self.pack())

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Return the rules and arrays that `unpack` makes this grid from."""
        arrays, index = {"costs": self.costs}, self._finder.index
        if index:
            arrays |= {f"index.{name}": array for name, array in index.arrays.items()}
            arrays["changed"] = np.array(list(index.before), "i8")
            arrays["before"] = np.array(list(index.before.values()), "f8")
        return {name: getattr(self._terrain, name) for name in _RULES}, arrays

    @classmethod
    def unpack(cls, rules: dict[str, Any], arrays: dict[str, Array]) -> Self:
        self = cls(costs=arrays["costs"], **rules)
        if "changed" in arrays:
            self._finder.index = index = Index(under("index.", arrays))
            changed = arrays["changed"]
            columns = changed, arrays["before"], self._terrain.flat[changed]
            index.note(list(zip(*(c.tolist() for c in columns), strict=True)))
        return self

    def __reduce__(self) -> Any:
        return self.unpack, self.pack()

    def __repr__(self) -> str:
        moves = len(self._terrain.moves(False))
        return f"<Grid: {' x '.join(map(str, self.shape))} cells, {moves} moves>"

    @property
    def shape(self) -> Cell:
        """The shape of the array that the grid was made from."""
        return self._terrain.shape

    @property
    def costs(self) -> Array:
        """A read-only view of each cell's cost, with `inf` for a wall."""
        view = self._terrain.given.view()
        view.flags.writeable = False
        return view

    def view(self, cells: Sequence[Cell]) -> Map:
        """Say how to draw the part of the map around some cells, or all of it."""
        return grid_view(self.costs, cells)

    def problem(
        self,
        start: Cell,
        goal: Cell = MISSING,
        *,
        goals: Iterable[Cell] | None = None,
        avoid: Iterable[Cell] | None = None,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        **unknown: None,
    ) -> Problem:
        """Pose the search from `start` to `goal`, or to the cheapest of `goals`.

        >>> import estrella as es
        >>> grid = Grid(costs=[[1, 9, 1], [1, 2, 1]], diagonal=False)
        >>> es.idastar(grid.problem((0, 0), (0, 2))).cost
        5.0
        """
        refuse_unknown(unknown, _POSING)
        number = self._terrain.number(start, "start")
        barred, targets = self._barred(avoid, number), self._ends(goal, goals, "goal")
        return GridProblem(self._finder, number, targets, barred, heuristic, admissible)

    def route(self, start: Cell, goal: Cell = MISSING, **options: Any) -> Result:
        """Find the cheapest route. Takes the keywords of `problem` and of `solve`.

        Keywords:
            goals: Go to the cheapest of these.
            avoid: Cells that are walls for this call only, as a list or a mask.
                Those under the unit at `start` do not count.
            nearest: Go to the reachable cell that is nearest to `goal`.
            any_angle: Join cells' centres by straight lines that touch no wall.

        >>> grid = Grid(walls=[[0, 0, 1, 0]], diagonal=False)
        >>> grid.route((0, 0), (0, 2), nearest=True).path
        [(0, 0), (0, 1)]
        """
        if not options and goal is not MISSING:
            number = self._terrain.number
            result = self._finder.route(number(start, "start"), number(goal, "goal"))
        else:
            result = self._route(start, goal, options)
        result.subject = self
        return result

    def _route(self, start: Cell, goal: Cell, options: dict[str, Any]) -> Result:
        nearest = flag(options.pop("nearest", False), "nearest")
        straighten = flag(options.pop("any_angle", False), "any_angle")
        if not events_to_keep(options.get("trace")):
            options.pop("trace", None)
        for key in "heuristic", "memory_limit":
            if options.get(key) is None:
                options.pop(key, None)
        posing = {key: options.pop(key) for key in _POSING & options.keys()}
        plain = options.keys() <= _LIMITS - {"memory_limit"}
        if not (plain and posing.keys() <= {"goals", "avoid"}):
            refuse_unknown(options, _ROUTING)
            if nearest or straighten:
                raise InputError(
                    "nearest= and any_angle= go only with goals=, avoid=, max_cost=, "
                    "max_expansions=, time_limit= and progress=."
                )
            return solve(self.problem(start, goal, **posing), **options)
        first = self._terrain.number(start, "start")
        goals = self._ends(goal, posing.get("goals"), "goal")
        if goals is None or (nearest and len(goals) != 1):
            raise InputError("route needs one goal, or without nearest=, some goals=.")
        barred = self._barred(posing.get("avoid"), first)
        search = self._finder.approach if nearest else self._finder.search
        with Budget(options) as budget:  # type: ignore[arg-type]
            if not straighten:
                return budget.finish(search(first, goals, budget, barred))
            # A dearer path may shorten enough, but the limit decides what is nearest.
            with budget.within(max_cost=None if nearest else math.inf):
                result = search(first, goals, budget, barred, cut_corners=False)
            ends = None if nearest else goals
            result = straightened(self._terrain, result, first, ends, barred, budget)
            return budget.finish(result)

    def route_many(
        self, starts: Iterable[Cell], goals: Iterable[Cell], **options: Any
    ) -> list[Result]:
        """Route from each start to the goal in the same position, as `route` does.

        `workers=N` allows N threads.

        >>> grid = Grid(costs=[[1, 2, 3]], diagonal=False)
        >>> [r.cost for r in grid.route_many([(0, 0), (0, 2)], [(0, 2), (0, 0)])]
        [5.0, 3.0]
        """
        terrain = self._terrain
        starts, goals = terrain.listed(starts, "start"), terrain.listed(goals, "goal")
        pairs = paired(starts, goals)
        if options.get("avoid") is not None:  # It may be an iterator.
            avoided = terrain.numbers(options["avoid"], "avoided cell")
            options["avoid"] = np.array(list(map(terrain.cell, avoided)))
        return route_each(self.route, pairs, options)

    def cost_matrix(
        self,
        starts: Iterable[Cell],
        goals: Iterable[Cell],
        *,
        workers: int | None = None,
    ) -> Array:
        """Return the cost from each start to each goal; infinity if there is no route.

        >>> grid = Grid(costs=[[1, 2, math.inf]], diagonal=False)
        >>> grid.cost_matrix([(0, 0), (0, 1)], [(0, 1), (0, 2)]).tolist()
        [[2.0, inf], [0.0, inf]]
        """
        numbers = self._terrain.numbers
        ends = numbers(starts, "start"), numbers(goals, "goal")
        return self._finder.matrix(*ends, checked_workers(workers) or 1)

    def distances(
        self,
        start: Cell = MISSING,
        *,
        goal: Cell = MISSING,
        starts: Iterable[Cell] | None = None,
        goals: Iterable[Cell] | None = None,
        **limits: Unpack[Limits],
    ) -> Array:
        """Return the cost from `start` to each cell, or from each cell to `goal`.

        It is infinite where there is no route, or none within `max_cost`. With `starts`
        or `goals`, the cheapest of them counts.

        >>> Grid(costs=[[1, 2, 3]], diagonal=False).distances(goal=(0, 2)).tolist()
        [[5.0, 3.0, 0.0]]
        """
        sources = self._ends(start, starts, "start")
        targets = self._ends(goal, goals, "goal")
        if (sources is None) == (targets is None):
            raise InputError("distances takes either start= or goal=.")
        for source in sources or ():
            self._finder.require_free(source)
        with Budget(limits) as budget:
            return self._finder.distances(sources or targets or [], not sources, budget)

    def follow(self, field: Array, start: Cell) -> Iterator[Cell]:
        """Yield the cells after `start` on a cheapest way down `distances(goal=...)`.

        >>> grid = Grid(costs=[[1, 2, 3]], diagonal=False)
        >>> list(grid.follow(grid.distances(goal=(0, 2)), (0, 0)))
        [(0, 1), (0, 2)]
        """
        if not isinstance(field, np.ndarray) or field.shape != self.shape:
            raise InputError(f"The field must be an array of shape {self.shape}.")
        problem = self.problem(start)
        return descend(field, problem.start, problem.successors)

    @property
    def prepared(self) -> bool:
        """Whether the grid has an index."""
        return self._finder.index is not None

    def prepare(self, *, progress: bool | Callable[[Stats], object] = False) -> None:
        """Build the index that makes routes quick.

        After updates that are not undone, calling it again brings back full speed.
        """
        self._finder.prepare(progress)

    def update(self, changes: Iterable[tuple[Cell, float]]) -> list[tuple[Cell, float]]:
        """Give cells new costs, `math.inf` for a wall; return the changes that undo it.

        >>> grid = Grid(walls=[[0, 0, 0]], diagonal=False)
        >>> undo = grid.update([((0, 1), math.inf)])
        >>> bool(grid.route((0, 0), (0, 2))), undo
        (False, [((0, 1), 1.0)])
        """
        terrain, costs, undo = self._terrain, {}, {}
        if not isinstance(changes, Iterable):
            raise InputError(f"changes must be a list, not {brief(changes)}.")
        for change in changes.items() if isinstance(changes, Mapping) else changes:
            if not isinstance(change, tuple | list) or len(change) != 2:
                raise InputError(f"A change is (cell, cost), not {brief(change)}.")
            number = terrain.number(change[0])
            cell = terrain.cell(number)
            costs[number] = checked_cell_cost(change[1], cell)
            undo[cell] = terrain.given.item(cell)
        self._finder.update(costs)
        return list(undo.items())

    def assign(self, cells: Array, costs: Array) -> None:
        """Do an `update` of many cells, whose costs are known to be valid."""
        numbers = self._terrain.numbers(cells, "cell")
        self._finder.update(dict(zip(numbers, costs.tolist(), strict=True)))

    def _ends(self, one: Any, several: Any, what: str) -> list[int] | None:
        if several is None:
            return None if one is MISSING else [self._terrain.number(one, what)]
        if one is not MISSING:
            raise InputError(f"Give {what}= or {what}s=, not both.")
        return self._terrain.numbers(several, what)

    def _barred(self, avoid: Any, start: int) -> Array:
        """Return where a unit may not go. It is never in its own way."""
        self._finder.require_free(start)
        if avoid is None:
            return NOWHERE
        terrain = self._terrain
        others = set(terrain.numbers(avoid, "avoided cell")) - terrain.under(start)
        return terrain.covering(list(others))
