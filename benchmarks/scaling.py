"""One hard search on two workers, and a simulation of it on many.

`--data` is as for the suites `patterns` and `optimal_cubes`. A `max_cost` below the
optimum makes every contour complete, so that all runs do the same work.
"""

import heapq
import itertools
import math
import random
import statistics
from collections import deque
from time import perf_counter

import estrella as es
from benchmarks.optimal_cubes import LIMIT, read_cubes
from benchmarks.patterns import blank_first, read_boards
from benchmarks.tools import needs_data, race
from estrella.engine.budget import UNLIMITED
from estrella.engine.parallel import pace
from estrella.engine.parallel.subtrees import split
from estrella.engine.parallel.tasks import Job, Task, perform

ROUNDS = 3
LATENCY = 0.010
"""Simulated: the seconds from the client to a worker, and again back."""
CLIENT_SECONDS, WORKER_SECONDS = 0.0035, 0.005
"""Simulated: what a task costs the client, which does one at a time, and a worker."""


@needs_data
def fifteen(options):
    """Two threads against one, on a 15-puzzle of 80 moves."""
    for limit in "20MB", None:
        print(f"table_limit={limit}. ", end="")
        compare(es.idastar, *published(options, "fifteen_80.txt", 1, limit))


@needs_data
def twenty_four(options):
    """Two threads against one, on Korf and Felner's first 24-puzzle."""
    compare(es.idastar, *published(options, "korf_felner_24.txt", 1))


@needs_data
def cube(options):
    """Two threads against one, on the first of Korf's cubes that needs 18 moves."""
    moves, length = read_cubes(options, "cube_korf10_htm.txt", 18)[0]
    es.Cube().prepare(LIMIT, progress=True)
    compare(es.solve, es.Cube(moves), length - 1, table_limit=LIMIT)


@needs_data
def dask(options):
    """Dask against two threads, on a 15-puzzle with Manhattan distance."""
    boards, _ = read_boards(options.data / "puzzles" / "fifteen_80.txt")
    against_dask(blank_first(boards[0], heuristic="manhattan"), 74, processes=[2])


@needs_data
def dask_with_tables(options):
    """Dask against two threads, on a 24-puzzle. Each process has its own tables."""
    puzzle, _ = published(options, "korf_felner_24.txt", 3)
    against_dask(puzzle, 95, processes=[2, 1])


def against_dask(puzzle, bound, processes):
    from distributed import Client, LocalCluster

    def seconds(**how):
        es.idastar(puzzle, time_limit=5, **how)  # Kernels and tables are loaded.
        return race({"": contours(es.idastar, puzzle, bound, **how)}, 1)[""]

    threads = seconds(workers=2)  # First, lest the scheduler compete for the GIL.
    print(f"Threads: {threads:.1f} s")
    for count in processes:
        shape = {"n_workers": count, "threads_per_worker": 2 // count}
        local = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
        with LocalCluster(**shape, **local) as cluster, Client(cluster) as client:
            remote = seconds(executor=client)
        print(f"Dask, {shape}: {remote:.1f} s, {remote / threads - 1:+.1%}")


@needs_data
def simulation(options):
    """Simulate one contour on a cluster, from a 24-puzzle's measured subtrees."""
    cuts, rate = measure_cuts(*published(options, "korf_felner_24.txt", 1))
    largest = statistics.median(map(max, cuts))
    print(f"{len(cuts)} cuts; the largest part's median share is {largest:.0%}")
    for workers, hours in itertools.product((64, 1024), (1, 10, 100, 1000)):
        seconds = simulate(3600 * hours, workers, cuts)
        gain = 3600 * hours / seconds
        print(
            f"{hours} core-hours ({3600 * hours * rate:.0e} nodes) on {workers:,}: "
            f"{seconds:,.0f} s, {gain:.0f}x, {gain / workers:.0%} efficient"
        )


def published(options, name, number, table_limit=None):
    """Return a puzzle with its tables, and the threshold before its last."""
    boards, lengths = read_boards(options.data / "puzzles" / name)
    puzzle = blank_first(boards[number - 1], heuristic="patterns")
    puzzle.prepare(table_limit, progress=True)
    return puzzle, lengths[number - 1] - 2


def contours(search, problem, max_cost, **options):
    def run():
        result = search(problem, max_cost=max_cost, **options)
        assert result.status == "no_solution"
        # A cube's `solve` also counts a second search, whose share varies.
        return result.stats.expanded if search is es.idastar else result.lower_bound

    return run


def compare(search, problem, max_cost, **options):
    runners = {
        n: contours(search, problem, max_cost, workers=n, **options) for n in (1, 2)
    }
    one, two = race(runners, ROUNDS).values()
    print(f"Up to {max_cost}: {one:.2f} s on one, {two:.2f} s on two, {one / two:.2f}x")


def measure_cuts(puzzle, bound):
    """Stop real tasks, and count the parts that they leave, and the parts of those.

    Returns each cut as its parts' shares, and the expansions in a second.
    """
    job, generator, cuts = Job(puzzle, True, (), math.inf), random.Random(0), []

    def search(subtrees, expansions=UNLIMITED):
        task = Task(subtrees, bound, expansions, math.inf, pace.PARTS, None, None)
        return perform(job, task)

    [whole] = split(job.take_run().loop, 1)
    began, size = perf_counter(), search(whole).expanded
    rate, level = size / (perf_counter() - began), [(whole, size)]
    for _ in range(4):
        parts = []
        for subtrees, size in level:
            report = search(subtrees, int(size * generator.uniform(0.01, 0.3)) + 1)
            sizes = [search(part).expanded for part in report.unfinished]
            assert report.expanded + sum(sizes) == size
            if sum(sizes):
                cuts.append([each / sum(sizes) for each in sizes])
            parts += zip(report.unfinished, sizes, strict=True)
        level = [part for part in parts if part[1] > 5000]
    return cuts, rate


def simulate(work, workers, cuts):
    """Return how long `work` seconds of search take, dealt out as the driver does."""
    generator, policy = random.Random(0), pace.REMOTE
    waiting = deque(work * share for share in cuts[0])
    free_at, reports, now = [0.0] * workers, [], 0.0
    while waiting or reports:
        while waiting and len(reports) < workers * policy.depth:
            seconds, parts = policy.terms(workers, len(waiting) + len(reports), now)
            size, now = waiting.popleft(), now + CLIENT_SECONDS / 2
            start = max(heapq.heappop(free_at), now + LATENCY)
            end = start + WORKER_SECONDS + min(size, seconds)
            heapq.heappush(free_at, end)
            heapq.heappush(reports, (end + LATENCY, size - seconds, parts))
        arrival, left, parts = heapq.heappop(reports)
        now = max(now, arrival) + CLIENT_SECONDS / 2
        if left > 0:
            shares = generator.choice(cuts) if parts > 1 else [1]
            waiting += [left * share for share in shares]
    return now


PARTS = fifteen, twenty_four, cube, dask, dask_with_tables, simulation
