"""`estrella grid`: the cheapest route across a grid or a robot's map."""

import math
import sys
from contextlib import suppress
from itertools import compress, pairwise
from typing import Annotated, Any

from typer import Argument

import estrella as es
from estrella.cli import places
from estrella.cli.answers import Answer, check_ends, report
from estrella.cli.batch import report_each
from estrella.cli.options import Options, option, parse_cost, switch
from estrella.cli.output import Output, check_output, spare_map
from estrella.cli.questions import Form, Line
from estrella.core.display import draw
from estrella.core.errors import InputError, given
from estrella.core.files import suffix
from estrella.core.result import Result, show


def grid(
    options: Options,
    map: Annotated[
        str,
        Argument(help="A .map, .3dmap, image, .npy, CSV or ROS .yaml; or a saved map."),
    ],
    start: Annotated[
        str | None, Argument(help="row,column; or x,y in metres on a ROS map.")
    ] = None,
    goal: Annotated[str | None, Argument(help="Likewise.")] = None,
    diagonal: Annotated[
        bool | None,
        switch("--diagonal/--no-diagonal", "8 moves (the default), or 4."),
    ] = None,
    cut_corners: Annotated[
        bool | None, switch("--cut-corners", "Let diagonal steps pass walls.")
    ] = None,
    unit_size: Annotated[
        int | None, option("CELLS", "The side of a unit that is larger than a cell.")
    ] = None,
    any_angle: Annotated[
        bool, switch("--any-angle", "Pull the path into straight lines.")
    ] = False,
    nearest: Annotated[
        bool, switch("--nearest", "Go as near to the goal as is possible.")
    ] = False,
    radius: Annotated[float | None, option("METRES", "ROS: the robot's.")] = None,
    margin: Annotated[
        float | None, option("METRES", "ROS: prefer this much more room.")
    ] = None,
    penalty: Annotated[
        float | None, option("COST", "ROS: the extra for a metre without that room.")
    ] = None,
    allow_unknown: Annotated[
        bool | None, switch("--allow-unknown", "ROS: cross unknown cells.")
    ] = None,
    snap: Annotated[
        bool | None, switch("--snap", "ROS: move the ends out of the inflated zone.")
    ] = None,
    prepare: Annotated[
        bool, switch("--prepare", "Index the map first, for a long --file.")
    ] = False,
    output: Output = None,
) -> int:
    """Find the cheapest route across a grid, or a ROS map in metres."""
    check_ends(start, goal, options)
    check_output(output)
    for_grids = given(cut_corners=cut_corners, unit_size=unit_size)
    for_robots = given(
        radius=radius, margin=margin, penalty=penalty, allow_unknown=allow_unknown
    )
    in_metres, posing = _is_for_robots(map), given(snap=snap)
    for name in for_grids if in_metres else for_robots | posing:
        kind = "the ROS map" if in_metres else "the grid"
        raise InputError(f"--{name.replace('_', '-')} does not apply to {kind} {map}.")
    settings = for_grids | for_robots | given(diagonal=diagonal)
    world = (es.RobotMap if in_metres else es.Grid).read(map, **settings)
    spare_map(output, map)
    router = _Router(world, options, posing, any_angle, nearest)
    if prepare:
        world.prepare(progress=sys.stderr.isatty())
    found: list[Result] = []
    if options.file is None:
        ends = router.place(start or ""), router.place(goal or "")
        answered = router.answer(*ends, options)
        status = report(answered, options)
        found += filter(None, answered[:1])
    else:
        lines, kept = router.queries(options.file), None if output is None else found
        status = report_each(
            lines, router.answer_line, options, router.identity(), kept
        )
    if output is not None:
        draw(found, output, world)
    return status


class _Router:
    """Questions and answers on a grid or a robot's map."""

    def __init__(
        self,
        world: Any,
        options: Options,
        posing: dict[str, Any],
        any_angle: bool,
        nearest: bool,
    ) -> None:
        self.world, self.posing = world, posing
        self.in_metres = isinstance(world, es.RobotMap)
        self.size = 2 if self.in_metres else len(world.shape)
        self.form = "row,column" if self.size == 2 else "x,y,z"
        self.form = "x,y in metres" if self.in_metres else self.form
        self.published: dict[str, float] = {}
        self.routing: dict[str, Any] = {}
        if any_angle or nearest:
            if options.algorithm or options.memory_limit or options.optimal is not None:
                raise InputError(
                    "--any-angle and --nearest go with no choice of algorithm, "
                    "--optimal, --fast or --memory-limit."
                )
            if options.traced:
                raise InputError("--any-angle and --nearest have no steps to show.")
            if options.file is None:
                options.refuse_team("--any-angle or --nearest")
            self.routing = {
                "any_angle": any_angle,
                "nearest": nearest,
                "max_cost": options.max_cost and parse_cost(options.max_cost),
                "max_expansions": options.max_expansions,
                "time_limit": options.time_limit,
            }

    def identity(self) -> object:
        world = self.world
        if self.in_metres:
            return world.grid.costs, world.resolution, world.origin
        return world.costs, world.pack()[0], self.published

    def place(self, text: str) -> tuple[float, ...]:
        return self._numbers(text, self.size, f"A place on this map is {self.form}")

    def _numbers(self, text: str, size: int, form: str) -> tuple[float, ...]:
        numbers = places.numbers(text, size, form)
        return tuple(int(n) if n.is_integer() else n for n in numbers)

    def queries(self, path: str) -> list[Line]:
        from estrella.grid.scenarios import SCENARIOS, read_scenarios

        if suffix(path) not in SCENARIOS:
            in_cells = self.size == 2 and not self.in_metres
            axes = ("row|r|y", "column|col|c|x") if in_cells else "xyz"[: self.size]
            return Form(self._ends, axes=axes).questions(path)
        if self.in_metres:
            raise InputError(f"{path} names cells, but a ROS map is in metres.")
        lines = []
        for start, goal, length, line in read_scenarios(path, self.world.shape):
            lines.append((line, f"{start} {goal}"))
            self.published[lines[-1][1]] = length
        return lines

    def _ends(self, line: str) -> tuple[float, ...]:
        form = f"A query is two places, each {self.form}"
        return self._numbers(line, 2 * self.size, form)

    def answer_line(self, line: str, options: Options) -> Answer:
        numbers = self._ends(line)
        result, lines = self.answer(numbers[: self.size], numbers[self.size :], options)
        if line in self.published:
            lines.append(f"The published length is {show(self.published[line])}.")
        return result, lines

    def answer(self, start: Any, goal: Any, options: Options) -> Answer:
        if self.routing:
            result = self.world.route(start, goal, **self.posing, **self.routing)
        else:
            result = options.search(self.world.problem(start, goal, **self.posing))
        if not result or options.json:
            return result, []
        lines = [" -> ".join(map(_written, _turns(result.path)))]
        arrival = self.world.cell(goal) if self.in_metres else goal
        if result.path[-1] != (self.world.centre(arrival) if self.in_metres else goal):
            lines.append(f"The route ends short of the goal, {_written(goal)}.")
        return result, lines


def _turns(path: list[Any]) -> list[Any]:
    """Return the ends of a path, and the places at which its step changes."""
    steps = [[q - p for p, q in zip(a, b, strict=True)] for a, b in pairwise(path)]
    changes = [math.dist(*pair) > 1e-7 for pair in pairwise(steps)]
    return list(compress(path, [True, *changes, True]))


def _written(place: tuple[float, ...]) -> str:
    return ",".join(show(round(n, 4)) for n in place)


def _is_for_robots(path: str) -> bool:
    from estrella.graph import archive

    if not archive.is_archive(path):
        return suffix(path) in (".yaml", ".yml")
    with suppress(InputError):
        return bool(archive.read(path, "RobotMap"))
    archive.read(path, "Grid")  # A damaged file is refused before its options are.
    return False
