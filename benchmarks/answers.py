"""IDA* with real costs, anytime search, and every cheapest path."""

import math
import random
import statistics
from time import perf_counter

import numpy as np

import estrella as es
from benchmarks.problems import eight_puzzle, terrain
from estrella.engine import methods
from estrella.engine.budget import Budget
from estrella.engine.driver import Driver


def weighted_puzzle(seed):
    """An 8-puzzle in which each tile costs the square root of its own prime to move."""
    prices = (0, *(math.sqrt(p) for p in (2, 3, 5, 7, 11, 13, 17, 19)))
    plain = es.SlidingPuzzle.random((3, 3), seed)

    def successors(board):
        blank = board.index(0)
        return [(b, prices[b[blank]]) for b, *_ in plain.successors(board)]

    def manhattan(board):
        return sum(
            prices[t] * (abs(i // 3 - (t - 1) // 3) + abs(i % 3 - (t - 1) % 3))
            for i, t in enumerate(board)
        )

    return es.Problem(plain.start, successors, goal=plain.goal, heuristic=manhattan)


def last_iteration(puzzle, optimum):
    """Count the expansions of one whole iteration, whose threshold is the optimum."""
    driver = Driver(puzzle, methods.idastar(puzzle, floor=optimum), math.inf)
    driver.proceed(Budget({"max_expansions": 0}))
    loop = driver.run.loop
    driver.max_cost = -1.0
    loop.max_cost, loop.floor = -1.0, math.inf  # Take no goal, and go no deeper.
    driver.proceed(Budget({}))
    return loop.expanded


def growth(options):
    """IDA*'s expansions on 8-puzzles with irrational costs, in last iterations."""
    ratios = {False: [], True: []}
    for seed in range(100):
        puzzle = weighted_puzzle(seed)
        last = last_iteration(puzzle, es.astar(puzzle).cost)
        # The textbook's rule takes quadratic time, so it gets the easy boards.
        for doubling in (True, False) if last < 400 else (True,):
            found = ratios[doubling]
            found.append(es.idastar(puzzle, doubling=doubling).stats.expanded / last)
    for doubling, found in ratios.items():
        mean = statistics.mean(found)
        figures = f"{mean:.1f}x on average, {max(found):.1f}x at most"
        print(f"doubling={doubling}, {len(found)} boards: {figures}")


def anytime(options):
    """Each cost and its lower bound, and when it came, within 5 s."""
    problems = {
        "own 8-puzzle": es.Problem(**eight_puzzle()),
        "own terrain": es.Problem(**terrain()),
        "own terrain, compiled": es.Problem(**terrain(1500), compile=True),
        "15-puzzle": es.SlidingPuzzle.random((4, 4), 1),
        "24-puzzle": es.SlidingPuzzle.random((5, 5), 1),
        "cube": es.Cube.random(seed=1),
    }
    for name, problem in problems.items():
        next(es.anytime(problem))  # This compiles, and builds the first tables.
        began, seen = perf_counter(), []
        for result in es.anytime(problem, time_limit=5):
            seconds = perf_counter() - began
            seen.append(f"{result.cost:g} >= {result.lower_bound:g} at {seconds:.3f} s")
        end = "proved" if result.optimal else f">= {result.lower_bound:g}"
        print(f"{name}: {', '.join(seen)}; {end} at {perf_counter() - began:.2f} s")
        if name.startswith("own"):
            share = result.stats.expanded / es.astar(problem).stats.expanded
            print(f"  {share:.2f} times the expansions of A*")


def all_optimal(options):
    """Find and count every cheapest path, and list the first."""
    fifteen, dice = es.SlidingPuzzle.random((4, 4), 0), random.Random(1)
    board = fifteen.goal
    for _ in range(200):
        board = dice.choice([*fifteen.successors(board)])[0]
    floor = np.zeros((1024, 1024), bool)
    problems = {
        "8-puzzle": es.SlidingPuzzle("8 6 7 2 5 4 3 0 1"),
        "easy 15-puzzle": es.SlidingPuzzle(board),
        "2x2x2 cube": es.Cube.random(seed=1, size=2),
        "open grid": es.Grid(walls=floor, diagonal=False).problem((0, 0), (1023, 1023)),
        "diagonals": es.Grid(walls=floor, diagonal=True).problem((0, 0), (500, 1023)),
    }
    for name, problem in problems.items():
        for _ in range(2):  # The first compiles.
            began = perf_counter()
            paths = es.all_optimal(problem)
            count, steps = paths.count, len(next(paths).actions)
        shown = f"{count:,}" if count < 1e9 else f"about 10^{math.log10(count):.0f}"
        print(f"{name}: {shown} paths of {steps} steps, {perf_counter() - began:.2f} s")


PARTS = [growth, anytime, all_optimal]
