"""What a search's outcome proves, and so what its result may claim."""

import dataclasses
import math
import sys
import traceback
import warnings
from itertools import takewhile

from estrella.algorithms.idastar import IDAStar
from estrella.algorithms.loop import EXHAUSTED, FOUND, FULL, IMPROVED
from estrella.algorithms.smastar import SMAStar
from estrella.core.costs import Cost, as_number
from estrella.core.errors import HeuristicWarning, InputError, brief
from estrella.core.problem import Problem, no_goal
from estrella.core.result import Result, Stats, Status, count, show
from estrella.core.trace import Trace
from estrella.engine.budget import Budget
from estrella.engine.domain import Domain, has_own_heuristic
from estrella.engine.driver import Driver
from estrella.engine.encoding import Purpose, Route
from estrella.engine.evidence import overestimate
from estrella.engine.methods import Method
from estrella.engine.parallel.driver import SharingDriver


def require_problem(problem: object) -> None:
    if not isinstance(problem, Problem):
        raise InputError(
            f"Expected a problem, such as Problem(...), not {brief(problem)}."
        )


def require_goal(problem: Problem) -> None:
    if problem.is_goal is no_goal:
        raise InputError("The problem needs goal=, goals= or is_goal=.")


class Attempt:
    """A driver, and the judge of what its outcome proves."""

    def __init__(self, problem: Problem, method: Method) -> None:
        require_goal(problem)
        self.problem, self.method = problem, method
        self.driver: Driver | None = None
        self._informed_work: Stats | None = None
        self._version = 0

    @property
    def out_of_memory(self) -> bool:
        return self.driver is not None and self.driver.outcome == FULL

    @property
    def is_shared(self) -> bool:
        """Whether workers have a part in the search."""
        return isinstance(self.driver, SharingDriver) and self.driver.is_shared

    def proceed(self, budget: Budget, patience: float = math.inf) -> Result:
        """Search on within `budget`, for at most `patience` seconds.

        The result's `stats` include `budget.earlier`. To go on with another attempt,
        set that to them.
        """
        problem = self.problem
        self._refuse_change()
        if isinstance(problem, Domain) and (reason := problem.obstacle()):
            stats = Stats(self.method.name, lower_bound=math.inf)
            return self._unsearched(Status.NO_SOLUTION, stats, reason, budget)
        prepares = self.driver is None and self.method.purpose.informed
        if prepares and isinstance(problem, Domain):
            if (ready := problem.ready(budget)) is None:
                stats = dataclasses.replace(budget.earlier, algorithm=self.method.name)
                return self._unsearched(Status.STOPPED, stats, budget.spent(), budget)
            self.problem = problem = ready
        terms = budget.max_cost, budget.events
        if self.driver is None or (self.driver.max_cost, self.driver.events) != terms:
            self.driver = _driver(problem, self.method, budget)
            self._informed_work = None
        driver = self.driver
        driver.proceed(budget, patience)
        route, limit = None, budget.spent()
        if driver.outcome == FOUND:
            route = driver.run.encoding.route(driver.run.loop.solution())
        elif driver.outcome in (FULL, IMPROVED) or limit:
            best = driver.run.loop.incumbent()
            route = driver.run.encoding.route(best) if best else None
        stats = driver.stats(self._informed_work or budget.earlier)
        assumes = driver.method.purpose.informed and has_own_heuristic(problem)
        trusted = not assumes or self._heuristic_holds(route)
        if not trusted:
            stats.lower_bound = 0
            if driver.outcome == EXHAUSTED:
                return self._proceed_blind(budget, stats)
        result = _result(driver, budget, limit, route, stats, trusted)
        result.assumes_admissible = assumes and trusted
        result = problem.finish(result) if isinstance(problem, Domain) else result
        result.trace = driver.trace()
        return result

    def _unsearched(
        self, status: Status, stats: Stats, reason: str, budget: Budget
    ) -> Result:
        result = Result(status, stats, reason, lower_bound=stats.lower_bound)
        if budget.events:
            result.trace = Trace(self.method.name, (1, 1), [], True, self.problem)
        return result

    def _refuse_change(self) -> None:
        version = self.problem.version() if isinstance(self.problem, Domain) else 0
        if self.driver is not None and version != self._version:
            raise InputError("The map was updated after this search began; start anew.")
        self._version = version

    def _heuristic_holds(self, route: Route | None) -> bool:
        if not self.problem.admissible:
            return False
        if fault := overestimate(self.problem, route):
            warnings.warn(fault, HeuristicWarning, stacklevel=_callers_level())
        return not fault

    def _proceed_blind(self, budget: Budget, stats: Stats) -> Result:
        """Search again without a heuristic that may have pruned every solution."""
        blind = dataclasses.replace(self.method, purpose=Purpose.BLIND, exact=False)
        self.driver = Driver(self.problem, blind, budget.max_cost, budget.events)
        self._informed_work = stats
        return self.proceed(budget)


def _driver(problem: Problem, method: Method, budget: Budget) -> Driver:
    if budget.team and issubclass(method.loop, IDAStar):
        return SharingDriver(problem, method, budget.max_cost, budget.team)
    return Driver(problem, method, budget.max_cost, budget.events)


def no_solution(max_cost: Cost) -> str:
    """Say what an exhausted search has proved."""
    if max_cost < math.inf:
        return f"No path to a goal costs {show(max_cost)} or less."
    return "No goal can be reached."


def _callers_level() -> int:
    """Return the `stacklevel` of the first frame outside this package."""
    frames = traceback.walk_stack(sys._getframe(1))
    packages = (frame.f_globals.get("__package__") or "" for frame, _ in frames)
    return 1 + sum(1 for _ in takewhile(lambda p: p.startswith("estrella"), packages))


def _result(
    driver: Driver,
    budget: Budget,
    limit: str,
    route: Route | None,
    stats: Stats,
    trusted: bool,
) -> Result:
    loop = driver.run.loop
    too_deep = math.inf
    if isinstance(loop, SMAStar):
        too_deep = driver.run.cost(loop.least_too_deep)
    if route:
        cost = as_number(route.g[-1])
        exact = driver.method.exact and driver.outcome == FOUND
        optimal = trusted and exact and cost <= too_deep + loop.noise(cost)
        stats.lower_bound = cost if optimal else min(cost, stats.lower_bound)
        found = {"path": route.path, "actions": route.actions, "cost": cost}
        result = Result(Status.SOLVED, stats, optimal=optimal, **found)
    elif driver.outcome == FULL:
        result = Result(Status.STOPPED, stats, budget.out_of_memory())
    elif driver.outcome != EXHAUSTED:
        result = Result(Status.STOPPED, stats, limit)
    elif isinstance(loop, SMAStar) and too_deep < math.inf:
        memory = count(loop.max_nodes, "node")
        reason = f"No solution fits in {memory}, but a longer one may exist."
        result = Result(Status.STOPPED, stats, reason)
    else:
        result = Result(Status.NO_SOLUTION, stats, no_solution(budget.max_cost))
    result.lower_bound = stats.lower_bound
    return result
