"""The user's cache, which many processes share. Each thing in it is made once, and then never changed."""

import contextlib
import hashlib
import json
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.sandbox import supervisor

_COMPLETE = "rtwin-complete"


def name_for(*facts: Any) -> str:
    """A thing's name in the cache, from all that decides its content."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:12]


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """The sole right to make `path`."""
    from filelock import FileLock

    if " " in str(path) and sys.platform != "win32":
        raise RtwinError(
            Message(
                "R cannot run from {}, which has a space in it. Set RTWIN_CACHE to another folder.",
                Name(path.parents[1]),
            )
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            yield
    except OSError as error:
        raise RtwinError(
            Message(
                "Cannot install in {}: {}. Set RTWIN_CACHE to another folder.",
                Name(path.parents[1]),
                Words(str(error)),
            )
        ) from None


def is_complete(folder: Path) -> bool:
    return (folder / _COMPLETE).is_file()


def made_once(folder: Path, make: Callable[[], Any]) -> Any:
    """What `make` returned when it filled `folder`, now or earlier.

    An installation holds its own path, so it is made in place, and marked as complete last.
    """
    if not is_complete(folder):
        with locked(folder):
            if not is_complete(folder):
                supervisor.remove(folder)
                folder.mkdir()
                write(folder / _COMPLETE, json.dumps(make()).encode())
    return json.loads((folder / _COMPLETE).read_bytes())


def mark_used(folder: Path) -> None:
    with contextlib.suppress(OSError):  # The cache may be read-only.
        (folder / _COMPLETE).touch()


def remove_unused(folders: Iterable[Path], seconds: float) -> None:
    """Remove each of the folders that has not been made or marked as used for this long."""
    for folder in filter(is_complete, folders):
        with locked(folder), contextlib.suppress(FileNotFoundError):  # Another process may be first.
            if age(folder / _COMPLETE) > seconds:
                (folder / _COMPLETE).unlink()
                supervisor.remove(folder)
        with contextlib.suppress(OSError):
            if not folder.exists():
                folder.with_suffix(".lock").unlink()


def write(file: Path, content: bytes) -> None:
    """A reader finds the whole file, or none."""
    draft = file.with_name(f"{uuid.uuid4().hex}.draft")
    draft.write_bytes(content)
    draft.replace(file)


def age(file: Path) -> float:
    """Seconds since the file was written."""
    return time.time() - file.stat().st_mtime
