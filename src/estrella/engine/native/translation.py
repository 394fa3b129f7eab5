"""Copying one function's statements into the function being built."""

import inspect
import operator
from types import CodeType
from typing import TYPE_CHECKING, Any

from numba.core import ir

from estrella.engine.native import (
    access,
    containers,
    operators,
    outside,
    primitives,
    standins,
)
from estrella.engine.native.builder import (
    INSTALLED,
    OURS,
    UNKNOWN,
    Closure,
    Generator,
    Loop,
    named_defaults,
)
from estrella.engine.native.frontend import GLOBAL, body_of, reads
from estrella.engine.native.kinds import READ_ONLY, RefusalError
from estrella.engine.native.outside import ABSENT

if TYPE_CHECKING:
    from estrella.engine.native.inliner import Inliner


class Translation:
    """One inlined copy of a function's body."""

    def __init__(self, out: "Inliner", closure: Closure, args: list[Any]) -> None:
        self.out, self.closure, self.args, self.code = out, closure, args, closure.code
        self.body = body_of(self.code, self.code.co_filename)
        self.variables = dict(closure.cells)
        self.labels: dict[int, int] = {}
        self.pending: list[int] = []
        self.result, self.exit = out.variable(), out.block()
        self.generator: Generator | None = None
        # Errors name the user's line, in preference to that of a package it calls.
        filename = self.code.co_filename
        self.named = not filename.startswith(OURS) and (
            not filename.startswith(INSTALLED) or out.loc.filename.startswith(INSTALLED)
        )
        for name in (self.body.unbound - closure.cells.keys()) if self.named else ():
            variable = self.variables[name] = out.variable()
            out.is_set[variable.name] = out.assign(ir.Const(False, out.loc))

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
                if flag := out.is_set.get(self[variable].name):
                    check = primitives.require("a variable is read before it is set")
                    out.apply(check, flag)
            match statement:
                case ir.Assign():
                    self.store(self.evaluate(statement.value), statement.target)
                case ir.SetItem():
                    holder, key = self[statement.target], self[statement.index]
                    item = out.collected(self[statement.value])
                    out.apply(access.set_item, holder, key, item)
                case ir.DelItem():
                    out.apply(access.pop, self[statement.target], self[statement.index])
                case ir.Terminator():
                    self.leave(statement)
                case _:
                    raise RefusalError(READ_ONLY)

    def store(self, source: Any, target: Any) -> None:
        name, out = target.name, self.out
        if name in self.closure.cells and self.code is self.closure.home.__code__:
            raise RefusalError(READ_ONLY)
        shared = name in self.code.co_cellvars or name in self.code.co_freevars
        rebound = shared and (
            name in self.code.co_freevars or _rebinds(self.code, name)
        )
        out.copy(source, self[target], self.body.assignments[name] == 1 and not rebound)
        if flag := out.is_set.get(self[target].name):
            out.assign(ir.Const(True, out.loc), flag)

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
                condition = self[statement.cond]
                ways = statement.falsebr, statement.truebr
                if out.value(condition) is UNKNOWN:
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
                fail = primitives.require("an exception is raised")
                out.apply(fail, out.constant(False))
                out.jump(out.label)

    def evaluate(self, value: Any) -> Any:
        out = self.out
        match value:
            case ir.Var():
                return self[value]
            case ir.Arg():
                name = value.name.replace("implicit0", ".0")
                return self.args[self.code.co_varnames.index(name)]
            case ir.Global() if value.value is GLOBAL:
                home, name = self.closure.home, value.name
                found = out.log.read(outside.global_variable, home, name)
                return out.defined(found, name)
            case ir.Const() | ir.Global():
                return out.constant(value.value)
            case ir.Yield() if self.generator:
                out.assign(self[value.value], self.result)
                resumption = ir.Const(len(self.generator.resumptions), out.loc)
                out.assign(resumption, self.generator.state)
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
                if expr.vararg:
                    code = getattr(out.value(self[expr.func]), "__code__", None)
                    args += out.items(
                        self[expr.vararg], code and code.co_argcount - len(args)
                    )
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
                items = out.collected(self[expr.value])
                return out.apply(containers.unpack(expr.count), items)
            case "build_tuple":
                return out.pack([self[item] for item in expr.items])
            case "build_list" | "build_set":
                result = out.new(list if expr.op == "build_list" else set)
                for item in expr.items:
                    out.apply(access.collect, result, self[item])
                return result
            case "build_map":
                result = out.new(dict)
                for key, item in expr.items:
                    out.apply(access.set_item, result, self[key], self[item])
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
                        named_defaults(expr.code, defaults),
                        cells,
                    )
                )
        raise RefusalError("this syntax is not supported; use plain if, for and calls")

    def binary(self, function: Any, a: Any, b: Any) -> Any:
        out = self.out
        x, y = out.value(a), out.value(b)
        # What looks like a method may be a named tuple's field.
        known = x is not UNKNOWN and not (self.named and a.name in out.methods)
        if function in (operator.is_, operator.is_not) and (
            x is ABSENT or y is ABSENT or (known and y is None)
        ):
            return out.constant(function(x, y))
        if function is operator.contains and isinstance(x, Loop | Generator):
            return out.call(out.constant(standins.occurs), [a, b], {})
        if isinstance(x, type):  # An inner function's annotation, such as `int | None`.
            return a
        return out.apply(operators.OPS[function], a, b)

    def subscript(self, holder: Any, index: Any) -> Any:
        out = self.out
        items, key = out.value(holder), out.value(index)
        if isinstance(items, type) and hasattr(items, "__class_getitem__"):
            return holder
        if type(items) in (tuple, list) and type(key) is int and 0 <= key < len(items):
            return out.constant(items[key])
        if type(items) is dict and type(key) in (str, int) and key in items:
            return out.constant(items[key])
        return out.apply(
            access.item(key) if type(key) is int else access.get_item, holder, index
        )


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
