import pickle

import numpy as np
import pytest

import estrella as es

LINE = [(0, 1, 1), (1, 2, 1), (2, 3, 1)]


@pytest.fixture(params=[False, True], ids=["interpreted", "prepared"])
def path(request):
    graph = es.Graph.from_edges(LINE)
    if request.param:
        graph.prepare()
    return graph.route(3, 0).path


def test_it_reads_as_a_list(path):
    assert path == [3, 2, 1, 0] != path[::-1]
    assert (len(path), path[-1], path[1:3], path.index(1)) == (4, 0, [2, 1], 2)
    assert [9] + path + [8] == [9, 3, 2, 1, 0, 8]  # noqa: RUF005
    assert {type(node) for node in path} == {int}
    assert repr(path) == "[3, 2, 1, 0]"
    assert pickle.loads(pickle.dumps(path)) == [3, 2, 1, 0]


def test_its_array_is_not_copied(path):
    assert np.shares_memory(np.asarray(path), np.asarray(path))
    assert not np.shares_memory(np.array(path), np.asarray(path))


def test_its_array_follows_changes(path):
    assert np.asarray(path).tolist() == [3, 2, 1, 0]
    assert path.pop(0) == 3
    path.reverse()
    path.append(7)
    assert np.asarray(path).tolist() == path == [0, 1, 2, 7]


def test_it_is_ordered_repeated_and_sorted_as_a_list_is(path):
    nodes = list(path)
    assert nodes[:-1] < path <= nodes
    assert 2 * path == nodes * 2
    path.sort(reverse=True)
    assert path == sorted(nodes, reverse=True)
