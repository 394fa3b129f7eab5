"""A problem of one's own: a knight crosses a large board on which squares are missing.

The same three functions run interpreted and as machine code. Run this file to compare
the two, or give it to the command line: estrella solve examples/knight.py
"""

import estrella as es

SIZE = 300
JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def successors(square):
    x, y = square
    for dx, dy in JUMPS:
        to_x, to_y = x + dx, y + dy
        if 0 <= to_x < SIZE and 0 <= to_y < SIZE and to_x * to_y % 7 != 3:
            yield (to_x, to_y), 1


def is_goal(square):
    return square == (SIZE - 1, SIZE - 1)


def jumps_left(square):
    """A jump gains at most two squares along either axis."""
    x, y = square
    return (SIZE - min(x, y)) // 2


def knight(compile):
    return es.Problem(
        (0, 0), successors, is_goal=is_goal, heuristic=jumps_left, compile=compile
    )


problem = knight(compile=True)

if __name__ == "__main__":
    print(es.astar(knight(compile=False)))
    print(es.astar(knight(compile=True)))
