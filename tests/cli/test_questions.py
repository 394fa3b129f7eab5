"""Lists for `--file`, as people type them and spreadsheets save them."""

import csv
import io
import itertools

import pytest

from estrella import InputError
from estrella.cli import places
from estrella.cli.questions import Form
from estrella.tiles.board import read_board

FILES = {
    "cells.csv": "1,2,3\n4,5,6\n",
    "g.csv": "Iași,Baia Mare,1\nBaia Mare,Cluj,2",
    "p.py": "import estrella as es\n"
    "problem = es.Problem(0, neighbors=lambda n: [n + 1], goal=2)",
}
CUBE = "cube --size 2 --algorithm astar"
NODES = places.node_form({"Iași", "Baia Mare", "Cluj"})
BOARDS = Form(read_board, names="board")
LISTS = [
    (BOARDS, ["board"], [["1,2,0,3"], ["1 2 / 3 _"], ["867254301"]]),
    (BOARDS, list("abcd"), [[1, 2, 0, 3], [1, 2, 3, 0]]),
    (NODES, ["from", "to"], [["Iași", "Baia Mare"], ["Cluj", "Iași"]]),
    (places.POINTS, ["lat1", "lon1", "lat2", "lon2"], [[42.5, -1.521, 43, 1.5]]),
    (places.POINTS, ["start", "goal"], [["42.5, 1.5", "43, 1.5"]]),
]


@pytest.mark.parametrize(("form", "header", "rows"), LISTS)
def test_every_combination_of_habits(tmp_path, form, header, rows):
    def meanings(text):
        (tmp_path / "q").write_bytes(text.encode())
        read = form.read
        if form is NODES:
            read = lambda line: places.node_pair(line, {"Iași", "Baia Mare", "Cluj"})  # noqa: E731
        return [read(line) for _, line in form.questions(str(tmp_path / "q"))]

    expected = meanings("\n".join("\t".join(map(str, row)) for row in rows))
    assert len(expected) == len(rows)
    for mark, habits in itertools.product(",;\t", range(32)):
        titled, headed, noted, quoted, windows = (habits >> i & 1 for i in range(5))
        table = [[str(cell) for cell in row] for row in rows]
        if mark != "," and isinstance(rows[0][0], float):
            table = [[cell.replace(".", ",") for cell in row] for row in table]
        table = [[name.upper() for name in header]] * headed + table
        table = [[f" {row[0]} ", *row[1:], *["note"] * noted] for row in table]
        table = [["My list, 2nd edition", ""], ["", ""]] * titled + table + [["", ""]]
        text = io.StringIO()
        quoting = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=mark, quoting=quoting).writerows(table)
        text = text.getvalue().replace("ș", "s\u0326")
        text = "\ufeff" + text if windows else text.replace("\r", "")
        assert meanings(text) == expected, text


@pytest.mark.parametrize(
    ("command", "plain", "saved"),
    [
        ("puzzle", "1203", '#,Board,Moves\n7,"1,2,0,3",1'),
        ("puzzle", "1203", "7;1 2 0 3;1"),
        ("puzzle", "1203", "1.0|2.0|0.0|3.0"),
        (CUBE, "R U'", "No.;Time;Comment;Scramble\n1;12.3;;R U'"),
        (CUBE, "R U'", 'Monday\n"R U\'",2,Ana'),
        (CUBE, "[R, U]", '"[R, U]"'),
        ("route g.csv", "Iași Cluj", "Trips from Cluj\nid,To,From\n1,Cluj,Iași"),
        ("route g.csv", "Iași Cluj", "goal start\nCluj Iași"),
        ("route g.csv", "Iași Cluj", "1;Iași;Cluj;2,5"),
        ("grid cells.csv", "0,1 1,2", "x1,y1,x2,y2\n1,0,2,1"),
        (
            "grid cells.csv",
            "0,1 1,2",
            "id;GoalRow;GoalCol;StartRow;StartCol\n9;1;2;0;1",
        ),
        ("grid cells.csv", "0,1 1,2", "gx gy sx sy\n2 1 1 0"),
        ("solve", "p.py", 'Script\n"p.py",easy'),
    ],
)
def test_a_saved_list_gives_the_plain_answer(estrella, command, plain, saved):
    runs = [
        estrella(f"{command} --file q --json", FILES | {"q": q}) for q in (plain, saved)
    ]
    first, second = ([r["path"] for r in run.records] for run in runs)
    assert (runs[1].status, len(first), second) == (0, 1, first)


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("puzzle", "1 2 x 3\n1203", "q, line 1: The board has 'x'"),
        ("puzzle", "1 2 3 0;4 5 6 6", "q, line 1: The board repeats"),
        ("puzzle", "id,board\n1,1,2,0,3", "q, line 2: There are 5 cells"),
        ("puzzle", "start,goal\n1203,0123", "q, line 1: a column of goals"),
        ("puzzle", "1,2,0,3\n#REF!,2,0,3", "q, line 2: "),
        ("grid cells.csv", "id,r1,c1,r2\n1,0,1,1", "not those of two places"),
        ("puzzle", "id,board", "no lines to answer"),
        (CUBE, "R,U,Q\nR", "q, line 1: 'Q'"),
        (CUBE, "id,scramble\n1,", "q, line 2: '1,' does not fit"),
        ("route g.csv", "Iasi,Cluj\nCluj,Iași", "q, line 1: The graph has no node"),
        ("route g.csv", "Iași,Cluj,Baia Mare", "q, line 1: "),
        ("grid cells.csv", "0,1;1;2", "q, line 1: A query is two places"),
        ("grid cells.csv", '"from x,y","to x,y"\n"1,0","0,1"', "another order"),
    ],
)
def test_a_slip_is_never_passed_over(estrella, command, text, message):
    run = estrella(f"{command} --file q", FILES | {"q": text})
    assert (run.status, message in run.err) == (2, True), run.err


def test_an_unknown_heading_is_mentioned(estrella):
    run = estrella("puzzle --file q", {"q": "Week one\n1203"})
    assert (run.status, run.err) == (
        0,
        "q, line 1: 'Week one' is taken for a heading.\n",
    )


def test_longitudes_may_come_first(tmp_path):
    (path := tmp_path / "q").write_text("from_lng,from_lat,to_lng,to_lat\n1,2,3,4")
    ((_, line),) = places.POINTS.questions(str(path))
    assert places.point_pair(line) == ((2, 1), (4, 3))
    path.write_text("lon lat\n1,2 3,4")
    with pytest.raises(InputError, match="line 1: these coordinates"):
        places.POINTS.questions(str(path))
