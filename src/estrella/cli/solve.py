"""`estrella solve`: the problem that a Python file defines."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Annotated

from typer import Argument

from estrella.cli.answers import Answer, check_source, report, report_each
from estrella.cli.options import Options
from estrella.core.errors import InputError, brief
from estrella.core.problem import Problem
from estrella.core.result import Result
from estrella.core.table import read_text


def solve(
    options: Options,
    script: Annotated[
        str | None, Argument(help="A Python file that defines `problem`. It is run.")
    ] = None,
) -> int:
    """Solve your own problem, written in Python."""
    check_source(script is not None, options, "a Python file")

    def answer(path: str) -> Answer:
        # What the user's code prints must not get in among the JSON.
        with redirect_stdout(sys.stderr if options.json else sys.stdout):
            result = options.search(load_problem(path))
        return result, _steps(result)

    if options.file is not None:
        return report_each(options.file, answer, options)
    return report(answer(script or ""), options)


def load_problem(path: str) -> Problem:
    """Run a Python file, though not as `__main__`, and return its `problem`."""
    code = compile(read_text(path), path, "exec")
    module = ModuleType("__problem__")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(Path(path).resolve().parent))  # As for any script.
    exec(code, vars(module))
    if not hasattr(module, "problem"):
        found = [k for k, value in vars(module).items() if isinstance(value, Problem)]
        advice = f"; rename {found[0]!r}." if found else "."
        raise InputError(f"{path} does not define `problem` at its top level{advice}")
    if not isinstance(module.problem, Problem):
        raise InputError(
            f"`problem` in {path} must be an es.Problem, not {brief(module.problem)}."
        )
    return module.problem


def _steps(result: Result) -> list[str]:
    """List the path, each state beside the action that led to it."""
    if not result:
        return []
    actions = ["", *("" if a is None else str(a) for a in result.actions)]
    width, digits = max(map(len, actions)), len(str(len(result.actions)))
    return [
        f"{step:{digits}}  {action:{width}}{'  ' if width else ''}{state}"
        for step, (action, state) in enumerate(zip(actions, result.path, strict=True))
    ]
