"""How long tasks are, and how finely they cut what they leave."""

from typing import NamedTuple

PARTS = 4
"""More would share out a contour sooner, but burden the client with tiny tasks."""

_PLENTY = 4
"""Sets of subtrees for each worker, beyond which there is no more cutting."""


class Pace(NamedTuple):
    """What suits one kind of worker. Times are in seconds."""

    shortest: float
    longest: float
    share: float
    """Of a contour's time so far. Its last task keeps all other workers waiting."""
    handling: float
    """About how long a task occupies the client, which must keep up with them all."""
    depth: int
    """Tasks given out for each worker. The second hides the wait for the third."""

    def terms(self, workers: int, unfinished: int, age: float) -> tuple[float, int]:
        """Return the next task's seconds and parts, in a contour that is `age` old."""
        shortest = max(self.shortest, 2 * self.handling * min(unfinished, workers))
        if self.depth > 1 and unfinished < workers * self.depth:
            return shortest, PARTS  # Some worker is idle, or soon will be.
        seconds = max(shortest, min(age * self.share, self.longest))
        return (
            seconds,
            PARTS if self.depth > 1 and unfinished < workers * _PLENTY else 1,
        )


ALONE = Pace(shortest=0.1, longest=0.1, share=0, handling=0, depth=1)
THREADS = Pace(shortest=0.005, longest=0.25, share=1 / 32, handling=0.001, depth=2)
REMOTE = Pace(shortest=0.1, longest=2, share=1 / 8, handling=0.004, depth=2)
