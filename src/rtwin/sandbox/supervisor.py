"""A small process that sees to it that nothing outlives the user's: `warden.py FOLDER COMMAND...`.

It runs the command and passes its own input on. That input ends when the user's process closes it
or dies, however it dies. The warden then kills all that the command started, and removes the folder.
Run as a script, in Pythons that have no rtwin: the standard library only.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, become the parent of any descendant that loses its own, even one in a new session."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_children(spared: Collection[int] = ()) -> None:
    """Kill this process's children, and theirs as they are adopted."""
    listing = Path(f"/proc/self/task/{os.getpid()}/children")
    while listing.exists() and (children := set(map(int, listing.read_text().split())) - set(spared)):
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def kill(process: subprocess.Popen[bytes]) -> None:
    """On Windows, with all that it started: Rscript.exe is not R there, but R's parent."""
    if sys.platform == "win32" and process.poll() is None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.kill()
    process.wait()


def remove(folder: str | Path) -> None:
    """Remove a folder, even one that a script made read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.lexists(folder):
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in (*folders, *files)):
                if not path.is_symlink():
                    with contextlib.suppress(OSError):
                        path.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def _watch(command: list[str]) -> None:
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
    assert worker.stdin
    try:
        os.close(1)  # Left to the worker alone, so that its death reads as the end of its replies.
        for line in sys.stdin.buffer:
            with contextlib.suppress(OSError):
                worker.stdin.write(line)
    finally:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(worker.pid, signal.SIGKILL)
        kill(worker)
        kill_children()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    adopt_orphans()
    try:
        _watch(sys.argv[2:])
    finally:
        remove(sys.argv[1])
