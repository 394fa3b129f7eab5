"""The compiler glue: runs our plain functions and dataclasses as machine code.

Importing this package imports Numba, so do it only when a kernel is needed.

    machine_code = kernel(function, *example_arguments)
    machine_code(*arguments)

Everything that `function` calls is inlined, with no decorator. Inside a kernel:

- A dataclass instance is a struct, with its methods (generators and `__len__`,
  `__getitem__` and the like too) and its class's constants. Numbers assigned to its
  fields are written back on return. An object that can be reached by two routes is
  copied twice, so only one route may assign to it.
- A one-dimensional array field is a span: unchecked, with no negative indexes, and
  widened to 64 bits when read. A structured element is a tuple, or, if its type is
  `np.record`, a record with fields to assign. Other arrays are Numba's own.
- Nothing is allocated or reference-counted, and the GIL is released.
- Arguments are given by position, and `:=` is avoided: Numba mistranslates it.
"""

from estrella.engine.jit import intrinsics
from estrella.engine.jit.kernels import kernel
from estrella.engine.jit.pinning import Pinned

__all__ = ["Pinned", "intrinsics", "kernel"]
