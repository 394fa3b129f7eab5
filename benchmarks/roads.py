"""Road maps: whether their routes are legal and cheapest, and how long they take."""

import json
import math
import random
import tempfile
from pathlib import Path
from time import perf_counter

import osmium

import estrella as es
from benchmarks.tools import needs_data, python
from tests.roads.referee import Referee

FIRST_ROUTE = """
import sys, estrella as es
assert es.RoadMap.read(sys.argv[1]).route((42.507, 1.521), (42.543, 1.733))
"""

READING = """
import json, resource, sys, time, estrella as es
read, began = es.RoadMap.read, time.perf_counter()
read(sys.argv[1])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak *= 1 if sys.platform == "darwin" else 1024
print(json.dumps([time.perf_counter() - began, peak]))
"""


@needs_data
def legality(options):
    """Routes at random and across each restriction, judged from the raw file."""
    for file in sorted((options.data / "osm").iterdir()):
        for profile in "car", "bike", "foot":
            referee, rng = Referee(file, profile), random.Random(1)
            roads = es.RoadMap.read(file, profile, by="distance")
            roads.prepare()
            nodes = referee.usable_nodes(roads)
            found = sum(
                referee.judge(roads, start, rng.choices(nodes, k=25))
                for start in rng.choices(nodes, k=options.road_starts)
            )
            usable, aimed = set(nodes), 0
            for start, goals in referee.temptations().items():
                if start in usable:
                    aimed += referee.judge(roads, start, usable & goals)
            print(
                f"{file.name}, {profile}: {found} random routes, and {aimed} across "
                f"{len(referee.rules)} restrictions, all legal and cheapest",
                flush=True,
            )


@needs_data
def first_route(options):
    """Andorra, from starting Python to a first route."""
    with tempfile.TemporaryDirectory() as cache:
        for state in "empty", "warm":
            began = perf_counter()
            python(["-c", FIRST_ROUTE, options.data / "osm/andorra.osm.pbf"], cache)
            print(f"{state} cache: {perf_counter() - began:.2f} s")


@needs_data
def queries(options):
    """Andorra by car, prepared, between points that lie beside the roads."""
    roads, rng = es.RoadMap.read(options.data / "osm/andorra.osm.pbf"), random.Random(1)
    nodes = rng.choices(list(roads.distances((42.507, 1.521))), k=2000)
    places = [tuple(x + rng.gauss(0, 0.0003) for x in node) for node in nodes]
    starts, goals = places[:1000], places[1000:]
    roads.prepare()

    def routes():
        return map(roads.route, starts, goals)

    for name, run in {
        "snapping two places": lambda: roads.nearest(places),
        "a route": lambda: [result.cost for result in routes()],
        "a route and its points": lambda: [len(result.path) for result in routes()],
        "a row of a 1000 x 1000 matrix": lambda: roads.cost_matrix(starts, goals),
    }.items():
        best = math.inf
        for _ in range(5):
            began = perf_counter()
            run()
            best = min(best, perf_counter() - began)
        print(f"{name}: {best / len(starts) * 1e6:.1f} us")


def growth(options):
    """Reading generated towns: the time and memory for a node should stay level."""
    for side in 112, 224, 448, 895:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "town.osm.pbf")
            size = write_town(file, side)
            seconds, peak = json.loads(python(["-c", READING, file]))
        print(
            f"{size:,} nodes: {seconds:.1f} s, {peak / 1e6:,.0f} MB at most; "
            f"{seconds / size * 1e6:.1f} us and {peak / size:.0f} bytes a node"
        )


def write_town(file, side):
    """Write a grid with two bends to a street, and restrictions; count its nodes."""
    span, mutable = 3 * side - 2, osmium.osm.mutable
    corners = [r * span + c + 1 for r in range(0, span, 3) for c in range(0, span, 3)]
    inner = [n for n in corners if n % span and n + span <= span * span]
    with osmium.SimpleWriter(file) as writer:
        cells = (divmod(n, span) for n in range(span * span))
        for row, column in (
            cell for cell in cells if not (cell[0] % 3 and cell[1] % 3)
        ):
            place = 11 + column * 4e-4, 48 + row * 3e-4
            writer.add_node(mutable.Node(id=row * span + column + 1, location=place))
        for n in inner:
            for way, step in enumerate([1, span], 2 * n):
                nodes, tags = range(n, n + 4 * step, step), {"highway": "residential"}
                writer.add_way(mutable.Way(id=way, nodes=list(nodes), tags=tags))
        for n in inner[::101]:
            members = [("w", 2 * n, "from"), ("n", n, "via"), ("w", 2 * n + 1, "to")]
            tags = {"type": "restriction", "restriction": "no_left_turn"}
            writer.add_relation(mutable.Relation(id=n, members=members, tags=tags))
    return span * span - (span - side) ** 2


def add_options(parser):
    parser.add_argument(
        "--road-starts",
        type=int,
        default=20,
        metavar="N",
        help="the random starts on each road map, each with 25 goals",
    )


PARTS = [legality, first_route, queries, growth]
