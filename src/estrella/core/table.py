"""The one reader of tables, as programs, spreadsheets and people save them."""

import csv
import gzip
import io
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from estrella.core.columns import Column, choose_columns
from estrella.core.costs import Cost
from estrella.core.errors import InputError, brief
from estrella.core.result import count

FilePath: TypeAlias = str | os.PathLike[str]
Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells."""

DELIMITERS = "\t;|, "
"""In order of trust: commas and spaces also turn up within numbers and names."""

_SAMPLE = 50  # The rows in which the delimiter and the header are looked for.
_GROUPING = str.maketrans("", "", ".,' \u2019")


def _number_pattern(point: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d?\d?(?:[{group}' \u2019]\d\d\d){{1,99}}"
    return re.compile(
        rf"(?=[+-]?[{point}]?\d)"
        rf"([+-]?(?:\d{{0,300}}|{grouped}))(?:[{point}](\d*))?(e[+-]?\d+)?"
        r"|([+-]?inf(?:inity)?)",
        re.IGNORECASE | re.ASCII,
    )


_DECIMAL_POINT = _number_pattern(".", ",")
_DECIMAL_COMMA = _number_pattern(",", ".")


@dataclass(frozen=True)
class Table:
    """The cells of the columns that were asked for, and the lines they are on."""

    path: str
    delimiter: str
    lines: list[int]
    columns: list[list[str]]

    def where(self, row: int) -> str:
        """Name the file and line of a row, for a message."""
        return f"{self.path}, line {self.lines[row]}"

    def numbers(self, column: int) -> list[Cost]:
        """Return a column as ints and floats. All its cells share one decimal mark."""
        cells = self.columns[column]
        points = [_number(cell, _DECIMAL_POINT) for cell in cells]
        if None not in points and self._trusts_points(cells):
            return points
        commas = [_number(cell, _DECIMAL_COMMA) for cell in cells]
        if (None in points) != (None in commas):
            return commas if None in points else points
        if None in points:
            raise self._unreadable(cells, points, commas)
        for row, (point, comma) in enumerate(zip(points, commas, strict=True)):
            if point != comma:
                small, large = sorted((point, comma))
                raise InputError(
                    f"{self.where(row)}: {cells[row]!r} is ambiguous; write {large} "
                    f"without the separator, or the decimal as {small:.4f}."
                )
        return points

    def _trusts_points(self, cells: list[str]) -> bool:
        """Tell whether 1.234 can be taken for a decimal without other evidence."""
        if self.delimiter == ";" or any("," in cell for cell in cells):
            return False
        return self.delimiter != "\t" or all("." in cell for cell in cells)

    def _unreadable(
        self, cells: list[str], points: list[Cost], commas: list[Cost]
    ) -> InputError:
        for row, cell in enumerate(cells):
            if points[row] is None and commas[row] is None:
                return InputError(f"{self.where(row)}: {brief(cell)} is not a number.")
        comma, point = points.index(None), commas.index(None)
        return InputError(
            f"{self.where(comma)}: {brief(cells[comma])} has a decimal comma, but "
            f"{brief(cells[point])} on line {self.lines[point]} has a decimal point."
        )


def read_text(path: FilePath) -> str:
    """Return the text of a UTF-8 file, which is unpacked if it ends in `.gz`."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not {brief(path)}.")
    opener = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text; save it again as UTF-8"
    except (OSError, EOFError, zlib.error) as error:
        cause = (getattr(error, "strerror", None) or str(error)).lower()
    raise InputError(f"Cannot read {os.fspath(path)}: {cause}.")


def read_table(path: FilePath, wanted: Sequence[Column]) -> Table:
    """Read the `wanted` columns of a delimited file, with or without a header."""
    text, name = read_text(path), os.fspath(path)
    delimiter = max(DELIMITERS, key=lambda mark: _fit(text, mark, len(wanted)))
    header, rows = _split_header(list(_rows(text, delimiter, name)), wanted)
    if not rows:
        raise InputError(f"{name} has no rows of data.")
    first = header or max(rows[:_SAMPLE], key=lambda row: len(row[1]) == len(wanted))
    width = len(first[1])
    for line, cells in rows:
        if len(cells) > width:
            raise InputError(
                f"{name}, line {line}: there are {len(cells)} cells, but line "
                f"{first[0]} has {width}; quote any cell that contains {delimiter!r}."
            )
        cells += [""] * (width - len(cells))
    if header:
        chosen = choose_columns(header[1], wanted, name)
    else:
        chosen = _in_order(rows, wanted, name)
    table = Table(
        name,
        delimiter,
        [line for line, _ in rows],
        [[cells[index] for _, cells in rows] for index in chosen],
    )
    for column, cells in zip(wanted, table.columns, strict=True):
        if "" in cells:
            where = table.where(cells.index(""))
            raise InputError(f"{where}: the {column.role} is missing.")
    return table


def tidy(cell: str) -> str:
    """Give one spelling to texts that look alike, whatever their spaces and accents."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the filled cells of one line, or none if its quotes are unsound."""
    try:
        return [
            cell for _, cells in _rows(line, delimiter, "") for cell in cells if cell
        ]
    except InputError:
        return []


def _rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    """Yield the rows that are not empty, less stray spaces and empty last cells."""
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            cells = [tidy(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: this is not valid CSV ({error}); check its quotes."
        ) from None


def _fit(text: str, delimiter: str, width: int) -> tuple[int, int]:
    """Count the first rows that `delimiter` cuts into enough cells, and into any."""
    sizes = [
        len(split_line(line, delimiter))
        for line in islice(filter(str.strip, io.StringIO(text[:100_000])), _SAMPLE)
    ]
    cut = sum(size > 1 for size in sizes)
    if delimiter == " ":  # Titles and names have spaces, so only an exact fit counts.
        return sizes.count(width) // 2 + (set(sizes) == {width}), 0
    return sum(size >= width for size in sizes), cut


def _split_header(
    rows: list[Row], wanted: Sequence[Column]
) -> tuple[Row | None, list[Row]]:
    """Return the header, if any, and the data. Titles and comments are dropped."""
    for index, (_, cells) in enumerate(rows[:_SAMPLE]):
        if _names_columns(cells, wanted):
            return rows[index], _without_comments(rows[index + 1 :])
        if len(cells) == len(wanted) and _is_number(cells[-1]):
            break  # This is data, which must not be lost as a title.
    rows = _without_comments(rows)
    for index, (_, cells) in enumerate(rows[:_SAMPLE]):
        filled = set(filter(None, cells))
        if len(filled) < 2 and len(cells) < len(wanted):
            continue
        # A first row with a mistyped number must be refused, not lost as a header.
        below = rows[index + 1 :]
        numeric = any(map(_is_number, filled)) or cells[-1][0].isdigit()
        if numeric or any(filled & {*row} for _, row in below):
            return None, rows[index:]
        if len(cells) >= len(wanted):
            return rows[index], below
    return None, rows


def _names_columns(cells: list[str], wanted: Sequence[Column]) -> bool:
    """Tell whether a row is surely the header."""
    named = [column for column in wanted if column.matches(cells)]
    if any(map(_is_number, cells)):  # "start,end,5" is an edge.
        return any(column.name is not None for column in named) and len(named) > 2
    return len(named) >= 2


def _without_comments(rows: list[Row]) -> list[Row]:
    """Drop the rows that start with # and hold no number: "#1" may be a name."""
    return [
        (line, cells)
        for line, cells in rows
        if not cells[0].startswith("#") or any(map(_is_number, cells))
    ]


def _in_order(rows: list[Row], wanted: Sequence[Column], name: str) -> list[int]:
    """Return the columns of a table without a header."""
    for column in wanted:
        if column.name is not None:
            raise InputError(
                f"{name} has no header, so no column {brief(column.name)}."
            )
    width = len(rows[0][1])
    used = [index for index in range(width) if any(row[index] for _, row in rows)]
    if len(used) != len(wanted):
        raise InputError(
            f"{name} has {count(len(used), 'column')} and no header; it needs "
            f"{len(wanted)} ({', '.join(column.role for column in wanted)}), "
            "or a header that names them."
        )
    return used


def _is_number(cell: str) -> bool:
    return bool(_DECIMAL_POINT.fullmatch(cell) or _DECIMAL_COMMA.fullmatch(cell))


def _number(cell: str, pattern: re.Pattern[str]) -> Cost:
    """Return the number in `cell`, or None. One without a decimal mark is an int."""
    if cell.isdecimal() and len(cell) < 20:  # The usual case, and much quicker.
        return int(cell)
    if not (match := pattern.fullmatch(cell)):
        return None
    whole, fraction, exponent, infinity = match.groups()
    if infinity:
        return float(infinity)
    whole = whole.translate(_GROUPING)
    if fraction is None and exponent is None:
        return int(whole)
    return float(f"{whole}.{fraction or 0}{exponent or ''}")
