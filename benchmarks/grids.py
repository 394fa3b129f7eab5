"""Routes across grids, beside other implementations. Whole Python calls are timed."""

import math
import subprocess
from functools import partial
from statistics import geometric_mean
from time import perf_counter

import numpy as np

import estrella as es
from benchmarks.tools import needs_data
from estrella.grid.scenarios import read_scenarios

SAMPLE = 200
"""About so many scenarios of each map are timed, spread over all lengths."""

CLUTTERED, TINY = "random512-25-0", "arena"


def mean_seconds(route, pairs, rounds=3):
    """Return the mean time of a route, in the best of some passes over `pairs`."""
    best = math.inf
    for _ in range(rounds):
        began = perf_counter()
        for start, goal in pairs:
            route(start, goal)
        best = min(best, perf_counter() - began)
    return best / len(pairs)


def maps(options, pattern):
    for file in sorted((options.data / "grids" / "movingai").glob(pattern)):
        [scenarios] = file.parent.glob(f"{file.name}.*scen")
        yield file, es.Grid.read(file), read_scenarios(scenarios)


def check(free, result, scenario):
    """Check a path step by step against the rules and its published length."""
    cells = np.asarray(result.path)
    assert (tuple(cells[0]), tuple(cells[-1])) == (scenario.start, scenario.goal)
    steps = np.diff(cells, axis=0)
    assert (abs(steps).max(1, initial=0) == 1).all()
    for axes in np.ndindex((2,) * free.ndim):
        assert free[tuple((cells[:-1] + steps * axes).T)].all()
    assert math.isclose(np.linalg.norm(steps, axis=1).sum(), result.cost)
    length = scenario.length  # Some are published to only two decimals.
    rounding = 0.005 if round(length, 2) == length else 0
    assert abs(result.cost - length) <= rounding + 1e-5 * length, scenario


@needs_data
def scenarios(options):
    """Every Moving AI scenario at its published length, unprepared and prepared."""
    for file, grid, scenarios in maps(options, "*map"):
        free = grid.costs < math.inf
        for _ in "unprepared", "prepared":
            for scenario in scenarios:
                check(free, grid.route(scenario.start, scenario.goal), scenario)
            grid.prepare()
        print(f"{file.name}: all {len(scenarios):,} right")


def warthog(program, method, file, pairs):
    queries = "".join("{} {} {} {}\n".format(*a, *b) for a, b in pairs)
    output = subprocess.check_output([program, method, file], input=queries, text=True)
    return np.mean([float(line.split()[1]) for line in output.splitlines()[1:]])


def race_on_map(file, grid, pairs, options):
    import nano_astar

    walls = (grid.costs == math.inf).astype("u1")
    times = {"unprepared": mean_seconds(grid.route, pairs, 5)}
    began = perf_counter()
    grid.prepare()
    preparing = perf_counter() - began
    times["prepared"] = mean_seconds(grid.route, pairs, 5)
    times["nano-astar"] = mean_seconds(
        lambda a, b: nano_astar.astar(walls, a, b), pairs, 1
    )
    for method in ("jps2", "jps2plus") if options.warthog else ():
        times[method] = warthog(options.warthog, method, file, pairs)
    figures = ", ".join(f"{name} {time * 1e6:.1f}" for name, time in times.items())
    print(f"{file.stem}: {figures} us; {preparing:.2f} s to prepare")
    return times


@needs_data
def uniform(options):
    """The Moving AI maps, beside nano-astar and warthog's jump point searches."""
    es.Grid(walls=np.eye(9), diagonal=True).prepare()  # Compiling is not timed.
    times = {}
    for file, grid, scenarios in maps(options, "*.map"):
        sample = scenarios[:: len(scenarios) // SAMPLE + 1]
        pairs = [(scenario.start, scenario.goal) for scenario in sample]
        times[file.stem] = race_on_map(file, grid, pairs, options)
    large = [row for name, row in times.items() if name not in (CLUTTERED, TINY)]
    groups = {"Large game, city, maze and room maps": large}
    groups |= {f"With {TINY}": [*large, times[TINY]], CLUTTERED: [times[CLUTTERED]]}
    for title, rows in groups.items():
        for ours in "unprepared", "prepared":
            ratios = [
                f"{geometric_mean(row[peer] / row[ours] for row in rows):.2f}x {peer}"
                for peer in list(rows[0])[2:]
            ]
            print(f"{title}, {ours}: {', '.join(ratios)}")


def terrains(shape):
    """Yield costs from 1 to 10: independent, and in smooth hills."""
    from scipy.ndimage import gaussian_filter

    noise = np.random.default_rng(1).uniform(1, 10, shape)
    hills = gaussian_filter(noise, shape[0] / 64)
    yield "noise", noise.astype("f4")
    yield "hills", (1 + 9 * (hills - hills.min()) / np.ptp(hills)).astype("f4")


def race_on_costs(title, grid, peers, cost_of):
    """Time routes between random cells. `cost_of` prices a peer's path."""
    cells = np.random.default_rng(2).integers(grid.shape, size=(12, 2, len(grid.shape)))
    pairs = [(tuple(a), tuple(b)) for a, b in cells.tolist()]
    costs = [grid.route(*pair).cost for pair in pairs]
    for name, peer in peers.items():
        found = [cost_of(np.asarray(peer(*pair), int)) for pair in pairs]
        excess = np.divide(found, costs) - 1
        assert excess.min() > -1e-9
        if excess.max() > 1e-4:
            print(f"{title}: {name} gives paths up to {excess.max():.2%} too dear")
    ours = mean_seconds(grid.route, pairs)
    ratios = [f"{mean_seconds(f, pairs, 2) / ours:.1f}x {n}" for n, f in peers.items()]
    began = perf_counter()
    grid.prepare()
    preparing, prepared = perf_counter() - began, mean_seconds(grid.route, pairs)
    print(
        f"{title}: {ours * 1e3:.1f} ms, {', '.join(ratios)}; "
        f"{prepared * 1e3:.2f} ms after {preparing:.1f} s of preparing"
    )


def path_cost(costs, cells):
    lengths = np.linalg.norm(np.diff(cells, axis=0), axis=1)
    return lengths @ costs[tuple(cells[1:].T)]


def weighted(options):
    """1024 x 1024 costs with four moves, the rule that pyastar2d shares."""
    import pyastar2d

    for name, costs in terrains((1024, 1024)):
        peers = {"pyastar2d": partial(pyastar2d.astar_path, costs)}
        grid = es.Grid(costs=costs, diagonal=False)
        race_on_costs(name, grid, peers, partial(path_cost, costs))


def voxels(options):
    """128 x 128 x 128 costs, beside dijkstra3d's searches."""
    import dijkstra3d

    for name, costs in terrains((128, 128, 128)):
        for moves in 6, 26:
            search = partial(
                dijkstra3d.dijkstra,
                np.asfortranarray(costs),
                connectivity=moves,
                anisotropy=(1, 1, 1) if moves == 26 else None,
            )
            peers = {"dijkstra3d": search}
            if moves == 6:  # Its other searches charge a diagonal as a straight step.
                peers["its compass"] = partial(search, compass=True)
                peers["its bidirectional"] = partial(search, bidirectional=True)
            grid = es.Grid(costs=costs, diagonal=moves == 26, cut_corners=True)
            race_on_costs(f"{name}, {moves}", grid, peers, partial(path_cost, costs))


def locality(options):
    """A short route around a wall, and a door's update, on a small and a large map."""
    for side in 64, 4096:
        for name, cost in ("uniform", 1), ("weighted", 2):
            costs, middle = np.ones((side, side)), side // 2
            costs[0, 0], costs[middle - 3 : middle + 4, middle] = cost, math.inf
            grid = es.Grid(costs=costs, diagonal=True)
            pairs = [((middle, middle - 5), (middle, middle + 5))] * 1000
            door = [([((middle, middle), c)], grid) for c in (1, math.inf)] * 500
            route = mean_seconds(grid.route, pairs)
            update = mean_seconds(lambda changes, grid: grid.update(changes), door)
            print(
                f"{side}, {name}: route {route * 1e6:.1f}, update {update * 1e6:.0f} us"
            )


def add_options(parser):
    parser.add_argument(
        "--warthog",
        metavar="PROGRAM",
        help="run as PROGRAM jps2|jps2plus MAP; reads 'row column row column' lines, "
        "and prints a line on its preparing, then 'cost seconds' for each",
    )


PARTS = [scenarios, uniform, weighted, voxels, locality]
