"""Turn restrictions and barriers, as sequences of arcs that no route may contain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from estrella.graph.arrays import grouped
from estrella.roads.extract import Restriction
from estrella.roads.links import Links

Arcs: TypeAlias = tuple[int, ...]


class Turns:
    """The manoeuvres that a map forbids."""

    def __init__(
        self, links: Links, barriers: list[int], restrictions: list[Restriction]
    ) -> None:
        self.links = links
        self._leaving, self._first = grouped(links.tail, len(links.junctions))
        self.barriers = self._junctions(barriers)
        self.forbidden: set[Arcs] = {
            (back ^ 1, arc)
            for junction in self.barriers
            for back in self.leaving(junction)
            for arc in self.onward(back ^ 1)
        }
        ruled = set()
        for rule in restrictions:
            self.forbidden.update(self._forbidden_by(rule))
            ruled |= self._junctions(rule.via_nodes)
            ruled |= {self.head(arc) for arc in self._arcs(rule.via_ways)}
        self.forbidden.update(list(self._u_turns(ruled)))

    def head(self, arc: int) -> int:
        """Return the junction that `arc` enters."""
        return int(self.links.tail[arc ^ 1])

    def leaving(self, junction: int) -> list[int]:
        """Return the arcs that leave a junction, whether or not they are open."""
        rows = slice(self._first[junction], self._first[junction + 1])
        return self._leaving[rows].tolist()  # type: ignore[no-any-return]

    def onward(self, arc: int) -> list[int]:
        """Return the arcs that follow `arc` without turning back."""
        return [after for after in self.leaving(self.head(arc)) if after != arc ^ 1]

    def _junctions(self, nodes: list[int]) -> set[int]:
        return {j for j in map(self.links.junction, nodes) if j is not None}

    def _arcs(self, ways: list[int]) -> list[int]:
        links = (link for way in ways for link in self.links.of_way(way))
        return [arc for link in links for arc in (2 * link, 2 * link + 1)]

    def _way(self, arc: int) -> int:
        return int(self.links.way[arc >> 1])

    def _forbidden_by(self, rule: Restriction) -> Iterable[Arcs]:
        approaches = list(self._approaches(rule))
        named = [(*a, arc) for a in approaches for arc in self._exits(rule, a)]
        if rule.kind.startswith("no_"):
            return named
        if rule.targets and not self._arcs(rule.targets):
            # The one way on is closed or off the map. That opens no other.
            named = [(*approach, -1) for approach in approaches]
        allowed: dict[Arcs, set[int]] = defaultdict(set)
        for arcs in named:
            for i in range(1, len(arcs)):
                allowed[arcs[:i]].add(arcs[i])
        return [
            (*arcs, arc)
            for arcs, good in allowed.items()
            for arc in self.leaving(self.head(arcs[-1]))
            if arc not in good
        ]

    def _approaches(self, rule: Restriction) -> Iterator[Arcs]:
        """Yield the last arc of a `from` way, with the arcs through `via` after it."""
        via = self._junctions(rule.via_nodes)
        for arc in self._arcs(rule.sources):
            if rule.via_ways:
                yield from self._through((arc,), set(rule.via_ways))
            elif self.head(arc) in via:
                yield (arc,)

    def _through(self, arcs: Arcs, ways: set[int]) -> Iterator[Arcs]:
        """Yield the extensions of `arcs` along all of `ways`, listed in any order."""
        pending = [(arcs, ways)]
        while pending:
            arcs, ways = pending.pop()
            if not ways:
                yield arcs
            for arc in self.onward(arcs[-1]):
                way = self._way(arc)
                stays = len(arcs) > 1 and way == self._way(arcs[-1])
                if (stays or way in ways) and arc not in arcs and arc ^ 1 not in arcs:
                    pending.append(((*arcs, arc), ways - {way}))

    def _exits(self, rule: Restriction, approach: Arcs) -> list[int]:
        """Return the arcs of a `to` way that complete the manoeuvre."""
        last = approach[-1]
        exits = [arc for arc in self.onward(last) if self._way(arc) in rule.targets]
        if self._way(last) not in rule.targets:
            return exits
        # A way that is both `from` and `to` may run on through the junction.
        return [last ^ 1] if rule.kind.endswith("u_turn") or not exits else exits

    def _u_turns(self, ruled: set[int]) -> Iterator[Arcs]:
        """Yield the U-turns that would dodge a rule: at it, or before a next junction.

        Elsewhere a U-turn in mid-street gains nothing, so none needs forbidding.
        """
        guarded, pending = set(ruled), list(ruled)
        while pending:
            for back in self.leaving(pending.pop()):
                arc, neighbour = back ^ 1, self.head(back)
                ways_on = [b for b in self.onward(arc) if self.links.access[b]]
                if any((arc, after) not in self.forbidden for after in ways_on):
                    yield arc, back
                if neighbour not in guarded and len(self.leaving(neighbour)) == 2:
                    guarded.add(neighbour)
                    pending.append(neighbour)
