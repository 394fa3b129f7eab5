"""Problems as users write them. Each function returns the keywords of a `Problem`."""

import random

import numpy as np


def eight_puzzle():
    def successors(board):
        blank = board.index(0)
        row, column = divmod(blank, 3)
        for r, c in (
            (row - 1, column),
            (row + 1, column),
            (row, column - 1),
            (row, column + 1),
        ):
            if 0 <= r < 3 and 0 <= c < 3:
                tiles = list(board)
                tiles[blank], tiles[3 * r + c] = tiles[3 * r + c], 0
                yield tuple(tiles), 1

    def manhattan(board):
        total = 0
        for cell, tile in enumerate(board):
            if tile:
                total += abs(cell // 3 - (tile - 1) // 3) + abs(
                    cell % 3 - (tile - 1) % 3
                )
        return total

    start, goal = (8, 6, 7, 2, 5, 4, 3, 0, 1), (1, 2, 3, 4, 5, 6, 7, 8, 0)
    return dict(start=start, successors=successors, goal=goal, heuristic=manhattan)


def terrain(size=150):
    """A weighted grid: cheap functions, so the search's own overhead shows."""
    generator = random.Random(1)
    costs = [[generator.randint(1, 9) for _ in range(size)] for _ in range(size)]

    def successors(cell):
        x, y = cell
        for a, b in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if 0 <= a < size and 0 <= b < size:
                yield (a, b), costs[a][b]

    def heuristic(cell):
        return 2 * size - 2 - cell[0] - cell[1]

    goal = size - 1, size - 1
    return dict(start=(0, 0), successors=successors, goal=goal, heuristic=heuristic)


def road_network(size=150):
    """Adjacency lists and a table of estimates: the functions cost next to nothing."""
    generator, grid = random.Random(2), terrain(size)
    cells = [(x, y) for x in range(size) for y in range(size)]
    number = {cell: i for i, cell in enumerate(cells)}
    roads = {
        number[cell]: [
            (number[to], cost + generator.random())
            for to, cost in grid["successors"](cell)
        ]
        for cell in cells
    }
    estimates = {number[cell]: float(grid["heuristic"](cell)) for cell in cells}
    return dict(
        start=0,
        successors=lambda city: roads[city],
        goal=len(cells) - 1,
        heuristic=lambda city: estimates[city],
    )


def hanoi(discs=11):
    """Four pegs. A state is one integer, with two bits for each disc's peg."""

    def successors(state):
        covered = 0
        for disc in range(discs):
            peg = state >> 2 * disc & 3
            if not covered >> peg & 1:
                covered |= 1 << peg
                for target in range(4):
                    if not covered >> target & 1:
                        yield state ^ (peg ^ target) << 2 * disc, 1

    def away(state):
        total = 0
        for disc in range(discs):
            total += state >> 2 * disc & 3 != 3
        return total

    return dict(start=0, successors=successors, goal=4**discs - 1, heuristic=away)


def pancakes():
    """Flip the top of a stack until it is sorted, guided by most of its gaps."""
    start = (7, 2, 10, 5, 0, 8, 3, 11, 6, 1, 9, 4)
    count = len(start)

    def successors(stack):
        for k in range(2, count + 1):
            yield stack[:k][::-1] + stack[k:], 1

    def gaps(stack):
        total = 0
        for i in range(count):
            below = stack[i + 1] if i + 1 < count else count
            total += abs(stack[i] - below) > 1 and min(stack[i], below) > 2
        return total

    goal = tuple(range(count))
    return dict(start=start, successors=successors, goal=goal, heuristic=gaps)


def knight(size=1300):
    """A knight crosses a board on which one square in five is taken."""
    free = np.random.default_rng(3).random((size, size)) > 0.2
    free[:4, :4] = free[-4:, -4:] = True
    free = free.tolist()
    jumps = (1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)

    def successors(square):
        for dx, dy in jumps:
            x, y = square[0] + dx, square[1] + dy
            if 0 <= x < size and 0 <= y < size and free[x][y]:
                yield (x, y), 1

    def heuristic(square):
        return (size - 1 - min(square)) // 4

    goal = size - 1, size - 1
    return dict(start=(0, 0), successors=successors, goal=goal, heuristic=heuristic)


def vehicle(size=420):
    """A car on a lattice of cells and eight headings, over ground of varied cost."""
    ground = (1 + 4 * np.random.default_rng(4).random((size, size))).tolist()
    headings = (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)

    def successors(pose):
        for turn in -1, 0, 1:
            heading = (pose[2] + turn) % 8
            dx, dy = headings[heading]
            x, y = pose[0] + dx, pose[1] + dy
            if 0 <= x < size and 0 <= y < size:
                length = (dx * dx + dy * dy) ** 0.5
                yield (x, y, heading), length * ground[x][y] + 0.5 * abs(turn)

    def straight_line(pose):
        return ((size - 1 - pose[0]) ** 2 + (size - 1 - pose[1]) ** 2) ** 0.5

    goal = size - 1, size - 1, 1
    return dict(
        start=(0, 0, 0), successors=successors, goal=goal, heuristic=straight_line
    )


def schedule(jobs=20):
    """Order jobs on one machine for the least weighted lateness: (done, time)."""
    generator = random.Random(5)
    length = tuple(generator.randint(1, 20) for _ in range(jobs))
    weight = tuple(generator.randint(1, 5) for _ in range(jobs))
    due = tuple(generator.randint(20, 120) for _ in range(jobs))

    def successors(state):
        done, now = state
        for job in range(jobs):
            if not done >> job & 1:
                end = now + length[job]
                yield (done | 1 << job, end), weight[job] * max(0, end - due[job])

    goal = 2**jobs - 1, sum(length)
    return dict(start=(0, 0), successors=successors, goal=goal, heuristic=lambda _: 0)
