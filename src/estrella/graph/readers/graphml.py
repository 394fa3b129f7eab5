"""GraphML, as OSMnx, NetworkX, igraph and Gephi write it."""

from typing import NoReturn, TypeAlias
from xml.parsers import expat

import numpy as np

from estrella.core.columns import choose_columns
from estrella.core.errors import InputError, brief
from estrella.core.files import FilePath, pieces
from estrella.core.numerals import read_numbers
from estrella.core.table import tidied
from estrella.graph.edgelist import EdgeList
from estrella.graph.edges import weight_column
from estrella.graph.readers.arrays import cost_array, numbered
from estrella.graph.readers.coordinates import POINT_NAMES, Points, node_points
from estrella.graph.readers.directions import orient

Attributes: TypeAlias = dict[str, str]


def read_graphml(
    path: FilePath, directed: bool | None, weight: str | None
) -> tuple[EdgeList, Points | None]:
    """Read a GraphML file, whose nodes are strings, and their coordinates if any."""
    file = _Document(str(path), weight)
    cells, lines = tidied(file.costs), file.lines
    if not all(cells):
        line = lines[cells.index("")]
        raise InputError(f"{path}, line {line}: the edge has no {brief(file.weight)}.")
    numbers = read_numbers(cells, ",", str(path), lines) if cells else []
    costs = cost_array(numbers, lambda row: f"{path}, line {lines[row]}: the cost")
    nodes, tails, heads = numbered(file.sources, file.targets, list(file.nodes))
    edges = EdgeList(nodes, tails, heads, costs, directed)
    if directed is None:
        orient(edges, np.array(file.one_way, bool), must_agree=False)
    return edges, node_points(file.nodes, file.graph.get("crs"), str(path))


class _Document:
    """What a graph needs from a file, gathered as the parser streams through it."""

    def __init__(self, path: str, weight: str | None) -> None:
        self.path, self.weight = path, weight
        self.graph: Attributes = {}
        self.nodes: dict[str, Attributes] = {}
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.costs: list[str] = []
        self.one_way: list[bool] = []
        self.lines: list[int] = []
        self._keys: dict[str, Attributes] = {}
        """Each <key>'s attributes, and its default."""
        self._names: dict[str, str] = {}
        """The names of the keys whose data are wanted."""
        self._defaults: dict[str, Attributes] = {}
        self._directed: list[bool] = []
        """The default of each graph that is open."""
        self._data: Attributes = {}
        """The data of the latest key, graph, node or edge."""
        self._field = ""
        self._text: list[str] = []
        self._parse()

    def _parse(self) -> None:
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = lambda *_: self._refuse("entities are not allowed")
        try:
            for piece in pieces(self.path):
                parser.Parse(piece)
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            self._refuse(f"this is not valid XML ({expat.ErrorString(error.code)})")
        except KeyError as error:
            self._refuse(f"the element lacks its attribute {error}")
        except InputError:
            raise
        except (LookupError, ValueError):
            self._refuse("its encoding is not supported; save it again as UTF-8")
        if not self.nodes and not self.sources:
            raise InputError(f"{self.path} has no GraphML nodes.")

    def _start(self, tag: str, attributes: Attributes) -> None:
        if tag == "data":
            if name := self._names.get(attributes["key"]):
                self._collect(name)
        elif tag in ("edge", "node") and not self._directed:
            self._refuse(f"the {tag} is outside any graph")
        elif tag == "edge":
            self._edge(attributes)
        elif tag == "node":
            self._data = self.nodes[attributes["id"]] = self._defaults["node"].copy()
        elif tag == "key":
            self._data = self._keys[attributes["id"]] = attributes
        elif tag == "default":
            self._collect("default")
        elif tag == "graph":
            if len(self.costs) < len(self.sources):
                self._refuse("a graph within an edge cannot be part of a route")
            if not self._directed:
                self._choose_keys()
            self._directed.append(attributes.get("edgedefault") == "directed")
        elif tag == "hyperedge":
            self._refuse("a hyperedge cannot be part of a route")

    def _end(self, tag: str) -> None:
        if self._field:
            self._data[self._field] = "".join(self._text)
            self._field, self._parser.CharacterDataHandler = "", None
        elif tag == "edge":
            self.costs.append(self._data.get("cost", ""))
            self._data = self.graph
        elif tag == "node":
            self._data = self.graph
        elif tag == "graph":
            self._directed.pop()

    def _collect(self, field: str) -> None:
        """Keep the text of this element. All other text is passed over."""
        self._field, self._text = field, []
        self._parser.CharacterDataHandler = self._text.append

    def _edge(self, attributes: Attributes) -> None:
        self._data = self._defaults["edge"].copy()
        self.sources.append(attributes["source"])
        self.targets.append(attributes["target"])
        flag = attributes.get("directed")
        self.one_way.append(flag in ("true", "1") if flag else self._directed[-1])
        self.lines.append(self._parser.CurrentLineNumber)

    def _choose_keys(self) -> None:
        """Pick the keys to read. One name may have several, each of its own type."""
        if self._defaults:
            self._refuse("a second graph begins, and a file may hold only one")
        self._data, self._defaults = self.graph, {"graph": {}, "node": {}, "edge": {}}
        keys = [
            (key, kind, about.get("attr.name", key), about)
            for key, about in self._keys.items()
            for kind in self._defaults
            if about.get("for", "all") in (kind, "all") and "yfiles.type" not in about
        ]
        names = list(dict.fromkeys(name for _, kind, name, _ in keys if kind == "edge"))
        what = f"The list of edge attributes in {self.path}"
        (place,) = choose_columns(names, [weight_column(self.weight)], what)
        self.weight = names[place or 0]
        fields = {("edge", self.weight): "cost", ("graph", "crs"): "crs"}
        fields |= {("node", name): name for name in POINT_NAMES}
        for key, kind, name, about in keys:
            if field := fields.get((kind, name)):
                self._names[key] = field
                if "default" in about:
                    self._defaults[kind][field] = about["default"]

    def _refuse(self, cause: str) -> NoReturn:
        line = self._parser.CurrentLineNumber
        raise InputError(f"{self.path}, line {line}: {cause}.") from None
