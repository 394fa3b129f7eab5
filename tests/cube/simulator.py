"""A cube of stickers, turned by cycles written out by hand.

It shares nothing with the package. The stickers are numbered so:

              0  1  2
              3  4  5
              6  7  8
    36 37 38 18 19 20  9 10 11 45 46 47
    39 40 41 21 22 23 12 13 14 48 49 50
    42 43 44 24 25 26 15 16 17 51 52 53
             27 28 29
             30 31 32
             33 34 35
"""

import re

SOLVED = "".join(face * 9 for face in "URFDLB")
SOLVED_2 = "".join(face * 4 for face in "URFDLB")

# Each sticker goes to the next one's place.
BANDS = {
    "U": [(18, 36, 45, 9), (19, 37, 46, 10), (20, 38, 47, 11)],
    "E": [(21, 12, 48, 39), (22, 13, 49, 40), (23, 14, 50, 41)],
    "D": [(24, 15, 51, 42), (25, 16, 52, 43), (26, 17, 53, 44)],
    "R": [(20, 2, 51, 29), (23, 5, 48, 32), (26, 8, 45, 35)],
    "M": [(1, 19, 28, 52), (4, 22, 31, 49), (7, 25, 34, 46)],
    "L": [(0, 18, 27, 53), (3, 21, 30, 50), (6, 24, 33, 47)],
    "F": [(6, 9, 29, 44), (7, 12, 28, 41), (8, 15, 27, 38)],
    "S": [(3, 10, 32, 43), (4, 13, 31, 40), (5, 16, 30, 37)],
    "B": [(2, 36, 33, 17), (1, 39, 34, 14), (0, 42, 35, 11)],
}
ON_A_FACE = [(0, 2, 8, 6), (1, 5, 7, 3)]
COMPOUNDS = {
    "r": "R M'",
    "l": "L M",
    "u": "U E'",
    "d": "D E",
    "f": "F S",
    "b": "B S'",
    "x": "R M' L'",
    "y": "U E' D'",
    "z": "F S B'",
}
CORNER_STICKERS = [9 * face + i for face in range(6) for i in (0, 2, 6, 8)]


def apply(moves, facelets=SOLVED):
    """Return 54 or 24 facelets after moves, given as a list or with spaces between."""
    places = range(54) if len(facelets) == 54 else CORNER_STICKERS
    stickers = dict.fromkeys(range(54)) | dict(zip(places, facelets, strict=True))
    _turn(stickers, moves.split() if isinstance(moves, str) else moves)
    return "".join(stickers[place] for place in places)


def _turn(stickers, moves):
    for move in moves:
        name, wide, times, prime = re.fullmatch(r"(\w)(w?)(\d*)('?)", move).groups()
        name = name.lower() if wide else name
        for _ in range(int(times or 1) * (3 if prime else 1) % 4):
            if name in COMPOUNDS:
                _turn(stickers, COMPOUNDS[name].split())
                continue
            cycles = list(BANDS[name])
            if name in "URFDLB":
                first = 9 * "URFDLB".index(name)
                cycles += [[first + i for i in cycle] for cycle in ON_A_FACE]
            for a, b, c, d in cycles:
                moved = stickers[a], stickers[b], stickers[c], stickers[d]
                stickers[b], stickers[c], stickers[d], stickers[a] = moved


def is_solved(facelets):
    each = len(facelets) // 6
    return all(len(set(facelets[i : i + each])) == 1 for i in range(0, 6 * each, each))


def solves(facelets, actions):
    return is_solved(apply(actions, facelets))


def orientations(facelets):
    tops, fronts = ("", "x", "x2", "x'", "z", "z'"), ("", "y", "y2", "y'")
    return {apply(f"{top} {front}", facelets) for top in tops for front in fronts}
