"""Which column of a table is which."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from estrella.core.errors import InputError, brief, did_you_mean

LATITUDES = "lat", "latitude"
LONGITUDES = "lon", "lng", "long", "longitude"

Places: TypeAlias = list[int | None]
"""Where each wanted column is in a header; None for an optional one that is not."""


@dataclass(frozen=True, eq=False)
class Column:
    """A column to look for.

    Attributes:
        role: What it holds.
        usual: Its usual names, in lower case and without punctuation.
        name: The name that the user gave, if any.
        option: How the user gives that name, for a message.
        optional: Whether a table may lack it. If so, it is only found by name.
        ranked: Whether the earliest of the usual names wins, if a table has several.
        unlike: Names that show a leftover column to be something else.
        partner: The role of a column that is named in the same style, as "from" is
            with "to". If only that one has a usual name, this one is not guessed.
    """

    role: str
    usual: Sequence[str]
    name: Hashable = None
    option: str = ""
    optional: bool = False
    ranked: bool = False
    unlike: Sequence[str] = ()
    partner: str = ""

    def matches(self, header: Sequence[Hashable]) -> list[int]:
        """Return the places in `header` where this column may be."""
        if self.name is None:
            names = list(map(_plain, header))
            usual = [name for name in self.usual if name in names]
            usual = usual[:1] if self.ranked else usual
            return [i for i, name in enumerate(names) if name in usual]
        exact = [i for i, name in enumerate(header) if name == self.name]
        wanted = _plain(self.name)
        return exact or [i for i, name in enumerate(header) if _plain(name) == wanted]


def choose_columns(
    header: Sequence[Hashable], wanted: Sequence[Column], what: str
) -> Places:
    """Return the place of each wanted column in the `header` of the table `what`.

    Columns with unusual names are taken in order, if just enough are left over.

    >>> wanted = [Column("source", ["from"]), Column("weight", ["cost"])]
    >>> choose_columns(["Toll", "FROM"], wanted, "roads.csv")
    [1, 0]
    """
    listing = f"its columns are {', '.join(map(brief, header)) or 'none'}"
    found: dict[Column, int] = {}
    for column in sorted(wanted, key=lambda column: column.name is None):
        places = [i for i in column.matches(header) if i not in found.values()]
        if len(places) == 1:
            found[column] = places[0]
        elif column.name is not None or (places and column.optional):
            amount = "more than one" if places else "no"
            named = "" if column.name is None else f" {brief(column.name)}"
            raise InputError(
                f"{what} has {amount} column{named} for the {column.role}; {listing}"
                + did_you_mean(column.name, [] if places else header)
            )
    unknown = [c for c in wanted if c not in found and not c.optional]
    left = [i for i in range(len(header)) if i not in found.values()]
    if len(left) > len(unknown):  # A nameless column is a data frame's index.
        left = [i for i in left if header[i] != ""]
    usual = {column.role for column in found if column.name is None}
    for turn, column in enumerate(unknown):
        if not left:
            raise InputError(f"{what} has no column for the {column.role}; {listing}.")
        if (
            len(left) != len(unknown)
            or column.partner in usual
            or _plain(header[left[turn]]) in column.unlike
        ):
            advice = f", so name it with {column.option}" if column.option else ""
            raise InputError(
                f"{what} does not say which column is the {column.role}{advice}; "
                f"{listing}."
            )
        found[column] = left[turn]
    return [found.get(column) for column in wanted]


def frame_columns(
    frame: Any, wanted: Sequence[Column]
) -> tuple[list[Hashable], list[list[Any]]]:
    """Return the names and the cells of the `wanted` columns of a data frame."""
    header = list(frame.columns)
    lacking = [column for column in wanted if not column.matches(header)]
    levels = getattr(getattr(frame, "index", None), "names", ())
    if levels := [n for n in levels if any(c.matches([n]) for c in lacking)]:
        frame = frame.reset_index(levels)  # OSMnx keeps u and v in the index.
        header = list(frame.columns)
    chosen = choose_columns(header, wanted, "The data frame")
    names = ["" if place is None else header[place] for place in chosen]
    # Column by column, since a row of a frame turns integer ids into floats.
    cells: list[Any] = [
        [] if place is None else frame[header[place]] for place in chosen
    ]
    return names, [c.tolist() if hasattr(c, "tolist") else list(c) for c in cells]


def _plain(name: Hashable) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())
