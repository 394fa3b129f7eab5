"""A trace as one web page, whose script draws a story and knows no search."""

import base64
import hashlib
import json
import math
from bisect import bisect_right
from collections import Counter
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from estrella.core.costs import Cost
from estrella.core.problem import Goals
from estrella.core.result import count
from estrella.core.text import inert
from estrella.core.trace import Trace
from estrella.core.views import Board, Map
from estrella.engine.domain import Domain
from estrella.explain.sentences import figure
from estrella.explain.story import Node, Story

_SCRIPTS = "canvas", "replay", "board", "map", "tree", "panels", "main"
_FIELDS = "state", "origin", "parent", "status", "f", "remembered", "rank", "solution"
_MOST_CONTOURS, _MOST_GOALS = 18, 50

_OPEN = "Open", ["open"], "next first"
_CLOSED = "Closed", ["closed"], "latest first"
_LISTS = {
    "idastar": [_OPEN, ("Path", ["path", "goal"], "deepest first")],
    "smastar": [("In memory", ["open", "goal"], ""), ("Dropped", ["dropped"], "")],
}
"""Each list's title, the statuses of its nodes, and a word on their order."""


def render(trace: Trace) -> str:
    """Return a page that needs nothing else, and whose policy lets it fetch nothing."""
    story, folder = Story(trace), files(__package__) / "web"
    style = (folder / "page.css").read_text("utf-8")
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    data = json.dumps(_data(story), separators=(",", ":"), allow_nan=False)
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        title=escape(story.title),
        story=data.replace("<", "\\u003c"),  # So no name can end its element.
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
    )


def _hash(source: str) -> str:
    digest = hashlib.sha256(source.encode()).digest()
    return f"sha256-{base64.b64encode(digest).decode()}"


def _data(story: Story) -> dict[str, Any]:
    """Give the nodes as they end, and for each step the values that it replaced."""
    nodes, trace = story.nodes, story.trace
    columns = {
        name: [_plain(story, node, name, getattr(node, name)) for node in nodes]
        for name in _FIELDS
    }
    contour = columns["contour"] = [-1] * len(nodes)
    labels, bands = _contours([event.f for event in trace.expansions])
    taken = list(zip(trace.expansions, bands, strict=True))[::-1]
    steps = []
    for step in story.steps:
        changes, band = list[Any](), -1
        for number, name, old, new in step.changes:
            changes += number, name, _plain(story, nodes[number], name, old)
            if new in ("absent", "dropped"):
                changes += number, "contour", contour[number]
                contour[number] = -1
        if step.node is not None and taken and taken[-1][0].node == step.node:
            changes += step.node, "contour", contour[step.node]
            band = contour[step.node] = taken.pop()[1]
        node = -1 if step.node is None else step.node
        threshold = "" if step.threshold is None else figure(step.threshold)
        steps.append((node, step.sentence, threshold, band, changes))
    if not steps:
        obstacle = isinstance(trace.problem, Domain) and trace.problem.obstacle()
        steps.append((-1, f"The search took no step. {obstacle or ''}", "", -1, []))
    totals = Counter(bands)
    return {
        "summary": _summary(story),
        "notice": story.notice,
        "formula": _formula(trace),
        "lists": _LISTS.get(trace.algorithm, [_OPEN, _CLOSED]),
        "names": story.names,
        "nodes": columns,
        "steps": steps,
        "contours": [{"label": x, "total": totals[k]} for k, x in enumerate(labels)],
        "view": _view(story),
    }


def _plain(story: Story, node: Node, field: str, value: Any) -> Any:
    """Costs go as text, since JavaScript's numbers hold neither fractions nor 2**60."""
    if field == "f":
        text = story.formula(node, value)
        return text.replace("->", "\u2192").replace("inf", "\u221e")
    if field == "remembered":
        return "" if value is None else figure(value)
    return -1 if value is None else value if isinstance(value, str) else int(value)


def _summary(story: Story) -> str:
    goals = [node for node in story.nodes if node.status == "goal"]
    expanded = sum(event.kind == "expand" for event in story.trace.events)
    work = f"{count(expanded, 'node')} expanded"
    if not goals:
        return work
    ends = f"{story.name(0)} to {story.names[goals[-1].state]}"
    one_start = sum(node.origin is None for node in story.nodes) == 1
    by_actions = getattr(story.trace.problem, "named_by_actions", False)
    route = ends if one_start and len(ends) < 50 and not by_actions else "A path"
    return f"{route} at cost {figure(goals[-1].g)}, with {work}"


def _formula(trace: Trace) -> str:
    of_g, of_h = trace.weights
    if trace.algorithm == "smastar":
        return "g + h = f \u2192 f backed up (least f dropped)"
    weight = "" if of_h == 1 else f"{figure(of_h)} * "
    return f"g + {weight}h = f" if of_g else "f = h"


def _contours(values: list[Cost]) -> tuple[list[str], list[int]]:
    """Return a label for each contour, and each value's. Many values share bands."""
    # Sums of floats differ in dust, which their figures do not show.
    exact = {figure(f): f for f in sorted(set(values))}
    if len(exact) <= _MOST_CONTOURS:
        numbers = {label: k for k, label in enumerate(exact)}
        return list(exact), [numbers[figure(f)] for f in values]
    low, *_, high = (f for f in exact.values() if f < math.inf)
    least = float(min(max(high - low, 1e-300), 1e300)) / (_MOST_CONTOURS - 1)
    power = 10 ** math.floor(math.log10(least))
    width = next(n * power for n in (1, 2, 5, 10) if n * power >= least)
    first = low // width
    edges = [(first + k) * width for k in range(_MOST_CONTOURS)]
    edges = [edge for edge in edges if edge <= high]
    bands = [max(bisect_right(edges, f) - 1, 0) for f in values]
    return [f"{figure(edge)}+" for edge in edges], bands


def _view(story: Story) -> dict[str, Any] | None:
    problem, states = story.trace.problem, story.states
    if not isinstance(problem, Domain) or not states:
        return None
    goals = [event.state for event in story.trace.events if event.kind == "goal"]
    is_goal = problem.is_goal
    if isinstance(is_goal, Goals) and len(is_goal.states) <= _MOST_GOALS:
        goals = list(is_goal.states)
    view = problem.view([*states, *goals])
    if isinstance(view, Board):
        return {"kind": "board", "marks": states} | vars(view)
    return _map(view, len(states)) if view else None


def _map(view: Map, states: int) -> dict[str, Any]:
    """Measure in cells, or else in ten-thousandths of the map, to write few digits."""
    left, top, right, bottom = view.box
    scale = 1 if view.layers else 10_000 / max(right - left, bottom - top)

    def place(x: float, y: float) -> list[int]:
        return [math.floor((x - left) * scale), math.floor((y - top) * scale)]

    def line(xy: Any) -> list[int]:
        return [n for point in map(place, xy[::2], xy[1::2]) for n in point]

    points = [place(*point) for point in view.points.tolist()]
    layers = [
        (name, *image.shape, base64.b64encode(image.tobytes()).decode())
        for name, image in view.layers.items()
    ]
    return {
        "kind": "map",
        "size": place(right, bottom),
        "points": points[:states],
        "goals": points[states:],
        "layers": layers,
        "lines": list(map(line, view.lines)),
        "towns": [(*place(x, y), inert(name)) for x, y, name in view.towns],
        "tolls": [(*place(x, y), toll) for x, y, toll in view.tolls],
        "directed": view.directed,
        "loose": view.loose,
        "note": view.note,
    }
