"""Answer a request in the mode in force, and enter it in the journal, whatever comes of it."""

import sys
import warnings
from dataclasses import replace
from typing import Any

from rtwin.bridge import live, messages
from rtwin.bridge.codec.nodes import NULL
from rtwin.bridge.recordings import drift, keys, store
from rtwin.bridge.recordings.document import Unreadable
from rtwin.bridge.request import Outcome, Request, digest
from rtwin.errors import RtwinError, RWarning
from rtwin.results import confidential, journal
from rtwin.sandbox import reads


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
            self.note(error=str(error))
            error.__traceback__ = None  # rtwin's frames say nothing, and pytest would print their data.
        elif error:
            self.note(error=type(error).__name__)  # Its text may not respect `confidential`.
        journal.add(self.call)


def answer(request: Request, entry: Entry) -> Outcome:
    """What R gives for the request. Raises if R failed, and passes its warnings on."""
    settings = request.settings
    entry.note(hashes=_hashes(request, Outcome()))
    outcome = _obtain(request, entry)
    shown = messages.shown_warnings(outcome, settings)
    if entry.call.replayed and outcome.untracked:
        shown += (
            f"{request.name} was replayed. Its answer may also depend on {', '.join(outcome.untracked)}, "
            "which no recording keeps track of.",
        )
    entry.note(
        warnings=shown,
        notes=outcome.notes,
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
    if settings.echo and outcome.console and not confidential.is_on(settings):
        print(outcome.console)
    if outcome.failure:
        raise messages.as_error(outcome.failure, outcome, request)
    for message in (*shown, *([f"{request.name}: {messages.UNSEEDED}"] if outcome.unseeded else [])):
        _warn(message)
    return outcome


def _obtain(request: Request, entry: Entry) -> Outcome:
    settings = request.settings
    if request.copy:
        return live.run(request)
    file = keys.file_for(request)
    if file.is_file():
        entry.note(recording=settings.relative(file))
    if settings.mode == "replay":
        outcome = store.replay(file, request)
        entry.note(replayed=True)
        return outcome
    if settings.mode == "record":
        store.make_folder(file.parent)
    outcome = live.run(request)
    if settings.mode == "record":
        # A crash, a refused write or a missing package tells of the machine, and not of the code.
        kind = outcome.failure and outcome.failure.kind
        if kind not in ("crash", "write") and not messages.missing_package(outcome):
            store.save(file, request, outcome)
            entry.note(recording=settings.relative(file))
    elif file.is_file():
        try:
            recorded, changes = store.load(file, request)
        except Unreadable as error:
            _warn(str(error))
        else:
            entry.note(drift=None if changes else drift.between(recorded, outcome))
            entry.recorded = recorded if entry.call.drift else None
    return outcome


def files_read(request: Request, outcome: Outcome) -> dict[str, str]:
    """The SHA-256 of each file that R read, by its path from the project's root, or else its whole path."""
    marked = ((*reads.located(request.base, name), found) for name, found in outcome.reads.items())
    return {request.shown(path): found for path, mark, found in marked if mark == reads.READ}


def _hashes(request: Request, outcome: Outcome) -> dict[str, str]:
    hashes = {request.name: reads.file_digest(request.script)} if request.script else {}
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
