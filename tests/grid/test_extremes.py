"""Grids under strain: costs of every size, overlapping calls, and a large map."""

import itertools
import math
import tracemalloc

import numpy as np
import pytest

import estrella as es


@pytest.mark.parametrize("prepared", [False, True])
def test_costs_of_very_different_sizes_are_not_searched_over_and_over(prepared):
    costs = 10 ** np.random.default_rng(0).uniform(18, 22, (100, 100))
    costs[:60] = 1
    grid = es.Grid(costs=costs, diagonal=True)
    if prepared:
        grid.prepare()
    assert grid.route((0, 0), (99, 99), max_expansions=3 * costs.size)


def test_a_unit_follows_a_field_in_which_its_steps_are_lost_to_rounding():
    costs = np.ones((5, 12))
    costs[:, 8], costs[:4, 4], costs[0, 0] = 1e20, math.inf, 1e22
    grid = es.Grid(costs=costs, diagonal=False)
    field = grid.distances(goal=(0, 11))
    for start in (0, 0), (0, 3), (2, 7):
        cells = [start, *grid.follow(field, start)]
        assert {math.dist(*step) for step in itertools.pairwise(cells)} == {1}
        assert (cells[-1], sum(costs[cell] for cell in cells[1:])) == ((0, 11), 1e20)


def test_a_search_that_overlaps_prepare_leaves_no_old_index_behind():
    grid = es.Grid(walls=np.zeros((3, 9)), diagonal=True)
    grid.prepare()
    assert grid.route((0, 0), (0, 8)).cost == 8
    grid.update([((0, 4), math.inf)])
    with grid._finder._workspace():  # As another thread's search holds it.
        grid.prepare()
    assert (0, 4) not in grid.route((0, 0), (0, 8)).path


def test_max_cost_bounds_the_nearest_cell_at_any_angle_too():
    grid = es.Grid(walls=np.zeros((1, 9)), diagonal=True)
    result = grid.route((0, 0), (0, 8), nearest=True, any_angle=True, max_cost=3)
    assert result.path == [(0, 0), (0, 3)]


def test_a_short_line_around_an_avoided_cell_does_not_copy_the_map():
    grid = es.Grid(walls=np.zeros((500, 500)), diagonal=True)
    options = {"any_angle": True, "avoid": [(102, 204), (400, 400)]}
    grid.route((100, 200), (104, 208), **options)
    tracemalloc.start()
    result = grid.route((100, 200), (104, 208), **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.path) == 3
    assert peak < 100_000
