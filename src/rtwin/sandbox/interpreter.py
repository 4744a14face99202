"""Which Python runs the port."""

import os
import shutil
import sys
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words

_IN_AN_ENVIRONMENT = ("bin/python", "Scripts/python.exe", "python.exe")


def chosen(given: str | os.PathLike[str] | None) -> Path:
    """The one given, else the active environment's, else rtwin's own. Links stay, since a venv is one."""
    if given:
        path = Path(given).expanduser()
        found = _within(path) if path.is_dir() else shutil.which(path)
        if not found:
            template = (
                "--python {}: there is no such Python. Give a program, or the folder of an environment."
            )
            raise RtwinError(Message(template, Name(given)))
        return Path(found).absolute()
    for variable in "VIRTUAL_ENV", "CONDA_PREFIX":
        if folder := os.environ.get(variable):
            if found := _within(Path(folder)):
                return Path(found).absolute()
            template = (
                "The active environment, {} (by {}), has no Python. "
                "Activate the port's environment, or name its Python with --python."
            )
            raise RtwinError(Message(template, Name(folder), Words(variable)))
    return Path(sys.executable)


def _within(environment: Path) -> str | None:
    return next(
        (str(environment / name) for name in _IN_AN_ENVIRONMENT if (environment / name).is_file()), None
    )
