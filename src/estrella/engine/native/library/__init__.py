"""Python's built-in types and functions, written in the Python that can be compiled.

The translator inlines this code as it does the user's. Types are known by then, so
a test such as `isinstance(x, int)` costs nothing, and neither does a generator.
"""
