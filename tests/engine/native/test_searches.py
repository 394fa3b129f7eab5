"""Whole searches give the same answers and counts, compiled or not."""

import numpy as np
import pytest

import estrella as es

DISTANCES = np.random.default_rng(0).integers(1, 50, (6, 6))


def tour(state):
    city, visited = state
    for other, distance in enumerate(DISTANCES[city]):
        if not visited >> other & 1:
            yield (other, visited | 1 << other), distance, {"to": other, "by": "road"}


def ways_in(state):
    return sum(DISTANCES[:, j].min() for j in range(6) if not state[1] >> j & 1)


@pytest.mark.parametrize("search", [es.astar, es.idastar, lambda p: es.smastar(p, 20)])
def test_a_tour(search):
    def outcome(compile):
        problem = es.Problem(
            (0, 1),
            tour,
            is_goal=lambda s: s[1] == 63,
            heuristic=ways_in,
            compile=compile,
        )
        result = search(problem)
        assert result.stats.compiled is compile
        counts = result.stats.expanded, result.stats.generated
        return result.path, result.actions, result.cost, counts

    assert outcome(True) == outcome(False)


def test_an_exception_of_the_users_arrives_unchanged():
    class StuckError(Exception):
        pass

    def neighbors(state):
        if state[0] == 3:
            raise StuckError(f"at {state}")
        yield state[0] + 1, 0

    with pytest.raises(StuckError, match=r"^at \(3, 0\)$"):
        es.astar(es.Problem((0, 0), neighbors=neighbors, goal=(9, 9), compile=True))
