"""One of the two hardest 8-puzzles, and the work that a better heuristic saves."""

import estrella as es

BOARD = "8 6 7 / 2 5 4 / 3 _ 1"

problem = es.SlidingPuzzle(BOARD)

if __name__ == "__main__":
    for heuristic in "misplaced", "manhattan", "linear_conflict":
        result = es.astar(es.SlidingPuzzle(BOARD, heuristic=heuristic))
        print(f"{heuristic}: {result.cost} moves, {result.stats.expanded} expanded")
    print("The blank goes", "".join(es.solve(problem).actions))
