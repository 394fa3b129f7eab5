import re
import runpy
from pathlib import Path

import networkx as nx
import pytest

from estrella.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def output_of(capsys):
    def run(name):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_romania(output_of):
    output = output_of("romania.py")
    best = "Arad, Sibiu, Rimnicu Vilcea, Pitesti, Bucharest\n  418 km"
    assert f"astar: {best}, 5 expanded" in output
    assert f"uniform_cost: {best}" in output
    assert f"idastar: {best}" in output
    assert "greedy: Arad, Sibiu, Fagaras, Bucharest\n  450 km" in output
    assert "thresholds: [366, 393, 413, 415, 417, 418]" in output


def test_sma_tree(output_of):
    two, three, four = output_of("sma_tree.py").splitlines()
    assert two.startswith("2 nodes: stopped, path [], cost inf")
    assert three.endswith("['A', 'B', 'D'], cost 20, optimal False, lower bound 18")
    assert four.endswith("['A', 'B', 'D'], cost 20, optimal True, lower bound 20")


def test_eight_puzzle(output_of):
    output = output_of("eight_puzzle.py")
    expanded = [int(n) for n in re.findall(r": 31 moves, (\d+) expanded", output)]
    assert expanded[0] > expanded[1] > expanded[2]
    assert re.search(r"The blank goes [UDLR]{31}\n", output)


def test_knight_in_both_modes_and_from_the_command_line(output_of, capsys):
    knight = runpy.run_path(str(EXAMPLES / "knight.py"))
    size = knight["SIZE"]
    board = nx.DiGraph(
        ((x, y), square)
        for x in range(size)
        for y in range(size)
        for square, _ in knight["successors"]((x, y))
    )
    jumps = nx.shortest_path_length(board, (0, 0), (size - 1, size - 1))

    output = output_of("knight.py")
    assert output.count(f"at cost {jumps}: optimal") == 2
    counts = dict(re.findall(r"(interpreted|compiled): (.* generated)", output))
    assert counts["interpreted"] == counts["compiled"]

    assert main(["solve", str(EXAMPLES / "knight.py")]) == 0
    assert f"at cost {jumps}: optimal" in capsys.readouterr().out
