"""Where the nodes of a tree are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(slots=True)
class _Edge:
    """One side of a subtree: an x for each level, the deepest first, less `shift`."""

    levels: list[float]
    shift: float = 0

    def top(self, count: int) -> list[float]:
        return [x + self.shift for x in self.levels[-count:]]

    def over(self, other: "_Edge") -> "_Edge":
        """Return this edge, continued downward by the other if that is longer."""
        count = len(self.levels)
        if count >= len(other.levels):
            return self
        other.levels[-count:] = [x - other.shift for x in self.top(count)]
        return other


def layout(parents: Sequence[int | None]) -> list[tuple[float, int]]:
    """Return each node's x and depth in a tidy drawing, in linear time.

    Parents must come before their children. Each stands midway over its own, subtrees
    are as close as they can be, neighbours are at least 1 apart, and the least x is 0.

    >>> layout([None, 0, 0, 1, 1])
    [(1.0, 0), (0.5, 1), (1.5, 1), (0.0, 2), (1.0, 2)]
    """
    root = len(parents)  # It is not drawn; it holds a forest together.
    children: list[list[int]] = [[] for _ in range(root + 1)]
    for node, parent in enumerate(parents):
        children[root if parent is None else parent].append(node)
    offsets, outlines = [0.0] * root, dict[int, tuple[_Edge, _Edge]]()
    for node in [*reversed(range(root)), root]:
        left, right, x = _Edge([]), _Edge([]), 0.0
        for child in children[node]:
            near, far = outlines.pop(child)
            if shared := min(len(right.levels), len(near.levels)):
                gaps = zip(right.top(shared), near.top(shared), strict=True)
                x = offsets[child] = max(a - b for a, b in gaps) + 1
                near.shift, far.shift = near.shift + x, far.shift + x
                near, far = left.over(near), far.over(right)
            left, right = near, far
        for child in children[node]:
            offsets[child] -= x / 2
        for edge in left, right:
            edge.shift -= x / 2
            edge.levels.append(-edge.shift)
        outlines[node] = left, right
    places: list[tuple[float, int]] = []
    for offset, parent in zip(offsets, parents, strict=True):
        x, depth = (0, -1) if parent is None else places[parent]
        places.append((x + offset, depth + 1))
    least = min((x for x, _ in places), default=0)
    return [(x - least, depth) for x, depth in places]
