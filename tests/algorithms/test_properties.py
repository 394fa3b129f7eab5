"""Every algorithm, on both engines, against Bellman-Ford on random graphs."""

import math
import random
from functools import partial

import pytest

import estrella as es
from tests.oracles import (
    FLOATS,
    INTEGERS,
    Case,
    Family,
    bellman_ford,
    counts,
)

EXACT = [es.solve, es.astar, es.uniform_cost, es.idastar, es.smastar]
INEXACT = [es.greedy, partial(es.astar, weight=2.5)]


@pytest.fixture(params=[INTEGERS, FLOATS], ids=["int", "float"])
def family(request):
    return request.param


@pytest.mark.parametrize("search", EXACT)
def test_exact_algorithms_find_the_optimum(search, family, compile):
    for case in family.cases:
        result, best = search(family.problem(case, compile=compile)), case.best()
        assert result.stats.compiled == compile
        assert result.cost == pytest.approx(best) == result.lower_bound
        assert result.status == ("solved" if best < math.inf else "no_solution")
        assert result.optimal == bool(result)
        if result:
            case.check_path(result)


@pytest.mark.parametrize(
    ("search", "factor"), [(INEXACT[0], math.inf), (INEXACT[1], 2.5)]
)
def test_inexact_algorithms_keep_their_promises(search, factor, family, compile):
    for case in family.cases:
        result, best = search(family.problem(case, compile=compile)), case.best()
        assert not result.optimal
        assert bool(result) == (best < math.inf)
        assert result.lower_bound <= best + 1e-12
        if result:
            case.check_path(result)
            assert factor == math.inf or result.cost <= factor * best + 1e-12


@pytest.mark.parametrize("search", [*EXACT, *INEXACT, partial(es.smastar, max_nodes=4)])
def test_the_engines_agree_on_paths_and_counts(search, family):
    for case in family.cases:
        plain, compiled = (
            search(family.problem(case, compile=c)) for c in (False, True)
        )
        assert counts(plain) == counts(compiled)


@pytest.mark.parametrize("search", EXACT + INEXACT)
def test_max_cost_admits_exactly_the_optimum(search, family, compile):
    for case in family.cases:
        problem, best = family.problem(case, compile=compile), case.best()
        if best < math.inf:
            assert search(problem, max_cost=best).cost == best
        if 0 < best < math.inf:
            refused = search(problem, max_cost=math.nextafter(best, 0))
            assert refused.status == "no_solution"
            assert refused.lower_bound == pytest.approx(best)


@pytest.mark.parametrize("name", ["astar", "greedy", "idastar", "smastar"])
def test_a_search_in_pieces_equals_one_in_one_go(name, family, compile):
    for case in family.cases[:100]:
        problem, expanded = family.problem(case, compile=compile), 0
        search = es.Search(problem, name)
        while (result := search.run(max_expansions=1)).status == "stopped":
            expanded += 1
            assert result.stats.expanded == expanded
            assert result.lower_bound <= case.best() + 1e-12
        assert counts(result)[:2] == counts(es.Search(problem, name).run())[:2]


def test_distances(family, compile):
    for case in family.cases:
        problem = family.problem(case, compile=compile)
        costs = bellman_ford(case.edges, case.starts)
        expected = {(case.number, node): cost for node, cost in costs.items()}
        assert es.distances(problem) == pytest.approx(expected)
        near = {state: cost for state, cost in expected.items() if cost <= 2}
        assert es.distances(problem, max_cost=2) == near


def check_contract(family, case, max_nodes, compile):
    result = es.smastar(family.problem(case, compile=compile), max_nodes=max_nodes)
    best = case.best()
    assert result.cost == pytest.approx(case.best(rounds=max_nodes - 1))
    assert result.stats.peak_nodes <= max_nodes
    assert len(result.path) <= max_nodes
    assert result.lower_bound <= best + 1e-12
    assert not result.optimal or result.cost == pytest.approx(best)
    assert result.status != "no_solution" or best == math.inf
    if result:
        case.check_path(result)


@pytest.mark.parametrize("max_nodes", [1, 2, 3, 4, 5, 7, 10])
def test_smastar_finds_the_cheapest_path_that_fits(max_nodes, family, compile):
    for case in family.cases:
        check_contract(family, case, max_nodes, compile)


def layered_case(number):
    """Layers with many exactly equal paths, which SMA* merges and then forgets."""
    generator = random.Random(number)
    depth, width = generator.randint(4, 8), generator.randint(2, 4)
    edges = [
        (node, (node // width + skip) * width + generator.randrange(width), cost)
        for node in range(depth * width)
        for skip, cost in generator.choices([(1, 1)] * 8 + [(1, 0), (2, 3)], k=3)
    ]
    nodes, goals = range((depth + 2) * width), [depth * width]
    left = bellman_ford([(b, a, cost) for a, b, cost in edges], goals)
    estimates = [generator.choice([0, left.get(node, 2)]) for node in nodes]
    return Case(number, edges, [0], goals, estimates)


def test_smastar_loses_no_path_among_equal_ones():
    family = Family([layered_case(number) for number in range(200)])
    for case in family.cases:
        for max_nodes in range(4, 20):
            check_contract(family, case, max_nodes, compile=True)


@pytest.mark.parametrize("weight", [1, 1.2])
@pytest.mark.parametrize("unit", [1, 0.37])
def test_the_engines_agree_on_a_search_that_outgrows_its_containers(weight, unit):
    def successors(cell):
        x, y = cell
        for a, b in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            yield (a, b), (1 + (a * a * 31 + b * b * b + a * b) % 1009) * unit

    def problem(compile):
        return es.Problem(
            (0, 0),
            successors,
            goal=(90, 70),
            heuristic=lambda cell: abs(90 - cell[0]) * unit,
            compile=compile,
        )

    plain = es.astar(problem(False), weight)
    assert plain.stats.expanded > 30_000
    assert counts(plain) == counts(es.astar(problem(True), weight))
