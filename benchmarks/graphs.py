"""Routes on graphs, beside SciPy, NetworkX and the bindings to RoutingKit."""

import json
import math
import resource
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.sparse import csgraph, csr_array

import estrella as es
from benchmarks.tools import needs_data, python, race
from estrella.graph import readers
from estrella.graph.edgelist import EdgeList, simple_arcs
from estrella.graph.geometry import in_space, least_rate

CITIES = "moscow", "rome", "bremen-dist", "bremen-time"
OTHERS = {
    "dimacs/amsterdam.gr.gz": {},
    "maisons-laffitte.graphml.gz": {"weight": "length"},
    "gmns/lima/link.csv": {"weight": "length", "directed": True},
    "gmns/cambridge/link.csv": {"weight": "length", "directed": True},
    "romania/roads.csv": {},
}


class Map:
    """A graph, and the same arcs as the peers take them."""

    def __init__(self, edges):
        self.graph, self.size = es.Graph(edges), len(edges.nodes)
        self.tails, self.heads, self.costs = simple_arcs(edges)
        self.rng = np.random.default_rng(0)

    @classmethod
    def city(cls, options, name):
        return cls(readers.read(options.data / f"graphs/dimacs/{name}.gr.gz"))

    def matrix(self):
        return csr_array((self.costs * 1.0, (self.tails, self.heads)), (self.size,) * 2)

    def sample(self, *shape):
        """Return nodes of the largest strong component, as numbers and as ids."""
        _, parts = csgraph.connected_components(self.matrix(), connection="strong")
        main = np.flatnonzero(parts == np.bincount(parts).argmax())
        numbers = self.rng.choice(main, shape)
        return numbers.tolist(), self.graph.nodes[numbers]


def timed(function, *arguments):
    began = perf_counter()
    return function(*arguments), perf_counter() - began


def total_cost(graph, pairs):
    return sum(graph.route(start, goal).cost for start, goal in pairs)


def listed_cost(graph, pairs):
    results = (graph.route(start, goal) for start, goal in pairs)
    return sum(result.cost for result in results if result.path.tolist())


def load_kernels():
    es.Graph.from_edges([(0, 1, 1)]).prepare()


@needs_data
def exact(options):
    """Costs against SciPy's Dijkstra: unprepared, prepared, and after updates."""
    for name, keywords in ({f"dimacs/{c}.gr.gz": {} for c in CITIES} | OTHERS).items():
        case = Map(readers.read(options.data / "graphs" / name, **keywords))
        graph, original = case.graph, case.costs * 1.0
        check(case)
        graph.prepare()
        check(case)
        for factor, count in (math.inf, 20), (0.25, 20), (0.5, 500):
            undo = scale_some(case, factor, count)
            check(case)
            graph.update(undo)
            case.costs = original
        check(case)
        print(f"{name}: {case.size:,} nodes, all equal")


def scale_some(case, factor, count):
    """Change arcs on shortest paths, where that matters most."""
    nodes, tails, heads = case.graph.nodes, case.tails, case.heads
    walks = [case.graph.route(*pair).path for pair in case.sample(30, 2)[1]]
    busy = [nodes.number(node) for walk in walks for node in walk]
    chosen = case.rng.choice(busy, count)
    arcs = np.isin(tails, chosen) | np.isin(heads, chosen)
    case.costs = case.costs * 1.0
    case.costs[arcs] = (case.costs[arcs] + math.isinf(factor)) * factor
    changes = nodes[tails[arcs]], nodes[heads[arcs]], case.costs[arcs]
    return case.graph.update(zip(*changes, strict=True))


def check(case):
    graph, (starts, goals) = case.graph, case.rng.integers(case.size, size=(2, 10))
    truth = csgraph.dijkstra(case.matrix(), indices=starts)
    starts, wanted, goals = graph.nodes[starts], truth[:, goals], graph.nodes[goals]
    routes = [[graph.route(start, goal).cost for goal in goals] for start in starts]
    np.testing.assert_allclose(routes, wanted, rtol=1e-12)
    np.testing.assert_allclose(graph.cost_matrix(starts, goals), wanted, rtol=1e-12)
    found = list(graph.distances(starts[0]).values())
    np.testing.assert_allclose(found, np.sort(truth[0])[: len(found)], rtol=1e-12)
    assert len(found) == np.isfinite(truth[0]).sum()


@needs_data
def unprepared(options):
    """Routes without an index, beside SciPy's Dijkstra and NetworkX's A*."""
    for name in CITIES:
        case = Map.city(options, name)
        numbers, pairs = case.sample(40, 2)
        ours = partial(total_cost, case.graph, pairs)
        scipy = partial(scipy_cost, case.matrix(), numbers)
        times = race({"ours": ours, "SciPy": scipy}, rounds=3)
        times["NetworkX"] = race({"": networkx_on(case, numbers), "ours": ours}, 1)[""]
        time = times.pop("ours")
        ratios = ", ".join(f"{t / time:.1f}x {peer}" for peer, t in times.items())
        print(f"{name}: {time / len(pairs) * 1e3:.2f} ms a route; {ratios}")


def scipy_cost(matrix, pairs):
    return sum(csgraph.dijkstra(matrix, indices=a)[b] for a, b in pairs)


def networkx_on(case, pairs):
    """Give NetworkX the same straight lines, where there are coordinates."""
    import networkx as nx

    graph, h = nx.DiGraph(), None
    arcs = case.tails, case.heads, case.costs
    graph.add_weighted_edges_from(zip(*(a.tolist() for a in arcs), strict=True))
    if case.graph.coordinates is not None:
        points = in_space(case.graph.coordinates, case.graph.geographic)
        places = (points * least_rate(points, *arcs)).tolist()

        def h(a, b):
            return math.dist(places[a], places[b])

    return lambda: sum(nx.astar_path_length(graph, a, b, h) for a, b in pairs)


@needs_data
def prepared(options):
    """Preparing, and routes with their paths, beside ch-router."""
    import ch_router

    load_kernels()
    for name in CITIES:
        case = Map.city(options, name)
        numbers, pairs = case.sample(2000, 2)
        arcs = (a.astype("u4") for a in (case.tails, case.heads, case.costs))
        theirs, building = timed(ch_router.ContractionHierarchy.build, case.size, *arcs)
        _, preparing = timed(case.graph.prepare)
        runners = {
            "ours": partial(total_cost, case.graph, pairs),
            "listed": partial(listed_cost, case.graph, pairs),
            "peer": partial(ch_router_cost, ch_router.CHQuery(theirs), numbers),
        }
        ours, listed, peer = (t / len(pairs) * 1e6 for t in race(runners, 7).values())
        print(
            f"{name}: prepared in {preparing:.2f} s against {building:.2f}; {ours:.1f} "
            f"us a route against {peer:.1f}, {peer / ours:.1f}x; {listed:.1f} us with "
            "the path made a list"
        )


def ch_router_cost(query, pairs):
    total = 0
    for start, goal in pairs:
        query.reset().add_source(start).add_target(goal).run().get_node_path()
        total += query.get_distance()
    return total


@needs_data
def matrix_and_updates(options):
    """On Moscow: a 1000 x 1000 matrix and closing a road, beside routingkit-cch."""
    import routingkit_cch as cch

    case = Map.city(options, "moscow")
    graph, tails, heads = case.graph, case.tails.tolist(), case.heads.tolist()
    graph.prepare()
    places = graph.coordinates.T.tolist()
    order = cch.compute_order_inertial(case.size, tails, heads, *places)
    topology = cch.CCH(order, tails, heads, False)
    metric = cch.CCHMetric(topology, case.costs.tolist())
    (rows, columns), ids = case.sample(2, 1000)

    def peer_matrix():
        query = cch.CCHOneToMany(metric, columns)
        return sum(sum(query.distances_from(row)) for row in rows)

    runners = {"ours": lambda: graph.cost_matrix(*ids).sum(), "peer": peer_matrix}
    ours, peer = race(runners, rounds=3).values()
    print(f"matrix: {ours:.3f} s against {peer:.2f}, {peer / ours:.1f}x")

    updater, times = cch.CCHMetricPartialUpdater(topology), []
    numbered = {arc: i for i, arc in enumerate(zip(tails, heads, strict=True))}
    for pair in case.sample(200, 2)[1]:
        path = graph.route(*pair).path
        road = path[len(path) // 2 - 1 : len(path) // 2 + 1]
        arc = numbered[tuple(map(graph.nodes.number, road))]
        undo, closing = timed(graph.update, [(*road, math.inf)])
        _, detour = timed(graph.route, *pair)
        _, peer = timed(updater.apply, metric, {arc: 2**31 - 1})
        updater.apply(metric, {arc: int(case.costs[arc])})
        graph.update([(*road, 0)])
        _, bargain = timed(graph.route, *pair)
        graph.update(undo)
        times.append((closing, peer, detour, bargain))
    closing, peer, detour, bargain = np.median(times, axis=0) * 1e6
    print(
        f"closing a road: {closing:.0f} us against {peer:.0f}; then a route around it "
        f"takes {detour:.0f} us, and one with that road made free {bargain:.0f} us"
    )


def country(side):
    """Return a jittered lattice with gaps, in which every 8th road is faster."""
    rng, nodes = np.random.default_rng(0), np.arange(side * side).reshape(side, side)
    points = np.column_stack(np.divmod(nodes.ravel(), side)) * 100.0
    points += rng.uniform(-30, 30, points.shape)
    tails = np.concatenate([nodes[:, :-1].ravel(), nodes.T[:, :-1].ravel()])
    heads = np.concatenate([nodes[:, 1:].ravel(), nodes.T[:, 1:].ravel()])
    lines = np.tile(np.repeat(np.arange(side), side - 1), 2)
    speeds = 1 + sum(lines % spacing == 0 for spacing in (8, 64, 512))
    kept = (speeds > 1) | (rng.random(len(tails)) < 0.6)
    costs = np.linalg.norm(points[tails] - points[heads], axis=1) * 10 // speeds
    arcs = tails[kept], heads[kept], costs[kept].astype(int)
    return EdgeList(range(side * side), *arcs, False, points)


def measure_country(side):
    load_kernels()
    graph, building = timed(es.Graph, country(side))
    pairs = np.random.default_rng(0).integers(side * side, size=(1000, 2)).tolist()
    expected = total_cost(graph, pairs[:1])
    _, preparing = timed(graph.prepare)
    assert total_cost(graph, pairs[:1]) == expected
    _, routing = timed(total_cost, graph, pairs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    with tempfile.TemporaryDirectory() as folder:
        graph.save(Path(folder, "map"))
        _, opening = timed(es.Graph.read, Path(folder, "map"))
    print(json.dumps([building, preparing, routing, peak, opening]))


def growth(options):
    """Generated road maps of up to 4 million nodes, each in a process of its own."""
    for side in 500, 1000, 2000:
        code = f"import benchmarks.graphs as g; g.measure_country({side})"
        building, preparing, routing, peak, opening = json.loads(python(["-c", code]))
        print(
            f"{side**2:,} nodes: built in {building:.2f} s, prepared in "
            f"{preparing:.1f} s, {routing * 1e3:.0f} us a route, {peak / 1e6:,.0f} MB "
            f"at most; saved, it opens in {opening:.2f} s"
        )


PARTS = [exact, unprepared, prepared, matrix_and_updates, growth]
