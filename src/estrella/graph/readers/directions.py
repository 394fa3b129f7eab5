"""Files in which each edge says whether it is one-way."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from estrella.core.columns import Column
from estrella.core.errors import InputError, brief
from estrella.graph.edgelist import EdgeList, simple_arcs

DIRECTION_COLUMNS = [
    Column(
        "direction", ("directed", "isdirected", "oneway", "isoneway"), optional=True
    ),
    Column("direction", ("undirected", "twoway", "bidirectional"), optional=True),
    Column("type", ("type",), optional=True, ranked=True),
    Column("link id", ("linkid",), optional=True),
    Column("GMNS flag", ("dirflag",), optional=True),
    Column("direction word", ("direction",), optional=True),
    Column("reverse cost", ("reversecost",), optional=True),
]

_FORWARD, _BOTH, _BACKWARD = 1, 0, -1
_YES = ("1", "1.0", "true", "t", "yes", "y")
_NO = ("0", "0.0", "false", "f", "no", "n")
_BLANK = ("", "nan", "none", "null", "na", "<na>")
_ONE_WAY = (
    dict.fromkeys(_YES, _FORWARD)
    | dict.fromkeys(_NO + _BLANK, _BOTH)
    | dict.fromkeys(("-1", "-1.0"), _BACKWARD)  # As in OpenStreetMap.
)
_TWO_WAY = dict.fromkeys(_YES + _BLANK, _BOTH) | dict.fromkeys(_NO, _FORWARD)
_GEPHI = {"directed": _FORWARD, "undirected": _BOTH, "mutual": _BOTH}
_WORDS = (
    dict.fromkeys(("oneway", "one-way", "one_way", "one way", "forward"), _FORWARD)
    | dict.fromkeys(("twoway", "two-way", "two_way", "two way", "both"), _BOTH)
    | {"bidirectional": _BOTH, "backward": _BACKWARD}
    | _GEPHI
)
_GMNS = _ONE_WAY | dict.fromkeys(_BLANK, _FORWARD)  # Agencies leave the column empty.


def orient_by_rows(
    edges: EdgeList, columns: Sequence[list[Any]], where: Callable[[int], str]
) -> EdgeList:
    """Direct each edge by its `DIRECTION_COLUMNS`, unless the caller has done so."""
    one_way, two_way, types, link_ids, flags, words, reverse_costs = columns
    if edges.directed is not None:
        return edges
    if reverse_costs:  # As pgRouting has. Ignoring it would open one-way streets.
        raise InputError(
            f"{where(0)}: reverse_cost is not read; give each direction its own row "
            "and directed=True (--directed), or directed=False to ignore the column."
        )
    if gmns := bool(link_ids and (one_way or flags)):
        ways = _ways(one_way or [""] * len(link_ids), _GMNS, where)
    elif one_way or two_way:
        ways = _ways(one_way or two_way, _ONE_WAY if one_way else _TWO_WAY, where)
    elif any(str(word).lower() in _WORDS for word in words):
        ways = _ways(words, _WORDS | dict.fromkeys(_BLANK, _BOTH), where)
    elif types and str(types[0]).lower() in _GEPHI:
        ways = _ways(types, _GEPHI, where)
    else:
        return edges
    back = ways == _BACKWARD
    edges.tails[back], edges.heads[back] = edges.heads[back], edges.tails[back]
    # GMNS links have ids, so opposite ones of unequal cost are surely two roads.
    return orient(edges, ways != _BOTH, must_agree=not gmns)


def orient(edges: EdgeList, one_way: Any, *, must_agree: bool) -> EdgeList:
    """Set the direction of `edges`, of which the mask `one_way` picks out some.

    With `must_agree`, opposite two-way edges of unequal cost are refused.
    """
    two_way = ~one_way
    if two_way.all():
        edges.directed = None if must_agree else False
        return edges
    tails, heads, costs = edges.tails, edges.heads, edges.costs
    if must_agree:
        simple_arcs(
            EdgeList(edges.nodes, tails[two_way], heads[two_way], costs[two_way])
        )
    edges.tails = np.concatenate([tails, heads[two_way]])
    edges.heads = np.concatenate([heads, tails[two_way]])
    edges.costs = np.concatenate([costs, costs[two_way]])
    edges.directed = True
    return edges


def _ways(
    cells: list[Any], known: Mapping[str, int], where: Callable[[int], str]
) -> Any:
    words = list(map(str, cells))
    meanings = {word: known.get(word.strip().lower()) for word in dict.fromkeys(words)}
    for word, way in meanings.items():
        if way is None:
            raise InputError(
                f"{where(words.index(word))}: {brief(word)} does not say whether the "
                "edge is one-way; correct it, or give directed= (--directed) for all."
            )
    return np.fromiter(map(meanings.__getitem__, words), np.int8)
