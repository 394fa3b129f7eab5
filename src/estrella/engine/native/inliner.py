"""The IR pass that makes one function of a function and all that it calls.

Functions, objects and iterators are resolved here, so only data is left to be typed.
Each operation on data becomes an `Op`, which has Python's meaning or none.
"""

import inspect
import operator
import sysconfig
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from numba.core import ir

from estrella.engine.native import operators, outside, primitives, standins
from estrella.engine.native.frontend import GLOBAL, body_of, prune, reads
from estrella.engine.native.kinds import RefusalError, Site
from estrella.engine.native.outside import ABSENT, Bound, Reads
from estrella.engine.native.primitives import Op

_OURS = str(Path(__file__).parents[2])
_INSTALLED = (_OURS, sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
_UNKNOWN = object()


@dataclass(eq=False)
class Closure:
    """A function, with the variables that hold its defaults and free variables."""

    code: CodeType
    home: FunctionType
    defaults: dict[str, Any]
    cells: dict[str, Any]

    def __call__(self) -> None:
        """Exist, so that `callable` is true."""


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


class Inliner:
    """Builds `blocks` for one call of `function` on `arity` arguments."""

    def __init__(self, log: Reads, function: Any, arity: int, loc: Any) -> None:
        self.log, self.loc = log, loc
        self.scope = ir.Scope(None, loc)
        self.blocks: dict[int, Any] = {}
        self.known: dict[str, Any] = {}
        """The variables whose values are known while compiling."""
        self.tuples: dict[str, list[Any]] = {}
        self.mixed: set[str] = set()
        self.active: list[CodeType] = []
        self.generators: list[Generator] = []
        self.numbers = count()
        self.label = self.block()
        args = [self.assign(ir.Arg(f"a{i}", i, loc)) for i in range(1 + arity)]
        try:
            result = self.call(self.constant(function), args[1:], {})
            # In a tuple, since Numba returns a bare `None` by another route.
            self.add(ir.Return(self.pack([result]), loc))
        except RefusalError as error:
            error.place = error.place or place_of(self.loc)
            raise
        self._finish()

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
        return self.known.get(variable.name, _UNKNOWN)

    def copy(self, source: Any, target: Any, only: bool) -> None:
        """Assign a variable; `only` says that nothing else assigns `target`."""
        value = self.value(source)
        if self.known.get(target.name, value) is not value and not only:
            raise RefusalError(
                "a function or generator is chosen at run time; use each in its own branch"
            )
        if (
            callable(value)
            or isinstance(value, Loop | Generator)
            or (only and value is not _UNKNOWN)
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

    def items(self, variable: Any) -> list[Any]:
        if type(self.value(variable)) is tuple:
            return list(map(self.constant, self.value(variable)))
        if variable.name not in self.tuples:
            raise RefusalError(
                "f(*items) is not supported; pass each item, or the tuple"
            )
        return self.tuples[variable.name]

    def attribute(self, holder: Any, name: str) -> Any:
        value = self.value(holder)
        if value is _UNKNOWN or outside.is_data(value):
            result = self.apply(operators.field(name, name in standins.METHODS), holder)
            if (
                name in standins.METHODS
            ):  # Or a named tuple's field, if it is not called.
                self.known[result.name] = Bound(standins.METHODS[name], (holder,))
            return result
        member = self.log.read(outside.attribute, value, name)
        if isinstance(member, property):
            return self.call(self.constant(member.fget), [holder], {})
        return self.defined(member, name)

    def defined(self, value: Any, name: str) -> Any:
        if value is ABSENT and not self.active[-1].co_filename.startswith(_OURS):
            raise RefusalError(f"{name} is not defined; define it before the search")
        return self.constant(value)

    def call(self, callee: Any, args: list[Any], keywords: dict[str, Any]) -> Any:
        function = self.value(callee)
        if isinstance(function, Bound):
            first, named = function.args, dict(function.keywords)
            held = {
                id(x): x if isinstance(x, ir.Var) else self.constant(x)
                for x in (*first, *named.values())
            }
            keywords = {name: held[id(x)] for name, x in named.items()} | keywords
            return self.call(
                self.constant(function.function),
                [held[id(x)] for x in first] + args,
                keywords,
            )
        if function is iter and len(args) == 1:
            return self.iterator(args[0])
        if function is standins.is_iterator:
            return self.constant(isinstance(self.value(args[0]), Loop | Generator))
        if function is primitives.require:
            return self.apply(primitives.require(self.value(args[1])), args[0])
        if (
            function is bool
            and args
            and type(self.value(args[0])) in (bool, int, type(None))
        ):
            return self.constant(bool(self.value(args[0])))
        if function is float and args and type(self.value(args[0])) is str:
            return self.constant(float(self.value(args[0])))
        if function is operators.replace:
            return self.apply(
                operators.replace(tuple(keywords)), *args, *keywords.values()
            )
        function = standins.stand_in(function)
        if isinstance(function, Op) and not keywords:
            return self.apply(function, *args)
        if (
            isinstance(function, type)
            and issubclass(function, tuple)
            and "_fields" in vars(function)
        ):
            defaults = {
                name: self.constant(x)
                for name, x in vars(function)["_field_defaults"].items()
            }
            fields = _bind(
                function.__name__, vars(function)["_fields"], args, keywords, defaults
            )
            return self.apply(operators.record(function), *fields)
        if isinstance(function, FunctionType | Closure):
            return self.inline(function, args, keywords)
        if isinstance(
            inspect.getattr_static(type(function), "__call__", None), FunctionType
        ):
            return self.call(self.attribute(callee, "__call__"), args, keywords)
        if function is _UNKNOWN:
            raise RefusalError(
                "what is called must be a function known beforehand; call it by name"
            )
        name = getattr(function, "__name__", type(function).__name__)
        raise RefusalError(
            f"this use of {name}() is not supported; do without it, or work its results out beforehand"
        )

    def closure(self, function: Any) -> Closure:
        code = function.__code__
        cells = {
            name: self.defined(self.log.read(outside.free_variable, function, i), name)
            for i, name in enumerate(code.co_freevars)
        }
        defaults = _defaults(code, function.__defaults__ or ()) | (
            function.__kwdefaults__ or {}
        )
        return Closure(
            code,
            function,
            {name: self.constant(x) for name, x in defaults.items()},
            cells,
        )

    def inline(self, function: Any, args: list[Any], keywords: dict[str, Any]) -> Any:
        closure = function if isinstance(function, Closure) else self.closure(function)
        code = closure.code
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        starred = bool(code.co_flags & inspect.CO_VARARGS)
        if code.co_flags & inspect.CO_VARKEYWORDS or (
            len(args) > code.co_argcount and not starred
        ):
            raise _mismatch(code.co_name)
        values = _bind(
            code.co_name, names, args[: code.co_argcount], keywords, closure.defaults
        )
        if code in self.active and not code.co_filename.startswith(_OURS):
            if (
                function is closure
                or starred
                or code.co_kwonlyargcount
                or code.co_flags & inspect.CO_GENERATOR
            ):
                raise RefusalError(
                    "recursion needs a plain function that yields nothing and is defined outside; move it, or use a loop"
                )
            return self.apply(primitives.recursive(function), *values)
        values += [self.pack(args[code.co_argcount :])] if starred else []
        self.active.append(code)
        loc, result = self.loc, _Call(self, closure, values).translate()
        self.active.pop()
        self.loc = loc
        return result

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

    def _finish(self) -> None:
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


class _Call:
    """One inlined copy of a function's body."""

    def __init__(self, out: Inliner, closure: Closure, args: list[Any]) -> None:
        self.out, self.closure, self.args, self.code = out, closure, args, closure.code
        self.body = body_of(self.code, self.code.co_filename)
        self.variables = dict(closure.cells)
        self.labels: dict[int, int] = {}
        self.pending: list[int] = []
        self.result, self.exit = out.variable(), out.block()
        self.generator: Generator | None = None
        # Errors name the user's line, in preference to that of a package it calls.
        filename = self.code.co_filename
        self.named = not filename.startswith(_OURS) and (
            not filename.startswith(_INSTALLED)
            or out.loc.filename.startswith(_INSTALLED)
        )
        unbound = (
            self.body.unbound - {*closure.cells, *self.code.co_cellvars}
            if self.named
            else ()
        )
        self.bound = {name: out.assign(ir.Const(False, out.loc)) for name in unbound}

    def __getitem__(self, variable: Any) -> Any:
        if variable.name not in self.variables:
            self.variables[variable.name] = self.out.variable()
        return self.variables[variable.name]

    def target(self, label: int) -> int:
        if label not in self.labels:
            self.labels[label] = self.out.block()
            self.pending.append(label)
        return self.labels[label]

    def translate(self) -> Any:
        out, start = self.out, self.target(min(self.body.blocks))
        if self.code.co_flags & inspect.CO_GENERATOR:
            state = out.assign(ir.Const(0, out.loc))
            self.generator = Generator(
                self.result,
                state,
                out.variable(),
                out.block(),
                out.block(),
                out.block(),
            )
            self.generator.resumptions += [self.generator.ended, start]
            out.assign(ir.Const(1, out.loc), state)
            out.generators.append(self.generator)
        # A generator's arguments must not change while it waits.
        arguments, self.args = self.args, [out.variable() for _ in self.args]
        for source, target in zip(arguments, self.args, strict=True):
            out.copy(source, target, only=True)
        out.jump(self.exit if self.generator else start)
        while self.pending:
            label = self.pending.pop()
            out.label = self.labels[label]
            statements = self.body.blocks[label].body
            if getattr(getattr(statements[0], "value", None), "op", None) == "iternext":
                self.loop(label, statements)
            else:
                self.block(statements)
        out.label = self.exit
        return out.constant(self.generator) if self.generator else self.result

    def block(self, statements: list[Any]) -> None:
        out = self.out
        for statement in statements:
            if self.named:
                out.loc = statement.loc
            for variable in reads(statement):
                if variable.name in self.bound:
                    check = primitives.require("a variable is read before it is set")
                    out.apply(check, self.bound[variable.name])
            match statement:
                case ir.Assign():
                    self.store(self.evaluate(statement.value), statement.target)
                case ir.SetItem():
                    parts = statement.target, statement.index, statement.value
                    out.apply(operators.set_item, *(self[part] for part in parts))
                case ir.DelItem():
                    out.apply(
                        operators.pop, self[statement.target], self[statement.index]
                    )
                case ir.Terminator():
                    self.leave(statement)
                case _:
                    raise RefusalError(operators.READ_ONLY)

    def store(self, source: Any, target: Any) -> None:
        name, out = target.name, self.out
        if name in self.closure.cells and self.code is self.closure.home.__code__:
            raise RefusalError(operators.READ_ONLY)
        shared = name in self.code.co_cellvars or name in self.code.co_freevars
        rebound = shared and (
            name in self.code.co_freevars or _rebinds(self.code, name)
        )
        out.copy(source, self[target], self.body.assignments[name] == 1 and not rebound)
        if name in self.bound:
            out.assign(ir.Const(True, out.loc), self.bound[name])

    def loop(self, head: int, statements: list[Any]) -> None:
        """Translate the head of a `for`: iternext, its two parts, copies, a branch."""
        step, first, _, *copies, branch = statements
        out = self.out
        more, done = out.block(), out.block()
        out.loc = step.loc if self.named else out.loc
        if isinstance(source := out.value(self[step.value.value]), Generator):
            self.labels[head] = out.block()
            source.returns.append((self.labels[head], out.label))
        out.advance(self[step.value.value], self[first.target], more, done)
        for out.label, label in ((done, branch.falsebr), (more, branch.truebr)):
            self.block(copies)
            out.jump(self.target(label))

    def leave(self, statement: Any) -> None:
        out = self.out
        match statement:
            case ir.Jump():
                out.jump(self.target(statement.target))
            case ir.Branch():
                condition, ways = (
                    self[statement.cond],
                    (statement.falsebr, statement.truebr),
                )
                if out.value(condition) is _UNKNOWN:
                    no, yes = map(self.target, ways)
                    out.add(ir.Branch(condition, yes, no, out.loc))
                else:
                    out.jump(self.target(ways[out.value(condition)]))
            case ir.Return() if self.generator:
                out.assign(ir.Const(0, out.loc), self.generator.state)
                out.jump(self.generator.ended)
            case ir.Return():
                out.copy(self[statement.value], self.result, only=False)
                out.jump(self.exit)
            case _:
                out.apply(
                    primitives.require("an exception is raised"), out.constant(False)
                )
                out.jump(out.label)

    def evaluate(self, value: Any) -> Any:
        out = self.out
        match value:
            case ir.Var():
                return self[value]
            case ir.Arg():
                return self.args[
                    self.code.co_varnames.index(value.name.replace("implicit0", ".0"))
                ]
            case ir.Global() if value.value is GLOBAL:
                return out.defined(
                    out.log.read(
                        outside.global_variable, self.closure.home, value.name
                    ),
                    value.name,
                )
            case ir.Const() | ir.Global():
                return out.constant(value.value)
            case ir.Yield() if self.generator:
                out.assign(self[value.value], self.result)
                out.assign(
                    ir.Const(len(self.generator.resumptions), out.loc),
                    self.generator.state,
                )
                out.jump(self.generator.yielded)
                out.label = out.block()
                self.generator.resumptions.append(out.label)
                return out.constant(None)
        return self.expression(value)

    def expression(self, expr: Any) -> Any:
        out = self.out
        match expr.op:
            case "cast":
                return self[expr.value]
            case "getattr":
                return out.attribute(self[expr.value], expr.attr)
            case "getiter":
                return out.iterator(self[expr.value])
            case "call" if expr.varkwarg is None:
                args = [self[arg] for arg in expr.args]
                args += out.items(self[expr.vararg]) if expr.vararg else []
                return out.call(
                    self[expr.func], args, {name: self[x] for name, x in expr.kws}
                )
            case "binop" | "inplace_binop":
                return self.binary(expr.fn, self[expr.lhs], self[expr.rhs])
            case "unary":
                return out.apply(operators.OPS[expr.fn], self[expr.value])
            case "getitem":
                return self.subscript(self[expr.value], self[expr.index])
            case "static_getitem":
                return self.subscript(self[expr.value], out.constant(expr.index))
            case "exhaust_iter":
                items = self[expr.value]
                if isinstance(out.value(items), Loop | Generator):
                    items = out.call(out.constant(tuple), [items], {})
                return out.apply(operators.unpack(expr.count), items)
            case "build_tuple":
                return out.pack([self[item] for item in expr.items])
            case "build_list":
                result = out.apply(operators.new_list(Site()))
                for item in expr.items:
                    out.apply(operators.append, result, self[item])
                return result
            case "make_function":
                defaults = out.items(self[expr.defaults]) if expr.defaults else []
                cells = {
                    name: self[ir.Var(None, name, out.loc)]
                    for name in expr.code.co_freevars
                }
                return out.constant(
                    Closure(
                        expr.code,
                        self.closure.home,
                        _defaults(expr.code, defaults),
                        cells,
                    )
                )
        raise RefusalError("this syntax is not supported; use plain if, for and calls")

    def binary(self, function: Any, a: Any, b: Any) -> Any:
        out = self.out
        x, y = out.value(a), out.value(b)
        if function in (operator.is_, operator.is_not) and (
            x is ABSENT or y is ABSENT or (x is not _UNKNOWN and y is None)
        ):
            return out.constant(function(x, y))
        if function is operator.contains and isinstance(x, Loop | Generator):
            a = out.call(out.constant(list), [a], {})
        if isinstance(x, type):  # An inner function's annotation, such as `int | None`.
            return a
        return out.apply(operators.OPS[function], a, b)

    def subscript(self, holder: Any, index: Any) -> Any:
        out = self.out
        items, key = out.value(holder), out.value(index)
        if isinstance(items, type) and hasattr(items, "__class_getitem__"):
            return holder
        if type(items) is dict and type(key) in (str, int) and key in items:
            return out.constant(items[key])
        return out.apply(
            operators.item(key) if type(key) is int else operators.get_item,
            holder,
            index,
        )


def place_of(loc: Any) -> Any:
    return (loc.filename, loc.line) if loc.line else None


def _rebinds(code: CodeType, name: str) -> bool:
    """Tell whether a function within `code` assigns to the shared variable `name`."""
    inner = (
        each
        for each in code.co_consts
        if isinstance(each, CodeType) and name in each.co_freevars
    )
    return any(
        body_of(each, each.co_filename).assignments[name] or _rebinds(each, name)
        for each in inner
    )


def _defaults(code: CodeType, values: Any) -> dict[str, Any]:
    return dict(
        zip(code.co_varnames[: code.co_argcount][::-1], values[::-1], strict=False)
    )


def _bind(
    function: str,
    names: Any,
    args: list[Any],
    keywords: dict[str, Any],
    defaults: dict[str, Any],
) -> list[Any]:
    rest, given = names[len(args) :], defaults | keywords
    if len(args) > len(names) or not set(keywords) <= set(rest) <= set(given):
        raise _mismatch(function)
    return [*args, *(given[name] for name in rest)]


def _mismatch(function: str) -> RefusalError:
    return RefusalError(
        f"{function.lstrip('_')}() cannot take these arguments; pass just those it names"
    )
