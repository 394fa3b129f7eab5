"""A cube and one of the tables, as a problem for the engine."""

from itertools import pairwise

from estrella.algorithms.loop import Node
from estrella.cube.coordinates import undo
from estrella.cube.cubies import SOLVED, Cubies
from estrella.cube.optimal import ladder
from estrella.cube.optimal.space import LAYOUT, enter, make_space
from estrella.cube.optimal.table import Design
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import Encoding, Purpose, Route
from estrella.tables.watch import OutOfTimeError, Watch


class Shortest(Domain):
    """For IDA* alone. Its actions are numbers in `TURNS`, and it gives no path."""

    def __init__(self, position: Cubies, design: Design) -> None:
        super().__init__(position, _no_steps, goal=SOLVED, compile=True)
        self.design = design

    def identity(self) -> object:
        return "cubies", tuple(self.start), self.design.metric

    def ready(self, budget: Budget) -> "Shortest | None":
        watch = Watch.over(budget)
        try:
            ladder.load(self.design, watch)
        except OutOfTimeError:
            return None
        return self

    def tables_in_use(self) -> object:
        return self.design.name

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        table = ladder.load(self.design, Watch())
        space = make_space(table, self.design.metric, self.start)
        return _BothEnds(space, [enter(self.start)], compiled, layout=LAYOUT)


def _no_steps(position: Cubies) -> tuple[()]:
    return ()


class _BothEnds(Encoding):
    def route(self, nodes: list[Node]) -> Route:
        """Join the turns that were found from the start to those found from the end."""
        ends: list[list[int]] = [[], []]
        for parent, child in pairwise(node[0] for node in nodes):
            *_, end, _ = parent
            *_, last, other, inverted, _ = child
            ends[end].append(last if inverted == end else other)
        turns = ends[0] + [undo(turn) for turn in reversed(ends[1])]
        return Route([], turns, [nodes[-1][1]])
