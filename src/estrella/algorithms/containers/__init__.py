"""The loops' containers.

Interpreted, they are Python's own `list`, `dict` and `heapq`. Compiled, they are the
classes here, which answer the same calls from arrays that the driver grows.
"""
