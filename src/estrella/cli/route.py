"""`estrella route`: the cheapest route through an edge list."""

from collections.abc import Collection
from typing import Annotated

from typer import Argument, Option

from estrella.cli.answers import Answer, check_source, report, report_each
from estrella.cli.options import Options, option
from estrella.core.errors import InputError, brief
from estrella.core.table import DELIMITERS, split_line, tidy
from estrella.graph import Graph
from estrella.graph.edges import read_estimates


def route(
    options: Options,
    edges: Annotated[str, Argument(help="A CSV file of edges: from, to, cost.")],
    start: Annotated[str | None, Argument(help="The node to leave from.")] = None,
    goal: Annotated[str | None, Argument(help="The node to reach.")] = None,
    estimates: Annotated[
        str | None, option("FILE", "A CSV file of each node's estimate to the goal.")
    ] = None,
    directed: Annotated[
        bool | None,
        Option(
            "--directed/--undirected",
            help="Whether edges are one-way. By default they are two-way.",
            show_default=False,
        ),
    ] = None,
    source_column: Annotated[
        str | None, option("NAME", "The column where edges start.")
    ] = None,
    target_column: Annotated[
        str | None, option("NAME", "The column where edges end.")
    ] = None,
    weight_column: Annotated[str | None, option("NAME", "The column of costs.")] = None,
) -> int:
    """Find the cheapest route between two nodes of a graph."""
    check_source(start is not None, options, "a start and a goal,")
    if start is not None and goal is None:
        raise InputError(f"Give a goal after the start, {brief(start)}.")
    graph = Graph.read(
        edges,
        directed=directed,
        source=source_column,
        target=target_column,
        weight=weight_column,
    )
    heuristic = None
    if estimates is not None:
        heuristic = read_estimates(estimates)
        graph.check_estimates(heuristic)

    def answer(start: str | None, goal: str | None) -> Answer:
        result = options.search(graph.problem(start, goal, heuristic=heuristic))
        return result, [" -> ".join(result.path)] if result else []

    if options.file is not None:
        return report_each(
            options.file, lambda line: answer(*_query(line, graph.nodes)), options
        )
    return report(answer(start, goal), options)


def _query(line: str, nodes: Collection[str]) -> tuple[str, str]:
    """Split a line into a start and a goal, which may have spaces in their names."""
    cuts = [split_line(line, delimiter) for delimiter in DELIMITERS]
    pairs = [(cells[0], cells[1]) for cells in cuts if len(cells) == 2]
    words = split_line(tidy(line), " ")
    pairs += [(" ".join(words[:i]), " ".join(words[i:])) for i in range(1, len(words))]
    if not pairs:
        raise InputError(f"A query is a start and a goal, not {brief(line)}.")
    if len({pair for pair in pairs if all(end in nodes for end in pair)}) > 1:
        raise InputError(f"{brief(line)} can be read in two ways; quote its names.")
    return max(pairs, key=lambda pair: sum(end in nodes for end in pair))
