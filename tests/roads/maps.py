"""Small OpenStreetMap files, drawn or generated."""

import itertools
import random
import shlex
from xml.sax.saxutils import quoteattr

import estrella as es

STEP = 0.001
"""Degrees from one row or column of a drawing to the next: about 111 m."""


def write_osm(path, nodes, ways, relations=()):
    """Write {id: (lat, lon, tags)}, {id: (nodes, tags)} and [(members, tags)]."""

    def tagged(tags):
        return "".join(f'<tag k="{k}" v={quoteattr(v)}/>' for k, v in tags.items())

    with open(path, "w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">\n')
        for i, (lat, lon, tags) in nodes.items():
            where = f'lat="{lat:.7f}" lon="{lon:.7f}"'
            file.write(f'<node id="{i}" {where}>{tagged(tags)}</node>\n')
        for i, (refs, tags) in ways.items():
            body = "".join(f'<nd ref="{ref}"/>' for ref in refs)
            file.write(f'<way id="{i}">{body}{tagged(tags)}</way>\n')
        for i, (members, tags) in enumerate(relations, 1):
            member = '<member role="{}" type="{}" ref="{}"/>'
            body = "".join(itertools.starmap(member.format, members))
            body += tagged({"type": "restriction"} | tags)
            file.write(f'<relation id="{i}">{body}</relation>\n')
        file.write("</osm>\n")
    return path


class Sketch:
    """A map whose nodes are the letters of a drawing, and whose ways spell them out.

    A way is "abc" or "abc key=value ...", and a relation "from via... to key=value".
    A letter that is not drawn is a node that the file lacks.
    """

    def __init__(self, path, drawing, *ways, relations=(), barriers=()):
        self.at = {
            letter: (round(-row * STEP, 7), round(column * STEP, 7))
            for row, line in enumerate(drawing.split("/"))
            for column, letter in enumerate(line)
            if letter.isalpha()
        }
        tags = {words[0]: tags for words, tags in map(_parse, barriers)}
        nodes = {ord(n): (*self.at[n], tags.get(n, {})) for n in sorted(self.at)}
        ways = {
            self.id(words[0]): (map(ord, words[0]), {"highway": "residential"} | tags)
            for words, tags in map(_parse, ways)
        }
        relations = [
            ([self._member(w, i, len(words)) for i, w in enumerate(words)], tags)
            for words, tags in map(_parse, relations)
        ]
        self.file = write_osm(path, nodes, ways, relations)

    @staticmethod
    def id(word):
        return int.from_bytes(word.encode())

    def _member(self, word, i, size):
        role = "from" if i == 0 else "to" if i == size - 1 else "via"
        return role, "way" if word[1:] else "node", self.id(word)

    def read(self, *profile, **options):
        return es.RoadMap.read(self.file, *profile, **options)

    def spell(self, result):
        """Return the letters of a path, with "." for a point between nodes."""
        letters = {place: letter for letter, place in self.at.items()}
        return "".join(letters.get(place, ".") for place in result.path)

    def route(self, ends, *profile):
        return self.spell(self.read(*profile).route(*map(self.at.get, ends)))


def _parse(text):
    words = shlex.split(text)
    tags = dict(word.split("=", 1) for word in words if "=" in word)
    return [word for word in words if "=" not in word], tags


def random_town(path, seed, side=6):
    """Write a ragged grid with every kind of rule, some of them overlapping."""
    rng, nodes, ways = random.Random(seed), {}, {}

    def node(row, column):
        lat, lon = (STEP * (x + rng.uniform(-0.2, 0.2)) for x in (row, column))
        barrier = rng.choices(["bollard", "gate", None], [1, 1, 50])[0]
        nodes[len(nodes) + 1] = (
            48 + lat,
            11 + lon,
            {"barrier": barrier} if barrier else {},
        )
        return len(nodes)

    corners = {at: node(*at) for at in itertools.product(range(side), repeat=2)}
    for (row, column), corner in corners.items():
        for down, right in (0, 1), (1, 0), (0, 1), (0, 0):
            other = corners.get((row + down, column + right))
            if other and rng.random() < (0.8 if down else 0.55 if right else 0.05):
                bends = range(rng.randrange(3) if down or right else 2)
                inner = [node(row + down / 2, column + right / 2) for _ in bends]
                tags = {"highway": "residential"} | rng.choice(_WAY_TAGS)
                ways[len(ways) + 1] = [corner, *inner, other], tags
    relations = [_random_restriction(rng, ways) for _ in range(side * side)]
    if clipped := [n for n in nodes if n > len(corners) and rng.random() < 0.01]:
        nodes = {n: node for n, node in nodes.items() if n not in clipped}
    return write_osm(path, nodes, ways, [r for r in relations if r])


_WAY_TAGS = [
    *[{}] * 16,
    {"oneway": "yes"},
    {"oneway": "-1"},
    {"oneway": "yes", "oneway:bicycle": "no"},
    {"access": "destination"},
    {"motor_vehicle": "destination"},
    {"highway": "footway"},
]


def _random_restriction(rng, ways):
    """Restrict a random walk of two to four ways, or a U-turn."""
    ends = {way: {refs[0], refs[-1]} for way, (refs, _) in ways.items()}
    walk = [rng.choice([way for way in ways if len(ends[way]) == 2])]
    passed = rng.sample(sorted(ends[walk[0]]), 2)
    for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2, 3])):
        onward = [w for w in ways if ends[w] & set(passed) == {passed[-1]} != ends[w]]
        if not onward:
            return None
        walk.append(rng.choice(onward))
        passed += ends[walk[-1]] - set(passed)
    via = [("via", "way", way) for way in walk[1:-1]] or [("via", "node", passed[1])]
    members = [("from", "way", walk[0]), *via, ("to", "way", walk[-1])]
    kind = rng.choice(["no", "no", "only"]) + ("_left_turn" if walk[1:] else "_u_turn")
    key = rng.choice(
        ["restriction"] * 5 + ["restriction:motorcar", "restriction:bicycle"]
    )
    return members, {key: kind} | rng.choice([{}, {}, {}, {"except": "psv;bicycle"}])
