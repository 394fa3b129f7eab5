"""`estrella tables`: the tables, maps and compiled code in the cache."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import estrella as es
from estrella.cli import kept
from estrella.cli.options import option
from estrella.core.cache import cache_folder
from estrella.core.errors import InputError, LimitError
from estrella.core.result import count
from estrella.core.sizes import parse_limit, show_size
from estrella.tiles.board import read_shape
from estrella.tiles.plan import MOST_CELLS, has_tables

_CUBES = {"cube": 3, "3x3x3": 3, "2x2x2": 2}

app = typer.Typer(
    help="List, build or delete the tables that make searches fast.",
    rich_markup_mode=None,
)


@app.command("list")
def list_tables() -> None:
    """Show the tables and maps on disk."""
    from estrella.tables import store  # This imports NumPy.

    tables, maps = store.stored(), _sizes(kept.folder())
    sizes = tables | {path.name: size for path, size in maps.items()}
    if kernels := _sizes(_kernels()):
        sizes["compiled code"] = sum(kernels.values())
    width = max(map(len, sizes), default=0)
    for name, size in sizes.items():
        print(f"{name:{width}}  {show_size(size):>9}")
    total = show_size(sum(sizes.values()))
    held = f"{count(len(tables), 'table')}, {count(len(maps), 'map')}"
    print(f"{held}, {total}, in {cache_folder()}")


@app.command()
def build(
    shape: Annotated[
        str, typer.Argument(help="A puzzle's rows and columns, or 3x3x3 or 2x2x2.")
    ] = "4x4",
    goal: Annotated[
        str | None, option("BOARD", "By default 1, 2, ... with the blank last.")
    ] = None,
    metric: Annotated[
        str | None, option("NAME", "For a cube: half, the default, or quarter.")
    ] = None,
    table_limit: Annotated[
        str | None, option("SIZE", "The most memory that they may take: 3GB.")
    ] = None,
    workers: Annotated[
        int | None, option("N", "Use N threads; by default, every core.")
    ] = None,
) -> None:
    """Build the strongest tables for a puzzle or cube now, not when first needed."""
    limit = parse_limit(table_limit, "--table-limit")
    if cube_size := _CUBES.get(shape.lower()):
        _build_for_cube(cube_size, metric or "half", goal, limit, workers)
    elif metric is not None:
        raise InputError("--metric is for cubes: 3x3x3 and 2x2x2.")
    else:
        _build_for_board(shape, goal, limit, workers)


def _build_for_cube(
    size: int, metric: str, goal: str | None, limit: int | None, workers: int | None
) -> None:
    from estrella.tables import store

    es.Cube(size=size, metric=metric, goal=goal).prepare(
        limit, progress=True, workers=workers
    )
    sizes = [n for name, n in store.stored().items() if name.startswith("cube")]
    if not sizes:
        raise LimitError(
            f"No table is within the limit, or none could be saved in {store.folder()}."
        )
    print(f"The cubes' tables, {show_size(sum(sizes))}, are in {store.folder()}")


def _build_for_board(
    shape: str, goal: str | None, limit: int | None, workers: int | None
) -> None:
    from estrella.tables import store

    size = read_shape(shape)
    puzzle = es.SlidingPuzzle.random(size, goal=goal)
    if not has_tables(puzzle.rules):
        raise InputError(
            f"Tables are for boards of 2 x 2 up to {MOST_CELLS} cells, not {shape}."
        )
    rung = puzzle.prepare(limit, progress=True, workers=workers).rung
    if rung is None:
        raise InputError(f"No table for {shape} boards is small enough for the limit.")
    if rung.missing():
        raise LimitError(f"The tables could not be saved in {store.folder()}.")
    print(f"The {shape} tables, {show_size(rung.size)}, are in {store.folder()}")


@app.command()
def clear() -> None:
    """Delete tables, maps and compiled code. Each is made again when it is needed."""
    from estrella.tables import store

    try:
        freed = store.clear()
        for folder in filter(Path.is_dir, (kept.folder(), _kernels())):
            freed += sum(_sizes(folder).values())
            shutil.rmtree(folder)
    except OSError as error:
        raise InputError(f"Cannot delete {error.filename}: {error.strerror}.") from None
    print(f"Freed {show_size(freed)} in {cache_folder()}")


def _kernels() -> Path:
    return cache_folder() / "kernels"


def _sizes(folder: Path) -> dict[Path, int]:
    sizes = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with suppress(OSError):  # Another run may have just deleted it.
            sizes[path] = path.stat().st_size
    return sizes
