"""Where, when and with what a run was made."""

import os
import platform
import shlex
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from stat import S_ISREG
from typing import Literal

from rtwin import settings
from rtwin.settings.addresses import without_credentials

# What was run: a project's tests, the bundled catalogue, or `rtwin diff` or `rtwin run`.
RunKind = Literal["tests", "catalogue", "files"]


@dataclass(frozen=True)
class Provenance:
    started: str  # ISO 8601, in UTC
    project: str
    command: str
    kind: RunKind
    folder: str | None  # where the command was given, if within the project
    commit: str | None
    modified: bool | None  # the work tree differed from the commit
    rtwin: str
    python: str
    platform: str
    packages: Mapping[str, str]


def gather(root: Path, command: str, kind: RunKind) -> Provenance:
    commit = _git(root, "rev-parse", "HEAD")
    # A folder that git ignores or has never seen is not described by the commit around it.
    if not _git(root, "ls-files"):
        commit = None
    changes = _git(root, "--no-optional-locks", "status", "--porcelain", ".") if commit else None
    # Reversed, so that the first on sys.path, which is the one imported, has the last word.
    described = [found.metadata for found in reversed(list(metadata.distributions()))]
    installed = {found["Name"]: found["Version"] for found in described if "Name" in found}
    here = Path.cwd()
    variables = [
        f"{name}={shlex.quote(os.environ[name])}" for name in ("RTWIN_R", "RTWIN_MODE") if os.getenv(name)
    ]
    return Provenance(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        project="Catalogue" if kind == "catalogue" else root.name,
        command=without_credentials(" ".join([*variables, command])),
        kind=kind,
        folder=here.relative_to(root).as_posix() if here.is_relative_to(root) else None,
        commit=commit,
        modified=None if changes is None else bool(changes),
        rtwin=metadata.version("rtwin"),
        python=platform.python_version(),
        platform=platform.platform(),
        packages=dict(sorted(installed.items(), key=lambda package: package[0].lower())),
    )


def as_typed(words: Sequence[str]) -> str:
    """A command as this system's shell takes it."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def digest(file: Path) -> str | None:
    """The same SHA-256 as for a file that R reads. None unless it is a file that can be read."""
    try:
        status = file.stat()
        return _digest(file, status.st_mtime_ns, status.st_size) if S_ISREG(status.st_mode) else None
    except (OSError, ValueError):
        return None


@cache
def _digest(file: Path, modified: int, size: int) -> str:
    from rtwin.sandbox.fingerprints import file_digest

    return file_digest(file)


def _git(root: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):  # no git, or no repository
        return None
    return done.stdout.decode(errors="replace").strip()


def digests(files: Iterable[Path]) -> dict[str, str]:
    """The SHA-256 of each file that can be read, by its path from the project's root."""
    relative = settings.current().relative
    return {relative(file): found for file in files if (found := digest(file))}
