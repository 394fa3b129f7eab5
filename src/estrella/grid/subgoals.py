"""Subgoals: the cells at the corners of walls, where cheapest paths turn.

On a uniform grid, a cheapest path is a chain of unobstructed legs between subgoals. So
an index of those few cells serves the whole map (Uras, Koenig and Hernandez).
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from estrella.algorithms.containers.arcs import Arcs
from estrella.algorithms.containers.vector import Vector
from estrella.algorithms.hubs import ENTRY, MOST_NODES, Labelling, Meeting
from estrella.algorithms.transit import Query
from estrella.core.primitives import out_of_line, select
from estrella.graph.arrays import END, Array, compiled, compress, offsets
from estrella.graph.contracting import contract
from estrella.graph.index import transit_query
from estrella.grid.rays import SLANT, Rays, octile, sign, write_end, write_leg
from estrella.grid.terrain import Cell, Terrain

_BATCH = 256
_MOST_LINKS = 375_000
"""Indexing so many takes seconds. A very large map is allowed more."""
_FEW_ENDS = 24
_WIDEST_LABEL = 512
_CORE = 1024
"""The costs between so many of the highest subgoals are kept in a table."""

_EXACT_SLANT = round(SLANT * 2**38) / 2**38
"""Sums of this are not rounded, so equal paths tie, and need no shortcuts."""


@dataclass(slots=True, eq=False, repr=False)
class Corners(Rays):
    """Marks the cells that touch a wall only by its corner."""

    def marks(self, costs: Array, node: int, ahead: int, aside: int) -> bool:
        for a, b in (ahead, aside), (ahead, -aside), (-ahead, aside), (-ahead, -aside):
            if costs[node + a + b] == inf and costs[node + a] + costs[node + b] < inf:
                return True
        return False


@dataclass(slots=True, eq=False, repr=False)
class Links:
    """Finds the subgoals that a cell reaches with no other on the way."""

    rays: Corners
    numbers: Any
    """Each subgoal's number, by its cell."""
    found: Vector
    """Subgoals, each with the length of its leg."""

    def add_all(self, cells: Array, totals: Array) -> None:
        """Add the links of each cell, and note how many there are by then."""
        for i in range(len(cells)):
            self.add(cells[i])
            totals[i] = len(self.found)

    @out_of_line
    def add(self, node: int) -> None:
        rays = self.rays
        row, column = rays.cell(node)
        far = rays.width + rays.height
        west = self.look(rays.across(row, column, -1), node, -1, 0.0, far)
        east = self.look(rays.across(row, column, 1), node, 1, 0.0, far)
        for south in (-1, 1):
            place, step = rays.down(row, column, south), south * rays.width
            depth = self.look(place, node, step, 0.0, far)
            self.fan(row, column, (south, -1), west, depth)
            self.fan(row, column, (south, 1), east, depth)

    def fan(self, row: int, column: int, way: Any, breadth: int, depth: int) -> None:
        """Walk a diagonal and look to both sides, each time no farther than before."""
        (south, east), rays, length = way, self.rays, 0.0
        while rays.can_slant(row, column, south, east):
            row, column, length = row + south, column + east, length + _EXACT_SLANT
            node, place = row * rays.width + column, rays.across(row, column, east)
            if rays.is_stop(place):
                self.found.append((self.numbers[node], length))
                return
            breadth = self.look(place, node, east, length, breadth)
            place = rays.down(row, column, south)
            depth = self.look(place, node, south * rays.width, length, depth)

    def look(self, place: int, node: int, step: int, length: float, reach: int) -> int:
        """Add the subgoal in view within `reach`, if any; count the cells between."""
        if reach == 0:
            return 0
        steps = self.rays.cast(place, reach + 1)
        if steps > reach:
            return reach
        if not self.rays.is_wall(place + steps):
            self.found.append((self.numbers[node + steps * step], length + steps))
        return steps - 1


@dataclass(slots=True, eq=False, repr=False)
class Crossing:
    """Links both ends to the subgoals, and asks their index for the rest."""

    links: Links
    query: Query | Meeting
    subgoals: Any
    hopes: Any
    """The least that a path through each end may cost."""
    cells: Any
    """Room for a path, which ends where it does."""

    @classmethod
    def over(cls, arrays: dict[str, Array], shape: Cell, cells: Array) -> Self:
        subgoals = arrays["subgoals"]
        links = _links_to(subgoals, Corners(arrays["corners"], *shape), 2)
        path = np.empty(2 * len(subgoals), "i4")
        query: Query | Meeting
        if "labels" in arrays:
            labels, via = arrays["labels"].view(ENTRY), np.full(len(subgoals), inf)
            query = Meeting(arrays["first"], labels, via, path)
        else:
            query = transit_query(arrays, path)
        return cls(links, query, subgoals, np.empty(len(links.found.items)), cells)

    def run(self, start: int, goal: int) -> tuple[float, int, int, int, int]:
        """Return a path's length, its number of cells, and the search's counts."""
        cells, rays, ends = self.cells, self.links.rays, self.links.found
        length, apart = write_end(cells, rays, goal), rays.apart(start, goal)
        if self.is_clear(start, apart[0], apart[1]):
            return octile(apart), write_leg(cells, length, rays, start, goal), 0, 0, 0
        ends.clear()
        self.join(start)
        split = len(ends)
        self.join(goal)
        if len(ends) > _FEW_ENDS and 0 < split < len(ends):
            split = self.narrow(split, start, goal)
        _, turns, expanded, generated, reached = self.query.run(ends, split)
        cost = 0.0 if turns else inf
        for i in range(turns - 1, -2, -1):
            tail = self.subgoals[self.query.path[i]] if i >= 0 else start
            cost += octile(rays.apart(tail, goal))
            length, goal = write_leg(cells, length, rays, tail, goal), tail
        return cost, length, expanded, generated, reached

    def narrow(self, split: int, start: int, goal: int) -> int:
        """Drop the ends that cannot beat the likeliest two; return the new split."""
        ends = self.links.found
        pair = self.likeliest(0, split, goal), self.likeliest(split, len(ends), start)
        bound = self.query.run(pair, 1)[0] * (1 + 1e-9)
        kept = sources = 0
        for i in range(len(ends)):
            ends[kept] = ends[i]
            kept += self.hopes[i] <= bound
            sources = kept if i < split else sources
        ends.size = kept
        return sources

    def likeliest(self, begin: int, end: int, aim: int) -> Any:
        """Fill in the `hopes` of some ends, and return the one with the least."""
        ends, rays, best, least = self.links.found, self.links.rays, begin, inf
        for i in range(begin, end):
            hope = ends[i][1] + octile(rays.apart(self.subgoals[ends[i][0]], aim))
            self.hopes[i] = hope
            best, least = select(hope < least, i, best), min(hope, least)
        return ends[best]

    def join(self, node: int) -> None:
        if self.links.rays.is_stop(node):
            self.links.found.append((self.links.numbers[node], 0.0))
        else:
            self.links.add(node)

    def is_clear(self, start: int, rows: int, columns: int) -> bool:
        """Tell whether a leg, diagonal and then straight, is free from `start`."""
        rays, south, east = self.links.rays, sign(rows), sign(columns)
        row, column = rays.cell(start)
        for _ in range(min(abs(rows), abs(columns))):
            if not rays.can_slant(row, column, south, east):
                return False
            row, column = row + south, column + east
        excess = abs(rows) - abs(columns)
        place = rays.across(row, column, east)
        place = rays.down(row, column, south) if excess > 0 else place
        end = place + abs(excess)
        while place < end and not rays.is_wall(place):
            place = min(place + rays.cast(place, end - place), end)
        return not rays.is_wall(place)


def _links_to(subgoals: Array, rays: Corners, cells: int) -> Links:
    """Return `Links` with room for those of so many cells."""
    numbers = np.empty(rays.height * rays.width, "i4")
    numbers[subgoals] = np.arange(len(subgoals))
    most = 12 + 8 * min(rays.height, rays.width)
    return Links(rays, numbers, Vector(np.empty(cells * most, END)))


def build(terrain: Terrain, report: Callable[[int], None]) -> dict[str, Array] | None:
    """Return the subgoals and their index, or None if they are too dense for one."""
    rays = Corners.over(terrain)
    marks = (rays.words[::2] & ~rays.words[1::2]).astype("<i8").view("u1")
    subgoals = np.flatnonzero(np.unpackbits(marks, None, terrain.flat.size, "little"))
    links, found, counts = _links_to(subgoals, rays, _BATCH), [], []
    most, total = max(_MOST_LINKS, terrain.flat.size // 8), 0
    for cells in np.array_split(subgoals, len(subgoals) // _BATCH + 1):
        links.found.clear()
        arguments = links, cells, (totals := np.empty_like(cells))
        compiled(Links.add_all, *arguments)(*arguments)
        found.append(links.found.items[: len(links.found)].copy())
        counts.append(np.diff(totals, prepend=0))
        total += len(links.found)
        if total > most:
            return None
    tails = np.repeat(np.arange(len(subgoals)), np.concatenate(counts))
    legs = np.concatenate(found)
    arcs, _ = compress(len(subgoals), tails, legs["f0"], legs["f1"])
    # Labels are slow to fail, so near the limit they are not tried.
    arrays = _labels(arcs, report) if total < 0.7 * most else None
    arrays = arrays or contract(arcs, report, _CORE)
    return arrays and arrays | {
        "subgoals": subgoals,
        "corners": rays.words,
        "unit": np.array(terrain.least),
    }


def _labels(arcs: Arcs, report: Callable[[int], None]) -> dict[str, Array] | None:
    """Return hub labels, or None if they would be large."""
    size = len(arcs.first) - 1
    if size > MOST_NODES:
        return None
    labelling, hubs = Labelling.of(arcs, _WIDEST_LABEL), 0
    cover = compiled(Labelling.cover, labelling, 0)
    roots = deque(np.random.default_rng(0).permutation(size).tolist())
    while roots:
        uncovered = cover(labelling, root := roots.popleft())
        if uncovered < 0:
            return None
        if uncovered:
            roots.append(root)
            report(hubs := hubs + 1)
    used = np.flatnonzero(np.arange(_WIDEST_LABEL) < labelling.sizes[:, None])
    labels = labelling.entries.take(used).view("u1")
    return {"first": offsets(labelling.sizes), "labels": labels}
