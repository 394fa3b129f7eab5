"""A code object as Numba's IR, in a form that can be inlined anywhere."""

import dis
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from types import CellType, CodeType, FunctionType
from typing import Any

from numba.core import analysis, bytecode, errors, interpreter, ir
from numba.core.ir_utils import visit_vars_inner, visit_vars_stmt

from estrella.engine.native import access, standins
from estrella.engine.native.kinds import RefusalError

GLOBAL = object()
"""The value of every `ir.Global` that the code names: it is read when inlining."""

_ADVICE = {
    "PUSH_EXC_INFO": "try and with are not supported; test with if instead",
    "STORE_GLOBAL": "globals are read-only; keep what changes in the state",
    "IMPORT_NAME": "import is not supported here; move it out of the function",
    "MATCH_SEQUENCE": "match cannot take a sequence apart; use if",
}


class _Reader(interpreter.Interpreter):  # type: ignore[misc]
    """Numba's reader without its short cuts, which assume that nothing is inlined."""

    def __init__(self, identity: Any, starred: dict[int, int]) -> None:
        super().__init__(identity)
        self.starred = starred

    def get(self, name: str) -> Any:
        name = f"implicit{name[1:]}" if name.startswith(".") else name
        return self.current_scope.get_or_define(name, self.loc)

    def store(self, value: Any, name: str, redefine: bool = False) -> Any:
        self.current_block.append(ir.Assign(value, self.get(name), self.loc))
        self.definitions[name].append(value)
        return self.get(name)

    def get_global_value(self, name: str) -> object:
        return GLOBAL

    def _remove_unused_temporaries(self) -> None:
        pass

    def op_LOAD_CONST(self, inst: Any, res: str) -> None:  # noqa: N802
        self.store(ir.Const(self.code_consts[inst.arg], self.loc), res)

    def op_LOAD_DEREF(self, inst: Any, res: str) -> None:  # noqa: N802
        self.store(self.get(self.func_id.code._varname_from_oparg(inst.arg)), res)

    op_LOAD_CLOSURE = op_LOAD_FAST_AND_CLEAR = op_LOAD_DEREF  # noqa: N815

    def _call(self, function: Any, res: str, *args: str) -> None:
        callee = self.store(ir.Const(function, self.loc), f"{res}.callee")
        self.store(ir.Expr.call(callee, list(map(self.get, args)), (), self.loc), res)

    def op_BUILD_STRING(self, inst: Any, strings: Any, tmps: Any) -> None:  # noqa: N802
        self._call(str, tmps[-1])

    def op_BUILD_CONST_KEY_MAP(  # noqa: N802
        self, inst: Any, keys: str, keytmps: Any, values: list[str], res: str
    ) -> None:
        items = ir.Expr.build_tuple(list(map(self.get, values)), self.loc)
        self.store(items, f"{res}.items")
        self._call(access.dictionary_values, f"{res}.values", f"{res}.items")
        self._call(zip, f"{res}.pairs", keys, f"{res}.values")
        self._call(dict, res, f"{res}.pairs")

    def op_MAP_ADD(  # noqa: N802
        self, inst: Any, target: str, key: str, value: str, **_: str
    ) -> None:
        self.current_block.append(
            ir.SetItem(*map(self.get, (target, key, value)), self.loc)
        )

    def op_LIST_APPEND(self, inst: Any, target: str, value: str, **names: str) -> None:  # noqa: N802
        self._call(access.collect, names["res"], target, value)

    def op_LIST_TO_TUPLE(self, inst: Any, const_list: str, res: str) -> None:  # noqa: N802
        self._call(tuple, res, const_list)

    def op_LIST_EXTEND(self, inst: Any, target: str, value: str, **names: str) -> None:  # noqa: N802
        self._call(list.extend, names["res"], target, value)

    def op_UNPACK_SEQUENCE(  # noqa: N802
        self, inst: Any, iterable: str, stores: list[str], tupleobj: str
    ) -> None:
        if inst.offset not in self.starred:
            super().op_UNPACK_SEQUENCE(inst, iterable, stores, tupleobj)
            return
        star, count = self.starred[inst.offset], len(stores)
        names = [f"{tupleobj}.{i}" for i in range(count + 1)]
        indexes = [*range(star + 1), *range(star + 1 - count, 0), count - 1]
        for name, index in zip(names, indexes, strict=True):
            self.store(ir.Const(index, self.loc), name)
        self._call(standins.at_least, tupleobj, iterable, names[count])
        for i, target in enumerate(stores):
            if i == star:
                self._call(standins.starred, target, tupleobj, names[i], names[count])
            else:
                self._call(standins.METHODS["__getitem__"], target, tupleobj, names[i])


def _simplify(table: dict[int, Any]) -> dict[int, int]:
    """Spell formats, `yield from` and `a, *b =` with instructions that Numba knows.

    Return the place of the star in each instruction that had one.
    """
    starred = {}

    def become(index: int, name: str, arg: int | None = None) -> None:
        inst = instructions[index]
        inst.opname, inst.opcode = name, dis.opmap[name]
        inst.arg = inst.arg if arg is None else arg

    instructions = [inst for inst in table.values() if inst.opname != "CACHE"]
    for i, inst in enumerate(instructions):
        match inst.opname:
            case "FORMAT_VALUE" if not inst.arg & 4:
                inst.arg = 0
            case "FORMAT_VALUE" | "FORMAT_WITH_SPEC":
                become(i, "BUILD_STRING", 2)
            case "UNPACK_EX":
                after, starred[inst.offset] = divmod(inst.arg, 256)
                become(i, "UNPACK_SEQUENCE", starred[inst.offset] + 1 + after)
            case "SET_ADD":  # Numba looks for the set at the wrong depth.
                become(i, "LIST_APPEND")
            case "CONVERT_VALUE":
                become(i, "NOP")
            case "GET_YIELD_FROM_ITER":
                loop = ["GET_ITER", "NOP", "FOR_ITER", "YIELD_VALUE", "POP_TOP"]
                for index, name in enumerate([*loop, "JUMP_BACKWARD"], i):
                    become(index, name)
                ends = instructions[i + 6].opname == "END_SEND"
                if instructions[i + 6 + ends].opname != "POP_TOP":
                    raise RefusalError(
                        "yield from has no value; put it on its own line"
                    )
                become(i + 6, "END_FOR" if ends else "NOP")
                if ends and "TO_BOOL" not in dis.opmap:  # END_FOR pops both in 3.12.
                    become(i + 7, "NOP")
    return starred


@dataclass(frozen=True)
class Body:
    """Blocks in which a name that is used for unrelated values has been split."""

    blocks: dict[int, Any]
    assignments: Counter[str]
    unbound: set[str]
    """The variables that may be read before they are assigned."""


@lru_cache(maxsize=1024)
def body_of(code: CodeType, filename: str) -> Body:
    """Read `code` once. Equal code objects may come from different files."""
    line, saved = code.co_firstlineno, set()
    for each in dis.get_instructions(code):
        line = (each.positions and each.positions.lineno) or line
        if each.opname in _ADVICE:
            raise RefusalError(_ADVICE[each.opname], (filename, line))
        if each.opname == "LOAD_FAST_AND_CLEAR":  # It is allowed to be unset.
            saved.add(each.argval)
    cells = tuple(CellType() for _ in code.co_freevars)
    function = FunctionType(code, {}, closure=cells)
    identity = bytecode.FunctionIdentity.from_function(function)
    try:
        instructions = bytecode.ByteCode(identity)
        # What handlers are left only tidy up, which a failure makes needless.
        instructions.exception_entries = ()
        reader = _Reader(identity, _simplify(instructions.table))
        blocks = reader.interpret(instructions).blocks
    except (
        errors.UnsupportedBytecodeError,
        errors.UnsupportedError,
        NotImplementedError,
    ):
        advice = "this function's syntax is not supported; use plain if, for and calls"
        raise RefusalError(advice, (filename, code.co_firstlineno)) from None
    for block in blocks.values():
        for function in block.find_exprs("make_function"):
            function.closure = None  # To capture a variable is not to read it.
    body = _split(blocks, {*code.co_cellvars, *code.co_freevars})
    body.unbound.update(set(code.co_cellvars) - saved - set(code.co_varnames))
    return body


def reads(statement: Any) -> list[Any]:
    """Return the variables that a statement reads."""
    if not isinstance(statement, ir.Assign):
        return list(statement.list_vars())
    value = statement.value
    if isinstance(value, ir.Var):
        return [value]
    return list(value.list_vars()) if isinstance(value, ir.Inst) else []


def prune(blocks: dict[int, Any], keep: set[str]) -> None:
    """Remove copies, constants and tuples that nothing comes to read."""

    def pure(statement: Any) -> bool:
        return isinstance(statement, ir.Assign) and (
            isinstance(statement.value, ir.Var | ir.Const | ir.Global)
            or getattr(statement.value, "op", None) == "build_tuple"
        )

    sources: dict[str, list[str]] = {}
    needed = list(keep)
    for statement in (each for block in blocks.values() for each in block.body):
        into = (
            sources.setdefault(statement.target.name, []) if pure(statement) else needed
        )
        into += [variable.name for variable in reads(statement)]
    for name in needed:
        needed += sources.pop(name, ())
    for block in blocks.values():
        block.body = [
            s for s in block.body if not (pure(s) and s.target.name in sources)
        ]


def _live(blocks: dict[int, Any]) -> dict[int, set[str]]:
    """Return each block's live variables, including any that nothing assigns."""
    uses = analysis.compute_use_defs(blocks)
    live, before = uses.usemap, None
    while live != before:
        before = live.copy()
        for label, block in reversed(blocks.items()):
            for following in block.terminator.get_targets():
                live[label] = live[label] | (live[following] - uses.defmap[label])
    return live  # type: ignore[no-any-return]


def _split(blocks: dict[int, Any], cells: set[str]) -> Body:
    """Give one name to the assignments that can reach a common use, and to no other.

    So `s = list(s)` makes a new variable with a type of its own. Unlike Numba's SSA
    pass, this leaves alone the `cells` that inner functions share.
    """
    live = _live(blocks)
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while parents.setdefault(name, name) != name:
            name = parents[name]
        return name

    def renamed(variable: Any, names: dict[str, str]) -> Any:
        if variable.name not in cells:
            variable = ir.Var(variable.scope, names[variable.name], variable.loc)
            variables.append(variable)
        return variable

    variables: list[Any] = []
    for label, block in blocks.items():
        names = {name: f"{name}@{label}" for name in live[label]}
        for index, statement in enumerate(block.body):
            target = statement.target if isinstance(statement, ir.Assign) else None
            if target is None:
                visit_vars_stmt(statement, renamed, names)
            else:
                statement.value = visit_vars_inner(statement.value, renamed, names)
                names[target.name] = f"{target.name}@{label}.{index}"
                statement.target = renamed(target, names)
        for following in block.terminator.get_targets():
            for name in live[following]:
                parents[root(names[name])] = root(f"{name}@{following}")
    for variable in variables:
        variable.name = root(variable.name)
    prune(blocks, cells)
    assigned = (
        each.target.name for b in blocks.values() for each in b.find_insts(ir.Assign)
    )
    first = min(blocks)
    return Body(
        blocks, Counter(assigned), {root(f"{name}@{first}") for name in live[first]}
    )
