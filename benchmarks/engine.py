"""The search loops on users' problems, beside other implementations."""

import json
import re
import tempfile
from functools import partial
from time import perf_counter

import estrella as es
from benchmarks import peers, problems
from benchmarks.tools import command_seconds, python, race, with_peak_memory

KORF_1 = "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3"

# Runs in a new process with an empty cache, to count all compiling and all memory.
COLD_RUN = """
import json, sys, time, psutil, estrella as es
from benchmarks import problems
problem = es.Problem(**getattr(problems, sys.argv[1])(), compile=True)
began = time.perf_counter()
es.astar(problem, max_expansions=1)
compiling, before = time.perf_counter() - began, psutil.Process().memory_info().rss
print(json.dumps([compiling, before, es.astar(problem).stats.peak_nodes]))
"""


def our_cost(keywords, **options):
    return es.astar(es.Problem(**keywords, **options)).cost


def interpreted(options):
    """Interpreted A* beside a hand-written loop and the packages."""
    for make in problems.eight_puzzle, problems.terrain, problems.road_network:
        keywords = make()
        runners = {
            "ours": partial(our_cost, keywords),
            "hand-written": partial(peers.hand_written, **keywords),
            "NetworkX": peers.networkx_on(**keywords),
            "astar": partial(peers.astar_package, **keywords),
            "seekerkit": partial(peers.seekerkit, **keywords),
        }
        times = race(runners, rounds=15)
        times |= race({"simpleai": partial(peers.simpleai, **keywords)}, rounds=1)
        ours = times.pop("ours")
        ratios = ", ".join(f"{name} {ours / time:.3g}" for name, time in times.items())
        print(f"{make.__name__}: {ours * 1e3:.1f} ms; our time over that of {ratios}")


def compiled(options):
    """Compiled A* on five problems, beside the hand-written loop."""
    for name in "hanoi", "pancakes", "knight", "vehicle", "schedule":
        with tempfile.TemporaryDirectory() as cache:
            output, peak = with_peak_memory(["-c", COLD_RUN, name], cache)
        compiling, before, nodes = json.loads(output)
        keywords = getattr(problems, name)()
        result = es.astar(es.Problem(**keywords, compile=True))
        ours = race({"": partial(our_cost, keywords, compile=True)}, rounds=3)[""]
        began = perf_counter()
        assert abs(peers.hand_written(**keywords) - result.cost) < 1e-6
        print(
            f"{name}: {result.stats.expanded:,} expanded in {ours:.2f} s, "
            f"{(perf_counter() - began) / ours:.1f}x faster than hand-written; "
            f"{compiling:.1f} s to compile, {(peak - before) / nodes:.0f} bytes a node"
        )


def idastar(options):
    """Manhattan IDA* on Korf's first 15-puzzle, with limits and progress on."""
    puzzle = es.SlidingPuzzle(KORF_1, range(16), heuristic="manhattan", compile=True)
    limits = {"time_limit": 99, "max_expansions": 10**10, "progress": lambda _: None}
    ours = bare = 0
    for _ in range(3):
        stats = es.idastar(puzzle, **limits).stats
        ours = max(ours, stats.generated / stats.seconds / 1e6)
        if options.bare_loop:
            rates = re.findall(r"([\d.]+) M nodes/s", python([options.bare_loop]))
            bare = max(bare, float(rates[-1]))
    ratio = f", {ours / bare:.2f}x the bare loop's {bare:.0f}" if bare else ""
    print(f"Korf's first 15-puzzle: {ours:.0f} M nodes/s{ratio}")


def smastar(options):
    """SMA* that is always full: the time for a node should grow only as log M."""
    tree = es.Problem(1, neighbors=lambda n: (2 * n, 2 * n + 1), goal=0, compile=True)
    for max_nodes in 10**3, 10**4, 10**5, 10**6:
        stats = es.smastar(tree, max_nodes, max_expansions=3_000_000).stats
        each = stats.seconds / stats.generated * 1e9
        print(f"SMA* holding {max_nodes:,}: {each:.0f} ns a node")


def start_up(options):
    """The whole command on the hardest 8-puzzle."""
    with tempfile.TemporaryDirectory() as cache:
        for state in "empty", "warm":
            seconds = command_seconds(["puzzle", "867254301"], cache)
            print(f"estrella puzzle, {state} cache: {seconds:.2f} s")


def add_options(parser):
    parser.add_argument(
        "--bare-loop",
        metavar="SCRIPT",
        help="a bare Manhattan IDA* that ends by printing 'N M nodes/s' for that board",
    )


PARTS = [interpreted, compiled, idastar, smastar, start_up]
