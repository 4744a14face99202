"""Workers, from the user's side. Each runs one call at a time; each thread that calls gets its own."""

import atexit
import contextlib
import itertools
import json
import os
import select
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rtwin.bridge.installation.runtime import Runtime, inherited, locate
from rtwin.bridge.installation.supply import Supply
from rtwin.bridge.processes.protocol import WorkerCall, Writable
from rtwin.bridge.processes.watcher import Answer, Watcher
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.rcode import untracked
from rtwin.sandbox import processes, supervisor
from rtwin.settings import Settings

_START_SECONDS = 120
_MOST_IDLE = 4


def _temporary_folder() -> Path:
    """R will not start in one whose path holds a space."""
    places = [Path(place).resolve() for place in (tempfile.gettempdir(), "/tmp", "/var/tmp")]
    return next((place for place in places if " " not in str(place) and os.access(place, os.W_OK)), places[0])


class Worker:
    def __init__(self, runtime: Runtime, command: tuple[str, ...]) -> None:
        self.runtime = runtime
        self.folder = Path(tempfile.mkdtemp(prefix="rtwin-", dir=_temporary_folder())).resolve()
        self.versions: dict[str, str] = {}  # of the engine: rpy2's, or none under Rscript
        self._has_started = False
        self._font_caches = runtime.font_caches
        self._calls = itertools.count()
        self._environment = inherited()
        temporary = dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self.folder))
        with (self.folder / "log").open("ab") as log:
            self._process = processes.supervised(
                ["serve", self.folder, *command],
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.folder,
                env=runtime.environment() | temporary | untracked.tables_for_r(),
            )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout

    @property
    def usable(self) -> bool:
        if self._requests.closed or self._process.poll() is not None:
            return False
        if sys.platform == "win32":
            return True
        waiting = select.poll()  # An idle worker has nothing to say, unless it has died.
        waiting.register(self._replies)
        return not waiting.poll(0)

    def log(self) -> str:
        return tail(self.folder / "log")

    def starts(self) -> bool:
        """Wait for the worker's greeting."""
        with contextlib.suppress(TimeoutError, BrokenPipeError):
            if greeting := self._ask(self._writable(()), _START_SECONDS, self.folder / "log"):
                self.versions, self._has_started = greeting["versions"], True
        return self._has_started

    @contextlib.contextmanager
    def call_folder(self) -> Iterator[Path]:
        folder = self.folder / f"call-{next(self._calls)}"
        folder.mkdir()
        try:
            yield folder
        finally:
            # To remove the folder takes a third as long as a small call, so the worker does it meanwhile.
            with contextlib.suppress(OSError, ValueError):  # A worker that has stopped has removed all.
                self._requests.write(json.dumps(str(folder)).encode() + b"\n")

    def _writable(self, folders: Sequence[Path]) -> Writable:
        outside = [folder for folder in folders if not folder.is_relative_to(self.folder)]
        places = filter(Path.exists, [self.folder, *self._font_caches, *outside])
        return {str(place): place.stat().st_ino for place in places}

    def run(self, folder: Path, supply: Supply, timeout: float, writable: Sequence[Path]) -> int | None:
        """The exit status of the call in `folder`, or None if the worker died. Raises TimeoutError.

        The kernel, where it can, refuses any write outside `writable` and the worker's own folder.
        """
        now, then = inherited(), self._environment
        changes = {name: now.get(name) for name in {*now, *then} if now.get(name) != then.get(name)}
        call = WorkerCall(
            folder=str(folder),
            packages=list(supply.preload),
            libraries=supply.library.variables(),
            environment=changes | supply.variables(folder),
            writable=self._writable(writable),
        )
        return self._ask(call, timeout, folder / "console", supply.answer)

    def _ask(self, message: Any, timeout: float, console: Path, answer: Answer | None = None) -> Any:
        watcher = Watcher(console, timeout, self._requests.close, answer)
        try:
            self._requests.write(json.dumps(message).encode() + b"\n")
            watcher.start()
            line = self._replies.readline()
            # R's launcher may print before the worker takes standard output for itself.
            while line and not self._has_started and not line.startswith(b'{"versions"'):
                with (self.folder / "log").open("ab") as log:
                    log.write(line)
                line = self._replies.readline()
        except BaseException:
            self.stop()
            raise
        finally:
            watcher.ended.set()
        if watcher.error:
            self.stop()
            raise watcher.error
        return json.loads(line or "null")

    def disconnect(self) -> None:
        self._requests.close()
        self._replies.close()

    def stop(self) -> None:
        """Return once the worker's processes and files are gone."""
        self.disconnect()
        self._process.wait()
        supervisor.remove(self.folder)
        _all.discard(self)


def tail(file: Path, size: int = 2000) -> str:
    """The end of what R printed."""
    if not file.is_file():
        return ""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - size))
        return stream.read().decode(errors="replace").rstrip()


_all: set[Worker] = set()
_idle: list[Worker] = []
_lock = threading.Lock()
_places = threading.Semaphore(max(4, os.cpu_count() or 1))


# What each engine printed that failed to start, such as rpy2 on an R that it cannot load. It is tried once.
failed_engines: dict[tuple[str, ...], str] = {}


def _started(runtime: Runtime) -> Worker:
    *preferred, last = runtime.commands
    for command in [*(one for one in preferred if one not in failed_engines), last]:
        worker = Worker(runtime, command)
        _all.add(worker)
        if worker.starts():
            return worker
        failed_engines[command] = worker.log()
        worker.stop()
    raise RtwinError(
        Message(
            "The R in {} did not start. Try `rtwin doctor`.\n{}",
            Name(runtime.home),
            Words(failed_engines[last]),
        )
    )


@contextlib.contextmanager
def borrowed(runtime: Runtime) -> Iterator[Worker]:
    """A started worker, for this thread alone."""
    with _places:
        with _lock:
            worker = next((one for one in reversed(_idle) if one.runtime == runtime and one.usable), None)
            if worker:
                _idle.remove(worker)
        worker = worker or _started(runtime)
        try:
            yield worker
        finally:
            with _lock:
                _idle.append(worker)
                surplus = [one for one in _idle if not one.usable] or _idle[:-_MOST_IDLE]
                _idle[:] = [one for one in _idle if one not in surplus]
            for one in surplus:
                one.stop()


@contextlib.contextmanager
def starting(settings: Settings) -> Iterator[None]:
    """Start a worker while the block runs, for the call that follows it. That call reports any fault."""
    runtime = None
    with contextlib.suppress(RtwinError, OSError):
        runtime = locate(settings) if settings.mode not in ("replay", "auto") else None

    def start() -> None:
        if runtime:
            with contextlib.suppress(RtwinError, OSError), borrowed(runtime):
                pass

    starter = threading.Thread(target=start, daemon=True)
    starter.start()
    yield
    starter.join()


@atexit.register
def stop_all() -> None:
    for worker in list(_all):
        worker.stop()


def _start_afresh() -> None:
    """A fork of the user's process must neither talk to its parent's workers nor keep them alive."""
    global _lock, _places
    _lock, _places = threading.Lock(), threading.Semaphore(max(4, os.cpu_count() or 1))
    for worker in _all:
        worker.disconnect()
    _all.clear()
    _idle.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_start_afresh)
