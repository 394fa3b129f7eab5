"""A search that can be stopped and resumed."""

from contextlib import nullcontext
from typing import Any, Unpack

from estrella.core.errors import choice, refuse_unknown
from estrella.core.problem import Problem
from estrella.core.result import Result
from estrella.engine.attempt import Attempt, require_problem
from estrella.engine.budget import Budget, Keywords
from estrella.engine.domain import Domain
from estrella.engine.methods import METHODS, OPTIONS, anytime
from estrella.engine.parallel.team import TEAM_OPTIONS, Team

_METHODS = METHODS | {"anytime": anytime}


class Search:
    """A search that stops at a limit and goes on when it is run again.

    Args:
        problem: Any problem.
        algorithm: "astar", "uniform_cost", "greedy", "idastar", "smastar", or
            "anytime", which returns its best solution so far when a limit strikes.
        options: The keywords of the function of that name, such as `weight` or
            `workers`. Limits among them hold for every `run`.

    >>> import estrella as es
    >>> problem = es.Problem(1, neighbors=lambda n: [n + 1, 2 * n], goal=100)
    >>> search = es.Search(problem, "astar")
    >>> print(search.run(max_expansions=10).status)
    stopped
    >>> search.run().cost
    8
    """

    def __init__(
        self, problem: Problem, algorithm: str = "astar", **options: Any
    ) -> None:
        require_problem(problem)
        name = choice(algorithm, _METHODS, "algorithm")
        own = OPTIONS.get(name, [])
        refuse_unknown(options, [*own, *Keywords.__annotations__])
        chosen = {option: options.pop(option) for option in own if option in options}
        workers, executor, checkpoint = (chosen.pop(o, None) for o in TEAM_OPTIONS)
        self._team = None
        if any(each is not None for each in (workers, executor, checkpoint)):
            self._team = Team(problem, workers, executor, checkpoint, eager=False)
        self._limits: Any = options
        self._problem = problem
        self._attempt = Attempt(problem, _METHODS[name](problem, **chosen))

    def run(self, **limits: Unpack[Keywords]) -> Result:
        """Search on. Limits count from this call, and a trace from the first.

        A new `max_cost` or `trace` holds from now on, and starts the search afresh.
        """
        given = self._limits | limits
        self._limits |= {k: given[k] for k in ("max_cost", "trace") if k in given}
        trace = given.pop("trace", None)
        with (
            Budget(given, trace) as budget,
            self._team.serving(budget) if self._team else nullcontext(),
        ):
            result = self._attempt.proceed(budget)
            if isinstance(self._problem, Domain):
                result.subject = self._problem
            return budget.finish(result)
