import datetime
import math
from fractions import Fraction

import numpy as np
import pytest

import estrella as es
from estrella.graph import archive

RING = [(node, (node + 1) % 12, node + 1) for node in range(12)]


@pytest.fixture
def saved(tmp_path):
    graph = es.Graph.from_edges(RING, directed=True)
    graph.prepare()
    graph.save(tmp_path / "ring")
    return tmp_path / "ring"


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("nodes", [(5, 7, -1), "abș", (None, (1, ("x",)), 0.5)])
@pytest.mark.parametrize("cost", [2, 0.1, Fraction(1, 3), 2**70])
def test_a_graph_comes_back_the_same(tmp_path, prepared, nodes, cost):
    a, b, c = nodes
    places = {a: (0, 0), b: (0, 1), c: (1, 1)}
    edges = [(a, b, cost), (b, c, 1), (a, c, 1)]
    graph = es.Graph.from_edges(edges, coordinates=places)
    if prepared:
        graph.prepare()
    graph.update([(a, c, math.inf)])
    graph.save(tmp_path / "graph.csv")
    opened = es.Graph.read(tmp_path / "graph.csv")
    result = opened.route(c, a)
    assert (result.path, result.cost) == ([c, b, a], cost + 1)
    assert type(result.cost) is type(cost)
    assert (opened.prepared, opened.nearest((0, 3))) == (graph.prepared, (b, 2))


def test_updates_reach_the_file_only_when_it_is_saved(saved):
    graph = es.Graph.read(saved)
    graph.update([(0, 1, 50)])
    earlier = es.Graph.read(saved)
    graph.save(saved)
    costs = [g.route(0, 2).cost for g in (earlier, graph, es.Graph.read(saved))]
    assert costs == [3, 52, 52]
    assert list(saved.parent.iterdir()) == [saved]


def test_any_damage_is_refused(saved):
    content = saved.read_bytes()
    for at in [*range(20, 40), *range(40, len(content), 97), len(content) - 1]:
        flipped = content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        for damaged in content[:at], flipped:
            saved.write_bytes(damaged)
            with pytest.raises(es.InputError, match="is damaged or incomplete"):
                es.Graph.read(saved)


def test_other_files_are_refused(saved, monkeypatch):
    with pytest.raises(es.InputError, match="takes no directed="):
        es.Graph.read(saved, directed=False)
    archive.write(saved, "RoadMap", {}, {"empty": np.empty((0, 2))})
    with pytest.raises(es.InputError, match="holds a RoadMap, not a Graph"):
        es.Graph.read(saved)
    monkeypatch.setattr(archive, "VERSION", 0)
    with pytest.raises(es.InputError, match="in format 1, and this Estrella reads"):
        es.Graph.read(saved)


def test_what_cannot_be_saved(tmp_path):
    with pytest.raises(es.InputError, match="Cannot save the node datetime"):
        es.Graph.from_edges([(datetime.date.min, 1, 1)]).save(tmp_path / "dates")
    for path in tmp_path / "no folder" / "ring", tmp_path:
        with pytest.raises(es.InputError, match="Cannot write"):
            es.Graph.from_edges(RING).save(path)
    assert not list(tmp_path.iterdir())


def test_a_path_is_needed():
    with pytest.raises(es.InputError, match="path of a file, not None"):
        es.Graph.from_edges(RING).save(None)
