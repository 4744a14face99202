"""R's failures and warnings in words. R's own text may quote data, so `confidential` withholds it."""

import json
import os
import re
from pathlib import Path

from rtwin.bridge.installation import supply
from rtwin.bridge.reply import place_of
from rtwin.bridge.request import Failure, Outcome, Request
from rtwin.errors import RError, RPackageMissing
from rtwin.message import Count, Message, Name, Words
from rtwin.rcode import source
from rtwin.results import confidential
from rtwin.sandbox import refusals
from rtwin.settings import Settings

WITHHELD = Message("(R's text is withheld: confidential)")
UNSEEDED = Message(
    "R drew random numbers with no seed set, so its answer may differ from run to run. Call set.seed()."
)
_NO_PACKAGE = re.compile(r"there is no package called .([A-Za-z0-9.]+).")
_NO_FILE = re.compile(r"No such file|does not exist|cannot open|cannot change working|[Uu]nable to open")
_CLIMBS = re.compile(r"""(?<![\w./])\.\./[^\s'"]*""")
_MOST_LEVELS_UP = 3  # in which to look for a file that R missed
_MOST_CALLERS, _LAST_WARNINGS, _LAST_LINES, _LONGEST_LINE = 6, 3, 12, 200  # so that an error fits on a screen
_WIDER_CWD = Message(
    "R runs in a scratch copy of one folder, and `../` is outside it. "
    "Give a wider cwd, one that holds both the script and the files that it uses."
)


def shown_warnings(outcome: Outcome, settings: Settings) -> tuple[str, ...]:
    return tuple(_shown_warning(warning, settings) for warning in outcome.warnings)


def _shown_warning(warning: str, settings: Settings) -> str:
    """rtwin's own warnings are typed. R gives each of its own as "FILE:LINE: TEXT"."""
    if isinstance(warning, Message):
        return confidential.sentence(warning) if confidential.is_on(settings) else warning
    place, colon, text = warning.partition(": ")
    if not colon:
        return confidential.data(warning, WITHHELD, settings)
    return Message("{}: {}", place_of(place), confidential.data(text, WITHHELD, settings))


def missing_package(outcome: Outcome) -> str | None:
    """The package whose absence made the call fail. require() only warns, and the error comes later."""
    if outcome.failure is None:
        return None
    named = _NO_PACKAGE.search("\n".join([outcome.failure.message, *outcome.warnings]))
    return outcome.failure.package or (named[1] if named else None)


def as_error(failure: Failure, outcome: Outcome, request: Request) -> RError:
    settings = request.settings
    lines = [_headline(failure, request)]
    if callers := failure.places[-2::-1][:_MOST_CALLERS]:
        lines.append(Message("  reached from {}", Message(", ").join(map(place_of, callers))))
    lines += [Message("  warning at {}", one) for one in shown_warnings(outcome, settings)[-_LAST_WARNINGS:]]
    if advice := _advice(failure, outcome, request):
        lines.append(advice)
    if failure.kind in ("crash", "quit") and outcome.console and not confidential.is_on(settings):
        last = (f"  {line[:_LONGEST_LINE]}" for line in outcome.console.splitlines()[-_LAST_LINES:])
        lines.append(Message("R last printed:\n{}", "\n".join(last)))
    kind = RPackageMissing if missing_package(outcome) else RError
    return kind(
        Message("\n").join(lines), confidential.data(failure.message, WITHHELD, settings), failure.classes
    )


def _headline(failure: Failure, request: Request) -> str:
    settings, name = request.settings, place_of(request.name)
    where = Message("at {}", place_of(failure.places[-1])) if failure.places else Message("in {}", name)
    said = confidential.data(failure.message.strip(), WITHHELD, settings)
    match failure.kind:
        case "syntax":
            return Message(
                "R cannot parse {}: {}", name if request.then is None else Message("the code"), said
            )
        case "quit" if request.command and request.command.kind == "shell":
            return Message("{} stopped with exit status {}.", name, Words(failure.message))
        case "quit":
            return Message(
                "R called quit(status = {}) {}, and so did not finish.", Words(failure.message), where
            )
        case "prompt":
            asked = Message(" ({})", said) if failure.message else ""
            return Message(
                "R asked for input {}{}, and nobody can answer. Pass the value as an input.", where, asked
            )
        case "recursion":
            return Message(
                "R ran out of stack {}, as in endless recursion: {}", where, Words(failure.message)
            )
        case "crash":
            return Message("R crashed or quit {} ({}).", where, Words(failure.message))
        case "write":
            path = confidential.data(failure.message, "", settings)
            return Message("R was refused a write to {} {}.", path or Message("a real file"), where)
        case "ambiguous":
            path, *fits = (
                confidential.data(one, Message("<file>"), settings) for one in failure.message.split("\n")
            )
            template = (
                "There is no {} {}, and {} in the project fit it: {}. "
                "Rename one, or say which with the setting paths."
            )
            return Message(template, path, where, Count(len(fits)), Message(", ").join(fits))
        case "escape":
            return Message("R reached outside its folder {}.", where)
    if request.kind == "dataset":
        return Message(
            "Cannot load the data set: {}", Words(failure.message)
        )  # rtwin's own text, in dataset.R
    if failure.call:
        where += Message(", in {}()", Name(failure.call))
    return Message("R stopped {}: {}", where, said)


def _advice(failure: Failure, outcome: Outcome, request: Request) -> str | None:
    said = " ".join([failure.message, *outcome.warnings])
    if package := missing_package(outcome):
        return supply.advice(package, request.settings, request.code, request.folders)
    if failure.kind == "write":
        path = confidential.data(failure.message, "", request.settings)  # It may be named after a row.
        return refusals.how_to_allow(Path(path) if path else None, request.settings)
    if failure.kind == "escape" or (failure.kind == "error" and _missed_outside_the_copy(said, request)):
        return _WIDER_CWD
    if request.layout is None and "No such file" in said:
        return Message("r() runs in an empty folder. To give it files, use r.options(cwd=FOLDER).")
    return _where_the_file_is(said, request) if failure.kind == "error" else None


def _missed_outside_the_copy(said: str, request: Request) -> bool:
    layout = request.layout
    if not layout or not _NO_FILE.search(said):
        return False
    # After setwd(".."), R names only the path that it then missed.
    climbs = _CLIMBS.findall(said) + [path for path in source.climbs(request.code) if not path.strip("./")]
    return any(not Path(os.path.normpath(layout.start / path)).is_relative_to(layout.root) for path in climbs)


def _where_the_file_is(said: str, request: Request) -> Message | None:
    """Advice for a file that R did not find."""
    if not request.layout or not _NO_FILE.search(said):
        return None
    for path in re.findall(r"""['"‘`]([^'"‘’`\n]+)['"’`]""", said):  # noqa: RUF001  (R's own quotes)
        if re.match(r"[A-Za-z]:[/\\]|[~/]", path):
            return refusals.FROM_ANOTHER_MACHINE
        for above in request.layout.root.parents[:_MOST_LEVELS_UP]:
            if os.path.lexists(above / path) and not os.path.lexists(request.layout.start / path):
                name = Name(json.dumps(request.settings.relative(above)))
                return Message("That path works from {}. Give that as cwd, or put a .here file there.", name)
    return None
