"""R's failures and warnings in words. R's own text may quote data, so `confidential` withholds it."""

import json
import os
import re
from pathlib import Path

from rtwin.bridge.installation import supply
from rtwin.bridge.request import Failure, Outcome, Request
from rtwin.errors import RError, RPackageMissing
from rtwin.rcode import source
from rtwin.results import confidential
from rtwin.sandbox import refusals
from rtwin.settings import Settings

WITHHELD = "(R's text is withheld: confidential)"
UNSEEDED = (
    "R drew random numbers with no seed set, so its answer may differ from run to run. Call set.seed()."
)
_NO_PACKAGE = re.compile(r"there is no package called .([A-Za-z0-9.]+).")
_NO_FILE = re.compile(r"No such file|does not exist|cannot open|cannot change working|[Uu]nable to open")
_CLIMBS = re.compile(r"""(?<![\w./])\.\./[^\s'"]*""")
_MOST_LEVELS_UP = 3
_WIDER_CWD = (
    "R runs in a scratch copy of one folder, and `../` leads out of it. "
    "Give a wider cwd, one that holds both the script and what it reaches for."
)


def shown_warnings(outcome: Outcome, settings: Settings) -> tuple[str, ...]:
    if not confidential.is_on(settings):
        return outcome.warnings
    return tuple(re.sub(r"(?s): .*", f": {WITHHELD}", warning) for warning in outcome.warnings)


def shown_reason(reason: str, settings: Settings) -> str:
    """Why a value cannot cross."""
    return re.sub(r"(?s)\nR said: .*", f" {WITHHELD}", reason) if confidential.is_on(settings) else reason


def missing_package(outcome: Outcome) -> str | None:
    """The package whose absence made the call fail. require() only warns, and the error comes later."""
    if outcome.failure is None:
        return None
    named = _NO_PACKAGE.search("\n".join([outcome.failure.message, *outcome.warnings]))
    return outcome.failure.package or (named[1] if named else None)


def _leaves_the_copy(said: str, request: Request) -> bool:
    """Whether R missed a file by a path that leads out of the copy."""
    layout = request.layout
    if not layout or not _NO_FILE.search(said):
        return False
    # After setwd(".."), R names only the path that it then missed.
    climbs = _CLIMBS.findall(said) + [path for path in source.climbs(request.code) if not path.strip("./")]
    return any(not Path(os.path.normpath(layout.start / path)).is_relative_to(layout.root) for path in climbs)


def _where_it_is(said: str, request: Request) -> str | None:
    """Advice for a file that R did not find."""
    if not request.layout or not _NO_FILE.search(said):
        return None
    for path in re.findall(r"""['"‘`]([^'"‘’`\n]+)['"’`]""", said):  # noqa: RUF001  (R's own quotes)
        if re.match(r"[A-Za-z]:[/\\]|[~/]", path):
            return refusals.FROM_ANOTHER_MACHINE
        for above in request.layout.root.parents[:_MOST_LEVELS_UP]:
            if os.path.lexists(above / path) and not os.path.lexists(request.layout.start / path):
                name = json.dumps(request.settings.relative(above))
                return f"That path leads to a file from {name}. Give that as cwd, or put a .here file there."
    return None


def as_error(failure: Failure, outcome: Outcome, request: Request) -> RError:
    kind = RPackageMissing if missing_package(outcome) else RError
    message = confidential.data(failure.message, WITHHELD, request.settings)
    return kind(_explain(failure, outcome, request), message, failure.classes)


def _explain(failure: Failure, outcome: Outcome, request: Request) -> str:
    settings = request.settings
    lines = [_headline(failure, request)]
    if len(failure.places) > 1:
        lines.append(f"  reached from {', '.join(failure.places[-2::-1][:6])}")
    lines += [f"  warning at {warning}" for warning in shown_warnings(outcome, settings)[-3:]]
    lines += filter(None, [_advice(failure, outcome, request)])
    if failure.kind in ("crash", "quit") and outcome.console and not confidential.is_on(settings):
        lines += ["R last printed:", *(f"  {line[:200]}" for line in outcome.console.splitlines()[-12:])]
    return "\n".join(lines)


def _advice(failure: Failure, outcome: Outcome, request: Request) -> str | None:
    said = " ".join([failure.message, *outcome.warnings])
    if package := missing_package(outcome):
        return supply.advice(package, request.settings, request.code, request.folders)
    if failure.kind == "write":
        path = confidential.data(failure.message, "", request.settings)  # It may be named after a row.
        return refusals.how_to_allow(Path(path) if path else None, request.settings)
    if failure.kind == "escape" or (failure.kind == "error" and _leaves_the_copy(said, request)):
        return _WIDER_CWD
    if request.cwd is None and "No such file" in said:
        return "r() runs in an empty folder. To give it files, use r.options(cwd=FOLDER)."
    return _where_it_is(said, request) if failure.kind == "error" else None


def _headline(failure: Failure, request: Request) -> str:
    where = f"at {failure.places[-1]}" if failure.places else f"in {request.name}"
    said = confidential.data(failure.message.strip(), WITHHELD, request.settings)
    match failure.kind:
        case "syntax":
            return f"R cannot parse {request.name if request.then is None else 'the code'}: {failure.message}"
        case "quit" if request.command and request.command.kind == "shell":
            return f"{request.name} stopped with exit status {failure.message}."
        case "quit":
            return f"R called quit(status = {failure.message}) {where}, and so did not finish."
        case "prompt":
            asked = f" ({said})" if failure.message else ""
            return f"R asked for input {where}{asked}, and nobody can answer. Pass the value as an input."
        case "recursion":
            return f"R ran out of stack {where}, as in endless recursion: {failure.message}"
        case "crash":
            return f"R crashed or quit {where} ({failure.message})."
        case "write":
            path = confidential.data(failure.message, "", request.settings)
            return f"R was refused a write to {path or 'a real file'} {where}."
        case "ambiguous":
            path, *fits = (
                confidential.data(one, "<file>", request.settings) for one in failure.message.split("\n")
            )
            return (
                f"There is no {path} {where}, and {len(fits)} in the project fit it: {', '.join(fits)}. "
                "Rename one, or say which with the setting paths."
            )
        case "escape":
            return f"R reached outside its folder {where}."
    if request.kind == "dataset":
        return f"Cannot load the data set: {failure.message}"
    return f"R stopped {where}{f', in {failure.call}()' if failure.call else ''}: {said}"
