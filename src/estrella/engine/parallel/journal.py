"""The checkpoint of an IDA*.

Its one record holds a lower bound, which is true whatever the tables, and for each
tree that has been searched at that bound, the unfinished subtrees of its contour.
`solve` may walk several trees, as it moves up to larger tables.
"""

import base64
import json
from fractions import Fraction
from time import perf_counter
from typing import TYPE_CHECKING, Any

from estrella.algorithms.growth import Contour, Doubling
from estrella.algorithms.idastar import IDAStar
from estrella.core.costs import Cost
from estrella.core.errors import InputError
from estrella.core.files import writing
from estrella.engine.budget import Budget
from estrella.engine.parallel.subtrees import Subtrees, clear
from estrella.engine.parallel.tasks import name_tree
from estrella.engine.scaling.checkpoint import Checkpoint
from estrella.engine.scaling.fingerprint import fingerprint

if TYPE_CHECKING:
    from estrella.engine.parallel.driver import SharingDriver

SAVE_SECONDS = 3.0

_KIND = "idastar"
_SEARCH_TO_SAVE = 20
_FIELDS = "bound", "next_bound", "least_pruned"
_MARKS = "began_at", "give_up_at"
"""`Doubling`'s places in the count of expansions, which starts again from 0."""


class Journal:
    def __init__(self, path: object, problem: str) -> None:
        self._file = Checkpoint(path, _KIND, problem)
        self._due = perf_counter() + SAVE_SECONDS
        self.lower_bound: Cost = 0
        self._contours: dict[str, Any] = {}
        for record in self._file.records:
            if not isinstance(record, dict) or record.pop("seal", "") != _seal(record):
                self.close()  # A kernel would follow damaged states out of its arrays.
                raise InputError(f"{self._file.name} is damaged; delete it.")
            self.lower_bound = _number(record["lower_bound"])
            self._contours = record["contours"]

    def close(self) -> None:
        self._file.close()

    def is_due(self) -> bool:
        return perf_counter() >= self._due

    def restore(self, driver: "SharingDriver") -> list[Subtrees]:
        """Bring a new loop to where the last one was, and return its subtrees."""
        loop, saved = driver.loop, self._contours.get(_key(driver))
        if not saved or driver.is_provisional or loop.floor > _number(saved["proved"]):
            return []
        clear(loop)
        for name, value in saved["fields"].items():
            setattr(loop, name, _number(value))
        if isinstance(loop, Doubling) and "growth" in saved:
            loop.contour = Contour._make(map(_number, saved["growth"]))
        while driver.run.room <= len(saved["thresholds"]):
            if not driver.run.grow(Budget({}).memory):
                raise MemoryError
        loop.thresholds.extend(map(_number, saved["thresholds"]))
        return [_subtrees(loop, *each) for each in saved["unfinished"]]

    def save(self, driver: "SharingDriver") -> None:
        began, loop, proved = perf_counter(), driver.loop, driver.lower_bound()
        self.lower_bound = bound = max(self.lower_bound, proved)
        contours = self._contours
        between = not len(loop.thresholds) or getattr(loop, "is_steered", False)
        if not driver.run.torn and not between:
            fields = {name: _plain(getattr(loop, name)) for name in _FIELDS}
            contours[_key(driver)] = saved = {
                "proved": _plain(proved),
                "thresholds": list(map(_plain, loop.thresholds)),
                "fields": fields,
                "unfinished": list(map(_record, driver.remaining())),
            }
            if isinstance(loop, Doubling):
                fields |= {name: getattr(loop, name) - loop.expanded for name in _MARKS}
                saved["growth"] = list(map(_plain, loop.contour))
        self._contours = {
            key: each
            for key, each in contours.items()
            if _number(each["proved"]) >= bound
        }
        record = {"lower_bound": _plain(bound), "contours": self._contours}
        with writing(self._file.name):
            self._file.replace([record | {"seal": _seal(record)}])
        now = perf_counter()
        self._due = now + max(SAVE_SECONDS, _SEARCH_TO_SAVE * (now - began))


def _key(driver: "SharingDriver") -> str:
    tree = name_tree(driver.problem, driver.run.encoding)
    return fingerprint(tree, driver.method.loop.__name__, driver.max_cost)


def _seal(record: dict[str, Any]) -> str:
    return fingerprint(json.dumps(record))


def _plain(number: Cost) -> Any:
    return number if isinstance(number, int | float) else str(Fraction(number))


def _number(plain: Any) -> Cost:
    return Fraction(plain) if isinstance(plain, str) else plain


def _record(subtrees: Subtrees) -> list[Any]:
    rows = subtrees.portable().rows
    if not isinstance(rows, list):
        rows = base64.b64encode(rows.tobytes()).decode()
    return [rows, subtrees.ancestors, subtrees.stacked]


def _subtrees(loop: IDAStar, rows: Any, ancestors: int, stacked: int) -> Subtrees:
    if isinstance(rows, list):
        return Subtrees(rows, ancestors, stacked, named=True)
    import numpy as np

    layout = loop.nodes.items.dtype  # type: ignore[attr-defined]
    return Subtrees(np.frombuffer(base64.b64decode(rows), layout), ancestors, stacked)
