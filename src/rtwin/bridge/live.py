"""Run a request in R: lay out the call's folder, hand it to a worker, and read what came back."""

import signal
import struct
import tempfile
from dataclasses import replace
from pathlib import Path

from rtwin.bridge import job, outcomes, reply
from rtwin.bridge.installation.supply import Supply
from rtwin.bridge.processes import workers
from rtwin.bridge.request import Failure, Outcome, Request, Staging
from rtwin.errors import RTimeout
from rtwin.message import Message, Words
from rtwin.sandbox import processes
from rtwin.sandbox.copies import Copy
from rtwin.sandbox.large_files import LargeFiles


def run(request: Request, staging: Staging | None = None) -> Outcome:
    try:
        supply = Supply(request.settings, _all_code(request), request.folders)
        with workers.borrowed(supply.runtime) as worker, worker.call_folder() as folder:
            return _run_in(folder, worker, supply, request, staging)
    except OSError as error:
        if error.errno in processes.NO_ROOM:
            raise processes.disk_full(Path(tempfile.gettempdir())) from None
        raise


def _all_code(request: Request) -> str:
    """The code that names the request's packages, in the order in which it runs."""
    profiles = [file for file in request.startup_files if file.name == ".Rprofile" and file.is_file()]
    pieces = [file.read_text("utf-8", "replace") for file in profiles[:1]]
    if request.document:
        pieces.append("knitr::knit")
    return "\n".join([*pieces, request.code, request.then or ""])


def _lay_out(
    folder: Path, request: Request, staging: Staging | None, large_files: LargeFiles
) -> tuple[Copy | None, Path]:
    """Write all that R needs. Returns the copy, if there is one, and the folder that R runs in."""
    copy, top = staging.workspace.copies[0] if staging else None, folder / "scratch" / "work"
    if request.layout and not copy:
        root = request.layout.root
        copy = Copy(
            root, top.with_name(root.name or top.name), request.settings, folder, large_files=large_files
        )
    if copy:
        top = copy.target
    else:
        top.mkdir(parents=True)
    job.write(request, staging, folder, copy, top)
    if copy:
        copy.prepare_to_run()
    large_files.note_state()
    return copy, top


def _run_in(
    folder: Path, worker: workers.Worker, supply: Supply, request: Request, staging: Staging | None
) -> Outcome:
    settings, large_files = request.settings, LargeFiles(worker.folder / "large_files")
    copy, top = _lay_out(folder, request, staging, large_files)
    writable = [*job.writable(request), staging.workspace.tree.folder if staging else top]
    try:
        status = worker.run(folder, supply, settings.timeout, writable)
    except TimeoutError:
        template = (
            "R was still running {} after {} s, and was stopped. "
            "Allow more with r.options(timeout=SECONDS), or the setting timeout."
        )
        raise RTimeout(
            Message(template, reply.place_of(request.name), Words(f"{settings.timeout:g}"))
        ) from None
    if folder.exists():
        processes.require_room(folder)
    console = workers.tail(folder / "console", 1_000_000)
    if not (folder / "done").exists():
        crash = Outcome(failure=Failure("crash", _ending(status)), console=console or worker.log())
        is_cut_short = (folder / "reply").exists() and "error writing to connection" in crash.console
        worker.stop()
        if is_cut_short:  # by a quota, which the free space does not show
            raise processes.disk_full(worker.folder.parent)
        return crash
    try:
        outcome, observed = reply.read(folder, top, worker.versions)
    except (EOFError, struct.error):
        raise processes.disk_full(worker.folder.parent) from None
    outcome = replace(outcome, console=console, warnings=(*supply.notes, *outcome.warnings))
    outcome = outcomes.completed(outcome, request, observed, copy, folder)
    large_files.put_back()
    return outcome


def _ending(status: int | None) -> str:
    if status is None:
        return "its worker was killed"
    return f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
