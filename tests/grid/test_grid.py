"""What `Grid` promises its users, and the faults that other libraries have."""

import copy
import itertools
import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import estrella as es
from estrella.grid import subgoals
from tests.grid.oracle import World, any_cell, pick, random_costs

INF = math.inf


def rooms(side=40, cost=1.0):
    """Two rooms, with a door at (20, 5)."""
    costs = np.ones((side, side))
    costs[20], costs[20, 5], costs[0, 0] = INF, 1, cost
    return costs


def turns(result):
    return np.diff(np.asarray(result.path), 2, axis=0).any(1).sum()


@pytest.mark.parametrize(
    "dress",
    [
        lambda a: a.astype("u1"),
        lambda a: a.astype(">f4"),
        lambda a: a.astype("f2"),
        lambda a: a.astype(object),
        np.asfortranarray,
        lambda a: np.repeat(a, 2, 1)[:, ::2],
        lambda a: a[::-1].copy()[::-1],
        np.ndarray.tolist,
    ],
)
def test_an_arrays_form_does_not_matter(dress):
    rng = np.random.default_rng(0)
    costs, walls = rng.integers(100, 250, (9, 14)), 1 * (rng.random((9, 14)) < 0.2)
    walls[0, 0] = 0
    for world, grid in [
        (World(1.0 * costs), es.Grid(costs=dress(costs), diagonal=True)),
        (World(np.where(walls, INF, 1)), es.Grid(walls=dress(walls), diagonal=True)),
    ]:
        costs = world.distances((0, 0))
        for goal in np.ndindex(costs.shape):
            assert grid.route((0, 0), goal).cost == pytest.approx(costs[goal])


def test_a_grid_keeps_its_own_copy():
    costs = np.ones((1, 3))
    grid = es.Grid(costs=costs, diagonal=False)
    first, costs[0, 1] = grid.route((0, 0), (0, 2)), INF
    assert grid.route((0, 2), (0, 0)).cost == 2
    assert first.path == [(0, 0), (0, 1), (0, 2)]
    assert np.asarray(first.path) is np.asarray(first.path)
    with pytest.raises(ValueError, match="read-only"):
        grid.costs[0, 0] = 5


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"costs": [[1, 0]]}, r"cell \(0, 1\) must be above 0.*not 0"),
        ({"costs": [[1], [-2]]}, r"cell \(1, 0\).*not -2"),
        ({"costs": [[1, math.nan]]}, "not nan"),
        ({"costs": [[1, 1e308]]}, "or inf for a wall"),
        ({"costs": [[True]]}, "a mask is walls="),
        ({"costs": [[1, 2], [3]]}, "equally long"),
        ({"costs": [["1"]]}, "real numbers"),
        ({"costs": np.ma.masked_equal([[1, 2]], 2)}, "masked"),
        ({"walls": [[0, 255]]}, r"cell \(0, 1\) is 255"),
        ({"walls": [[0, math.nan]]}, "is nan"),
        ({"walls": [0, 1]}, "2-D or 3-D"),
        ({"walls": [[]]}, "some cells"),
        ({"walls": np.broadcast_to(False, (10**5, 10**5))}, "at most 134,217,728"),
        ({"walls": [[0]], "costs": [[1]]}, "either"),
        ({"walls": [[0]], "unit_size": 0}, "unit_size"),
        ({"walls": [[0]], "cut_corners": "no"}, "True or False"),
        ({"walls": [[0]], "cut_corner": True}, "did you mean 'cut_corners'"),
    ],
)
def test_bad_grids(keywords, message):
    with pytest.raises(es.InputError, match=message):
        es.Grid(diagonal=True, **keywords)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: es.Grid(walls=[[0]]), "diagonal=True or diagonal=False"),
        (lambda g: g.route((-1, 0), (0, 0)), r"start \(-1, 0\) is off the map"),
        (lambda g: g.route((0, 0), (0, 40)), r"goal \(0, 40\) is off the map"),
        (lambda g: g.route((0, 0.5), (0, 0)), "whole numbers"),
        (lambda g: g.route((0, 0, 0), (0, 0)), r"\(row, column\)"),
        (lambda g: g.route((20, 0), (0, 0)), r"start \(20, 0\) is on a wall"),
        (lambda g: g.route((0, 0), (1, 1), avoid=np.array([(0, -1)])), "off the map"),
        (lambda g: g.route((0, 0), (1, 1), avoid=[(0, -1)]), "off the map"),
        (lambda g: g.route((0, 0), (1, 1), neares=True), "did you mean 'nearest'"),
        (lambda g: g.route((0, 0), (1, 1), goals=[(1, 1)]), "not both"),
        (lambda g: g.route((0, 0)), "needs one goal"),
        (lambda g: g.route_many([(0, 0)], []), "1 start with 0 goals"),
        (lambda g: g.cost_matrix([(20, 0)], [(0, 0)]), "on a wall"),
        (lambda g: g.distances((20, 0)), "on a wall"),
        (lambda g: g.distances(), "either"),
        (lambda g: g.update([((0, 0), 3), ((0, 1), 0)]), "above 0"),
        (lambda g: g.update([((0, 0), True)]), "not True"),
        (lambda g: g.update([((0, -1), 1)]), "off the map"),
        (lambda g: g.update([(0, 0, 1)]), r"\(cell, cost\)"),
    ],
)
def test_bad_calls_change_nothing(call, message):
    grid = World(rooms()).grid()
    with pytest.raises(es.InputError, match=message):
        call(grid)
    assert np.array_equal(grid.costs, rooms())


def test_hopeless_goals_need_no_search():
    grid = World(rooms()).grid()
    assert grid.route((0, 0), (20, 0)).reason == "The goal (20, 0) is on a wall."
    assert np.isinf(grid.distances(goal=(20, 0))).all()
    large = World(rooms(), unit_size=2).grid()
    assert "size 2 does not fit" in large.route((0, 0), (19, 0)).reason
    assert large.route((0, 0), (30, 30)).stats.expanded == 0
    undo = grid.update([((20, 5), INF)])
    results = [grid.route((0, 0), (30, 30)) for _ in range(20)]
    assert {result.status for result in results} == {"no_solution"}
    assert results[-1].stats.expanded == 0
    grid.update(undo)
    assert grid.route((0, 0), (30, 30))


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("corner_cost", [1, 2])
@pytest.mark.parametrize("diagonal", [False, True])
def test_paths_in_the_open_turn_at_most_once(diagonal, corner_cost, prepared):
    grid = World(rooms(80, corner_cost), diagonal).grid()
    if prepared:
        grid.prepare()
    for goal in itertools.product(range(22, 80, 7), range(1, 80, 7)):
        assert turns(grid.route((50, 43), goal)) <= 1


@pytest.mark.parametrize("corner_cost", [1, 2])
def test_a_short_route_does_not_look_at_a_large_map(corner_cost):
    work = []
    for side in 300, 1500:
        costs, middle = np.ones((side, side)), side // 2
        costs[0, 0], costs[middle - 3 : middle + 4, middle] = corner_cost, INF
        result = World(costs).grid().route((middle, middle - 5), (middle, middle + 5))
        work.append((result.stats.expanded, result.stats.generated))
    assert work[0] == work[1]


def test_nearly_equal_costs_are_not_searched_again_and_again():
    rng = np.random.default_rng(0)
    costs = 1 + 1e-5 * rng.random((500, 500)) * (rng.random((500, 500)) < 0.3)
    costs[250, 5:] = INF
    world = World(costs, diagonal=False)
    result = world.grid().route((0, 499), (499, 499))
    world.check(result, (0, 499), [(499, 499)], world.distances((0, 499))[499, 499])
    assert result.stats.expanded < 2 * costs.size


def test_costs_far_below_the_usual_are_not_searched_again_and_again():
    costs = np.full((700, 300), 1e7)
    costs[:300] = 10 ** np.random.default_rng(0).uniform(0, 3, (300, 300))
    world = World(costs)
    result = world.grid().route((0, 0), (299, 299), max_expansions=6 * 300 * 300)
    world.check(result, (0, 0), [(299, 299)], world.distances((0, 0))[299, 299])


@pytest.mark.parametrize("moves", [(False, False), (True, False), (True, True)])
def test_a_long_search_by_jump_points(moves):
    world = World(np.ones((900, 2200)), *moves)
    world.costs[1::3, 1::3] = world.costs[:-1, -3] = INF
    costs = world.distances((0, 0))
    grid = world.grid()
    for goal in (0, 2199), (899, 0):
        assert grid.route((0, 0), goal).cost == pytest.approx(costs[goal])


@pytest.mark.parametrize("seed", range(6))
def test_subgoals_too_many_for_labels_are_contracted(seed, monkeypatch):
    monkeypatch.setattr(subgoals, "_WIDEST_LABEL", 2)
    monkeypatch.setattr(subgoals, "_CORE", 0)
    rng = np.random.default_rng(seed)
    world = World(np.where(rng.random((50, 60)) < 0.05 * (seed + 1), INF, 2.0))
    grid, start = world.grid(), pick(rng, world.free())
    grid.prepare()
    assert "ranks" in grid._finder.index.arrays
    costs = world.distances(start)
    for goal in [any_cell(rng, world) for _ in range(30)]:
        world.check(grid.route(start, goal), start, [goal], costs[goal])


def test_the_index_serves_routes_that_an_update_leaves_alone():
    grid = World(rooms()).grid()
    grid.prepare()

    def method():
        return grid.route((0, 5), (39, 5)).stats.algorithm

    for change, during in [
        (((9, 30), INF), "subgoals"),
        (((9, 5), INF), "jump points"),
        (((20, 30), 1), "jump points"),
        (((9, 5), 3), "astar"),
    ]:
        undo = grid.update([change])
        assert method() == during
        grid.update(undo)
        assert method() == "subgoals"


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("corner_cost", [1, 2])
def test_limits(corner_cost, prepared):
    grid, ends = World(rooms(cost=corner_cost)).grid(), ((1, 30), (39, 30))
    if prepared:
        grid.prepare()
    cost = grid.route(*ends).cost
    assert grid.route(*ends, max_cost=cost).cost == cost
    assert grid.route(*ends, max_cost=math.nextafter(cost, 0)).status == "no_solution"
    for limit in {"max_expansions": 1}, {"time_limit": 0}:
        stopped = grid.route(*ends, **limit)
        assert stopped.status == "stopped"
        assert 0 < stopped.lower_bound <= cost
        assert stopped.stats.expanded == limit.get("max_expansions", 0)
        with pytest.raises(es.LimitError):
            grid.distances(ends[0], **limit)
    assert grid.route(*ends, memory_limit="1GB").cost == pytest.approx(cost)
    assert grid.route(*ends, heuristic=lambda cell: 0).assumes_admissible
    assert grid.route(*ends).cost == cost
    field = grid.distances(ends[0])
    near = grid.distances(ends[0], max_cost=3)
    assert np.array_equal(near, np.where(field <= 3, field, INF))
    assert grid.route((5, 0), (5, 9), nearest=True, max_cost=3).path[-1] == (5, 3)


def test_a_search_is_not_resumed_across_an_update():
    grid = World(rooms()).grid()
    problem = grid.problem((1, 30), (39, 30))
    search = es.Search(problem, "astar")
    search.run(max_expansions=3)
    grid.update([((20, 30), 0.5)])
    with pytest.raises(es.InputError, match="updated"):
        search.run()
    assert es.astar(problem).cost == 37.5


def test_units_follow_a_field():
    rng = np.random.default_rng(3)
    world = World(random_costs(rng, (20, 20), "small"))
    grid, goal = world.grid(), pick(rng, world.free())
    field = grid.distances(goal=goal)
    for start in world.free()[::9]:
        cells = [start, *grid.follow(field, start)]
        steps = (math.dist(a, b) * world.costs[b] for a, b in itertools.pairwise(cells))
        assert sum(steps) == pytest.approx(field[start] if field[start] < INF else 0)


def test_any_angle_keeps_to_the_other_keywords():
    grid = World(rooms(), cut_corners=True).grid()
    free = grid.route((0, 0), (4, 12), any_angle=True)
    assert (free.path, free.optimal) == ([(0, 0), (4, 12)], False)
    assert free.lower_bound == pytest.approx(free.cost)
    assert grid.route((0, 0), (4, 12), any_angle=True, max_cost=12.7)
    assert not grid.route((0, 0), (4, 12), any_angle=True, max_cost=12.6)
    assert grid.route((0, 0), (4, 12), any_angle=True, avoid=[(2, 6)]).cost > free.cost
    assert grid.route((0, 0), (20, 9), any_angle=True, nearest=True).path[-1] == (19, 9)


@pytest.mark.parametrize("kind", ["uniform", "small"])
def test_threads_share_a_grid(kind):
    rng = np.random.default_rng(1)
    world = World(random_costs(rng, (120, 120), kind))
    grid, free = world.grid(), world.free()
    grid.prepare()
    asks = [[free[i] for i in rng.permutation(len(free))[:400]] for _ in range(150)]

    def ask(cells):
        avoiding = grid.route(*cells[:2], avoid=cells[2:])
        return avoiding.path, grid.route(*cells[:2]).path

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(ask, asks)) == list(map(ask, asks))


@pytest.mark.parametrize("corner_cost", [1, 2])
def test_saving_keeps_the_rules_the_index_and_the_updates(corner_cost, tmp_path):
    world = World(rooms(cost=corner_cost), unit_size=2)
    world.costs[20, 6] = 1
    grid, ends = world.grid(), ((1, 30), (38, 30))
    grid.prepare()
    before = grid.route(*ends)
    undo = grid.update([((20, 30), 1), ((20, 31), 1)])
    grid.save(tmp_path / "saved")
    copies = pickle.loads(pickle.dumps(grid)), copy.deepcopy(grid)
    for other in es.Grid.read(tmp_path / "saved"), *copies:
        assert other.route(*ends).cost == 37
        other.update(undo)
        after = other.route(*ends)
        assert (after.path, after.stats.expanded) == (
            before.path,
            before.stats.expanded,
        )
    assert grid.route(*ends).cost == 37
    with pytest.raises(es.InputError, match="saved with diagonal=True"):
        es.Grid.read(tmp_path / "saved", diagonal=False)


def test_making_a_grid_does_not_import_numba():
    code = "import sys, estrella; estrella.Grid(walls=[[0]], diagonal=True); "
    code += "sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_none_stands_for_an_option_left_out():
    grid = es.Grid(walls=[[0, 0, 1]], diagonal=False)
    result = grid.route((0, 0), (0, 2), nearest=True, heuristic=None, memory_limit=None)
    assert result.path == [(0, 0), (0, 1)]


@pytest.mark.parametrize("size", [1, 2])
def test_a_unit_avoids_the_others_but_not_itself(size):
    grid = es.Grid(walls=np.zeros((6, 9)), diagonal=False, unit_size=size)
    units, goals = [(0, 0), (0, 3)], [(0, 6), (3, 3)]
    taken = np.zeros(grid.shape, bool)
    for row, column in units:
        taken[row : row + size, column : column + size] = True
    for avoid in taken, np.argwhere(taken), iter(np.argwhere(taken).tolist()):
        results = grid.route_many(units, goals, avoid=avoid)
        assert [result.cost for result in results] == [6 + 2 * size, 3]


def test_rounding_does_not_hide_the_ties_of_astar():
    problem = es.Grid(walls=np.zeros((200, 200)), diagonal=True).problem(
        (0, 0), (90, 199)
    )
    result = es.astar(problem, trace=True)
    assert result.cost == pytest.approx(109 + 90 * 2**0.5, rel=1e-12)
    assert (result.optimal, result.stats.expanded) == (True, 199)
