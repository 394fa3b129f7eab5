"""How a built-in kind of problem tells the engine what it knows."""

from collections.abc import Hashable, Iterator, Sequence

from estrella.core.costs import State
from estrella.core.problem import Problem, no_heuristic
from estrella.core.result import Result
from estrella.core.views import View
from estrella.engine.budget import Budget
from estrella.engine.encoding import Encoding, Purpose


class Domain(Problem):
    """A problem with spaces and a plan of its own."""

    own_heuristic = False
    """Whether `heuristic` is the user's. A built-in one is known to be admissible."""

    compiles_as: Hashable = None
    """Set it to have the engine compile once that pays. Problems with the same value
    share their kernels. Its spaces must count alike on both engines."""

    lean: float = 0
    """What A* adds to h's weight, so that rounding in f does not hide its ties."""

    labels_have_rows = False
    """Whether each "/" in a `label` ends a row of a picture."""

    named_by_actions = False
    """Whether a trace calls a state by the actions that lead to it, not by `label`."""

    event_weight = 1
    """What an event counts for against a trace's length; more, if states are large."""

    def encode(self, purpose: Purpose, compiled: bool) -> Encoding:
        """Return a space for `purpose`, to be compiled or not."""
        raise NotImplementedError

    def identity(self) -> object:
        """Return plain data that tells it from all others, apart from `own_heuristic`.

        Checkpoints are matched by it, so it must not change between releases.
        """
        raise NotImplementedError

    def tables_in_use(self) -> object:
        """Return plain data that names its tables, if it has a choice of them."""
        return None

    def obstacle(self) -> str:
        """Say why there is no solution, if that is known without a search."""
        return ""

    def ready(self, budget: Budget) -> "Domain | None":
        """Return the problem with what its heuristic needs, or None if time ran out."""
        return self

    def version(self) -> int:
        """Count the changes to the problem. No search can be resumed across one."""
        return 0

    def finish(self, result: Result) -> Result:
        """Put the last touches to the result of any algorithm."""
        return result

    def to_trace(self, table_limit: int | None) -> "Domain":
        """Return the problem with the heuristic that suits a traced `solve`'s A*."""
        return self

    def label(self, state: State) -> str:
        """Write a state on one line, for a trace."""
        return str(state)

    def view(self, states: Sequence[State]) -> View:
        """Say how these states are drawn."""
        return None

    def quick_answers(self, budget: Budget) -> Iterator[Result]:
        """Yield at least one result for `anytime`, which then runs the optimal plan."""
        yield self.plan(budget, False, None)

    def plan(self, budget: Budget, optimal: bool, table_limit: int | None) -> Result:
        """Do what `solve` should, in one `Search` or several that share `budget`."""
        raise NotImplementedError


def has_own_heuristic(problem: Problem) -> bool:
    """Say whether a problem has a heuristic of the user's, which may be wrong."""
    is_built_in = isinstance(problem, Domain) and not problem.own_heuristic
    return not is_built_in and problem.heuristic is not no_heuristic
