"""Sliding puzzles."""

from estrella.tiles.puzzle import SlidingPuzzle

__all__ = ["SlidingPuzzle"]
