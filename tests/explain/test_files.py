"""A trace as a table, and in files."""

import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import estrella as es
from estrella.explain import diagrams
from tests.oracles import Family, random_case
from tests.textbook import ROMANIA, SMALL_TREE

HOSTILE = [
    "</script><img src=x onerror=alert(1)>",
    'a"];b[label="c',
    "back\\N\\",
    "&lt;&",
    "two\nlines\r\u2028",
    "\x1b[2J\x00\x9b\ud800\uffff",
]
ESCAPED = [
    *HOSTILE[:4],
    "two\\nlines\\r\\u2028",
    "\\x1b[2J\\x00\\x9b\\ud800\\uffff",
]


@pytest.fixture
def saved(tmp_path):
    def save(trace, suffix):
        trace.save(tmp_path / f"trace{suffix}")
        return (tmp_path / f"trace{suffix}").read_text("utf-8")

    return save


@pytest.fixture
def hostile():
    problem = es.Problem("", neighbors=lambda s: [] if s else HOSTILE, goal=HOSTILE[-1])
    return es.astar(problem, trace=True).trace


def rows(trace):
    return [re.split(r"\s{2,}", line) for line in str(trace).splitlines()]


def elements(svg, tag):
    return list(
        ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}")
    )


def test_the_table_of_astar():
    table = rows(es.astar(ROMANIA, trace=True).trace)
    assert table[1] == ["Step", "Take", "g + h = f", "Open", "Closed"]
    assert table[3:5] == [
        ["1", "Arad: 366"],
        [
            "2",
            "Arad",
            "0 + 366 = 366",
            "Sibiu: 393, Timisoara: 447, Zerind: 449",
            "Arad",
        ],
    ]


def test_the_table_of_idastar():
    table = rows(es.idastar(ROMANIA, trace=True).trace)
    assert table[1][3:] == ["Threshold", "Path", "Pruned"]
    assert table[7][1:5] == ["Sibiu", "140 + 253 = 393", "393", "Arad, Sibiu"]


def test_the_table_of_smastar():
    table = rows(es.smastar(SMALL_TREE, 3, trace=True).trace)
    assert table[6] == ["4", "G", "8 + 5 = 13", "A: 13 (15), G: 13, H: inf", "B: 15"]


def test_the_table_shows_the_f_that_was_used():
    assert "140 + 2 * 253 = 646" in str(es.astar(ROMANIA, 2, trace=True).trace)
    assert "h = 253" in str(es.greedy(ROMANIA, trace=True).trace)


def test_long_lists_and_long_traces_are_cut_and_say_so(saved):
    problem = es.Problem(0, neighbors=lambda n: [] if n else range(1, 500), goal=499)
    trace = es.astar(problem, trace=600).trace
    assert "... 480 more" in str(trace)
    notice = "The trace keeps only the search's first 600 events."
    assert str(trace).endswith(notice)
    assert notice in [text.text for text in elements(saved(trace, ".svg"), "text")]
    assert notice in saved(trace, ".dot")
    assert saved(trace, ".jsonl").splitlines()[600:] == ['{"kind": "cut"}']


def test_a_long_table_has_its_first_steps_and_its_last():
    problem = es.Problem(0, neighbors=lambda n: [n + 1], goal=2500)
    table = rows(es.astar(problem, trace=True).trace)
    assert [row[0] for row in table if row[0].isdigit()][-2:] == ["1999", "2502"]
    assert table[-1] == ["The table leaves out steps 2,000 to 2,501."]


def test_a_cube_is_named_by_its_turns():
    cube = es.Cube("R U2", heuristic=lambda state: 0)
    for search in es.solve, es.idastar, es.smastar:
        table = rows(search(cube, trace=True).trace)
        taken = [row[1] for row in table if row[0].isdigit()]
        assert ("start" in taken, taken[-1]) == (True, "U2 R'")


def test_json_lines_are_strict(saved):
    problem = es.Problem(
        (0,),
        lambda s: [((1,), Fraction(1, 2))],
        goal=(2,),
        heuristic={(0,): 0, (1,): float("inf")},
    )
    last = saved(es.astar(problem, trace=True).trace, ".JSONL").splitlines()[-1]
    assert json.loads(last, parse_constant=pytest.fail) == {
        "kind": "prune", "node": 1, "parent": 0, "state": [1],
        "g": 0.5, "h": None, "f": None,
    }  # fmt: skip


def test_the_svg_has_every_node_and_marks_the_solution(saved):
    svg = saved(es.astar(ROMANIA, trace=True).trace, ".svg")
    texts = [text.text for text in elements(svg, "text")]
    assert texts[texts.index("Pitesti") + 1] == "317 + 98 = 415"
    boxes = [
        box.get("class") for box in elements(svg, "rect") if box.get("width") != "20"
    ]
    assert [boxes.count(look) for look in ("solution", "closed", "open")] == [5, 1, 4]
    assert len(elements(svg, "path")) == 9


def test_a_large_tree_is_drawn_in_part_but_with_its_solution(saved, monkeypatch):
    monkeypatch.setattr(diagrams, "MOST_NODES", 3)
    dot = saved(es.astar(ROMANIA, trace=True).trace, ".dot")
    assert "6 of 10 nodes are drawn." in dot
    assert "Bucharest\\n418 + 0 = 418" in dot


def test_any_search_can_be_shown():
    family = Family([random_case(n, 12, [0, 1, 1, 2]) for n in range(100)])
    for case in family.cases:
        problem = family.problem(case)
        for trace in (
            es.astar(problem, max_cost=3, trace=True).trace,
            es.idastar(problem, trace=case.number + 2).trace,
            es.smastar(problem, 2 + case.number % 7, trace=True).trace,
        ):
            svg, dot = "".join(diagrams.svg(trace)), "".join(diagrams.dot(trace))
            assert len(elements(svg, "path")) == len(re.findall(r"\d -> \d+ \[", dot))
            assert all(node.state is not None for node in trace.expansions)
            assert str(trace).startswith("The steps of")


def test_names_stay_text_in_the_terminal(hostile):
    assert all(line.isprintable() for line in str(hostile).split("\n"))
    assert all(name in str(hostile) for name in ESCAPED[1:])


def test_names_stay_text_in_json(hostile, saved):
    states = [
        json.loads(line)["state"] for line in saved(hostile, ".jsonl").splitlines()
    ]
    assert states[2:8] == HOSTILE


def test_names_stay_text_in_svg(hostile, saved):
    svg = saved(hostile, ".svg")
    tags = {element.tag.split("}")[1] for element in ElementTree.fromstring(svg).iter()}
    assert tags == {"svg", "title", "rect", "path", "text"}
    text = "".join(text.text for text in elements(svg, "text")).replace(" ", "")
    assert all(name.replace(" ", "") in text for name in ESCAPED)


def test_names_stay_text_in_dot(hostile, saved):
    labels = re.findall(
        r'^  \d+ \[label="((?:[^"\\]|\\.)*)", fill', saved(hostile, ".dot"), re.M
    )
    read = [
        re.sub(r"\\(.)", lambda m: " " if m[1] == "n" else m[1], label)
        for label in labels
    ]
    assert [label.replace("&amp;", "&") for label in read[1:]] == [
        f"{name} 1 + 0 = 1" for name in ESCAPED
    ]


def test_a_bad_path_is_named(hostile, tmp_path):
    with pytest.raises(es.InputError, match=r"\.jsonl, not as .*tree\.pdf"):
        hostile.save(tmp_path / "tree.pdf")
    with pytest.raises(es.InputError, match="Cannot write"):
        hostile.save(tmp_path / "missing" / "tree.svg")


def test_states_too_long_for_decimal(tmp_path):
    start = 16**5000
    problem = es.Problem(start, neighbors=lambda n: [n + 1], goal=start + 2)
    result = es.astar(problem, trace=True)
    for text in repr(result), str(result.trace):
        assert "0x1000000000000000...0000000000000002" in text
    result.trace.save(tmp_path / "events.jsonl")
    assert hex(start + 2) in (tmp_path / "events.jsonl").read_text()
    with pytest.raises(es.InputError, match="path of a file, not None"):
        result.trace.save(None)
