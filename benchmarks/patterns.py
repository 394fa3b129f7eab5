"""Sliding puzzles with pattern tables, on published instances.

`--data` has a folder, puzzles, that holds
korf100.txt, fifteen_80.txt and korf_felner_24.txt (a board a line, then
its optimal length; the goal has the blank first), korf_felner_24_nodes.txt (number,
length and published nodes) and distributions.txt (a name, then counts by distance).

A peer reads 15-puzzles for that goal from standard input, 16 numbers a line, and
answers each with a line of the optimal length and the seconds that its search took.
"""

import math
import statistics
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

import estrella as es
from benchmarks.tools import command_seconds, needs_data, with_peak_memory
from estrella.core.sizes import show_size
from estrella.tables.watch import Watch
from estrella.tiles.patterns import database
from estrella.tiles.patterns.partitions import canonical

ROUNDS = 5


@needs_data
def korf_100(options):
    """Time Korf's 100 for both goals, taking turns with the peer."""
    boards, lengths = read_boards(options.data / "puzzles/korf100.txt")
    suites = {
        "blank first": [blank_first(board) for board in boards],
        "blank last": [es.SlidingPuzzle([-t % 16 for t in b[::-1]]) for b in boards],
    }
    best, nodes = dict.fromkeys([*suites, "peer"], math.inf), {}
    for puzzles in suites.values():
        puzzles[0].prepare(progress=True)
    for _ in range(ROUNDS):
        for name, puzzles in suites.items():
            results, seconds = solve_all(puzzles, lengths)
            best[name], nodes[name] = min(best[name], seconds), effort(results)
        if options.tiles_peer:
            seconds = peer_seconds(options.tiles_peer, boards, lengths)
            best["peer"] = min(best["peer"], seconds)
    for name in suites:
        line = f"Korf's 100, {name}: {best[name]:.3f} s, {nodes[name]}"
        if options.tiles_peer:
            line += f"; peer {best['peer']:.3f} s, {best['peer'] / best[name]:.2f}x"
        print(line)


@needs_data
def hardest(options):
    """Solve the seventeen 15-puzzles that need 80 moves."""
    boards, lengths = read_boards(options.data / "puzzles/fifteen_80.txt")
    puzzles = [blank_first(board).prepare(progress=True) for board in boards]
    results, seconds = solve_all(puzzles, lengths)
    print(f"The {len(boards)} boards of 80 moves: {seconds:.1f} s, {effort(results)}")


@needs_data
def twenty_four(options):
    """Solve the ten 24-puzzles for which Korf and Felner generated the fewest nodes."""
    boards, lengths = read_boards(options.data / "puzzles/korf_felner_24.txt")
    rows = read_rows(options.data / "puzzles/korf_felner_24_nodes.txt")
    for published, i in sorted((int(row[2]), int(row[0]) - 1) for row in rows)[:10]:
        puzzle = blank_first(boards[i]).prepare(progress=True)
        [result], seconds = solve_all([puzzle], [lengths[i]])
        print(
            f"24-puzzle {i + 1}: {result.cost} moves, {seconds:.1f} s, "
            f"{result.stats.generated:,} generated, "
            f"{published / result.stats.generated:.1f}x fewer than published, "
            f"{show_size(puzzle.rung.size)} of tables"
        )


@needs_data
def costs(options):
    """Solve the first ten of Korf's boards with costs for the moves."""
    boards, _ = read_boards(options.data / "puzzles/korf100.txt")
    for prices in {"D": 2}, "tile":
        puzzles = [blank_first(b, costs=prices).prepare() for b in boards[:10]]
        results, seconds = solve_all(puzzles)
        print(f"Korf's first 10, costs={prices}: {seconds:.2f} s, {effort(results)}")


@needs_data
def distributions(options):
    """Build tables of whole boards, and compare their sizes with the published ones."""
    rows = {
        row[0]: row[1:] for row in read_rows(options.data / "puzzles/distributions.txt")
    }
    for shape in (3, 3), (2, 5), (3, 4):
        pattern, _ = canonical(shape, 0, tuple(range(1, math.prod(shape))))
        _, sizes = database.build(pattern, Watch())
        name = f"{shape[0]}x{shape[1]}"
        assert sizes == list(map(int, rows[f"{name}_tiles"]))
        print(f"{name}: {sum(sizes):,} boards, each distance's count as published")


@needs_data
def fast(options):
    """Quick solutions: their length on the published 24-puzzles, and their time."""
    boards, lengths = read_boards(options.data / "puzzles/korf_felner_24.txt")
    found = [es.solve(blank_first(board), optimal=False).cost for board in boards]
    ratios = [cost / length for cost, length in zip(found, lengths, strict=True)]
    print(f"5 x 5: {statistics.mean(ratios):.2f}x optimal, at most {max(ratios):.2f}x")
    for side in 4, 5, 10, 30:
        boards = [es.SlidingPuzzle.random((side, side), s) for s in range(ROUNDS)]
        with tempfile.TemporaryDirectory() as cache:
            commands = [["puzzle", str(board), "--fast"] for board in boards]
            cold, *warm = [command_seconds(each, cache) for each in commands]
        print(f"{side} x {side} command: {spread(warm)}; empty cache {cold:.1f} s")


def start_up(options):
    """Time the command line from an empty cache and a warm one, and the large build."""
    boards = [es.SlidingPuzzle.random((4, 4), seed).start for seed in range(ROUNDS)]
    solves = [["puzzle", " ".join(map(str, board))] for board in boards]
    with tempfile.TemporaryDirectory() as cache:
        seconds = command_seconds(solves[0], cache)
        print(f"A random 15-puzzle, empty cache: {seconds:.1f} s")
        print(
            f"Warm, small tables: {spread(command_seconds(s, cache) for s in solves)}"
        )
    with tempfile.TemporaryDirectory() as cache:
        began = perf_counter()
        _, peak = with_peak_memory(["-m", "estrella", "tables", "build", "4x4"], cache)
        seconds = perf_counter() - began
        print(f"The largest 4 x 4 tables: {seconds:.1f} s, {show_size(peak)} at most")
        print(
            f"Warm, large tables: {spread(command_seconds(s, cache) for s in solves)}"
        )


def read_rows(path):
    lines = path.read_text().splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def read_boards(path):
    rows = [list(map(int, row)) for row in read_rows(path)]
    return [row[:-1] for row in rows], [row[-1] for row in rows]


def blank_first(board, **options):
    return es.SlidingPuzzle(board, goal=range(len(board)), **options)


def solve_all(puzzles, lengths=None):
    """Return the results and their time, after replaying each solution."""
    began = perf_counter()
    results = [es.solve(puzzle, workers=1) for puzzle in puzzles]
    seconds = perf_counter() - began
    for puzzle, result in zip(puzzles, results, strict=True):
        state = puzzle.start
        for action in result.actions:
            [state] = [
                step[0] for step in puzzle.successors(state) if step[2] == action
            ]
        assert result.optimal
        assert puzzle.is_goal(state)
    assert lengths in (None, [len(result.actions) for result in results])
    return results, seconds


def effort(results):
    expanded = sum(result.stats.expanded for result in results)
    generated = sum(result.stats.generated for result in results)
    return f"{expanded:,} expanded, {generated:,} generated"


def peer_seconds(peer, boards, lengths):
    text = "".join(" ".join(map(str, board)) + "\n" for board in boards)
    done = subprocess.run(
        [peer], input=text, capture_output=True, text=True, check=True
    )
    answers = [line.split() for line in done.stdout.splitlines()]
    assert [int(length) for length, _ in answers] == lengths
    return sum(float(seconds) for _, seconds in answers)


def spread(seconds):
    least, *_, most = sorted(seconds)
    return f"{least:.2f} to {most:.2f} s"


def add_options(parser):
    parser.add_argument("--tiles-peer", type=Path, help="another 15-puzzle solver")


PARTS = [start_up, korf_100, hardest, costs, distributions, fast, twenty_four]
