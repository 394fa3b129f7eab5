"""Random graphs, and answers for them that share no code with the searches."""

import itertools
import math
import random
from dataclasses import dataclass

import numpy as np

import estrella as es


def bellman_ford(edges, starts, rounds=math.inf):
    """Return the least cost of each node in at most `rounds` steps from a start."""
    costs = dict.fromkeys(starts, 0)
    while rounds > 0:
        before, rounds = dict(costs), rounds - 1
        for a, b, cost in edges:
            if a in before and before[a] + cost < costs.get(b, math.inf):
                costs[b] = before[a] + cost
        if costs == before:
            break
    return costs


@dataclass
class Case:
    number: int
    edges: list
    starts: list
    goals: list
    estimates: list

    def best(self, rounds=math.inf):
        costs = bellman_ford(self.edges, self.starts, rounds)
        return min(costs.get(goal, math.inf) for goal in self.goals)

    def check_path(self, result):
        nodes = [node for _, node in result.path]
        assert nodes[0] in self.starts
        assert nodes[-1] in self.goals
        steps = [self.edges[number] for number in result.actions]
        assert [step[:2] for step in steps] == list(itertools.pairwise(nodes))
        assert math.isclose(result.cost, sum(step[2] for step in steps))


def random_case(number, size, costs):
    """Cycles, loops, parallel and free edges, and an admissible, inconsistent h."""
    generator = random.Random(number)
    nodes = range(generator.randint(1, size))
    edges = [
        (a, generator.choice(nodes), generator.choice(costs))
        for a in nodes
        for _ in range(generator.randint(0, 4))
    ]
    starts, goals = (generator.choices(nodes, k=generator.randint(1, 2)) for _ in "sg")
    left = bellman_ford([(b, a, cost) for a, b, cost in edges], goals)
    estimates = [
        type(costs[-1])(left.get(node, 9) * generator.choice([0, 0.5, 1, 1]))
        for node in nodes
    ]
    return Case(number, edges, starts, goals, estimates)


class Family:
    """Many graphs behind one pair of functions, so that they are compiled only once.

    A state is (case, node), and an action is an edge's number.
    """

    def __init__(self, cases):
        self.cases = cases
        size = max(len(case.estimates) for case in cases)
        edges = [
            (case.number * size + a, b, cost, number)
            for case in cases
            for number, (a, b, cost) in enumerate(case.edges)
        ]
        edges.sort(key=lambda edge: edge[0])
        tails, heads, costs, numbers = map(np.array, zip(*edges, strict=True))
        first = np.searchsorted(tails, np.arange(len(cases) * size + 1))
        estimates = np.array([(case.estimates + [0] * size)[:size] for case in cases])

        def successors(state):
            case, node = state
            for edge in range(first[case * size + node], first[case * size + node + 1]):
                yield (case, int(heads[edge])), costs[edge], numbers[edge]

        self.successors = successors
        self.heuristic = lambda state: estimates[state[0], state[1]]

    def problem(self, case, **options):
        return es.Problem(
            starts=[(case.number, node) for node in case.starts],
            successors=self.successors,
            goals=[(case.number, node) for node in case.goals],
            heuristic=self.heuristic,
            **options,
        )


INTEGERS = Family([random_case(i, 14, [0, 0, 1, 1, 2, 3, 7]) for i in range(300)])
FLOATS = Family([random_case(i, 14, [0.0, 0.1, 0.2, 0.3, 2**0.5]) for i in range(300)])


def counts(result):
    """What the two engines, and a search in one go or in pieces, must agree on."""
    stats = result.stats
    return (
        (result.status, result.path, result.actions, result.cost, result.optimal),
        (stats.expanded, stats.generated, stats.reopened, stats.peak_nodes),
        (stats.thresholds, result.lower_bound),
    )
