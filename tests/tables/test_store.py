import errno
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from estrella.tables import store
from estrella.tables.watch import OutOfTimeError, Watch

TABLE = np.random.default_rng(1).integers(256, size=2_500_000, dtype=np.uint8)


class Builder:
    def __init__(self):
        self.calls = 0

    def __call__(self):
        self.calls += 1
        return TABLE.copy()


def fetches(build, name="t", sized=False):
    out = np.empty_like(TABLE) if sized else None
    return np.array_equal(store.fetch(name, build, Watch(), out), TABLE)


def files(pattern):
    return sorted(path.name for path in store.folder().glob(pattern))


@pytest.mark.parametrize("sized", [False, True])
def test_a_table_is_built_once(sized):
    build = Builder()
    assert fetches(build, sized=sized)
    assert fetches(build, sized=sized)
    assert build.calls == 1


def flip(data, at):
    data[at] ^= 1
    return data


@pytest.mark.parametrize("sized", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[: len(data) // 2],
        lambda data: data + b"\0",
        lambda data: bytes(len(data)),
        lambda data: flip(data, 0),
        lambda data: flip(data, 2_000_000),
        lambda data: flip(data, -1),
    ],
)
def test_a_damaged_table_is_built_again(damage, sized, caplog):
    build = Builder()
    fetches(build)
    file = store.folder() / "t.table"
    file.write_bytes(damage(bytearray(file.read_bytes())))
    assert fetches(build, sized=sized)
    assert fetches(build, sized=sized)
    assert build.calls == 2
    assert "damaged" in caplog.text


def test_a_table_under_another_name_is_not_trusted():
    store.fetch("other", lambda: TABLE[::-1].copy(), Watch())
    (store.folder() / "other.table").rename(store.folder() / "t.table")
    assert fetches(Builder())


def test_a_cache_that_cannot_be_made_leaves_the_table_in_memory(cache, caplog):
    cache.write_text("a file, where the folder should be")
    assert fetches(Builder())
    assert "kept in memory" in caplog.text


def test_a_full_disk_leaves_the_table_in_memory_and_no_litter(monkeypatch, caplog):
    real_open = Path.open

    def fill_up(path, mode="r", *args, **options):
        if mode != "wb":
            return real_open(path, mode, *args, **options)
        with real_open(path, mode) as file:
            file.write(b"the last free bytes")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "open", fill_up)
    assert fetches(Builder())
    assert files("*.table") == files("*.part") == []
    assert "No space left" in caplog.text


def test_the_second_builder_waits_for_the_first():
    build = Builder()

    def slow_build():
        time.sleep(0.2)
        return build()

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(fetches, [slow_build] * 2))
    assert build.calls == 1


def test_waiting_for_another_builder_keeps_to_the_time_limit():
    building, done = threading.Event(), threading.Event()

    def held_up():
        building.set()
        done.wait(30)
        return TABLE

    with ThreadPoolExecutor(1) as pool:
        pool.submit(fetches, held_up)
        building.wait(30)
        with pytest.raises(OutOfTimeError):
            store.fetch("t", Builder(), Watch(deadline=time.perf_counter() + 0.1))
        done.set()


DIES_WHILE_WRITING = """
import os, numpy as np
from estrella.tables import store, watch

class Fatal(watch.Watch):
    def check(self):
        if any(file.stat().st_size for file in store.folder().glob("*.part")):
            os._exit(9)

store.fetch("t", lambda: np.ones(5_000_000, np.uint8), Fatal())
"""


@pytest.mark.parametrize("next_build", ["t", "another"])
def test_a_killed_builder_leaves_no_table_no_lock_and_no_lasting_litter(next_build):
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING]).returncode == 9
    assert (files("*.part"), store.stored()) == (["t.part"], {})
    assert fetches(Builder(), next_build)
    assert files("*.part") == []


def test_clear_deletes_only_tables():
    fetches(Builder())
    (store.folder() / "notes.txt").write_text("mine")
    assert store.clear() == len(TABLE) + 4
    assert (store.stored(), files("*.txt")) == ({}, ["notes.txt"])
