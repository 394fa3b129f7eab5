import copy
import dataclasses
import json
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


def _added_in_place(path):
    before = after = [9]
    after += path
    return before


USES = [
    json.dumps,
    lambda path: json.dumps(path, indent=1),
    lambda path: isinstance(path, list),
    lambda path: [3, 2, 1, 0] == path,  # noqa: SIM300
    lambda path: [3, 2] < path,  # noqa: SIM300
    lambda path: [9] + path,  # noqa: RUF005
    lambda path: (2 in path, path.count(1)),
    lambda path: list(reversed(path)),
    _added_in_place,
    copy.deepcopy,
    tuple,
    sorted,
    bytes,
    str,
]


@pytest.mark.parametrize("use", USES)
def test_its_first_use_sees_the_places(path, use):
    assert use(path) == use([3, 2, 1, 0])


def test_unread_paths_meet_each_other_and_asdict():
    graph = es.Graph.from_edges(LINE)
    assert graph.route(0, 1).path != graph.route(0, 2).path
    assert graph.route(0, 1).path + graph.route(1, 2).path == [0, 1, 1, 2]
    assert dataclasses.asdict(graph.route(0, 1))["path"] == [0, 1]
