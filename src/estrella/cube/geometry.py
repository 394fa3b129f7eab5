"""The 54 facelets in space, and how turns and symmetries permute them.

Facelets are numbered face by face in the order URFDLB, each face row by row as it
lies in the usual net. x points right, y up and z to the front.
"""

from collections.abc import Callable, Container
from itertools import permutations, product
from operator import itemgetter
from typing import TypeAlias

Point: TypeAlias = tuple[int, ...]
Permutation: TypeAlias = tuple[int, ...]
"""For each place, the place that its facelet came from."""

FACES = "URFDLB"

_R, _U, _F = (1, 0, 0), (0, 1, 0), (0, 0, 1)
_L, _D, _B = (-1, 0, 0), (0, -1, 0), (0, 0, -1)
NORMALS = dict(zip(FACES, (_U, _R, _F, _D, _L, _B), strict=True))
_ROWS_AND_COLUMNS = (_F, _R), (_D, _B), (_D, _R), (_B, _R), (_D, _F), (_D, _L)

POINTS: tuple[Point, ...] = tuple(
    tuple(2 * n + row * d + column * a for n, d, a in zip(*axes, strict=True))
    for normal, directions in zip(NORMALS.values(), _ROWS_AND_COLUMNS, strict=True)
    for axes in [(normal, *directions)]
    for row, column in product((-1, 0, 1), repeat=2)
)
"""Each facelet's place: its cubie's, plus one step outward."""

_NUMBERS = {point: number for number, point in enumerate(POINTS)}
IDENTITY: Permutation = tuple(range(len(POINTS)))


def cubie(point: Point) -> Point:
    """Return the place of the cubie that carries a facelet."""
    return tuple(max(-1, min(1, x)) for x in point)


def facelet(piece: str) -> int:
    """Return the number of a piece's facelet on the face that is named first.

    >>> facelet("URF"), facelet("RFU"), facelet("F")
    (8, 9, 22)
    """
    normals = (NORMALS[face] for face in piece[0] + piece)
    return _NUMBERS[tuple(map(sum, zip(*normals, strict=True)))]


def then(first: Permutation, second: Permutation) -> Permutation:
    """Return the effect of one permutation followed by another."""
    return itemgetter(*second)(first)  # type: ignore[no-any-return]


def inverse(permutation: Permutation) -> Permutation:
    return tuple(sorted(range(len(permutation)), key=permutation.__getitem__))


def quarter_turn(face: str, layers: Container[int] = (1,)) -> Permutation:
    """Turn layers clockwise, as seen from `face`: 1 is its own, and -1 the far one."""
    a, b, c = NORMALS[face]

    def source(point: Point) -> Point:
        x, y, z = point
        if sum(n * p for n, p in zip((a, b, c), cubie(point), strict=True)) in layers:
            t = a * x + b * y + c * z  # Rodrigues' formula, for a right angle.
            return a * t + b * z - c * y, b * t + c * x - a * z, c * t + a * y - b * x
        return point

    return _permutation(source)


def symmetries() -> list[Permutation]:
    """Return the 48 rotations and reflections, the identity first.

    The first 16 are those that keep the U-D axis in place.
    """
    orders = sorted(permutations(range(3)), key=lambda order: order[1] != 1)
    return [
        _symmetry(order, signs)
        for order in orders
        for signs in product((1, -1), repeat=3)
    ]


def _symmetry(order: Point, signs: Point) -> Permutation:
    pairs = list(zip(order, signs, strict=True))
    return _permutation(lambda point: tuple(sign * point[i] for i, sign in pairs))


def _permutation(source: Callable[[Point], Point]) -> Permutation:
    return tuple(_NUMBERS[source(point)] for point in POINTS)
