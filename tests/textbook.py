"""The problems that the textbooks work through."""

import estrella as es

CITIES = {
    "Arad": 366, "Bucharest": 0, "Craiova": 160, "Dobreta": 242, "Fagaras": 178,
    "Lugoj": 244, "Mehadia": 241, "Oradea": 380, "Pitesti": 98, "Rimnicu": 193,
    "Sibiu": 253, "Timisoara": 329, "Zerind": 374,
}  # fmt: skip
ROADS = """Arad Sibiu 140, Arad Timisoara 118, Arad Zerind 75, Bucharest Fagaras 211,
Bucharest Pitesti 101, Craiova Dobreta 120, Craiova Pitesti 138, Craiova Rimnicu 146,
Dobreta Mehadia 75, Fagaras Sibiu 99, Lugoj Mehadia 70, Lugoj Timisoara 111,
Oradea Sibiu 151, Oradea Zerind 71, Pitesti Rimnicu 97, Rimnicu Sibiu 80"""
TREE = "A B 10, A G 8, B C 10, B D 10, G H 8, G I 16, C E 10, C F 10, H J 8, H K 8"
TREE_ESTIMATES = dict(
    zip("ABGCDHIEFJK", [12, 5, 5, 5, 0, 2, 0, 5, 0, 0, 5], strict=True)
)


def edges_of(text, two_way):
    edges = [(a, b, int(cost)) for a, b, cost in map(str.split, text.split(","))]
    return edges + [(b, a, cost) for a, b, cost in edges if two_way]


def named(text, estimates, start, goals, two_way):
    """Return a textbook's problem on its nodes' names."""
    edges = edges_of(text, two_way)
    return es.Problem(
        start,
        lambda node: [(b, cost) for a, b, cost in edges if a == node],
        goals=list(goals),
        heuristic=estimates,
    )


ROMANIA = named(ROADS, CITIES, "Arad", ["Bucharest"], two_way=True)
SMALL_TREE = named(TREE, TREE_ESTIMATES, "A", "DFIJ", two_way=False)
