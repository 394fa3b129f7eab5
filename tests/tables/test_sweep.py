from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest

from estrella.core.primitives import trailing_zeros
from estrella.tables.sweep import sweep
from estrella.tables.watch import OutOfTimeError, Watch

BLOCKS, SIZE = 9, 128


@dataclass
class Torus:
    """Moves go to the next block or the last, turning by one place or not at all."""

    table: np.ndarray
    count: int = BLOCKS
    words: int = SIZE // 64
    links: int = 4
    alternating: bool = False

    def source(self, block, link):
        return (block + (1 if link & 1 else -1)) % BLOCKS

    def carry(self, block, link, source, frontier, found):
        turn = (link >> 1) * (1 if link & 1 else -1)
        for i in range(SIZE):
            bit = frontier[source * self.words + i // 64] >> i % 64 & 1
            j = (i + turn) % SIZE
            found[block * self.words + j // 64] |= bit << j % 64

    def encode(self, word, positions, distance):
        while positions:
            self.table[64 * word + trailing_zeros(positions)] = distance
            positions &= positions - 1


@pytest.mark.parametrize("workers", [1, 3])
def test_distances_in_a_space_with_odd_cycles(workers):
    graph = nx.Graph(
        (block * SIZE + i, (block + 1) % BLOCKS * SIZE + (i - turn) % SIZE)
        for block, i, turn in np.ndindex(BLOCKS, SIZE, 2)
    )
    goals = {63, 700}
    expected = nx.multi_source_dijkstra_path_length(graph, goals)
    torus = Torus(np.full(BLOCKS * SIZE, -1))
    sizes = sweep(torus, goals, "a torus", len(graph), Watch(workers=workers))
    assert dict(enumerate(torus.table.tolist())) == expected
    assert sizes == np.bincount(torus.table).tolist()


def test_the_time_limit_ends_a_sweep():
    with pytest.raises(OutOfTimeError):
        sweep(Torus(np.full(BLOCKS * SIZE, -1)), [0], "a torus", 1, Watch(deadline=0))
