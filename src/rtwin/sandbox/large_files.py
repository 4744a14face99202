"""Large files are copied once, and moved from one call's copy to the next until they change."""

import contextlib
import hashlib
import os
import sys
import time
from pathlib import Path

_LARGE = 1_000_000  # bytes; a smaller file is copied in about the time that it takes to move
# File times tick in steps of up to 10 ms, so a file this fresh could change again and keep its time.
_SETTLED_NS = 20_000_000
_COARSE_SETTLED_NS = 2_000_000_000  # where times are whole seconds, as on FAT


class LargeFiles:
    """The files in `store`, a folder on the copy's disk that one call uses at a time."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._names: dict[Path, str] = {}
        self._stamps: dict[Path, tuple[int, ...]] = {}

    def take(self, source: Path, status: os.stat_result, copy: Path) -> bool:
        """Whether a copy of `source` was in the store, and is now at `copy`."""
        if sys.platform == "win32":  # There ctime is the time of creation, so an edit could go unseen.
            return False
        has_fine_times = status.st_ctime_ns % 1_000_000_000 != 0
        age = time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns)
        if status.st_size < _LARGE or age < (_SETTLED_NS if has_fine_times else _COARSE_SETTLED_NS):
            return False
        self._names[copy] = hashlib.sha256(repr((source, _stamp(status))).encode()).hexdigest()
        try:
            (self._store / self._names[copy]).rename(copy)
        except FileNotFoundError:
            return False
        return True

    def note_state(self) -> None:
        """Call this once the copy is ready, just before the code runs."""
        self._stamps = {copy: _stamp(copy.stat()) for copy in self._names}

    def put_back(self) -> None:
        """Keep this copy's untouched large files, in place of any others."""
        if self._stamps:
            self._store.mkdir(exist_ok=True)
            for other in self._store.iterdir():
                other.unlink()
        for copy, stamp in self._stamps.items():
            with contextlib.suppress(OSError):
                if _stamp(copy.lstat()) == stamp:
                    copy.rename(self._store / self._names[copy])


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    """Any write changes ctime, and no program can set that back."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
