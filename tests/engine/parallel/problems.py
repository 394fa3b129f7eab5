"""Problems whose trees are known."""

import estrella as es

KORF_2 = "13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6"
"""It takes 55 moves."""
KORF_12 = "14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15"
"""It takes 45."""


def korf(board, **options):
    return es.SlidingPuzzle(board, goal=range(16), **options)


def binary(n):
    return [(2 * n, 1), (2 * n + 1, 1)]


def tree(goal, **options):
    """The goal is as deep as it has bits, less one."""
    return es.Problem(1, binary, goal=goal, **options)


def words(goal):
    """Successors come from a set of strings, so each process has its own order."""

    def longer(state):
        [word] = state
        return {frozenset([word + letter]) for letter in "abc"}

    return es.Problem(frozenset([""]), neighbors=longer, goal=frozenset([goal]))


def outcome(result):
    """What no number of workers may change."""
    return result.status, result.cost, result.optimal, result.stats.thresholds


def work(result):
    """What none may change either, if every contour was completed."""
    return result.stats.expanded, result.stats.generated, result.lower_bound
