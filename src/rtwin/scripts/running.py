"""Run R's commands and the port's, each side in a scratch copy, and return what they read and wrote.

A command that fails raises nothing here: its side has an `error`. The files last as long as the `with` block.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rtwin import progress
from rtwin.bridge import answers
from rtwin.errors import RtwinError
from rtwin.files.formats import stem
from rtwin.message import Count, Message, Name, Words
from rtwin.results import journal
from rtwin.sandbox import processes
from rtwin.sandbox.commands import Recorder as Recorder
from rtwin.sandbox.workspace import RealFolders, Written
from rtwin.scripts.plan import Plan as Plan
from rtwin.scripts.plan import Ran as Ran
from rtwin.scripts.python_commands import PythonCommands
from rtwin.scripts.r_commands import RCommands

_MOST_LISTED = 12  # input files in a note


@dataclass(frozen=True)
class Both:
    r: Ran
    python: Ran

    @property
    def sides(self) -> tuple[Ran, Ran]:
        return self.r, self.python

    @property
    def notes(self) -> tuple[str, ...]:
        """Which Python ran, where paths were redirected, and what each side read."""
        return (*self.python.notes, _inputs_of("R", self.r), _inputs_of("Python", self.python), *self.r.notes)

    def raise_errors(self) -> None:
        for side in self.sides:
            if side.error:
                raise side.error


@contextmanager
def both_sides(plan: Plan, recorders: Sequence[Recorder] = ()) -> Iterator[Both]:
    in_force = plan.settings_in_force()
    with processes.scratch_folder() as scratch:
        r = RCommands(plan, recorders, scratch / "r", in_force)
        python = PythonCommands(plan, recorders, scratch / "python", in_force, r.root)
        real_folders = RealFolders(scratch, in_force)
        with ThreadPoolExecutor(1) as thread, python.sandbox, progress.task(_title("R", plan)) as task:
            running = thread.submit(python.run, real_folders)
            # Sides that may meet in a real folder take turns. The port goes first, before R's files exist.
            if real_folders.folders:
                running.result()
            in_r = r.run(real_folders)
            task.title = _title("the port", plan)
            in_python = running.result()
        if any(path.is_relative_to(scratch / "python") for path in in_r.inputs):
            raise RtwinError(Message("R read the port's scratch copy. Each side must find its own answer."))
        _leave_out_caches(in_r.written, in_python.written)
        yield Both(in_r, in_python)


@contextmanager
def r_side(plan: Plan, recorders: Sequence[Recorder] = ()) -> Iterator[Ran]:
    in_force = plan.settings_in_force()
    with processes.scratch_folder() as scratch:
        with progress.task(_title("R", plan)):
            ran = RCommands(plan, recorders, scratch / "r", in_force).run(RealFolders(scratch, in_force))
        yield ran


@contextmanager
def python_side(plan: Plan, recorders: Sequence[Recorder] = ()) -> Iterator[Ran]:
    in_force = plan.settings_in_force()
    with processes.scratch_folder() as scratch:
        r_root = RCommands(plan, (), scratch / "r", replace(in_force, mode="live")).root
        python = PythonCommands(plan, recorders, scratch / "python", in_force, r_root)
        with python.sandbox, progress.task(_title("the port", plan)):
            ran = python.run(RealFolders(scratch, in_force))
        yield ran


def announce(in_r: Ran) -> None:
    """Add R's calls to the journal, and issue their warnings."""
    for call in in_r.calls:
        journal.add(call)
    for call, one in zip(in_r.calls, in_r.commands, strict=True):
        if not call.error:
            answers.warn_of(call, one.command.name)


def _title(side: str, plan: Plan) -> str:
    return f"running {side} for {plan.name}" if plan.name else f"running {side}"


def _leave_out_caches(*sides: Written) -> None:
    """A file under .cache is a library's, unless the other side wrote one of the same stem."""
    stems = [set(map(stem, written)) for written in sides]
    for written, others in zip(sides, reversed(stems), strict=True):
        for name in [name for name in written if ".cache" in name.parts and stem(name) not in others]:
            del written[name]


def _inputs_of(language: str, side: Ran) -> Message:
    names: list[str] = [Name(side.tree.settings.shown(path)) for path in side.inputs[:_MOST_LISTED]]
    if len(side.inputs) > _MOST_LISTED:
        names.append(Message("and {} more", Count(len(side.inputs) - _MOST_LISTED)))
    return Message("{} read {}.", Words(language), Message(", ").join(names or [Message("no file")]))
