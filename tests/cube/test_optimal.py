import functools
import math
import pickle
import random
from collections import defaultdict
from operator import itemgetter

import numpy as np
import pytest

import estrella as es
from estrella.cube.optimal import ladder, table, views
from estrella.cube.optimal.problem import Shortest
from estrella.cube.optimal.table import Design
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.tables import climb
from estrella.tables.watch import Watch
from tests.cube import simulator

SMALL = "60MB"
MOVES = {
    "half": [face + suffix for face in "URFDLB" for suffix in ("", "'", "2")],
    "quarter": [face + suffix for face in "URFDLB" for suffix in ("", "'")],
}
SUPERFLIP = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2"
"""Reid proved that it has no shorter form, and so neither has any stretch of it."""

metrics = pytest.mark.parametrize("metric", MOVES)


@functools.cache
def mover(moves):
    symbols = "".join(map(chr, range(200, 254)))
    sources = itemgetter(*map(symbols.index, simulator.apply(moves, symbols)))
    return lambda facelets: "".join(sources(facelets))


@functools.cache
def ball(goals, metric, radius):
    """Return the moves from the nearest goal to each state that is close to one."""
    reached = frontier = dict.fromkeys(goals, ())
    for _ in range(radius):
        frontier = {
            child: (*moves, move)
            for state, moves in frontier.items()
            for move in MOVES[metric]
            if (child := mover(move)(state)) not in reached
        }
        reached = reached | frontier
    return reached


def distance(facelets, metric):
    """Meet in the middle, on the simulator, for a cube within seven moves."""
    near = ball((simulator.SOLVED,), metric, 4)
    met = ball((facelets,), metric, 3).items()
    return min(len(moves) + len(near[state]) for state, moves in met if state in near)


def painted_goals(design):
    """Return the solved cubes, with only what the table sees painted on them."""
    corners = {1: ["cc"], 35: ["ud", "du"], 70: ["ud"]}[design.layers]
    side = ".b.{0}.{0}.b."
    goals = [
        "{u}a{u}a.a{u}a{u}{r}{f}{d}a{d}a.a{d}a{d}{r}{f}".format(
            u=u, d=d, r=side.format("t"), f=side.format("s")
        )
        for u, d in corners
    ]
    flipped = [mover(SUPERFLIP)(goal) for goal in goals if design.flips == 1024]
    return *goals, *flipped


def check_against_breadth_first_search(design):
    distances = table.load(design, Watch())
    reached = list(ball(painted_goals(design), design.metric, design.base + 3).values())
    by_depth = defaultdict(list)
    for moves in reached:
        by_depth[len(moves)].append(moves)
    assert len(by_depth) == design.base + 4
    for depth, scrambles in by_depth.items():
        for moves in scrambles[:: 1 + len(scrambles) // 2000]:
            entry = distances.locate(views.view(es.Cube(moves).position))
            h = distances.read(entry)
            assert h == depth if depth > design.base else 0 <= h <= depth, moves


def search(cube, design):
    problem = pickle.loads(pickle.dumps(Shortest(cube.position, design)))
    result = Attempt(problem, methods.idastar(problem)).proceed(Budget({}))
    actions = cube.route(result.actions).actions
    assert simulator.solves(cube.start, actions)
    assert result.cost == len(actions)
    return result


def small(metric):
    return ladder.rungs(metric, 60_000_000)[-1].design


@metrics
@pytest.mark.parametrize(("flips", "base"), [(1024, 2), (2048, 1)])
def test_distances_match_a_breadth_first_search(metric, flips, base):
    check_against_breadth_first_search(Design(1, flips, metric, base))


@metrics
def test_a_turn_changes_a_distance_by_one_at_most(metric):
    design, generator = small(metric), random.Random(1)
    distances = table.load(design, Watch())

    def h(moves):
        return distances.read(distances.locate(views.view(es.Cube(moves).position)))

    for length in [*range(16)] * 20:
        moves = generator.choices(MOVES[metric], k=length)
        here, around = h(moves), [h([*moves, move]) for move in MOVES[metric]]
        assert here <= length
        assert here <= max(min(around), design.base) + 1
        assert min(around) < here or not design.base < here < design.base + 3


@pytest.mark.parametrize("layers", [1, 35, 70])
def test_symmetric_cubes_share_a_class_of_corners(layers):
    design = Design(layers, 1024, "half", 8)
    index = table.index(design, np.zeros(0, "i8"))
    assert (int(index.classes.max()) // 16 + 1) * index.class_size == design.entries
    for seed in range(10):
        position = es.Cube.random(seed).position
        seen = [position.conjugate(tuple(s)) for s in views.SYMMETRIES[:16].tolist()]
        entries = {index.locate(views.view(each)) for each in seen}
        assert len({entry // index.class_size for entry in entries}) == 1


@metrics
def test_short_scrambles_against_the_simulator(metric):
    generator = random.Random(2)
    for length in [*range(8)] * 4:
        moves = generator.choices(MOVES[metric], k=length)
        cube = es.Cube(moves, metric=metric)
        shortest = distance(simulator.apply(moves), metric)
        assert search(cube, small(metric)).cost == shortest, moves
        assert search(cube, Design(1, 1024, metric, 2)).cost == shortest, moves


@metrics
@pytest.mark.parametrize(
    "scramble",
    [
        "U D'",
        "U2 D2",
        "U D R L",
        "(R2 U2)3",
        "M2 E2 S2",
        "R L U2 D2 R' L'",
        "M' E M E'",
    ],
)
def test_symmetric_cubes_lose_no_solution(scramble, metric):
    cube = es.Cube(scramble, metric=metric)
    assert search(cube, small(metric)).cost == es.idastar(cube).cost


def test_stretches_of_a_shortest_sequence():
    moves = SUPERFLIP.split()
    for length in range(9, 14):
        for first in range(len(moves) - length + 1):
            cube = es.Cube(moves[first : first + length])
            assert search(cube, small("half")).cost == length


def test_quarter_turns_agree_with_the_plain_search():
    generator = random.Random(3)
    for _ in range(10):
        cube = es.Cube(generator.choices(MOVES["quarter"], k=12), metric="quarter")
        result = search(cube, small("quarter"))
        assert result.cost == es.idastar(cube).cost
        assert {bound % 2 for bound in result.stats.thresholds} == {0}


def test_solve_climbs_and_keeps_its_bound(monkeypatch):
    weak, strong = (
        ladder.Rung(Design(1, 1024, "half", 2)),
        ladder.Rung(small("half")),
    )
    monkeypatch.setattr(ladder, "_ladder", lambda metric: [weak, strong])
    monkeypatch.setattr(ladder.Rung, "seconds", lambda rung: 0.01 * (rung is strong))
    monkeypatch.setattr(climb, "_credit", defaultdict(float))
    cube = es.Cube(SUPERFLIP.split()[:14])
    result = es.solve(cube, table_limit=SMALL)
    assert (result.cost, result.optimal, result.lower_bound) == (14, True, 14)
    assert result.stats.thresholds[0] > 5
    assert simulator.solves(cube.start, result.actions)


@metrics
def test_a_limit_gives_the_best_so_far(metric):
    cube, seen = es.Cube.random(1, metric=metric), []
    result = es.solve(
        cube, table_limit=SMALL, max_expansions=200_000, progress=seen.append
    )
    assert result.status == "solved"
    assert not result.optimal
    assert 12 < result.lower_bound < result.cost == seen[-1].best_cost
    assert result.stats.expanded == 200_000
    assert simulator.solves(cube.start, result.actions)


def test_ctrl_c_leaves_the_best_so_far():
    def interrupt(stats):
        raise KeyboardInterrupt

    cube = es.Cube(SUPERFLIP)
    with pytest.raises(KeyboardInterrupt):
        es.solve(cube, table_limit=SMALL, progress=interrupt)
    assert not cube.best.optimal
    assert cube.best.lower_bound <= 20 <= cube.best.cost < math.inf
    assert simulator.solves(cube.start, cube.best.actions)


def test_max_cost_is_proved_out_of_reach():
    cube = es.Cube(SUPERFLIP.split()[:12])
    assert es.solve(cube, table_limit=SMALL, max_cost=11).status == "no_solution"
    assert es.solve(cube, table_limit=SMALL, max_cost=12).cost == 12
    hurried = es.solve(es.Cube("M2"), table_limit=SMALL, max_cost=1, time_limit=1e-9)
    assert (hurried.status, hurried.lower_bound) == ("no_solution", 2)


@pytest.mark.parametrize("limit", ["table_limit", "memory_limit"])
def test_too_little_room_is_named(limit):
    result = es.solve(es.Cube.random(1), **{limit: "1MB"})
    assert result.status == "stopped"
    assert limit.partition("_")[0] in result.reason
    assert es.solve(es.Cube("R U"), table_limit=ladder.LEAST_LIMIT).cost == 2
