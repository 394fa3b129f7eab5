import pytest

from estrella.engine import run
from estrella.engine.parallel import driver, journal, pace, tasks


@pytest.fixture
def crumbs(monkeypatch):
    """Share every contour at once, in tasks of a few expansions."""
    begin = run.Run.__init__

    def begin_slowly(self, *arguments):
        begin(self, *arguments)
        self._stride = self._longest_stride = 2

    monkeypatch.setattr(run.Run, "__init__", begin_slowly)
    monkeypatch.setattr(driver, "HOME_SECONDS", 0)
    monkeypatch.setattr(tasks, "_SEARCH_TO_LOAD", 0)
    for name in "ALONE", "THREADS", "REMOTE":
        depth = getattr(pace, name).depth
        monkeypatch.setattr(pace, name, pace.Pace(0, 0, 0, 0, depth))


@pytest.fixture
def at_once(monkeypatch):
    """Share every contour that outlasts a slice, and save often."""
    monkeypatch.setattr(driver, "HOME_SECONDS", 0)
    monkeypatch.setattr(journal, "SAVE_SECONDS", 0.05)


@pytest.fixture
def reports(monkeypatch):
    """The reports of the tasks, which show that a search was indeed shared."""
    seen, take_in = [], driver.SharingDriver._take_in

    def spy(self, future):
        seen.append(future.result())
        take_in(self, future)

    monkeypatch.setattr(driver.SharingDriver, "_take_in", spy)
    return seen
