from dataclasses import dataclass

import numpy as np

from estrella.algorithms.containers.vector import Vector
from estrella.engine.jit import Pinned, kernel


@dataclass
class Ledger:
    rate: float
    entries: Vector

    def add(self, amount):
        self.entries.append(self.rate * amount)
        return len(self.entries)


def test_a_pinned_struct_keeps_its_numbers_and_shares_its_arrays():
    ledger = Ledger(0.5, Vector(np.zeros(3)))
    pinned = Pinned(ledger)
    add = kernel(Ledger.add, pinned, 0)
    assert [add(pinned, 4), add(pinned, 7)] == [1, 2]
    assert ledger.entries.items.tolist() == [2, 3.5, 0]
    assert ledger.entries.size == 0
