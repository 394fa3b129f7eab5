import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from estrella import InputError
from estrella.graph.readers import from_edges, read

WAYS = "from,to,km,oneway\na,b,1,yes\nb,c,2,False\nc,d,3,-1\nd,e,4,\n"
LINKS = "link_id,name,from_node_id,to_node_id,directed,length,lanes\n"


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_long_untidy_file_gives_the_edges_written(write, arcs, delimiter):
    rng = random.Random(1)
    names = [f"{stem}{i}" for stem in ("", "Baia Mare ", "#", "Iași") for i in range(9)]
    edges = [(*rng.sample(names, 2), rng.randrange(999) / 4) for _ in range(3000)]
    lines = [delimiter.join(["from", "to", "km"])]
    for edge in edges:
        spell = rng.choice(["{}"] * 500 + [" {} ", '"{}"', "{}\u00a0"]).format
        lines.append(delimiter.join(map(spell, edge)))
        if rng.random() < 0.004:
            lines.append(rng.choice(["", " ", "# checked", delimiter * 4]))
    path = write("roads.csv.gz", "\n".join(lines))
    listed = read(path, directed=True)
    assert len(listed.costs) == len(edges)
    assert arcs(listed) == set(edges)
    for bad in ["a", "b", "-1"], ["a", "b", "x"], ["a", "", "1"], ["a", "b", "1", "2"]:
        with pytest.raises(InputError, match=f"line {len(lines) + 1}:"):
            read(write("bad.csv", "\n".join([*lines, delimiter.join(bad)])))


def test_each_row_may_give_its_direction(write, arcs):
    path = write("roads.csv", WAYS)
    two_way = {("b", "c", 2), ("c", "b", 2), ("d", "e", 4), ("e", "d", 4)}
    expected = {("a", "b", 1), ("d", "c", 3), *two_way}
    assert arcs(read(path)) == arcs(from_edges(pd.read_csv(path))) == expected
    assert len(arcs(read(path, directed=True))) == 4
    assert len(arcs(read(path, directed=False))) == 8


@pytest.mark.parametrize(
    ("column", "cells", "ways"),
    [
        ("Two_Way", ("no", "yes"), 3),
        ("Type", ("Directed", "Undirected"), 3),
        ("Type", ("road", "ferry"), 4),
    ],
)
def test_other_ways_to_give_a_direction(write, arcs, column, cells, ways):
    text = "from,to,km,{}\na,b,1,{}\nb,c,1,{}".format(column, *cells)
    every = [("a", "b", 1), ("b", "c", 1), ("c", "b", 1), ("b", "a", 1)]
    assert arcs(read(write("roads.csv", text))) == set(every[:ways])


def test_a_word_is_no_direction(write):
    with pytest.raises(InputError, match="True or False, not 'false'"):
        read(write("roads.csv", WAYS), directed="false")


def test_a_gmns_link_is_one_way_unless_marked(write, arcs, tmp_path):
    write("link.csv", LINKS + "1,,7,8,,5,2\n2,,8,9,0,6,1\n3,,9,8,false,4,1")
    write("node.csv", "node_id,name,x_coord,y_coord\n9,,5,6\n8,,3,4\n7,,1,2\n6,,0,0")
    edges = read(tmp_path)
    assert {arc for arc in arcs(edges) if "7" in arc} == {("7", "8", 5)}
    assert ("8", "9", 4) in arcs(edges)
    assert edges.coordinates.tolist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,note,km\na,b,1", r"which column is the target.*target= \(--target-col"),
        ("road,to,km\na,b,1", "which column is the source"),
        ("from,km,minutes\na,1,2", "which column is the target"),
        ("city,km,minutes\na,1,2", "which column is the target"),
        ("from,to,id\na,b,1", "which column is the weight"),
        ("from,to,oneway\na,b,1", "no column for the weight"),
        ("u,v,km,hours\na,b,1,2", r"weight= \(--weight-column\).*'km', 'hours'"),
        ("u,v,km,oneway,directed\na,b,1,1,0", "more than one column for the direction"),
        (WAYS + "c,b,9,no", r"the other way; give directed=True"),
        (WAYS + "e,f,5,reversible", "line 6: 'reversible' does not say whether"),
    ],
)
def test_an_unclear_table_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("roads.csv", text))


@pytest.mark.parametrize(
    ("costs", "kind"),
    [
        ([1, np.uint8(200)], np.int64),
        ([1, 0.5], np.float64),
        ([1, math.inf], object),
        ([2**53 + 1, 0.5], object),
        ([2**63, 1], object),
        ([Fraction(1, 3), 1], object),
    ],
)
def test_no_cost_loses_a_digit(costs, kind):
    edges = from_edges([(0, 1, cost) for cost in costs])
    assert (edges.costs.tolist(), edges.costs.dtype) == (costs, kind)


def test_a_frame_keeps_integer_ids_and_may_have_them_in_its_index(arcs):
    frame = pd.DataFrame({"u": [2**60 + 1], "v": [2], "key": [0], "length": [0.5]})
    for form in frame, frame.set_index(["u", "v", "key"]):
        assert arcs(from_edges(form, directed=True)) == {(2**60 + 1, 2, 0.5)}


@pytest.mark.parametrize(
    ("column", "message"), [("v", "lacks a node"), ("km", "from 2 to 2 must be a")]
)
@pytest.mark.parametrize("kind", ["float64", "Int64", object])
def test_an_empty_cell_in_a_frame_is_refused(column, message, kind):
    frame = pd.DataFrame({"u": [1, 2], "v": [1, 2], "km": [1, 2]})
    frame[column] = pd.Series([1, None], dtype=kind)
    with pytest.raises(InputError, match=message):
        from_edges(frame)


def test_costs_whose_total_no_float_holds():
    with pytest.raises(InputError, match=r"from 1 to 2 takes the total .* 1e308"):
        from_edges([(0, 1, 9e307), (1, 2, 1e308)])
