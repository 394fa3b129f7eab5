"""Grids of cells, for games and robots."""
