"""The 3x3x3's shortest solution, by IDA* over large tables of distances."""

from estrella.cube.optimal.plan import prepare, solve

__all__ = ["prepare", "solve"]
