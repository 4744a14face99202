"""Answer a request in the mode in force, and enter it in the journal, whatever comes of it."""

import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from rtwin.bridge import live, messages
from rtwin.bridge.codec.nodes import NULL
from rtwin.bridge.recordings import drift, keys, store
from rtwin.bridge.recordings.document import UnreadableRecording
from rtwin.bridge.reply import place_of
from rtwin.bridge.request import Outcome, Request, digest
from rtwin.errors import RtwinError, RWarning
from rtwin.message import Message, Name, Words, message_of
from rtwin.results import confidential, journal
from rtwin.sandbox import fingerprints


class Entry:
    """The journal's entry for a call: filled in as the call goes, and added when the `with` block ends."""

    def __init__(self, kind: str, code: str) -> None:
        self.call = journal.RCall(kind, code)
        self.recorded: Outcome | None = None  # the answer in the recording, if R's has drifted from it

    def note(self, **facts: Any) -> None:
        self.call = replace(self.call, **facts)

    def __enter__(self) -> "Entry":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, RtwinError | RWarning):
            self.note(error=message_of(error))
            error.__traceback__ = None  # rtwin's frames say nothing, and pytest would print their data.
        elif error:
            self.note(error=Words(type(error).__name__))  # Its text may not respect `confidential`.
        journal.add(self.call)


def answer(request: Request, entry: Entry) -> Outcome:
    """What R gives for the request. Raises if R failed, and passes its warnings on."""
    entry.note(hashes=_hashes(request, Outcome()))
    outcome = _obtain(request, entry)
    entry.call = completed(entry.call, request, outcome)
    echo(request, outcome)
    if outcome.failure:
        raise messages.as_error(outcome.failure, outcome, request)
    warn_of(entry.call, request.name)
    return outcome


def completed(call: journal.RCall, request: Request, outcome: Outcome) -> journal.RCall:
    """The journal's entry, with what the outcome says of the call."""
    settings = request.settings
    shown = messages.shown_warnings(outcome, settings)
    if call.replayed and outcome.untracked:
        template = "{} was replayed. Its answer may also depend on {}, which no recording keeps track of."
        shown += (Message(template, place_of(request.name), Words(", ".join(outcome.untracked))),)
    return replace(
        call,
        warnings=shown,
        notes=(*outcome.notes, *_unused_lock(request)),
        inputs=tuple(files_read(request, outcome)),
        figures=outcome.figures,
        versions=outcome.versions,
        unseeded=outcome.unseeded,
        hashes=_hashes(request, outcome),
        conditions={
            "generator": outcome.generator,
            "locale": f"{settings.encoding}, {settings.collation} collation",
            "time zone": settings.time_zone,
            "BLAS threads": str(settings.threads),
        },
    )


def _unused_lock(request: Request) -> list[Message]:
    if request.settings.r_lock or not (request.script or request.command):
        return []
    locks = filter(Path.is_file, (folder / "renv.lock" for folder in request.folders))
    template = (
        "{} is not in use, so R and its packages may have other versions than it names. "
        'To use it, add r-lock = "{}" under [tool.rtwin] in pyproject.toml.'
    )
    return [Message(template, name, name) for name in map(Name, map(request.settings.relative, locks))][:1]


def echo(request: Request, outcome: Outcome) -> None:
    if request.settings.echo and outcome.console and not confidential.is_on(request.settings):
        print(outcome.console)


def warn_of(call: journal.RCall, name: str) -> None:
    """Issue the call's warnings in Python."""
    for message in call.warnings:
        _warn(message)
    if call.unseeded:
        _warn(Message("{}: {}", place_of(name), messages.UNSEEDED))


def _obtain(request: Request, entry: Entry) -> Outcome:
    settings, file = request.settings, keys.file_for(request)
    existing = keys.existing_file(request, file)
    if existing:
        entry.note(recording=settings.relative(existing))
    if settings.mode == "replay":
        outcome = store.replay(existing, request)
        entry.note(replayed=True)
        return outcome
    if settings.mode == "live":
        outcome = live.run(request)
        if existing:
            _note_drift(existing, request, outcome, entry)
        return outcome
    if settings.mode == "auto" and existing and (reused := store.reusable(existing, request)):
        entry.note(replayed=True)
        return reused
    store.make_folder(file.parent)
    outcome = live.run(request)
    if can_be_recorded(outcome):
        store.save(file, request, outcome)
        entry.note(recording=settings.relative(file))
    return outcome


def can_be_recorded(outcome: Outcome) -> bool:
    """A crash, a refused write or a missing package says something of the machine, and not of the code."""
    kind = outcome.failure and outcome.failure.kind
    return kind not in ("crash", "write") and not messages.missing_package(outcome)


def _note_drift(file: Path, request: Request, outcome: Outcome, entry: Entry) -> None:
    try:
        recorded, changes = store.load(file, request)
    except UnreadableRecording as error:
        _warn(message_of(error))
    else:
        entry.note(drift=None if changes else drift.between(recorded, outcome))
        entry.recorded = recorded if entry.call.drift else None


def files_read(request: Request, outcome: Outcome) -> dict[str, str]:
    """The SHA-256 of each file that R read, by its path from the project's root, or else its whole path."""
    marked = ((*fingerprints.located(request.base, name), found) for name, found in outcome.reads.items())
    return {request.shown(path): found for path, mark, found in marked if mark == fingerprints.READ}


def _hashes(request: Request, outcome: Outcome) -> dict[str, str]:
    hashes = {request.name: fingerprints.file_digest(request.script)} if request.script else {}
    hashes |= files_read(request, outcome)
    if request.kind == "dataset":
        return {} if outcome.value is NULL else {f"data set {request.title}": digest(outcome.value)}
    return hashes | {f"input {name}": found for name, found in request.input_digests.items()}


def _warn(message: str) -> None:
    """Warn at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("rtwin."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RWarning, stacklevel=level)
