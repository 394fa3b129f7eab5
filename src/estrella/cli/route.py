"""`estrella route`: the cheapest route through a graph or along roads."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from typer import Argument

import estrella as es
from estrella.cli import kept, places
from estrella.cli.answers import Answer, check_ends, report
from estrella.cli.batch import report_each
from estrella.cli.console import tell
from estrella.cli.options import Options, option, switch
from estrella.cli.output import check_output
from estrella.cli.questions import filled_lines
from estrella.core.display import PICTURES, draw
from estrella.core.errors import InputError, brief, given
from estrella.core.files import FilePath
from estrella.core.result import Result
from estrella.roads import EXPORTS, is_osm

LEAST_QUERIES_TO_PREPARE = 2000
"""Preparing a map takes about as long as this many routes without it."""


def route(
    options: Options,
    map: Annotated[
        str,
        Argument(help="A CSV, DIMACS, GraphML or OpenStreetMap file; or a saved map."),
    ],
    start: Annotated[str | None, Argument(help="A node, or lat,lon on roads.")] = None,
    goal: Annotated[str | None, Argument(help="Likewise.")] = None,
    profile: Annotated[
        str | None, option("NAME", "Roads: car (the default), bike or foot.")
    ] = None,
    by: Annotated[
        str | None, option("COST", "Roads: time (the default) or distance.")
    ] = None,
    snap_limit: Annotated[
        float | None, option("METRES", "Roads: refuse a place further from any: 2000.")
    ] = None,
    estimates: Annotated[
        str | None, option("FILE", "A CSV file of each node's estimate to the goal.")
    ] = None,
    coordinates: Annotated[
        str | None, option("FILE", "A CSV or DIMACS file of where the nodes are.")
    ] = None,
    geographic: Annotated[
        bool | None,
        switch("--geographic/--planar", "Whether x and y are longitude and latitude."),
    ] = None,
    directed: Annotated[
        bool | None,
        switch(
            "--directed/--undirected",
            "Whether edges are one-way, whatever the file says.",
        ),
    ] = None,
    source_column: Annotated[
        str | None, option("NAME", "The column where edges start.")
    ] = None,
    target_column: Annotated[
        str | None, option("NAME", "The column where edges end.")
    ] = None,
    weight_column: Annotated[
        str | None, option("NAME", "The column or attribute of costs.")
    ] = None,
    prepare: Annotated[
        bool | None,
        switch(
            "--prepare/--no-prepare",
            "Index the map and keep it. By default, only for a long --file.",
        ),
    ] = None,
    output: Annotated[
        str | None, option("FILE", "Write the routes as .geojson, .gpx, .png or .gif.")
    ] = None,
) -> int:
    """Find the cheapest route through a graph, or along the roads of a map."""
    check_ends(start, goal, options)
    check_output(output, EXPORTS)
    queries = [] if options.file is None else filled_lines(options.file)
    if prepare is None:
        many = len(queries) >= LEAST_QUERIES_TO_PREPARE
        prepare = many and not options.algorithm and estimates is None
    for_roads, snapping = given(profile=profile, by=by), given(snap_limit=snap_limit)
    for_graphs = given(
        directed=directed,
        source=source_column,
        target=target_column,
        weight=weight_column,
        coordinates=coordinates,
        geographic=geographic,
    )
    router: _Roads | _Graph
    if _has_roads(map):
        _refuse(for_graphs | given(estimates=estimates), f"the road map {map}")
        read = partial(es.RoadMap.read, **snapping)
        router = _Roads(kept.fetch(read, [map], for_roads, prepare))
    else:
        _refuse(for_roads | snapping, f"the graph {map}")
        files = _graph_files(map, coordinates)
        graph = kept.fetch(es.Graph.read, files, for_graphs, prepare)
        router = _Graph(graph, estimates, output)
    found: list[Result] = []
    if options.file is None:
        ends = router.place(start or ""), router.place(goal or "")
        answered = router.answer(ends, options)
        status = report(answered, options)
        found += filter(None, answered[:1])
    else:
        status = report_each(
            router.form.questions(options.file, queries),
            lambda line, own: router.answer(router.pair(line), own),
            options,
            options.checkpoint and router.identity(),
            None if output is None else found,
        )
    if output is not None:
        if found:
            router.export(found, output)
        else:
            tell(f"There is no route, so {output} is not written.")
    return status


class _Roads:
    """Questions and answers on a road map."""

    place = staticmethod(places.point)
    pair = staticmethod(places.point_pair)
    form = places.POINTS

    def __init__(self, roads: Any) -> None:
        self.roads, self.export = roads, roads.export

    def identity(self) -> object:
        return self.roads.identity()

    def answer(self, ends: tuple[Any, Any], options: Options) -> Answer:
        result = options.search(self.roads.problem(*ends))
        return result, places.journey(result) if result else []


class _Graph:
    """Questions and answers on a graph."""

    def __init__(self, graph: Any, estimates: str | None, output: str | None) -> None:
        self.on_earth = output is not None and not output.lower().endswith(PICTURES)
        if self.on_earth and not graph.geographic:
            raise InputError(
                "--output needs latitudes and longitudes; give --coordinates, or "
                "--geographic if the graph's x and y are those."
            )
        self.graph, self.form = graph, places.node_form(graph.nodes)
        self.heuristic = None if estimates is None else estimates_for(graph, estimates)

    def identity(self) -> object:
        return self.graph.identity(), self.heuristic

    def place(self, text: str) -> Any:
        return places.node(text, self.graph.nodes)

    def pair(self, line: str) -> tuple[Any, Any]:
        return places.node_pair(line, self.graph.nodes)

    def answer(self, ends: tuple[Any, Any], options: Options) -> Answer:
        problem = self.graph.problem(*ends, heuristic=self.heuristic)
        result = options.search(problem)
        return result, [" -> ".join(map(str, result.path))] if result else []

    def export(self, results: list[Result], path: str) -> None:
        from estrella.roads.export import export

        if not self.on_earth:
            draw(results, path, self.graph)
            return
        rows = dict(zip(self.graph.nodes, self.graph.coordinates.tolist(), strict=True))
        for node in (node for result in results for node in result.path):
            if math.isnan(rows[node][0]):
                raise InputError(
                    f"{path} is not written: {brief(node)} has no coordinates."
                )
        export(
            [replace(r, path=[rows[node] for node in r.path]) for r in results], path
        )


def estimates_for(graph: Any, path: str) -> dict[Any, Any]:
    """Read a file that has an estimate for each of a graph's nodes."""
    from estrella.graph.edges import read_estimates  # The package imports NumPy.

    listed = read_estimates(path).items()
    table = {places.node(name, graph.nodes): h for name, h in listed}
    graph.check_estimates(table)
    return table


def _refuse(settings: dict[str, Any], what: str) -> None:
    for name in settings:
        column = "-column" if name in ("source", "target", "weight") else ""
        flag = name.replace("_", "-") + column
        raise InputError(f"--{flag} does not apply to {what}.")


def _has_roads(path: str) -> bool:
    from estrella.graph import archive

    with suppress(InputError):
        return is_osm(path) or bool(archive.read(path, "RoadMap"))
    return False


def _graph_files(path: str, coordinates: str | None) -> list[FilePath]:
    from estrella.graph.readers.files import companion, edge_file

    edges = edge_file(path)
    return [edges, *filter(None, [coordinates or companion(edges)])]
