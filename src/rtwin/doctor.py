"""`rtwin doctor`: which R, engine and packages are in use, and the fix for what is missing."""

import argparse
import platform
import sys
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from rtwin import settings
from rtwin.bridge import recordings
from rtwin.errors import RtwinError, RWarning
from rtwin.message import message_of
from rtwin.results import confidential
from rtwin.settings import Settings
from rtwin.settings.rules import PACKAGE

if TYPE_CHECKING:
    from rtwin.bridge.installation.runtime import Runtime

_BY_R_ALONE = "by R's own file functions only, since this kernel has no Landlock"
_SUPPORTED = ((3, 6), (4, 6))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command takes none."""


def act(given: argparse.Namespace) -> int:
    """Print the findings. Returns 0 if calls can run, and 2 if not. Installs the managed R if need be."""
    _say("rtwin", f"{version('rtwin')}, on Python {platform.python_version()}, {sys.platform}")
    problems = []
    try:
        in_force = settings.current()
        _say("project", str(in_force.root))
        nearest = next((file.parent for file, _ in settings.tables(in_force.root)), in_force.root)
        if nearest != in_force.root:
            _say("note", f"the project in {nearest} has settings of its own. To check it, run this there.")
        _say("mode", in_force.mode + (", confidential" if confidential.is_on(in_force) else ""))
        _say("recordings", f"{len(recordings.files(in_force)):,} in {in_force.recordings}")
        problems += _check_recordings(in_force)
        if in_force.mode != "replay":
            _describe_r(in_force)
    except RtwinError as error:
        problems.append(message_of(error))
    given.problem = "\n".join(problems)  # for --json
    for problem in problems:
        print(f"\nPROBLEM  {problem}")
    if not problems:
        print("\nReady. Replay needs no R." if in_force.mode == "replay" else "\nReady.")
    return 2 if problems else 0


def _say(topic: str, finding: str) -> None:
    print(f"{topic:<12}{finding}", flush=True)


def _check_recordings(in_force: Settings) -> list[str]:
    from rtwin.bridge.recordings import document

    files = recordings.files(in_force)
    if in_force.mode == "replay" and not files:
        return ["There is nothing to replay. Record where R can run: pytest --rtwin-mode=record"]
    problems = []
    for file in files:
        try:
            document.read(file)
        except document.UnreadableRecording as error:
            problems.append(
                f"The recording {in_force.relative(file)} {error}. Restore it, or record it again."
            )
    return problems


def _describe_r(in_force: Settings) -> None:
    from rtwin.bridge.answers import Entry
    from rtwin.bridge.installation.supply import Supply
    from rtwin.calls.conversion import ask
    from rtwin.calls.requests import Requests
    from rtwin.sandbox import guard

    supply = Supply(in_force)
    found, library = supply.runtime, supply.library
    code = (Path(recordings.__file__).parents[1] / "R" / "doctor.R").read_text("utf-8")
    entry, request = Entry("code", code), Requests({"mode": "live"}).for_code(code, {})
    with warnings.catch_warnings(action="ignore", category=RWarning):
        facts = ask(request, entry).value("the facts")
    call = entry.call

    _say("R", f"{found.version}, {'managed' if library.managed else 'your own'}, in {found.home}")
    _say("engine", _engine(call.versions.get("rpy2"), found, in_force))
    by_kernel = "by the kernel (Landlock), and by R's own file functions"
    _say("guard", f"a write outside the copy is refused {by_kernel if guard.available() else _BY_R_ALONE}")
    if guard.available() and not guard.stops_truncation():
        _say("note", "before Linux 6.2, compiled code or another program can still empty a file outside it.")
    _say("BLAS", facts["blas"])
    _say("conditions", "; ".join(f"{name}: {value}" for name, value in call.conditions.items()))
    _say("libraries", facts["libraries"])
    if library.managed:
        channel = library.managed.channel
        _say(
            "channel", f"{channel.address} as of {channel.date}; packages are installed when code names them"
        )
    if not in_force.r_lock and (in_force.root / "renv.lock").is_file():
        _say("note", 'renv.lock is not in use. To use it, add r-lock = "renv.lock" under [tool.rtwin].')
    if library.repositories.addresses:
        _say("r-repos", ", ".join(library.repositories.addresses))
    named = [*(entry[1] for entry in map(PACKAGE.fullmatch, in_force.r_packages) if entry), *library.in_house]
    if named:
        _say("packages", ", ".join(f"{name} {library.version(name) or 'skipped'}" for name in named))
    for line in supply.mismatches or (["matched exactly"] if in_force.r_lock else []):
        _say("r-lock", line)
    if not _SUPPORTED[0] <= tuple(map(int, found.version.split(".")[:2])) <= _SUPPORTED[1]:
        _say("note", 'rtwin supports R 3.6 to 4.6. If calls fail, use r = "managed".')
    if not facts["draws"]:
        _say("note", "this R cannot write PNG files, so code that draws will fail.")


def _engine(rpy2: str | None, found: "Runtime", in_force: Settings) -> str:
    from rtwin.bridge.processes import workers

    if rpy2:
        return f"rpy2 {rpy2}, forked for each call"
    if len(found.commands) > 1:
        said = workers.failed_engines.get(found.commands[0], "").splitlines() or ["it crashed"]
        reason = f"rpy2 cannot load this R: {said[-1]}"
    elif sys.platform != "linux":
        reason = "R can be forked only on Linux"
    elif not in_force.fork:
        reason = "fork is false"
    elif in_force.r == "managed":
        reason = "the channel has no rpy2 for this R"
    else:
        reason = "this Python has no rpy2 (rtwin's extra system-r adds it, and calls are then faster)"
    return f"Rscript, started ahead of each call, since {reason}"
