"""`compile=True`: the user's own functions, as machine code that a search can call.

Numba's type inference cannot follow generator expressions, tuple slices or
undecorated helpers, and its integers wrap. So this package translates the bytecode
itself, for the LLVM that Numba ships; `machine.py` says how.
"""

from estrella.engine.native.functions import (
    FAILED,
    FULL,
    NativeFunctions,
    compile_functions,
)

__all__ = ["FAILED", "FULL", "NativeFunctions", "compile_functions"]
