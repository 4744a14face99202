"""Add to R's reply an account of the run: where paths were led, what was read, and what was refused."""

import os
import re
from dataclasses import replace
from pathlib import Path

from rtwin.bridge.installation.runtime import inherited
from rtwin.bridge.reply import Looks
from rtwin.bridge.request import Failure, Outcome, Request
from rtwin.rcode import source, untracked
from rtwin.sandbox import guard, refusals, seen
from rtwin.sandbox.prepared import Copy

_LARGEST_CONFIG = 100_000  # bytes; a larger file is data


def completed(
    outcome: Outcome, request: Request, looks: Looks, copy: Copy | None, folder: Path, *, is_staged: bool
) -> Outcome:
    wrote = ["the real files that it wrote, which a replay does not write"] * ("write" in dict(looks.seen))
    users = [(use, path) for use, path in looks.seen if not _is_of_the_call(path, copy, folder)]
    code = _all_code(request, copy, users)
    outcome = replace(
        outcome,
        failure=_unseen_failure(outcome, request, copy if is_staged else None, folder) or outcome.failure,
        reads=seen.fingerprints(request, copy, users, code),
        environment=_environment(looks, code, copy),
        untracked=(*untracked.described(looks.effects, code), *wrote),
        notes=(*_notes_ahead(request), *outcome.notes),
    )
    return _with_paths(outcome, request, looks, copy) if copy else outcome


def _is_of_the_call(path: Path, copy: Copy | None, folder: Path) -> bool:
    """Packages that look for a project's root climb from the copy through every folder above it."""
    return (copy.target if copy else folder).parent.is_relative_to(path)


def _all_code(request: Request, copy: Copy | None, used: seen.Seen) -> str:
    """The user's code that ran, with each file that it sourced. A data set's code is rtwin's."""
    pieces = [request.document.all_code if request.document else request.code] if not request.title else []
    pieces.append(request.then or "")
    if copy:
        pieces += [copy.code_of(name) for name in copy.watch.files_read() if copy.is_code(name)]
    for path in (path for use, path in used if use == "read" and path.suffix.lower() == ".r"):
        if path.is_file() and not (copy and path.is_relative_to(copy.target)):
            pieces.append(path.read_text("utf-8", "replace"))
    return "\n".join(pieces)


def _environment(looks: Looks, code: str, copy: Copy | None) -> dict[str, str | None]:
    """Those of the user's variables that the script read. One that rtwin or the script had set is neither."""
    if not looks.readers:
        return {}
    words = set(re.findall(r"[\w.]+", "\n".join([code, *(_small_files_read(copy) if copy else ())])))

    def is_scripts(reader: str, name: str) -> bool:
        """As in sapply(names, Sys.getenv), or in a config file, whose code runs in no package or script."""
        is_spelled = "Sys.getenv" in words and (reader == "indirect" or name in words)
        return reader == "script" or is_spelled

    found = {name: looks.variables[name] for reader, name in looks.readers if is_scripts(reader, name)}
    users = inherited()
    if "*" in found:  # It took them all, and then picked some by name.
        found = {name: users[name] for name in re.findall(r"\w+", code) if name in users} | found
    return {name: value for name, value in sorted(found.items()) if name != "*" and value == users.get(name)}


def _small_files_read(copy: Copy) -> list[str]:
    """The text of each that asks for a variable."""
    small = (name for name in copy.watch.files_read() if copy.contents.files[name].st_size < _LARGEST_CONFIG)
    contents = (copy.contents.real(name).read_bytes() for name in small if copy.contents.real(name).is_file())
    return [content.decode(errors="replace") for content in contents if b"Sys.getenv" in content]


def _notes_ahead(request: Request) -> list[str]:
    of_document = request.document.notes if request.document else ()
    return [*(request.layout.notes if request.layout else ()), *of_document]


def _with_paths(outcome: Outcome, request: Request, looks: Looks, copy: Copy) -> Outcome:
    """Each step is a note, and each guess a warning. Values name the paths as the script wrote them."""
    settings, redirections = request.settings, copy.redirections()
    guesses = [one for one in redirections if one.is_guess]
    warnings = [one.describe(settings) for one in guesses]
    notes = [one.describe(settings) for one in redirections if not one.is_guess]
    for place, path, taken in looks.stand_ins:
        within = taken.relative_to(copy.target)
        name = settings.relative(copy.root / within)
        path = path.removeprefix(copy.target.as_posix()).lstrip("/\\")
        if taken.as_posix().endswith(Path(path.replace("\\", "/")).as_posix().lstrip("./")):
            notes.append(f"{place}: {path} was found at {name}.")
        else:
            warnings.append(f"{place}: there is no {path}, so {name} was taken for it.")
    read = set(copy.files_read()) if guesses else set()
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
    if not redirections and not looks.was_led:
        return outcome
    return outcome.with_text({copy.target.as_posix(): copy.root.as_posix()} | copy.router.originals)


def _unseen_failure(outcome: Outcome, request: Request, staged: Copy | None, folder: Path) -> Failure | None:
    """A fault of which R raised no error, or only one that does not name the cause."""
    failure = outcome.failure
    places = failure.places if failure else ()
    if (folder / "read-stdin").exists():
        return Failure("prompt")
    if (folder / "refused").exists():
        return Failure("write", (folder / "refused").read_text("utf-8", "replace"), places)
    said = [*outcome.warnings, outcome.console, failure.message if failure else ""]
    if (path := refusals.refused_path(said)) is not None and guard.available():
        return Failure("write", path, places)
    return Failure("escape") if not failure and _reaches_out(request, staged, folder) else None


def _reaches_out(request: Request, staged: Copy | None, folder: Path) -> bool:
    """Whether R wrote beside the copy, or names a file there: dir("../data") would just come back empty."""
    if not staged and len(list((folder / "scratch").iterdir())) > 1:
        return True
    layout = request.layout
    if layout is None:
        return False
    for path in source.climbs(request.code):
        real = os.path.normpath(layout.start / path)
        after_setwd = layout.root / path.replace("../", "")
        is_outside = path.strip("./") and not Path(real).is_relative_to(layout.root)
        is_written = staged and os.path.lexists(
            os.path.normpath(staged.target / layout.start.relative_to(layout.root) / path)
        )
        if is_outside and not is_written and os.path.lexists(real) and not os.path.lexists(after_setwd):
            return True
    return False
