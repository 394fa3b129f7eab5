"""Time Estrella beside its peers, in one run, and print the ratios.

Name suites or single parts, as in `engine` or `patterns.korf_100`; by default all run.
"""

import argparse
from pathlib import Path

from benchmarks import (
    answers,
    batches,
    checking,
    cubes,
    engine,
    graphs,
    grids,
    optimal_cubes,
    pages,
    patterns,
    roads,
    scaling,
    survey,
)

SUITES = {
    "answers": answers,
    "batches": batches,
    "checking": checking,
    "cubes": cubes,
    "engine": engine,
    "graphs": graphs,
    "grids": grids,
    "optimal_cubes": optimal_cubes,
    "pages": pages,
    "patterns": patterns,
    "roads": roads,
    "scaling": scaling,
    "survey": survey,
}


def main():
    parts = {
        f"{name}.{part.__name__}": part
        for name, suite in SUITES.items()
        for part in suite.PARTS
    }
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(parts))
    parser.add_argument("--data", type=Path, help="the folder of published instances")
    for suite in SUITES.values():
        if hasattr(suite, "add_options"):
            suite.add_options(parser)
    options = parser.parse_args()
    if unknown := set(options.names) - {*SUITES, *parts}:
        parser.error(f"there is no part named {min(unknown)}")
    for name, part in parts.items():
        if not options.names or {name, name.partition(".")[0]} & set(options.names):
            print(f"\n{name}: {part.__doc__}", flush=True)
            if getattr(part, "needs_data", False) and options.data is None:
                print("Skipped, for want of --data.")
            else:
                part(options)


main()
