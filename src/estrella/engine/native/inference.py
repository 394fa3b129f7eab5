"""Numba's type inference, extended with operations and frozen data."""

from functools import partial
from typing import TYPE_CHECKING, Any

from numba.core import errors, ir, typeinfer, types

from estrella.engine.native.builder import place_of
from estrella.engine.native.kinds import INT, List, RefusalError, Typing

if TYPE_CHECKING:
    from estrella.engine.native.pipeline import Function, Unit


_TYPING = Typing()
_MAX_ROUNDS = 100


class Inference(typeinfer.TypeInferer):  # type: ignore[misc]
    """Numba's type inference, with constraints for operations and frozen data."""

    def __init__(self, unit: "Unit", function: "Function") -> None:
        super().__init__(_TYPING, function.ir, None)
        self.unit, self.function = unit, function
        for name, kind in zip(
            function.ir.arg_names, (INT, *function.kinds), strict=True
        ):
            self.lock_type(f"arg.{name}", kind, function.ir.loc)

    def constrain_statement(self, statement: Any) -> None:
        if isinstance(statement, ir.Assign):
            constraint = partial(self._assign, statement)
            constraint.loc = statement.loc  # type: ignore[attr-defined]
            self.constraints.append(constraint)

    def _assign(self, statement: Any, _: Any) -> None:
        value = statement.value
        if isinstance(value, ir.Const):
            kind = self.unit.freezer.freeze(value.value)[0]
        elif isinstance(value, ir.Arg | ir.Var):
            kind = self.typevars["arg." * isinstance(value, ir.Arg) + value.name].type
        else:
            kinds = tuple(
                self.typevars[x.name].type
                for x in (value.args if value.op == "apply" else value.items)
            )
            if None in kinds:
                return
            kind = (
                self.unit.form(value.fn, kinds)[1]
                if value.op == "apply"
                else types.Tuple(kinds)
            )
        if kind is not None:
            self.add_type(statement.target.name, kind, statement.loc)

    def run(self) -> None:
        self.build_constraint()
        last = [
            b.terminator
            for b in self.blocks.values()
            if isinstance(b.terminator, ir.Return)
        ]
        before = None
        for _ in range(_MAX_ROUNDS):
            refusal = self._round()
            typemap = {name: each.type for name, each in self.typevars.items()}
            self.function.result = (last and typemap.get(last[0].value.name)) or None
            sites = [
                site
                for k in typemap.values()
                if isinstance(k, List)
                for site in k.sites
            ]
            now = typemap, [site.item for site in sites]
            if now == before:
                break
            before = now
        else:
            refusal = RefusalError(
                "tuples nest ever more deeply; use a list", place_of(self.func_ir.loc)
            )
        if refusal:
            raise refusal
        self.function.typemap = {n: k for n, k in typemap.items() if k is not None}

    def _round(self) -> RefusalError | None:
        """Apply each constraint. One that fails may hold once types have widened."""
        first = None
        for constraint in self.constraints.constraints:
            try:
                constraint(self)
            except RefusalError as error:
                error.place = error.place or place_of(constraint.loc)
                first = first or error
            except errors.TypingError:
                first = first or RefusalError(
                    "these types are not supported; use plain numbers",
                    place_of(constraint.loc),
                )
        return first
