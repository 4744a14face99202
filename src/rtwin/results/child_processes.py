"""Carries the checks that a test's child processes make to the process that runs the test."""

import os
import sys
import time
from pathlib import Path
from typing import Any

# A forked child inherits `_receiver`. One that multiprocessing spawns has only this variable.
_VARIABLE = "RTWIN_RELAY"
_receiver = ""  # its process id, a colon, and its folder


class Relay:
    """The receiving end. Its folder is made by the first child that has something to send."""

    def __init__(self) -> None:
        import tempfile

        self._folder = Path(tempfile.gettempdir(), f"rtwin-relay-{os.urandom(12).hex()}")
        self._before = _receiver, os.environ.get(_VARIABLE)

    def receive_here(self) -> None:
        global _receiver
        if _receiver != (here := f"{os.getpid()}:{self._folder}"):
            _receiver = os.environ[_VARIABLE] = here

    def take(self) -> list[Any]:
        """What has come since the last time, in the order of sending."""
        if not self._folder.exists():
            return []
        import pickle

        files = sorted(self._folder.glob("*.sent"))
        found = [pickle.loads(file.read_bytes()) for file in files]
        for file in files:
            file.unlink()
        return found

    def close(self) -> None:
        import shutil

        global _receiver
        _receiver, variable = self._before
        os.environ.pop(_VARIABLE, None)
        os.environ.update({_VARIABLE: variable} if variable else {})
        shutil.rmtree(self._folder, ignore_errors=True)


def send(entry: object) -> None:
    """Does nothing unless this process is the child of a test."""
    process, _, folder = (_receiver or _of_spawning_parent()).partition(":")
    if not folder or process == str(os.getpid()):
        return
    import pickle

    Path(folder).mkdir(mode=0o700, exist_ok=True)
    draft = Path(folder, f"{time.time_ns()}-{os.urandom(4).hex()}")
    draft.write_bytes(pickle.dumps(entry))
    draft.replace(draft.with_suffix(".sent"))


def _of_spawning_parent() -> str:
    """Any other program that a test starts may be meant to find a difference, so it sends nothing."""
    inherited, multiprocessing = os.environ.get(_VARIABLE, ""), sys.modules.get("multiprocessing")
    parent = multiprocessing.parent_process() if multiprocessing else None
    return inherited if parent and inherited.startswith(f"{parent.pid}:") else ""
