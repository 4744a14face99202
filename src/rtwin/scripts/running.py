"""Run an R script and its port, each in a scratch copy, and see what they read and write."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rtwin import settings
from rtwin.calls import api
from rtwin.diagnose.trace.log import MOST_RUNS
from rtwin.errors import RtwinError
from rtwin.files.formats import READERS, stem, suffix
from rtwin.results import confidential, journal
from rtwin.sandbox import interpreter, literals, reads, supervisor
from rtwin.sandbox.port import Port
from rtwin.sandbox.workspace import Workspace, stamps
from rtwin.scripts.outputs import Written

_MOST_LISTED = 12
_RECORDER = [Path(__file__).parents[1] / "diagnose" / "trace" / name for name in ("tables.R", "record.R")]


@dataclass(frozen=True)
class Scripts:
    """What to run. Paths are absolute."""

    r: Path
    port: Path
    cwd: Path | None = None  # the folder to copy and run in
    python: str | os.PathLike[str] | None = None
    until: str | None = None  # the last chunk of a document to run
    skip: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ran:
    """What became of one script."""

    workspace: Workspace
    inputs: list[Path]
    error: RtwinError | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Both:
    sides: tuple[Ran, Ran]  # R first
    notes: tuple[str, ...]  # which Python ran, where paths were led, and what each side read


@contextmanager
def both_run(scripts: Scripts, *, recorded: bool = False) -> Iterator[Both]:
    """What the two scripts did. Their files last as long as the block.

    With `recorded`, each leaves a log of its statements, and one that fails does not raise.
    """
    _require_scripts(scripts)
    python = interpreter.chosen(scripts.python)
    request = api.script_request(scripts.r, scripts.cwd, scripts.until, scripts.skip)
    assert request.layout
    with ExitStack() as cleanup:
        scratch = Path(tempfile.mkdtemp(prefix="rtwin-run-")).resolve()
        cleanup.callback(supervisor.remove, scratch)
        port = Port(scripts.port, python, scripts.cwd, request.layout.root, scratch / "python")
        real = _RealFolders(scratch)
        port.start(cleanup, recorded=recorded)
        workspace = Workspace(scratch / "r", [request.layout.root], request.code, "r")

        def await_port() -> Ran:
            error = _failure_of(port.wait, port.workspace, scripts.port, raises=not recorded)
            port.workspace.take(real.newly_written())
            real.forget_reads()
            return Ran(port.workspace, port.inputs(), error)

        # Scripts that may meet in a real folder take turns. The port goes first, so it never sees R's files.
        in_python = await_port() if real.folders else None
        in_r = _run_r(scripts, workspace, request.base, recorded)
        real.require_unread(scripts)
        workspace.take(real.newly_written())
        in_python = in_python or await_port()
        if any(path.is_relative_to(port.workspace.folder) for path in in_r.inputs):
            raise RtwinError(
                f"{scripts.r.name} read the port's scratch copy. Each side must find its own answer."
            )
        _leave_out_caches(in_r.workspace.written, in_python.workspace.written)
        ran = f"The port ran {confidential.data(port.described(), port.described().partition(' at ')[0])}."
        inputs = _listed("R", in_r.inputs), _listed("Python", in_python.inputs)
        yield Both((in_r, in_python), (ran, *port.redirections(), *inputs, *in_r.notes))


def _leave_out_caches(*sides: Written) -> None:
    """A file under .cache is a library's, unless the other script wrote one of the same stem."""
    stems = [set(map(stem, written)) for written in sides]
    for written, others in zip(sides, reversed(stems), strict=True):
        for name in [name for name in written if ".cache" in name.parts and stem(name) not in others]:
            del written[name]


def _require_scripts(scripts: Scripts) -> None:
    wrong_suffixes = {"R": (".py", ".ipynb"), "Python": (".r", ".rmd", ".qmd")}
    for script, (language, wrong) in zip((scripts.r, scripts.port), wrong_suffixes.items(), strict=True):
        if not script.is_file():
            raise RtwinError(f"There is no {language} script {script}.")
        if script.suffix.lower() in wrong:
            raise RtwinError(f"{script.name} is no {language} script. R's comes first, then Python's.")
    if settings.current().mode == "replay":
        raise RtwinError("The files that a script writes are not recorded, so a run cannot be replayed.")


def _run_r(scripts: Scripts, workspace: Workspace, base: Path, recorded: bool) -> Ran:
    depended_on: dict[str, str] = {}

    def run() -> None:
        outcome = api.run_in_copy(
            scripts.r,
            workspace.copies[0],
            scripts.cwd,
            scratch=workspace.tree,
            before=_recorder(workspace.record) if recorded else None,
            until=scripts.until,
            skip=scripts.skip,
        )
        depended_on.update(outcome.reads)

    workspace.start()
    with journal.listening() as entries:
        error = _failure_of(run, workspace, scripts.r, raises=not recorded)
    locate = settings.current().locate
    listed = [locate(name) for call in entries if isinstance(call, journal.RCall) for name in call.inputs]
    is_own = workspace.folder, workspace.copies[0].root, _RECORDER[0].parent
    outside = [path for path in listed if not any(map(path.is_relative_to, is_own))]
    inputs = sorted({*workspace.inputs(), *outside} - {scripts.r})
    return Ran(workspace, inputs, error, tuple(_left_standing(depended_on, base)))


def _left_standing(depended_on: Iterable[str], base: Path) -> Iterator[str]:
    """A note for each table that R only looked for, as in `if (!file.exists(out)) write.csv(d, out)`."""
    for path, mark in (reads.located(base, name) for name in depended_on):
        if mark == reads.SOUGHT and suffix(path) in READERS and path.is_file():
            yield (
                f"R found {settings.current().relative(path)}, and neither read nor wrote it. "
                "If an earlier run left it, remove it to have it compared."
            )


def _recorder(folder: Path) -> str:
    """R code that starts the recorder, out of the script's sight."""
    given = f"list(folder = {literals.quoted(folder.as_posix())}, most_runs = {MOST_RUNS}L)"
    # Without their source, the recorder's own lines stay out of R's messages.
    files = ", ".join(literals.quoted(file.as_posix()) for file in _RECORDER)
    home = f"list2env({given}, parent = baseenv())"
    return f"invisible(lapply(c({files}), sys.source, {home}, keep.source = FALSE))"


def _failure_of(
    run: Callable[[], None], workspace: Workspace, script: Path, *, raises: bool
) -> RtwinError | None:
    error = None
    for step in run, lambda: workspace.finish(script.name):
        try:
            step()
        except RtwinError as raised:
            if raises:
                raise
            error = error or raised
    return error


def _listed(language: str, inputs: list[Path]) -> str:
    in_force = settings.current()
    names = [
        in_force.relative(path) if path.is_relative_to(in_force.root) else path.as_posix() for path in inputs
    ]
    more = f", and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return f"{language} read {', '.join(names[:_MOST_LISTED]) or 'no file'}{more}."


class _RealFolders:
    """The folders of the setting `writable`. What a script writes there is an output like any other."""

    def __init__(self, scratch: Path) -> None:
        in_force = settings.current()
        self.folders, self._scratch = list(map(in_force.locate, in_force.writable)), scratch
        self._stamps = stamps(self.folders, scratch)
        self._written: list[Path] = []

    def newly_written(self) -> list[Path]:
        before, self._stamps = self._stamps, stamps(self.folders, self._scratch)
        self._written = [path for path, stamp in self._stamps.items() if before.get(path) != stamp]
        return self._written

    def forget_reads(self) -> None:
        for path in self._written:
            os.utime(path, ns=(0, path.stat().st_mtime_ns))

    def require_unread(self, scripts: Scripts) -> None:
        """Refuse if R read one of the port's files before, or without, writing its own there."""
        for path in filter(Path.exists, self._written):
            status = path.stat()
            is_the_ports = status.st_mtime_ns == self._stamps[path][0]
            is_same_file = status.st_ino == self._stamps[path][1]
            was_read = is_the_ports or (is_same_file and status.st_atime_ns < status.st_mtime_ns)
            if status.st_atime_ns and was_read:
                raise RtwinError(
                    f"{scripts.r.name} read {path}, which {scripts.port.name} had just written. "
                    "Give each script a folder of its own, or a relative path."
                )
