"""A write that the kernel refused. Compiled code and programs often only print a line about it."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from rtwin.message import Message, Name
from rtwin.settings import Settings

FROM_ANOTHER_MACHINE = Message(
    "If that path is from another machine, say where it is now, under [tool.rtwin] in pyproject.toml:\n"
    '    paths = {{"C:/old/project" = "."}}'
)
# The system's wording, and that of the graphics package ragg, which does not pass the system's on.
_DENIED = re.compile(r"[:(\]'] ?Permission denied|Permission denied: |agg could not write|EACCES")
_PATH = re.compile(r"""['"‘`](/[^'"’`]+)['"’`]|(?<![\w.])(/[^\s:'"’`]+)""")  # noqa: RUF001  (R's own quotes)
_PRINTED_VALUE = re.compile(r"\s*\[?\d+[\] ,]")  # a script may well be about a log of such lines
_NAMES_NO_PATH = re.compile(r"^[\w./-]+: .+: Permission denied$|writ.*Permission denied|agg could not write")


def refused_path(said: Iterable[str]) -> str | None:
    """The path of a write that only the guard can have refused: "" if unnamed, None if there is none."""
    lines = (line for text in said if _DENIED.search(text) for line in text.splitlines())
    for line in filter(_DENIED.search, lines):
        if _PRINTED_VALUE.match(line):
            continue
        # A program starts the line with its own name, which may be a path too.
        paths = _paths_in(line.partition(": ")[2]) or _paths_in(line)
        if allowed := list(filter(_user_may_write, paths)):
            return str(allowed[-1])
        if not paths and _NAMES_NO_PATH.search(line):
            return ""
    return None


def how_to_allow(path: Path | None, settings: Settings) -> Message:
    """The next step after a write was refused. `path` is None if it is not known."""
    if path and not path.is_absolute():  # It has a drive letter, and this is not Windows.
        return FROM_ANOTHER_MACHINE
    folder = path and next(filter(os.path.isdir, (path, *path.parents)), path)
    folders = [*map(settings.locate, settings.writable), *([folder] if folder else [])]
    names = [Name(json.dumps(settings.shown(one), ensure_ascii=False)) for one in folders]
    if folder is None:
        names.append(Message('"FOLDER"'))
    return Message(
        "A script may write only in its scratch copy. To let it change the real folder, add this line "
        "under [tool.rtwin] in pyproject.toml:\n    writable = [{}]",
        Message(", ").join(names),
    )


def _paths_in(text: str) -> list[Path]:
    return [Path(quoted or bare) for quoted, bare in _PATH.findall(text)]


def _user_may_write(path: Path) -> bool:
    return os.access(next(filter(os.path.lexists, (path, *path.parents))), os.W_OK)
