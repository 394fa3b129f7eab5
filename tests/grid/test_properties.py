"""Every movement rule against SciPy's Dijkstra, on random maps."""

import itertools
import math

import numpy as np
import pytest

import estrella as es
from tests.grid.oracle import World, any_cell, pick, random_costs

MOVES = [(False, False), (True, False), (True, True)]
KINDS = "uniform", "whole", "small", "wild"

every_rule = pytest.mark.parametrize(
    ("axes", "moves", "kind"), list(itertools.product((2, 3), MOVES, KINDS))
)


def worlds(axes, moves, kind, count):
    for seed in range(count):
        rng = np.random.default_rng([seed, axes, *moves, KINDS.index(kind)])
        shape = tuple(rng.integers(1, 40 if axes == 2 else 10, axes))
        size = int(rng.choice([1, 1, 1, 2, 3]))
        world = World(random_costs(rng, shape, kind), *moves, size)
        if world.free():
            yield rng, world, world.grid()


def check_routes(rng, world, grid, count):
    if free := world.free():
        start = pick(rng, free)
        costs = world.distances(start)
        for goal in [any_cell(rng, world) for _ in range(count)]:
            world.check(grid.route(start, goal), start, [goal], costs[goal])


@every_rule
def test_routes_through_updates(axes, moves, kind):
    for rng, world, grid in worlds(axes, moves, kind, 6):
        check_routes(rng, world, grid, 4)
        if rng.random() < 0.7:
            grid.prepare()
        usual, history = world.costs.min(), []
        for _ in range(5):
            check_routes(rng, world, grid, 3)
            costs = pick(rng, [[math.inf], [usual, math.inf], [usual / 7, usual * 3]])
            changes = [(any_cell(rng, world), pick(rng, costs)) for _ in range(6)]
            history.append((grid.update(changes), world.costs.copy()))
            for cell, cost in changes:
                world.costs[cell] = cost
        for undo, world.costs in reversed(history):
            grid.update(undo)
            assert np.array_equal(grid.costs, world.costs)
            check_routes(rng, world, grid, 2)


@pytest.mark.parametrize("moves", MOVES)
@pytest.mark.parametrize("seed", range(12))
def test_jumps_and_subgoals_on_larger_maps(seed, moves):
    rng = np.random.default_rng(seed)
    world = World(random_costs(rng, rng.integers(30, 200, 2), "uniform"), *moves)
    grid, free, unit = world.grid(), world.free(), world.costs.min()
    starts, goals = ([pick(rng, free) for _ in range(n)] for n in (4, 60))
    fields = [world.distances(start) for start in starts]
    for _ in "unprepared", "prepared":
        for (start, costs), goal in itertools.product(zip(starts, fields), goals):  # noqa: B905
            assert grid.route(start, goal).cost == pytest.approx(costs[goal], rel=1e-11)
        check_routes(rng, world, grid, 3)
        grid.prepare()
    for cost in math.inf, unit:
        for cell in [any_cell(rng, world) for _ in range(40)]:
            grid.update([(cell, cost)])
            world.costs[cell] = cost
        check_routes(rng, world, grid, 6)


@every_rule
def test_fields_and_matrices(axes, moves, kind):
    for rng, world, grid in worlds(axes, moves, kind, 3):
        free = world.free()
        starts = [pick(rng, free) for _ in range(3)]
        fields = [world.distances(start) for start in starts]
        np.testing.assert_allclose(grid.distances(starts[0]), fields[0], 1e-10)
        np.testing.assert_allclose(
            grid.distances(starts=starts), np.min(fields, 0), 1e-10
        )
        back = world.distances(starts[0], backward=True)
        np.testing.assert_allclose(grid.distances(goal=starts[0]), back, 1e-10)
        for count in 0, 2, 70, 2:
            goals = [any_cell(rng, world) for _ in range(count)]
            expected = [[field[goal] for goal in goals] for field in fields]
            np.testing.assert_allclose(grid.cost_matrix(starts, goals), expected, 1e-10)
            if count == 2:
                grid.prepare()


@every_rule
def test_goals_avoid_and_nearest(axes, moves, kind):
    for rng, whole, grid in worlds(axes, moves, kind, 5):
        for count in 0, 1, 12:
            avoid = [any_cell(rng, whole) for _ in range(count)]
            world = whole.without(avoid)
            if not world.free():
                continue
            start = pick(rng, world.free())
            costs = world.distances(start)
            goals = [any_cell(rng, world) for _ in range(rng.integers(1, 4))]
            result = grid.route(start, goals=goals, avoid=avoid)
            world.check(result, start, goals, min(costs[goal] for goal in goals))

            reachable = np.argwhere(costs < math.inf)
            apart = ((reachable - goals[0]) ** 2).sum(1)
            near = list(map(tuple, reachable[apart == apart.min()].tolist()))
            result = grid.route(start, goals[0], nearest=True, avoid=avoid)
            world.check(result, start, near, min(costs[cell] for cell in near))
            if rng.random() < 0.5:
                grid.prepare()


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("axes", "moves"), list(itertools.product((2, 3), MOVES)))
def test_the_problem_serves_any_algorithm(axes, moves, compiled):
    for rng, whole, grid in worlds(axes, moves, "small", 4):
        avoid = [any_cell(rng, whole)]
        world = whole.without(avoid)
        start, goal = pick(rng, world.free()), any_cell(rng, world)
        problem = grid.problem(start, goal, avoid=avoid)
        problem.compiles_as, problem.compile = None, compiled
        for search in es.astar, es.uniform_cost, es.solve:
            world.check(search(problem), start, [goal], world.distances(start)[goal])
