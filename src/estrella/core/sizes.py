"""Sizes in bytes, as people write them."""

import math
import re

from estrella.core.costs import as_number
from estrella.core.errors import InputError, brief

_SIZE = re.compile(r"(\d++\.?\d*(?:e\d\d?)?|\.\d+) *(?:([kmgt])(i?))?b?")


def parse_size(size: float | str, what: str) -> int:
    """Return a number of bytes, given as such or as text.

    >>> parse_size("1.5 GB", "memory_limit"), parse_size("2MiB", "memory_limit")
    (1500000000, 2097152)
    """
    number = as_number(size)
    if isinstance(size, str) and (match := _SIZE.fullmatch(size.strip().lower())):
        digits, prefix, binary = match.groups()
        power = "kmgt".index(prefix) + 1 if prefix else 0
        number = float(digits) * (1024 if binary else 1000) ** power
    if not 0 <= number < math.inf:
        raise InputError(
            f'{what} must be bytes, or a size such as "2GB", not {brief(size)}.'
        )
    return int(number)


def parse_limit(size: float | str | None, what: str) -> int | None:
    """Return a limit in bytes, or None if it was left out."""
    return None if size is None else parse_size(size, what)


def show_size(size: float) -> str:
    """Write a number of bytes for a person.

    >>> show_size(1_500_000)
    '1.5 MB'
    """
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"
