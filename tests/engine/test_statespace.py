"""The explored graph, against brute force."""

import math
from collections import Counter

import pytest

import estrella as es
from estrella.engine.budget import Budget
from estrella.engine.statespace import Exploration
from tests.oracles import Family, bellman_ford, random_case

FAMILY = Family([random_case(number, 14, [0, 1, 2, 7]) for number in range(150)])


def explore(problem, *options):
    search = Exploration(problem, *options)
    search.proceed(Budget({}))
    return search.space()


@pytest.mark.parametrize("guided", [False, True])
def test_has_every_state_and_step_once(compile, guided):
    for case in FAMILY.cases:
        space = explore(FAMILY.problem(case, compile=compile), math.inf, guided)
        nodes = [space.state(i)[1] for i in range(len(space))]
        g = bellman_ford(case.edges, case.starts)
        assert space.complete
        assert space.expanded.all()
        assert sorted(zip(nodes, space.g, strict=True)) == sorted(g.items())
        assert space.h.tolist() == [case.estimates[node] for node in nodes]
        assert space.is_goal.tolist() == [node in case.goals for node in nodes]
        steps = zip(space.tails, space.heads, space.costs, strict=True)
        steps = Counter((nodes[a], nodes[b], cost) for a, b, cost in steps)
        assert steps == Counter(edge for edge in case.edges if edge[0] in g)
        for node, parent in zip(nodes, space.parents, strict=True):
            if parent < 0:
                assert node in case.starts
            else:
                assert (nodes[parent], node, g[node] - g[nodes[parent]]) in steps


def test_a_bound_keeps_the_cheapest_paths(compile):
    for case in FAMILY.cases:
        space = explore(FAMILY.problem(case, compile=compile), case.best(), True)
        g = bellman_ford(case.edges, case.starts)
        left = bellman_ford([(b, a, cost) for a, b, cost in case.edges], case.goals)
        on_best = space.g + space.distances_to_goals()[0] == case.best()
        found = {space.state(i)[1] for i in range(len(space)) if on_best[i]}
        assert found == {n for n in g if g[n] + left.get(n, math.inf) == case.best()}


def test_steps_may_far_outnumber_states(compile):
    def everywhere(state):
        for node in range(300):
            yield (0, node), 1

    space = explore(es.Problem((0, 0), everywhere, compile=compile))
    assert (len(space), len(space.tails), space.complete) == (300, 300**2, True)
