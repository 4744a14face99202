"""Which files and folders of a scratch copy R read, by their access times, and fingerprints of them.

The system sets an access time whoever reads, so a package's own C code is seen too.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.sandbox import scratch
from rtwin.settings import Settings

_BLOCK = 1 << 20
_ADDED_TO_A_COPY = (".git", "renv")
# A name ends in one of these marks, which says what about the path counts.
READ, LISTED, SOUGHT, TIME, SIZE, NAMESAKES = "", "/", "/?", "/@", "/#", "/~"


def expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path raises for an unknown user)


def located(base: Path, name: str) -> tuple[Path, str]:
    """The path that a name stands for, and its mark."""
    mark = next(mark for mark in (SOUGHT, TIME, SIZE, NAMESAKES, LISTED, READ) if name.endswith(mark))
    name = name.removesuffix(mark)
    return Path(os.path.normpath(base / (expanded(name) if name.startswith("~/") else name))), mark


def fingerprint(base: Path, name: str, settings: Settings) -> str | None:
    """SHA-256 of a file or of a folder's names; a file's time or size; or what stands at a path."""
    path, mark = located(base, name)
    if mark == SOUGHT:
        return "present" if exists_in_any_case(path) else "absent"
    if mark == NAMESAKES:
        found = _in_its_own_case(path)
        return str(len(_namesakes(found))) if found else None
    try:
        if mark == LISTED:
            names = [entry.name for entry in scratch.entries(path, settings)]
            return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()
        if mark == READ:
            return file_digest(path) if path.is_file() else None
        return str(path.stat().st_mtime_ns if mark == TIME else path.stat().st_size)
    except OSError:
        return None


def exists_in_any_case(path: Path) -> bool:
    return _in_its_own_case(path) is not None


def _in_its_own_case(path: Path) -> Path | None:
    if os.path.exists(path):  # noqa: PTH110  (Path raises for a name too long)
        return path
    folder = None if path == path.parent else _in_its_own_case(path.parent)
    return next(iter(_namesakes(folder / path.name)), None) if folder else None


def _namesakes(path: Path) -> list[Path]:
    """What its folder holds under that name, in any letter case."""
    try:
        alike = (one for one in path.parent.iterdir() if one.name.lower() == path.name.lower())
        return list(filter(Path.exists, alike))
    except OSError:
        return []


def file_digest(path: Path) -> str:
    """CRLF counts as LF in text, which is, as for git, a file with no NUL near its start."""
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        is_text = b"\0" not in stream.read(8000)
        stream.seek(0)
        while block := stream.read(_BLOCK):
            if is_text and b"\r" in block:
                block = (block + stream.readline()).replace(b"\r\n", b"\n")
            digest.update(block)
    return digest.hexdigest()


def keeps_access_times(folder: Path) -> bool:
    """Whether reading a file and listing a folder leave a trace here. A noatime mount leaves none."""
    probe = folder / "probe"
    probe.mkdir()
    file = probe / "file"
    file.write_bytes(b"?")
    for path in (file, probe):
        os.utime(path, (0, 1))
    file.read_bytes()
    list(probe.iterdir())
    return bool(file.stat().st_atime_ns and probe.stat().st_atime_ns)


class Watch:
    """Start it on a fresh copy, before R runs. `aside` is a folder outside the copy."""

    def __init__(self, contents: scratch.Contents, copy: Path, aside: Path) -> None:
        self._contents = contents
        self._copy = copy
        aside = Path(tempfile.mkdtemp(prefix="watch-", dir=aside))
        self._can_tell = keeps_access_times(aside)
        # A second link keeps a file's access time in view even if the script moves or removes the file.
        self._links = {name: f"{aside}/probe/{number}" for number, name in enumerate(contents.files)}
        try:
            for name, link in self._links.items():
                os.link(f"{copy}/{name}", link)
        except OSError:
            self._can_tell = False
        self.forget_listings()

    def forget_listings(self) -> None:
        for name in self._contents.folders:
            os.utime(self._copy / name, (0, 1))

    @property
    def can_tell(self) -> bool:
        return self._can_tell

    def _touched(self, path: Path) -> bool:
        return not self._can_tell or not path.exists() or path.stat().st_atime_ns != 0

    def _is_as_copied(self, name: str) -> bool:
        """A script that looks for its own output, to make or replace it, does not depend on it."""
        path, before = self._copy / name, self._contents.files.get(name)
        if before:
            return path.is_file() and path.stat().st_mtime_ns == before.st_mtime_ns
        return (
            name not in _ADDED_TO_A_COPY
            and not os.path.lexists(path)
            and not os.path.lexists(self._contents.real(name))
        )

    def files_read(self) -> list[str]:
        """Every file, if the system cannot tell."""
        return [name for name, link in self._links.items() if self._touched(Path(link))]

    def marked(self, seen: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Each file read, folder listed and path sought, with its mark. `seen` is what R's functions saw."""
        files = self.files_read()
        yield from ((name, READ) for name in files)
        listed = [name for use, name in seen if use == "list"]
        for name in self._contents.folders:
            # Without access times, a folder counts if R listed it, or one above it.
            is_under_listed = any(one == "." or f"{name}/".startswith(f"{one}/") for one in listed)
            if self._touched(self._copy / name) if self._can_tell else is_under_listed:
                yield name, LISTED
        for name in filter(self._is_as_copied, {name for _, name in seen} - {*files}):
            yield name, SOUGHT
            real = self._contents.real(name)
            if not os.path.lexists(real) and exists_in_any_case(real):  # Another letter case stood for it.
                yield name, NAMESAKES
        yield from ((name, SOUGHT) for name in self._built_upon(set(seen)))

    def _built_upon(self, seen: set[tuple[str, str]]) -> Iterator[str]:
        """Paths that the script made or removed, though its answer hangs on whether they were there."""
        for use, name in seen:
            is_new = name not in self._contents.files and not os.path.lexists(self._contents.real(name))
            is_cache = use == "miss" and (self._copy / name).is_file()
            is_added_to = use == "list" or (use == "append" and ("read", name) in seen)
            is_spent = use == "ask" and name in self._contents.files and not (self._copy / name).exists()
            if (is_new and (is_cache or is_added_to)) or is_spent:
                yield name

    def require_unchanged(self) -> None:
        for name in self.files_read():
            file = self._contents.real(name)
            if not file.is_file() or file.stat().st_mtime_ns != self._contents.files[name].st_mtime_ns:
                raise RtwinError(f"{file} changed while R ran, so nothing was recorded. Run it again.")
