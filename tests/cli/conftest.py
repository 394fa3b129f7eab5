import json
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from estrella.cli import main


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def records(self):
        lines = self.out.splitlines()
        return [json.loads(line, parse_constant=pytest.fail) for line in lines]


@pytest.fixture
def estrella(capsys, tmp_path, monkeypatch):
    """Run a command line in a folder that holds the Romania map and `files`."""
    romania = Path(__file__).parents[2] / "examples" / "romania"
    shutil.copytree(romania, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line, files=None):
        for name, text in (files or {}).items():
            Path(name).write_bytes(text.encode())
        return Run(main(shlex.split(line)), *capsys.readouterr())

    return run
