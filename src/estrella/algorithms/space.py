"""What a loop needs to know about a domain."""

from collections.abc import Iterable
from typing import Any

from estrella.core.costs import Cost, State, Step


class UnsoundError(Exception):
    """A space that is not `sound` gave a cost or estimate that needs a closer look."""


class Space:
    """The states, steps and estimates that a loop searches.

    A space that is compiled is a dataclass of numbers and arrays. Its states are
    tuples of integers, which may be nested, and its steps are `(state, cost)`.
    """

    __slots__ = ()

    sound = True
    """Whether costs and estimates are sure to be Python's own numbers, 0 or more.

    Only best-first search takes a space where they may not be, and watches them.
    """

    branching = 8
    """The most steps that one state has. Compiled buffers are sized by it."""

    batch = 1
    """How many nodes IDA* expands before it asks for their children's estimates.

    More keep more table lookups in flight. Only a space that `terminates` may.
    """

    terminates = False
    """Whether IDA* can skip its cycle check: a goal is in reach, and costs are > 0."""

    def expand(self, state: State) -> Iterable[Step]:
        """Give the steps from `state`, always in the same order.

        This is the place to prefetch what the children's estimates will read.
        """
        raise NotImplementedError

    def foresee(self, state: State) -> Iterable[Step]:
        """Expand a state that the search may never expand; give nothing on failure."""
        return self.expand(state)

    def is_goal(self, state: State) -> bool:
        raise NotImplementedError

    def estimate(self, state: State) -> Cost:
        """Return h, the estimate of the cost left."""
        raise NotImplementedError

    def sift(self, children: Any, bound: Cost, beyond: Cost) -> Cost:
        """Judge a batch of IDA*'s nodes together, before each is assessed alone.

        A space whose estimates take several lookups can then keep many in flight. It
        may fill in their context, and remove those whose f is above `bound`.

        Returns:
            The lesser of `beyond` and a bound on the f of all that it has cut off.
        """
        return beyond

    def assess(self, state: State, slack: Cost) -> tuple[State, Cost]:
        """Return a child with any context that it carries filled in, and its h.

        IDA* calls this in place of `estimate`. It cuts the child off if h > slack,
        so any admissible h above the slack will do, however early it is found.
        """
        return state, self.estimate(state)
