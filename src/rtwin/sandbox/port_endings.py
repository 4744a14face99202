"""How a process of the port's ended, and the error to show if it failed."""

import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from rtwin.errors import RTimeout, RtwinError
from rtwin.message import Count, Message, Name, Words
from rtwin.results import confidential
from rtwin.sandbox import guard, processes, refusals, scratch
from rtwin.sandbox.workspace import Workspace

_LAST_LINES = 15  # of what was printed; a traceback is shown whole
_LONGEST_LINE = 400  # characters
_LONGEST_TRACEBACK = 120  # lines; the middle of a longer one is left out
_CACHES_AT_HOME = (".cache", ".config", ".local", "Library", "AppData")
_NO_ROOM = re.compile(rf"OSError: \[Errno ({'|'.join(map(str, processes.NO_ROOM))})\]")


@dataclass(frozen=True)
class Launch:
    name: str
    python: Path | None  # None for a shell's command
    workspace: Workspace
    log: Path  # what in_port/audit.py notes
    timeout: float


@dataclass(frozen=True)
class Ended:
    status: int | None  # None if the time ran out
    printed: str  # the end of it; this is data
    refused: tuple[Path, ...]  # the writes that were refused, but for those of a library's cache
    read: tuple[Path, ...]  # the user's files that Python opened, in a copy or anywhere else
    version: str  # of Python, if it started
    error: RtwinError | None

    @property
    def timed_out(self) -> bool:
        return self.status is None


def ending(launch: Launch, status: int | None, printed: str) -> Ended:
    workspace = launch.workspace
    notes: dict[str, list[str]] = defaultdict(list)
    for line in launch.log.read_bytes().split(b"\n")[:-1]:
        kind, text = json.loads(line)
        notes[kind].append(text)
    printed = workspace.tree.with_real_paths(printed)
    # A library that cannot write its cache goes on without. The port's own result must not be lost so.
    refused = tuple(path for path in map(Path, notes["refused"]) if status != 0 or not _is_cache(path))
    opened = (workspace.real(Path(name)) for name in notes["read"])
    read = (path for path in opened if not path.is_relative_to(workspace.folder) and not _is_installed(path))
    error = _refusal(launch, status, printed, notes, refused) or _failure(launch, status, printed, notes)
    return Ended(
        status, printed, refused, tuple(filter(Path.is_file, read)), "".join(notes["version"][:1]), error
    )


def _refusal(
    launch: Launch, status: int | None, printed: str, notes: dict[str, list[str]], refused: tuple[Path, ...]
) -> RtwinError | None:
    name = Name(launch.name)
    if status is None:
        seconds = Words(f"{launch.timeout:g}")
        return RTimeout(Message("{} ran past {} s. Raise the setting timeout.", name, seconds))
    if notes["read from R"]:
        return RtwinError(
            Message("{} tried to read R's scratch copy. Each side must find its own answer.", name)
        )
    denied = str(refused[-1]) if refused else None
    if denied is None and guard.available():
        denied = refusals.refused_path([printed, *(json.loads(one)["text"] for one in notes["error"])])
    if denied is None or (status == 0 and denied and _is_cache(Path(denied))):
        return None
    advice = refusals.how_to_allow(Path(denied) if denied else None, launch.workspace.settings)
    return RtwinError(
        Message("{} tried to write {}. {}", name, denied or Message("outside its copy"), advice)
    )


def _failure(
    launch: Launch, status: int | None, printed: str, notes: dict[str, list[str]]
) -> RtwinError | None:
    if not status:
        return None
    name, workspace = Name(launch.name), launch.workspace
    details = printed.splitlines()[-_LAST_LINES:]
    if launch.python is None:
        headline = Message("{} stopped with exit status {}.", name, Count(status))
    elif not notes["version"]:
        headline = Message(
            "{} could not start the port. --python needs Python 3.8 or later.", Name(launch.python)
        )
    else:
        how = Message("exit status {}", Count(status))
        for error in map(json.loads, notes["error"][-1:]):
            details = workspace.tree.with_real_paths(error["text"]).splitlines()
            how = Words(error["type"])
            for file, line in error["places"][-1:]:
                real = workspace.real(Path(file))
                confidential.learn(real)  # It ran, so it is the user's code, and its name may be shown.
                how += Message(" at {}:{}", Name(workspace.settings.shown(real)), Count(line))
        version = Words(notes["version"][0])
        headline = Message("{} stopped with {}, in Python {} at {}.", name, how, version, launch.python)
    if any(map(_NO_ROOM.match, details[-1:])):
        return processes.disk_full(workspace.folder.parents[1])
    return RtwinError(Message("\n").join([headline, *_shortened(details), *_advice(details[-3:], workspace)]))


def _shortened(lines: list[str]) -> list[str]:
    """One text, so that a confidential run withholds it once."""
    half = _LONGEST_TRACEBACK // 2
    kept = [*lines[:half], "...", *lines[-half:]] if len(lines) > _LONGEST_TRACEBACK else lines
    cut = [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..." for line in kept]
    return ["\n".join(cut)] if cut else []


def _advice(last_lines: list[str], workspace: Workspace) -> list[Message]:
    text = "\n".join(last_lines)
    if "No module named" in text:
        return [Message("Install the module there, or name the port's own Python with --python.")]
    if workspace.code_climbs and ("No such file" in text or "NotFound" in text):
        return [Message("It ran in a scratch copy of one folder. If it needs ../, give a wider --cwd.")]
    return []


def _is_cache(path: Path) -> bool:
    home = os.path.expanduser("~")  # noqa: PTH111  (Path.home raises for a user with no entry)
    return _is_installed(path) or any(path.is_relative_to(Path(home, name)) for name in _CACHES_AT_HOME)


def _is_installed(path: Path) -> bool:
    """Whether the file belongs to the system, to Python or to a library."""
    is_systems = path.as_posix().startswith(("/etc/", "/usr/", "/System/", "/Library/"))
    is_pythons = any(
        re.fullmatch(r"(site|dist)-packages|python\d\.\d+t?|__pycache__", part) for part in path.parts
    )
    return is_systems or is_pythons or any(map(scratch.is_environment, path.parents))
