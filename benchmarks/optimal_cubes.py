"""Shortest solutions of the 3x3x3, on published instances.

`--data` has a folder, puzzles, that holds cube_nissy_htm.txt and cube_korf10_htm.txt:
a scramble a line, then its optimal length. `--vcube` is that solver's `vc-optimal`,
which runs on one thread with its 1.3 GiB table, after each set.
"""

import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

import estrella as es
from benchmarks.tools import command_seconds, needs_data, with_peak_memory
from estrella.core.sizes import show_size
from tests.cube import simulator

LIMIT = "1.5GB"
"""Our largest table within it takes 1.25 GiB."""


@needs_data
def depth_16(options):
    """Solve the 25 cubes that need 16 moves."""
    compare(read_cubes(options, "cube_nissy_htm.txt", 16), options)


@needs_data
def depth_17(options):
    """Solve the 25 cubes that need 17 moves."""
    compare(read_cubes(options, "cube_nissy_htm.txt", 17), options)


@needs_data
def korf_10(options):
    """Solve Korf's ten random cubes."""
    compare(read_cubes(options, "cube_korf10_htm.txt"), options)


def cold_start(options):
    """Solve a 12-move cube, and build the largest table, each from an empty cache."""
    scramble = "U R2 F B R B2 R U2 L B2 R U'"
    with tempfile.TemporaryDirectory() as cache:
        seconds = command_seconds(["cube", scramble, "--optimal"], cache)
    print(f"A 12-move cube: {seconds:.1f} s")
    with tempfile.TemporaryDirectory() as cache:
        began = perf_counter()
        _, peak = with_peak_memory(
            ["-c", "import estrella;estrella.Cube().prepare()"], cache
        )
        print(f"All tables: {perf_counter() - began:.0f} s, holding {show_size(peak)}")


def read_cubes(options, name, length=None):
    lines = (options.data / "puzzles" / name).read_text().splitlines()
    rows = [line.rpartition(" ") for line in lines if not line.startswith("#")]
    cubes = [(moves, int(n)) for moves, _, n in rows if length in (None, int(n))]
    return cubes[options.cubes]


def compare(cubes, options):
    es.Cube().prepare(LIMIT, progress=True)
    ours = [our_seconds(*cube) for cube in cubes]
    print("Seconds:", *(f"{seconds:.2f}" for seconds in ours))
    line = f"{len(cubes)} cubes: {sum(ours) / len(cubes):.3f} s each"
    if options.vcube:
        theirs = peer_seconds(options.vcube, cubes)
        print("vcube's:", *(f"{seconds:.2f}" for seconds in theirs))
        line += (
            f"; vcube {sum(theirs) / len(cubes):.3f} s, {sum(theirs) / sum(ours):.2f}x"
        )
    print(line)


def our_seconds(scramble, length):
    began = perf_counter()
    result = es.solve(es.Cube(scramble), table_limit=LIMIT)
    seconds = perf_counter() - began
    assert (result.cost, result.optimal) == (length, True)
    assert simulator.solves(simulator.apply(scramble), result.actions)
    return seconds


def peer_seconds(program, cubes):
    text = "".join(f"{scramble}\n" for scramble, _ in cubes)
    command = [program, "--coord=304", "--workers=1"]
    done = subprocess.run(
        command, input=text, text=True, capture_output=True, check=True
    )
    answers = [line.split() for line in done.stdout.splitlines()]
    assert [int(answer[2]) for answer in answers] == [length for _, length in cubes]
    return [float(answer[1]) for answer in answers]


def add_options(parser):
    parser.add_argument("--vcube", type=Path, help="the program vc-optimal")
    parser.add_argument(
        "--cubes",
        type=lambda text: slice(*map(int, text.split(":"))),
        default=slice(None),
        help="only a part of each set of cubes, such as 0:5",
    )


PARTS = depth_16, depth_17, korf_10, cold_start
