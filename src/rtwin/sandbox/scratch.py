"""Scratch copies of the user's folders, so that a script's outputs overwrite nothing."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words
from rtwin.sandbox import processes
from rtwin.sandbox.large_files import LargeFiles
from rtwin.settings import Settings

_LEFT_OUT = {
    *(".git", ".hg", ".svn", ".tox", ".nox", "renv", ".Rproj.user", ".DS_Store"),
    *("__pycache__", ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".coverage"),
}
_MARKS_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_OF_A_REPORT = {"index.html", "results.json", "summary.md"}


class CannotCopy(RtwinError):
    """A folder is too large to copy, cannot be read, or its copy would lack the script."""


@dataclass(frozen=True)
class FolderContents:
    """What a copy holds, by POSIX paths relative to `source`, which is itself the folder "."."""

    source: Path
    folders: tuple[str, ...]
    files: dict[str, os.stat_result]
    left_out: tuple[str, ...]
    substitutes: Mapping[Path, Path]  # as `substitutes` gives them

    def real(self, name: str) -> Path:
        """The user's file or folder that is copied to this name."""
        return substituted(self.source / name, self.substitutes)

    def require(self, script: Path) -> None:
        if script.relative_to(self.source).as_posix() not in self.files:
            raise CannotCopy(Message("A copy of {} leaves out {}.", Name(self.source), Name(script.name)))


def substitutes(source: Path, settings: Settings) -> dict[Path, Path]:
    """The paths within `source` that the setting `paths` replaces, each with the one that takes its place."""
    found = {}
    for written, target in settings.paths:
        place, real = settings.locate(written), settings.locate(target)
        is_in_project = not re.match(r"[/~]|[A-Za-z]:|.*\\", written) and source in place.parents
        if is_in_project and real.exists() and not place.is_relative_to(real):
            found[place] = real
    return found


def substituted(path: Path, substitutes: Mapping[Path, Path]) -> Path:
    place = next((one for one in (path, *path.parents) if one in substitutes), None) if substitutes else None
    return substitutes[place] / path.relative_to(place) if place else path


def _is_report(folder: Path) -> bool:
    """A report changes with every run, so a recording that depended on it would always be stale."""
    try:
        with (folder / "results.json").open("rb") as stream:
            return b'"format": "rtwin' in stream.read(200)
    except OSError:
        return False


def is_environment(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in _MARKS_AN_ENVIRONMENT)


def entries(folder: Path, settings: Settings) -> list[os.DirEntry[str]]:
    """What a copy takes from one folder. A link counts as its target; a broken one, or a pipe, as nothing."""

    return _split_entries(folder, settings)[0]


def _split_entries(folder: Path, settings: Settings) -> tuple[list[os.DirEntry[str]], list[str]]:
    """The entries that are copied, and the names of the others."""

    def is_copied(entry: os.DirEntry[str]) -> bool:
        if entry.name in _LEFT_OUT or (entry.is_symlink() and not Path(entry).exists()):
            return False
        if not entry.is_dir():
            return entry.is_file() and not (entry.name in _OF_A_REPORT and _is_report(folder))
        if is_environment(Path(entry)) or (_is_report(Path(entry)) and not entries(Path(entry), settings)):
            return False
        own = (settings.root / settings.recordings, settings.cache_folder)
        return not any(entry.name == path.name and Path(entry).resolve() == path.resolve() for path in own)

    with os.scandir(folder) as found:
        verdicts = [(entry, is_copied(entry)) for entry in sorted(found, key=lambda entry: entry.name)]
    return [one for one, copied in verdicts if copied], [one.name for one, copied in verdicts if not copied]


def survey(source: Path, settings: Settings) -> FolderContents:
    """What a copy of `source` would hold. Refuses as soon as a limit is passed."""
    folders: list[str] = []
    files: dict[str, os.stat_result] = {}
    left_out: list[str] = []
    size = 0
    replacing = substitutes(source, settings)
    waiting: list[tuple[str, tuple[Path, ...]]] = [("", (source.resolve(),))]
    while waiting:
        prefix, ancestors = waiting.pop()
        folders.append(prefix.rstrip("/") or ".")
        copied, others = _entries_to_copy(source, prefix, replacing, settings)
        left_out += [prefix + name for name in others]
        for name, entry in copied.items():
            if entry.is_file():
                files[prefix + name] = entry.stat()
                size += entry.stat().st_size
                continue
            real = Path(entry).resolve()
            # A link to a folder above itself would be copied without end.
            if not any(ancestor.is_relative_to(real) for ancestor in ancestors):
                waiting.append((f"{prefix}{name}/", (*ancestors, real)))
        if size > settings.max_copy_mb * 1e6:
            raise _too_large(source, Words(f"{settings.max_copy_mb:g} MB"), "max-copy-mb")
        if len(files) + len(folders) - 1 > settings.max_copy_files:
            raise _too_large(source, Count(settings.max_copy_files, "file"), "max-copy-files")
    return FolderContents(source, tuple(folders), files, tuple(left_out), replacing)


def _entries_to_copy(
    source: Path, prefix: str, replacing: Mapping[Path, Path], settings: Settings
) -> tuple[dict[str, "os.DirEntry[str] | Path"], list[str]]:
    """What one folder of the copy holds, by name, and the names that it leaves out."""
    folder = source / prefix
    # A substitute's place need not exist, and nor need the folders above it.
    below = {place.relative_to(folder).parts[0] for place in replacing if folder in place.parents}
    real = substituted(folder, replacing)
    try:
        listed, others = _split_entries(real, settings) if real.exists() or not below else ([], [])
    except OSError as error:
        raise _cannot_copy(source, error) from None
    copied: dict[str, os.DirEntry[str] | Path] = {entry.name: entry for entry in listed}
    return copied | {name: substituted(folder / name, replacing) for name in sorted(below)}, others


def _too_large(source: Path, limit: Message, setting: str) -> CannotCopy:
    template = (
        "A script runs in a scratch copy of its folder, and {} holds more than {}. "
        "Give a narrower cwd, or raise the setting {}."
    )
    return CannotCopy(Message(template, Name(source), limit, Words(setting)))


def _cannot_copy(source: Path, error: OSError) -> CannotCopy:
    message = Message("Cannot make a scratch copy of {}: {}.", Name(source), str(error))
    if error.errno in processes.NO_ROOM:
        message += Message(" Free some space, or set TMPDIR to another disk.")
    return CannotCopy(message)


def copy_folder(
    source: Path,
    target: Path,
    settings: Settings,
    large_files: LargeFiles | None,
    replaced: Mapping[Path, bytes],
) -> FolderContents:
    """Copy `source` to `target`, with times kept, every file writable, and no link left to write through.

    The copy of each real file in `replaced` gets those bytes instead of its own.
    """
    if not source.is_dir():
        raise RtwinError(Message("There is no folder {} to run in.", Name(source)))
    try:
        contents = survey(source, settings)
        for name in contents.folders:
            (target / name).mkdir(parents=True, exist_ok=True)
        if ".git" in contents.left_out:  # Packages such as here know a project's root by it.
            (target / ".git").mkdir()
        if (source / "renv" / "activate.R").is_file():  # .Rprofile sources it, in any R that the code starts.
            (target / "renv").mkdir()
            (target / "renv" / "activate.R").touch()
        for name, status in contents.files.items():
            real, copy = contents.real(name), target / name
            if real in replaced:
                copy.write_bytes(replaced[real])
            elif not (large_files and large_files.take(real, status, copy)):
                shutil.copyfile(real, copy)
            copy.chmod(status.st_mode & 0o777 | 0o600)
            os.utime(copy, ns=(0, status.st_mtime_ns))  # See access_times.py.
    except OSError as error:
        raise _cannot_copy(source, error) from None
    return contents
