from collections import defaultdict

import pytest

from estrella.tables import climb
from estrella.tiles import plan
from estrella.tiles.patterns import ladder


@pytest.fixture(autouse=True)
def forget(tmp_path, monkeypatch):
    """Give each test an empty cache. Call it to forget what a new process would."""

    def forget():
        monkeypatch.setattr(ladder, "_loaded", {})
        monkeypatch.setattr(plan, "_with_tables", set())
        monkeypatch.setattr(climb, "_credit", defaultdict(float))

    monkeypatch.setenv("ESTRELLA_CACHE", str(tmp_path / "cache"))
    forget()
    return forget
