"""Rubik's cube as a problem.

Its solvers need NumPy, so each is imported when it is called for.
"""

import inspect
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from estrella.core.costs import Step
from estrella.core.display import Displayed
from estrella.core.errors import InputError, brief, choice, refuse_unknown
from estrella.core.problem import Heuristic
from estrella.core.result import Result, Stats, Status
from estrella.core.sizes import parse_limit
from estrella.core.views import Board
from estrella.cube import net
from estrella.cube.cubies import SOLVED, TURN_NAMES, Cubies
from estrella.cube.facelets import is_odd, stickers, upright
from estrella.cube.geometry import FACES
from estrella.cube.notation import as_text, effect, looks_like_facelets, read_facelets
from estrella.engine import methods
from estrella.engine.attempt import Attempt
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain
from estrella.engine.encoding import Encoding, Purpose, Route
from estrella.engine.interpreted import Interpreted
from estrella.engine.plans import general_plan, tightening
from estrella.engine.scaling.pool import checked_workers
from estrella.tables.watch import OutOfTimeError, Watch

METRICS = "half", "quarter"

_TURNS = {
    (size, metric): tuple(t for t in range(count) if metric == "half" or t % 3 != 1)
    for size, count in ((2, 9), (3, 18))
    for metric in METRICS
}


class Cube(Domain, Displayed):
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
        start, goal: Their facelets. The goal is held as the start is.
        size, metric: As they were given.
        best: The best `Result` that an optimal `solve` has held. It outlasts Ctrl-C.

    >>> import estrella as es
    >>> es.uniform_cost(es.Cube("R U2")).actions
    ['U2', "R'"]
    """

    named_by_actions = True

    best: Result | None = None
    listener: Callable[[Result], object] | None = None
    """It is given each `best` that is shorter than the one before."""

    def __init__(
        self,
        scramble: str | Iterable[str] | None = None,
        *,
        facelets: str | Iterable[object] | None = None,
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
        # The turns that cost 1, as numbers in `TURNS`.
        self.turns = _TURNS[self.size, self.metric]
        start = self._read_start(scramble, facelets)
        # `position` is the pieces that the same turns would bring to a solved cube.
        scheme, self.position = stickers(self.size).checked(start)
        self.goal = stickers(self.size).solved(scheme)
        if goal is not None:
            self.goal = self._read_goal(as_text(goal, "goal"), scheme)
            self.position = self.position_of(start)
        self.own_heuristic = heuristic is not None
        if compile and self.own_heuristic:
            raise InputError("compile=True needs the cube's built-in heuristic.")
        if compile is None and not self.own_heuristic:
            self.compiles_as = Cube
        super().__init__(
            start,
            self._successors,
            is_goal=self._is_goal,
            heuristic=self._estimate if heuristic is None else heuristic,
            admissible=admissible,
            compile=bool(compile),
        )

    def _read_start(self, scramble: object, facelets: object) -> str:
        if facelets is not None:
            return read_facelets(as_text(facelets, "facelets"))
        text = "" if scramble is None else as_text(scramble, "scramble")
        if looks_like_facelets(text, self.size):
            return read_facelets(text)
        return stickers(self.size).painted(FACES, effect(text, self.size))

    def _read_goal(self, text: str, scheme: str) -> str:
        """Return the goal in the start's symbols, and held as the start is."""
        kind = stickers(self.size)
        if looks_like_facelets(text, self.size):
            goal = read_facelets(text)
            try:
                own, _ = kind.checked(goal)
            except InputError as error:
                raise InputError(f"The goal is impossible. {error}") from None
            if set(own) != set(scheme):
                goal = goal.translate(str.maketrans(upright(own), upright(scheme)))
        else:
            goal = kind.painted(upright(scheme), effect(text, self.size, "goal"))
        held = kind.held_like(goal, kind.solved(scheme))
        if held is None or kind.scheme(held) != scheme:
            raise InputError(
                "The goal's colours are mirrored or otherwise arranged unlike the "
                "start's, so it is another cube."
            )
        return held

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
        self,
        table_limit: int | str | None = None,
        progress: bool = False,
        *,
        workers: int | None = None,
    ) -> Self:
        """Load the strongest tables within `table_limit`, building them if need be.

        They are those of both the fast mode and the optimal search. A build runs on
        `workers` threads, or on every core.
        """
        limit = parse_limit(table_limit, "table_limit")
        watch = Watch(progress=progress, workers=checked_workers(workers))
        if self.size == 2:
            from estrella.cube import plain

            plain.tables(2, self.metric, watch)  # At 3 MB, it counts against no limit.
        else:
            from estrella.cube import optimal, twophase

            twophase.prepare(self.metric, limit, watch)
            optimal.prepare(self.metric, limit, watch)
        return self

    def __str__(self) -> str:
        return net.draw(self.start)

    def __repr__(self) -> str:
        return f"<Cube {self.start}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"best": None, "listener": None}

    def identity(self) -> object:
        return "cube", self.start, self.goal, self.metric

    def _successors(self, state: str) -> list[Step]:
        turn = stickers(self.size).turns
        return [("".join(turn[t](state)), 1, TURN_NAMES[t]) for t in self.turns]

    def _is_goal(self, state: str) -> bool:
        return stickers(self.size).held_like(state, self.goal) == self.goal

    def position_of(self, state: str) -> Cubies:
        """Return the pieces that are solved by just the turns that solve `state`."""
        kind = stickers(self.size)
        scheme, pieces = kind.checked(state)
        goal = kind.pieces(kind.held_like(self.goal, state) or self.goal, scheme)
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
        """Keep the best answer so far, whenever it or its bound improves."""
        before, self.best = self.best, best
        if self.listener and (before is None or best.cost < before.cost):
            self.listener(best)

    def view(self, states: Sequence[str]) -> Board:
        return Board(net.layout(self.size), net.colours(self.start))

    def _estimate(self, state: str) -> int:
        from estrella.cube import plain

        return plain.estimate(self, state)

    def ready(self, budget: Budget) -> Self | None:
        if not self.own_heuristic:
            from estrella.cube import plain

            watch = Watch(budget.deadline, budget.progress is not None, budget.workers)
            try:
                plain.tables(self.size, self.metric, watch)
            except OutOfTimeError:
                return None
        return self

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        if self.own_heuristic:
            return Interpreted(self, purpose)
        from estrella.cube import plain

        return plain.CubeEncoding(self, purpose, compiled)

    def quick_answers(self, budget: Budget) -> Iterator[Result]:
        if self.size == 2:
            return super().quick_answers(budget)
        from estrella.cube.twophase import solve

        efforts = 5_000, 50_000, 500_000, 5_000_000, 20_000_000
        return tightening(lambda: solve(self, budget, None), efforts, budget)

    def plan(self, budget: Budget, optimal: bool, table_limit: int | None) -> Result:
        if self.own_heuristic:
            return general_plan(self, budget, optimal)
        if self.size == 2:  # Its table holds every distance, so IDA* never strays.
            return Attempt(self, methods.idastar(self)).proceed(budget)
        if not optimal:
            from estrella.cube import twophase

            result = twophase.solve(self, budget, table_limit)
            if result.status is not Status.STOPPED or result.reason:
                return result
        from estrella.cube.optimal import solve

        return solve(self, budget, table_limit)
