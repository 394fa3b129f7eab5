"""Rubik's cube as a problem."""

import importlib
import inspect
import random
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any, Self

from estrella.core.costs import Step
from estrella.core.errors import InputError, brief, choice, refuse_unknown
from estrella.core.problem import Heuristic
from estrella.core.result import Result, Stats, Status
from estrella.core.sizes import parse_size
from estrella.cube import net
from estrella.cube.cubies import SOLVED, TURN_NAMES, Cubies
from estrella.cube.facelets import is_odd, looks_like_facelets, stickers
from estrella.cube.geometry import FACES
from estrella.cube.notation import effect
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import Encoding, Purpose, Route
from estrella.engine.interpreted import Interpreted
from estrella.engine.plans import general_plan
from estrella.tables.watch import Watch

METRICS = "half", "quarter"

_TURNS = {
    (size, metric): tuple(t for t in range(count) if metric == "half" or t % 3 != 1)
    for size, count in ((2, 9), (3, 18))
    for metric in METRICS
}


class Cube(Domain):
    """The 3x3x3 or the 2x2x2.

    A state is a string of facelets: the faces in the order URFDLB, each row by row.
    An action is a face turn such as "R'", for the cube as it is held at the start.
    The goal may be reached in any orientation, so a 2x2x2 needs only U, R and F.

    Args:
        scramble: Moves in WCA notation, made on a solved cube.
        facelets: Or the stickers themselves, in any six symbols.
        size: 3 or 2.
        metric: "half" counts any turn of a face as 1, and "quarter" counts R2 as 2.
        goal: A pattern, as a scramble or as facelets. By default, the solved cube.
        heuristic: Your own, in place of the built-in tables.
        admissible: False if your own heuristic may overestimate.
        compile: True or False fixes the engine of `astar` and the other algorithms.
            By default a search is compiled once it has run for as long as that takes.

    Attributes:
        goal: The goal's facelets, held as the start is.
        position: The pieces that the same turns would bring to a solved cube.
        turns: The turns that cost 1, as numbers in `TURNS`.

    >>> import estrella as es
    >>> es.uniform_cost(es.Cube("R U2")).actions
    ['U2', "R'"]
    """

    def __init__(
        self,
        scramble: str | Iterable[str] | None = None,
        *,
        facelets: str | None = None,
        size: int = 3,
        metric: str = "half",
        goal: str | Iterable[str] | None = None,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        compile: bool | None = None,
        **unknown: None,
    ) -> None:
        if unknown:
            refuse_unknown(unknown, inspect.signature(Cube).parameters)
        if size not in (2, 3):
            raise InputError(f"A cube's size must be 2 or 3, not {brief(size)}.")
        if scramble is not None and facelets is not None:
            raise InputError("Give a scramble or facelets=, not both.")
        self.size = int(size)
        self.metric = metric if metric in METRICS else choice(metric, METRICS, "metric")
        self.turns = _TURNS[self.size, self.metric]
        start = self._read_start(scramble, facelets)
        scheme, self.position = stickers(self.size).checked(start)
        self.goal = stickers(self.size).solved(scheme)
        if goal is not None:
            self.goal = self._read_goal(_text(goal, "goal"), solved=self.goal)
            self.position = self.position_of(start)
        self.own_heuristic = heuristic is not None
        if compile and self.own_heuristic:
            raise InputError("compile=True needs the cube's built-in heuristic.")
        super().__init__(
            start,
            self._successors,
            is_goal=self._is_goal,
            heuristic=heuristic,
            admissible=admissible,
        )

    def _read_start(self, scramble: object, facelets: object) -> str:
        if facelets is not None:
            return "".join(_text(facelets, "facelets").split())
        text = "" if scramble is None else _text(scramble, "scramble")
        if looks_like_facelets(text, self.size):
            return "".join(text.split())
        return stickers(self.size).painted(FACES, effect(text, self.size))

    def _read_goal(self, text: str, solved: str) -> str:
        """Return the goal in the start's symbols, and held as the start is."""
        kind = stickers(self.size)
        # Letters that name faces say how the cube is held for the goal's moves.
        is_standard = kind.held_like(kind.solved(FACES), solved) == solved
        scheme = FACES if is_standard else kind.scheme(solved)
        if looks_like_facelets(text, self.size):
            goal = "".join(text.split())
            try:
                own, _ = kind.checked(goal)
            except InputError as error:
                raise InputError(f"The goal is impossible. {error}") from None
            if set(own) != set(scheme):
                own = FACES if kind.solved(own) in self._standard() else own
                goal = goal.translate(str.maketrans(own, scheme))
        else:
            goal = kind.painted(scheme, effect(text, self.size, "goal"))
        held = kind.held_like(goal, solved)
        if held is None or kind.scheme(held) != kind.scheme(solved):
            raise InputError(
                "The goal's colours are mirrored or otherwise arranged unlike the "
                "start's, so it is another cube."
            )
        return held

    def _standard(self) -> list[str]:
        kind = stickers(self.size)
        return kind.orientations(kind.solved(FACES))

    @classmethod
    def at(cls, position: Cubies, size: int = 3, **options: Any) -> Self:
        """Return the cube whose pieces are in `position`."""
        kind = stickers(2 if size == 2 else 3)
        facelets = kind.painted(FACES, position.permutation())
        return cls(facelets=facelets, size=size, **options)

    @classmethod
    def random(cls, seed: int | None = None, *, size: int = 3, **options: Any) -> Self:
        """Return a cube drawn uniformly from all positions.

        >>> Cube.random(seed=1).start == Cube.random(seed=1).start
        True
        """
        generator = random.Random(seed)
        corners = generator.sample(range(8), 8)
        edges = generator.sample(range(12), 12)
        if is_odd(corners) != is_odd(edges):
            edges[:2] = edges[1::-1]
        twists = [generator.randrange(3) for _ in range(7)]
        flips = [generator.randrange(2) for _ in range(11)]
        twists.append(-sum(twists) % 3)
        flips.append(sum(flips) % 2)
        position = Cubies(*map(tuple, (corners, twists, edges, flips)))
        return cls.at(position, size, **options)

    def prepare(
        self, table_limit: int | str | None = None, progress: bool = False
    ) -> Self:
        """Load the strongest tables within `table_limit`, building them if need be."""
        limit = None if table_limit is None else parse_size(table_limit, "table_limit")
        for name in ("twophase", "optimal") if self.size == 3 else ("pocket",):
            _solver(name).prepare(self.metric, limit, Watch(progress=progress))
        return self

    def __str__(self) -> str:
        return net.draw(self.start)

    def __repr__(self) -> str:
        return f"<Cube {self.start}>"

    def _successors(self, state: str) -> list[Step]:
        turn = stickers(self.size).turns
        return [("".join(turn[t](state)), 1, TURN_NAMES[t]) for t in self.turns]

    def _is_goal(self, state: str) -> bool:
        return stickers(self.size).held_like(state, self.goal) == self.goal

    def position_of(self, state: str) -> Cubies:
        """Return the pieces that are solved by just the turns that solve `state`."""
        kind = stickers(self.size)
        scheme = kind.scheme(state)
        goal = kind.pieces(kind.held_like(self.goal, state) or self.goal, scheme)
        pieces = kind.pieces(state, scheme)
        return pieces if goal == SOLVED else goal.inverse().then(pieces)

    def route(self, turns: Sequence[int]) -> Route:
        """Return the solution that makes these of `TURNS`."""
        if self.metric == "quarter":
            turns = [q for t in turns for q in ((t - 1,) * 2 if t % 3 == 1 else (t,))]
        turn, path = stickers(self.size).turns, [self.start]
        for t in turns:
            path.append("".join(turn[t](path[-1])))
        return Route(path, [TURN_NAMES[t] for t in turns], list(range(len(path))))

    def result(self, turns: Sequence[int], stats: Stats, optimal: bool) -> Result:
        """Return a solver's answer. It is also optimal if it meets the stats' bound."""
        path, actions, _ = self.route(turns)
        cost = len(actions)
        optimal = optimal or cost <= stats.lower_bound
        bound = stats.lower_bound = cost if optimal else stats.lower_bound
        return Result(Status.SOLVED, stats, "", path, actions, cost, optimal, bound)

    def report(self, best: Result) -> None:
        """Hear of the best answer so far, whenever it or its bound improves."""

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        return Interpreted(self, purpose)

    def plan(self, budget: Budget, optimal: bool, table_limit: int | None) -> Result:
        if self.own_heuristic:
            return general_plan(self, budget, optimal)
        result: Result
        if self.size == 2:
            result = _solver("pocket").solve(self, budget)
        else:
            solver = _solver("optimal" if optimal else "twophase")
            result = solver.solve(self, budget, table_limit)
        return result


def _solver(name: str) -> ModuleType:
    """Import a solver when it is first needed, since it needs NumPy."""
    return importlib.import_module(f"estrella.cube.{name}")


def _text(value: object, what: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    raise InputError(f"The {what} must be text, not {brief(value)}.")
