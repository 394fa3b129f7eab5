"""Describing a problem, rightly and wrongly."""

import pytest

import estrella as es


def step(n):
    return [(n + 1, 1)]


def test_a_problem_answers_for_itself():
    problem = es.Problem(
        starts=[1, 2], neighbors=lambda n: [n + 1], goals={3}, heuristic={1: 2}
    )
    assert (problem.start, list(problem.successors(1))) == (1, [(2, 1)])
    assert (problem.is_goal(3), problem.is_goal(2), problem.heuristic(1)) == (1, 0, 2)


def test_operators_name_the_actions(compile):
    problem = es.Problem.from_operators(
        start=1,
        operators={"double": lambda n: 2 * n, "less": lambda n: n - 1 if n else None},
        costs={"double": 2},
        goal=7,
        compile=compile,
    )
    result = es.solve(problem)
    assert (result.actions, result.cost) == (["double"] * 3 + ["less"], 7)


def test_the_verdict_names_what_it_rests_on():
    assert "proved optimal" in str(es.solve(es.Problem(0, step, goal=2)))
    guessed = es.Problem(0, step, goal=2, heuristic=lambda n: 2 - n)
    assert "optimal if the heuristic is admissible" in str(es.solve(guessed))
    assert "proved optimal" in str(es.uniform_cost(guessed))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": [0]}, r"start \[0\] is not hashable"),
        ({"goal": [0]}, r"goal \[0\] is not hashable"),
        ({"starts": [1]}, "not both"),
        ({"neighbors": step}, "either successors= or neighbors="),
        ({"successors": {0: []}}, "must be a function"),
        ({"is_goal": bool}, "only one of"),
        ({"goal": step}, "is_goal="),
        ({"heuristics": step}, "did you mean 'heuristic'"),
        ({"heuristic": {0: 1}}, "no estimate for 1"),
        ({"heuristic": lambda n: None}, "estimate for 0 must be a number"),
        ({"successors": lambda n: None}, "returned None"),
        ({"successors": None, "neighbors": {}.get}, r"neighbors\(0\) returned None"),
        ({"successors": lambda n: [n + 1]}, "neighbors="),
        ({"successors": lambda n: [(n + 1, "up", 1)]}, "cost of the step from 0 to 1"),
        ({"successors": lambda n: [([n], 1)]}, r"successor \[0\] is not hashable"),
    ],
)
@pytest.mark.parametrize("search", [es.astar, es.idastar, es.smastar])
def test_a_bad_problem_is_named(options, message, search):
    with pytest.raises(es.InputError, match=message):
        search(es.Problem(**{"start": 0, "successors": step, "goal": 2, **options}))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: es.solve(p, timelimit=1), "did you mean 'time_limit'"),
        (lambda p: es.idastar(p, weight=2), "no option 'weight'"),
        (lambda p: es.Search(p, "astra"), "did you mean 'astar'"),
        (lambda p: es.astar(p, weight=-1), "weight must be"),
        (lambda p: es.astar(p, max_cost=float("nan")), "max_cost must be"),
        (lambda p: es.astar(p, max_expansions=1.5), "whole number"),
        (lambda p: es.astar(p, memory_limit="lots"), "memory_limit must be"),
        (lambda p: es.smastar(p, max_nodes=0), "1 or more"),
        (lambda p: es.solve("8 6 7"), "Expected a problem"),
        (lambda p: es.solve(es.Problem(0, step)), "needs goal="),
        (lambda p: es.Problem.from_operators(0, {"up": abs}, {"upp": 1}), "mean 'up'"),
    ],
)
def test_a_bad_option_is_named(call, message):
    with pytest.raises(es.InputError, match=message):
        call(es.Problem(0, step, goal=2))
