"""The process in which a package's port is imported, and the messages to and from it."""

import itertools
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from rtwin import progress, settings
from rtwin.errors import RTimeout, RtwinError
from rtwin.message import Gap, Message, Name, message_of
from rtwin.packages.pair import PackagePair
from rtwin.sandbox import fingerprints, transfer
from rtwin.sandbox import port as sandboxes
from rtwin.sandbox.in_port import transfer_server

_POLL_SECONDS = 0.003


@contextmanager
def started(pair: PackagePair) -> Iterator["ModuleProcess"]:
    """The port starts to import at once, so that it does so while R starts."""
    in_force = settings.current()
    file = _file_of(pair.python_module)
    folders = [file.parent] if file else []
    folders += [in_force.root, in_force.root / "src", *map(Path, pair.search_path)]
    top = pair.python_module.partition(".")[0]
    is_in_project = (
        file.is_relative_to(in_force.root) if file else any((one / top).is_dir() for one in folders[:2])
    )
    roots = [in_force.root] if is_in_project else folders[:1] if file else []
    with sandboxes.sandbox(roots, pair.python) as box:

        def inside(path: Path) -> str:
            return str(box.workspace.inside(path) if roots and path.is_relative_to(roots[0]) else path)

        job = {
            "module": file.stem if file else pair.python_module,
            "file": file and inside(file / "__init__.py" if file.is_dir() else file),
            "search_path": [*dict.fromkeys(map(inside, folders))],
            "declared": [options.name for options in pair.functions.values() if options.name],
        }
        yield ModuleProcess(pair.python_module, box, job)


def _file_of(module: str) -> Path | None:
    """None for a package or an installed module, which is imported by its name."""
    in_force = settings.current()
    path = in_force.locate(module)
    if path.suffix != ".py" and Path(module).name == module:
        files = (folder / f"{module}.py" for folder in (in_force.root, in_force.root / "src"))
        return next(filter(Path.is_file, files), None)
    if not (path.is_file() or (path / "__init__.py").is_file()):
        raise RtwinError(
            Message("The port {} is not a Python file or the folder of a package.", Name(module))
        )
    return path


class ModuleProcess:
    """Runs in_port/package_replay.py."""

    def __init__(self, name: str, box: sandboxes.Sandbox, job: Mapping[str, Any]) -> None:
        self._name, self.box, self._job, self._numbers = name, box, job, itertools.count()
        self.module_name: str = job["module"]
        self.start()

    def start(self) -> None:
        """Also after the last process has stopped."""
        self._stem = self.box.job_folder / f"port-{next(self._numbers)}"
        self._stem.with_suffix(".answers").touch()
        self._position, self._has_imported = 0, False
        job = {**self._job, "name": self._stem.name}
        self._process = self.box.start("package_replay", job, name=self._name, timeout=math.inf)

    def send(self, request: Mapping[str, Any]) -> None:
        if not self._has_imported:
            self._await_import()
        draft = self._stem.with_suffix(".draft")
        draft.write_bytes(transfer.dumps(request))
        draft.replace(self._stem.with_suffix(".request"))

    def receive(self, seconds: float) -> dict[str, Any] | None:
        """The next message, or None if the process has ended. After `seconds`, raises TimeoutError."""
        deadline, is_running = time.monotonic() + seconds, True
        with self._stem.with_suffix(".answers").open("rb") as stream:
            while True:
                stream.seek(self._position)
                if data := transfer_server.receive(stream):
                    self._position = stream.tell()
                    return transfer.loads(data, self.box.python)
                if not is_running:
                    return None
                if time.monotonic() > deadline:
                    self._process.stop()
                    raise TimeoutError
                time.sleep(_POLL_SECONDS)
                is_running = self._process.is_running()

    def _await_import(self) -> Mapping[str, list[str]]:
        name, timeout = Name(self._name), settings.current().timeout
        try:
            with progress.task("importing the port"):
                contents = self.receive(timeout)
        except TimeoutError:
            problem = "The port {} took more than {} s to import. Raise the setting timeout."
            raise RTimeout(Message(problem, name, Gap(timeout, "g"))) from None
        if contents is None:
            error = self._process.wait().error
            why = message_of(error) if error else Message("It ended Python as it was imported.")
            raise RtwinError(Message("Cannot import the port {}. {}", name, why))
        self._has_imported = True
        return contents

    @cached_property
    def contents(self) -> Mapping[str, list[str]]:
        """The module's "functions", its "others", the functions "deeper" in it, and its "files"."""
        return self._await_import()

    def hashes(self) -> dict[str, str]:
        files = (self.box.workspace.real(Path(file)) for file in self.contents["files"])
        return {
            settings.current().shown(file): fingerprints.file_digest(file) for file in files if file.is_file()
        }
