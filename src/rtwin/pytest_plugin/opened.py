"""Notes the files that the user's Python runs or reads, from the interpreter's own audit events."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from rtwin.results import confidential
from rtwin.results.user_code import is_in_project

# Outside the project, only a file of one of these kinds is taken for its data.
DATA = (".csv", ".tsv", ".parquet", ".feather", ".xlsx", ".xls", ".ods", ".rds", ".rdata", ".sav", ".dta")
_RTWIN = Path(__file__).resolve().parents[1]


class OpenedFiles:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.run: set[Path] = set()  # every file of the project that was executed, by import or otherwise
        self.at_import: dict[Path, set[Path]] = {}  # what each read at its top level, which runs only once
        self._files: set[Path] = set()
        self._watching = False

    def __enter__(self) -> "OpenedFiles":
        self._watching = True
        sys.addaudithook(self._audit)
        return self

    def __exit__(self, *_: object) -> None:
        self._watching = False  # an audit hook cannot be removed

    @contextmanager
    def apart(self, files: set[Path]) -> Iterator[None]:
        """Put the block's files in `files`, apart from the running test's."""
        outer, self._files = self._files, set()
        try:
            yield
        finally:
            files |= self._files
            self._files = outer

    def take(self) -> set[Path]:
        files, self._files = self._files, set()
        return files

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("exec", "open") or not self._watching:
            return
        if event == "exec":
            name = getattr(arguments[0], "co_filename", "<unknown>")
            if not name.startswith("<") and _owner_of(str(path := _absolute(name)), self.root) == "project":
                self.run.add(path)
                self._note(path)
                confidential.learn(path)
        elif isinstance(arguments[0], str | os.PathLike) and not arguments[2] & (os.O_WRONLY | os.O_CREAT):
            path = _absolute(arguments[0])
            if path.suffix != ".pyc" and (is_in_project(path, self.root) or _is_outside_data(path)):
                self._note(path)

    def _note(self, path: Path) -> None:
        """Only if the user's code asked for it: rtwin itself copies whole folders, and reads recordings."""
        frame: FrameType | None = sys._getframe(2)
        asked = False
        while frame:
            owner = _owner_of(frame.f_code.co_filename, self.root)
            if owner == "rtwin" and not asked:
                return
            if owner == "project":
                asked = True
                self._files.add(path)
                if frame.f_code.co_name == "<module>":
                    self.at_import.setdefault(_absolute(frame.f_code.co_filename), set()).add(path)
            frame = frame.f_back


def _absolute(name: str | os.PathLike[str]) -> Path:
    try:
        return Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 (links are not followed)
    except OSError:  # the current folder is gone, and an error here would be the user's test's
        return Path(os.devnull)


def _is_outside_data(path: Path) -> bool:
    return path.suffix.lower() in DATA and "site-packages" not in path.parts


@cache
def _owner_of(code_file: str, root: Path) -> str:
    path = _absolute(code_file)
    if code_file.startswith("<"):
        return "other"
    if path.is_relative_to(_RTWIN):  # `rtwin.read` opens files for the user
        return "other" if path.is_relative_to(_RTWIN / "files") else "rtwin"
    return "project" if is_in_project(path, root) else "other"
