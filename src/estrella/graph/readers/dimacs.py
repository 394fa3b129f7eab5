"""The files of the 9th DIMACS challenge: arcs in `.gr`, coordinates in `.co`."""

import io
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from estrella.core.errors import InputError, brief
from estrella.core.files import FilePath, read_text
from estrella.core.result import count
from estrella.graph.edgelist import EdgeList
from estrella.graph.readers.arrays import cost_array, first

MOST_ISOLATED = 1_000_000
"""Nodes take memory, so a header may claim only this many more than its arcs reach."""

_LINE = re.compile(r"^[^\S\n]*+([^c\s].*)", re.MULTILINE)
"""A line that is neither empty nor a comment."""
_WHOLE = r"\s+[+-]?\d{1,18}"
_REAL = rf"(?:{_WHOLE}|\s+[+-]?(?=\.?\d)(?=\d*[.eE])\d*+\.?\d*(?:[eE][+-]?\d+)?)"
_DEGREES = re.compile(r"\b(lon|longitudes?|TIGER)\b", re.IGNORECASE)


def read_dimacs(path: FilePath, directed: bool | None) -> EdgeList:
    """Read a `.gr` file, whose nodes are the integers from 1."""
    file = _File(path, "p sp NODES ARCS", "a FROM TO COST")
    size, arcs = file.sizes
    if size > 2 * arcs + MOST_ISOLATED:
        raise InputError(
            f"{path} claims {count(size, 'node')} for {count(arcs, 'arc')}; at most "
            f"{MOST_ISOLATED:,} nodes may be without one."
        )
    tails, heads, weights = file.columns(integers=2)
    file.check_nodes(tails)
    file.check_nodes(heads)
    costs = cost_array(weights, lambda row: f"{file.where(row)}: the cost")
    one_way = directed is None or directed
    return EdgeList(range(1, size + 1), tails - 1, heads - 1, costs, one_way)


def read_co(path: FilePath) -> tuple[Any, Any, bool]:
    """Read a `.co` file: nodes, their (x, y), and whether those are degrees.

    The format has no units. Road maps give millionths of a degree, and say so in a
    comment, or name the TIGER/Line data that the challenge's own maps come from.
    """
    file = _File(path, "p aux sp co NODES", "v NODE X Y")
    nodes, *axes = file.columns(integers=1)
    file.check_nodes(nodes)
    points = np.column_stack(axes).astype(float)
    if (
        _DEGREES.search(file.text, 0, file.start)
        and (abs(points) <= (180e6, 90e6)).all()
    ):
        return nodes, points / 1e6 if axes[0].dtype.kind == "i" else points, True
    return nodes, points, False


class _File:
    """A problem line, then as many lines of a letter and three numbers as it says."""

    def __init__(self, path: FilePath, problem: str, form: str) -> None:
        self.path, self.form, self.text = path, form, read_text(path)
        line = _LINE.search(self.text)
        pattern = re.sub("[A-Z]+", r"([0-9]{1,18})", problem).replace(" ", r"\s+")
        sizes = line and re.fullmatch(pattern, line[1].strip())
        if not line or not sizes:
            raise InputError(f"{path} does not begin with a line {problem!r}.")
        self.sizes = [int(size) for size in sizes.groups()]
        self.start = line.end()

    def columns(self, integers: int) -> list[Any]:
        """Return the three columns. Those after the first `integers` may be floats."""
        rows = self._parse(integers, "i8")
        if rows is None or (rows["f0"] != self.form[0]).any():
            self._check_lines(integers)
            rows = self._parse(integers, "f8")
        if len(rows) != self.sizes[-1]:
            raise InputError(
                f"{self.path} has {count(len(rows), 'line')} of the form "
                f"{self.form!r}, but its problem line says {self.sizes[-1]:,}."
            )
        return [rows[name] for name in rows.dtype.names[1:]]

    def check_nodes(self, nodes: Any) -> None:
        if (row := first((nodes < 1) | (nodes > self.sizes[0]))) is not None:
            raise InputError(
                f"{self.where(row)}: there is no node {nodes[row]}; "
                f"they run from 1 to {self.sizes[0]}."
            )

    def where(self, row: int) -> str:
        line = next(islice(_LINE.finditer(self.text, self.start), row, None))
        number = self.text.count("\n", 0, line.start()) + 1
        return f"{self.path}, line {number}"

    def _parse(self, integers: int, rest: str) -> Any:
        layout = np.dtype(
            ",".join(["U2", *["i8"] * integers, *[rest] * (3 - integers)])
        )
        if not _LINE.search(self.text, self.start):
            return np.empty(0, layout)
        with suppress(ValueError):
            lines = io.StringIO(self.text[self.start :])
            return np.loadtxt(lines, layout, comments="c", ndmin=1)
        return None

    def _check_lines(self, integers: int) -> None:
        numbers = _WHOLE * integers + _REAL * (3 - integers)
        pattern = re.compile(rf"{self.form[0]}{numbers}\s*(c.*)?", re.ASCII)
        for row, line in enumerate(_LINE.finditer(self.text, self.start)):
            if not pattern.fullmatch(line[1]):
                raise InputError(
                    f"{self.where(row)}: {brief(line[1])} is not of the form "
                    f"{self.form!r}, with integers of at most 18 digits."
                )
