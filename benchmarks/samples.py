"""Generated problems, maps and files for the survey, each of about a given size."""

import math
import random
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import estrella as es
from benchmarks.graphs import country
from benchmarks.problems import terrain
from benchmarks.roads import write_town

folder = cache(TemporaryDirectory)


def scratch(name):
    return Path(folder().name, name)


def written(name, lines):
    scratch(name).write_text("\n".join(lines), "utf-8")
    return scratch(name)


def walls(size):
    """Return scattered blocks, which leave the edges free."""
    side = math.isqrt(size)
    blocks = np.random.default_rng(size).random((side // 4 + 1,) * 2) < 0.2
    return np.pad(blocks.repeat(4, 0).repeat(4, 1)[: side - 2, : side - 2], 1)


def arcs(size):
    edges = country(math.isqrt(size))
    return np.column_stack([edges.tails, edges.heads, edges.costs]).tolist()


def town(size):
    file = scratch(f"{size}.osm.pbf")
    if not file.exists():
        write_town(file, math.isqrt(size // 5))
    return file


def case(chart, places, changes):
    """Return a map, 100 starts, 100 goals and a change. The first pair is far apart."""
    starts, goals = (random.Random(seed).choices(places, k=99) for seed in (1, 2))
    return chart, [places[0], *starts], [places[-1], *goals], changes


def graph(size):
    chart = es.Graph.from_edges(arcs(size))
    return case(chart, list(chart.distances(start=0)), [(0, 1, math.inf)])


def roads(size):
    corners = np.arange(1, math.isqrt(size // 5) - 1)
    places = [(48 + r * 9e-4, 11 + c * 12e-4) for r in corners for c in corners]
    return case(es.RoadMap.read(town(size)), places, [(2, math.inf)])


def free_cells(size):
    return list(map(tuple, np.argwhere(~walls(size)).tolist()))


def grid(size):
    chart = es.Grid(walls=walls(size), diagonal=True)
    return case(chart, free_cells(size), [((0, 3), math.inf)])


def hills(size):
    costs = np.random.default_rng(size).uniform(1, 5, walls(size).shape)
    chart = es.Grid(costs=costs, diagonal=False)
    return case(chart, free_cells(size), [((0, 3), math.inf)])


def robot(size):
    floor = es.RobotMap(100 * walls(size), resolution=0.05, radius=0.02)
    places = ((np.argwhere(~walls(size))[:, ::-1] + 0.5) * 0.05).tolist()
    return case(floor, places, [(places[3], math.inf)])


MAPS = {make.__name__: make for make in (graph, roads, grid, hills, robot)}


def across(kind):
    def problem(size):
        chart, starts, goals, _ = MAPS[kind](size)
        return chart.problem(starts[0], goals[0])

    return problem


def scramble(turns, seed=0):
    rng = random.Random(seed)
    return " ".join("URFDLB"[i % 6] + rng.choice(["", "2", "'"]) for i in range(turns))


def puzzle(size):
    shape = {100: (2, 3), 10_000: (3, 3), 100_000: (3, 4)}[size]
    return es.SlidingPuzzle.random(shape, seed=5)


PROBLEMS = {
    "own": lambda size: es.Problem(**terrain(math.isqrt(size))),
    "compiled": lambda size: es.Problem(**terrain(math.isqrt(size)), compile=True),
    "puzzle": puzzle,
    "cube": lambda size: es.Cube(scramble({100: 4, 10_000: 9, 100_000: 10}[size])),
    **{kind: across(kind) for kind in ("graph", "roads", "grid", "robot")},
}


def edge_table(size):
    return written(
        "edges.csv", ["from,to,cost", *map("{},{},{}".format, *columns(size))]
    )


def columns(size):
    return zip(*arcs(size), strict=True)


def dimacs(size):
    lines = [f"a {tail + 1} {head + 1} {cost}" for tail, head, cost in arcs(size)]
    return written("edges.gr", [f"p sp {size} {len(lines)}", *lines])


def graphml(size):
    edge = '<edge source="{}" target="{}"><data key="w">{}</data></edge>'
    head = '<graphml><key id="w" for="edge" attr.name="weight"/><graph>'
    nodes = map('<node id="{}"/>'.format, range(size))
    lines = [head, *nodes, *map(edge.format, *columns(size)), "</graph></graphml>"]
    return written("edges.graphml", lines)


def moving_ai(size):
    rows = list(map("".join, np.where(walls(size), "@", ".").tolist()))
    head = f"type octile\nheight {len(rows)}\nwidth {len(rows)}\nmap"
    return written("walls.map", [head, *rows])


def cell_table(size):
    np.savetxt(scratch("walls.csv"), walls(size), "%d", ",")
    return scratch("walls.csv")


def array(size):
    np.save(scratch("walls.npy"), walls(size))
    return scratch("walls.npy")


def image(size):
    Image.fromarray(np.uint8(255) * ~walls(size)).save(scratch("walls.png"))
    return scratch("walls.png")


def ros(size):
    settings = "resolution: 0.05", "origin: [0, 0, 0]", "negate: 0"
    thresholds = "occupied_thresh: 0.65", "free_thresh: 0.25"
    return written("map.yaml", [f"image: {image(size).name}", *settings, *thresholds])


READERS = {
    "Graph.from_edges": (arcs, es.Graph.from_edges),
    "Graph.read, CSV": (edge_table, es.Graph.read),
    "Graph.read, DIMACS": (dimacs, es.Graph.read),
    "Graph.read, GraphML": (graphml, es.Graph.read),
    "RoadMap.read": (town, es.RoadMap.read),
    "Grid.read, Moving AI": (moving_ai, es.Grid.read),
    "Grid.read, CSV": (cell_table, es.Grid.read),
    "Grid.read, NumPy": (array, es.Grid.read),
    "Grid.read, PNG": (image, es.Grid.read),
    "RobotMap.read": (ros, lambda file: es.RobotMap.read(file, radius=0.2)),
}


def command_files(lines, size=10_000):
    """Return maps, and files of that many questions."""

    def pairs(make):
        _, starts, goals, _ = make(size)
        both = (np.hstack([starts[i % 100], goals[i // 100]]) for i in range(lines))
        return (",".join(map(str, numbers)) for numbers in both)

    boards = (es.SlidingPuzzle.random((3, 3), seed=i).start for i in range(lines))
    return {
        "edges": edge_table(size),
        "town": town(size),
        "walls": moving_ai(size),
        "boards": written("boards.txt", (" ".join(map(str, b)) for b in boards)),
        "scrambles": written("turns.txt", (scramble(20, i) for i in range(lines))),
        "nodes": written("nodes.txt", pairs(graph)),
        "places": written("places.txt", pairs(roads)),
        "cells": written("cells.txt", pairs(grid)),
    }
