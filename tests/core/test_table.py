import gzip
import itertools
import math

import pytest

from estrella import InputError
from estrella.core.columns import Column
from estrella.core.files import read_text
from estrella.core.table import read_table

COLUMNS = [Column("source", ["from"]), Column("target", ["to"]), Column("cost", ["km"])]
PLAIN = "from,to,km\nArad,Baia Mare,1400.5\nIași,Arad,12\n"
ROWS = [("Arad", "Baia Mare", 1400.5), ("Iași", "Arad", 12)]


@pytest.fixture
def read(tmp_path):
    def read(text, columns=COLUMNS):
        path = tmp_path / "roads.csv"
        path.write_bytes(text.encode())
        table = read_table(path, columns)
        return list(zip(*table.columns[:2], table.numbers(2), strict=True))

    return read


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\n\n,,\n"),
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace(",", " , "),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "|"),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", ";").replace("1400.5", "1.400,5"),
        PLAIN.replace("1400.5", '"1,400.5"'),
        PLAIN.replace("1400.5", "1\u202f400.5"),
        PLAIN.replace("1400.5", "1.4005E3"),
        PLAIN.replace(" ", "\u00a0").replace("ș", "s\u0326"),
        PLAIN.replace("from,to,km", "FROM,To,Km"),
        PLAIN.replace("from,to,km", "# from,to,km"),
        PLAIN.replace("from,to,km", "here,there,toll"),
        PLAIN.replace("from,to,km", "Roads of Romania"),
        PLAIN.replace("from,to,km\n", ""),
        PLAIN.replace("Iași", "# Checked in May\nIași"),
        "Roads, by length, in Romania\nEdition,2,\n\n" + PLAIN,
        "km,note,to,from\n1400.5,,Baia Mare,Arad\n12,new,Arad,Iași",
        ",here,there,toll\n0,Arad,Baia Mare,1400.5\n1,Iași,Arad,12",
        'Arad  "Baia Mare"  1400.5\nIași Arad 12',
    ],
)
def test_every_spelling_gives_the_same_rows(read, text):
    rows = read(text)
    assert rows == ROWS
    assert type(rows[1][2]) is int


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["", "Roads", "Roads; by length, 2024", "A\nB\nC, D"])
def test_habits_combine(read, delimiter, title):
    habits = [
        lambda text: text.replace("from", "FROM"),
        lambda text: text.replace(".", ".,"[delimiter != ","]),
        lambda text: text.replace(delimiter, f" {delimiter}  "),
        lambda text: text.replace("\n", f"{delimiter}\n{delimiter * 3}\n\n"),
        lambda text: f"{title}\n{text}".replace("ș", "s\u0326"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    ]
    for chosen in itertools.product([0, 1], repeat=len(habits)):
        text = PLAIN.replace(",", delimiter)
        for habit in itertools.compress(habits, chosen):
            text = habit(text)
        assert read(text) == ROWS, text


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("from,to,5\n#1,NA,inf", [("from", "to", 5), ("#1", "NA", math.inf)]),
        ("007,1.0,9007199254740993", [("007", "1.0", 2**53 + 1)]),
        ("a,b,\u22121.5", [("a", "b", -1.5)]),
        ("a;b,c;1,5", [("a", "b,c", 1.5)]),
        ("from, to, km\na, b, 1", [("a", "b", 1)]),
        (";Roads, by, length\n;a,x;b,y;1,5", [("a,x", "b,y", 1.5)]),
        ("a,b,1.234", [("a", "b", 1.234)]),
        ("a\tb\t1.234", [("a", "b", 1.234)]),
        ("a;b;1.234\nb;c;0.5", [("a", "b", 1.234), ("b", "c", 0.5)]),
        ("a;b;1.234\nb;c;0,5", [("a", "b", 1234), ("b", "c", 0.5)]),
    ],
)
def test_cells_that_could_be_mistaken(read, text, rows):
    assert read(text) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b;7\nb;c;1.234", "roads.csv, line 2: '1.234' is ambiguous"),
        ("a\tb\t7\nb\tc\t1.234", "line 2: '1.234' is ambiguous"),
        ('a,b,"1,234"', "line 1: '1,234' is ambiguous"),
        ("a;b;1,5\nb;c;2.5", "line 1: '1,5' has a decimal comma, but '2.5' on line 2"),
        (PLAIN + "a,b,1,5", "line 4: there are 4 cells, but line 1 has 3"),
        (PLAIN + "\na,b,NaN", "line 5: 'NaN' is not a number"),
        (PLAIN + "a,b,e5", "line 4: 'e5' is not a number"),
        (PLAIN + "Total,,9", "line 4: the target is missing"),
        (PLAIN + 'a,"b,1\nc,d,2', "line 4: this is not valid CSV"),
        ("a,b,1x\nb,c,2", "line 1: '1x' is not a number"),
        ("a,b,1x\nc,d,2", "line 1: '1x' is not a number"),
        ("a,b,1\n" + PLAIN, "line 2: 'km' is not a number"),
        ("a,b\nb,c,2", "line 1: the cost is missing"),
        ("x,y\nb,c,2", "line 1: the cost is missing"),
        ("x,y,\nb,c,2", "line 1: the cost is missing"),
        ("x,y,#N/A\nb,c,2", "line 1: '#N/A' is not a number"),
        ("x,y,?\nb,c,2", r"line 1: '\?' is not a number"),
        pytest.param("x,y,ten\n" + "b,c,2\n" * 1000 + "x,b,1", "line 1: ", id="far"),
        (PLAIN + "#N/A,b,#N/A", "line 4: '#N/A' is not a number"),
        ("a,b,1e999", "line 1: '1e999' is too large"),
        ("a,b,1,2", "4 columns and no header"),
        ("from,to\na,b", "no column for the cost"),
        ("from,to,toll,tax\na,b,1,2", "which column is the cost.*'toll', 'tax'"),
        ("from,to,km\n", "no rows of data"),
        ("", "no rows of data"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_columns_by_name(read):
    def named(name):
        return [*COLUMNS[:2], Column("cost", ["km"], name)]

    assert read("from,to,km,Toll\na,b,1,2", named("toll")) == [("a", "b", 2)]
    assert read("from,to,2020,2021\na,b,1,2", named("2021")) == [("a", "b", 2)]
    with pytest.raises(InputError, match=r"'from', 'to', 'km'; did you mean 'km'"):
        read(PLAIN, named("kms"))
    with pytest.raises(InputError, match="no header"):
        read("a,b,1", named("km"))


def test_gzip(tmp_path):
    path = tmp_path / "roads.csv.gz"
    path.write_bytes(gzip.compress(PLAIN.encode()))
    assert read_text(path) == PLAIN
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"Cannot read .*roads\.csv\.gz"):
        read_text(path)


def test_unreadable_files(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "roads.csv")
    (tmp_path / "roads.csv").write_text(PLAIN, encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        read_text(tmp_path / "roads.csv")
