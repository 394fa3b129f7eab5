"""Plain searches over sliding puzzles, which share no code with the package."""

import heapq

STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
BACK = dict(zip("UDLR", "DURL", strict=True))


def slides(board, shape):
    """Yield each action of the blank, the tile it moves and the board after it."""
    blank = board.index(0)
    row, column = divmod(blank, shape[1])
    for action, (down, right) in STEPS.items():
        if 0 <= row + down < shape[0] and 0 <= column + right < shape[1]:
            cell, after = blank + down * shape[1] + right, list(board)
            after[blank], after[cell] = board[cell], 0
            yield action, board[cell], tuple(after)


def pricing(costs):
    if costs == "tile":
        return lambda action, tile: tile
    return lambda action, tile: (costs or {}).get(action, 1)


def costs_to(goal, shape, price):
    """Return the least cost from every board to `goal`."""
    done, heap = {}, [(0, goal)]
    while heap:
        cost, board = heapq.heappop(heap)
        if board not in done:
            done[board] = cost
            for action, tile, before in slides(board, shape):
                if before not in done:
                    heapq.heappush(heap, (cost + price(BACK[action], tile), before))
    return done


def replay(board, shape, actions, price):
    """Return the board that `actions` lead to, and their cost."""
    total = 0
    for action in actions:
        [(tile, board)] = [(t, b) for a, t, b in slides(board, shape) if a == action]
        total += price(action, tile)
    return board, total
