"""Run the port in the user's Python, in its scratch copy and behind the write guard."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from rtwin import settings
from rtwin.bridge import messages, refusals
from rtwin.diagnose.trace.log import MOST_RUNS
from rtwin.errors import RTimeout, RtwinError
from rtwin.rcode import notebooks
from rtwin.results import confidential
from rtwin.sandbox import guard, layout, scratch, supervisor
from rtwin.sandbox.workspace import Workspace, climbs

_HERE = Path(__file__).parent
_LAST_LINES = 15


class Port:
    """`folder` is the port's own, beside R's. `r_root` is the folder that is copied for R."""

    def __init__(self, script: Path, python: Path, cwd: Path | None, r_root: Path, folder: Path) -> None:
        self.script, self.python = script, python
        self._code = notebooks.code_of(script)
        roots, self._start = _places(script, self._code, cwd, r_root)
        self.workspace = Workspace(folder, roots, self._code, "python")
        self._copied = self.workspace.inside(script)
        if not self._copied.is_file():
            raise RtwinError(f"{script} is in a folder that scratch copies leave out.")
        if notebooks.is_notebook(script):
            router, name = self.workspace.copies[0].router, settings.current().relative(script)
            self._copied.write_text(router.lead(self._code, name, "python"), "utf-8")
        self.redirections()  # A path that fits two files is refused before anything runs.

    def redirections(self) -> list[str]:
        in_force = settings.current()
        led = (
            one
            for copy in self.workspace.copies
            for one in copy.redirections([in_force.relative(self.script)])
        )
        return [one.describe(in_force) for one in led]

    def start(self, cleanup: ExitStack, *, recorded: bool) -> None:
        in_force, workspace = settings.current(), self.workspace
        folder, start = workspace.folder, workspace.inside(self._start)
        (folder / "temporary").mkdir()
        writable = [workspace.tree, folder / "temporary", *map(in_force.locate, in_force.writable)]
        job = {
            "script": str(self._copied),
            "notebook": notebooks.is_notebook(self.script),
            "copies": {str(copy.root): str(copy.target) for copy in workspace.copies},
            "guard": guard.__file__,
            "writable": list(map(str, writable)),
            "diary": str(folder / "diary"),
            "record": recorded and {"folder": str(workspace.record), "most_runs": MOST_RUNS},
        }
        (folder / "job").write_text(json.dumps(job), "utf-8")
        (folder / "diary").touch()
        own = [sys.executable, "-I", "-S"]
        launch = [*own, _HERE / "launcher.py", folder / "printed", in_force.timeout]
        port = [self.python, _HERE / "in_port" / "start.py", folder / "job"]
        workspace.start()
        # Once its input closes, however this process ends, the warden stops the port and removes both copies.
        self._warden = subprocess.Popen(
            list(map(str, [*own, supervisor.__file__, folder.parent, *launch, *port])),
            cwd=start,
            env=self._environment(start),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        cleanup.callback(self._warden.communicate)

    def _environment(self, start: Path) -> dict[str, str]:
        temporary = str(self.workspace.folder / "temporary")
        caches = ("TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR", "NUMBA_CACHE_DIR", "POLARS_TEMP_DIR")
        router = self.workspace.copies[-1].router
        # A variable that names a place in the project is a path into it too.
        led = {
            name: str(router.in_copy(Path(value))) for name, value in os.environ.items() if _is_path(value)
        }
        search = [
            str(Path(entry).absolute())
            for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)
            if entry
        ]
        return {
            **os.environ,
            **{name: value for name, value in led.items() if Path(value) != Path(os.environ[name])},
            **dict.fromkeys(caches, temporary),
            "PATH": os.pathsep.join([str(self.python.parent), os.environ.get("PATH", os.defpath)]),
            "PYTHONPATH": os.pathsep.join(search),
            "PWD": str(start),
            "PYTHONDONTWRITEBYTECODE": "1",
            "MPLBACKEND": "Agg",
        }

    def wait(self) -> None:
        """Raises if the port failed."""
        assert self._warden.stdout
        status = self._warden.stdout.readline().decode().strip()
        in_force, name = settings.current(), self.script.name
        if status == "timeout":
            raise RTimeout(f"{name} ran past {in_force.timeout:g} s. Raise the setting timeout.")
        if self._noted("pried"):
            raise RtwinError(f"{name} tried to read R's scratch copy. Each side must find its own answer.")
        printed = self._printed()
        # A library that cannot write its cache goes on without. The port's own result must not be lost so.
        refused = [path for path in map(Path, self._noted("refused")) if status != "0" or not _is_cache(path)]
        if refused:
            raise RtwinError(
                f"{name} tried to write {refused[-1]}. {messages.how_to_allow(refused[-1], in_force)}"
            )
        denied = refusals.refused_path(printed) if guard.available() else None
        if denied is not None and (status != "0" or not _is_cache(Path(denied))):
            advice = messages.how_to_allow(Path(denied) if denied else None, in_force)
            raise RtwinError(f"{name} tried to write {denied or 'outside its copy'}. {advice}")
        if status != "0":
            raise RtwinError("\n".join(self._failure(status, printed)))

    def _failure(self, status: str, printed: list[str]) -> list[str]:
        said = confidential.data("\n".join(printed[-_LAST_LINES:]), "").splitlines()
        if not self._noted("version"):
            return [f"{self.python} could not start the port. --python needs Python 3.8 or later.", *said]
        lines = [
            f"{self.script.name} stopped with exit status {status or 'unknown'}, {self.described()}.",
            *said,
        ]
        if any(line.startswith("ModuleNotFoundError") for line in printed[-3:]):
            lines.append("Install the module there, or name the port's own Python with --python.")
        elif climbs(self._code) and any(
            "No such file" in line or "NotFound" in line for line in printed[-3:]
        ):
            lines.append("It ran in a scratch copy of one folder. If it needs ../, give a wider --cwd.")
        return lines

    def _printed(self) -> list[str]:
        file = self.workspace.folder / "printed"
        text = file.read_text("utf-8", errors="replace") if file.exists() else ""
        for copy in self.workspace.copies:
            text = text.replace(str(copy.target), str(copy.root))
        return text.splitlines()

    def _noted(self, kind: str) -> list[str]:
        entries = map(json.loads, (self.workspace.folder / "diary").read_bytes().splitlines())
        return [text for noted, text in entries if noted == kind]

    def described(self) -> str:
        return f"in Python {''.join(self._noted('version')[:1])} at {self.python}"

    def inputs(self) -> list[Path]:
        """The user's files that the port read, in its copy or anywhere else."""
        opened = (self.workspace.real(Path(name)) for name in self._noted("read"))
        found = [path for path in opened if not path.is_relative_to(self.workspace.folder)]
        copied = self.workspace.inputs()
        return sorted(
            {*copied, *(path for path in found if path.is_file() and not _is_installed(path))} - {self.script}
        )


def _places(script: Path, code: str, cwd: Path | None, r_root: Path) -> tuple[list[Path], Path]:
    """The folders to copy, the script's first, and the one to start in."""
    if cwd is None:
        found = layout.of(script, code, settings.current(), "python")
        is_below_r = climbs(code) and found.root.is_relative_to(r_root)
        return [r_root if is_below_r else found.root], found.start
    if script.is_relative_to(cwd):
        # From the top of the copy `../` leads nowhere, so such a script was written for its own folder.
        return [cwd], script.parent if re.search(r"""["']\.\.["'/]""", code) else cwd
    # The script that runs is a copy too: many write beside their own __file__.
    return [script.parent] if cwd.is_relative_to(script.parent) else [script.parent, cwd], cwd


def _is_path(value: str) -> bool:
    return os.path.isabs(value) and os.pathsep not in value  # noqa: PTH117


def _is_cache(path: Path) -> bool:
    home = os.path.expanduser("~")  # noqa: PTH111  (Path.home raises for a user with no entry)
    first = path.relative_to(home).parts[:1] if path.is_relative_to(home) else ()
    return _is_installed(path) or first in [
        (".cache",),
        (".config",),
        (".local",),
        ("Library",),
        ("AppData",),
    ]


def _is_installed(path: Path) -> bool:
    """Whether the file belongs to the system, to Python or to a library."""
    is_systems = path.as_posix().startswith(("/etc/", "/usr/", "/System/", "/Library/"))
    is_pythons = any(
        re.fullmatch(r"(site|dist)-packages|python\d\.\d+t?|__pycache__", part) for part in path.parts
    )
    return is_systems or is_pythons or any(map(scratch.is_environment, path.parents))
