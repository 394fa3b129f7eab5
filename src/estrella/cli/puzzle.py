"""`estrella puzzle`: sliding puzzles."""

import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument

import estrella as es
from estrella.cli.answers import Answer, check_source, report
from estrella.cli.batch import report_each
from estrella.cli.console import tell
from estrella.cli.options import Options, TableLimit, option, parse_cost
from estrella.cli.output import Output, check_board_output, draw_solution
from estrella.cli.questions import Form
from estrella.core.errors import InputError, brief
from estrella.core.sizes import parse_limit
from estrella.tiles.board import Shape, Tiles, draw, read_board, read_shape

MOST_CELLS_FOR_OPTIMAL = 16
WIDTH = 80

_COLUMNS = "boards?|tiles|puzzle|start|state|position"


def puzzle(
    options: Options,
    board: Annotated[
        list[str] | None,
        Argument(help="The tiles, with 0 or _ for the blank and / between rows."),
    ] = None,
    goal: Annotated[
        str | None, option("BOARD", "By default 1, 2, ... with the blank last.")
    ] = None,
    shape: Annotated[
        str | None, option("3x4", "Rows and columns, if the board shows neither.")
    ] = None,
    heuristic: Annotated[
        str, option("NAME", "auto, misplaced, manhattan, linear-conflict or patterns.")
    ] = "auto",
    costs: Annotated[
        str | None,
        option("U=1,D=2", "The costs of the blank's moves, or 'tile' for its number."),
    ] = None,
    table_limit: TableLimit = None,
    output: Output = None,
) -> int:
    """Solve a sliding puzzle, such as "8 6 7 / 2 5 4 / 3 _ 1"."""
    check_source(bool(board), options, "a board")
    check_board_output(output, options)
    move_costs = _read_costs(costs)
    given_shape = None if shape is None else read_shape(shape)
    # A bad option is reported once, on the least board, not on each line of a file.
    es.SlidingPuzzle("0", heuristic=heuristic, costs=move_costs)
    limit = parse_limit(table_limit, "--table-limit")

    def answer(text: str, options: Options) -> Answer:
        tiles, size = read_board(text, given_shape)
        problem = es.SlidingPuzzle(
            tiles, shape=size, goal=goal, heuristic=heuristic, costs=move_costs
        )
        large = len(tiles) > MOST_CELLS_FOR_OPTIMAL
        result = options.search(problem, fast=large, table_limit=limit)
        lines = [*_boards(tiles, problem.goal, size), "", *_moves(result.actions)]
        if large and options.optimal is None and not options.algorithm:
            notice = (
                f"Boards past {MOST_CELLS_FOR_OPTIMAL} cells default to --fast; "
                "--optimal can take hours."
            )
            (tell if options.json else lines.append)(notice)
        return result, lines

    if options.file is not None:
        form = Form(lambda text: read_board(text, given_shape), names=_COLUMNS)
        return report_each(form.questions(options.file), answer, options)
    answered = answer(" ".join(board or ()), options)
    status = report(answered, options)
    draw_solution(answered[0], output)
    return status


def _read_costs(text: str | None) -> Any:
    if text is None:
        return None
    if text.strip().lower() == "tile":
        return "tile"
    costs = {}
    for item in text.split(","):
        move, equals, cost = item.partition("=")
        move = move.strip().upper()
        if not equals or move in costs:
            raise InputError(
                "--costs takes 'tile', or each move once as in U=1,D=2.5, "
                f"not {brief(text)}."
            )
        costs[move] = parse_cost(cost)
    return costs


def _boards(start: Tiles, goal: Tiles, shape: Shape) -> Iterator[str]:
    """Draw the start and the goal, side by side if they fit."""
    left = ["Start", *draw(start, shape).splitlines()]
    right = ["Goal", *draw(goal, shape).splitlines()]
    width = max(map(len, left))
    if 2 * width + 5 > WIDTH:
        yield from (*left, "", *right)
    else:
        yield from (f"{a:{width}}     {b}" for a, b in zip(left, right, strict=True))


def _moves(actions: list[str]) -> list[str]:
    if not actions:
        return []
    return textwrap.wrap(f"Moves of the blank: {' '.join(actions)}", WIDTH)
