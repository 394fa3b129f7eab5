"""Comparing searches."""

import tracemalloc

import pytest

import estrella as es

BOARD = "4 5 _ / 1 2 3"


def test_rows_are_the_searches_themselves():
    puzzle = es.SlidingPuzzle(BOARD, compile=False)
    names = "misplaced", "manhattan"
    table = es.compare(puzzle, ["astar", "IDA*"], names)
    alone = [
        search(es.SlidingPuzzle(BOARD, heuristic=name, compile=False))
        for search in (es.astar, es.idastar)
        for name in names
    ]
    for row, result in zip(table, alone, strict=True):
        assert (row.result.cost, row.result.optimal) == (21, True)
        assert row.result.stats.generated == result.stats.generated
        tree = sum(row.branching**depth for depth in range(1, 22))
        assert tree == pytest.approx(result.stats.generated)


def test_a_built_in_row_is_compiled_from_its_start():
    (row,) = es.compare(es.SlidingPuzzle(BOARD), "astar", "manhattan", time_limit=0.5)
    assert (row.result.cost, row.result.stats.compiled) == (21, True)
    assert not row.result.assumes_admissible


def test_a_users_heuristic_is_not_trusted():
    def timid(board):
        return 0

    table = es.compare(es.SlidingPuzzle(BOARD), heuristics=[timid, "none"])
    cells = [(row.heuristic, row.cells()["optimal"]) for row in table]
    assert cells == [("timid", "if admissible"), ("none", "proved")]


def test_a_hopeless_row_does_not_hold_up_the_rest():
    problem = es.Problem(
        1,
        neighbors=lambda n: [n - 1, n + 1],
        goal=9,
        heuristic=lambda n: 0 < n < 9,
    )
    table = es.compare(problem, ["greedy", "astar:1.5", "smastar:20"], time_limit=0.2)
    assert [row.cells()["cost"] for row in table] == ["stopped", "8", "8"]
    assert table[0].branching is None
    assert table[2].result.stats.peak_nodes <= 20
    assert str(table).endswith("The time limit of 0.2 s was reached.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithms": ["astr"]}, "did you mean 'astar'"),
        ({"algorithms": ["greedy:2"]}, "take a number"),
        ({"algorithms": ["astar:x"]}, "needs a number"),
        ({"heuristics": ["manhattan"]}, "no heuristic named"),
    ],
)
def test_refuses_bad_input(options, message):
    with pytest.raises(es.InputError, match=message):
        es.compare(es.Problem(0, lambda n: [], goal=0), **options)


def test_memory_is_near_what_python_allocates():
    puzzle = es.SlidingPuzzle("8 6 7 2 5 4 3 0 1", heuristic="manhattan", compile=False)
    tracemalloc.start()
    es.astar(puzzle)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    (row,) = es.compare(puzzle, "astar")
    assert peak / 2 < row.memory < 3 * peak
    assert row.cells()["memory"].endswith(" MB")


def test_a_roads_depth_is_that_of_the_search_and_not_of_the_path():
    roads = es.RoadMap.read("examples/village.osm")
    (row,) = es.compare(roads.problem((42.5, 1.5), (42.502, 1.504)), "astar")
    # Start, junction, junction, goal; the path is start, bend, goal.
    assert (row.depth, len(row.result.actions)) == (3, 2)
