"""Complete R's reply with what the sandbox saw: the paths that were redirected, read and refused."""

import os
from dataclasses import replace
from pathlib import Path

from rtwin.bridge import dependencies
from rtwin.bridge.reply import Observations, PathUses, place_of
from rtwin.bridge.request import Failure, Outcome, Request
from rtwin.message import Message, Name
from rtwin.rcode import source, untracked
from rtwin.sandbox import guard, refusals
from rtwin.sandbox.copies import Copy

_REAL_WRITES = "the real files that it wrote, which a replay does not write"


def completed(
    outcome: Outcome, request: Request, observed: Observations, copy: Copy | None, folder: Path
) -> Outcome:
    """`folder` is the call's own."""
    uses = _uses_that_count(observed.paths, copy, folder)
    code = _all_code(request, copy, uses)
    unknown = untracked.described(observed.effects, code)
    if any(use == "write" for use, _ in uses):
        unknown.append(_REAL_WRITES)
    of_document = request.document.notes if request.document else ()
    outcome = replace(
        outcome,
        failure=_silent_failure(outcome, request, copy, folder) or outcome.failure,
        reads=dependencies.files(request, copy, uses, code),
        environment=dependencies.variables(observed, code, copy),
        untracked=tuple(unknown),
        notes=(*(request.layout.notes if request.layout else ()), *of_document, *outcome.notes),
    )
    return _with_redirections(outcome, request, observed, copy) if copy else outcome


def _uses_that_count(uses: PathUses, copy: Copy | None, folder: Path) -> PathUses:
    """Without the scratch folder's own paths, and without what was replaced before anything read it."""
    # Packages that look for a project's root climb from the copy through every folder above it.
    above = (copy.target if copy else folder).parent
    uses = [(use, path) for use, path in uses if not above.is_relative_to(path)]
    if copy is None:
        return uses
    uses = [
        (use, path)
        for use, path in uses
        if path.is_relative_to(copy.target) or not path.is_relative_to(copy.aside)
    ]
    for use, path in uses:
        if use in ("overwrite", "discard") and path.is_relative_to(copy.target):
            copy.access_times.forget(path.relative_to(copy.target).as_posix())
    discarded = [path for use, path in uses if use == "discard"]
    return [(use, path) for use, path in uses if not any(map(path.is_relative_to, discarded))]


def _all_code(request: Request, copy: Copy | None, uses: PathUses) -> str:
    """The user's code that ran, with each file that it sourced. Code that has a title is rtwin's."""
    pieces = [request.document.all_code if request.document else request.code] if not request.title else []
    pieces.append(request.then or "")
    if copy:
        pieces += [copy.code_of(name) for name in copy.possibly_read() if copy.is_code(name)]
    for path in (path for use, path in uses if use == "read" and path.suffix.lower() == ".r"):
        if path.is_file() and not (copy and path.is_relative_to(copy.target)):
            pieces.append(path.read_text("utf-8", "replace"))
    return "\n".join(pieces)


def _with_redirections(outcome: Outcome, request: Request, observed: Observations, copy: Copy) -> Outcome:
    """A redirection is a note, and a guess is a warning. Values hold paths as the script wrote them."""
    settings, redirections = request.settings, copy.redirections()
    guesses = [one for one in redirections if one.is_guess]
    warnings = [one.describe(settings) for one in guesses]
    notes = [one.describe(settings) for one in redirections if not one.is_guess]
    for place, asked, found in observed.found_elsewhere:
        path = asked.removeprefix(copy.target.as_posix()).lstrip("/\\")
        parts = (
            place_of(place),
            Name(path),
            Name(settings.relative(copy.root / found.relative_to(copy.target))),
        )
        if found.as_posix().endswith(Path(path.replace("\\", "/")).as_posix().lstrip("./")):
            notes.append(Message("{}: {} was found at {}.", *parts))
        else:
            warnings.append(Message("{}: there is no {}, so {} was used instead.", *parts))
    read = set(map(copy.contents.real, copy.possibly_read())) if guesses else set()
    outcome = replace(
        outcome,
        warnings=(*dict.fromkeys(warnings), *outcome.warnings),
        notes=(*outcome.notes, *dict.fromkeys(notes)),
        guesses=tuple(
            (one.file, one.path, settings.relative(one.targets[0]))
            for one in guesses
            if one.targets[0] in read
        ),
    )
    if not redirections and not observed.was_redirected:
        return outcome
    return outcome.with_text({copy.target.as_posix(): copy.root.as_posix()} | copy.redirector.originals)


def _silent_failure(outcome: Outcome, request: Request, copy: Copy | None, folder: Path) -> Failure | None:
    """A failure for which R raised no error, or only one that does not name the cause."""
    failure = outcome.failure
    places = failure.places if failure else ()
    if (folder / "read-stdin").exists():
        return Failure("prompt")
    if (folder / "refused").exists():
        return Failure("write", (folder / "refused").read_text("utf-8", "replace"), places)
    said = [*outcome.warnings, outcome.console, failure.message if failure else ""]
    if (path := refusals.refused_path(said)) is not None and guard.available():
        return Failure("write", path, places)
    return Failure("escape") if not failure and _left_the_copy(request, copy, folder) else None


def _left_the_copy(request: Request, copy: Copy | None, folder: Path) -> bool:
    """Whether R wrote beside the copy, or names a file there: dir("../data") would just come back empty."""
    is_in_workspace = copy is not None and not copy.target.is_relative_to(
        folder
    )  # There, such a write is seen.
    if not is_in_workspace and len(list((folder / "scratch").iterdir())) > 1:
        return True
    layout = request.layout
    if layout is None or copy is None:
        return False
    for path in source.climbs(request.code):
        real = os.path.normpath(layout.start / path)
        in_scratch = os.path.normpath(copy.target / layout.start.relative_to(layout.root) / path)
        after_setwd = layout.root / path.replace("../", "")
        is_outside = path.strip("./") and not Path(real).is_relative_to(layout.root)
        is_written = is_in_workspace and os.path.lexists(in_scratch)
        if is_outside and not is_written and os.path.lexists(real) and not os.path.lexists(after_setwd):
            return True
    return False
