"""`--file`: many questions, answered side by side and printed in order."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import Any

from estrella.cli.answers import Answer, Reply, prints_aside, reply
from estrella.cli.console import ExitStatus, complain
from estrella.cli.options import Options
from estrella.cli.questions import Line
from estrella.core.errors import InputError
from estrella.core.result import Result, Stats
from estrella.engine.scaling.batch import Batch, runs_users_python
from estrella.engine.scaling.checkpoint import Checkpoint
from estrella.engine.scaling.fingerprint import fingerprint

_WORST_FIRST = (ExitStatus.BAD_INPUT, ExitStatus.STOPPED, ExitStatus.NO_SOLUTION)


def report_each(
    lines: Sequence[Line],
    answer: Callable[[Any, Options], Answer],
    options: Options,
    world: object = None,
    found: list[Result] | None = None,
    in_turn: bool = False,
    so_far: Callable[[Any], Answer | None] = lambda question: None,
) -> ExitStatus:
    """Answer each line, going on past bad ones, and return the worst status.

    Args:
        world: What the answers depend on besides the command line, such as a map.
        found: A list to put the solutions in.
        in_turn: Answer one line at a time, on this thread.
        so_far: Gives the best answer to a question that Ctrl-C has cut short.
    """
    keep, printer = found is not None, _Printer(lines, options, found)
    if keep and options.checkpoint is not None:
        raise InputError("A checkpoint keeps no paths for --output; use --json.")

    def search(line: Line, **share: Any) -> Reply:
        if isinstance(line[1], Exception):
            raise line[1]
        return reply(answer(line[1], options.sharing(share)), options, line[0], keep)

    with ExitStack() as stack:
        stack.enter_context(prints_aside(options.json))
        known = printer.known
        if options.checkpoint is not None:
            name = fingerprint(options.identity(), lines, world)
            journal = stack.enter_context(Checkpoint(options.checkpoint, "batch", name))
            known |= _replies(journal)
        left = [line for line in lines if line[0] not in known]
        batch = Batch(
            search,
            left,
            options.workers,
            stack.enter_context(options.cluster()),
            options.keywords.get("memory_limit"),
            sys.stderr.isatty(),
            stays=lambda line: in_turn or runs_users_python(line[1]),
        )
        outcomes = stack.enter_context(closing(batch.outcomes()))
        try:
            for number, _ in lines:
                while number not in known:
                    place, new = next(outcomes)
                    known[left[place][0]] = new
                    if options.checkpoint is not None and isinstance(new, Reply):
                        journal.add([left[place][0], new.status, new.text, new.notes])
                batch.hide_progress()
                printer.show(number)
        except KeyboardInterrupt:
            batch.hide_progress()
            printer.salvage(so_far)
            raise
    return next((s for s in _WORST_FIRST if s in printer.statuses), ExitStatus.SOLVED)


class _Printer:
    """Holds the answers that have come, until it is their turn to be printed."""

    def __init__(
        self, lines: Sequence[Line], options: Options, found: list[Result] | None
    ) -> None:
        self.known: dict[int, Reply | Exception] = {}
        self.statuses: set[ExitStatus] = set()
        self._unprinted, self._options, self._found = dict(lines), options, found
        self._out = sys.stdout

    def show(self, number: int) -> None:
        del self._unprinted[number]
        if isinstance(ready := self.known.pop(number), Exception):
            complain(ready, f"{self._options.file}, line {number}: ")
            self.statuses.add(ExitStatus.BAD_INPUT)
            return
        self.statuses.add(ready.show(self._out))
        if self._found is not None and ready.result:
            self._found.append(ready.result)

    def salvage(self, so_far: Callable[[Any], Answer | None]) -> None:
        """After Ctrl-C, print what there is of the other lines' answers."""
        for number, question in self._unprinted.items():
            if isinstance(finished := self.known.get(number), Reply):
                finished.show(self._out)
            elif best := so_far(question):
                reply(best, self._options, number).show(self._out)


def _replies(journal: Checkpoint) -> dict[int, Reply]:
    replies = {}
    for record in journal.records:
        match record:
            case [int(number), 0 | 1 | 3 as status, str(text), list(notes)]:
                replies[number] = Reply(ExitStatus(status), text, notes, Stats(""))
            case _:
                raise InputError(f"{journal.name} is damaged; delete it.")
    return replies
