"""Traces as tables, trees and pages; pictures; and the checker of heuristics."""
