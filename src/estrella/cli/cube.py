"""`estrella cube`: Rubik's cube."""

import os
import re
import shutil
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

import estrella as es
from estrella.cli.answers import Answer, check_source, report
from estrella.cli.batch import report_each
from estrella.cli.console import tell
from estrella.cli.options import Options, TableLimit, option
from estrella.cli.output import Output, check_board_output, draw_solution
from estrella.cli.questions import Form, mostly
from estrella.core.result import Result, count
from estrella.core.sizes import parse_limit
from estrella.core.text import inert

if TYPE_CHECKING:
    from estrella.cube import Cube

NOTICE = "The 3x3x3 defaults to --fast; --optimal can take minutes or hours."

_COLUMNS = "scrambles?|facelets|cube|start|state|position"
_MOVES = re.compile(r"(?:[A-Za-z]w?|[URFDLB][^a-z]*)[\d\W]*")


def cube(
    options: Options,
    scramble: Annotated[
        list[str] | None, Argument(help="Moves in WCA notation, or facelets.")
    ] = None,
    facelets: Annotated[
        str | None, option("TEXT", "The stickers, face by face in the order URFDLB.")
    ] = None,
    size: Annotated[int, option("N", "3, or 2 for the 2x2x2.")] = 3,
    metric: Annotated[
        str, option("NAME", "half, in which R2 costs 1, or quarter.")
    ] = "half",
    goal: Annotated[
        str | None, option("PATTERN", "Moves or facelets; by default, solved.")
    ] = None,
    table_limit: TableLimit = None,
    output: Output = None,
) -> int:
    """Solve a Rubik's cube, such as "R U R' U'"."""
    from_solved = goal is not None and options.file is None
    is_given = bool(scramble) or facelets is not None or from_solved
    check_source(is_given, options, "a scramble")
    check_board_output(output, options)
    rules: dict[str, Any] = {"size": size, "metric": metric, "goal": goal}
    es.Cube(**rules)  # A bad option is reported once, not on each line of a file.
    limit = parse_limit(table_limit, "--table-limit")
    is_fast = size == 3 and options.optimal is None and not options.algorithm

    def answer(problem: "Cube", options: Options) -> Answer:
        if sys.stderr.isatty() and options.optimal and options.file is None:
            problem.listener = _announce
        try:
            result = options.search(problem, fast=is_fast, table_limit=limit)
        except KeyboardInterrupt:
            if problem.best is not None and options.file is None:
                report((problem.best, _moves(problem.best)), options)
            raise
        return result, _moves(result) + [NOTICE] * (is_fast and not options.json)

    under_way: dict[str, Cube] = {}

    def answer_line(text: str, options: Options) -> Answer:
        under_way[text] = problem = es.Cube(text, **rules)
        answered = answer(problem, options)
        under_way.pop(text, None)
        return answered

    def so_far(text: str) -> Answer | None:
        best = getattr(under_way.get(text), "best", None)
        return None if best is None else (best, _moves(best))

    if is_fast and options.json:
        tell(NOTICE)
    if options.file is not None:
        form = Form(lambda text: es.Cube(text, **rules), _is_like_a_cube, _COLUMNS)
        lines = form.questions(options.file)
        return report_each(lines, answer_line, options, so_far=so_far)
    moves = " ".join(scramble) if scramble else None
    problem = es.Cube(moves, facelets=facelets, **rules)
    if not options.json:
        print(_net(problem.start), end="\n\n", flush=True)
    answered = answer(problem, options)
    status = report(answered, options)
    draw_solution(answered[0], output)
    return status


def _is_like_a_cube(text: str) -> bool:
    """Tell moves or facelets, even mistyped, from a title or a note."""
    from estrella.cube.notation import looks_like_facelets

    return mostly(lambda word: bool(_MOVES.fullmatch(word)), text) or any(
        looks_like_facelets(text, size) for size in (2, 3)
    )


def _net(state: str) -> str:
    from estrella.cube import net

    if sys.stdout.isatty() and not os.environ.get("NO_COLOR") and state.isprintable():
        from rich.console import Console

        if not Console().legacy_windows:  # Its console would print the colours' codes.
            return net.draw(state, net.colours(state))
    return "\n".join(map(inert, net.draw(state).split("\n")))


def _moves(result: Result) -> list[str]:
    return [f"Moves: {' '.join(result.actions)}"] if result.actions else []


def _announce(best: Result) -> None:
    """Print a better answer over the progress line, which then comes back below."""
    length = count(len(best.actions), "move")
    line = f"\rBest so far, {length}: {' '.join(best.actions)}"
    print(line.ljust(shutil.get_terminal_size().columns), file=sys.stderr)
