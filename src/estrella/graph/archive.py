"""Saved maps: arrays and a little JSON in one checked file that is mapped to memory.

A file is `_MAGIC`, the rest of `_PREFIX`, a JSON header, then the arrays, each at a
multiple of `_ALIGNMENT`. Nothing in it is ever run, as a pickle would be.
"""

import json
import math
import mmap
import os
import re
import struct
import sys
import uuid
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from estrella.core.errors import InputError, checked_path
from estrella.core.files import FilePath, replacing, writing
from estrella.graph.arrays import Array

VERSION = 1

_MAGIC = b"\x89Estrella map\r\n\0"
_PREFIX = struct.Struct("<16sIIQ")
"""The magic, the version, a checksum of all that follows, and the header's size."""
_ALIGNMENT = 64
_LAYOUT = re.compile(r"[<>|][biufUV]\d{1,9}")  # Never objects, which are pointers.


def is_archive(path: FilePath) -> bool:
    """Tell whether a file is a saved map."""
    if not os.path.isfile(checked_path(path)) or not os.access(path, os.R_OK):
        return False  # A pipe must keep its first bytes for its reader.
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def write(path: FilePath, kind: str, metadata: Any, arrays: dict[str, Array]) -> None:
    """Save a map. The file is replaced whole, so it may be one that is open."""
    parts: list[Any] = []
    contents, offset = {}, 0
    for name, array in arrays.items():
        array = np.asarray(array, order="C")
        contents[name] = array.dtype.str, array.shape, offset
        parts += [array.reshape(-1).view("u1").data, _padding(array.nbytes)]
        offset += array.nbytes + len(parts[-1])
    header = json.dumps({"kind": kind, "metadata": metadata, "arrays": contents})
    parts[:0] = header.encode(), _padding(_PREFIX.size + len(header))
    checksum = len(header)
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    target = Path(checked_path(path))
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    with writing(path), replacing(target, draft) as file:
        file.write(_PREFIX.pack(_MAGIC, VERSION, checksum, len(header)))
        file.writelines(parts)


def read(path: FilePath, kind: str) -> tuple[Any, dict[str, Array]]:
    """Open a saved map. Changes to its arrays never reach the file."""
    if not is_archive(path):
        raise InputError(f"{path} is not a saved map.")
    with open(path, "rb") as file:
        if sys.platform == "win32":  # There a mapped file cannot be replaced.
            data = np.fromfile(file, "u1").data
        else:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    prefix = bytes(data[: _PREFIX.size]).ljust(_PREFIX.size, b"\0")
    _, version, checksum, size = _PREFIX.unpack(prefix)
    if version > VERSION:
        raise InputError(
            f"{path} is in format {version}, and this Estrella reads up to "
            f"{VERSION}; upgrade Estrella, or make the file again."
        )
    end, rest = _PREFIX.size + size, data[_PREFIX.size :]
    damaged = InputError(f"{path} is damaged or incomplete; make it again.")
    if not _PREFIX.size < end <= len(data) or checksum != zlib.crc32(rest, size):
        raise damaged
    try:
        header = json.loads(bytes(rest[:size]))
        found, metadata = header["kind"], header["metadata"]
        body = data[end + len(_padding(end)) :]
        arrays = {name: _array(body, *at) for name, at in header["arrays"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise damaged from None
    if found != kind:
        raise InputError(f"{path} holds a {found}, not a {kind}.")
    return metadata, arrays


def _array(body: memoryview, layout: str, shape: list[int], offset: int) -> Array:
    size = math.prod(shape)
    fits = 0 <= size <= len(body) and 0 <= offset <= len(body)
    if not fits or not _LAYOUT.fullmatch(layout):
        raise ValueError
    return np.frombuffer(body, layout, size, offset).reshape(shape)


def _padding(size: int) -> bytes:
    return bytes(-size % _ALIGNMENT)
