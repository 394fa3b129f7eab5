"""A judge of routes that reads the raw file itself, and shares no code with Estrella.

It works on single segments, `(from node, to node, way)`, and in metres.
"""

import heapq
import itertools
import math
from collections import defaultdict
from typing import NamedTuple

import networkx as nx
import osmium

ROADS = {"unclassified", "residential", "living_street", "service", "road"} | {
    kind + link
    for kind in ("trunk", "primary", "secondary", "tertiary")
    for link in ("", "_link")
}
FAST = {"motorway", "motorway_link"}
SLOW = {"track", "path", "cycleway", "ferry"}
WALKS = {"footway", "pedestrian", "bridleway", "steps"}
KEYS = {
    "car": ["motorcar", "motor_vehicle", "vehicle"],
    "bike": ["bicycle", "vehicle"],
    "foot": ["foot"],
}
BY_DEFAULT = {
    "car": ROADS | FAST,
    "bike": ROADS | SLOW,
    "foot": ROADS | SLOW | WALKS | {"corridor", "platform", "elevator"},
}
BY_TAG = {
    "car": SLOW | {"footway", "pedestrian", "busway"},
    "bike": FAST | WALKS | {"busway"},
    "foot": FAST | {"busway"},
}
OPEN = {"yes", "designated", "official", "permissive", "public", "dismount"}
LOCAL = {"destination", "customers"}
SHUT = {"no", "private", "permit", "agricultural", "forestry", "use_sidepath"}
GATES = {"gate", "lift_gate", "bump_gate", "entrance", "toll_booth", "border_control"}
GATES |= {"cattle_grid", "height_restrictor"}


class Rule(NamedTuple):
    """After the segments of `approach`, a route must not, or must, take an exit."""

    only: bool
    approach: list
    exits: list


def metres(a, b):
    (p, q), (r, s) = map(math.radians, a), map(math.radians, b)
    h = math.sin((r - p) / 2) ** 2
    h += math.cos(p) * math.cos(r) * math.sin((s - q) / 2) ** 2
    return 2 * 6_371_009 * math.asin(math.sqrt(h))


def said(tags, keys):
    return next((tags[k] for k in keys if tags.get(k) in OPEN | LOCAL | SHUT), None)


def back(segment):
    return segment[1], segment[0], segment[2]


class Referee:
    def __init__(self, path, profile="car"):
        self.profile, self.keys = profile, KEYS[profile]
        self.place, self.walls, self.ways, relations = {}, set(), {}, []
        self.around = defaultdict(list)  # Whichever way they are open.
        self.open = {}  # Whether each is for destinations only.
        for item in osmium.FileProcessor(str(path)):
            tags = dict(item.tags)
            if item.is_node():
                self.place[item.id] = item.lat, item.lon
                if "barrier" in tags and self._stops(tags):
                    self.walls.add(item.id)
            elif item.is_way():
                self._add_way(item.id, [node.ref for node in item.nodes], tags)
            else:
                relations.append(
                    (tags, [(m.role, m.type, m.ref) for m in item.members])
                )
        self.rules, self.ruled, self.begun_by = [], set(), defaultdict(list)
        for tags, members in relations:
            self._add_rules(tags, members)
        self.behind = self._behind()
        self.at = defaultdict(list)
        for node in self.around:
            self.at[self.place[node]].append(node)

    def _stops(self, tags):
        if own := said(tags, self.keys):
            return own in SHUT
        if tags.get("access") in SHUT or tags.get("locked") == "yes":
            return True
        if self.profile == "car":
            return tags["barrier"] not in GATES
        return tags["barrier"] in ("fence", "wall")

    def _add_way(self, way, nodes, tags):
        kind = "ferry" if tags.get("route") == "ferry" else tags.get("highway")
        sides = []
        for side in self._sides(tags):
            own = said(tags, [k for key in self.keys for k in (f"{key}:{side}", key)])
            kinds = BY_DEFAULT[self.profile] | (BY_TAG[self.profile] if own else set())
            word = own or said(tags, ["access"])
            banned = (
                tags.get("motorroad") == "yes" and self.profile != "car" and not own
            )
            if kind in kinds and word not in SHUT and not banned:
                sides.append((side, word in LOCAL))
        for u, v in itertools.pairwise(nodes if sides else []):
            if u != v and u in self.place and v in self.place:
                self.ways.setdefault(way, []).extend([(u, v, way), (v, u, way)])
                self.around[u].append((u, v, way))
                self.around[v].append((v, u, way))
                for side, local in sides:
                    self.open[(u, v, way) if side == "forward" else (v, u, way)] = local

    def _sides(self, tags):
        word = "no"
        if self.profile != "foot":
            implied = (
                tags.get("junction") == "roundabout" or tags.get("highway") in FAST
            )
            word = tags.get("oneway", "yes" if implied else "no")
        if self.profile == "bike" and tags.get("cycleway", "").startswith("opposite"):
            word = "no"
        for key in reversed(self.keys):
            word = tags.get(f"oneway:{key}", word)
        sides = {"yes": ["forward"], "-1": ["backward"], "reversible": []}
        return sides.get(word, ["forward", "backward"])

    def _add_rules(self, tags, members):
        kind = tags.get("restriction", "") if self.profile != "foot" else ""
        kind = tags.get(f"restriction:{self.keys[0]}", kind)
        if not kind or set(tags.get("except", "").split(";")) & set(self.keys):
            return
        ids = defaultdict(list)
        for role, of, ref in members:
            ids[role, of].append(ref)
        sources, via, targets = (
            [s for way in ids[role, "w"] for s in self.ways.get(way, [])]
            for role in ("from", "via", "to")
        )
        self.ruled |= {*ids["via", "n"], *(segment[0] for segment in via)}
        only = kind.startswith("only_")
        for first in sources:
            approach = [first]
            for _ in via:
                fresh = (s for s in via if not {s, back(s)} & set(approach))
                approach += [s for s in fresh if s[0] == approach[-1][1]][:1]
            if ids["via", "w"]:
                fits = {s[2] for s in approach[1:]} == set(ids["via", "w"])
            else:
                fits = first[1] in ids["via", "n"]
            exits = [s for s in targets if s[0] == approach[-1][1]]
            if fits and (exits or (only and ids["to", "w"] and not targets)):
                self.begun_by[first].append(len(self.rules))
                self.rules.append(Rule(only, approach, exits))

    def _behind(self):
        """Return the segments that hang on the rest by a destination road alone."""
        everything = nx.DiGraph([s[:2] for s in self.open])
        public = nx.MultiDiGraph([s[:2] for s, local in self.open.items() if not local])
        public.add_nodes_from(everything)
        behind = set()
        for whole in nx.strongly_connected_components(everything):
            parts = nx.strongly_connected_components(public.subgraph(whole))
            main = max(
                parts, key=lambda part: self._length(public.subgraph(part).edges)
            )
            for node in whole:
                for s in self.around[node]:
                    if s[1] in whole and not (node in main and s[1] in main):
                        behind.add(s)
        return behind

    def _length(self, segments):
        return sum(metres(self.place[s[0]], self.place[s[1]]) for s in segments)

    def _obeying(self, pending, segment):
        """Return the rules under way after `segment`, or None if it breaks one."""
        after = [(number, 1) for number in self.begun_by.get(segment, [])]
        for number, done in pending:
            only, approach, exits = self.rules[number]
            if done == len(approach):
                if (segment in exits) != only:
                    return None
            elif segment == approach[done]:
                after.append((number, done + 1))
            elif only:
                return None
        return frozenset(after)

    def _may_turn_back(self, last):
        node = last[1]
        if node in self.walls or (
            len(self.around[node]) > 2 and node not in self.ruled
        ):
            return True
        pending = self._obeying([], last)
        return all(
            s == back(last) or s not in self.open or self._obeying(pending, s) is None
            for s in self.around[node]
        )

    def steps(self, state):
        """Yield the legal states after (segment, rules under way, 0 to 2).

        The number is 0 until a public road is taken, and 2 once they are left again.
        """
        last, pending, stage = state
        for segment in self.around[last[1]]:
            after = self._obeying(pending, segment)
            if segment not in self.open or after is None:
                continue
            if last[0] is not None:
                if segment == back(last):
                    if not self._may_turn_back(last):
                        continue
                elif last[1] in self.walls:
                    continue
            if self.open[segment]:
                yield segment, after, 2 if stage else 0
            elif segment in self.behind:
                yield segment, after, stage
            elif stage < 2:
                yield segment, after, 1

    def allows(self, path):
        """Say whether a path of nodes' (lat, lon) is a legal route."""
        states = {((None, node, None), frozenset(), 0) for node in self.at[path[0]]}
        for point in path[1:]:
            after = (step for state in states for step in self.steps(state))
            states = {step for step in after if self.place[step[0][1]] == point}
        return bool(states)

    def distances(self, start, factors=None, goals=None):
        """Return the least cost from the node `start` to each, until all `goals`."""
        order, closed, least = itertools.count(), set(), {}
        wanted = set(goals or self.around)
        frontier = [(0, next(order), ((None, start, None), frozenset(), 0))]
        while frontier and wanted:
            cost, _, state = heapq.heappop(frontier)
            if state not in closed and cost < math.inf:
                closed.add(state)
                wanted.discard(state[0][1])
                least.setdefault(state[0][1], cost)
                for step in self.steps(state):
                    price = self._length(step[:1]) * (factors or {}).get(step[0][2], 1)
                    heapq.heappush(frontier, (cost + price, next(order), step))
        return least

    def usable_nodes(self, roads):
        """Return the nodes that a place can name: alone there, and on no island."""
        nodes = [there[0] for there in self.at.values() if len(there) == 1]
        moved = roads.nearest([self.place[node] for node in nodes])[1]
        return [node for node, gap in zip(nodes, moved, strict=True) if gap < 1e-6]

    def temptations(self):
        """Map the node before each restriction to the nodes on every side of it."""
        goals = defaultdict(set)
        for _, approach, _ in self.rules:
            goals[approach[0][0]] |= {s[1] for a in approach for s in self.around[a[1]]}
        return goals

    def judge(self, roads, start, goals, factors=None):
        """Check the routes of a map read by distance, and count those that exist."""
        least, place = self.distances(start, factors, goals), self.place
        results = [roads.route(place[start], place[goal]) for goal in goals]
        for goal, result in zip(goals, results, strict=True):
            case = start, goal, result.cost, least.get(goal)
            assert math.isclose(result.cost, least.get(goal, math.inf), abs_tol=1e-4), (
                case
            )
            if result:
                path = list(result.path)
                assert (path[0], path[-1]) == (place[start], place[goal]), case
                assert self.allows(path), case
                length = sum(itertools.starmap(metres, itertools.pairwise(path)))
                assert math.isclose(result.metres, length, abs_tol=1e-4), case
        return sum(map(bool, results))
