"""Record an outcome, and replay it unless it is stale."""

import base64
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rtwin.bridge.installation import choice
from rtwin.bridge.recordings import document, environment, keys, missing, stale
from rtwin.bridge.recordings.values import from_json, to_json
from rtwin.bridge.request import Failure, Outcome, Request
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Part, Words, message_of
from rtwin.settings import Settings


def make_folder(folder: Path) -> None:
    """Before R runs, or a script that lists the project's root would go stale by being recorded."""
    if folder.is_relative_to(keys.INSTALLATION):
        raise RtwinError(
            Message("The bundled catalogue cannot be recorded in rtwin's installation. Use a clone.")
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RtwinError(
            Message(
                "Cannot make the folder for recordings, {}: {}.", Name(folder), Words(str(error.strerror))
            )
        ) from None


def save(file: Path, request: Request, outcome: Outcome) -> None:
    document.write(file, to_content(request, outcome))


def to_content(request: Request, outcome: Outcome) -> dict[str, Any]:
    identity = keys.identity(request)
    outcome = outcome.with_text(environment.placeholders(outcome.environment))
    return {
        "call": identity,
        "rounded inputs": keys.rounded_digests(request) if request.kind != "dataset" else {},
        "depends": {
            "script": keys.script_digest(request),
            "files": dict(outcome.reads),
            "families": keys.family_digests(request, outcome.classes),
            "layout": keys.layout(request),
            "guesses": outcome.guesses,
            "environment": environment.marks(outcome.environment, document.checksum(identity)),
            "choice of R": choice.of(request.settings, outcome.versions),
        },
        "untracked": outcome.untracked,
        "versions": dict(outcome.versions),
        "generator": outcome.generator,
        "unseeded": outcome.unseeded,
        "warnings": outcome.warnings,
        "notes": outcome.notes,
        **_kinds_of_parts([*outcome.warnings, *outcome.notes]),
        "failure": outcome.failure and asdict(outcome.failure),
        "value": to_json(outcome.value),
        "variables": {name: to_json(outcome.variables[name]) for name in sorted(outcome.variables)},
        "figures": [base64.b64encode(figure).decode() for figure in outcome.figures],
    }


def replay(file: Path | None, request: Request) -> Outcome:
    """Raises if the recording is missing, unreadable or stale."""
    if file is None:
        raise RtwinError(missing.explain(request))
    outcome, changes = load(file, request)
    if changes:
        raise RtwinError(stale.explain_stale(file, request, changes))
    return outcome


def reusable(file: Path, request: Request) -> Outcome | None:
    """The recorded outcome, if R would give the same again."""
    try:
        outcome, changes = load(file, request)
    except document.UnreadableRecording:
        return None
    return outcome if not changes and is_repeatable(outcome, request) else None


def is_repeatable(outcome: Outcome, request: Request) -> bool:
    """Whether a recording that is not stale may take the place of running R, where R could run."""
    if outcome.failure or outcome.untracked or outcome.unseeded:
        return False
    return not stale.has_other_versions(outcome.versions, request.settings)


def load(file: Path, request: Request) -> tuple[Outcome, list[str]]:
    """The recorded outcome, and what has changed since. Raises UnreadableRecording."""
    with reading(file, request.settings) as content:
        return from_content(content, request)


@contextmanager
def reading(file: Path, settings: Settings) -> Iterator[dict[str, Any]]:
    """The file's content. Raises UnreadableRecording, also for a part that the block finds malformed."""
    try:
        yield document.read(file)
    except document.UnreadableRecording as error:
        problem = message_of(error)
    except (AttributeError, LookupError, TypeError, ValueError, zlib.error):
        problem = Message("is damaged: a part of it is absent or malformed")
    else:
        return
    name = Name(settings.relative(file))
    raise document.UnreadableRecording(
        Message("The recording {} {}.\n{}", name, problem, stale.how_to_record())
    )


def from_content(content: dict[str, Any], request: Request) -> tuple[Outcome, list[str]]:
    identity = keys.identity(request)
    if content["call"] not in (identity, keys.without_paths(identity)):
        raise document.UnreadableRecording(Message("holds another call than its name says"))
    hidden = environment.placeholders(environment.now(content["depends"]["environment"]))
    outcome = _outcome(content).with_text({placeholder: value for value, placeholder in hidden.items()})
    around = stale.changed_around(content, request) if request.settings.mode != "live" else []
    return outcome, around + stale.changed_since(content, outcome.reads, request)


def _outcome(content: dict[str, Any]) -> Outcome:
    failure = content["failure"]
    return Outcome(
        value=from_json(content["value"]),
        variables={name: from_json(one) for name, one in content["variables"].items()},
        failure=failure
        and Failure(**failure | {name: tuple(failure[name]) for name in ("places", "classes")}),
        notes=_typed(content, "notes"),
        warnings=_typed(content, "warnings"),
        figures=tuple(map(base64.b64decode, content["figures"])),
        versions=content["versions"],
        generator=content["generator"],
        unseeded=content["unseeded"],
        classes=tuple(content["depends"]["families"]),
        untracked=tuple(content["untracked"]),
        reads=content["depends"]["files"],
    )


def _kinds_of_parts(texts: list[str]) -> dict[str, Any]:
    """For each typed text, the kind and length of its parts, so that a confidential replay can show it."""
    typed = (text for text in texts if isinstance(text, Message))
    kinds = {text: " ".join(f"{part.kind}:{len(part.text)}" for part in text.parts) for text in typed}
    return {"parts": kinds} if kinds else {}


def _typed(content: dict[str, Any], member: str) -> tuple[str, ...]:
    def typed(text: str) -> str:
        parts, start = [], 0
        for kind, length in (one.split(":") for one in content.get("parts", {}).get(text, "").split()):
            parts.append(Part(kind, text[start : start + int(length)]))
            start += int(length)
        return Message.from_parts(parts) if parts else text

    return tuple(map(typed, content[member]))
