import gzip

import pytest


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        data = text.encode()
        path = tmp_path / name
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return write


@pytest.fixture
def arcs():
    """List the ways that an edge list can be travelled, with their costs."""

    def arcs(edges):
        ends = zip(edges.tails, edges.heads, edges.costs.tolist(), strict=True)
        found = {(edges.nodes[a], edges.nodes[b], cost) for a, b, cost in ends}
        return found if edges.directed else found | {(b, a, c) for a, b, c in found}

    return arcs
