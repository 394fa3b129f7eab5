"""Keeps the kernels and tables of tests and doctests out of the user's cache."""

import os
import tempfile


def pytest_configure(config):
    # Parallel workers inherit the folder, so that each kernel is compiled once.
    if not hasattr(config, "workerinput"):
        cache = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        config.add_cleanup(cache.cleanup)
        os.environ["ESTRELLA_CACHE"] = cache.name
