"""Run code in the port's process: in the user's Python, in a scratch copy, and behind the write guard."""

import itertools
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message
from rtwin.sandbox import guard, interpreter, processes
from rtwin.sandbox.port_endings import Ended, Launch, ending
from rtwin.sandbox.workspace import Workspace

_START = Path(__file__).parent / "in_port" / "start.py"
_CACHE_VARIABLES = (
    "TMPDIR",
    "TEMP",
    "TMP",
    "MPLCONFIGDIR",
    "NUMBA_CACHE_DIR",
    "POLARS_TEMP_DIR",
    "IPYTHONDIR",
)


@contextmanager
def sandbox(
    roots: Sequence[Path], python: str | os.PathLike[str] | None = None, start: Path | None = None
) -> Iterator["Sandbox"]:
    """A sandbox with a scratch copy of each folder in `roots`. Code starts in `start`, or the first root."""
    chosen = interpreter.chosen(python)
    with processes.scratch_folder() as scratch:
        workspace = Workspace(scratch / "python", roots, settings.current(), "python")
        with Sandbox(workspace, chosen, start) as box:
            yield box


class PortProcess:
    """One process of the port's."""

    def __init__(self, process: processes.Process, launch: Launch) -> None:
        self._process, self._launch = process, launch

    def is_running(self) -> bool:
        return self._process.is_running()

    def stop(self) -> None:
        self._process.stop()

    def wait(self) -> Ended:
        return ending(self._launch, *self._process.wait())


class Sandbox:
    """Starts the port's processes, and stops them all as its `with` block ends."""

    def __init__(self, workspace: Workspace, python: Path, start: Path | None = None) -> None:
        self.workspace, self.python = workspace, python
        self.job_folder, self._temporary = workspace.folder / "job", workspace.folder / "temporary"
        for folder in self.job_folder, self._temporary:
            folder.mkdir()
        if start or workspace.copies:
            self._start = workspace.inside(start or workspace.copies[0].root)
        else:
            self._start = workspace.tree.folder / "work"
        self._start.mkdir(parents=True, exist_ok=True)
        in_force = workspace.settings
        real = map(in_force.locate, in_force.writable)
        self._writable = list(map(str, [workspace.tree.folder, self.job_folder, self._temporary, *real]))
        self._numbers = itertools.count()
        self._started: list[PortProcess] = []
        self._is_closed = False

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        for process in self._started:
            process.stop()

    def run(self, entry: str, job: Mapping[str, Any], *, name: str, timeout: float | None = None) -> Ended:
        return self.start(entry, job, name=name, timeout=timeout).wait()

    def start(
        self,
        entry: str,
        job: Mapping[str, Any],
        *,
        name: str,
        timeout: float | None = None,
        options: Sequence[str] = (),
    ) -> PortProcess:
        """Have a new process call `main(job)` of the module `entry` of in_port/.

        `job` is JSON, and gains the member "folder". `name` is for messages. `options` are Python's own.
        """
        launch = self._launch(name, timeout, is_python=True)
        setup = {
            "entry": entry,
            "job": {"folder": str(self.job_folder), **job},
            "copies": {str(copy.root): str(copy.target) for copy in self.workspace.copies},
            "guard": guard.__file__,
            "writable": self._writable,
            "log": str(launch.log),
        }
        file = launch.log.with_suffix(".json")
        file.write_text(json.dumps(setup), "utf-8")
        return self._started_as([self.python, *options, _START, file], launch)

    def start_shell(self, line: str) -> PortProcess:
        """Run any command line, with the port's Python first on PATH."""
        shell = [os.environ.get("COMSPEC", "cmd"), "/c"] if sys.platform == "win32" else ["/bin/sh", "-c"]
        command = [*processes.OWN_PYTHON, guard.__file__, *self._writable, "--", *shell, line]
        return self._started_as(command, self._launch(line, None, is_python=False))

    def _launch(self, name: str, timeout: float | None, *, is_python: bool) -> Launch:
        log = self.workspace.folder / f"process-{next(self._numbers)}.log"
        log.touch()
        seconds = self.workspace.settings.timeout if timeout is None else timeout
        return Launch(name, self.python if is_python else None, self.workspace, log, seconds)

    def _started_as(self, command: Sequence[object], launch: Launch) -> PortProcess:
        process = PortProcess(
            processes.Process(command, self._start, self._environment(), launch.timeout), launch
        )
        self._started.append(process)
        if self._is_closed:  # by another thread, as after Ctrl-C
            process.stop()
            raise RtwinError(Message("The run was stopped."))
        return process

    def _environment(self) -> dict[str, str]:
        # A variable that names a place in the project is a path into it too.
        paths = {name: Path(value) for name, value in os.environ.items() if _is_one_path(value)}
        redirected = {name: str(new) for name, path in paths.items() if (new := self._in_copy(path)) != path}
        search = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        return {
            **os.environ,
            **redirected,
            **dict.fromkeys(_CACHE_VARIABLES, str(self._temporary)),
            "PATH": os.pathsep.join([str(self.python.parent), os.environ.get("PATH", os.defpath)]),
            "PYTHONPATH": os.pathsep.join(str(self._in_copy(Path(entry).absolute())) for entry in search),
            "PWD": str(self._start),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONIOENCODING": "utf-8",  # On Windows a pipe has the system's code page, which lacks "≤".
            "MPLBACKEND": "Agg",
            "MAKEFLAGS": "B",  # make builds every target: a file left by an earlier run is not a result.
        }

    def _in_copy(self, path: Path) -> Path:
        for copy in self.workspace.copies:
            path = copy.redirector.in_copy(path)
        return path


def _is_one_path(value: str) -> bool:
    return os.path.isabs(value) and os.pathsep not in value  # noqa: PTH117
