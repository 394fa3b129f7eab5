"""Writing Numba IR, while keeping track of what is known before the search."""

import operator
import sysconfig
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from numba.core import ir

from estrella.engine.native import access, containers, operators, outside, primitives
from estrella.engine.native.frontend import prune
from estrella.engine.native.kinds import RefusalError, Site
from estrella.engine.native.primitives import Op

OURS = str(Path(__file__).parents[2])
INSTALLED = (OURS, sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
UNKNOWN = object()


@dataclass(eq=False)
class Closure:
    """A function, with the variables that hold its defaults and free variables."""

    code: CodeType
    home: FunctionType
    defaults: dict[str, Any]
    cells: dict[str, Any]


@dataclass(eq=False)
class Loop:
    """An iterator over data."""

    items: Any
    index: Any


@dataclass(eq=False)
class Generator:
    """An inlined generator. Two variables say where it, and its consumer, go on."""

    value: Any
    state: Any
    consumer: Any
    resume: int
    yielded: int
    ended: int
    resumptions: list[int] = field(default_factory=list)
    returns: list[tuple[int, int]] = field(default_factory=list)
    """For each loop over it, the block that ends a turn, and the loop's head."""
    consumers: list[tuple[int, int]] = field(default_factory=list)


class Builder:
    """The blocks of one function, and the end of the one being written."""

    def __init__(self, loc: Any) -> None:
        self.loc = loc
        self.scope = ir.Scope(None, loc)
        self.blocks: dict[int, Any] = {}
        self.known: dict[str, Any] = {}
        """The variables whose values are known while compiling."""
        self.tuples: dict[str, list[Any]] = {}
        self.mixed: set[str] = set()
        self.is_set: dict[str, Any] = {}
        """A flag for each variable that may be read before it is assigned."""
        self.makes_lists = False
        self.generators: list[Generator] = []
        self.numbers = count()
        self.label = self.block()

    def block(self) -> int:
        self.blocks[len(self.blocks)] = ir.Block(self.scope, self.loc)
        return len(self.blocks) - 1

    def add(self, statement: Any) -> None:
        self.blocks[self.label].append(statement)

    def jump(self, label: int) -> None:
        self.add(ir.Jump(label, self.loc))

    def variable(self) -> Any:
        return ir.Var(self.scope, f"v{next(self.numbers)}", self.loc)

    def assign(self, value: Any, target: Any = None) -> Any:
        target = target or self.variable()
        self.add(ir.Assign(value, target, self.loc))
        return target

    def constant(self, value: Any) -> Any:
        value = outside.unwrapped(value)
        variable = self.assign(ir.Const(value, self.loc))
        self.known[variable.name] = value
        return variable

    def value(self, variable: Any) -> Any:
        return self.known.get(variable.name, UNKNOWN)

    def copy(self, source: Any, target: Any, only: bool) -> None:
        """Assign a variable; `only` says that nothing else assigns `target`."""
        value = self.value(source)
        if self.known.get(target.name, value) is not value and not only:
            raise RefusalError(
                "a function or generator is chosen at run time; "
                "use each in its own branch"
            )
        if (
            callable(value)
            or isinstance(value, Closure | Loop | Generator)
            or (only and value is not UNKNOWN)
        ):
            if target.name in self.mixed:
                raise RefusalError(
                    "a variable holds both data and a function or generator; use two"
                )
            self.known[target.name] = value
        else:
            self.mixed.add(target.name)
        if only and source.name in self.tuples:
            self.tuples[target.name] = self.tuples[source.name]
        self.assign(source, target)

    def apply(self, op: Op, *args: Any) -> Any:
        if any(isinstance(self.value(arg), Loop | Generator) for arg in args):
            raise RefusalError(
                "a generator can only be looped over; make it a list first"
            )
        return self.assign(ir.Expr("apply", self.loc, fn=op, args=list(args)))

    def pack(self, items: list[Any]) -> Any:
        result = self.assign(ir.Expr.build_tuple(items, self.loc))
        self.tuples[result.name] = items
        return result

    def new(self, kind: type) -> Any:
        """Make an empty list, set or dictionary."""
        self.makes_lists = True
        return self.apply(access.new_list(Site(), kind))

    def items(self, variable: Any, count: int | None = None) -> list[Any]:
        """Return the items of a tuple, which has `count` unless its length is known."""
        if type(self.value(variable)) is tuple:
            return list(map(self.constant, self.value(variable)))
        if variable.name not in self.tuples and count:
            row = self.apply(containers.unpack(count), variable)
            return [
                self.apply(access.item(i), row, self.constant(i)) for i in range(count)
            ]
        if variable.name not in self.tuples:
            raise RefusalError(
                "f(*items) is not supported; pass each item, or the tuple"
            )
        return self.tuples[variable.name]

    def iterator(self, source: Any) -> Any:
        if isinstance(self.value(source), Loop | Generator):
            return source
        index = self.assign(ir.Const(0, self.loc))
        return self.constant(Loop(self.apply(operators.iterable, source), index))

    def advance(self, iterator: Any, item: Any, more: int, done: int) -> None:
        """End the block: go to `more` with the next `item`, or else to `done`."""
        source, found = self.value(iterator), self.block()
        if isinstance(source, Generator):
            self.assign(ir.Const(len(source.consumers), self.loc), source.consumer)
            source.consumers.append((found, done))
            self.jump(source.resume)
            self.label = found
            self.assign(source.value, item)
        else:
            within = self.apply(primitives.within, source.items, source.index)
            self.add(ir.Branch(within, found, done, self.loc))
            self.label = found
            self.assign(self.apply(primitives.at, source.items, source.index), item)
            self.assign(self.apply(primitives.following, source.index), source.index)
        self.jump(more)

    def _switch(
        self, label: int, variable: Any, targets: list[int], first: int = 0
    ) -> None:
        self.label = label
        for number, target in enumerate(targets[:-1], first):
            test = self.apply(
                operators.OPS[operator.eq], variable, self.constant(number)
            )
            self.add(ir.Branch(test, target, following := self.block(), self.loc))
            self.label = following
        self.jump(targets[-1] if targets else label)

    def finish(self) -> None:
        for each in self.generators:
            self._switch(each.resume, each.state, each.resumptions)
            # A sole consumer comes back only after a yield. Saying so lets LLVM see
            # a plain loop.
            for again, head in each.returns:
                targets = each.resumptions[2:] if len(each.consumers) == 1 else [head]
                self._switch(again, each.state, targets, first=2)
            self._switch(
                each.yielded, each.consumer, [more for more, _ in each.consumers]
            )
            self._switch(
                each.ended, each.consumer, [done for _, done in each.consumers]
            )
        # In reverse postorder, types settle in the fewest rounds.
        order, seen, stack = [], {0}, [0]
        while stack:
            targets = self.blocks[stack[-1]].terminator.get_targets()
            if unseen := [label for label in targets if label not in seen]:
                seen.add(unseen[-1])
                stack.append(unseen[-1])
            else:
                order.append(stack.pop())
        self.blocks = {label: self.blocks[label] for label in reversed(order)}
        prune(self.blocks, set())


def place_of(loc: Any) -> Any:
    return (loc.filename, loc.line) if loc.line else None


def named_defaults(code: CodeType, values: Any) -> dict[str, Any]:
    return dict(
        zip(code.co_varnames[: code.co_argcount][::-1], values[::-1], strict=False)
    )
