"""Batches on one worker, on two, and by default."""

import numpy as np

import estrella as es
from benchmarks.tools import race

WORKERS = {"1 worker": 1, "2 workers": 2, "default": None}


def compare(title, run, rounds=5):
    """Time `run(workers)`, which returns a total that must not depend on them."""
    run(1)
    times = race({name: lambda n=n: run(n) for name, n in WORKERS.items()}, rounds)
    alone = times["1 worker"]
    cells = (f"{name} {t:.3f} s ({alone / t:.2f}x)" for name, t in times.items())
    print(f"{title}: {', '.join(cells)}", flush=True)


def total(results):
    return sum(result.cost for result in results)


def puzzles(options):
    """15-puzzles that take long, with Manhattan distance, and with small tables."""
    boards = [es.SlidingPuzzle.random(seed=seed) for seed in range(200)]
    boards[0].prepare("20MB")
    plain = [es.SlidingPuzzle(each.start, heuristic="manhattan") for each in boards]
    compare(
        "100 cut off at 2,000,000 expansions",
        lambda n: len(es.solve_many(plain[:100], workers=n, max_expansions=2e6)),
    )
    compare(
        "200 with 20 MB of tables",
        lambda n: total(es.solve_many(boards, workers=n, table_limit="20MB")),
    )


def tiny(options):
    """Searches so short that Python's share of them matters."""
    boards = [es.SlidingPuzzle.random((3, 3), seed) for seed in range(2000)]
    compare("2,000 8-puzzles", lambda n: total(es.solve_many(boards, workers=n)))
    cubes = [es.Cube.random(seed) for seed in range(1000)]
    fast = {"optimal": False, "table_limit": "20MB"}
    compare("1,000 fast cubes", lambda n: len(es.solve_many(cubes, workers=n, **fast)))


def maps(options):
    """Routes and matrices on a weighted grid and on a lattice graph."""
    random, side = np.random.default_rng(0), 300
    grid = es.Grid(costs=random.uniform(1, 9, (side, side)), diagonal=True)
    nodes = np.arange(side * side).reshape(side, side)
    tails = np.concatenate([nodes[:-1].ravel(), nodes[:, :-1].ravel()])
    heads = np.concatenate([nodes[1:].ravel(), nodes[:, 1:].ravel()])
    costs = random.integers(1, 100, len(tails))
    graph = es.Graph.from_edges(np.column_stack([tails, heads, costs]).tolist())

    def both(title, world, places, routes, rows):
        a, b = places
        compare(
            f"{title}, {routes:,} routes",
            lambda n: total(world.route_many(a[:routes], b[:routes], workers=n)),
        )
        compare(
            f"{title}, a matrix of {rows:,} rows",
            lambda n: world.cost_matrix(a[:rows], b[:rows], workers=n).sum(),
        )

    both("grid", grid, random.integers(side, size=(2, 200, 2)), 200, 100)
    places = random.integers(side * side, size=(2, 20_000)).tolist()
    both("graph", graph, places, 200, 100)
    graph.prepare()
    both("prepared graph", graph, places, 20_000, 2000)


PARTS = puzzles, tiny, maps
