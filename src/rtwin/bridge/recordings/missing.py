"""Why no recording is found for a call: how it differs from the nearest one."""

import contextlib
import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rtwin.bridge import recordings
from rtwin.bridge.recordings import document, keys, stale
from rtwin.bridge.request import Request
from rtwin.message import Message, Name, Words
from rtwin.results import confidential

_MOST_EDITS = 6  # lines of changed code to show
_LAST_BITS = Message(
    "Floats computed in Python may differ in the last bit between machines, and inputs count bit for bit. "
    "Give R stored data, or round it first."
)
_LEAST_LIKENESS = 0.4  # code that shares less with a recording's is not an edit of it


def explain(request: Request) -> str:
    settings = request.settings
    what = Name(request.name if request.script else request.title or Message("this R code"))
    folder = Name(settings.relative(recordings.folder(settings)))
    lines: list[str] = [Message("There is no recording of {} in {}.", what, folder)]
    if nearest := _nearest(request):
        file, content = nearest
        lines.append(Message("Against the nearest, {}:", Name(file.name)))
        lines += stale.listed(_differences(content, request))
        if content["call"].get("inputs") != keys.identity(request).get("inputs") and _has_floats(request):
            lines.append(_LAST_BITS)
    return Message("\n").join([*lines, stale.how_to_record()])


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
        return (
            (-likeness, differing, content["rounded inputs"] != rounded)
            if likeness >= _LEAST_LIKENESS
            else None
        )

    files = recordings.files(request.settings)
    same_name = [file for file in files if file.name.startswith(f"{keys.slug(request)}-")]
    for group in (same_name, files):
        found = []
        for file in group:
            with contextlib.suppress(document.UnreadableRecording):
                if apart := distance(document.read(file)):
                    found.append((apart, file))
        if found:
            return min(found)[1], document.read(min(found)[1])
    return None


def _differences(content: dict[str, Any], request: Request) -> list[str]:
    then, now = content["call"], keys.identity(request)
    found: list[str] = []
    for name in ("script", "until", "skip", "keep", "cwd", "workdir"):
        if then.get(name) != now.get(name):
            found.append(_was_and_is(name, then, now))
    for name in ("code", "then"):
        edits = [line for line in difflib.ndiff(then.get(name, []), now.get(name, [])) if line[0] in "+-"]
        if edits:
            found.append(Message("{} has changed", Words("the code" if name == "code" else name)))
        if edits and not confidential.is_on(request.settings):
            found[-1] += "".join(f"\n      {line[:120]}" for line in edits[:_MOST_EDITS])
    for name in {**then["settings"], **now["settings"]}:
        if then["settings"].get(name) != now["settings"].get(name):
            found.append(Message("the setting {}", _was_and_is(name, then["settings"], now["settings"])))
    found += _changed_inputs(content, request)
    if request.script and content["depends"]["script"] != keys.script_digest(request):
        found.append(Message("{} has changed", Name(request.name)))
    return found or [Message("it holds the same call, under another file name")]


def _was_and_is(name: str, then: Mapping[str, Any], now: Mapping[str, Any]) -> Message:
    old, new = (Name(one[name]) if name in one else Message("not given") for one in (then, now))
    return Message("{} was {}, and is {}", Words(name), old, new)


def _changed_inputs(content: dict[str, Any], request: Request) -> list[str]:
    then, now = content["call"], keys.identity(request)
    found: list[str] = []
    before, after, rounded = then.get("inputs", {}), now.get("inputs", {}), keys.rounded_digests(request)
    for name in sorted({*before, *after}):
        if name not in before or name not in after:
            how = "is new" if name in after else "is no longer given"
        elif before[name] == after[name]:
            continue
        elif content["rounded inputs"].get(name) == rounded[name]:
            how = "differs only past the sixth digit"
        else:
            how = "has changed"
        found.append(Message("the input {} {}", Name(name), Words(how)))
    return found
