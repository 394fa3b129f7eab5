"""The builder: one sweep backward from the goal, a step at a time.

A domain splits its positions into blocks of equal size, such that a move takes all
of a block into one other block. Sets of positions are then rows of bits, one row a
block. Each row gathers from its neighbours and is written by one thread alone.
"""

import logging
import math
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estrella.core.primitives import popcount
from estrella.engine.scaling.pool import cores
from estrella.tables.watch import Watch

Words: TypeAlias = NDArray[np.int64]

_WORDS_A_TASK = 1 << 16
"""Few enough that a task ends in milliseconds, and Ctrl-C is answered between two."""

_log = logging.getLogger("estrella")


class Blocks(Protocol):
    """A domain's positions and its table. It is a dataclass that can be compiled.

    Position `i` of a block is bit `i % 64` of word `block * words + i // 64`.
    """

    count: int
    words: int
    """The length of a row."""
    links: int
    """The most moves that lead into one block."""
    alternating: bool
    """Whether each block's distances are all even or all odd."""

    def source(self, block: int, link: int) -> int:
        """Return the block from which a move leads into `block`, or -1 for none."""

    def carry(
        self, block: int, link: int, source: int, frontier: Words, found: Words
    ) -> None:
        """Add to `found` the positions that the move reaches from `frontier`."""

    def encode(self, word: int, positions: int, distance: int) -> None:
        """Write the distance of the positions in one word into the table."""


@dataclass(slots=True, eq=False, repr=False)
class _Step:
    """The step from the positions at one distance to those at the next."""

    blocks: Blocks
    reached: Words
    frontier: Words
    found: Words
    frontier_sizes: Words
    found_sizes: Words
    distance: int

    def gather(self, block: int) -> bool:
        """Fill a row with its neighbours' frontier; say whether they had any."""
        blocks, touched = self.blocks, False
        for link in range(blocks.links):
            source = blocks.source(block, link)
            if source >= 0 and self.frontier_sizes[source] > 0:
                if not touched:
                    for word in range(block * blocks.words, (block + 1) * blocks.words):
                        self.found[word] = 0
                touched = True
                blocks.carry(block, link, source, self.frontier, self.found)
        return touched

    def settle(self, block: int) -> int:
        """Keep and encode the positions of a row that are new, and count them."""
        blocks, size = self.blocks, 0
        for word in range(block * blocks.words, (block + 1) * blocks.words):
            new = self.found[word] & ~self.reached[word]
            self.found[word] = new
            self.reached[word] |= new
            blocks.encode(word, new, self.distance)
            size += popcount(new)
        return size


def _advance(step: _Step, first: int, last: int) -> int:
    """Take the step for a range of blocks, and count the positions found."""
    total = 0
    for block in range(first, last):
        if step.distance == 0 or step.gather(block):
            step.found_sizes[block] = step.settle(block)
            total += step.found_sizes[block]
    return total


def sweep(
    blocks: Blocks,
    goals: Iterable[int],
    title: str,
    positions: int,
    watch: Watch,
    deepest: float = math.inf,
) -> list[int]:
    """Encode every position's distance, and return how many are at each distance.

    Args:
        blocks: The positions, whose moves must be reversible.
        goals: The numbers of the goals' bits.
        title: What the table is for, to tell the user.
        positions: About how many can be reached, for the progress bar.
        watch: The time limit, which raises an error, and the number of threads.
        deepest: The last distance to encode.
    """
    _log.info("Building %s; later runs reuse it.", title)
    sizes: list[int] = []
    with watch.bar(f"Building {title}", positions) as advance_bar:
        for step in _steps(blocks, goals):
            size = 0
            with closing(_take(step, watch)) as parts:
                for part in parts:
                    size += part
                    advance_bar(part)
            if size == 0:
                break
            sizes.append(size)
            if step.distance >= deepest:
                break
    return sizes


def _steps(blocks: Blocks, goals: Iterable[int]) -> Iterator[_Step]:
    """Yield a step for each distance, whose frontier is what the last one found."""
    reached, found = np.zeros((2, blocks.count * blocks.words), np.int64)
    # Where parities alternate, no step reads a row that it writes.
    frontier = found if blocks.alternating else np.zeros(len(found), np.int64)
    for goal in goals:
        found.view(np.uint64)[goal // 64] |= np.uint64(1 << goal % 64)
    sizes = np.zeros(blocks.count, np.int64)
    for distance in count():
        before, sizes = sizes, np.zeros_like(sizes)
        yield _Step(blocks, reached, frontier, found, before, sizes, distance)
        frontier, found = found, frontier


def _take(step: _Step, watch: Watch) -> Generator[int, None, None]:
    """Take a step on many threads, and yield the count that each task finds."""
    from estrella.engine.jit import kernel

    advance = kernel(_advance, step, 0, 0)
    blocks = step.blocks
    stride = max(1, _WORDS_A_TASK // (blocks.words + blocks.links))
    pool = ThreadPoolExecutor(watch.workers or cores())
    try:
        tasks = [
            pool.submit(advance, step, first, min(first + stride, blocks.count))
            for first in range(0, blocks.count, stride)
        ]
        for task in tasks:
            watch.check()
            yield task.result()
    finally:
        pool.shutdown(cancel_futures=True)
