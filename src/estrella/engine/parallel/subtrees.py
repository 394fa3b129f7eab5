"""Unfinished parts of a contour, and how they leave one loop and enter another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from estrella.algorithms.containers.storage import Allowance
from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import NO_NODE, Node
from estrella.core.costs import Step
from estrella.core.errors import InputError, brief
from estrella.engine.run import Run

_PARENT = "f2"
"""The field of a compiled node."""
_NAME_LENGTH = 24


@dataclass(frozen=True, eq=False)
class Subtrees:
    """Roots to search below, with the paths that lead to them."""

    rows: Any
    """Nodes, in a list or an array: ancestors, stacked roots, then unjudged roots."""
    ancestors: int
    stacked: int
    named: bool = False
    """Whether each row is only the name of a step, and the parent."""

    def portable(self) -> Self:
        """Return a form that means the same in another process.

        A user's states may not survive pickling as equals, and their order among
        their siblings may differ there. So each is found again by a digest.
        """
        if self.named or not isinstance(self.rows, list):
            return self
        rows = [(_name(step), parent) for _, _, parent, step in self.rows]
        return replace(self, rows=rows, named=True)


def split(loop: IDAStar, parts: int) -> list[Subtrees]:
    """Copy what is left of a loop's contour, in at most so many parts.

    The stack is dealt out like cards, so that each part has roots of every depth.
    """
    rows = _joined(loop.nodes, loop.stack, loop.children)
    parents, children = _parents(rows), len(loop.nodes) + len(loop.stack)
    roots = [*range(len(loop.nodes), children)]
    roots += range(loop.batch_start, loop.unexpanded)
    hands = [
        (roots[i::parts], range(children + i, len(rows), parts)) for i in range(parts)
    ]
    return [_select(rows, parents, *hand) for hand in hands if any(hand)]


def along(loop: IDAStar, path: list[Node]) -> Subtrees:
    """Return the subtree at the end of a path."""
    rows: Any = [(s, g, i - 1, step) for i, (s, g, _, step) in enumerate(path)]
    if not isinstance(loop.nodes, list):
        import numpy as np

        rows = np.array(rows, loop.nodes.items.dtype)
    return Subtrees(rows, len(path) - 1, 1)


def clear(loop: IDAStar) -> None:
    """Leave the loop with nothing more to search in its contour."""
    if not loop.space.terminates:
        loop.backtrack(NO_NODE)
    for vector in (loop.nodes, loop.stack, loop.children, loop.levels):
        vector.clear()
    loop.batch_start = loop.unexpanded = 0
    loop.goal = NO_NODE


def load(run: Run, subtrees: Subtrees, memory: Allowance) -> bool:
    """Make these all that a run has to search; say whether there was room."""
    loop = run.loop
    assert isinstance(loop, IDAStar)
    rows, first = subtrees.rows, subtrees.ancestors
    last = first + subtrees.stacked
    while run.room <= last:
        if not run.grow(memory):
            return False
    if subtrees.named:
        rows = _find(loop, rows, last)
    clear(loop)
    _fill(loop.nodes, rows[:first])
    _fill(loop.stack, rows[first:last])
    _fill(loop.children, rows[last:])
    loop.batch_start = loop.unexpanded = first
    if not loop.space.terminates:
        for number, node in enumerate(loop.nodes):
            loop.on_path[node[0]] = number
    return True


def _select(
    rows: Any, parents: list[int], stacked: Sequence[int], unjudged: Sequence[int]
) -> Subtrees:
    """Take some roots and their ancestors, and number them afresh."""
    kept, level = set[int](), {*stacked, *unjudged}
    while level := {parents[i] for i in level} - kept - {NO_NODE}:
        kept |= level
    ancestors = sorted(kept)
    numbers = {old: new for new, old in enumerate(ancestors)} | {NO_NODE: NO_NODE}
    order = [*ancestors, *stacked, *unjudged]
    renumbered = [numbers[parents[i]] for i in order]
    if isinstance(rows, list):
        pairs = zip(order, renumbered, strict=True)
        rows = [(*rows[i][:2], parent, rows[i][3]) for i, parent in pairs]
    else:
        rows = rows.take(order)
        rows[_PARENT] = renumbered
    return Subtrees(rows, len(ancestors), len(stacked))


def _joined(*vectors: Any) -> Any:
    if isinstance(vectors[0], list):
        return [node for vector in vectors for node in vector]
    import numpy as np

    # NumPy would copy the records a field at a time.
    data = b"".join(vector.items[: len(vector)].view("u1") for vector in vectors)
    return np.frombuffer(data, vectors[0].items.dtype)


def _parents(rows: Any) -> list[int]:
    if isinstance(rows, list):
        return [node[2] for node in rows]
    return rows[_PARENT].tolist()  # type: ignore[no-any-return]


def _fill(vector: Any, rows: Any) -> None:
    if isinstance(vector, list):
        vector += rows
    else:
        vector.items[: len(rows)].view("u1")[:] = rows.view("u1")
        vector.size = len(rows)


def _name(step: Step) -> str:
    from estrella.engine.scaling.fingerprint import fingerprint

    return fingerprint(step[0], step[1])[:_NAME_LENGTH]


def _find(loop: IDAStar, names: list[tuple[str, int]], judged: int) -> list[Node]:
    """Return the nodes that have these names, by following them from the starts."""
    nodes: list[Node] = []
    steps = {NO_NODE: _by_name(loop.starts)}
    for name, parent in names:
        if parent not in steps:
            steps[parent] = _by_name(loop.space.expand(nodes[parent][0]))
        if (step := steps[parent].get(name)) is None:
            raise InputError(
                "A state that was reached before cannot be found again; successors "
                "must depend only on the state, which must hold no hash or address."
            )
        state, g = step[0], step[1] + (0 if parent == NO_NODE else nodes[parent][1])
        if len(nodes) < judged:
            state, _ = loop.space.assess(state, loop.infinity)
        nodes.append((state, g, parent, step))
    return nodes


def _by_name(steps: Iterable[Step]) -> dict[str, Step]:
    named: dict[str, Step] = {}
    for step in steps:
        if (twin := named.setdefault(_name(step), step))[:1] != step[:1]:
            raise InputError(
                f"Another process cannot tell the states {brief(twin[0])} and "
                f"{brief(step[0])} apart; give them contents that differ."
            )
    return named
