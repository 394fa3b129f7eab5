"""A graph whose paths are exactly the legal routes.

Its nodes are states: a junction, with as much of the route so far as decides what may
come next. Most junctions have one state, which shares their number. Only those that a
rule touches get more, by the automaton of Aho and Corasick over forbidden sequences.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from estrella.graph.arrays import Array, grouped
from estrella.roads.links import Links, runs
from estrella.roads.profiles import Access
from estrella.roads.turns import Arcs, Turns


class Phase(IntEnum):
    """Roads with `access=destination` may only begin a route or end it."""

    LEAVING = 0
    THROUGH = 1
    ARRIVING = 2


class State(NamedTuple):
    """A junction, a phase, and the last arcs, if they begin a forbidden sequence."""

    junction: int
    phase: Phase = Phase.THROUGH
    history: Arcs = ()


@dataclass
class States:
    """The graph. An edge takes one arc, and no two edges join the same two states.

    Attributes:
        tail, head, arc: For each edge, in the order of the arcs.
        first_edge: For each arc, the first edge that takes it; then their number.
        after: For each arc, the state at its end, of a route that starts on it.
        start: For each junction, the state of a route that starts there.
        junction: For each state, where it is.
        at, first_at: The states by junction, and where each junction's begin.
        keys, keyed: The edges' `tail << 32 | head` in order, and the arc for each.
    """

    tail: Array
    head: Array
    arc: Array
    first_edge: Array
    after: Array
    start: Array
    junction: Array
    at: Array
    first_at: Array
    keys: Array
    keyed: Array

    def at_junction(self, junction: int) -> Any:
        """Return the list of the states at a junction."""
        return self.at[self.first_at[junction] : self.first_at[junction + 1]].tolist()

    def before(self, arc: int) -> Any:
        """Return the list of the states from which `arc` may be taken."""
        return self.tail[self.first_edge[arc] : self.first_edge[arc + 1]].tolist()

    def edges_of(self, arcs: Array) -> Array:
        """Return the edges that take any of `arcs`."""
        return runs(self.first_edge[arcs], self.first_edge[arcs + 1])[0]

    def arcs_along(self, path: Array) -> Array:
        """Return the arcs that lead from each state of `path` to the next."""
        keys = path[:-1].astype(np.int64) << 32 | path[1:]
        return np.asarray(self.keyed[self.keys.searchsorted(keys)])


def legal_states(turns: Turns) -> States:
    """Build the graph: with arrays where no rule applies, and then state by state."""
    links, automaton = turns.links, _Automaton(turns)
    arcs = np.flatnonzero(links.access)
    head, start = links.heads().copy(), np.arange(len(links.junctions))
    after = head.copy()
    for arc in automaton.notable_arcs():
        head[arc] = automaton.step(State(links.tail[arc]), arc)
        after[arc] = automaton.step(State(links.tail[arc], Phase.LEAVING), arc)
    for junction in automaton.local:
        start[junction] = automaton.number(State(junction, Phase.LEAVING))
    edges = np.column_stack([links.tail[arcs], head[arcs], arcs])
    edges = np.vstack([edges, np.array(automaton.edges(), int).reshape(-1, 3)])
    order, first_edge = grouped(edges[:, 2], len(links.tail))
    tail, head, arcs = np.ascontiguousarray(edges[order].T)
    added = np.array([state.junction for state in automaton.added], int)
    where = np.append(np.arange(len(start)), added)
    at = grouped(where, len(start))
    keys, keyed = np.unique(tail << 32 | head, return_index=True)
    return States(
        tail, head, arcs, first_edge, after, start, where, *at, keys, arcs[keyed]
    )


class _Automaton:
    """Numbers the states beyond the plain ones, as steps lead to them."""

    def __init__(self, turns: Turns) -> None:
        self.turns, self.links = turns, turns.links
        local = self.links.access == Access.DESTINATION
        self.keeps_phase = local | _behind(self.links) if local.any() else local
        self.local = set(self.links.tail[self.keeps_phase].tolist())
        self.prefixes = {s[:i] for s in turns.forbidden for i in range(1, len(s))}
        # With a state of its own at the end of each, a path tells parallel arcs apart.
        self.prefixes |= {(arc,) for arc in _parallel_arcs(self.links)}
        self.added: list[State] = []
        self.numbers: dict[State, int] = {}

    def notable_arcs(self) -> list[int]:
        """Return the open arcs that may lead from a plain state to another kind."""
        arcs = {prefix[0] for prefix in self.prefixes}
        arcs.update(np.flatnonzero(self.keeps_phase).tolist())
        return sorted(arc for arc in arcs if self.links.access[arc])

    def number(self, state: State) -> int:
        if state.phase is Phase.LEAVING and state.junction not in self.local:
            state = state._replace(phase=Phase.THROUGH)
        if state == State(state.junction):
            return state.junction
        if state not in self.numbers:
            self.numbers[state] = len(self.links.junctions) + len(self.added)
            self.added.append(state)
        return self.numbers[state]

    def step(self, state: State, arc: int) -> int:
        """Return the number of the state after `arc`, or -1 if it may not be taken."""
        phase, access, arcs = state.phase, self.links.access[arc], (*state.history, arc)
        suffixes = [arcs[i:] for i in range(len(arcs))]
        if not access or not self.turns.forbidden.isdisjoint(suffixes):
            return -1
        if not self.keeps_phase[arc]:
            if phase is Phase.ARRIVING:
                return -1
            phase = Phase.THROUGH
        elif access == Access.DESTINATION and phase is Phase.THROUGH:
            phase = Phase.ARRIVING
        history = next((s for s in suffixes if s in self.prefixes), ())
        return self.number(State(self.turns.head(arc), phase, history))

    def edges(self) -> list[tuple[int, int, int]]:
        """Return the edges from the added states, which adds those that they reach."""
        return [
            (self.numbers[state], head, arc)
            for state in self.added
            for arc in self.turns.leaving(state.junction)
            if (head := self.step(state, arc)) >= 0
        ]


def components(size: int, tails: Array, heads: Array, connection: str) -> Array:
    """Label each node with its "weak" or "strong" component."""
    matrix = coo_array((np.ones(len(tails), bool), (tails, heads)), (size, size))
    return np.asarray(connected_components(matrix, connection=connection)[1])


def _parallel_arcs(links: Links) -> list[int]:
    """Return each open arc that joins the same junctions as an earlier one."""
    arcs = np.flatnonzero(links.access)
    _, firsts = np.unique((links.tail << 32 | links.heads())[arcs], return_index=True)
    return np.delete(arcs, firsts).tolist()


def _behind(links: Links) -> Array:
    """Mark the arcs that only a road with `access=destination` joins to the rest.

    Whoever is bound for one of them has business on that road.
    """
    size, tail, head = len(links.junctions), links.tail, links.heads()
    whole, part = (
        components(size, tail[used], head[used], "strong")
        for used in (links.access > Access.NO, links.access == Access.YES)
    )
    # Of the public parts of each whole, the longest is the one that others are behind.
    within = np.flatnonzero((links.access == Access.YES) & (part[tail] == part[head]))
    metres = np.bincount(part[tail[within]], links.lengths(within >> 1), size)[part]
    longest = np.zeros(size)
    np.maximum.at(longest, whole, metres)
    main = (metres == longest[whole]) & (metres > 0)
    return (whole[tail] == whole[head]) & ~(main[tail] & main[head])
