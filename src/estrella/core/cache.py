"""Where tables and compiled code are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Return `ESTRELLA_CACHE`, or else the user's cache folder. It may not exist."""
    if chosen := os.environ.get("ESTRELLA_CACHE"):
        return Path(chosen).expanduser()
    import platformdirs  # A search that needs no cache starts sooner without it.

    return platformdirs.user_cache_path("estrella", appauthor=False)
