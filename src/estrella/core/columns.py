"""Which column of a table is which."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from estrella.core.errors import InputError, brief, did_you_mean


@dataclass(frozen=True, eq=False)
class Column:
    """A column to look for.

    Attributes:
        role: What it holds, which is also the keyword that names it.
        usual: Its usual names, in lower case and without punctuation.
        name: The name that the user gave, if any.
    """

    role: str
    usual: Sequence[str]
    name: Hashable = None

    def matches(self, header: Sequence[Hashable]) -> list[int]:
        """Return the places in `header` where this column may be."""
        if self.name is None:
            return [i for i, name in enumerate(header) if _plain(name) in self.usual]
        exact = [i for i, name in enumerate(header) if name == self.name]
        wanted = _plain(self.name)
        return exact or [i for i, name in enumerate(header) if _plain(name) == wanted]


def choose_columns(
    header: Sequence[Hashable], wanted: Sequence[Column], what: str
) -> list[int]:
    """Return the place of each wanted column in the `header` of the table `what`.

    Columns with unusual names are taken in order, if just enough are left over.

    >>> wanted = [Column("source", ["from"]), Column("weight", ["cost"])]
    >>> choose_columns(["Toll", "FROM"], wanted, "roads.csv")
    [1, 0]
    """
    listing = f"its columns are {', '.join(brief(name) for name in header)}"
    found: dict[Column, int] = {}
    for column in sorted(wanted, key=lambda column: column.name is None):
        places = [i for i in column.matches(header) if i not in found.values()]
        if len(places) == 1:
            found[column] = places[0]
        elif column.name is not None:
            amount = "more than one" if places else "no"
            raise InputError(
                f"{what} has {amount} column {brief(column.name)} for the "
                f"{column.role}; {listing}"
                + did_you_mean(column.name, [] if places else header)
            )
    unknown = [column for column in wanted if column not in found]
    left = [i for i in range(len(header)) if i not in found.values()]
    if len(left) > len(unknown):  # A nameless column is a data frame's index.
        left = [i for i in left if header[i] != ""]
    if unknown and len(left) != len(unknown):
        role = unknown[0].role
        cause = "does not say which column is" if left else "has no column for"
        advice = ", so name it" if left else ""
        raise InputError(f"{what} {cause} the {role}{advice}; {listing}.")
    found.update(zip(unknown, left, strict=False))
    return [found[column] for column in wanted]


def _plain(name: Hashable) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())
