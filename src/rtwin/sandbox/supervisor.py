"""A small process that makes sure that nothing outlives the user's process.

    supervisor.py serve FOLDER COMMAND...   pass each line of input on to the command; remove FOLDER after
    supervisor.py run SECONDS COMMAND...    print the exit status or "timeout", then the end of the output
    supervisor.py remove FOLDER             only remove FOLDER

Its input ends when the user's process closes it or dies, however it dies. The supervisor then kills all that
the command started. It is run as a script, in Pythons that have no rtwin: the standard library only.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_MOST_OUTPUT_BYTES = 1_000_000  # so that endless printing fills neither memory nor disk
_LONGEST_WAIT = 1e6  # seconds; the system cannot wait for infinity
_SECONDS_TO_STOP = 0.5  # what another supervisor may take to kill a command that still writes files


def adopt_orphans() -> None:
    """On Linux, become the parent of any descendant that loses its own, even one in a new session."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_children(spared: Collection[int] = ()) -> None:
    """Kill this process's children, and further descendants as it adopts them."""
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


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    kill(process)
    kill_children()


def _await_end_of_input() -> None:
    while os.read(0, 1):
        pass


def _serve(folder: str, *command: str) -> None:
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(remove, folder)
        worker = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
        cleanup.callback(_kill_group, worker)
        assert worker.stdin
        os.close(1)  # Left to the worker alone, so that its death reads as the end of its replies.
        for line in sys.stdin.buffer:
            with contextlib.suppress(OSError):
                worker.stdin.write(line)


def _run(seconds: str, *command: str) -> None:
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )
    output, is_over = bytearray(), threading.Event()

    def keep_output() -> None:
        assert process.stdout
        while block := process.stdout.read(65536):
            output.extend(block)
            del output[:-_MOST_OUTPUT_BYTES]

    def signal_after(wait: Callable[[], object]) -> None:
        wait()
        is_over.set()

    reader = threading.Thread(target=keep_output, daemon=True)
    reader.start()
    for wait in process.wait, _await_end_of_input:
        threading.Thread(target=signal_after, args=(wait,), daemon=True).start()
    try:
        is_in_time = is_over.wait(min(float(seconds), _LONGEST_WAIT))
    finally:
        _kill_group(process)
    reader.join(_SECONDS_TO_STOP)
    with contextlib.suppress(OSError), open(1, "wb") as reply:
        reply.write(f"{process.returncode if is_in_time else 'timeout'}\n".encode() + output)


def _remove_at_the_end(folder: str) -> None:
    _await_end_of_input()
    remove(folder)
    time.sleep(_SECONDS_TO_STOP)
    remove(folder)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    adopt_orphans()
    _JOBS: dict[str, Callable[..., None]] = {"serve": _serve, "run": _run, "remove": _remove_at_the_end}
    _JOBS[sys.argv[1]](*sys.argv[2:])
