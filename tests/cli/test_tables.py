import pytest

from estrella.tiles import plan
from estrella.tiles.patterns import ladder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ESTRELLA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(ladder, "_loaded", {})
    monkeypatch.setattr(plan, "_with_tables", set())
    return tmp_path / "cache"


def test_build_list_and_clear(estrella):
    assert estrella("tables list").out.startswith("0 tables")
    built = estrella("tables build 3x4 --table-limit 1MB")
    assert built.status == 0
    assert "Building a table of 5 tiles" in built.err
    assert "tiles-4x3-5" in estrella("tables list").out
    assert estrella("tables clear").out.startswith("Freed")
    assert estrella("tables list").out.startswith("0 tables")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tables build 6x6", "25 cells"),
        ("tables build 1x5", "2 x 2"),
        ("tables build --table-limit 1", "small enough"),
        ("tables build --table-limit lots", "--table-limit"),
        ("tables build 2x2 --goal '1 2 3'", "goal"),
    ],
)
def test_bad_input(estrella, line, cause):
    run = estrella(line)
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert cause in run.err


def test_a_build_that_cannot_be_saved_fails(estrella, cache):
    cache.write_text("a file, where the folder should be")
    run = estrella("tables build 2x3")
    assert run.status != 0
    assert "could not be saved" in run.err


def test_maps_and_compiled_code_are_listed_and_cleared(estrella, cache):
    for name in "maps/rome.map", "kernels/old/search", "notes.txt":
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).write_text("12345")
    listed = estrella("tables list").out
    assert all(word in listed for word in ("rome.map", "compiled code", "1 map,"))
    assert estrella("tables clear").out.startswith("Freed 10 ")
    assert [path.name for path in cache.iterdir()] == ["notes.txt"]
