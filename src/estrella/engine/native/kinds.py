"""The private Numba types of compiled values, and how two types become one."""

from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir as llvm
from numba.core import errors, types, typing
from numba.core.datamodel import models, register_default

INT, FLOAT, BOOL, NONE = types.int64, types.float64, types.boolean, types.none
UNFORESEEN = (
    errors.NumbaError,
    TypeError,
    ValueError,
    LookupError,
    AttributeError,
    RecursionError,
)
CANNOT_COMPILE = "this cannot be compiled; write it with numbers, tuples and loops"
READ_ONLY = (
    "tuples, and all that is defined outside the function, are read-only; "
    "change a copy, or keep it in the state"
)
ONLY_AN_ACTION = (
    "text made at run time, or an object that is looped over or chosen then, can only "
    "be an action; use numbers, tuples and named tuples"
)
_SPECIAL = "add mul rmul iadd eq ne lt le gt ge bool len iter contains getitem"


class RefusalError(errors.TypingError):  # type: ignore[misc]
    """Valid Python that cannot be compiled. `advice` says what to change."""

    def __init__(self, advice: str, place: Any = None) -> None:
        super().__init__(advice)
        self.advice, self.place = advice, place


class Slice(NamedTuple):
    start: Any
    stop: Any
    step: Any = None


class View(types.Type):  # type: ignore[misc]
    """A read-only `kind` of container: an address, a step in bytes and a length.

    A range is one whose addresses are its items. A dictionary is a view of its keys,
    each followed by an `entry`. An array has a step and a length for each axis, and
    is `writable` if compiled code made it.
    """

    def __init__(
        self, kind: type, item: Any, entry: Any = None, writable: bool = False
    ) -> None:
        self.kind, self.item, self.entry, self.writable = kind, item, entry, writable
        self.words = 3 + 2 * rank(item) * (kind is np.ndarray)
        super().__init__(f"{kind.__name__}[{item}, {entry}, {writable}]")


@dataclass(eq=False)
class Site:
    """A place that makes lists, and the type of all that is ever put in them."""

    item: Any = types.undefined


class List(types.Type):  # type: ignore[misc]
    """The address of a view's three words, and then a capacity.

    A set that compiled code makes is a list too, and a dictionary is a list of pairs.
    """

    words = 1

    def __init__(self, item: Any, sites: frozenset[Site], kind: type = list) -> None:
        self.item, self.sites, self.kind = item, sites, kind
        super().__init__(f"{kind.__name__}[{item}]")

    @property
    def key(self) -> Any:
        return self.item, self.sites, self.kind

    def admit(self, item: Any) -> None:
        """Widen the list, wherever it is made, so that it can hold `item`."""
        for site in self.sites:
            site.item = common(site.item, item)


class Mixed(types.Type):  # type: ignore[misc]
    """A float that may stand for an integer, which is then at most 2**53."""


class Label(types.Type):  # type: ignore[misc]
    """Text made at run time, or an object: it can only be an action, so is dropped."""

    words = 0


class Digits(types.Type):  # type: ignore[misc]
    """What `bin` returns, for the idiom `bin(mask).count("1")` alone."""

    words = 1


class Step(types.Tuple):  # type: ignore[misc]
    """The state and cost of steps whose actions have no type in common."""

    def __new__(cls, items: Any) -> Any:
        return object.__new__(cls)


def rank(kind: Any) -> int:
    """Return the number of an array's axes, or 0 for anything else."""
    return kind.words // 2 if getattr(kind, "kind", None) is np.ndarray else 0


def dtype_of(kind: Any) -> Any:
    return dtype_of(kind.item) if rank(kind) else kind


def array_of(dtype: Any, axes: int, writable: bool) -> Any:
    for _ in range(axes):
        dtype = View(np.ndarray, dtype, writable=writable)
    return dtype


MIXED = Mixed("int or float")
REALS = (FLOAT, MIXED)
NUMBERS = (BOOL, INT, *REALS)
LABEL = Label("action")
BINARY = Digits("bin()")
TEXT = View(str, types.uint32)
CHARACTER = types.UnicodeCharSeq(1)
"""What an array of single characters holds."""


class _Words(models.UniTupleModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, types.UniTuple(INT, kind.words))


for _kind in (View, List, Label, Digits):
    register_default(_kind)(_Words)
register_default(Step)(models.TupleModel)
register_default(Mixed)(lambda *args: models.PrimitiveModel(*args, llvm.DoubleType()))


def is_tuple(kind: Any) -> bool:
    """Tell whether `kind` is a tuple whose length is part of its type."""
    return isinstance(kind, types.BaseTuple) and not isinstance(kind, Step)


def is_slice(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is Slice


def family(kind: Any) -> Any:
    """Return the Python container that `kind` stands for, if any."""
    cls = getattr(kind, "instance_class", tuple)
    methods = (getattr(cls, f"__{name}__", None) for name in _SPECIAL.split())
    if cls is not tuple and FunctionType in map(type, methods):
        raise RefusalError(f"{cls.__name__} redefines an operator; use a function")
    return tuple if is_tuple(kind) else getattr(kind, "kind", None)


def spelt(kind: Any) -> str:
    names = {
        INT: "int",
        FLOAT: "float",
        MIXED: "float",
        BOOL: "bool",
        NONE: "None",
        LABEL: "an action",
        BINARY: "bin()",
    }
    if isinstance(kind, types.Optional):
        return spelt(kind.type)
    return family(kind).__name__ if family(kind) else names.get(kind, "a step")


def blurs(kinds: Any) -> bool:
    """Tell whether a record's fields would lose their types in a common one."""
    return LABEL in kinds or (INT in kinds and any(k in kinds for k in REALS))


def common(*kinds: Any) -> Any:
    """Return the type that holds values of all these types."""
    result = types.undefined
    for kind in kinds:
        result = _common(result, kind)
    return result


def _common(a: Any, b: Any) -> Any:
    if a == b or types.undefined in (a, b):
        return b if a is types.undefined else a
    if a in NUMBERS and b in NUMBERS:
        return MIXED if a in REALS or b in REALS else INT
    if LABEL in (a, b):
        return LABEL
    if any(kind == NONE or isinstance(kind, types.Optional) for kind in (a, b)):
        plain = (k.type if isinstance(k, types.Optional) else k for k in (a, b))
        return types.Optional(common(*(kind for kind in plain if kind != NONE)))
    if isinstance(a, types.BaseTuple) and isinstance(b, types.BaseTuple):
        return _common_tuple(a, b)
    if isinstance(a, List) and isinstance(b, List) and a.kind is b.kind:
        both = List(common(a.item, b.item), a.sites | b.sites, a.kind)
        both.admit(both.item)
        return both
    if family(a) is family(b) is tuple:
        items = (item for k in (a, b) for item in (k if is_tuple(k) else [k.item]))
        return View(tuple, common(*items))
    if rank(a) == rank(b) > 0:
        # Inference may meet integers first. A real mixture is refused when lowering.
        dtype = max(dtype_of(a), dtype_of(b), key=lambda k: (k == FLOAT, k == INT))
        return array_of(dtype, rank(a), a.writable and b.writable)
    if isinstance(a, View) and isinstance(b, View) and a.kind is b.kind:
        entry = common(a.entry, b.entry) if a.kind is dict else None
        return View(a.kind, common(a.item, b.item), entry)
    for full, empty in ((a, b), (b, a)):  # As in `table.get(key, [])`.
        if family(full) is list and (
            empty == types.Tuple(())
            or (family(empty) is list and isinstance(full, View))
        ):
            return full
    raise RefusalError(
        f"one variable or list holds both {spelt(a)} and {spelt(b)} values; "
        "keep each to one type"
    )


def _common_tuple(a: Any, b: Any) -> Any:
    try:
        if is_tuple(a) and is_tuple(b):
            if len(a) == len(b):
                classes = {getattr(kind, "instance_class", None) for kind in (a, b)}
                cls = classes.pop() if len(classes) == 1 else None
                return types.BaseTuple.from_types(list(map(common, a, b)), cls)
            if not blurs({*a, *b}):
                return View(tuple, common(*a, *b))
    except RefusalError:
        if not {len(a), len(b)} <= {2, 3}:
            raise
    if not {len(a), len(b)} <= {2, 3}:
        return View(tuple, common(*a, *b))
    return Step((common(a[0], b[0]), common(a[1], b[1])))


class Typing(typing.BaseContext):  # type: ignore[misc]
    """Gives Numba's type inference these rules."""

    def unify_pairs(self, first: Any, second: Any) -> Any:
        return common(first, second)
