"""Rubik's cube at once: the two-phase search beside `kociemba`, and its tables."""

import statistics
import tempfile
from collections import Counter
from time import perf_counter

import estrella as es
from benchmarks.tools import command_seconds, with_peak_memory
from estrella.core.sizes import show_size
from estrella.cube import twophase
from estrella.cube.twophase.tables import LARGE_BYTES, SMALL_BYTES
from estrella.tables.watch import Watch
from tests.cube import simulator

LIMITS = {"small tables": SMALL_BYTES, "large tables": LARGE_BYTES}


def fast(options):
    """Solve 1,000 random cubes from their facelets, as `kociemba` does."""
    import kociemba

    peer = measure("kociemba", lambda facelets: kociemba.solve(facelets).split())
    for name, limit in LIMITS.items():
        measure(name, solver("half", limit), peer)


def within_20(options):
    """Solve the same cubes in at most 20 moves."""
    for name, limit in LIMITS.items():
        measure(name, solver("half", limit, max_cost=20))


def quarter_turns(options):
    """Solve the same cubes, counting quarter turns."""
    for name, limit in LIMITS.items():
        measure(name, solver("quarter", limit))


def pocket(options):
    """Solve 1,000 random 2x2x2 cubes optimally."""
    measure("2x2x2", lambda cube: es.solve(es.Cube(cube, size=2)).actions, size=2)


def builds(options):
    """Build the tables and compile, from an empty cache; then time the command."""
    script = (
        "import time; began = time.perf_counter();"
        "from estrella.cube import twophase; from estrella.tables.watch import Watch;"
        "twophase.prepare({!r}, {}, Watch()); print(time.perf_counter() - began)"
    )
    for metric in ("half", "quarter"):
        for name, limit in LIMITS.items():
            with tempfile.TemporaryDirectory() as cache:
                code = script.format(metric, limit)
                seconds, peak = with_peak_memory(["-c", code], cache)
            print(
                f"{metric}, {name}: {float(seconds):.1f} s, {show_size(peak)} at most"
            )
    for size in (3, 2):
        command = ["cube", es.Cube.random(1, size=size).start, "--fast"]
        command += ["--size", str(size)]
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (command_seconds(command, cache) for _ in range(4))
        print(f"estrella cube, size {size}: {cold:.2f} s cold, {min(warm):.2f} s warm")


def solver(metric, limit, **limits):
    twophase.prepare(metric, limit, Watch())

    def solve(facelets):
        cube = es.Cube(facelets=facelets, metric=metric)
        return es.solve(cube, optimal=False, table_limit=limit, **limits).actions

    return solve


def measure(name, solve, peer=None, size=3):
    """Replay every solution, print the times and lengths, and return the mean time."""
    times, solutions = [], []
    cubes = [es.Cube.random(seed, size=size).start for seed in range(1001)]
    solve(cubes.pop())
    for facelets in cubes:
        began = perf_counter()
        solutions.append(solve(facelets))
        times.append(perf_counter() - began)
    assert all(map(simulator.solves, cubes, solutions))
    lengths, mean = list(map(len, solutions)), statistics.mean(times)
    line = f"{name}: {1e3 * mean:.3f} ms a cube, {1e3 * max(times):.0f} ms at worst"
    line += f", {peer / mean:.1f}x" if peer else ""
    counts = dict(sorted(Counter(lengths).items()))
    print(f"{line}; {statistics.mean(lengths):.2f} moves {counts}", flush=True)
    return mean


PARTS = [fast, within_20, quarter_turns, pocket, builds]
