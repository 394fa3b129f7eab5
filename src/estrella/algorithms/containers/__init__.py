"""The loops' containers.

Interpreted, they are Python's own `list` and `dict`. Compiled, they are classes
here that answer the same calls from arrays that the driver grows.
"""
