"""`estrella solve`: the problem that a Python file defines."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Annotated

from typer import Argument

from estrella.cli.answers import Answer, check_source, prints_aside, report
from estrella.cli.batch import report_each
from estrella.cli.options import Options
from estrella.cli.questions import Form
from estrella.core.errors import InputError, brief
from estrella.core.files import read_text
from estrella.core.problem import Problem
from estrella.core.result import Result
from estrella.core.text import written
from estrella.engine.scaling.crew import outcome
from estrella.engine.scaling.fingerprint import is_users

_SCRIPTS = Form(read_text, lambda text: ".py" in text, "script|path|file|problem")


def solve(
    options: Options,
    script: Annotated[
        str | None, Argument(help="A Python file that defines `problem`. It is run.")
    ] = None,
) -> int:
    """Solve your own problem, written in Python."""
    check_source(script is not None, options, "a Python file")
    if options.file is None:
        with prints_aside(options.json):
            answered = _answer(load_problem(script or ""), options)
        return report(answered, options)
    lines = _SCRIPTS.questions(options.file)
    if (options.workers, options.scheduler, options.checkpoint) == (None,) * 3:
        return report_each(lines, _load_and_answer, options, in_turn=True)
    with redirect_stdout(sys.stderr):
        posed = [
            (number, outcome(_load_afresh, path) if isinstance(path, str) else path)
            for number, path in lines
        ]
    return report_each(posed, _answer, options)


def _answer(problem: Problem, options: Options) -> Answer:
    result = options.search(problem)
    return result, _steps(result)


def _load_and_answer(path: str, options: Options) -> Answer:
    return _answer(load_problem(path), options)


def _load_afresh(path: str) -> Problem:
    """Load a script with neighbours of its own, which no later script can change."""
    before = set(sys.modules)
    try:
        return load_problem(path)
    finally:
        for name in sys.modules.keys() - before:
            if is_users(getattr(sys.modules[name], "__dict__", {})):
                del sys.modules[name]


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
        f"{step:{digits}}  {action:{width}}{'  ' if width else ''}{written(state)}"
        for step, (action, state) in enumerate(zip(actions, result.path, strict=True))
    ]
