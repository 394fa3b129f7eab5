import numpy as np
import pytest

import estrella as es
from estrella.cube import plain
from estrella.cube.coordinates import CORNERS, TWIST
from estrella.tables.watch import Watch
from tests.cube import simulator

PUBLISHED = {
    "half": "1 9 54 321 1847 9992 50136 227536 870072 1887748 623800 2644",
    "quarter": "1 6 27 120 534 2256 8969 33058 114149 360508 930588 1350852 782536 "
    "90280 276",
}

metrics = pytest.mark.parametrize("metric", PUBLISHED)


def reached_by_u_r_f(coordinate):
    values = np.zeros(1, int)
    for _ in range(8):
        values = np.union1d(values, coordinate.moves[values, :9])
    return values


@metrics
def test_the_table_has_the_published_counts(metric):
    [table] = plain.tables(2, metric, Watch())
    rows = table.classes[reached_by_u_r_f(CORNERS), None]
    columns = table.views[(rows & 15) * table.values + reached_by_u_r_f(TWIST)]
    entries = (rows >> 4) * table.width + columns
    distances = table.nibbles[entries >> 1] >> (entries & 1) * 4 & 15
    assert " ".join(map(str, np.bincount(distances.ravel()))) == PUBLISHED[metric]


@metrics
def test_random_cubes_are_solved_optimally(metric):
    for seed in range(20):
        cube = es.Cube.random(seed, size=2, metric=metric).prepare()
        result = es.solve(cube, optimal=seed % 2 == 0)
        assert simulator.solves(cube.start, result.actions)
        assert result.optimal
        assert not result.assumes_admissible
        assert result.cost == cube.heuristic(cube.start)
        assert es.solve(cube, max_cost=result.cost - 1).status == "no_solution"
