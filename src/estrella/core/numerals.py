"""Columns of numbers, with a decimal point or comma, and perhaps grouped thousands."""

import math
import re
from collections.abc import Sequence

from estrella.core.costs import Cost
from estrella.core.errors import InputError, brief

_ONES = str.maketrans("023456789\t", "1111111110")
_MINUS = "\u2212"
_GROUPING = "' \u2019"
_FOR_PYTHON = {
    ".": str.maketrans("", "", _GROUPING + ","),
    ",": str.maketrans(",", ".", _GROUPING + "."),
}


def _pattern(point: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d?\d?(?:[{group}{_GROUPING}]\d\d\d){{1,99}}"
    return re.compile(
        rf"(?=[+-]?[{point}]?\d)"
        rf"[+-]?(?:\d{{0,300}}|{grouped})(?:[{point}]\d*)?(?:e[+-]?\d+)?"
        r"|[+-]?inf(?:inity)?",
        re.IGNORECASE | re.ASCII,
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
"""What a number looks like, by its decimal mark."""


def is_number(cell: str) -> bool:
    """Tell whether `cell` is a number with either decimal mark."""
    cell = cell.replace(_MINUS, "-")
    return any(pattern.fullmatch(cell) for pattern in _PATTERNS.values())


def read_numbers(
    cells: Sequence[str], delimiter: str, path: str, lines: Sequence[int]
) -> list[Cost]:
    """Return tidy cells as numbers. One without a decimal mark is an int.

    >>> read_numbers(["1.400,5", "12"], ";", "roads.csv", [1, 2])
    [1400.5, 12]
    """
    text = "\n".join(cells).replace(_MINUS, "-")
    forms = _forms(text)
    marks = [
        m for m, pattern in _PATTERNS.items() if all(map(pattern.fullmatch, forms))
    ]
    if not marks:
        raise _unreadable(text.split("\n"), path, lines)
    if len(marks) > 1 and not _trusts_points(forms, delimiter):
        for line, cell in zip(lines, text.split("\n"), strict=True):
            if "." in cell or "," in cell:
                small, large = sorted((_values(cell, m)[0] for m in marks), key=abs)
                raise InputError(
                    f"{path}, line {line}: {cell!r} is ambiguous; write {large} "
                    f"without the separator, or the decimal as {small:.4f}."
                )
    values = _values(text, marks[0])
    if any("e" in form.lower() for form in forms):
        for line, cell, value in zip(lines, cells, values, strict=True):
            if abs(value) == math.inf and cell[-1].isdigit():
                raise InputError(f"{path}, line {line}: {brief(cell)} is too large.")
    return values


def _forms(text: str) -> set[str]:
    """Return the lines of `text` with 1 for each digit: few, and as valid as they.

    A leading 0 is kept, since it shows that 0,125 is a decimal. It travels as a tab,
    which no tidy cell has.
    """
    text = "\n" + text
    for start in "\n", "\n-", "\n+":
        text = text.replace(start + "0", start + "\t")
    return set(text[1:].translate(_ONES).split("\n"))


def _values(text: str, mark: str) -> list[Cost]:
    cells = text.translate(_FOR_PYTHON[mark]).split("\n")
    try:
        return list(map(int, cells))
    except ValueError:
        return [int(c) if c.lstrip("+-").isdecimal() else float(c) for c in cells]


def _trusts_points(forms: set[str], delimiter: str) -> bool:
    """Tell whether 1.234 can be taken for a decimal without other evidence."""
    if not any("." in form or "," in form for form in forms):
        return True
    if delimiter == ";" or any("," in form for form in forms):
        return False
    return delimiter != "\t" or all("." in form for form in forms)


def _unreadable(cells: Sequence[str], path: str, lines: Sequence[int]) -> InputError:
    for line, cell in zip(lines, cells, strict=True):
        if not is_number(cell):
            return InputError(f"{path}, line {line}: {brief(cell)} is not a number.")
    comma, point = (
        next(row for row, cell in enumerate(cells) if not pattern.fullmatch(cell))
        for pattern in _PATTERNS.values()
    )
    return InputError(
        f"{path}, line {lines[comma]}: {brief(cells[comma])} has a decimal comma, but "
        f"{brief(cells[point])} on line {lines[point]} has a decimal point."
    )
