"""Starts and goals as people type them, and routes as people read them."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from estrella.cli.options import parse_cost
from estrella.cli.questions import Form
from estrella.core.columns import LATITUDES, LONGITUDES
from estrella.core.costs import State
from estrella.core.errors import InputError, brief
from estrella.core.numerals import is_number
from estrella.core.table import DELIMITERS, split_line, tidy

_MOST_WORDS = 100
_WORD = re.compile(r"[^\s,;|()\[\]\"]+")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def node(text: str, nodes: Collection[State]) -> State:
    """Return the node that `text` names, or the text if there is none."""
    spellings = text, tidy(text), parse_cost(text)
    return next((name for name in spellings if name in nodes), tidy(text))


def node_pair(line: str, nodes: Collection[State]) -> tuple[State, State]:
    """Split a line into a start and a goal, which may have spaces in their names."""
    cuts = [[*filter(None, split_line(line, mark))] for mark in DELIMITERS]
    texts = [(cells[0], cells[1]) for cells in cuts if len(cells) == 2]
    words = split_line(tidy(line), " ")
    gaps = range(1, min(len(words), _MOST_WORDS))
    texts += [(" ".join(words[:i]), " ".join(words[i:])) for i in gaps]
    pairs = [(node(start, nodes), node(goal, nodes)) for start, goal in texts]
    if not pairs:
        raise InputError(f"A query is a start and a goal, not {brief(line)}.")
    if len({pair for pair in pairs if all(end in nodes for end in pair)}) > 1:
        raise InputError(f"{brief(line)} can be read in two ways; quote its names.")
    return max(pairs, key=lambda pair: sum(end in nodes for end in pair))


def node_form(nodes: Collection[State]) -> Form:
    """Describe a list of starts and goals on a graph."""
    numbered = is_number(str(next(iter(nodes), "")))

    def read(line: str) -> None:
        if not all(end in nodes for end in node_pair(line, nodes)):
            raise InputError(f"{brief(line)} is not two nodes.")

    def resembles(text: str) -> bool:
        parts = [text, *_WORD.findall(text)]
        return any(node(p, nodes) in nodes or (numbered and p.isdigit()) for p in parts)

    return Form(read, resembles)


def point(text: str) -> tuple[float, float]:
    """Read a latitude and a longitude.

    >>> point("(-33.86, 151.21)")
    (-33.86, 151.21)
    """
    lat, lon = numbers(text, 2, "A place on a road map is lat,lon, as in 42.507,1.521")
    return lat, lon


def point_pair(line: str) -> tuple[tuple[float, float], tuple[float, float]]:
    """Split a line into a start and a goal on a road map."""
    a, b, c, d = numbers(line, 4, "A query is lat,lon lat,lon")
    return (a, b), (c, d)


POINTS = Form(point_pair, axes=("|".join(LATITUDES), "|".join(LONGITUDES)))


def journey(result: Any) -> list[str]:
    """Describe a route along roads."""
    minutes, seconds = divmod(round(result.seconds), 60)
    hours, minutes = divmod(minutes, 60)
    time = f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"
    metres = result.metres
    length = f"{metres / 1000:,.2f} km" if metres >= 1000 else f"{metres:.0f} m"
    return [*(f"  {street}" for street in result.streets), f"{length} in {time}"]


def numbers(text: str, size: int, form: str) -> list[float]:
    """Return the `size` numbers in `text`, or refuse it with the sentence `form`.

    >>> numbers("1,5;2,5", 4, ""), numbers("1,5;2,5", 2, "")
    ([1.0, 5.0, 2.0, 5.0], [1.5, 2.5])
    """
    plain = text.replace("\u2212", "-")
    words = _WORD.findall(plain)
    cells = sum(bool(_WORD.search(cell)) for cell in re.split("[\t;|]", plain))
    if len(words) != size or 2 < cells < size:  # "1,5;2;3" lacks a number.
        words = _WORD.findall(_DECIMAL_COMMA.sub(".", plain))
    with suppress(ValueError):
        if len(words) == size:
            return list(map(float, words))
    raise InputError(f"{form}, not {brief(text.strip())}.")
