import _thread
import math
import random
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import estrella as es
from estrella.cube import twophase
from estrella.cube.coordinates import DOMINO_TURNS, FLIP, SLICE, TWIST
from estrella.cube.twophase import ladder, plan, search, spaces
from estrella.cube.twophase.tables import SMALL_BYTES, first_turns
from estrella.tables import climb
from estrella.tables.watch import Watch
from tests.cube import simulator

MOVES = [face + suffix for face in "URFDLB" for suffix in ("", "'", "2")]
DOMINO = ["U", "U'", "U2", "D", "D'", "D2", "R2", "L2", "F2", "B2"]
SUFFIXES = ("", ""), ("'", "'"), ("", "'"), ("'", ""), ("2", "2")
SUPERFLIP = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2"

metrics = pytest.mark.parametrize("metric", ["half", "quarter"])


def solve(cube, table_limit=SMALL_BYTES, **limits):
    result = es.solve(cube, optimal=False, table_limit=table_limit, **limits)
    if result:
        assert simulator.solves(cube.start, result.actions)
        assert result.lower_bound <= result.cost == len(result.actions)
    return result


def scrambled(metric, count):
    """Yield cubes of up to 8 moves. Some stay in the domino group, or near it."""
    generator = random.Random(1)
    for _ in range(count):
        moves = generator.choice([MOVES, DOMINO, [*DOMINO, "R"], MOVES[:6]])
        scramble = generator.choices(moves, k=generator.randint(1, 8))
        while metric == "quarter" and sum(1 + ("2" in m) for m in scramble) > 8:
            scramble.pop()
        yield es.Cube(scramble, metric=metric)


@pytest.mark.parametrize(("metric", "mean"), [("half", 20.9), ("quarter", 30)])
def test_random_cubes_get_short_solutions(metric, mean):
    results = [solve(es.Cube.random(seed, metric=metric)) for seed in range(100)]
    assert all(results)
    assert not any(result.optimal for result in results)
    assert np.mean([result.cost for result in results]) < mean


def test_twenty_moves_suffice_when_asked():
    assert all(
        solve(es.Cube.random(seed), max_cost=20).cost <= 20 for seed in range(50)
    )


@metrics
def test_a_solved_cube_takes_no_moves(metric):
    result = solve(es.Cube("x y", metric=metric), max_cost=0, max_expansions=0)
    assert result.optimal
    assert result.actions == []


@metrics
def test_near_cubes_get_their_shortest_solutions(metric):
    for cube in scrambled(metric, 150):
        result, least = solve(cube), es.idastar(cube).cost
        assert result.optimal
        assert result.cost == least
        assert solve(cube, max_cost=least + 0.5).cost == least
        if least:
            refusal = solve(cube, max_cost=least - 1)
            assert (refusal.status, refusal.lower_bound) == ("no_solution", least)


@metrics
def test_the_bound_is_true_at_every_pause(metric):
    for cube in scrambled(metric, 40):
        least, run = es.idastar(cube).cost, twophase.Search(cube, SMALL_BYTES, Watch())
        while not run.finished:
            run.advance(1 + run.expanded // 8)
            assert run.lower_bound <= least <= run.cost
        assert simulator.solves(cube.start, cube.route(run.turns).actions)


def test_symmetry_leaves_the_superflip_four_first_turns():
    u_u2_r_r2 = 0b11011
    assert first_turns(es.Cube(SUPERFLIP).position) == [u_u2_r_r2, 0, 0, 0, 0, 0]
    assert first_turns(es.Cube.random(1).position) == [2**18 - 1] * 6


@metrics
def test_symmetric_cubes_keep_their_shortest_solutions(metric, monkeypatch):
    monkeypatch.setattr(search, "_LONG_SEARCH", 0)
    generator = random.Random(1)
    pairs = [f"{a}{s} {b}{t}" for a, b in ("UD", "RL", "FB") for s, t in SUFFIXES]
    for _ in range(60):
        a, b, c = generator.choices(MOVES, k=3)
        paired = " ".join(generator.choices(pairs, k=3))
        for scramble in paired, f"[{a} {b}: {c}]", f"{a} {b} {c} {b} {a}":
            cube = es.Cube(scramble, metric=metric)
            result = solve(cube, time_limit=60)
            assert (result.cost, result.optimal) == (es.idastar(cube).cost, True)


def test_no_short_detour_returns_to_the_domino_group():
    paths = [(np.zeros(3, int), spaces.TURNS)]
    for _ in range(spaces._SHORTEST_DETOUR - 1):
        longer = []
        for (twist, flip, places), last in paths:
            for turn in range(spaces.TURNS):
                at_home = not (twist or flip or places)
                if spaces.FOLLOWERS[last] >> turn & 1:
                    moved = TWIST.moves[twist], FLIP.moves[flip], SLICE.moves[places]
                    after = [row[turn] for row in moved]
                    assert any(after) or (at_home and turn in DOMINO_TURNS)
                    longer.append((after, turn))
        paths = longer


def test_a_pattern_is_reached():
    cube = es.Cube.random(1, goal=SUPERFLIP)
    result = es.solve(cube, optimal=False, table_limit=SMALL_BYTES)
    assert simulator.apply(result.actions, cube.start) == simulator.apply(SUPERFLIP)


def test_time_is_used_to_improve_and_to_prove():
    cube = es.Cube(SUPERFLIP.split()[:11])  # No stretch of it has a shorter form.
    result = solve(cube, time_limit=60)
    assert result.optimal
    assert result.cost == 11
    hurried, reports = solve(es.Cube.random(1)), []
    patient = solve(
        es.Cube.random(1), time_limit=60, max_expansions=10**6, progress=reports.append
    )
    assert patient.cost < hurried.cost
    assert not patient.optimal
    assert reports[-1].expanded == 10**6
    assert reports[-1].best_cost == patient.cost


def test_the_least_time_still_gives_an_answer(monkeypatch):
    solve(es.Cube())
    assert solve(es.Cube.random(1), time_limit=1e-9)
    on_disk_only = [ladder.Rung("half", large=False)]
    monkeypatch.setattr(ladder, "_ladder", lambda metric: on_disk_only)
    assert solve(es.Cube.random(1), time_limit=1e-9)


def test_limits_stop_it():
    cube = es.Cube(SUPERFLIP)
    solve(es.Cube())
    for limits, cause in [
        ({"max_expansions": 7}, "7 expansions"),
        ({"time_limit": 0}, "time limit"),
        ({"time_limit": 0.02, "max_cost": 19}, "time limit"),
        ({"memory_limit": "1MB"}, "memory limit"),
        ({"table_limit": "1MB"}, "table_limit"),
    ]:
        result = solve(cube, **limits)
        assert result.status == "stopped"
        assert cause in result.reason
        assert result.stats.expanded <= limits.get("max_expansions", math.inf)


def test_the_optimal_search_settles_a_tight_max_cost(monkeypatch):
    monkeypatch.setattr(plan, "_STUBBORN_SECONDS", 0)
    cube = es.Cube(SUPERFLIP.split()[:13])
    result = solve(cube, "40MB", max_cost=12)
    assert (result.status, result.stats.algorithm) == ("no_solution", "idastar")
    assert solve(cube, "40MB", max_cost=13).cost == 13


def test_ctrl_c_leaves_the_best_so_far():
    expected, cube = solve(es.Cube.random(2)).actions, es.Cube.random(1)
    cube.listener = lambda best: threading.Thread(target=_thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        solve(cube, time_limit=60)
    assert simulator.solves(cube.start, cube.best.actions)
    assert solve(es.Cube.random(2)).actions == expected


def test_threads_get_the_same_answers():
    cubes = [es.Cube.random(seed) for seed in range(60)]
    alone = [solve(cube).actions for cube in cubes]
    with ThreadPoolExecutor(4) as pool:
        assert [result.actions for result in pool.map(solve, cubes)] == alone


def test_a_long_search_moves_up_to_other_tables(monkeypatch):
    """A second copy of the small tables stands in for the large."""
    small, dear = ladder.rungs("half", SMALL_BYTES)[0], ladder.Rung("half", large=False)
    dear.seconds = lambda: 0 if dear.tables else 0.001
    monkeypatch.setattr(ladder, "_ladder", lambda metric: [small, dear])
    monkeypatch.setattr(climb, "_credit", defaultdict(float))
    result = solve(es.Cube(SUPERFLIP.split()[:11]), None, time_limit=60)
    assert result.optimal
    assert result.cost == 11
    assert len(dear.idle) == 1


def test_only_a_hard_solve_without_limits_builds_the_large_tables(monkeypatch):
    small, dear = ladder.rungs("half", SMALL_BYTES)[0], ladder.Rung("half", large=False)
    dear.seconds, dear.was_stored = lambda: 0 if dear.tables else 1000, False
    monkeypatch.setattr(ladder, "_ladder", lambda metric: [small, dear])
    monkeypatch.setattr(climb, "_credit", defaultdict(float))
    assert solve(es.Cube("R U"), None).actions == ["U'", "R'"]
    for limits in {"time_limit": 0.01}, {"max_expansions": 10**5}, {}:
        assert solve(es.Cube.random(1), None, **limits)
        assert (dear.tables is None) == bool(limits)


@metrics
def test_the_small_tables_are_within_their_stated_size(metric):
    tables = ladder.rungs(metric, SMALL_BYTES)[0].borrow(Watch()).tables
    assert size_of(tables) < SMALL_BYTES


def size_of(thing):
    if isinstance(thing, np.ndarray):
        return thing.nbytes
    names = getattr(thing, "__dataclass_fields__", getattr(thing, "__dict__", ()))
    return sum(size_of(getattr(thing, name)) for name in names)
