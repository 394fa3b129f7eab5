"""Libraries that are installed only on request."""

import importlib
from typing import Any

from estrella.core.errors import InputError


def extra(module: str, name: str) -> Any:
    """Import a module that the extra called `name` installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"This needs {module.partition('.')[0]}; in Estrella's folder, "
            f'run: pip install ".[{name}]"'
        ) from None
