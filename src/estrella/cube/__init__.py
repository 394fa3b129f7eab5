"""Rubik's cube."""

from estrella.cube.cube import Cube

__all__ = ["Cube"]
