"""The one reader of tables, as programs, spreadsheets and people save them."""

import csv
import io
import os
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import TypeAlias

from estrella.core.columns import Column, Places, choose_columns
from estrella.core.costs import Cost
from estrella.core.errors import InputError, brief
from estrella.core.files import FilePath, numbered_lines, read_text
from estrella.core.numerals import is_number, read_numbers
from estrella.core.result import count

Row: TypeAlias = tuple[int, list[str]]
"""A line's number and its cells."""

DELIMITERS = "\t;|, "
"""In order of trust: commas and spaces also turn up within numbers and names."""

_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"
_NO_NUMBER = re.compile(rf"[-?.\u2013]+|n\W?a|nan|null|none|{_ERROR}", re.IGNORECASE)
_SAMPLE = 50  # The rows in which the delimiter and the header are looked for.
_BATCH = 128  # Rows handled at a time: too few to wake the garbage collector.


@dataclass(frozen=True)
class Table:
    """The cells of the columns that were asked for, and the lines they are on.

    An optional column that the file lacks has no cells.
    """

    path: str
    delimiter: str
    lines: "array[int]"
    columns: list[list[str]]
    names: list[str]
    """What the header calls each column; empty if it does not."""

    def where(self, row: int) -> str:
        """Name the file and line of a row, for a message."""
        return f"{self.path}, line {self.lines[row]}"

    def numbers(self, column: int) -> list[Cost]:
        """Return a column as ints and floats. All its cells share one decimal mark."""
        return read_numbers(self.columns[column], self.delimiter, self.path, self.lines)


def read_table(path: FilePath, wanted: Sequence[Column]) -> Table:
    """Read the `wanted` columns of a delimited file, with or without a header."""
    text, name = read_text(path), os.fspath(path)
    needed = [column for column in wanted if not column.optional]
    delimiter = max(DELIMITERS, key=lambda mark: _fit(text, mark, len(needed)))
    rows = _rows(text, delimiter, name)
    header, data = _split_header(list(islice(_filled(rows), 20 * _SAMPLE)), needed)
    if not data:
        raise InputError(f"{name} has no rows of data.")
    if header:
        model, chosen = header, choose_columns(header[1], wanted, name)
    else:
        model = max(data[:_SAMPLE], key=lambda row: len(row[1]) == len(needed))
        chosen = _in_order(data, len(model[1]), wanted, name)
    names = [header[1][i] if header and i is not None else "" for i in chosen]
    table = Table(name, delimiter, array("q"), [[] for _ in wanted], names)
    rows = chain(data, rows)
    while batch := list(islice(rows, _BATCH)):
        _append(table, batch, chosen, model)
    if header and not _names_columns(header[1], needed):
        for cell, cells in zip(names, table.columns, strict=True):
            if cell and cell in cells:
                raise InputError(
                    f"{name}, line {header[0]}: this row has no number, yet is no "
                    f"header, since {brief(cell)} comes again below."
                )
    for column, cells in zip(wanted, table.columns, strict=True):
        if not column.optional and not all(cells):
            where = table.where(cells.index(""))
            raise InputError(f"{where}: the {column.role} is missing.")
    return table


def tidy(cell: str) -> str:
    """Give one spelling to texts that look alike, whatever their spaces and accents."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def is_comment(text: str) -> bool:
    """Tell a comment from a spreadsheet's error.

    >>> is_comment("#Checked in May"), is_comment("#N/A"), is_comment("#DIV/0!,1")
    (True, False, False)
    """
    return text.startswith("#") and not re.match(_ERROR, text)


def split_line(line: str, delimiter: str) -> list[str]:
    """Return one line's cells up to its last filled one; none if its quotes are bad."""
    try:
        return next(_filled(_rows(line, delimiter, "")), (0, []))[1]
    except InputError:
        return []


def _rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: this is not valid CSV ({error}); check its quotes."
        ) from None


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows that are not empty, less stray spaces and empty last cells."""
    for line, row in rows:
        cells = list(tidied(row))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def tidied(cells: Sequence[str]) -> Sequence[str]:
    """Tidy many cells. One look at them all shows that most need nothing."""
    text = "|".join(cells)
    if tidy(text) == text and " |" not in text and "| " not in text:
        return cells
    return list(map(tidy, cells))


def _append(table: Table, batch: list[Row], chosen: Places, model: Row) -> None:
    """Add rows to a table, by whole columns. None may be wider than `model`."""
    width = len(model[1])
    lines, columns = _transposed(batch, width)
    firsts = tidied(columns[0])
    if not all(firsts) or "#" in "".join(firsts):  # Else every row is data.
        batch = _without_comments(_filled(batch))
        lines, columns = _transposed(batch, width)
    if any(any(tidied(cells)) for cells in columns[width:]):
        line, cells = next(row for row in _filled(batch) if len(row[1]) > width)
        raise InputError(
            f"{table.path}, line {line}: there are {len(cells)} cells, but line "
            f"{model[0]} has {width}; quote any cell that contains {table.delimiter!r}."
        )
    table.lines.extend(lines)
    for cells, place in zip(table.columns, chosen, strict=True):
        if place is not None:
            cells.extend(tidied(columns[place]))


def _transposed(
    batch: list[Row], width: int
) -> tuple[Sequence[int], list[Sequence[str]]]:
    """Return the lines of some rows, and at least `width` columns of their cells."""
    lines, rows = zip(*batch, strict=True) if batch else ((), ())
    columns: list[Sequence[str]] = list(zip_longest(*rows, fillvalue=""))
    return lines, columns + [[""] * len(lines)] * (width - len(columns))


def _fit(text: str, delimiter: str, width: int) -> tuple[int, int]:
    """Count the first lines that are data, and a header; or else, those cut at all."""
    lines = islice(numbered_lines(text[:100_000]), _SAMPLE)
    rows = [[*filter(None, split_line(line, delimiter))] for _, line in lines]
    sizes = list(map(len, rows))
    if delimiter == " ":  # Titles and names have spaces, so only an exact fit counts.
        return sizes.count(width) // 2 + (set(sizes) == {width}), -1
    data = sum(len(row) >= width and any(map(is_number, row)) for row in rows)
    return (data + 1, 0) if data else (0, sum(size > 1 for size in sizes))


def _split_header(
    rows: list[Row], wanted: Sequence[Column]
) -> tuple[Row | None, list[Row]]:
    """Return the header, if any, and the data. Titles and comments are dropped."""
    for index, (_, cells) in enumerate(rows[:_SAMPLE]):
        if _names_columns(cells, wanted):
            return rows[index], _without_comments(rows[index + 1 :])
        if len(cells) == len(wanted) and is_number(cells[-1]):
            break  # This is data, which must not be lost as a title.
    rows = _without_comments(rows)
    first = None  # A short row is a title only above a header; else it lacks a cell.
    for index, (_, cells) in enumerate(rows[:_SAMPLE]):
        filled = set(filter(None, cells))
        if len(filled) < 2 and not (len(cells) > 1 and is_number(cells[-1])):
            continue
        first = index if first is None else first
        # A first row with a mistyped number must be refused, not lost as a header.
        below, last = rows[index + 1 :], cells[-1]
        numeric = any(map(is_number, filled)) or last[0].isdigit()
        if numeric or _NO_NUMBER.fullmatch(last):
            break
        if any(filled & {*row} for _, row in below):
            break
        if len(cells) >= len(wanted):
            return rows[index], below
    return None, rows[first:]


def _names_columns(cells: list[str], wanted: Sequence[Column]) -> bool:
    """Tell whether a row is surely the header."""
    named = [column for column in wanted if column.matches(cells)]
    if any(map(is_number, cells)):  # "start,end,5" is an edge.
        return any(column.name is not None for column in named) and len(named) > 2
    return len(named) >= 2


def _without_comments(rows: Iterable[Row]) -> list[Row]:
    """Drop the rows that start with # and hold no number: "#1" may be a name."""
    return [
        (line, cells)
        for line, cells in rows
        if not is_comment(cells[0]) or any(map(is_number, cells))
    ]


def _in_order(
    rows: list[Row], width: int, wanted: Sequence[Column], name: str
) -> Places:
    """Return the columns of a table without a header."""
    for column in wanted:
        if column.name is not None:
            raise InputError(
                f"{name} has no header, so no column {brief(column.name)}."
            )
    needed = [column.role for column in wanted if not column.optional]
    columns = _transposed(rows, width)[1]
    used = [place for place in range(width) if any(columns[place])]
    if len(used) != len(needed):
        raise InputError(
            f"{name} has {count(len(used), 'column')} and no header; it needs "
            f"{len(needed)} ({', '.join(needed)}), or a header that names them."
        )
    return [None if column.optional else used.pop(0) for column in wanted]
