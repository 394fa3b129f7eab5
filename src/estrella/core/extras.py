"""Libraries that are installed only on request."""

import importlib
from typing import Any

from estrella.core.errors import InputError

_PACKAGES = {
    "roads": "osmium",
    "grids": "pillow pyyaml",
    "pictures": "pillow",
    "cluster": "distributed",
}
"""Installing these by name works wherever Estrella itself came from."""


def extra(module: str, name: str) -> Any:
    """Import a module that the extra called `name` installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"This needs the extra estrella[{name}]; run: pip install {_PACKAGES[name]}"
        ) from None
