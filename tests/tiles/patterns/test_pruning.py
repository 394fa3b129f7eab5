import math

import pytest

from estrella.tables.watch import Watch
from estrella.tiles.patterns.pruning import FORBIDDEN, learn
from tests.tiles.oracles import pricing, slides


def cheapest_walks(shape, blank, moves, price, automaton=None):
    """Return the least cost of each board within `moves`, and the count of walks."""
    start = (*range(1, blank + 1), 0, *range(blank + 1, math.prod(shape)))
    best, layer, walks = {start: 0}, {(start, blank): 0}, 0
    for _ in range(moves):
        longer = {}
        for (board, state), g in layer.items():
            for action, tile, after in slides(board, shape):
                key = after, 0
                if automaton is not None:
                    key = after, automaton[state, "UDLR".index(action)]
                if key[1] != FORBIDDEN:
                    cost = g + price(action, tile)
                    longer[key] = min(longer.get(key, math.inf), cost)
                    best[after] = min(best.get(after, math.inf), cost)
                    walks += 1
        layer = longer
    return best, walks


@pytest.mark.parametrize(
    ("kind", "costs"),
    [
        ("length", None),
        ("length", {"U": 0, "D": 2}),
        ("axis", {"D": 9}),
        ("axis", {"L": 9}),
        ("tile", "tile"),
    ],
)
@pytest.mark.parametrize(("shape", "moves"), [((2, 3), 26), ((3, 3), 15), ((3, 4), 13)])
def test_no_board_is_lost_or_made_dearer(shape, moves, kind, costs):
    automaton = learn(shape, 10, kind, Watch())
    for blank in 0, 1, shape[1] + 1:
        expected, _ = cheapest_walks(shape, blank, moves, pricing(costs))
        found, _ = cheapest_walks(shape, blank, moves, pricing(costs), automaton)
        assert found == expected


@pytest.mark.parametrize("shape", [(2, 2), (2, 4), (4, 4)])
def test_within_its_depth_each_board_is_reached_once(shape):
    automaton = learn(shape, 10, "length", Watch())
    boards, walks = cheapest_walks(shape, 1, 10, pricing(None), automaton)
    assert walks == len(boards) - 1
