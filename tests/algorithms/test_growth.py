"""IDA* with thresholds that double its work."""

import math
import random
from fractions import Fraction

import pytest

import estrella as es
from estrella.explain.story import Story
from tests.oracles import FLOATS, INTEGERS

IRRATIONAL = {"U": 1, "D": 2**0.5, "L": 3**0.5, "R": math.pi / 2}


def last_iteration(puzzle, optimum):
    """Count the paths without a repeated state whose every f is within the optimum."""

    def count(state, g, path):
        if g + puzzle.heuristic(state) > optimum * (1 + 1e-12):
            return 0
        steps = (step for step in puzzle.successors(state) if step[0] not in path)
        return 1 + sum(count(s, g + cost, path | {s}) for s, cost in steps)

    return count(puzzle.start, 0, {puzzle.start})


def tree(unit, offset=0, compile=False, depth=11):
    """A binary tree with uneven costs, and a goal at every seventh leaf."""

    def successors(n):
        if n < 1 << depth:
            for child in (2 * n, 2 * n + 1):
                yield child, offset + unit * (1 + child * child * 7919 % 10007)

    def is_goal(n):
        return n >= 1 << depth and n % 7 == 0

    return es.Problem(1, successors, is_goal=is_goal, compile=compile)


def weighted_puzzle(seed):
    """An 8-puzzle in which each tile costs the square root of its own prime to move."""
    prices = (0, *map(math.sqrt, (2, 3, 5, 7, 11, 13, 17, 19)))
    plain = es.SlidingPuzzle.random((3, 3), seed)

    def successors(board):
        return [(b, prices[b[board.index(0)]]) for b, *_ in plain.successors(board)]

    def manhattan(board):
        return sum(
            prices[t] * (abs(i // 3 - (t - 1) // 3) + abs(i % 3 - (t - 1) % 3))
            for i, t in enumerate(board)
        )

    return es.Problem(plain.start, successors, goal=plain.goal, heuristic=manhattan)


def test_irrational_costs_take_at_most_five_last_iterations():
    for seed in range(25):
        puzzle = weighted_puzzle(seed)
        optimum, result = es.astar(puzzle).cost, es.idastar(puzzle, doubling=True)
        assert result.optimal
        assert result.cost == pytest.approx(optimum)
        assert result.stats.expanded <= 5 * last_iteration(puzzle, optimum)


def test_it_takes_up_the_pace_from_a_bound_that_astar_proved():
    problem = tree(1e-4, offset=1, depth=13)
    result = es.solve(problem, memory_limit="200kB")
    assert result.stats.algorithm == "idastar"
    assert result.stats.expanded <= 5 * last_iteration(problem, result.cost)


def test_unit_costs_take_no_more_than_the_textbook():
    for seed in range(20):
        puzzle = es.SlidingPuzzle.random((3, 3), seed)
        textbook, doubling = (es.idastar(puzzle, doubling=d) for d in (False, True))
        assert doubling.cost == textbook.cost
        assert doubling.stats.expanded <= textbook.stats.expanded


@pytest.mark.parametrize("family", [INTEGERS, FLOATS], ids=["int", "float"])
def test_random_graphs(family, compile):
    for case in family.cases:
        problem, best = family.problem(case, compile=compile), case.best()
        result = es.idastar(problem, doubling=True)
        assert result.cost == pytest.approx(best) == result.lower_bound
        assert result.optimal == (best < math.inf)
        if 0 < best < math.inf:
            case.check_path(result)
            assert es.idastar(problem, doubling=True, max_cost=best).cost == best
            refused = es.idastar(problem, doubling=True, max_cost=best * 0.999)
            assert refused.status == "no_solution"


@pytest.mark.parametrize(
    ("unit", "offset"),
    [(1, 0), (1e-9, 0), (1e9, 0), (10**30, 1), (Fraction(1, 7), 0), (1, 10**17)],
)
def test_the_scale_of_costs_does_not_matter(unit, offset):
    problem = tree(unit, offset)
    exact, result = es.astar(problem), es.idastar(problem, doubling=True)
    assert (result.cost, result.optimal) == (exact.cost, True)
    assert result.stats.expanded < 30 * exact.stats.expanded


def test_every_pause_tells_the_truth(compile):
    problem = tree(1, compile=compile)
    best, whole = es.astar(problem).cost, es.idastar(tree(1), doubling=True)
    search, unproved = es.Search(problem, "idastar", doubling=True), 0
    while not (result := search.run(max_expansions=3)).optimal:
        assert result.lower_bound <= best <= result.cost == result.stats.best_cost
        unproved += bool(result)
    assert unproved
    assert (result.path, result.cost) == (whole.path, best)
    assert result.stats.expanded == whole.stats.expanded
    assert result.stats.thresholds == whole.stats.thresholds


def test_a_trace_shows_the_goals_on_the_way(compile):
    result = es.idastar(tree(1, compile=compile), doubling=True, trace=True)
    events = result.trace.events
    costs = [event.g for event in events if event.kind == "solution"]
    assert costs == sorted(set(costs), reverse=True)
    assert (events[-1].kind, events[-1].g, costs[-1]) == ("goal", *[result.cost] * 2)
    assert len(result.trace.expansions) == result.stats.expanded + 1
    assert [e.f for e in events if e.kind == "threshold"] == result.stats.thresholds
    story = Story(result.trace)
    on_path = [node for node in story.nodes if node.status in ("path", "goal")]
    assert [story.states[node.state] for node in on_path] == result.path
    assert story.steps[-1].sentence.startswith("No goal is cheaper than")


def test_an_iteration_that_overshoots_is_given_up():
    def neighbors(state):  # A long corridor, and then an endless bush.
        depth, n = state
        return [(depth + 1, 3 * n + i) for i in range(1 if depth < 700 else 3)]

    problem = es.Problem((0, 0), neighbors=neighbors, goal=(705, 3**5 - 1))
    result = es.idastar(problem, doubling=True, max_expansions=100_000)
    assert (result.cost, result.optimal) == (705, True)


def test_solve_doubles_on_a_puzzle_with_real_costs():
    puzzle, walk = es.SlidingPuzzle.random((4, 4), 0), random.Random(1)
    board = puzzle.goal
    for _ in range(120):
        board = walk.choice([*puzzle.successors(board)])[0]
    puzzle = es.SlidingPuzzle(board, costs=IRRATIONAL, heuristic="linear_conflict")
    result = es.solve(puzzle)
    assert result.cost == pytest.approx(es.astar(puzzle).cost)
    assert result.stats.algorithm == "idastar"
    assert result.stats.expanded == es.idastar(puzzle, doubling=True).stats.expanded
