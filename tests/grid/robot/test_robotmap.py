import itertools
import math

import networkx as nx
import numpy as np
import pytest

import estrella as es

ORIGIN = -3.0, 1.5, 0.7


def centre(cell):
    z = complex(cell[1] + 0.5, cell[0] + 0.5) * 0.1 * np.exp(1j * ORIGIN[2])
    return ORIGIN[0] + z.real, ORIGIN[1] + z.imag


def inflated(rates, radius, margin):
    """Measure from every cell to every obstacle."""
    cells, clearance = np.indices(rates.shape), np.full(rates.shape, math.inf)
    for row, column in np.argwhere(rates == math.inf):
        apart = np.hypot(cells[0] - row, cells[1] - column) / 10
        clearance = np.minimum(clearance, apart)
    factor = np.interp(clearance, [radius, radius + margin], [3, 1]) if margin else 1
    return np.where(clearance <= radius + 1e-9, math.inf, rates * factor / 10)


def graph_of(costs):
    graph = nx.DiGraph()
    graph.add_nodes_from(map(tuple, np.argwhere(costs < math.inf).tolist()))
    for a, (down, right) in itertools.product(list(graph), np.ndindex(3, 3)):
        b = a[0] + down - 1, a[1] + right - 1
        if all(cell in graph for cell in (b, (a[0], b[1]), (b[0], a[1]))):
            graph.add_edge(a, b, weight=math.dist(a, b) * costs[b])
    return graph


def scattered(shape, **settings):
    random = np.random.default_rng(5)
    data = random.choice(
        [0, 40, 70, 100, -1], shape, p=[0.94, 0.04, 0.005, 0.01, 0.005]
    )
    rates = np.where((data > 65) | (data < 0), math.inf, 1)
    return es.RobotMap(data, 0.1, ORIGIN, **settings), rates, random


@pytest.mark.parametrize("margin", [0, 0.25])
@pytest.mark.parametrize("prepared", [False, True])
def test_routes_agree_with_dijkstra(margin, prepared, tmp_path):
    floor, rates, random = scattered((24, 31), radius=0.2, margin=margin)
    if prepared:
        floor.prepare()
    floor.update([(centre((9, 9)), math.inf)])
    rates[9, 9] = math.inf
    floor.save(tmp_path / "floor")
    floor = es.RobotMap.read(tmp_path / "floor")
    assert floor.prepared == prepared
    graph = graph_of(inflated(rates, 0.2, margin))
    start = min(max(nx.strongly_connected_components(graph), key=len))
    expected = np.full(rates.shape, math.inf)
    for cell, cost in nx.single_source_dijkstra_path_length(graph, start).items():
        expected[cell] = cost
    goals = list(map(tuple, random.integers(rates.shape, size=(30, 2))))
    a, points = centre(start), list(map(centre, goals))
    wanted = pytest.approx([expected[goal] for goal in goals])
    results = floor.route_many([a] * 30, points)
    assert [result.cost for result in results] == wanted
    assert floor.cost_matrix([a], points)[0].tolist() == wanted
    assert [es.astar(floor.problem(a, b)).cost for b in points] == wanted
    assert [es.solve(floor.problem(a, b)).cost for b in points] == wanted
    assert floor.distances(a) == pytest.approx(expected)
    assert floor.route(a, goals=points).cost == pytest.approx(min(wanted.expected))
    for result in filter(None, results):
        cells = list(map(floor.cell, result.path))
        assert np.allclose(result.path, list(map(centre, cells)))
        assert nx.path_weight(graph, cells, "weight") == pytest.approx(result.cost)


@pytest.mark.parametrize(("radius", "margin"), [(0, 0), (0.3, 0), (0.15, 0.4)])
def test_updates_inflate_again_and_undo_exactly(radius, margin):
    floor, rates, random = scattered((30, 150), radius=radius, margin=margin)
    history = []
    for size in 0, 1, 1, 3, 40, 200:
        cells = random.integers(rates.shape, size=(size, 2)).tolist() * 2
        cells += random.permutation(np.argwhere(rates == math.inf))[:size].tolist()
        changes = [(c, random.choice([1, 1, 2.5, math.inf])) for c in cells]
        before = floor.grid.costs.copy()
        history.append((before, floor.update([(centre(c), r) for c, r in changes])))
        for cell, rate in changes:
            rates[tuple(cell)] = rate
        assert np.allclose(floor.grid.costs, inflated(rates, radius, margin))
    for before, undo in reversed(history):
        floor.update(undo)
        assert (floor.grid.costs == before).all()


def test_a_bad_update_changes_nothing():
    floor = es.RobotMap([[0, 0]], 1)
    for bad in ((1, 0), 0), ((1, 0), math.nan), ((9, 0), 1), (1, 0, 1):
        with pytest.raises(es.InputError):
            floor.update([((0, 0), math.inf), bad])
    assert not floor.obstacles.any()


def test_rounding_does_not_shrink_the_radius():
    for resolution in 0.05, np.float32(0.05):
        floor = es.RobotMap([[100, 0, 0, 0, 0]], resolution, radius=0.15)
        assert np.isinf(floor.grid.costs).tolist() == [[1, 1, 1, 1, 0]]


def test_unknown_cells_are_closed_unless_allowed():
    for data in [[0, -1, 0]], np.array([[0, 255, 0]], "u1"):
        assert not es.RobotMap(data, 1).route((0, 0), (2, 0))
        assert es.RobotMap(data, 1, allow_unknown=True).route((0, 0), (2, 0)).cost == 2


def test_blocked_ends_are_explained():
    floor = es.RobotMap([[-1, 100, 0, 0, 0]], 1, radius=1)
    for x, cause in enumerate(["unknown", "occupied", "inflated zone.*snap=True"]):
        with pytest.raises(es.InputError, match=cause):
            floor.route((x, 0), (4, 0))
        for search in es.solve, es.astar:
            assert cause[:8] in search(floor.problem((4, 0), (x, 0))).reason
        assert cause[:8] in floor.route((4, 0), (x, 0)).reason
    assert floor.route((4, 0), (0, 0), nearest=True).path[-1] == (3.5, 0.5)


def test_snapping_never_passes_through_a_wall():
    floor = es.RobotMap([[0] * 6 + [100, 0, 0, 100]], 1, radius=2)
    assert floor.route((5, 0), (0, 0), snap=True).path[0] == (3.5, 0.5)
    with pytest.raises(es.InputError, match="no free cell is near enough"):
        floor.route((7, 0), (0, 0), snap=True)


def test_avoided_points_are_inflated_for_one_call():
    floor = es.RobotMap(np.zeros((9, 9)), 1, radius=2)
    detour = floor.route((0, 4), (8, 4), avoid=[(4, 4)])
    assert floor.route((0, 4), (8, 4)).cost == 8
    floor.update([((4, 4), math.inf)])
    assert detour.cost == pytest.approx(floor.route((0, 4), (8, 4)).cost)


def test_limits_heuristics_and_lines_are_in_metres():
    floor, a, b = es.RobotMap(np.zeros((4, 5)), 0.25), (0, 0), (1.1, 0.8)
    cost = (1 + 3 * math.sqrt(2)) / 4
    assert floor.route(a, b, max_cost=1.32).cost == pytest.approx(cost)
    assert "1.3" in floor.route(a, b, max_cost=1.3).reason
    result = floor.route(a, b, heuristic=lambda p: math.dist(p, (1.125, 0.875)))
    assert (result.cost, result.assumes_admissible) == (pytest.approx(cost), True)
    result = floor.route(a, b, any_angle=True)
    assert result.path == [(0.125, 0.125), (1.125, 0.875)]
    assert (result.cost, result.optimal) == (1.25, False)


def test_a_search_cannot_be_resumed_after_an_update():
    floor = es.RobotMap(np.zeros((9, 9)), 1)
    search = es.Search(floor.problem((0, 0), (8, 8)), "astar")
    search.run(max_expansions=1)
    floor.update([((4, 4), math.inf)])
    with pytest.raises(es.InputError):
        search.run()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: es.RobotMap([0, 0], 1), "height, width"),
        (lambda: es.RobotMap([[0, 101]], 1), r"\(0, 1\) holds 101"),
        (lambda: es.RobotMap([[0.9, math.nan]], 1), "holds 0.9"),
        (lambda: es.RobotMap([[0, 1]], 1), "occupied=1"),
        (lambda: es.RobotMap([[0]], 1, radius=-1), "radius must be"),
        (lambda: es.RobotMap([[0]], 1, raduis=1), "did you mean 'radius'"),
        (lambda: es.RobotMap([[0]], 1).route((0, 0), (-0.01, 0)), "off the map"),
        (lambda: es.RobotMap([[0]], 1).route((math.nan, 0), (0, 0)), "in metres"),
        (lambda: es.RobotMap([[0]], 1).route_many([(0, 0)], []), "pairs 1 start"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(es.InputError, match=message):
        call()


def test_the_compiled_engine_gives_points():
    problem = es.RobotMap(np.zeros((3, 3)), 0.5).problem((0, 0), (1.2, 1.2))
    problem.compiles_as, problem.compile = None, True
    result = es.astar(problem)
    assert result.stats.compiled
    assert result.path == [(0.25, 0.25), (0.75, 0.75), (1.25, 1.25)]


def test_an_end_near_an_avoided_point_is_explained_in_metres():
    floor = es.RobotMap(np.zeros((9, 9)), 1, radius=1)
    posing = {"start": (0, 4), "goal": (8, 4), "avoid": [(7, 4)]}
    for result in floor.route(**posing), es.astar(floor.problem(**posing)):
        assert result.reason == "The goal is within the radius of a point in avoid=."
    with pytest.raises(es.InputError, match="start is within the radius"):
        floor.problem((0, 4), (8, 4), avoid=[(1, 4)])


@pytest.mark.parametrize("cell", [(0, -1), (2, 0), (0.5, 1), 3])
def test_only_the_cells_of_the_map_have_centres(cell):
    with pytest.raises(es.InputError, match="within the shape"):
        es.RobotMap(np.zeros((2, 3)), 1).centre(cell)


def test_true_is_not_taken_for_plain_floor():
    with pytest.raises(es.InputError, match="not True"):
        es.RobotMap([[0, 100]], 1).update([((1.5, 0.5), True)])
    with pytest.raises(es.InputError, match=r"100 \* mask"):
        es.RobotMap([[False, True]], 1)
