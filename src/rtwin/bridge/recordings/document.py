"""A recording's file: JSON with a version and a checksum, laid out for a diff, written atomically."""

import contextlib
import hashlib
import json
import re
import secrets
import time
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words

FORMAT, VERSION = "rtwin recording", 2
_WIDTH, _PER_LINE, _LONGEST_NUMBER = 110, 5, 24
_DRAFT = re.compile(r"\.[0-9a-f]{16}\.tmp")
_ABANDONED_SECONDS = 60  # a younger draft may be another process's, which is about to put it in place


class UnreadableRecording(RtwinError):
    """A recording is damaged, or newer than this rtwin."""


def checksum(content: Any) -> str:
    """Of the content and its order, whatever the layout and the line ends."""
    return hashlib.sha256(json.dumps(content, separators=(",", ":")).encode()).hexdigest()


def write(file: Path, content: dict[str, Any]) -> None:
    try:
        _write(file, content)
    except OSError as error:
        raise RtwinError(
            Message("Cannot write the recording {}: {}.", Name(file), Words(str(error.strerror)))
        ) from None


def _write(file: Path, content: dict[str, Any]) -> None:
    _remove_abandoned_drafts(file.parent)
    content = {"format": FORMAT, "version": VERSION, **content}
    encoded = (_laid_out({**content, "checksum": checksum(content)}, "") + "\n").encode()
    if file.is_file() and file.read_bytes().replace(b"\r\n", b"\n") == encoded:
        return
    draft = file.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(encoded)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(".*.tmp"):
        with contextlib.suppress(OSError):
            if _DRAFT.fullmatch(draft.name) and time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def is_recording(file: Path) -> bool:
    """Whether rtwin wrote the file, though it may since have been damaged."""
    try:
        with file.open("rb") as stream:
            return f'"format": "{FORMAT}"'.encode() in stream.read(200)
    except OSError:
        return False


def read(file: Path) -> dict[str, Any]:
    """Raises UnreadableRecording, with the end of a sentence about the file."""
    try:
        content = json.loads(file.read_bytes())
    except (OSError, RecursionError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "it is cut short, in a merge conflict, or not JSON"
        raise UnreadableRecording(Message("is damaged: {}", Words(reason))) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise UnreadableRecording(Message("is damaged: it does not start as a recording does"))
    version = content.get("version")
    if isinstance(version, int) and version > VERSION:
        template = "is in format {}, from a newer rtwin; this one reads up to {}. Upgrade rtwin"
        raise UnreadableRecording(Message(template, Count(version), Count(VERSION)))
    if content.pop("checksum", None) != checksum(content):
        raise UnreadableRecording(Message("is damaged: it has been edited, and only R may write a recording"))
    return _from_format_1(content) if version == 1 else content


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Format 2 only adds members. What format 1 did not track is left untracked."""
    failure = content["failure"]
    depends: dict[str, Any] = {"layout": None, "guesses": [], "environment": {}, "choice of R": None}
    depends |= content["depends"]
    return {
        **content,
        "depends": depends,
        "notes": [],
        "untracked": [],
        "failure": failure and {**failure, "classes": []},
    }


def _laid_out(value: Any, indent: str) -> str:
    inner = indent + " "
    if isinstance(value, dict) and value:
        parts = [f"{_compact(key)}: {_laid_out(item, inner)}" for key, item in value.items()]
        opening, closing = "{}"
    elif isinstance(value, list | tuple) and value:
        parts = [_laid_out(item, inner) for item in value]
        opening, closing = "[]"
        # A fixed number on each line, so that one changed value is one changed line.
        if all(len(part) <= _LONGEST_NUMBER for part in parts):
            parts = [", ".join(parts[start : start + _PER_LINE]) for start in range(0, len(parts), _PER_LINE)]
    else:
        return _compact(value)
    if sum(map(len, parts)) + len(indent) <= _WIDTH and not any("\n" in part for part in parts):
        return opening + ", ".join(parts) + closing
    return f"{opening}\n{inner}" + f",\n{inner}".join(parts) + f"\n{indent}{closing}"


def _compact(value: Any) -> str:
    # A file's name may hold a lone surrogate, which only an escape can carry.
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace").decode()
