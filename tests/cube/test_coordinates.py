import random

import numpy as np
import pytest

import estrella as es
from estrella.cube import geometry
from estrella.cube.coordinates import (
    CORNERS,
    DOMINO_TURNS,
    FLIP,
    SLICE,
    TWIST,
    quartet,
    turn_costs,
)
from estrella.cube.cubies import TURNS
from estrella.cube.products import Product
from estrella.tables.watch import Watch

CUBES = [es.Cube.random(seed).position for seed in range(5)]


@pytest.mark.parametrize(
    ("coordinate", "size", "symmetries", "classes"),
    [
        (TWIST, 2187, 16, 168),
        (FLIP, 2048, 8, 336),
        (SLICE, 495, 16, 45),
        (CORNERS, 40320, 16, 2768),
        (quartet(8), 11880, 16, 788),
    ],
)
def test_tables_agree_with_the_pieces(coordinate, size, symmetries, classes):
    assert len(coordinate) == size
    assert len(coordinate.classes(symmetries)[0]) == classes
    conjugates = coordinate.conjugates(symmetries)
    for cube in CUBES:
        value = coordinate.of(cube)
        turned = [coordinate.of(cube.then(turn)) for turn in TURNS]
        assert coordinate.moves[value].tolist() == turned
        seen = map(cube.conjugate, geometry.symmetries()[:symmetries])
        assert conjugates[value].tolist() == list(map(coordinate.of, seen))


def test_a_symmetry_of_slice_and_flip_is_the_xor_of_its_parts():
    """The large table of the first phase is read on the strength of this."""
    views = (SLICE * FLIP).conjugates(16).reshape(495, 2048, 16)
    assert (views == views[:, :1] ^ views[:1]).all()


@pytest.mark.parametrize(
    ("first", "second", "metric", "unit", "deepest"),
    [
        (SLICE, TWIST, "half", 1, None),
        (SLICE, TWIST, "quarter", 1, 6),
        (quartet(8, DOMINO_TURNS), quartet(0, DOMINO_TURNS), "half", 1, None),
        (quartet(8, DOMINO_TURNS), quartet(0, DOMINO_TURNS), "quarter", 2, None),
    ],
)
def test_distances_agree_with_dijkstra(first, second, metric, unit, deepest):
    symmetries = 16 if first is SLICE else 1
    product = Product(first, second, symmetries, metric, unit, deepest)
    table, _ = product.build("a table", Watch())
    moves, costs = (first * second).moves, turn_costs(metric)
    truth = np.full(len(moves), 99)
    truth[0] = 0
    for distance in range(30):
        settled = moves[truth == distance]
        for turn in second.turns:
            np.minimum.at(truth, settled[:, turn], distance + costs[turn])
    truth = np.minimum(truth, (deepest or 15 * unit - 1) + 1) // unit
    near = np.argsort(truth)[:2000].tolist()
    for pair in near + random.Random(1).sample(range(len(truth)), 2000):
        assert table.distance(*divmod(pair, len(second))) == truth[pair]
