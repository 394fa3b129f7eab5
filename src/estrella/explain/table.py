"""The table that a student writes by hand."""

import dataclasses
import textwrap
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from estrella.core.trace import Trace
from estrella.explain.sentences import figure
from estrella.explain.story import Node, Step, Story

MOST_ROWS = 2000
"""A longer table has only its first steps, and its last."""

_CELL_WIDTH = 40
_LIST_LENGTH = 130
"""The characters of a list that are shown; the rest is counted."""


def table(trace: Trace) -> Iterator[str]:
    """Yield the lines of a table with a row for each step, and the lists after it."""
    story = Story(trace)
    lists, rows = _Lists(story), []
    for number, step in enumerate(story.steps, 1):
        lists.apply(step)
        if MOST_ROWS <= number < len(story.steps):
            continue
        taken = {"Step": [str(number)], "Take": [], "g + h = f": []}
        if step.node is not None:
            taken["Take"] = textwrap.wrap(story.name(step.node), _CELL_WIDTH)
            taken["g + h = f"] = [story.formula(lists.nodes[step.node], step.f)]
        rows.append(taken | lists.cells(step))
    yield f"The steps of {story.title}{'' if rows else ': none.'}"
    if rows:
        rows.insert(0, {heading: [heading] for heading in rows[0]})
        widths = [
            max(len(line) for row in rows for line in row[key]) for key in rows[0]
        ]
        rows.insert(1, {k: ["-" * w] for k, w in zip(rows[0], widths, strict=True)})
        for row in rows:
            for cells in zip_longest(*row.values(), fillvalue=""):
                yield "  ".join(map(str.ljust, cells, widths)).rstrip()
    if len(story.steps) > MOST_ROWS:
        yield f"The table leaves out steps {MOST_ROWS:,} to {len(story.steps) - 1:,}."
    if story.notice:
        yield story.notice


class _Lists:
    """The nodes of each status, in order, as the steps go by."""

    def __init__(self, story: Story) -> None:
        self.story = story
        self.nodes = [dataclasses.replace(node) for node in story.nodes]
        for step in reversed(story.steps):
            for node, name, old, _ in reversed(step.changes):
                setattr(self.nodes[node], name, old)
        self.members: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def apply(self, step: Step) -> None:
        for number, name, _, new in step.changes:
            node = self.nodes[number]
            if members := self._members(node):
                del members[bisect_left(members, (node.rank, number))]
            setattr(node, name, new)
            if (members := self._members(node)) is not None:
                insort(members, (node.rank, number))

    def _members(self, node: Node) -> list[tuple[int, int]] | None:
        status = node.status
        if status == "goal" and self.story.trace.algorithm in ("idastar", "smastar"):
            status = "open" if self.story.trace.algorithm == "smastar" else "path"
        return self.members[status] if status in ("open", "closed", "path") else None

    def cells(self, step: Step) -> dict[str, list[str]]:
        """Return the columns that suit the algorithm."""

        def now(status: str) -> list[tuple[int, int]]:
            changes = step.changes
            return [(0, c.node) for c in changes if c[1::2] == ("status", status)]

        if self.story.trace.algorithm == "idastar":
            return {
                "Threshold": [figure(step.threshold)],
                "Path": self.listed(self.members["path"], latest=True),
                "Pruned": self.listed(now("pruned")),
            }
        if self.story.trace.algorithm == "smastar":
            held = self.members["open"]
            return {"Memory": self.listed(held), "Dropped": self.listed(now("dropped"))}
        return {
            "Open": self.listed(self.members["open"]),
            "Closed": self.listed(self.members["closed"], latest=True),
        }

    def listed(self, members: list[tuple[int, int]], latest: bool = False) -> list[str]:
        """Write the first nodes with their f, or the latest by name, in a few lines."""
        items: list[str] = []
        length = 0
        for _, number in reversed(members) if latest else members:
            node, item = self.nodes[number], self.story.name(number)
            if not latest:
                item += f": {figure(node.f)}"
                if node.remembered is not None:
                    item += f" ({figure(node.remembered)})"
            length += len(item) + 2
            if items and length > _LIST_LENGTH:
                items.append(f"... {len(members) - len(items):,} more")
                break
            items.append(item)
        return _flowed(items[::-1] if latest else items)


def _flowed(items: list[str]) -> list[str]:
    """Join items by commas, breaking lines between them where that is enough."""
    lines: list[str] = []
    for item in [f"{item}," for item in items[:-1]] + items[-1:]:
        if lines and len(lines[-1]) + len(item) < _CELL_WIDTH:
            lines[-1] += f" {item}"
        elif len(item) <= _CELL_WIDTH:
            lines.append(item)
        else:
            lines += textwrap.wrap(item, _CELL_WIDTH)
    return lines
