"""Every way to search a network, against SciPy's Dijkstra."""

import itertools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import csgraph, csr_array

import estrella as es
from estrella.graph import contracting, index, workspace
from estrella.graph.network import Network
from estrella.graph.problem import NetworkProblem

PRICES = {
    "integers": lambda rng, n: rng.integers(1, 100, n),
    "ties and zeros": lambda rng, n: rng.integers(0, 3, n),
    "tenths": lambda rng, n: rng.integers(0, 5, n) / 10,
    "magnitudes": lambda rng, n: (
        rng.integers(1, 4, n) * 10.0 ** rng.choice([-15, 0], n)
    ),
}


class Trial:
    """A random network with loops and parallel arcs, and the truth about it."""

    def __init__(self, seed, prices, size=None):
        self.rng = rng = np.random.default_rng(seed)
        density = 3 if size else rng.uniform(0.8, 3)
        self.size = size = size or int(rng.integers(1, 120))
        tails = rng.integers(size, size=int(size * density))
        heads = (tails + rng.choice([-11, -2, -1, 0, 1, 2, 10], len(tails))) % size
        self.prices = PRICES[prices]
        costs = self.prices(rng, len(tails))
        if seed % 3:
            tails, heads, costs = np.r_[tails, heads], np.r_[heads, tails], [*costs] * 2
        points = rng.integers(9, size=(size, 2)) * 1e3 if seed % 2 else None
        self.network = Network(size, tails, heads, np.array(costs), points)
        self.network.compiled = True
        self.tails, self.heads, self.costs = tails, heads, np.array(costs, float)
        self.solve()

    def solve(self):
        self.steps = np.full((self.size, self.size), np.inf)
        np.minimum.at(self.steps, (self.tails, self.heads), self.costs)
        arcs = np.nonzero(self.steps < np.inf)
        self.truth = csgraph.dijkstra(
            csr_array((self.steps[arcs], arcs), self.steps.shape)
        )

    def update(self, arcs, costs):
        old = self.network.update(arcs, costs)
        assert old.tolist() == self.costs[arcs].tolist()
        self.costs[arcs] = costs
        self.solve()
        return old

    def ends(self):
        count = self.rng.choice([0, 1, 1, 1, 1, 2, 6])
        nodes = self.rng.integers(self.size, size=count).tolist()
        return list(zip(nodes, self.prices(self.rng, count).tolist(), strict=True))

    def best(self, sources, targets):
        pairs = itertools.product(sources, targets)
        return min(
            (g + self.truth[a, b] + h for (a, g), (b, h) in pairs), default=np.inf
        )

    def check_route(self, sources, targets):
        result = self.network.route(sources, targets)
        assert result.cost == close_to(self.best(sources, targets))
        if result:
            path = np.asarray(result.path)
            first = min(cost for node, cost in sources if node == path[0])
            last = min(cost for node, cost in targets if node == path[-1])
            walked = first + self.steps[path[:-1], path[1:]].sum() + last
            assert walked == close_to(result.cost)
            assert len(result.actions) == len(path) - 1
            assert len(set(path)) == len(path) or 0 < self.costs.min() < 1e-9

    def check(self):
        for _ in range(25):
            self.check_route(self.ends(), self.ends())
        rows, columns = (
            [self.ends() for _ in range(self.rng.integers(4))] for _ in "rc"
        )
        expected = [self.best(row, column) for row in rows for column in columns]
        matrix = self.network.matrix(rows, columns)
        assert matrix.shape == (len(rows), len(columns))
        assert matrix.ravel() == close_to(expected)
        node = int(self.rng.integers(self.size))
        assert self.network.distances([(node, 0)]) == close_to(self.truth[node])
        assert self.network.distances([(node, 0)], True) == close_to(
            self.truth[:, node]
        )


def close_to(expected):
    return pytest.approx(expected, rel=1e-12, abs=0)


@pytest.fixture(params=["unprepared", "hierarchy", "landmarks"])
def prepare(request, monkeypatch):
    monkeypatch.setattr(workspace, "_SLICE", 5)
    monkeypatch.setattr(index, "_MOST_BARGAINS", 4)
    monkeypatch.setattr(contracting, "_CELLS_PER_NODE", 2)
    if request.param == "landmarks":
        monkeypatch.setattr(index, "contract", lambda *_: None)
        monkeypatch.setattr(index, "_LEAST_TIGHTNESS", 0)
    return (lambda _: None) if request.param == "unprepared" else Network.prepare


@pytest.mark.parametrize("prices", PRICES)
def test_answers_are_exact_before_and_after_updates(prepare, prices):
    for seed in range(18):
        trial = Trial(seed, prices)
        rng, count, undo = trial.rng, len(trial.costs), []
        trial.update(np.arange(count // 20), np.full(count // 20, np.inf))
        prepare(trial.network)
        trial.check()
        for factors in [2, np.inf], [0, 1, np.inf], [0.25, 1]:
            arcs = rng.permutation(count)[: rng.choice([1, 3, 30])]
            with np.errstate(invalid="ignore"):
                before = (
                    trial.costs[arcs] if 2 in factors else trial.prices(rng, len(arcs))
                )
                costs = np.fmin(before * rng.choice(factors, len(arcs)), np.inf)
            undo.append((arcs, trial.update(arcs, costs)))
            trial.check()
        if seed % 2:
            prepare(trial.network)
        trial.network = Network.unpack(pickle.loads(pickle.dumps(trial.network)).pack())
        trial.network.compiled = True
        for arcs, costs in reversed(undo):
            trial.update(arcs, costs)
            trial.check()


@pytest.mark.parametrize("prices", PRICES)
def test_a_deep_hierarchy(prices):
    trial = Trial(1, prices, size=1500)
    trial.network.prepare()
    assert isinstance(trial.network._index, index.Hierarchy)
    for _ in range(10):
        trial.check()


def test_paths_longer_than_any_that_is_written_out():
    nodes = np.random.default_rng(0).permutation(3000)
    ring = Network(3000, nodes, np.roll(nodes, -1), np.ones(3000, int))
    ring.prepare()
    for start in range(1, 3000, 371):
        result = ring.route([(nodes[start], 0)], [(nodes[start - 1], 0)])
        assert result.path == np.roll(nodes, -start).tolist()


@pytest.mark.parametrize("prices", ["integers", "tenths"])
def test_the_problem_is_the_same_on_both_engines(prices, monkeypatch):
    monkeypatch.setattr("estrella.engine.driver.START_UP_SECONDS", 0)
    for seed in range(30):
        trial = Trial(seed, prices)
        ends, direct = (trial.ends(), trial.ends()), [math.inf, 30][seed % 2]
        problem, results = NetworkProblem(trial.network, *ends, direct), []
        for trial.network.compiled in False, True:
            results.append(es.astar(problem))
            assert results[-1].stats.compiled == trial.network.compiled
            for result in results[-1], es.solve(problem):
                assert result.cost == close_to(min(direct, trial.best(*ends)))
                assert not result or result.path[-1] == trial.size + 1
            assert trial.network.route(*ends).cost == close_to(trial.best(*ends))
        slow, quick = results
        assert (slow.path, slow.stats.expanded) == (quick.path, quick.stats.expanded)


def test_limits(prepare):
    trial = Trial(1, "integers", size=900)
    prepare(trial.network)
    goal = int(np.nan_to_num(trial.truth[0], posinf=0).argmax())
    ends, cost = ([(0, 0)], [(goal, 0)]), trial.truth[0, goal]
    assert trial.network.route(*ends, max_cost=cost, time_limit=99).cost == cost
    for limit, status in [
        ({"max_cost": cost - 1}, "no_solution"),
        ({"max_expansions": 3}, "stopped"),
        ({"time_limit": 0}, "stopped"),
    ]:
        result = trial.network.route(*ends, **limit)
        assert (result.status, result.path) == (status, [])
        assert result.lower_bound <= cost
    near = trial.network.distances([(0, 0)], max_cost=cost // 2)
    assert (near == np.where(trial.truth[0] <= cost // 2, trial.truth[0], np.inf)).all()
    with pytest.raises(es.LimitError):
        trial.network.distances([(0, 0)], max_expansions=3)


def test_a_time_limit_stops_a_search_from_both_ends(monkeypatch):
    monkeypatch.setattr(workspace, "_SLICE", 1)
    trial = Trial(1, "integers", size=900)
    goal = int(np.nan_to_num(trial.truth[0], posinf=0).argmax())
    result = trial.network.route([(0, 0)], [(goal, 0)], time_limit=1e-9)
    assert (result.status, result.stats.algorithm) == ("stopped", "bidirectional")
    assert result.lower_bound <= trial.truth[0, goal]


def test_threads_share_a_network(prepare):
    trial = Trial(1, "integers", size=900)
    prepare(trial.network)
    trial.update(np.arange(3), np.array([0, 900, np.inf]))
    questions = [(trial.ends(), trial.ends()) for _ in range(600)]
    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(lambda q: trial.check_route(*q), questions))) == 600


def test_a_dense_graph_gets_landmarks():
    tails, heads = np.nonzero(1 - np.eye(200))
    network = Network(200, tails, heads, abs(tails - heads) ** 2)
    network.prepare()
    assert isinstance(network._index, index.LandmarkIndex)
    assert network.route([(0, 0)], [(199, 0)]).path == list(range(200))


def test_a_small_world_is_soon_given_up(monkeypatch):
    monkeypatch.setattr(contracting, "_FEWEST_ARCS", 1)
    tails, heads = np.random.default_rng(0).integers(2000, size=(2, 16_000))
    costs, reports = np.ones(len(tails), int), []
    network = Network(2000, tails, heads, costs)
    assert contracting.contract(network.arcs, reports.append) is None
    assert reports[-1] < 1500
    network.prepare()
    matrix = csr_array((costs, (tails, heads)))
    truth = csgraph.dijkstra(matrix, indices=0, unweighted=True)
    assert [network.route([(0, 0)], [(n, 0)]).cost for n in range(50)] == [*truth[:50]]


def test_an_interrupted_prepare_leaves_the_network_usable(monkeypatch):
    def interrupt(stats):
        raise KeyboardInterrupt

    monkeypatch.setattr("estrella.engine.budget._REPORT_SECONDS", 0)
    monkeypatch.setattr(contracting, "_SLICE", 10)
    trial = Trial(1, "integers", size=200)
    with pytest.raises(KeyboardInterrupt):
        trial.network.prepare(interrupt)
    assert not trial.network.prepared
    trial.check()


def test_a_search_under_way_when_a_matrix_prepares_leaves_nothing_stale():
    graph = es.Graph.from_edges([(i, i + 1, 1) for i in range(120)])
    graph.prepare()
    graph.route(0, 120)
    graph.update([(0, 1, 5)])
    with graph._network._workspace():  # Another thread's search holds it.
        graph.cost_matrix(range(101), range(101))
    assert graph.route(0, 120).cost == 124


def test_undoing_an_update_brings_back_the_index_that_a_matrix_replaced(monkeypatch):
    monkeypatch.setattr("estrella.graph.network._SWEEPS_PER_INDEX", 1)
    graph = es.Graph.from_edges([(0, 1, 1), (1, 2, 1), (0, 2, 5)])
    graph.prepare()
    undo = graph.update([(0, 1, math.inf)])
    assert graph.cost_matrix([0, 1], [1, 2]).tolist() == [[6, 5], [0, 1]]
    graph.update(undo)
    result = graph.route(0, 2)
    assert (result.cost, result.stats.algorithm) == (2, "hierarchy")
