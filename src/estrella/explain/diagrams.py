"""The search tree, as it stands at the end, in SVG and in Graphviz's DOT."""

import textwrap
from collections.abc import Iterator
from html import escape

from estrella.core.trace import Trace
from estrella.engine.domain import Domain
from estrella.explain.sentences import figure
from estrella.explain.story import Story
from estrella.explain.tree import layout

MOST_NODES = 2000
"""A diagram has this many nodes at most, beside those of the solution."""

_LOOKS = {
    "open": ("#ffffff", "#0072b2", False),
    "closed": ("#e3e7ec", "#59636e", False),
    "solution": ("#ffe2a8", "#b36b00", False),
    "pruned": ("#ffffff", "#8c959f", True),
    "replaced": ("#f3f4f6", "#8c959f", True),
    "dropped": ("#f3f4f6", "#8c959f", True),
}
"""The fill, the line and whether it is dashed."""

_LABEL_WIDTH, _LABEL_LINES = 28, 10
_LETTER, _LINE, _PADDING, _GAP, _MARGIN = 7.3, 15, 7, 12, 16
_DROP = 34


class _Diagram:
    """The nodes to draw, each with its parent, its look and the lines of its label."""

    def __init__(self, trace: Trace) -> None:
        self.story = story = Story(trace)
        present = [n for n, node in enumerate(story.nodes) if node.status != "absent"]
        # The layout wants parents first, and SMA* may have moved a node to a later one.
        kept: dict[int, int] = {}
        solution = [n for n in present if story.nodes[n].solution]
        for node in present[:MOST_NODES] + solution:
            line: list[int] = []
            above: int | None = node
            while above is not None and above not in kept:
                line.append(above)
                above = story.nodes[above].parent
            kept |= {n: i for i, n in enumerate(reversed(line), len(kept))}
        self.nodes = [story.nodes[node] for node in kept]
        self.parents = [
            None if n.parent is None else kept[n.parent] for n in self.nodes
        ]
        self.labels = [self._label(node) for node in kept]
        statuses = ("solution" if n.solution else n.status for n in self.nodes)
        self.looks = ["closed" if status == "path" else status for status in statuses]
        self.caption = [story.title]
        if story.steps and story.steps[-1].threshold is not None:
            self.caption[0] += f", at the threshold {figure(story.steps[-1].threshold)}"
        if len(kept) < len(present):
            self.caption.append(f"{len(kept):,} of {len(present):,} nodes are drawn.")
        self.caption += filter(None, [story.notice])

    def _label(self, number: int) -> list[str]:
        story, node = self.story, self.story.nodes[number]
        problem, name = story.trace.problem, story.name(number)
        lines = textwrap.wrap(name, _LABEL_WIDTH, max_lines=_LABEL_LINES)
        if isinstance(problem, Domain) and "/" in name and problem.labels_have_rows:
            rows = [row.split() for row in name.split("/")[:_LABEL_LINES]]
            width = max(len(cell) for row in rows for cell in row)
            lines = [" ".join(cell.rjust(width) for cell in row) for row in rows]
        memory = "" if node.remembered is None else f" ({figure(node.remembered)})"
        return [*lines, story.formula(node, node.f) + memory]


def dot(trace: Trace) -> Iterator[str]:
    """Yield the lines of a DOT file."""
    tree = _Diagram(trace)
    yield "digraph search {"
    yield f"  graph [label={_quoted(tree.caption)}, labelloc=t, ordering=out];"
    yield '  node [shape=box, fontname="monospace"];'
    for node, parent in enumerate(tree.parents):
        fill, line, dashed = _LOOKS[tree.looks[node]]
        width = 3 if tree.looks[node] == "solution" else 1
        dashes = "dashed" if dashed else "solid"
        style = f'color="{line}", penwidth={width}, style="{dashes}'
        label = _quoted(tree.labels[node])
        yield f'  {node} [label={label}, fillcolor="{fill}", {style},rounded,filled"];'
        if parent is not None:
            yield f'  {parent} -> {node} [{style}"];'
    yield "}"


def _quoted(lines: list[str]) -> str:
    """Write a DOT string. Graphviz reads entities in it, as well as escapes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'


def svg(trace: Trace) -> Iterator[str]:
    """Yield the lines of an SVG file."""
    tree = _Diagram(trace)
    longest = max((len(line) for label in tree.labels for line in label), default=0)
    width = round(longest * _LETTER) + 2 * _PADDING
    height = max(map(len, tree.labels), default=0) * _LINE + 2 * _PADDING
    top = _MARGIN + (len(tree.caption) + 1) * (_LINE + _PADDING) + _GAP
    corners = [
        (round(_MARGIN + x * (width + _GAP)), top + depth * (height + _DROP))
        for x, depth in layout(tree.parents)
    ]
    heading, right = _heading(tree)
    right = max([right, *(x + width for x, _ in corners)]) + _MARGIN
    bottom = max([top, *(y + height for _, y in corners)]) + _MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right}" height="{bottom}" '
        f'viewBox="0 0 {right} {bottom}" font-family="monospace" font-size="12" '
        'fill="#1f2328" xml:space="preserve">'
    )
    yield f"<title>{escape(tree.caption[0])}</title>"
    yield '<rect width="100%" height="100%" fill="#ffffff"/>'
    yield from heading
    for node, (x, y) in enumerate(corners):
        look, label, middle = tree.looks[node], tree.labels[node], x + width // 2
        if (parent := tree.parents[node]) is not None:
            start = corners[parent][0] + width // 2, corners[parent][1] + height
            yield f'<path d="M{start[0]} {start[1]}L{middle} {y}" {_stroke(look)}/>'
        yield _box(x, y, width, height, look)
        base = y + (height - len(label) * _LINE) // 2 + _LINE - 4
        for row, line in enumerate(label):
            bold = ' font-weight="bold"' if row < len(label) - 1 else ""
            style = f' text-anchor="middle"{bold}'
            yield _text(middle, base + row * _LINE, line, style)
    yield "</svg>"


def _heading(tree: _Diagram) -> tuple[list[str], int]:
    """Return the caption and the key to the looks, and where they end on the right."""
    x, y, parts = _MARGIN, _MARGIN + _LINE, []
    for line in tree.caption:
        parts.append(_text(x, y, line))
        y += _LINE + _PADDING
    for look in _LOOKS:
        if look in tree.looks:
            parts += _box(x, y - 11, 20, 14, look), _text(x + 26, y, look)
            x += 40 + round(len(look) * _LETTER)
    return parts, max(x, _MARGIN + round(max(map(len, tree.caption)) * _LETTER))


def _box(x: int, y: int, width: int, height: int, look: str) -> str:
    size = f'x="{x}" y="{y}" width="{width}" height="{height}" rx="5"'
    return f'<rect class="{look}" {size} fill="{_LOOKS[look][0]}" {_stroke(look)}/>'


def _stroke(look: str) -> str:
    _, line, dashed = _LOOKS[look]
    dashes = ' stroke-dasharray="4 3"' if dashed else ""
    return f'stroke="{line}" stroke-width="{3 if look == "solution" else 1}"{dashes}'


def _text(x: int, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}"{style}>{escape(text)}</text>'
