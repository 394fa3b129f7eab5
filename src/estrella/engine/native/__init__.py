"""`compile=True`: the user's own functions, as machine code that a search can call.

They go through Numba in a private pipeline, so nothing changes for other code:
`frontend` reads them, `inliner` makes one function of each, `operators` gives every
operation Python's meaning, and `pipeline` infers types and lowers.
"""

from estrella.engine.native.functions import (
    FAILED,
    FULL,
    NativeFunctions,
    compile_functions,
)

__all__ = ["FAILED", "FULL", "NativeFunctions", "compile_functions"]
