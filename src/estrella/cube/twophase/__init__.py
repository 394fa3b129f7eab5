"""Kociemba's two-phase algorithm: a short solution at once.

The first phase orients every piece and brings the U-D slice's edges into it. The second
solves that cube by the turns which keep it so. Trying ever longer first phases gives
ever shorter solutions, and in the end a shortest one.
"""

from estrella.cube.twophase.plan import prepare, solve
from estrella.cube.twophase.search import Search

__all__ = ["Search", "prepare", "solve"]
