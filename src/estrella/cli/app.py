"""The list of commands."""

import re
from collections.abc import Sequence

import typer

from estrella.cli import tables
from estrella.cli.check import check
from estrella.cli.compare import compare
from estrella.cli.cube import cube
from estrella.cli.grid import grid
from estrella.cli.options import with_options
from estrella.cli.puzzle import puzzle
from estrella.cli.route import route
from estrella.cli.solve import solve
from estrella.cli.subject import Subject
from estrella.core.errors import InputError, did_you_mean

_NEGATIVE = re.compile(r"-\.?\d[\d\s.,;eE+-]*")

app = typer.Typer(
    help="Optimal heuristic search: A*, IDA* and SMA*.",
    add_completion=False,
    rich_markup_mode=None,  # Plain help starts sooner, and takes no text for markup.
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (puzzle, cube, route, grid, solve):
    app.command()(with_options(command))
for examination in (check, compare):
    app.command()(with_options(examination, Subject))
app.add_typer(tables.app, name="tables")


def run(args: Sequence[str]) -> int:
    """Run a command. Typer's own runner would exit with 1, which is "no solution"."""
    group = typer.main.get_command(app)
    # A space stops -33.9,151.2 from being taken for an option, and is dropped later.
    args = [f" {arg}" if _NEGATIVE.fullmatch(arg) else arg for arg in args]
    try:
        with group.make_context("estrella", args or ["--help"]) as context:
            return int(group.invoke(context) or 0)
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        raise InputError(_sentence(error)) from None


def _sentence(error: typer.TyperException) -> str:
    if hasattr(error, "possibilities") and hasattr(error, "option_name"):
        name = error.option_name
        ending = did_you_mean(name, error.possibilities or ())
        return f"There is no option {name!r}{ending}"
    message = error.format_message()
    return message if message.endswith((".", "?")) else f"{message}."
