"""Users' values as harmless text, and as JSON."""

import math
from collections.abc import Callable, Mapping, Set
from numbers import Integral, Rational
from typing import Any

from estrella.core.errors import MOST_DECIMAL_BITS, brief


def written(value: object, write: Callable[[object], str] = str) -> str:
    """Write a value, even if it holds an integer that is too long for decimal.

    >>> written((16**5000 + 1, "a"))
    "(0x1000000000000000...0000000000000001, 'a')"
    """
    try:
        return write(value)
    except ValueError:
        return brief(value)


def inert(text: str) -> str:
    r"""Escape control characters, so that a name cannot drive the terminal.

    >>> print(inert("Ia\u0219i\x1b[2J"))
    Iași\x1b[2J
    """
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def jsonable(value: Any) -> Any:
    """Return `value` in JSON's terms, or as text where JSON has none for it.

    >>> from fractions import Fraction
    >>> jsonable((math.inf, Fraction(1, 4), frozenset("ba"), 1j))
    [None, 0.25, ['a', 'b'], '1j']
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, int) and value.bit_length() > MOST_DECIMAL_BITS:
        return hex(value)
    if value is None or isinstance(value, str | Integral):
        return value
    if isinstance(value, Rational):
        return int(value.numerator) if value.denominator == 1 else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {written(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, Set):
        value = sorted(value, key=lambda item: written(item, repr))
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    return written(value)
