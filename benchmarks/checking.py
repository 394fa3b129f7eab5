"""The checker of heuristics, each time in a new process."""

import tempfile
from time import perf_counter

from benchmarks.tools import with_peak_memory

SCRIPT = """
import estrella as es
from benchmarks.problems import eight_puzzle
own = eight_puzzle()
report = es.check_heuristic({})
print(f"consistent is {{report.consistent}} on {{report.states:,}} states")
"""


def time_each(problems):
    with tempfile.TemporaryDirectory() as cache:
        for name, problem in problems.items():
            seconds = []
            for _ in range(3):  # The first fills the cache.
                began = perf_counter()
                text, peak = with_peak_memory(["-c", SCRIPT.format(problem)], cache)
                seconds.append(perf_counter() - began)
            times = f"{min(seconds[1:]):.2f} s ({seconds[0]:.1f} s cold)"
            print(f"{name}: {times}, {peak / 1e6:.0f} MB; {text}")


def eight_puzzle(options):
    """Prove Manhattan distance consistent on the whole 8-puzzle, start-up included."""
    time_each(
        {
            "built in": "es.SlidingPuzzle(own['start'], heuristic='manhattan')",
            "own h": "es.SlidingPuzzle(own['start'], heuristic=own['heuristic'])",
            "own problem": "es.Problem(**own)",
            "own problem, compiled": "es.Problem(**own, compile=True)",
        }
    )


def too_large(options):
    """Give up on a space that is too large, under the default limits."""
    time_each(
        {
            "15-puzzle": "es.SlidingPuzzle.random(seed=1)",
            "integers": "es.Problem(0, neighbors=lambda n: [n - 1, n + 1], goal=9)",
        }
    )


PARTS = [eight_puzzle, too_large]
