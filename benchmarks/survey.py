"""Every feature, on tiny inputs, on usual ones, and on ten times as much.

A cell has the time of a call, and the rise in peak memory if that is 10 MB or more.
A search that ran out of time shows its expansions a second. Each kind of problem or map
has a process of its own, and uses your cache, so a first run is slower.
"""

import contextlib
import math
import resource
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import estrella as es
from benchmarks import samples
from benchmarks.tools import python, with_peak_memory
from estrella.engine import driver

SIZES = {"tiny": 100, "usual": 10_000, "ten times": 100_000}
LIMIT = {"time_limit": 0.2}
UNITS = (1e6, "us"), (1e3, "ms"), (1, "s")

SEARCHES = {
    "solve": lambda p: es.solve(p, **LIMIT),
    "solve, quick": lambda p: es.solve(p, optimal=False),
    "astar": lambda p: es.astar(p, **LIMIT),
    "uniform_cost": lambda p: es.uniform_cost(p, **LIMIT),
    "greedy": lambda p: es.greedy(p, **LIMIT),
    "idastar": lambda p: es.idastar(p, **LIMIT),
    "smastar": lambda p: es.smastar(p, **LIMIT),
    "anytime": lambda p: [None, *es.anytime(p, **LIMIT)][-1],
    "all_optimal": lambda p: es.all_optimal(p, **LIMIT).count,
    "distances": lambda p: es.distances(p, **LIMIT),
    "solve_many of 4": lambda p: es.solve_many([p] * 4, **LIMIT)[-1],
    "check_heuristic": lambda p: es.check_heuristic(p, **LIMIT),
    "trace": lambda p: es.astar(p, trace=True, **LIMIT),
}
QUERIES = {
    "route": lambda m, a, b: m.route(a[0], b[0]),
    "route, 100 goals": lambda m, a, b: m.route(a[0], goals=b),
    "route_many of 100": lambda m, a, b: m.route_many(a, b),
    "cost_matrix, 30 x 30": lambda m, a, b: m.cost_matrix(a[:30], b[:30]),
    "distances": lambda m, a, b: m.distances(start=a[0]),
}
COMMANDS = [
    "--help",
    "puzzle 867254301",
    "puzzle --file {boards}",
    "cube RUR'U'",
    "cube --size 2 --file {scrambles}",
    "route {edges} 0 9696",
    "route {edges} --file {nodes}",
    "route {town} 48.001,11.001 48.02,11.03",
    "route {town} --file {places}",
    "grid {walls} 0,0 99,99",
    "grid {walls} --file {cells}",
    "solve examples/knight.py",
    "check examples/eight_puzzle.py",
    "compare examples/eight_puzzle.py",
]


def peak_megabytes(forget=False):
    if forget:  # Elsewhere than on Linux, only a new record shows.
        with contextlib.suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def duration(seconds):
    scale, unit = next(each for each in UNITS if each[0] * seconds < 999.5)
    return f"{scale * seconds:.3g} {unit}"


def cell(call, *arguments, rounds=3):
    """Time a call at its best, since the first may load a kernel."""
    best, before = math.inf, peak_megabytes(forget=True)
    for again in range(rounds):
        began = perf_counter()
        try:
            answer = call(*arguments)
        except es.LimitError:
            answer = es.LimitError
        best = min(best, perf_counter() - began)
        if again and best > 0.05:
            break
    text, rise = duration(best), peak_megabytes() - before
    if answer is es.LimitError or (hasattr(answer, "states") and answer.reason):
        text = "stopped"
    elif isinstance(answer, es.Result) and answer.status == "stopped":
        text = f"{answer.stats.expanded / best / 1e6:.2g} M/s"
    return text + (f", {rise:.0f} MB" if rise >= 10 else "")


def row(name, cells):
    print(f"{name:<42}", *(f"{text:>17}" for text in cells), flush=True)


def searches_on(kind):
    """Time a tiny problem as a new process meets it, and the others once compiled."""
    tiny, *larger = map(samples.PROBLEMS[kind], SIZES.values())
    es.solve(tiny), es.astar(tiny)  # Tables take longer than the limit.
    fresh = {name: cell(search, tiny) for name, search in SEARCHES.items()}
    driver.START_UP_SECONDS = 0
    for name, search in SEARCHES.items():
        cells = [cell(search, problem, rounds=2) for problem in larger]
        row(f"{kind}: {name}", [fresh[name], *cells])


def methods_of(kind):
    cases = [samples.MAPS[kind](3 * size) for size in SIZES.values()]
    for state in "", "prepared ":
        for name, query in QUERIES.items():
            row(f"{state}{kind}: {name}", [cell(query, *case[:3]) for case in cases])
        if not state:
            cases[0][0].prepare()
            row(f"{kind}: prepare", [cell(c[0].prepare, rounds=1) for c in cases])
    undone = [cell(lambda m, x: m.update(m.update(x)), c[0], c[3]) for c in cases]
    row(f"{kind}: update and undo", undone)
    files = [samples.scratch(f"{size}.saved") for size in SIZES.values()]
    pairs = [(case[0], file) for case, file in zip(cases, files, strict=True)]
    row(f"{kind}: save", [cell(lambda m, f: m.save(f), *pair) for pair in pairs])
    row(f"{kind}: open", [cell(lambda m, f: type(m).read(f), *pair) for pair in pairs])


def reading(_):
    for name, (write, read) in samples.READERS.items():
        row(name, [cell(read, write(3 * size), rounds=2) for size in SIZES.values()])


def tables(function, kinds):
    row("", SIZES)
    for kind in kinds:
        script = f"from benchmarks.survey import *; {function.__name__}({kind!r})"
        print(python(["-c", script]), end="", flush=True)


def searches(options):
    """Each search on each kind of problem, of 100 to 100,000 states or so."""
    tables(searches_on, samples.PROBLEMS)


def maps(options):
    """Each method of each kind of map, of 300 to 300,000 places."""
    tables(methods_of, samples.MAPS)


def readers(options):
    """Each kind of file, of 300 to 300,000 places."""
    tables(reading, [None])


def commands(options):
    """Each command, start-up included. A `--file` has 5,000 lines."""
    row("", ["empty cache", "warm cache", "peak, warm"])
    files = samples.command_files(5000)
    for command in COMMANDS:
        words, cells = ["-m", "estrella", *command.format_map(files).split()], []
        with tempfile.TemporaryDirectory() as cache:
            for _ in range(2):
                began = perf_counter()
                _, peak = with_peak_memory(words, cache)
                cells.append(duration(perf_counter() - began))
        row(command, [*cells, f"{peak / 1e6:.0f} MB"])


PARTS = [searches, maps, readers, commands]
