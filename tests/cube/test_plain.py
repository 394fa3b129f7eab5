import functools
import pickle
import random
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import pytest

import estrella as es
from tests.cube.simulator import SOLVED, SOLVED_2, apply, orientations

ALGORITHMS = [es.astar, es.idastar, es.smastar, es.uniform_cost]
KINDS = [(3, "half"), (3, "quarter"), (2, "half"), (2, "quarter")]


def turns(metric):
    suffixes = ("", "'", "2") if metric == "half" else ("", "'")
    return [face + suffix for face in "URFDLB" for suffix in suffixes]


def distance(start, goal, metric):
    """Meet in the middle, turning all six faces, to the goal in any orientation."""
    near, far, cost = {start}, orientations(goal), 0
    while near.isdisjoint(far):
        near, far = sorted((near, far), key=len)
        near = {child for state in near for child in children(state, metric)}
        cost += 1
    return cost


@functools.cache
def children(state, metric):
    return [apply(turn, state) for turn in turns(metric)]


def check_path(cube, result):
    assert result.path[0] == cube.start
    assert result.cost == len(result.actions)
    for (state, after), action in zip(
        pairwise(result.path), result.actions, strict=True
    ):
        assert apply(action, state) == after
        assert (after, 1, action) in cube.successors(state)
        assert not cube.is_goal(state)
    assert cube.is_goal(result.path[-1])


@pytest.mark.parametrize(("size", "metric"), KINDS)
def test_patterns_are_reached_by_the_shortest_way_in_any_orientation(size, metric):
    generator = random.Random(size)
    solved = SOLVED if size == 3 else SOLVED_2
    names = [*turns("quarter"), "x", "y'", "z2", "r", "u'"]
    for _ in range(8):
        pattern = generator.choices(names, k=generator.choice([0, 9]))
        scramble = pattern + generator.choices(names, k=3)
        start, goal = apply(scramble, solved), apply(pattern, solved)
        cube = es.Cube(scramble, goal=pattern, size=size, metric=metric)
        same = es.Cube(facelets=start, goal=apply("z", goal), size=size, metric=metric)
        assert (same.position, same.goal) == (cube.position, cube.goal)
        assert all(map(cube.is_goal, orientations(goal)))
        least = distance(start, goal, metric)
        for algorithm in ALGORITHMS:
            result = algorithm(cube)
            check_path(cube, result)
            assert (result.cost, result.optimal) == (least, True)
            assert result.path[-1] in orientations(goal)


@pytest.mark.parametrize(
    ("scramble", "options", "cost"),
    [
        ("x y", {}, 0),
        ("M", {}, 2),
        ("Rw", {}, 1),
        ("M2", {"metric": "quarter"}, 4),
        ("R L'", {"size": 2}, 0),
        ("R L", {"size": 2}, 1),
        ("", {"goal": "M2 E2 S2"}, 6),
    ],
)
def test_costs(scramble, options, cost):
    assert es.idastar(es.Cube(scramble, **options)).cost == cost


def test_a_goal_in_other_symbols_is_told_by_its_centres():
    start = apply("R U").translate(str.maketrans("URFDLB", "WRGYOB"))
    for goal in "R", apply("R"):
        assert es.astar(es.Cube(facelets=start, goal=goal)).actions == ["U'"]


@pytest.mark.parametrize(
    ("size", "metric", "counts"),
    [
        (3, "half", [1, 18, 243, 3240, 43239]),
        (3, "quarter", [1, 12, 114, 1068, 10011]),
        (2, "half", [1, 9, 54, 321, 1847, 9992]),
        (2, "quarter", [1, 6, 27, 120, 534, 2256]),
    ],
)
def test_published_counts(size, metric, counts):
    cube = es.Cube("x R", goal="F", size=size, metric=metric)
    found = es.distances(cube, max_cost=len(counts) - 1)
    assert Counter(found.values()) == dict(enumerate(counts))
    near = {state for state, cost in found.items() if cost == 1}
    assert near == {state for state, _, _ in cube.successors(cube.start)}


@pytest.mark.parametrize(("size", "metric"), KINDS)
def test_the_heuristic_is_consistent_and_on_a_2x2x2_exact(size, metric):
    for seed in range(10):
        cube = es.Cube.random(seed, size=size, metric=metric, goal="F D' x")
        h = cube.heuristic(cube.start)
        around = [cube.heuristic(state) for state, _, _ in cube.successors(cube.start)]
        assert cube.heuristic(cube.goal) == 0
        assert h - 1 <= min(around) <= max(around) <= h + 1
        assert h == es.greedy(cube).cost if size == 2 else h >= 7


@pytest.mark.parametrize("algorithm", [es.astar, es.idastar])
def test_both_engines_do_the_same(algorithm):
    scramble = "R U F' L2 D B' R2 U' F L"
    cubes = [es.Cube(scramble, compile=compile) for compile in (False, True)]
    plain, compiled = map(algorithm, cubes)
    check_path(cubes[1], compiled)
    assert (plain.stats.compiled, compiled.stats.compiled) == (False, True)
    assert (plain.cost, plain.path) == (10, compiled.path)
    assert plain.stats.generated == compiled.stats.generated


def test_solve_keeps_the_users_heuristic():
    asked = []
    cube = es.Cube("R U", heuristic=lambda state: asked.append(state) or 0)
    result = es.solve(cube)
    assert (result.actions, result.assumes_admissible) == (["U'", "R'"], True)
    assert apply("R") in asked


def test_a_cube_can_be_sent_to_another_process():
    cube = pickle.loads(pickle.dumps(es.Cube("R U", goal="R")))
    assert es.astar(cube).actions == ["U'"]


def test_reading_a_cube_needs_no_numpy():
    code = "import estrella, sys; estrella.Cube('R'); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
