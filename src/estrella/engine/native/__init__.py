"""`compile=True`: the user's own functions, as machine code that a search can call.

They go through Numba in a private pipeline, so nothing changes for other code. Start
at `functions`, which wraps them in `entries` and keeps the results. In order:

Read       `frontend` turns bytecode into Numba's IR. `outside` logs the globals read.
Inline     `inliner` resolves each call and `translation` copies each body into a
           `builder`, which leaves one function, whose steps are `Op`s on data.
Type       `inference` finds each variable's type among `kinds`; `frozen` copies the
           outside data. An `Op` chooses its code by the types of its arguments.
Lower      `lowering` writes LLVM with Python's checks; `pipeline` runs these stages.

The `Op`s are mostly written in the same Python that they make compilable:

Base       `primitives` defines `Op`, and the few that are LLVM instructions.
Data       `arithmetic`, `containers` (tuples, lists), `tables` (sets, dictionaries),
           `arrays` and `broadcasting`.
Syntax     `operators` and `access` (indexes, fields) choose among those by type.
Calls      `standins` (built-in functions), `methods`, `library` (the standard library)
           and `numpy_calls`. To support another, write it there with `stands_in`.
"""

from estrella.engine.native.functions import (
    FAILED,
    FULL,
    NativeFunctions,
    compile_functions,
)

__all__ = ["FAILED", "FULL", "NativeFunctions", "compile_functions"]
