"""What each instruction of Python 3.11, 3.12 and 3.13 does to the machine."""

import operator
import sys
from collections.abc import Callable
from typing import Any

from estrella.engine.native import arithmetic, memory, objects, outside
from estrella.engine.native.arithmetic import known
from estrella.engine.native.bytecode import Instruction
from estrella.engine.native.library import functions, mappings, sequences
from estrella.engine.native.library.intrinsics import Closure, Slice
from estrella.engine.native.machine import Machine
from estrella.engine.native.objects import LABEL, PENDING, call, call_method
from estrella.engine.native.values import (
    NULL,
    Cell,
    CertainError,
    Frame,
    Record,
    UnsupportedError,
    is_number,
    python_type,
)

_OLD = sys.version_info < (3, 12)
_IGNORED = (
    "NOP",
    "RESUME",
    "PRECALL",
    "EXTENDED_ARG",
    "COPY_FREE_VARS",
    "CONVERT_VALUE",
)
_UNARY = {"NEGATIVE": operator.neg, "POSITIVE": operator.pos, "INVERT": operator.invert}
_INTRINSICS = {5: operator.pos, 6: tuple}


def execute(m: Machine, instruction: Instruction) -> None:
    if instruction.name in _IGNORED:
        return
    stack = m.frame.stack
    for group in (_variables, _stack, _operators, _builders, _calls, _control):
        if (result := group(m, instruction, stack)) is not NotImplemented:
            if result is not PENDING:
                stack.append(result)
            return
    if instruction.name.startswith("IMPORT"):
        raise UnsupportedError(
            "import is not supported here; move it out of the function"
        )
    raise UnsupportedError(
        "this syntax is not supported; use plain assignments, if, for and calls"
    )


# Each group returns the value to push, `PENDING` if there is none to push now, or
# `NotImplemented` for an instruction of another group.


def _pop(stack: list[Any], count: int) -> tuple[Any, ...]:
    items = tuple(stack[len(stack) - count :])
    del stack[len(stack) - count :]
    return items


def _defined(value: Any, name: str) -> Any:
    if value is NULL:
        raise CertainError(f"{name} is not defined")
    return value


def _statement(m: Machine, holder: Any, name: str, *args: Any) -> Any:
    """Call a method for its effect alone."""
    if call_method(m, holder, name, *args) is PENDING:
        m.frame.discard = True
    return PENDING


def _again(m: Machine, function: Any, *args: Any) -> Any:
    """Call `function`, then repeat the current instruction on its result."""
    m.frame.pc -= 1
    return call(m, function, *args)


def _variables(m: Machine, instruction: Instruction, stack: list[Any]) -> Any:
    (name, arg, value, _), frame = instruction, m.frame
    match name:
        case "LOAD_FAST" | "LOAD_FAST_CHECK" | "LOAD_CLOSURE":
            return _defined(frame.locals[arg], value)
        case "LOAD_CONST":
            return m.freezer.adopt(value)
        case "LOAD_GLOBAL":
            stack += [NULL] * (arg & 1)
            return _defined(m.read(outside.global_variable, frame.home, value), value)
        case "LOAD_DEREF":
            return _defined(frame.locals[arg].value, value)
        case "LOAD_ATTR" | "LOAD_METHOD":
            holder = stack.pop()
            stack += [NULL] * (name == "LOAD_METHOD" or (not _OLD and arg & 1))
            return objects.attribute(m, holder, value)
        case "STORE_FAST":
            frame.locals[arg] = stack.pop()
        case "DELETE_FAST":
            frame.locals[arg] = NULL
        case "LOAD_FAST_AND_CLEAR":
            stack.append(frame.locals[arg])
            frame.locals[arg] = NULL
        case "MAKE_CELL":
            frame.locals[arg] = Cell(frame.locals[arg])
        case "STORE_DEREF" if not frame.locals[arg].frozen:
            if value in frame.code.source.co_freevars and not m.facts.rebinds:
                m.facts.rebinds = m.facts.changed = True
            frame.locals[arg].value = stack.pop()
        case "STORE_DEREF" | "STORE_GLOBAL" | "STORE_ATTR":
            raise UnsupportedError(objects.READ_ONLY)
        case _:
            return NotImplemented
    return PENDING


def _stack(m: Machine, instruction: Instruction, stack: list[Any]) -> Any:
    name, arg, *_ = instruction
    match name:
        case "PUSH_NULL":
            return NULL
        case "COPY":
            return stack[-arg]
        case "SWAP":
            stack[-1], stack[-arg] = stack[-arg], stack[-1]
        case "POP_TOP":
            stack.pop()
        case "END_FOR":
            _pop(stack, 2 if sys.version_info < (3, 13) else 1)
        case "END_SEND":
            del stack[-2]
        case "UNPACK_SEQUENCE":
            if (items := objects.items_of(m, packed := stack.pop())) is None:
                return _again(m, sequences.unpack, packed, arg)
            m.out.require(
                len(items) == arg, "there are too few or too many values to unpack"
            )
            stack += items[::-1]
        case "UNPACK_EX":
            if python_type(stack[-1]) is not sequences.Unpacked:
                return _again(
                    m, sequences.unpack_around, stack.pop(), arg & 255, arg >> 8
                )
            stack += stack.pop().fields[0][::-1]
        case _:
            return NotImplemented
    return PENDING


def _operators(m: Machine, instruction: Instruction, stack: list[Any]) -> Any:
    name, arg, value, _ = instruction
    match name:
        case "BINARY_OP":
            operation, (a, b) = (
                arithmetic.OPERATORS[value.removesuffix("=")],
                _pop(stack, 2),
            )
            trusted = m.frame.home.__globals__ is vars(sequences)
            if (
                trusted
                and operation in ("add", "sub", "mul")
                and python_type(a) is python_type(b) is int
                and not known(a, b)
            ):
                return arithmetic.plain(m.out, operation, a, b)
            return objects.binary(m, operation, a, b, value.endswith("="))
        case "COMPARE_OP":
            return objects.compare(m, arithmetic.COMPARISONS[value], *_pop(stack, 2))
        case "IS_OP":
            same = objects.identical(m, *_pop(stack, 2))
            return arithmetic.binary(m.out, "xor", same, bool(arg))
        case "CONTAINS_OP":
            item, holder = _pop(stack, 2)
            return call(m, functions.contains, holder, item, not arg)
        case "TO_BOOL":
            return objects.truth(m, stack.pop())
        case "UNARY_NOT":
            if python_type(stack[-1]) is not bool:
                return _again(m, bool, stack.pop())
            return arithmetic.binary(m.out, "xor", stack.pop(), True)
        case "UNARY_NEGATIVE" | "UNARY_POSITIVE" | "UNARY_INVERT":
            return call(m, _UNARY[name.removeprefix("UNARY_")], stack.pop())
        case "CALL_INTRINSIC_1" if arg in _INTRINSICS:
            return call(m, _INTRINSICS[arg], stack.pop())
        case "BINARY_SUBSCR":
            return objects.subscript(m, *_pop(stack, 2))
        case "BINARY_SLICE":
            holder, *ends = _pop(stack, 3)
            return objects.subscript(m, holder, Record(Slice, (*ends, None)))
        case "STORE_SUBSCR":
            item, holder, index = _pop(stack, 3)
            return _statement(m, holder, "__setitem__", index, item)
        case "STORE_SLICE":
            item, holder, *ends = _pop(stack, 4)
            return _statement(
                m, holder, "__setitem__", Record(Slice, (*ends, None)), item
            )
        case "DELETE_SUBSCR":
            holder, index = _pop(stack, 2)
            return _statement(m, holder, "__delitem__", index)
    return NotImplemented


def _builders(m: Machine, instruction: Instruction, stack: list[Any]) -> Any:
    name, arg, *_ = instruction
    adders = {
        "LIST_APPEND": "append",
        "LIST_EXTEND": "extend",
        "SET_ADD": "add",
        "SET_UPDATE": "update",
    }
    match name:
        case "BUILD_TUPLE":
            return _pop(stack, arg)
        case "BUILD_SLICE":
            return Record(Slice, (*_pop(stack, arg), None)[:3])
        case "BUILD_LIST" | "BUILD_SET":
            return call(
                m, list if name == "BUILD_LIST" else set, _pop(stack, arg) or None
            )
        case "BUILD_MAP":
            flat = _pop(stack, 2 * arg)
            return call(
                m,
                mappings.new_dict,
                tuple(zip(flat[::2], flat[1::2], strict=True)) or None,
            )
        case "BUILD_CONST_KEY_MAP":
            *entries, keys = _pop(stack, arg + 1)
            pairs = zip(map(m.freezer.adopt, keys.source), entries, strict=True)
            return call(m, mappings.new_dict, tuple(pairs))
        case "LIST_TO_TUPLE":
            return call(m, tuple, stack.pop())
        case "MAP_ADD":
            key, item = _pop(stack, 2)
            return _statement(m, stack[-arg], "__setitem__", key, item)
        case _ if name in adders:
            item = stack.pop()
            return _statement(m, stack[-arg], adders[name], item)
        case "BUILD_STRING":
            _pop(stack, arg)
        case "FORMAT_VALUE" | "FORMAT_SIMPLE" | "FORMAT_WITH_SPEC":
            _pop(stack, 2 if name == "FORMAT_WITH_SPEC" or arg & 4 else 1)
        case _:
            return NotImplemented
    return LABEL


def _calls(m: Machine, instruction: Instruction, stack: list[Any]) -> Any:
    name, arg, value, _ = instruction
    match name:
        case "KW_NAMES":
            m.keywords = value
            return PENDING
        case "CALL" | "CALL_KW":
            names, m.keywords = (
                stack.pop().source if name == "CALL_KW" else m.keywords,
                (),
            )
            keywords = dict(zip(names, _pop(stack, len(names)), strict=True))
            function, *args = (
                x for x in _pop(stack, arg + 2 - len(names)) if x is not NULL
            )
            return objects.apply(m, function, tuple(args), keywords)
        case "CALL_FUNCTION_EX" if not arg:
            if (items := objects.items_of(m, stack.pop())) is None:
                raise UnsupportedError(
                    "f(*items) needs a tuple of fixed length; pass the items as one argument"
                )
            [function] = (x for x in _pop(stack, 2) if x is not NULL)
            return call(m, function, *items)
        case "MAKE_FUNCTION":
            function = Record(Closure, (stack.pop(), m.frame.home, (), ()))
            for flag in (8, 4, 2, 1):
                if arg & flag:
                    function = _with_part(m, function, flag, stack.pop())
            return function
        case "SET_FUNCTION_ATTRIBUTE":
            return _with_part(m, stack.pop(), arg, stack.pop())
    return NotImplemented


def _with_part(m: Machine, function: Record, flag: int, part: Any) -> Record:
    code, home, defaults, cells = function.fields
    if flag == 1:
        names, values = (
            code.co_varnames[: code.co_argcount],
            objects.items_of(m, part) or (),
        )
        defaults = tuple(zip(names[::-1], values[::-1], strict=False))
    elif flag == 2:
        raise UnsupportedError(
            "an inner function cannot have keyword-only defaults; remove the *"
        )
    return Record(Closure, (code, home, defaults, part if flag == 8 else cells))


def _control(m: Machine, instruction: Instruction, stack: list[Any]) -> Any:
    name, target, value, _ = instruction
    match name:
        case "GET_ITER" | "GET_YIELD_FROM_ITER":
            return objects.iterate(m, stack.pop())
        case "FOR_ITER" | "SEND":
            _pop(stack, name == "SEND")
            _resume(m, stack[-1])
        case "YIELD_VALUE":
            m.frames.pop()
            m.frame.stack.append(stack.pop())
            m.frame.pc += 1
            m.must_merge = True
        case "RETURN_GENERATOR":
            generator = m.frames.pop()
            m.frame.stack.append(generator)
        case "RETURN_VALUE" | "RETURN_CONST":
            _return(
                m, stack.pop() if name == "RETURN_VALUE" else m.freezer.adopt(value)
            )
        case "RAISE_VARARGS" | "LOAD_ASSERTION_ERROR":
            raise CertainError("an exception is raised")
        case _ if "_IF_" in name:
            return _branch(m, name, target, stack)
        case _ if name.startswith("JUMP"):
            m.frame.pc = target
        case _:
            return NotImplemented
    return PENDING


def _branch(m: Machine, name: str, target: int, stack: list[Any]) -> Any:
    value = stack.pop()
    if name.endswith("NONE"):
        condition, jumps_if = value is None, "NOT" not in name
    elif is_number(value):
        condition, jumps_if = objects.truth(m, value), "TRUE" in name
    elif python_type(value) is functions.Tested:
        (value, condition), jumps_if = value.fields, "TRUE" in name
    else:
        return _again(m, functions.tested, value)
    kept, following = [value] * name.endswith("OR_POP"), m.frame.pc
    if known(condition) and condition != jumps_if:
        return PENDING
    m.frame.pc = target
    stack += kept
    if not known(condition):
        labels = m.out.branch(condition)
        m.defer(labels[not jumps_if])
        _pop(stack, len(kept))
        m.frame.pc, m.out.label = following, labels[jumps_if]
    return PENDING


def _resume(m: Machine, generator: Any) -> None:
    """Run a generator. Its consumer stays at the instruction that asked."""
    if not isinstance(generator, Frame):
        raise UnsupportedError(
            "this iterator is not supported; write it as a generator"
        )
    m.out.require(generator not in m.frames, "a generator is already running")
    m.frame.pc -= 1
    if generator.pc < 0:
        _exhausted(m, None)
    else:
        generator.stack.append(None)
        m.enter(generator)


def _exhausted(m: Machine, result: Any) -> None:
    frame = m.frame
    name, frame.pc, *_ = frame.code.instructions[frame.pc]
    if _OLD:
        frame.stack.pop()
    if not _OLD or name == "SEND":
        frame.stack.append(result)


def _return(m: Machine, result: Any) -> None:
    frame = m.frames.pop()
    m.must_merge |= frame.code.branches
    if frame.code.generator:
        frame.pc, frame.locals, frame.stack = -1, [], []
        _exhausted(m, result)
    elif frame.callers is not None:
        below = m.frames
        for callers in memory.alternatives(m.out, frame.callers, 0):
            m.frames = [*below, *callers]
            m.frame.stack += [result] * (not frame.discard)
            m.defer(m.out.label, merge=True)
        m.frames = []
    elif not m.frames:
        m.out.finish(result)
    elif not frame.discard:
        m.frame.stack.append(result)
