"""Scratch folders and processes that do not outlive rtwin, however it ends."""

import errno
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.sandbox import supervisor

if sys.platform != "win32":
    import resource

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LEAST_FREE_BYTES = 65_536  # a disk may refuse a write with this much left
OWN_PYTHON = (sys.executable, "-I", "-S")  # for rtwin's scripts that need only the standard library


def supervised(arguments: Sequence[object], **options: Any) -> "subprocess.Popen[bytes]":
    """Start supervisor.py. In a session of its own, it is spared by a signal to the user's process group."""
    command = [*OWN_PYTHON, supervisor.__file__, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True, **options)


def disk_full(folder: Path) -> RtwinError:
    return RtwinError(
        Message(
            "The disk that holds temporary files is full ({}), so the run's files could not be written. "
            "Free some space, or name a folder on another disk in the environment variable TMPDIR.",
            Name(folder),
        )
    )


def require_room(folder: Path, files: Iterable[Path] = ()) -> None:
    """Raise if a write under `folder` may have been cut short. Code often only warns of that, or goes on."""
    room = shutil.disk_usage(folder)
    is_full = room.total and room.free < _LEAST_FREE_BYTES
    if sys.platform != "win32":
        largest = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
        if largest != resource.RLIM_INFINITY:
            is_full = is_full or any(file.stat().st_size >= largest for file in files)
    if is_full:
        raise disk_full(Path(tempfile.gettempdir()))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder that is removed after the block."""
    folder = Path(tempfile.mkdtemp(prefix="rtwin-run-")).resolve()
    with supervised(["remove", folder], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as remover:
        try:
            yield folder
        except OSError as error:
            if error.errno in NO_ROOM:
                raise disk_full(folder.parent) from None
            raise
        finally:
            supervisor.remove(folder)
            remover.kill()


class Process:
    """A running command. When it ends or is stopped, so is everything that it started."""

    def __init__(
        self, command: Sequence[object], cwd: Path, environment: Mapping[str, str], timeout: float
    ) -> None:
        self._supervisor = supervised(
            ["run", timeout, *command], cwd=cwd, env=environment, stdout=subprocess.PIPE
        )
        self._reply = b""
        self._reader = threading.Thread(target=self._read_reply, daemon=True)
        self._reader.start()

    def _read_reply(self) -> None:
        with self._supervisor:
            assert self._supervisor.stdout
            self._reply = self._supervisor.stdout.read()

    def is_running(self) -> bool:
        return self._reader.is_alive()

    def stop(self) -> None:
        assert self._supervisor.stdin
        self._supervisor.stdin.close()
        self._reader.join()

    def wait(self) -> tuple[int | None, str]:
        """The exit status, or None if the time ran out, and the end of what was printed."""
        self._reader.join()
        status, _, printed = self._reply.partition(b"\n")
        return None if status == b"timeout" else int(status or -1), printed.decode(errors="replace")
