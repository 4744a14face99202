"""Why a recording no longer stands, or none is found. These messages hold names, never values."""

import contextlib
import difflib
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rtwin.bridge import recordings, steps
from rtwin.bridge.installation import choice
from rtwin.bridge.installation.library import Library
from rtwin.bridge.recordings import document, environment, keys
from rtwin.bridge.request import Request
from rtwin.errors import RtwinError
from rtwin.results import confidential
from rtwin.sandbox import reads, scratch
from rtwin.sandbox.dead_paths import parts_of
from rtwin.sandbox.redirect import Router
from rtwin.settings import Settings

_MOST_SHOWN = 8
_IS_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")  # on any system
_HOW = {
    reads.READ: "has changed",
    reads.LISTED: "is a folder that R listed, and holds other names",
    reads.SOUGHT: "now exists, and R looked for it",
    reads.NAMESAKES: "now exists in one more letter case, or one fewer",
    reads.TIME: "has another modification time, and R asked for that",
    reads.SIZE: "has another size, and R asked for that",
}
_OF_THE_LAYOUT = {
    "root": "the project's root",
    "start": "the folder where R starts",
    "paths": "the setting paths",
}
_LAST_BITS = (
    "Floats computed in Python may differ in the last bit between machines, and inputs count bit for bit. "
    "Give R stored data, or round it first."
)


def how_to_record() -> str:
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
    if test:
        return f"Record it where R can run: pytest --rtwin-mode=record {shlex.quote(test)}"
    return "Record it where R can run: set RTWIN_MODE=record, or use pytest --rtwin-mode=record"


def changed_since(content: dict[str, Any], files: Mapping[str, str], request: Request) -> list[str]:
    """Each part of the code or its data that is now different."""
    depends, settings = content["depends"], request.settings
    changes = {}
    if depends["script"] != keys.script_digest(request):
        changes[request.name] = "has changed"
    for name, recorded in files.items():
        path, mark = reads.located(request.base, name)
        if (now := reads.fingerprint(request.base, name, settings)) != recorded:
            changes.setdefault(request.shown(path), "is gone" if now in (None, "absent") else _HOW[mark])
    families = keys.family_digests(request, depends["families"])
    for r_class, recorded in depends["families"].items():
        if families[r_class] != recorded:
            changes[f"your model family for the class {r_class}"] = "has changed"
    found = [f"{what} {how}" for what, how in changes.items()]
    return found + _moved(depends, request)


def changed_around(content: dict[str, Any], request: Request) -> list[str]:
    """The same of the surroundings. A live run shows what such a change does, as drift."""
    then = content["depends"]["environment"]
    now = environment.marks(environment.now(then), document.checksum(content["call"]))
    chosen = content["depends"]["choice of R"]
    return ([] if chosen is None else choice.changes(chosen, request.settings)) + [
        f"the environment variable {name} {'has changed' if mark else 'is not set'}"
        for name, mark in now.items()
        if mark != then[name]
    ]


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
    """The ways in which the code's paths now lead elsewhere."""
    then, now = depends["layout"], keys.layout(request)
    # For code that read nothing, only its output folder shows where it starts, and a clone may lack that.
    has_read = any(not name.endswith(reads.SOUGHT) for name in depends["files"])
    if then is not None and then != now and (has_read or then.get("paths") != now.get("paths")):
        return [
            f"{what} has changed" for name, what in _OF_THE_LAYOUT.items() if then.get(name) != now.get(name)
        ]
    return _guessed_otherwise(depends, request)


def _guessed_otherwise(depends: dict[str, Any], request: Request) -> list[str]:
    """The dead paths that would now be led to another file, or for the first time to any."""
    missed = [name for name in depends["files"] if name.endswith(reads.SOUGHT) and _IS_ABSOLUTE.match(name)]
    if not (depends["guesses"] or missed) or not request.layout:
        return []
    settings, root = request.settings, request.layout.root
    router = Router(scratch.survey(root, settings), Path("<copy>"), settings)
    steps.of(request, router)
    for name in {name for name, _, _ in depends["guesses"]} - {request.name}:
        if name.lower().endswith(".r") and (file := settings.locate(name)).is_file():
            router.lead(file.read_text(settings.encoding, "replace"), name)
    led = {(one.file, one.path, *map(settings.relative, one.targets)) for one in router.redirections}
    sought = {parts_of(name.removesuffix(reads.SOUGHT)) for name in missed}
    return [
        f"{one[1]} no longer leads to {one[2]} alone" for one in depends["guesses"] if tuple(one) not in led
    ] + [
        f"{one.path} now leads to {settings.relative(one.targets[0])}"
        for one in router.redirections
        if one.is_guess and parts_of(one.path) in sought and one.targets[0].exists()
    ]


def explain_stale(file: Path, request: Request, changes: list[str]) -> str:
    headline = f"The recording {request.settings.relative(file)} is stale:"
    return "\n".join([headline, *_listed(changes), how_to_record()])


def explain_missing(request: Request) -> str:
    settings = request.settings
    what = request.name if request.script else request.title or "this R code"
    lines = [f"There is no recording of {what} in {settings.relative(recordings.folder(settings))}."]
    if nearest := _nearest(request):
        file, content = nearest
        lines.append(f"Against the nearest, {file.name}:")
        lines += _listed(_differences(content, request))
        if content["call"].get("inputs") != keys.identity(request).get("inputs") and _has_floats(request):
            lines.append(_LAST_BITS)
    return "\n".join([*lines, how_to_record()])


def _listed(changes: list[str]) -> list[str]:
    more = [f"and {len(changes) - _MOST_SHOWN:,} more"] if len(changes) > _MOST_SHOWN else []
    return [f"  {change}" for change in (*changes[:_MOST_SHOWN], *more)]


def _has_floats(request: Request) -> bool:
    return any(node.type == "double" for value in request.inputs.values() for node in value.walk())


def _nearest(request: Request) -> tuple[Path, dict[str, Any]] | None:
    wanted, rounded = keys.identity(request), keys.rounded_digests(request)
    script = keys.script_digest(request)

    def distance(content: dict[str, Any]) -> tuple[float, int, bool] | None:
        call = content["call"]
        if call["kind"] != wanted["kind"]:
            return None
        if request.script:
            likeness = float(call["script"] == wanted["script"] or content["depends"]["script"] == script)
        elif request.kind == "dataset":
            likeness = float(call["code"] == wanted["code"])
        else:
            old, new = (re.findall(r"[\w.]+", " ".join(one["code"])) for one in (call, wanted))
            likeness = difflib.SequenceMatcher(None, old, new).ratio()
        differing = sum(call.get(name) != wanted.get(name) for name in {*call, *wanted})
        return (-likeness, differing, content["rounded inputs"] != rounded) if likeness >= 0.4 else None

    files = recordings.files(request.settings)
    namesakes = [file for file in files if file.name.startswith(f"{keys.slug(request)}-")]
    for group in (namesakes, files):
        found = []
        for file in group:
            with contextlib.suppress(document.Unreadable):
                if apart := distance(document.read(file)):
                    found.append((apart, file))
        if found:
            return min(found)[1], document.read(min(found)[1])
    return None


def _differences(content: dict[str, Any], request: Request) -> list[str]:
    then, now = content["call"], keys.identity(request)
    found = []
    for name in ("script", "until", "skip", "keep", "cwd", "workdir"):
        if then.get(name) != now.get(name):
            found.append(f"{name} was {then.get(name, 'not given')}, and is {now.get(name, 'not given')}")
    for name in ("code", "then"):
        edits = [line for line in difflib.ndiff(then.get(name, []), now.get(name, [])) if line[0] in "+-"]
        if edits:
            shown = (
                [] if confidential.is_on(request.settings) else [f"      {line[:120]}" for line in edits[:6]]
            )
            found.append("\n".join([f"{'the code' if name == 'code' else name} has changed", *shown]))
    for name in {**then["settings"], **now["settings"]}:
        old, new = (call["settings"].get(name, "not given") for call in (then, now))
        if old != new:
            found.append(f"the setting {name} was {old}, and is {new}")
    found += _changed_inputs(content, request)
    if request.script and content["depends"]["script"] != keys.script_digest(request):
        found.append(f"{request.name} has changed")
    return found or ["it holds the same call, under another file name"]


def _changed_inputs(content: dict[str, Any], request: Request) -> list[str]:
    then, now, found = content["call"], keys.identity(request), []
    before, after, rounded = then.get("inputs", {}), now.get("inputs", {}), keys.rounded_digests(request)
    for name in sorted({*before, *after}):
        if name not in before or name not in after:
            found.append(f"the input {name} is {'new' if name in after else 'no longer given'}")
        elif before[name] != after[name]:
            is_close = content["rounded inputs"].get(name) == rounded[name]
            found.append(
                f"the input {name} {'differs only past the sixth digit' if is_close else 'has changed'}"
            )
    return found
