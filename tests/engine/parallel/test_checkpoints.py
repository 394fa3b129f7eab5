"""A search that is started again repeats only what it had not finished."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import pytest

import estrella as es
from tests.algorithms.test_growth import tree as uneven_tree
from tests.engine.parallel.problems import KORF_2, korf, outcome, tree, words
from tests.oracles import Family, random_case


@pytest.fixture
def file(tmp_path):
    return tmp_path / "search.json"


def in_pieces(search, problem, expansions, **options):
    """Start afresh until it ends, with ever other workers; count the expansions."""
    total = 0
    for run in range(10_000):
        limits = {"max_expansions": expansions, "workers": 1 + run % 3}
        result = search(problem, **limits, **options)
        total += result.stats.expanded
        if result.optimal or result.status == "no_solution":
            return result, total
    raise AssertionError("It makes no progress.")


@pytest.mark.parametrize("doubling", [False, True])
def test_random_graphs(doubling, crumbs, tmp_path):
    family = Family([random_case(n, 14, [0.0, 0.1, 0.7, math.pi]) for n in range(40)])
    for case in family.cases:
        options = {"checkpoint": tmp_path / str(case.number), "doubling": doubling}
        result, _ = in_pieces(es.idastar, family.problem(case), 7, **options)
        assert result.cost == pytest.approx(case.best())


def test_nothing_is_repeated(compile, file):
    problem = tree(0, compile=compile)
    result, total = in_pieces(es.idastar, problem, 150, checkpoint=file, max_cost=9)
    alone = es.idastar(problem, max_cost=9)
    assert (outcome(result), total) == (outcome(alone), alone.stats.expanded)


def test_thresholds_go_on_doubling(file):
    problem, options = uneven_tree(1e-4), {"doubling": True, "max_cost": 3}
    result, total = in_pieces(es.idastar, problem, 100, checkpoint=file, **options)
    alone = es.idastar(problem, **options)
    assert (outcome(result), total) == (outcome(alone), alone.stats.expanded)


def test_exact_costs_and_a_finished_search(file):
    third = Fraction(1, 3)
    problem = es.Problem(1, lambda n: [(2 * n, third), (2 * n + 1, 1)], goal=100)
    result, _ = in_pieces(es.idastar, problem, 40, checkpoint=file)
    assert outcome(result) == outcome(es.idastar(problem))
    again = es.idastar(problem, checkpoint=file)
    assert (again.path, again.optimal, again.stats.expanded) == (result.path, True, 0)


def test_solve_does_not_begin_with_astar_again(file):
    options = {"memory_limit": "100kB", "checkpoint": file}
    result, total = in_pieces(es.solve, tree(1 << 13), 3000, **options)
    assert (result.cost, result.stats.algorithm) == (13, "idastar")
    assert total < 2 << 14
    assert es.solve(tree(1 << 13), **options).stats.expanded == 0


def test_other_tables_keep_only_the_lower_bound(file):
    puzzle = korf(KORF_2, heuristic="patterns")
    first = es.solve(puzzle, table_limit="1MB", checkpoint=file, max_expansions=5_000)
    assert not first
    result = es.solve(puzzle, table_limit="100kB", checkpoint=file)
    assert (result.cost, result.optimal) == (55, True)
    assert result.stats.thresholds[0] == first.lower_bound


def test_killed_and_started_again_with_other_hashes(file):
    script = (
        "import sys, estrella as es;"
        "from estrella.engine.parallel import journal;"
        "from tests.engine.parallel.problems import words;"
        "journal.SAVE_SECONDS = 0.05;"
        "es.idastar(words('x'), checkpoint=sys.argv[1], workers=2)"
    )
    options = {
        "env": os.environ | {"PYTHONHASHSEED": "7"},
        "cwd": Path(__file__).parents[3],
    }
    with subprocess.Popen([sys.executable, "-c", script, file], **options) as child:
        while child.poll() is None and lower_bound(file) < 9:
            time.sleep(0.01)
        child.kill()
    depth = lower_bound(file)
    result = es.idastar(words("x"), checkpoint=file, max_expansions=3 ** (depth + 1))
    assert result.stats.thresholds[: depth + 1] == list(range(depth + 1))
    assert result.lower_bound > depth >= 9


def lower_bound(file):
    lines = file.read_text().splitlines() if file.exists() else []
    return json.loads(lines[1])["lower_bound"] if lines[1:] else 0


def test_a_file_of_format_1(file):
    """An earlier release saved it after 100 expansions. Never make it again."""
    shutil.copy(Path(__file__).parents[2] / "saved/idastar-1.checkpoint", file)
    children = {n: [2 * n, 2 * n + 1] for n in range(128)}
    problem = es.Problem(1, neighbors=children.get, goal=127)
    result, whole = es.idastar(problem, checkpoint=file), es.idastar(problem)
    assert (result.path, outcome(result)) == (whole.path, outcome(whole))
    assert result.stats.expanded == whole.stats.expanded - 100


def test_ctrl_c_saves(file):
    def interrupt(stats):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        es.idastar(tree(0), checkpoint=file, progress=interrupt)
    assert es.idastar(tree(0), checkpoint=file, max_expansions=0).lower_bound > 3


def test_what_is_refused(file):
    es.idastar(tree(500), checkpoint=file, max_expansions=100)
    saved = file.read_text()
    with pytest.raises(es.InputError, match="another problem"):
        es.solve(tree(501), checkpoint=file)
    with pytest.raises(es.InputError, match="traced"):
        es.idastar(tree(500), checkpoint=file, trace=True)
    with pytest.raises(es.InputError, match="quick"):
        es.solve(tree(500), checkpoint=file, optimal=False)
    assert file.read_text() == saved
    damaged = saved.replace('"lower_bound": ', '"lower_bound": 1')
    for text, message in (damaged, "damaged"), ("My thesis", "not a checkpoint"):
        file.write_text(text)
        with pytest.raises(es.InputError, match=message):
            es.idastar(tree(500), checkpoint=file)
        assert file.read_text() == text
