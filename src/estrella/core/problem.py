"""A search problem, described by the user's own functions."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Self

from estrella.core.costs import Cost, State, Step, checked_cost, checked_state
from estrella.core.errors import InputError, brief, did_you_mean, refuse_unknown

Heuristic = Callable[[State], Cost] | Mapping[State, Cost]


class _Missing:
    """An argument that was left out. `None` cannot say so: it is a valid state."""

    def __repr__(self) -> str:
        return "..."


MISSING: Any = _Missing()


@dataclass(frozen=True)
class Neighbors:
    """The successor function made from `neighbors=`: every step costs 1."""

    neighbors: Callable[[State], Iterable[State]]

    def __call__(self, state: State) -> Iterator[Step]:
        return zip(self.neighbors(state), repeat(1))


@dataclass(frozen=True)
class Operators:
    """The successor function made from named operators, each with its cost."""

    operators: tuple[tuple[Any, Callable[[State], State], Cost], ...]

    def __call__(self, state: State) -> Iterator[Step]:
        for name, operator, cost in self.operators:
            child = operator(state)
            if child is not None:
                yield child, cost, name


@dataclass(frozen=True)
class Goals:
    """The goal test made from `goal=` or `goals=`."""

    states: frozenset[State]

    def __call__(self, state: State) -> bool:
        return state in self.states


@dataclass(frozen=True)
class Estimates:
    """The heuristic made from a mapping."""

    table: Mapping[State, Cost]

    def __call__(self, state: State) -> Cost:
        try:
            return self.table[state]
        except KeyError:
            raise InputError(
                f"The heuristic has no estimate for {brief(state)}."
            ) from None


def no_heuristic(state: State) -> int:
    """Estimate nothing."""
    return 0


def no_goal(state: State) -> bool:
    """Accept nothing: the goal test of a problem that is only explored."""
    return False


class Problem:
    """Where to start, how to move and when to stop.

    Args:
        start: Any hashable value. Or give several as `starts`.
        successors: Gives the `(state, cost)` or `(state, cost, action)` steps from
            a state. Or give `neighbors`, which gives states that cost 1 to reach.
        goal: The state to reach. Or give several as `goals`, or a test as
            `is_goal`. Only `distances` does without.
        heuristic: A function or mapping that estimates the cost left from a state;
            `math.inf` marks a dead end.
        admissible: False if the heuristic may overestimate. No proof then uses it.
        compile: Run the functions as machine code. A state must then be an integer
            or a fixed-length tuple of integers.

    Attributes:
        starts: The distinct starts, as a tuple.
        successors: The function from a state to its steps, however they were given.
        is_goal: The goal test, likewise.
        heuristic: The function from a state to its estimate; 0 if none was given.

    >>> import estrella as es
    >>> problem = es.Problem(1, neighbors=lambda n: [n + 1, 2 * n], goal=10)
    >>> es.solve(problem).path
    [1, 2, 4, 5, 10]
    """

    starts: tuple[State, ...]
    successors: Callable[[State], Iterable[Step]]
    is_goal: Callable[[State], bool]
    heuristic: Callable[[State], Cost]

    def __init__(
        self,
        start: State = MISSING,
        successors: Callable[[State], Iterable[Step]] | None = None,
        *,
        starts: Iterable[State] | None = None,
        neighbors: Callable[[State], Iterable[State]] | None = None,
        goal: State = MISSING,
        goals: Iterable[State] | None = None,
        is_goal: Callable[[State], bool] | None = None,
        heuristic: Heuristic | None = None,
        admissible: bool = True,
        compile: bool = False,
        **unknown: None,
    ) -> None:
        if unknown:
            refuse_unknown(unknown, inspect.signature(Problem).parameters)
        self.starts = _states("start", start, starts)
        if not self.starts:
            raise InputError("A problem needs start=, or at least one of starts=.")
        self.successors = _successor_function(successors, neighbors)
        self.is_goal = _goal_test(goal, goals, is_goal)
        self.heuristic = _heuristic_function(heuristic)
        self.admissible = admissible
        self.compile = compile

    @property
    def start(self) -> State:
        """The start, or the first of several."""
        return self.starts[0]

    @classmethod
    def from_operators(
        cls,
        start: State = MISSING,
        operators: Mapping[Any, Callable[[State], State]] = MISSING,
        costs: Mapping[Any, Cost] | None = None,
        **options: Any,
    ) -> Self:
        """Describe a problem as textbooks do, by named operators.

        An operator returns the next state, or `None` where it does not apply, and
        costs 1 unless `costs` names it. The other keywords are those of `Problem`.

        >>> import estrella as es
        >>> operators = {"double": lambda n: 2 * n, "add one": lambda n: n + 1}
        >>> problem = es.Problem.from_operators(3, operators, {"double": 2}, goal=7)
        >>> es.solve(problem).actions
        ['double', 'add one']
        """
        costs = {} if costs is None else costs
        if not isinstance(operators, Mapping) or not isinstance(costs, Mapping):
            raise InputError("operators= and costs= map each operator's name to it.")
        for name in costs:
            if name not in operators:
                raise InputError(
                    f"costs= names {brief(name)}, which is not among the operators "
                    f"{brief(list(operators))}{did_you_mean(name, operators)}"
                )
        table = tuple(
            (
                name,
                _function(f"The operator {brief(name)}", operator),
                checked_cost(costs.get(name, 1), f"The cost of {brief(name)}"),
            )
            for name, operator in operators.items()
        )
        return cls(start, Operators(table), **options)


def _states(name: str, one: State, many: Iterable[State] | None) -> tuple[State, ...]:
    """Return the distinct states given as `name=` or as its plural."""
    if many is None:
        many = [] if one is MISSING else [one]
    elif one is not MISSING:
        raise InputError(f"Give {name}= or {name}s=, not both.")
    elif isinstance(many, str) or not isinstance(many, Iterable):
        raise InputError(f"{name}s= takes a list of states; for one, use {name}=.")
    return tuple(dict.fromkeys(checked_state(state, f"The {name}") for state in many))


def _function(what: str, value: Any) -> Callable[[State], Any]:
    if not callable(value):
        raise InputError(f"{what} must be a function of a state, not {brief(value)}.")
    return value  # type: ignore[no-any-return]


def _successor_function(
    successors: object, neighbors: object
) -> Callable[[State], Iterable[Step]]:
    if (successors is None) == (neighbors is None):
        raise InputError("A problem needs either successors= or neighbors=.")
    if successors is None:
        return Neighbors(_function("neighbors=", neighbors))
    return _function("successors=", successors)


def _goal_test(
    goal: State, goals: Iterable[State] | None, is_goal: object
) -> Callable[[State], bool]:
    if goal is MISSING and goals is None:
        return no_goal if is_goal is None else _function("is_goal=", is_goal)
    if is_goal is not None:
        raise InputError("Give only one of goal=, goals= and is_goal=.")
    if inspect.isfunction(goal):
        raise InputError("goal= takes a state; give a function as is_goal=.")
    return Goals(frozenset(_states("goal", goal, goals)))


def _heuristic_function(heuristic: object) -> Callable[[State], Cost]:
    if heuristic is None:
        return no_heuristic
    if isinstance(heuristic, Mapping):
        return Estimates(heuristic)
    return _function("heuristic=", heuristic)
