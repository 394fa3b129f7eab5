"""Which files make up a graph."""

import os
from pathlib import Path

from estrella.core.files import FilePath, suffix


def edge_file(path: FilePath) -> FilePath:
    """Return `path`, or the table of links if it is a GMNS folder."""
    if isinstance(path, str | os.PathLike) and os.path.isdir(path):
        return _plain_or_packed(Path(path, "link.csv")) or Path(path, "link.csv")
    return path


def companion(path: FilePath) -> Path | None:
    """Return the file of coordinates that lies beside a file of edges, if any."""
    plain = Path(os.fspath(path).removesuffix(".gz"))
    if suffix(path) == ".gr":
        return _plain_or_packed(plain.with_suffix(".co"))
    if plain.name == "link.csv":
        return _plain_or_packed(plain.with_name("node.csv"))
    return None


def _plain_or_packed(path: Path) -> Path | None:
    return next(filter(os.path.isfile, (path, Path(f"{path}.gz"))), None)
