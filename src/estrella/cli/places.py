"""Starts and goals as people type them, and routes as people read them."""

import re
from collections.abc import Collection
from typing import Any

from estrella.cli.options import parse_cost
from estrella.core.costs import State
from estrella.core.errors import InputError, brief
from estrella.core.table import DELIMITERS, split_line, tidy


def node(text: str, nodes: Collection[State]) -> State:
    """Return the node that `text` names, or the text if there is none."""
    spellings = text, tidy(text), parse_cost(text)
    return next((name for name in spellings if name in nodes), tidy(text))


def node_pair(line: str, nodes: Collection[State]) -> tuple[State, State]:
    """Split a line into a start and a goal, which may have spaces in their names."""
    cuts = [split_line(line, delimiter) for delimiter in DELIMITERS]
    texts = [(cells[0], cells[1]) for cells in cuts if len(cells) == 2]
    words = split_line(tidy(line), " ")
    texts += [(" ".join(words[:i]), " ".join(words[i:])) for i in range(1, len(words))]
    pairs = [(node(start, nodes), node(goal, nodes)) for start, goal in texts]
    if not pairs:
        raise InputError(f"A query is a start and a goal, not {brief(line)}.")
    if len({pair for pair in pairs if all(end in nodes for end in pair)}) > 1:
        raise InputError(f"{brief(line)} can be read in two ways; quote its names.")
    return max(pairs, key=lambda pair: sum(end in nodes for end in pair))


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


def journey(result: Any) -> list[str]:
    """Describe a route along roads."""
    minutes, seconds = divmod(round(result.seconds), 60)
    hours, minutes = divmod(minutes, 60)
    time = f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"
    metres = result.metres
    length = f"{metres / 1000:,.2f} km" if metres >= 1000 else f"{metres:.0f} m"
    return [*(f"  {street}" for street in result.streets), f"{length} in {time}"]


def numbers(text: str, size: int, form: str) -> list[float]:
    """Return the `size` numbers in `text`, or refuse it with the sentence `form`."""
    words = re.findall(r"[^\s,;|()\[\]\"]+", text.replace("\u2212", "-"))
    found = [n for n in map(parse_cost, words) if not isinstance(n, str)]
    if not len(words) == len(found) == size:
        raise InputError(f"{form}, not {brief(text.strip())}.")
    return list(map(float, words))
