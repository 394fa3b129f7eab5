"""Graphs given as lists of edges."""

from estrella.graph.graph import Graph

__all__ = ["Graph"]
