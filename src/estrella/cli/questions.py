"""The questions in a `--file`, typed one to a line or saved from a spreadsheet."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from estrella.cli.console import tell
from estrella.core.errors import InputError, brief
from estrella.core.files import numbered_lines, read_text
from estrella.core.numerals import is_number
from estrella.core.table import DELIMITERS, is_comment, split_line

Line: TypeAlias = tuple[int, Any]
"""A line's number, and its question: its text, what was made of that, or an error."""

_REMARK = re.compile(r"\s#(\s.*)?$")
_SAMPLE = 50  # The lines in which the header is looked for.
_START = "from|start|source|src|origin|orig|pickup|s|o"
_GOAL = "to|goal|target|destination|dest|dst|end|dropoff|g|t|d"


def filled_lines(path: str) -> list[Line]:
    """Return the lines of a file that are neither empty nor comments."""
    lines = numbered_lines(read_text(path))
    bare = ((n, _uncommented(line) if "#" in line else line) for n, line in lines)
    # A spreadsheet's empty row is all delimiters.
    filled = [(n, line) for n, line in bare if line.strip(DELIMITERS + '"\xa0')]
    if not filled:
        raise InputError(f"{path} has no lines to answer.")
    return filled


def _uncommented(line: str) -> str:
    is_header = line.startswith(("#,", "#;", "#\t"))  # As in "#,board".
    return "" if is_comment(line.lstrip()) and not is_header else _REMARK.sub("", line)


def mostly(test: Callable[[str], bool], text: str) -> bool:
    """Tell whether over half of the words in `text` pass a test."""
    words = re.findall(r"[^\s,;|/()\[\]\"]+", text)
    return 2 * sum(map(test, words)) > len(words)


def is_numeric(text: str) -> bool:
    """Tell a board or some coordinates, even mistyped, from a title or a note."""
    return mostly(lambda word: word == "_" or is_number(word), text)


@dataclass(frozen=True)
class Form:
    """What one command's questions look like.

    Attributes:
        read: Raises `InputError` unless it is given a whole question.
        resembles: Whether some text is like a question or a part of one.
        names: A pattern of what a header calls the question; or if it is a start and
            a goal, empty.
        axes: For each coordinate of a place, a pattern of what a header calls it.
    """

    read: Callable[[str], object]
    resembles: Callable[[str], bool] = is_numeric
    names: str = ""
    axes: Sequence[str] = ()

    def questions(self, path: str, lines: list[Line] | None = None) -> list[Line]:
        """Return a file's questions, without its titles, header and other columns."""
        lines = lines or filled_lines(path)
        top = 0
        while top < len(lines[:_SAMPLE]) and not self._fits(self._bare(lines[top][1])):
            top += 1
        for index, (number, line) in reversed(list(enumerate(lines[:top]))):
            if header := self._header(line, f"{path}, line {number}"):
                if not lines[index + 1 :]:
                    raise InputError(f"{path} has no lines to answer.")
                return [(n, self._pick(row, *header)) for n, row in lines[index + 1 :]]
        alike = (i for i, line in enumerate(lines[:top]) if self.resembles(line[1]))
        top = next(alike, top if top < len(lines[:_SAMPLE]) else 0)
        for number, line in lines[:top]:
            if not (self.names and _named([line], self.names, whole=True)):
                tell(f"{path}, line {number}: {brief(line)} is taken for a heading.")
        return [(number, self._bare(line)) for number, line in lines[top:]]

    def _fits(self, text: str) -> bool:
        try:
            self.read(text)
        except InputError:
            return False
        return True

    def _bare(self, line: str) -> str:
        """Return a line without the quotes, ids and notes that keep it from fitting."""
        line = line.strip()
        for part in self._parts(line):
            if self._fits(part):
                return line if self._fits(line) else part
        return line

    def _parts(self, line: str) -> Iterator[str]:
        """Yield the runs of cells that may be the question."""
        for delimiter in DELIMITERS.strip(" "):
            if delimiter not in line and not (delimiter == "," and '"' in line):
                continue
            cells = split_line(line, delimiter)
            own = [i for i, cell in enumerate(cells) if cell and self.resembles(cell)]
            # An id or a known length is a short number; a row of tiles is not.
            uncounted = [i for i in own if len(cells[i]) > 8 or not cells[i].isdigit()]
            for run in own, uncounted:
                if run and (part := cells[run[0] : run[-1] + 1]) != cells:
                    yield _joined(part)
            if len(cells) == 1:
                yield cells[0]

    def _header(self, line: str, where: str) -> tuple[str, int, list[int]] | None:
        """Return a header's delimiter, its width, and the columns of the question."""
        for delimiter in DELIMITERS:
            cells = split_line(line, delimiter)
            if len(cells) < 2 or not (places := self._columns(cells)):
                continue
            if delimiter == " " and len(places) < len(cells):
                continue  # A sentence, such as "Trips from home to work".
            if self.names and _named(cells, "goal|target"):
                raise InputError(f"{where}: a column of goals is not read; use --goal.")
            return delimiter, len(cells), places
        words = _words(line)
        named = [axis for word in words for axis in self.axes if _named([word], axis)]
        if len(set(named)) > 1 and named not in ([*self.axes], [*self.axes] * 2):
            raise InputError(
                f"{where}: these coordinates are in another order than usual, or are "
                "not those of two places; give each a column of its own."
            )
        return None

    def _columns(self, header: list[str]) -> list[int]:
        if self.names:
            found = _named(header, self.names, whole=True)
            return found if len(found) == 1 else []
        pairs = [_named(header, axis) for axis in self.axes]
        if not any(pairs):
            pairs = [_named(header, _START, whole=True) + _named(header, _GOAL, True)]
        places = {place for pair in pairs for place in pair}
        if len(places) != 2 * len(pairs) or any(len(pair) != 2 for pair in pairs):
            return []
        for pair in pairs:
            pair.sort(key=lambda place: _end(header[place]))
        return [place for end in zip(*pairs, strict=True) for place in end]

    def _pick(self, line: str, delimiter: str, width: int, places: list[int]) -> Any:
        cells = split_line(line, delimiter)
        if len(cells) > width and delimiter != " ":
            return InputError(
                f"There are {len(cells)} cells, but the header has {width}; "
                f"quote any cell that contains {delimiter!r}."
            )
        if len(cells) != width and places == list(range(width)):
            return self._bare(line)  # The header changes nothing.
        if len(cells) > width or not all(p < len(cells) and cells[p] for p in places):
            return InputError(f"{brief(line.strip())} does not fit the header.")
        return _joined([cells[place] for place in places])


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _named(header: list[str], pattern: str, whole: bool = False) -> list[int]:
    """Return the places of the names that match, as a `whole` or in one word."""
    if whole:
        name = re.compile(f"(?:{pattern})(?:node|city|town|place|point|cell)?(?:id)?")
        spellings = [["".join(_words(cell))] for cell in header]
    else:
        name = re.compile(f"(?:{_START}|{_GOAL})?(?:{pattern})")
        spellings = list(map(_words, header))
    return [i for i, words in enumerate(spellings) if any(map(name.fullmatch, words))]


def _end(name: str) -> tuple[int, str]:
    """Rank a start's column before a goal's: sx before gx, and lat1 before lat2."""
    ends = f"({_START})|({_GOAL})"
    found = (re.fullmatch(f"(?:{ends})(?:[xyz]|lat|lon)?", w) for w in _words(name))
    rank = next((-1 if end[1] else 1 for end in found if end), 0)
    return rank, re.sub(r"\D", "", name)


def _joined(cells: list[str]) -> str:
    if len(cells) == 1:
        return cells[0]
    return "\t".join('"' + c.replace('"', '""') + '"' if '"' in c else c for c in cells)
