"""A* by other hands. Each takes the keywords of a `Problem` and returns the cost."""

import itertools
import math
from heapq import heappop, heappush


def hand_written(start, successors, goal, heuristic):
    """A tight `heapq` loop with Estrella's tie-breaking, and no checks or limits."""
    serial = itertools.count()
    frontier = [(heuristic(start), 0, next(serial), start)]
    best, parent = {start: 0}, {}
    while frontier:
        _, g, _, state = heappop(frontier)
        g = -g
        if g > best[state]:
            continue
        if state == goal:
            return g
        for child, cost in successors(state):
            cost += g
            if cost < best.get(child, math.inf):
                best[child], parent[child] = cost, state
                heappush(
                    frontier, (cost + heuristic(child), -cost, next(serial), child)
                )
    return math.inf


def networkx_on(start, successors, goal, heuristic):
    """Build the graph, untimed, and return the search."""
    import networkx as nx

    graph, pending = nx.DiGraph(), [start]
    while pending:
        state = pending.pop()
        for child, cost in successors(state):
            if child not in graph:
                pending.append(child)
            graph.add_edge(state, child, weight=cost)
    return lambda: nx.astar_path_length(graph, start, goal, lambda s, _: heuristic(s))


def astar_package(start, successors, goal, heuristic):
    import astar

    costs = {}

    def neighbors(state):
        nonlocal costs
        costs = dict(successors(state))
        return costs

    path = astar.find_path(
        start,
        goal,
        neighbors,
        heuristic_cost_estimate_fnct=lambda state, _: heuristic(state),
        distance_between_fnct=lambda _, child: costs[child],
    )
    return sum(neighbors(a)[b] for a, b in itertools.pairwise(path))


def simpleai(start, successors, goal, heuristic):
    from simpleai import search

    class Problem(search.SearchProblem):
        def actions(self, state):
            return list(successors(state))

        def result(self, state, action):
            return action[0]

        def cost(self, state, action, child):
            return action[1]

        def is_goal(self, state):
            return state == goal

        def heuristic(self, state):
            return heuristic(state)

    return search.astar(Problem(start), graph_search=True).cost


def seekerkit(start, successors, goal, heuristic):
    from seekerkit.informed import a_star

    return a_star(successors, start, goal, lambda state, _: heuristic(state)).cost
