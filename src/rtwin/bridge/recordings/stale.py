"""Why a recording is stale, or none is found. These messages hold names, never values."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rtwin.bridge import steps
from rtwin.bridge.installation import choice
from rtwin.bridge.installation.library import Library
from rtwin.bridge.recordings import document, environment, keys
from rtwin.bridge.request import Request
from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name, Words
from rtwin.sandbox import fingerprints, scratch
from rtwin.sandbox.foreign_paths import parts_of
from rtwin.sandbox.redirect import Redirector
from rtwin.settings import Settings

_MOST_SHOWN = 8
_IS_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")  # on any system
_HOW = {
    fingerprints.READ: "has changed",
    fingerprints.LISTED: "is a folder that R listed, and holds other names",
    fingerprints.SOUGHT: "now exists, and R looked for it",
    fingerprints.CASES: "now exists in one more letter case, or one fewer",
    fingerprints.TIME: "has another modification time, and R asked for that",
    fingerprints.SIZE: "has another size, and R asked for that",
}
_OF_THE_LAYOUT = {
    "root": "the project's root",
    "start": "the folder where R starts",
    "paths": "the setting paths",
}


def how_to_record() -> Message:
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
    if test:
        return Message("Record it where R can run: pytest --rtwin-mode=record {}", Name(shlex.quote(test)))
    return Message("Record it where R can run: set RTWIN_MODE=record, or use pytest --rtwin-mode=record")


def changed_since(content: dict[str, Any], files: Mapping[str, str], request: Request) -> list[str]:
    """Each part of the code or its data that is now different."""
    depends, settings = content["depends"], request.settings
    changes = {}
    if depends["script"] != keys.script_digest(request):
        changes[Name(request.name)] = "has changed"
    for name, recorded in files.items():
        path, mark = fingerprints.located(request.base, name)
        if (now := fingerprints.fingerprint(request.base, name, settings) or "") != recorded:
            changes.setdefault(Name(request.shown(path)), "is gone" if now in ("", "absent") else _HOW[mark])
    families = keys.family_digests(request, depends["families"])
    for r_class, recorded in depends["families"].items():
        if families[r_class] != recorded:
            changes[Message("your model family for the class {}", Name(r_class))] = "has changed"
    found: list[str] = [Message("{} {}", what, Words(how)) for what, how in changes.items()]
    return found + _moved(depends, request)


def changed_around(content: dict[str, Any], request: Request) -> list[str]:
    """The same of the surroundings. A live run shows what such a change does, as drift."""
    then = content["depends"]["environment"]
    now = environment.marks(environment.now(then), document.checksum(content["call"]))
    chosen = content["depends"]["choice of R"]
    found: list[str] = [] if chosen is None else list(map(Words, choice.changes(chosen, request.settings)))
    for name, mark in now.items():
        if mark != then[name]:
            how = Words("has changed" if mark else "is not set")
            found.append(Message("the environment variable {} {}", Name(name), how))
    return found


def has_other_versions(recorded: Mapping[str, str], settings: Settings) -> bool:
    """Whether the user's own R, or one of its packages, is no longer the one that was recorded.

    The managed R is chosen by the settings alone, which `changed_around` compares.
    """
    if settings.r == "managed":
        return False
    try:
        library = Library(settings)
    except RtwinError:  # Without R, the recording is all that there is.
        return False
    now = {name: library.version(name) for name in recorded} | {"R": library.runtime.version}
    return any(
        found and found.replace("-", ".") != recorded[name].replace("-", ".") for name, found in now.items()
    )


def _moved(depends: dict[str, Any], request: Request) -> list[str]:
    """The ways in which the code's paths now name other files."""
    then, now = depends["layout"], keys.layout(request)
    # For code that read nothing, only its output folder shows where it starts, and a clone may lack that.
    has_read = any(not name.endswith(fingerprints.SOUGHT) for name in depends["files"])
    if then is not None and then != now and (has_read or then.get("paths") != now.get("paths")):
        return [
            Message("{} has changed", Words(what))
            for name, what in _OF_THE_LAYOUT.items()
            if then.get(name) != now.get(name)
        ]
    return _guessed_otherwise(depends, request)


def _guessed_otherwise(depends: dict[str, Any], request: Request) -> list[str]:
    """The foreign paths that would now be redirected to another file, or for the first time to any."""
    missed = [
        name for name in depends["files"] if name.endswith(fingerprints.SOUGHT) and _IS_ABSOLUTE.match(name)
    ]
    if not (depends["guesses"] or missed) or not request.layout:
        return []
    settings, root = request.settings, request.layout.root
    redirector = Redirector(scratch.survey(root, settings), Path("<copy>"), settings)
    steps.of(request, redirector)
    for name in {name for name, _, _ in depends["guesses"]} - {request.name}:
        if name.lower().endswith(".r") and (file := settings.locate(name)).is_file():
            redirector.redirect(file.read_text(settings.encoding, "replace"), name)
    redirected = {
        (one.file, one.path, *map(settings.relative, one.targets)) for one in redirector.redirections
    }
    sought = {parts_of(name.removesuffix(fingerprints.SOUGHT)) for name in missed}
    found: list[str] = [
        Message("{} no longer fits {} alone", Name(path), Name(target))
        for file, path, target in depends["guesses"]
        if (file, path, target) not in redirected
    ]
    for one in redirector.redirections:
        if one.is_guess and parts_of(one.path) in sought and one.targets[0].exists():
            found.append(Message("{} now fits {}", Name(one.path), Name(settings.relative(one.targets[0]))))
    return found


def explain_stale(file: Path, request: Request, changes: list[str]) -> str:
    headline = Message("The recording {} is stale:", Name(request.settings.relative(file)))
    return Message("\n").join([headline, *listed(changes), how_to_record()])


def listed(changes: list[str]) -> list[str]:
    more = [Message("and {} more", Count(len(changes) - _MOST_SHOWN))] if len(changes) > _MOST_SHOWN else []
    return [Message("  {}", change) for change in (*changes[:_MOST_SHOWN], *more)]
