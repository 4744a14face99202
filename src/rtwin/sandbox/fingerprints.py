"""Fingerprints of files and folders, by which a recording knows that one has changed."""

import hashlib
import os
from pathlib import Path

from rtwin.sandbox import scratch
from rtwin.settings import Settings

_BLOCK = 1 << 20
# A name ends in one of these marks, which says what about the path counts: its content, the names in it,
# whether it exists, its time, its size, or how many names differ from it only in letter case.
READ, LISTED, SOUGHT, TIME, SIZE, CASES = "", "/", "/?", "/@", "/#", "/~"


def expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path raises for an unknown user)


def located(base: Path, name: str) -> tuple[Path, str]:
    """The path that a name stands for, and its mark."""
    mark = next(mark for mark in (SOUGHT, TIME, SIZE, CASES, LISTED, READ) if name.endswith(mark))
    name = name.removesuffix(mark)
    return Path(os.path.normpath(base / (expanded(name) if name.startswith("~/") else name))), mark


def fingerprint(base: Path, name: str, settings: Settings) -> str | None:
    """SHA-256 of a file or of a folder's names; a file's time or size; or whether a path exists."""
    path, mark = located(base, name)
    if mark == SOUGHT:
        return "present" if exists_in_any_case(path) else "absent"
    if mark == CASES:
        found = _in_its_own_case(path)
        return str(len(_in_every_case(found))) if found else None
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
    return next(iter(_in_every_case(folder / path.name)), None) if folder else None


def _in_every_case(path: Path) -> list[Path]:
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
