"""The containers against Python's own, on random operations."""

import heapq
import random

import numpy as np
import pytest

from estrella.algorithms.containers import calendar, frontier
from estrella.algorithms.containers.heap import Heap, Unplaced
from estrella.algorithms.containers.index import Index, Rehash
from estrella.algorithms.containers.skew import END, SkewHeaps
from estrella.algorithms.containers.vector import Vector


def vector(layout):
    return Vector(np.zeros(4000, layout))


def test_index_is_a_dict():
    generator, expected = random.Random(1), {}
    index = Index(np.zeros(64, np.int64), [((n, -n),) for n in range(60)])
    for turn in range(4000):
        number = generator.randrange(60)
        state = number, -number
        assert index.get(state, -1) == expected.get(state, -1)
        if state in expected and generator.random() < 0.3:
            del index[state], expected[state]
        else:
            index[state] = expected[state] = number
        if turn == 3000:
            move = Rehash(index.slots, np.zeros(104, np.int64))
            move.run(0, 64)
            index.slots = move.new


def test_heap_keeps_the_least_entry_on_top():
    generator, heap, expected = random.Random(2), Heap([], []), {}
    for _ in range(4000):
        node = generator.randrange(50)
        if generator.random() < 0.3:
            heap.remove(node)
            expected.pop(node, None)
        else:
            expected[node] = generator.randrange(20), node
            heap.put(expected[node])
        assert (heap.top() if heap else None) == min(expected.values(), default=None)


def test_skew_heaps_sort_and_reuse_their_cells():
    generator, heaps, head = random.Random(3), SkewHeaps([]), END
    for _ in range(20):
        items = generator.choices(range(9), k=30)
        for item in items:
            head = heaps.insert(head, item)
        for item in sorted(items):
            assert heaps.first(head) == item
            head = heaps.rest(head)
        assert (head, len(heaps.cells)) == (END, 30)


def array_frontier():
    tails = np.full(1 << frontier.TAIL_BITS, -1, "i8,i8,i4")
    cells = Vector(np.zeros(300, [("entry", "i8,i8,i4"), ("next", "i4")]))
    days = np.full(calendar.DAYS, calendar.NO_CELL)
    heads = calendar.Calendar(Heap(vector("i8,i8,i4"), Unplaced()), cells, days)
    return frontier.ArrayFrontier(heads, vector("i4"), tails, vector("i4"))


@pytest.mark.parametrize("make", [frontier.Contours, array_frontier])
@pytest.mark.parametrize("keys", [3, 50])
def test_frontiers_keep_the_order_of_heapq(make, keys, monkeypatch):
    monkeypatch.setattr(frontier, "_LONGEST_SORT", 20)
    monkeypatch.setattr(calendar, "_REVIEW_POPS", 100)
    monkeypatch.setattr(calendar, "DAYS", 256)
    generator, queue, expected = random.Random(4), make(), []
    for node in range(4000):
        entry = generator.randrange(keys) + node // 99, -generator.randrange(keys), node
        queue.push(entry)
        heapq.heappush(expected, entry)
        while expected and generator.random() < 0.45:
            entry = queue.pop()
            assert entry == expected[0]
            if generator.random() < 0.2:
                queue.push(entry)
            else:
                heapq.heappop(expected)
