"""From Arad to Bucharest, on the map in Russell and Norvig's textbook."""

import csv
from pathlib import Path

import estrella as es

folder = Path(__file__).parent / "romania"
roads = es.Graph.read(folder / "roads.csv")
with open(folder / "straight-line.csv", encoding="utf-8") as file:
    straight_line = {row["city"]: int(row["km"]) for row in csv.DictReader(file)}

problem = roads.problem("Arad", "Bucharest", heuristic=straight_line)

if __name__ == "__main__":
    for search in es.astar, es.uniform_cost, es.greedy, es.idastar:
        result = search(problem)
        print(f"{search.__name__}: {', '.join(result.path)}")
        print(f"  {result.cost} km, {result.stats.expanded} expanded")
        if result.stats.thresholds:
            print(f"  thresholds: {result.stats.thresholds}")
