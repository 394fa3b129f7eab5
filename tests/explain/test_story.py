"""The steps of a search, against the textbook and against simple replays."""

import dataclasses
import itertools
import math
import random

import pytest

import estrella as es
from estrella.explain.story import Story
from estrella.explain.tree import layout
from tests.oracles import Family, random_case
from tests.textbook import ROMANIA, SMALL_TREE, named

SUCCESSORS = "generate", "repeat", "prune"


@pytest.fixture(scope="module")
def family():
    return Family([random_case(n, 14, [0, 1, 1, 2, 3, 5]) for n in range(400)])


def frames(story):
    """Yield each step, with a function that lists the nodes of a status after it."""
    nodes = [dataclasses.replace(node) for node in story.nodes]
    for step in reversed(story.steps):
        for node, field, old, new in reversed(step.changes):
            assert getattr(nodes[node], field) == new
            setattr(nodes[node], field, old)
    assert all(node.status == "absent" for node in nodes)

    def having(*statuses):
        found = [node for node in nodes if node.status in statuses]
        return sorted(found, key=lambda node: node.rank)

    for step in story.steps:
        for node, field, _, new in step.changes:
            setattr(nodes[node], field, new)
        yield step, nodes, having


def test_romania_has_the_textbooks_values():
    trace = es.astar(ROMANIA, trace=True).trace
    assert [(n.state, n.g, n.h, n.f) for n in trace.expansions] == [
        ("Arad", 0, 366, 366),
        ("Sibiu", 140, 253, 393),
        ("Rimnicu", 220, 193, 413),
        ("Pitesti", 317, 98, 415),
        ("Fagaras", 239, 178, 417),
        ("Bucharest", 418, 0, 418),
    ]


def test_romania_has_the_textbooks_thresholds():
    steps = Story(es.idastar(ROMANIA, trace=True).trace).steps
    thresholds = [step.threshold for step in steps if step.node is None]
    assert thresholds == [366, 393, 413, 415, 417, 418]
    assert steps[2].sentence.startswith("No goal is within 366")


def test_smastar_takes_the_textbooks_eight_steps():
    story = Story(es.smastar(SMALL_TREE, 3, trace=True).trace)
    memory = [
        {story.names[n.state]: (n.f, n.remembered) for n in having("open")}
        for _, _, having in frames(story)
    ]
    assert memory[:-1] == [
        {"A": (12, None)},
        {"A": (12, None), "B": (15, None)},
        {"A": (13, None), "B": (15, None), "G": (13, None)},
        {"A": (13, 15), "G": (13, None), "H": (math.inf, None)},
        {"A": (15, 15), "G": (24, None), "I": (24, None)},
        {"A": (15, None), "G": (24, 24), "B": (15, None)},
        {"A": (15, 24), "B": (15, None), "C": (math.inf, None)},
        {"A": (20, 24), "B": (20, None), "D": (20, None)},
    ]
    assert story.steps[4].sentence == (
        "Take G again, the deepest node of least f = 13: drop H (inf) to make room; "
        "add I (24); G's f becomes 24 and A's f becomes 15."
    )
    assert story.steps[-1].sentence.endswith("it is a goal, at cost 20.")
    assert [story.names[n.state] for n in story.nodes if n.solution] == ["A", "B", "D"]


def textbook_astar(case):
    """Yield the open and closed lists at the start, and after taking each node."""
    h, closed, clock = case.estimates, [], itertools.count()
    g = dict.fromkeys(case.starts, 0)
    waiting = {node: next(clock) for node in g}
    while True:
        queue = sorted(waiting, key=lambda n: (g[n] + h[n], -g[n], waiting[n]))
        yield [(n, g[n] + h[n]) for n in queue], closed.copy()
        if not queue:
            return
        node = queue[0]
        del waiting[node]
        if node in case.goals:
            yield [(n, g[n] + h[n]) for n in queue[1:]], closed
            return
        closed.append(node)
        for tail, head, cost in case.edges:
            if tail == node and g[node] + cost < g.get(head, math.inf):
                g[head], waiting[head] = g[node] + cost, next(clock)
                closed = [n for n in closed if n != head]


def test_open_and_closed_lists_are_the_textbooks(family):
    kinds = set()
    for case in family.cases:
        story = Story(es.astar(family.problem(case), trace=True).trace)
        kinds |= {event.kind for event in story.trace.events}
        names = [node for _, node in story.states]
        lists = [
            (
                [(names[n.state], n.f) for n in having("open")],
                [names[n.state] for n in having("closed")],
            )
            for _, _, having in frames(story)
        ]
        assert lists == list(textbook_astar(case))
    assert {"improve", "reopen"} <= kinds


def textbook_search(case, path, g, threshold):
    """Yield the paths that one iteration of recursive IDA* takes, in order."""
    if g + case.estimates[path[-1]] <= threshold:
        yield path
        for tail, head, cost in case.edges:
            if tail == path[-1] and head not in path:
                yield from textbook_search(case, [*path, head], g + cost, threshold)


def test_idastars_paths_are_the_textbooks(family):
    for case in family.cases:
        result = es.idastar(family.problem(case), trace=True)
        story, expected = Story(result.trace), []
        for threshold in result.stats.thresholds:
            for start in dict.fromkeys(case.starts):
                expected += textbook_search(case, [start], 0, threshold)
        goals = [i for i, path in enumerate(expected, 1) if path[-1] in case.goals]
        paths = [
            [story.states[n.state][1] for n in having("path", "goal")]
            for step, _, having in frames(story)
            if step.node is not None
        ]
        assert paths == expected[: min(goals, default=None)]


@pytest.mark.parametrize("most", [1, 2, 3, 4, 6, 100])
def test_smastars_memory_is_a_tree_and_the_node_taken_is_its_best(family, most):
    for case in family.cases:
        result = es.smastar(family.problem(case), most, trace=True)
        story, least = Story(result.trace), None
        for step, nodes, having in frames(story):
            held = having("open", "goal")
            assert len(held) <= most
            assert all(n.parent is None or nodes[n.parent] in held for n in held)
            if step.node is not None and len(set(case.starts)) == 1:
                assert step.f == least
            least = min((node.f for node in held), default=None)
        path = {story.states[node.state] for node in story.nodes if node.solution}
        assert path == set(result.path)


def test_the_solution_follows_nodes_that_smastar_gave_another_parent():
    def onward(cell):
        return [(cell[0] + 1, cell[1]), (cell[0], cell[1] + 1)]

    result = es.smastar(es.Problem((0, 0), neighbors=onward, goal=(4, 4)), trace=True)
    story = Story(result.trace)
    solution = [node for node in story.nodes if node.solution]
    assert any(node.parent != node.origin for node in solution)
    assert sorted(story.states[node.state] for node in solution) == result.path


def test_a_tidy_layout_centres_parents_and_keeps_neighbours_apart():
    generator = random.Random(1)
    for size in range(120):
        parents = [generator.choice([None, *range(n)][-9:]) for n in range(size)]
        places = layout(parents)
        for node, (x, depth) in enumerate(places):
            if below := [places[n] for n in range(size) if parents[n] == node]:
                assert below == sorted(below)
                assert (x, depth + 1) == ((below[0][0] + below[-1][0]) / 2, below[0][1])
        ordered = sorted((depth, x) for x, depth in places)
        for a, b in itertools.pairwise(ordered):
            assert a[0] < b[0] or b[1] - a[1] >= 1


def test_a_deep_tree_needs_no_recursion():
    assert layout([None, *range(20_000)])[-1] == (0, 20_000)


def told(search, problem, **options):
    trace = search(problem, **{"trace": True} | options).trace
    return [step.sentence for step in Story(trace).steps]


def test_a_step_that_is_cut_short_is_not_said_to_have_no_successors():
    assert told(es.astar, ROMANIA, trace=2)[-1] == (
        "Take Arad, the open node of least f = 366: here the trace ends."
    )


def test_a_dead_end_is_not_called_dear():
    estimates = {"A": 0, "B": math.inf, "C": 0, "D": 0}
    problem = named("A B 1, A C 9, A D 1, A A 1", estimates, "A", "D", two_way=False)
    assert told(es.astar, problem, max_cost=5)[1].partition(": ")[2] == (
        "add D (1); prune C (9) as too dear; prune B, where h is infinite; "
        "skip A, already reached."
    )


def test_smastar_says_why_it_gives_up_a_node():
    sentences = told(es.smastar, ROMANIA, max_nodes=6)
    assert "add Bucharest (450)" in sentences[-3]
    assert [s for s in sentences if "give up" in s] == [sentences[-2]]
    assert ": give up Bucharest (450) for a better path; drop" in sentences[-2]


@pytest.mark.parametrize("most", [3, 5, None])
def test_smastar_retires_only_a_node_that_the_step_reaches_as_cheaply(family, most):
    retired = 0
    for case in family.cases:
        events = es.smastar(family.problem(case), most, trace=True).trace.events
        for i, event in enumerate(events):
            if event.kind == "retire":
                new = next(e for e in events[i:] if e.kind in SUCCESSORS)
                assert new.state == event.state
                assert new.g <= event.g
                retired += 1
    assert retired


def test_room_for_a_start_is_made_in_that_starts_step():
    problem = es.Problem(starts=["A", "B"], successors=lambda _: [], goal="B")
    assert told(es.smastar, problem, max_nodes=1)[:2] == [
        "Begin at the start: add A (inf, at the depth limit).",
        "Begin at the start: drop A (inf) to make room; add B (0).",
    ]


def test_a_second_search_without_the_heuristic_says_so():
    estimates = {0: math.inf, 1: 0}
    problem = es.Problem(
        0, lambda _: [(1, 1)], goal=1, heuristic=estimates, admissible=False
    )
    assert str(es.astar(problem, trace=True).trace).endswith("this search has h = 0.")
    assert not es.uniform_cost(problem, trace=True).trace.note


def test_a_large_board_keeps_fewer_events_and_is_named_by_its_last_moves():
    puzzle = es.SlidingPuzzle(es.SlidingPuzzle.random((10, 10), 1).start, compile=False)
    story = Story(es.greedy(puzzle, trace=1000, max_expansions=200).trace)
    assert "first 200 events" in story.notice
    ways = {}
    for number, node in enumerate(story.nodes):
        ways[number] = []
        if node.parent is not None:
            steps = puzzle.successors(story.states[story.nodes[node.parent].state])
            (move,) = (m for board, _, m in steps if board == story.states[node.state])
            ways[number] = [*ways[node.parent], move]
        way = ways[number] if len(ways[number]) <= 12 else ["...", *ways[number][-11:]]
        assert story.name(number) == (" ".join(way) or "start")
    assert max(map(len, ways.values())) > 13
