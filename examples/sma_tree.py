"""SMA* on a small tree: the cheapest solution that fits in each amount of memory."""

import estrella as es

children = {
    "A": [("B", 10), ("G", 8)],
    "B": [("C", 10), ("D", 10)],
    "C": [("E", 10), ("F", 10)],
    "G": [("H", 8), ("I", 16)],
    "H": [("J", 8), ("K", 8)],
}
estimates = dict(A=12, B=5, C=5, D=0, E=5, F=0, G=5, H=2, I=0, J=0, K=5)  # noqa: C408

problem = es.Problem(
    start="A",
    successors=lambda node: children.get(node, []),
    goals=["D", "F", "I", "J"],
    heuristic=estimates,
)

if __name__ == "__main__":
    # Two nodes hold no path to a goal. Three find the best one, but cannot look
    # below H to prove it so. Four can.
    for max_nodes in 2, 3, 4:
        result = es.smastar(problem, max_nodes=max_nodes)
        print(
            f"{max_nodes} nodes: {result.status}, path {result.path}, "
            f"cost {result.cost}, optimal {result.optimal}, "
            f"lower bound {result.lower_bound}"
        )
