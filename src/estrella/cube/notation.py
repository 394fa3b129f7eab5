"""Cubes as cubers write them: as moves, which make one permutation, or as facelets."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from functools import reduce

from estrella.core.errors import InputError, brief
from estrella.cube.geometry import (
    FACES,
    IDENTITY,
    Permutation,
    inverse,
    quarter_turn,
    then,
)

DEEPEST = 100
MOST_DIGITS = 18
MOST_CHARACTERS = 1_000_000

_SLICES = {"M": "L", "E": "D", "S": "F"}
_ROTATIONS = {"x": "R", "y": "U", "z": "F", "X": "R", "Y": "U", "Z": "F"}
_CLOSING = {"(": ")", "[": "]"}
_PRIMES = str.maketrans(dict.fromkeys("\u2018\u2019\u2032\u02b9\u02bc\u00b4`", "'"))
_SEPARATORS = str.maketrans(",;/|", "    ")
_INVISIBLE = str.maketrans("\ufeff\u200b", "  ", "\ufe0f")
_TOKEN = re.compile(
    r"//.*|\A\s*\d+[.)]\s|(?P<name>[URFDLB]w|\S)"
    r"(?:(?<=[)\]])[*^\u00d7](?=\d))?(?P<suffix>(?<=[\w)\]*^\u00d7])(?:'\d+|\d*'?))?"
)


def _power(permutation: Permutation, exponent: int) -> Permutation:
    result = IDENTITY
    for bit in f"{exponent:b}":
        result = then(result, result)
        result = then(result, permutation) if bit == "1" else result
    return result


def _moves() -> dict[str, Permutation]:
    once = {face: quarter_turn(face) for face in FACES}
    for face in FACES:
        once[face + "w"] = once[face.lower()] = quarter_turn(face, (0, 1))
    once |= {name: quarter_turn(face, (0,)) for name, face in _SLICES.items()}
    once |= {name: quarter_turn(face, (-1, 0, 1)) for name, face in _ROTATIONS.items()}
    twice = {name + "2": then(turn, turn) for name, turn in once.items()}
    return once | twice | {name + "'": inverse(turn) for name, turn in once.items()}


MOVES = _moves()
_KNOWN = {3: MOVES, 2: {n: move for n, move in MOVES.items() if n[0] not in _SLICES}}


def as_text(value: object, what: str) -> str:
    """Return text without the marks that come with pasting, or join up its items."""
    if isinstance(value, str):
        if len(value) > MOST_CHARACTERS:
            raise InputError(f"The {what} has over {MOST_CHARACTERS:,} characters.")
        return value.translate(_INVISIBLE)
    if not isinstance(value, Iterable) or isinstance(value, bytes | Set | Mapping):
        raise InputError(f"The {what} must be text, not {brief(value)}.")
    return " ".join(
        as_text(item if isinstance(item, Iterable) else str(item), what)
        for item in value
    )


def read_facelets(text: str) -> str:
    """Return a symbol for each facelet, given face by face or laid out as a net.

    >>> read_facelets("white " * 4 + "red green yellow orange blue " * 4)[:6]
    'wwwwrg'
    """
    if len(set("".join(text.split()))) > 6:  # Else the punctuation is among the six.
        text = text.translate(_SEPARATORS)
    if len(words := text.split()) in (24, 54) and len(set(words)) == 6:
        text = re.sub(r"(\S)\S+", r"\1", text)
    rows = ["".join(line.split()) for line in text.splitlines() if line.strip()]
    size = len(rows) // 3
    if list(map(len, rows)) == [size * n for n in (1, 4, 1) for _ in range(size)]:
        cut = [slice(size * face, size * (face + 1)) for face in range(4)]
        left, front, right, back = ([r[c] for r in rows[size:-size]] for c in cut)
        rows = rows[:size] + right + front + rows[-size:] + left + back
    return "".join(rows)


def looks_like_facelets(text: str, size: int) -> bool:
    """Tell facelets, even with a slip in them, from moves, which share their letters.

    >>> looks_like_facelets("UUUU RRRR FFFF DDDD LLLL BBB", 2)
    True
    >>> looks_like_facelets("U R F D L B " * 4, 2)
    False
    """
    used = set(text.translate(_PRIMES))
    if not used.isdisjoint(FACES + "'") and not used.isdisjoint("23'(["):
        return False
    symbols = read_facelets(text)
    # Nobody turns a face twice running, but neighbouring stickers are often alike.
    repeats = any(map(str.__eq__, symbols, symbols[1:]))
    if all(word in MOVES for word in text.translate(_SEPARATORS).split()):
        counts = list(Counter(symbols).values())
        return repeats and counts in ([4] * 6, [9] * 6)
    is_near = len(symbols) in (24, 54) or abs(len(symbols) - 6 * size**2) <= size
    is_long = repeats and len(symbols) >= 4 * size**2
    return (is_near or is_long) and 5 <= len(set(symbols)) <= 7


def effect(text: str, size: int = 3, what: str = "scramble") -> Permutation:
    """Return what a sequence of moves does to the 54 facelets.

    >>> effect("[R, U]2 // twice") == effect("(RUR'U') R U R3 U'")
    True
    """
    with suppress(KeyError):  # Most scrambles are plain moves with spaces between.
        return reduce(then, map(_KNOWN[size].__getitem__, text.split()), IDENTITY)
    return _Parser(text, size, what).sequence("", 0)[0]


class _Parser:
    """Recursive descent. A repeat is a power, so its count costs next to nothing."""

    def __init__(self, text: str, size: int, what: str) -> None:
        self.text, self.what, self.known = text, what, _KNOWN[size]
        tokens = _TOKEN.finditer(text.translate(_PRIMES))
        self.tokens = (token for token in tokens if token["name"])

    def sequence(
        self, ends: str, depth: int
    ) -> tuple[Permutation, re.Match[str] | None]:
        """Read up to one of `ends`, and return that token too, unless the text ends."""
        whole = IDENTITY
        for token in self.tokens:
            name = token["name"]
            if name in ends:
                return whole, token
            if name in _CLOSING:
                whole = then(whole, self.group(token, depth + 1))
            elif name in self.known:
                whole = then(whole, self.repeated(self.known[name], token))
            elif name in _SLICES:
                raise self.error(token, "turns a middle layer, and a 2x2x2 has none")
            elif name in _CLOSING.values():
                raise self.error(token, "closes nothing")
            elif name != "," or ends == "]":
                raise self.error(token, "is not a move, such as R, U', F2, Rw, M or x")
        return whole, None

    def group(self, opening: re.Match[str], depth: int) -> Permutation:
        if depth > DEEPEST:
            raise self.error(opening, f"is nested more than {DEEPEST} deep, the limit")
        square = opening["name"] == "["
        inside, end = self.sequence(",:]" if square else ")", depth)
        if square and end:
            if end["name"] == "]":  # Some mean a group by it, and some a rotation.
                raise self.error(opening, "must hold A, B or A: B; group with ( )")
            first, is_commutator = inside, end["name"] == ","
            second, end = self.sequence("]", depth)
            inside = then(then(first, second), inverse(first))
            inside = then(inside, inverse(second)) if is_commutator else inside
        if end is None:
            raise self.error(opening, "is never closed")
        if re.match(r"[xX]\d", self.text[end.end("name") : end.end("name") + 2]):
            raise self.error(
                end,
                "is followed by an x that may be a repeat or a rotation; "
                "leave it out, or put a space before it",
            )
        return self.repeated(inside, end)

    def repeated(self, permutation: Permutation, token: re.Match[str]) -> Permutation:
        suffix = token["suffix"] or ""
        digits = suffix.strip("'")
        if len(digits) > MOST_DIGITS:
            raise self.error(token, f"has a count of more than {MOST_DIGITS} digits")
        permutation = _power(permutation, int(digits)) if digits else permutation
        return inverse(permutation) if "'" in suffix else permutation

    def error(self, token: re.Match[str], fault: str) -> InputError:
        start, end = token.span()
        return InputError(
            f"{brief(self.text[start:end])}, at character {start + 1} "
            f"of the {self.what}, {fault}."
        )
