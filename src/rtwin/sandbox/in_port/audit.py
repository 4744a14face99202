"""Refuse the port's writes outside its folders, and note its reads there, by Python's audit events.

The kernel's guard, where there is one, also stops compiled libraries and other programs. This one works on
every system, can name the path, and remembers a refusal that the script catches.
"""

from __future__ import annotations

import errno
import json
import os
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each event that changes files: where among its arguments is each path, and the folder it starts from.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.chmod": ((0, 2),),
    "os.chown": ((0, 3),),
    "os.link": ((0, 2), (1, 3)),
    "os.mkdir": ((0, 2),),
    "os.remove": ((0, 1),),
    "os.rename": ((0, 2), (1, 3)),
    "os.rmdir": ((0, 1),),
    "os.symlink": ((1, 2),),
    "os.truncate": ((0, None),),
    "os.utime": ((0, 3),),
    "shutil.rmtree": ((0, None),),
}
_NOT_FILES = ("/dev/", "/proc/", "/sys/", "\\\\.\\")


class Audit:
    """`log` is a file in the port's scratch folder, which is beside R's."""

    def __init__(self, writable: list[str], log: str) -> None:
        self._writable = [Path(os.path.realpath(folder)) for folder in writable]
        self._own = Path(log).parent
        self._written: set[Path] = set()
        self._log = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._noted: set[tuple[str, str]] = set()

    def note(self, kind: str, text: str) -> None:
        """Add a line to the log, which rtwin reads once the port has ended."""
        if (kind, text) not in self._noted:
            self._noted.add((kind, text))
            os.write(self._log, f"{json.dumps([kind, text])}\n".encode())

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._opened(arguments[0], arguments[2])
        for path, start in _CHANGES.get(event, ()):
            from_handle = start is not None and start < len(arguments) and arguments[start] not in (None, -1)
            # makedirs(exist_ok=True) asks for folders that are there already.
            if not from_handle and not (event == "os.mkdir" and os.path.lexists(arguments[path])):
                self._changed(arguments[path])

    def _opened(self, path: Any, flags: int) -> None:
        if flags & _WRITING:
            self._changed(path)
        elif not isinstance(path, int) and not os.fsdecode(path).endswith((".py", ".pyc")):
            real = _real(path)
            if real and self._own.parent in real.parents and self._own not in (real, *real.parents):
                self.note("read from R", str(real))
                raise PermissionError(errno.EACCES, "rtwin refuses a read of R's scratch copy", str(real))
            if real and real not in self._written and real.is_file():
                self.note("read", str(real))

    def _changed(self, path: Any) -> None:
        real = _real(path)
        if real is None:
            return
        self._written.add(real)
        if not any(folder == real or folder in real.parents for folder in self._writable):
            self.note("refused", str(real))
            raise PermissionError(errno.EACCES, "rtwin refuses a write outside the scratch copy", str(real))


def _real(path: Any) -> Path | None:
    """The file that a path names, with links followed. None for a handle or a device."""
    if isinstance(path, int):
        return None
    name = os.fsdecode(path)
    is_device = name == os.devnull or os.path.normpath(name).startswith(_NOT_FILES)
    return None if is_device else Path(os.path.realpath(name))
