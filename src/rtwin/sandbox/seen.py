"""The files that an answer depends on, from the paths that R was seen to use and that the code spells."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rtwin.bridge.installation.cache import cache_folder
from rtwin.bridge.request import Request
from rtwin.sandbox import literals, reads
from rtwin.sandbox.prepared import Copy
from rtwin.settings import Settings

# R and its packages look here for their own ends, and what they find differs from machine to machine.
_OF_THE_SYSTEM = re.compile(
    r"/(etc|proc|sys|dev|s?bin|lib\d*|System|Library|usr(/local)?/(s?bin|lib\d*|share))/"
)
_ASKS_THE_TIME = re.compile(r"""[mc]time\b|modification_time|["']-[no]t["']""")
_ASKS_THE_SIZE = re.compile(r"size\b|file\.info")
_MOST_PATHS_IN_AN_INPUT = 1000

Seen = list[tuple[str, Path]]  # each use, as files.R names it, and its path


def fingerprints(request: Request, copy: Copy | None, seen: Seen, code: str) -> dict[str, str]:
    """Of all that R read, listed or looked for, by name from `request.base`. `code` is all that ran."""
    outside = [(use, path) for use, path in seen if not (copy and path.is_relative_to(copy.target))]
    found = set(_outside(request, copy, outside, code))
    if copy:
        inside = [
            (use, path.relative_to(copy.target).as_posix())
            for use, path in seen
            if path.is_relative_to(copy.target)
        ]
        found |= {(copy.contents.real(name), mark) for name, mark in copy.watch.marked(inside)}
        if request.settings.mode in ("record", "auto"):
            copy.watch.require_unchanged()
        outside += [(use, copy.contents.real(name)) for use, name in inside if name in copy.contents.files]
    described = {path for use, path in outside if use == "describe"}
    found |= _times_and_sizes(described, code, request.settings)
    named = sorted(_name(path, request, copy) + mark for path, mark in found)
    return {name: reads.fingerprint(request.base, name, request.settings) or "" for name in named}


def _times_and_sizes(described: set[Path], code: str, settings: Settings) -> set[tuple[Path, str]]:
    """The times and sizes of the files that R asked about, if the code speaks of those."""
    asks = ((_ASKS_THE_TIME, reads.TIME), (_ASKS_THE_SIZE, reads.SIZE))
    marks = [mark for pattern, mark in asks if described and pattern.search(code)]
    return {
        (path, mark) for mark in marks for path in described if _is_users(path, settings) and _is_file(path)
    }


def _outside(request: Request, copy: Copy | None, seen: Seen, code: str) -> Iterator[tuple[Path, str]]:
    settings = request.settings
    written = {path for use, path in seen if use == "write"}
    for path in _spelled(request, code):
        # Some readers open a file in their own compiled code, and so are not seen.
        is_rewritten = (
            copy and copy.router.in_copy(path) != path and str(path) in copy.router.originals.values()
        )
        if _is_file(path) and path not in written and not is_rewritten:
            yield path, reads.READ
    # A path that the code computes may lie among the system's, as in ~/.rates. The code then spells its end.
    strings = literals.strings(code, "r") if seen else ()
    ends = {string.value.rpartition("/")[2] for string in strings if "." in string.value}
    for use, path in seen:
        if path in written or not (_is_users(path, settings) or (path.name in ends and use != "look")):
            continue
        if (mark := _mark(use, path)) is not None:
            yield path, mark


def _mark(use: str, path: Path) -> str | None:
    """What of the path an answer depends on: its content, its listing or its absence. None if nothing."""
    if _is_file(path):
        return reads.READ
    if use == "list" and os.path.isdir(path):  # noqa: PTH112  (Path raises for a name too long)
        return reads.LISTED
    return reads.SOUGHT if use in ("ask", "read", "list") else None


def _is_file(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113  (Path raises for a name too long)


def _is_users(path: Path, settings: Settings) -> bool:
    if path.is_relative_to(cache_folder(settings)):
        return False
    is_hidden_at_home = path.as_posix().startswith(reads.expanded("~/.x").as_posix()[:-1])
    is_systems = is_hidden_at_home or _OF_THE_SYSTEM.match(f"{path.as_posix()}/")
    return path.is_relative_to(settings.root) or not is_systems


def _spelled(request: Request, code: str) -> Iterable[Path]:
    """The absolute paths among the code's strings and the inputs."""
    texts = [string.value for string in literals.strings(code, "r")] if re.search(r"[/\\]", code) else []
    for node in (node for value in request.inputs.values() for node in value.walk()):
        if node.type == "character" and len(node.data) <= _MOST_PATHS_IN_AN_INPUT:
            texts += filter(None, node.tolist())
    paths = (reads.expanded(text) for text in texts if text[:1] in "/\\~" or text[1:2] == ":")
    return [path for path in paths if path.is_absolute() and path.parts[1:2] not in (("proc",), ("dev",))]


def _name(path: Path, request: Request, copy: Copy | None) -> str:
    """A name that leads to the same file from any clone of the project, and for any user."""
    if path.is_relative_to(request.settings.root) or (copy and path.is_relative_to(copy.root)):
        return Path(os.path.relpath(path, request.base)).as_posix()
    home = reads.expanded("~")
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else path.as_posix()
