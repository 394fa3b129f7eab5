"""Grids of cells, for games and robots."""

from estrella.grid.grid import Grid

__all__ = ["Grid"]
