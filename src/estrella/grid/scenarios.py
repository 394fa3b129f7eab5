"""Moving AI's lists of queries, with the published length of each."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from estrella.core.errors import InputError, brief
from estrella.core.files import FilePath, numbered_lines, read_text, suffix
from estrella.grid.files import MAX_CSV_BYTES

SCENARIOS = ".scen", ".3dscen"


class Scenario(NamedTuple):
    """A query, its published length, and the line of the file that it is on."""

    start: tuple[int, ...]
    goal: tuple[int, ...]
    length: float
    line: int


def read_scenarios(path: FilePath, shape: Sequence[int] = ()) -> list[Scenario]:
    """Read a Moving AI `.scen` or `.3dscen` file. Cells are as `Grid` indexes them.

    With the `shape` of a map, a file that cannot be for that map is refused.
    """
    solid = suffix(path) == ".3dscen"
    misfit = InputError(f"{path} is for another map than this, of shape {shape}.")
    if shape and len(shape) != 2 + solid:
        raise misfit
    text, scenarios = read_text(path, MAX_CSV_BYTES), []
    # In three dimensions the map's name comes after the version.
    skipped = 1 + solid if re.match(r"\s*version\b", text, re.IGNORECASE) else 0
    for line, row in islice(numbered_lines(text), skipped, None):
        words = row.replace(",", ".").split()
        try:
            if solid:
                x, y, z, to_x, to_y, to_z = map(int, words[:-2])
                length = float(words[-2])
                scenarios.append(Scenario((x, y, z), (to_x, to_y, to_z), length, line))
            else:
                width, height, x, y, to_x, to_y = map(int, words[2:-1][-6:])
                scenarios.append(Scenario((y, x), (to_y, to_x), float(words[-1]), line))
        except ValueError:
            form = "x y z x y z length ratio"
            form = form if solid else "bucket map width height x y x y length"
            raise InputError(
                f"{path}, line {line}: expected '{form}', not {brief(row.strip())}."
            ) from None
        if shape and not solid and tuple(shape) != (height, width):
            raise misfit
    if not scenarios:
        raise InputError(f"{path} has no scenarios.")
    return scenarios
