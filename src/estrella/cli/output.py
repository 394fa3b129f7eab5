"""`--output`: solutions as pictures."""

import os
from collections.abc import Sequence
from typing import Annotated, TypeAlias

from estrella.cli.console import tell
from estrella.cli.options import Options, option
from estrella.core.display import PICTURES
from estrella.core.errors import InputError
from estrella.core.extras import extra
from estrella.core.files import require_folder, suffix
from estrella.core.result import Result

Output: TypeAlias = Annotated[
    str | None, option("FILE", "Draw the solution in a .png, or animate it in a .gif.")
]


def check_output(path: str | None, suffixes: Sequence[str] = PICTURES) -> None:
    """Refuse before a long search what could not be written after it."""
    if path is None:
        return
    if not path.lower().endswith(tuple(suffixes)):
        raise InputError(f"--output must end in one of {', '.join(suffixes)}.")
    require_folder(path)
    if path.lower().endswith(PICTURES):
        extra("PIL", "pictures")


def spare_map(path: str | None, map: str) -> None:
    """Refuse to draw over the image that a grid, or a ROS map, was read from."""
    if path is None or not os.path.exists(path):
        return
    if suffix(map) in (".yaml", ".yml"):
        from estrella.grid.robot.ros import image_of  # The package imports NumPy.

        map = image_of(map)
    if os.path.samefile(path, map):
        raise InputError(f"--output would overwrite the map, {map}.")


def check_board_output(path: str | None, options: Options) -> None:
    if path is not None and options.file is not None:
        raise InputError("--output draws one solution, so it does not go with --file.")
    check_output(path)


def draw_solution(result: Result, path: str | None) -> None:
    if path is not None and result:
        result.draw(path)
    elif path is not None:
        tell(f"There is no solution, so {path} is not written.")
