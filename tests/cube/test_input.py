import random
import re
from collections import Counter

import numpy as np
import pytest

import estrella as es
from estrella.cube.facelets import is_odd
from tests.cube.simulator import SOLVED, SOLVED_2, apply

NAMES = [*"URFDLBurfdlbMESxyz", "Uw", "Rw", "Fw", "Dw", "Lw", "Bw"]
MIXED = apply("R U F' L2 D B' R2 U' F L D2 B")
MIXED_2 = apply("R U F' L2 D B' R2 U' F L D2 B", SOLVED_2)


def cycled(facelets, *cycles):
    stickers = list(facelets)
    for cycle in cycles:
        for place, source in zip(cycle, cycle[-1:] + cycle[:-1], strict=True):
            stickers[place] = facelets[source]
    return "".join(stickers)


@pytest.mark.parametrize("solved", [SOLVED, SOLVED_2])
def test_every_move_agrees_with_the_simulator(solved):
    size, generator = 3 if solved == SOLVED else 2, random.Random(1)
    names = [name for name in NAMES if size == 3 or name not in "MES"]
    for _ in range(100):
        suffixes = generator.choices(["", "'", "2", "2'", "3"], k=15)
        moves = [generator.choice(names) + suffix for suffix in suffixes]
        expected = apply(moves, solved)
        for scramble in moves, " ".join(moves), "".join(moves), ", ".join(moves):
            assert es.Cube(scramble, size=size).start == expected
        assert es.Cube(facelets=expected, size=size).start == expected


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("", ""),
        ("(R U)2", "R U R U"),
        ("(R U)*2 (F D)\u00d72", "R U R U F D F D"),
        ("(R U)'", "U' R'"),
        ("(R U)2'", "U' R' U' R'"),
        ("(F (R U)2)2", "F R U R U F R U R U"),
        ("(R U) x2", "R U x2"),
        ("R\u2019 U\u2032 F'2", "R' U' F2"),
        ("R // U is a comment\r\nF\u00a0D\tL", "R F D L"),
        ("[R, U]", "R U R' U'"),
        ("[F: [R, U]]'", "F U R U' R' F'"),
        ("[(R, U), F]", "R U F U' R' F'"),
        ("(R U)105000000000001", "R U"),
        ("\ufeff12. R\u200b U", "R U"),
        ("RRUUFFDDLLBB", "R2 U2 F2 D2 L2 B2"),
        ("RUFLDB" * 7, "R U F L D B " * 7),
        ("RU" * 27, "R U " * 27),
        ("U R F D L B " * 9, "U R F D L B " * 9),
    ],
)
def test_notation(text, moves):
    assert es.Cube(text).start == apply(moves)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("R U Q2 F", "'Q2', at character 5 of the scramble, is not a move"),
        ("R 2", "'2', at character 3"),
        ("R''", "character 3"),
        ("R2'2", "character 4"),
        ("Mw", "'w'"),
        ("1. R U\n2. F", "'2', at character 8"),
        ({"R"}, "must be text"),
        ("3Rw", "'3'"),
        ("R (U F", "'(', at character 3 of the scramble, is never closed"),
        ("[R, U", "never closed"),
        ("(R U]", "closes nothing"),
        ("[R, U, F]", "character 6"),
        ("[r]", "A, B"),
        ("(R U)x6", "a repeat or a rotation"),
        ("(" * 5000 + "R" + ")" * 5000, "nested"),
        ("R" + "9" * 5000, "18 digits"),
        (5, "must be text"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_notation(text, cause):
    with pytest.raises(es.InputError, match=re.escape(cause)):
        es.Cube(text)


@pytest.mark.parametrize("symbols", ["WRGYOB", "012345", "ULFDRB", "\u25a0*.-+#"])
@pytest.mark.parametrize(("facelets", "size"), [(MIXED, 3), (MIXED_2, 2)])
def test_any_six_symbols(symbols, facelets, size):
    text = facelets.translate(str.maketrans("URFDLB", symbols))
    spaced = " /\n".join(re.findall("...", text))
    cube = es.Cube(facelets=spaced, size=size)
    assert cube.start == es.Cube(spaced, size=size).start == text
    assert cube.position == es.Cube(facelets=facelets, size=size).position


@pytest.mark.parametrize(
    ("facelets", "size", "cause"),
    [
        (MIXED[1:], 3, "54 facelets, not 53"),
        (MIXED[9:], 3, "54 facelets, not 45"),
        (MIXED + "UUUU", 3, "54 facelets, not 58"),
        (MIXED_2[4:], 2, "24 facelets, not 20"),
        (MIXED_2, 3, "make the size 2"),
        ("R" + SOLVED[1:], 3, "colour counts.*'R' has 10 facelets, 'U' has 8"),
        ("?" + SOLVED[1:], 3, "'\\?' has 1 facelet"),
        (cycled(SOLVED, (4, 9)), 3, "centres must all differ"),
        (cycled(SOLVED, (5, 19)), 3, "edge at UF shows 'UU', and no such piece"),
        (cycled(SOLVED, (9, 20)), 3, "corner at URF shows 'UFR', and no such piece"),
        (cycled(SOLVED, (10, 25)), 3, "edge 'UF' appears twice, at UR and UF"),
        (cycled(MIXED, (8, 9, 20)), 3, "twisted clockwise"),
        (cycled(MIXED, (8, 20, 9)), 3, "twisted anticlockwise"),
        (cycled(MIXED, (5, 10)), 3, "edge is flipped"),
        (cycled(MIXED, (5, 7), (10, 19)), 3, "swapped"),
        (cycled(MIXED, (8, 6), (9, 18), (20, 38)), 3, "swapped"),
        (cycled(MIXED, (13, 40)), 3, "centres are mirrored"),
        (cycled(MIXED, (4, 22)), 3, "centres are misplaced"),
        (cycled(MIXED_2, (3, 4, 9)), 2, "twisted"),
        (cycled(MIXED_2, (4, 9)), 2, "corner at URF .* no such piece"),
        (cycled(MIXED_2, (14, 18)), 2, "corner at DBL"),
        ("R" + SOLVED_2[1:], 2, "colour counts"),
    ],
)
def test_impossible_cubes_are_diagnosed(facelets, size, cause):
    with pytest.raises(es.InputError, match=cause):
        es.Cube(facelets=facelets, size=size)
    with pytest.raises(es.InputError, match=cause):
        es.Cube(facelets, size=size)
    with pytest.raises(es.InputError, match=f"goal is impossible.*{cause}"):
        es.Cube("R", goal=facelets, size=size)


@pytest.mark.parametrize(("facelets", "size"), [(MIXED, 3), (MIXED_2, 2)])
def test_a_net_is_read_back(facelets, size):
    net = str(es.Cube(facelets=facelets, size=size))
    for text in net, f"\n{net}\n\n", net.replace(" ", ""):
        assert es.Cube(facelets=text, size=size).start == facelets
        assert es.Cube(text, size=size).start == facelets


def test_arrays_and_names_of_colours():
    names = "white", "red", "green", "yellow", "orange", "blue"
    numbers = np.array([*map("URFDLB".index, MIXED)]).reshape(6, 3, 3)
    for facelets, symbols in (numbers, "012345"), (np.take(names, numbers), "wrgyob"):
        expected = MIXED.translate(str.maketrans("URFDLB", symbols))
        assert es.Cube(facelets=facelets).start == expected
    assert es.Cube(reversed(["U", "R"])).start == apply("R U")


def test_no_swap_of_two_unlike_stickers_is_a_cube():
    for a in range(54):
        for b in range(a):
            if MIXED[a] != MIXED[b]:
                with pytest.raises(es.InputError):
                    es.Cube(facelets=cycled(MIXED, (a, b)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": 4}, "2 or 3"),
        ({"metric": "quater"}, "did you mean 'quarter'"),
        ({"scramble": "M", "size": 2}, "middle layer"),
        ({"scramble": "R", "facelets": SOLVED}, "not both"),
        ({"goal": "R Q"}, "of the goal"),
        ({"goal": SOLVED.translate(str.maketrans("RL", "LR"))}, "mirrored"),
        ({"goal": SOLVED_2.translate(str.maketrans("RU", "UR")), "size": 2}, "another"),
        ({"heuristic": len, "compile": True}, "built-in"),
        ({"metrik": "half"}, "did you mean 'metric'"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(es.InputError, match=cause):
        es.Cube(**options)


def test_random_cubes_are_uniform():
    cubes = [es.Cube.random(seed).position for seed in range(2400)]
    assert len(set(cubes)) == len(cubes)
    assert 1100 < sum(is_odd(cube.corners) for cube in cubes) < 1300
    for pieces, turns in (0, 1), (2, 3):
        for place in 0, -1:
            counts = Counter(
                (cube[pieces][place], cube[turns][place]) for cube in cubes
            )
            assert len(counts) == 24
            assert sum((n - 100) ** 2 / 100 for n in counts.values()) < 50


def test_the_net():
    assert str(es.Cube("R", size=2)).splitlines() == [
        "     U F",
        "     U F",
        "L L  F D  R R  U B",
        "L L  F D  R R  U B",
        "     D B",
        "     D B",
    ]
