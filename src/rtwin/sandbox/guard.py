"""Have the kernel refuse a process, and all that it starts, any write outside some folders.

This is Linux's Landlock (Documentation/userspace-api/landlock.rst). It needs no privilege, and reading stays
free. As a program, `guard.py FOLDER... -- COMMAND...` runs the command so confined.
Loaded by its path in Pythons that have no rtwin: the standard library only, and Python 3.8's syntax.
"""

from __future__ import annotations

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

# The same numbers on every processor that R runs on.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _PR_SET_NO_NEW_PRIVS = 1, 1, 38
_O_PATH = 0o10000000  # conda-forge's older Pythons were built without os.O_PATH

_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))  # remove, make, link and move entries of each kind
# Version 1 refuses every move between folders, even allowed ones. Version 3 adds truncation.
_OLDEST_USABLE, _KNOWS_TRUNCATION = 2, 3
# These hold nothing of the user's. Processes share memory and locks through /dev/shm.
_DEVICES = ("/dev/null", "/dev/zero", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm", "/proc/self")
_GRAPHICS_CARD = re.compile("nvidia.*|dri|kfd|dxg|accel")  # under /dev


class _Rule(ctypes.Structure):
    _layout_ = "ms"
    _pack_ = 1
    _fields_ = (("allowed_access", ctypes.c_uint64), ("parent_fd", ctypes.c_int32))


def _system_call(number: int, *arguments: object) -> int:
    words = [ctypes.c_long(one) if isinstance(one, int) else one for one in (number, *arguments)]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result


def _version() -> int:
    try:
        return _system_call(_CREATE_RULESET, None, 0, _ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def available() -> bool:
    """Whether this system's kernel has the guard."""
    return _version() >= _OLDEST_USABLE


def stops_truncation() -> bool:
    """Before Linux 6.2 the kernel lets a program empty a file that it may not write."""
    return _version() >= _KNOWS_TRUNCATION


def _graphics_cards() -> list[str]:
    return [f"/dev/{name}" for name in os.listdir("/dev") if _GRAPHICS_CARD.fullmatch(name)]  # noqa: PTH208


def confine(writable: Iterable[str | os.PathLike[str]]) -> bool:
    """From now on this thread, and what it starts, may write only within `writable`. False if unavailable."""
    if sys.platform != "linux" or not available():
        return False
    on_files = _WRITE_FILE | (_TRUNCATE if stops_truncation() else 0)
    on_folders = on_files | _CHANGE_FOLDER
    ruleset = _system_call(_CREATE_RULESET, ctypes.byref(ctypes.c_uint64(on_folders)), 8, 0)
    try:
        for path in filter(Path.exists, map(Path, [*writable, *_DEVICES, *_graphics_cards()])):
            handle = os.open(path, _O_PATH)
            rule = _Rule(on_folders if path.is_dir() else on_files, handle)
            _system_call(_ADD_RULE, ruleset, _PATH_BENEATH, ctypes.byref(rule), 0)
            # A rule is tied to the kernel's record of the folder. On WSL's /mnt/c, that record is made anew
            # for each use unless the folder is held open.
            if path.parts[:2] == ("/", "mnt"):
                os.set_inheritable(handle, True)
            else:
                os.close(handle)
        ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
        _system_call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)
    return True


if __name__ == "__main__":
    divide = sys.argv.index("--")
    if confine(sys.argv[1:divide]):
        os.execvp(sys.argv[divide + 1], sys.argv[divide + 1 :])
    sys.exit(subprocess.call(sys.argv[divide + 1 :]))
