"""R's side of a run: its commands in order, in one scratch copy, or else their recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from rtwin.bridge import answers, live, messages
from rtwin.bridge.recordings.sides import SideOutcome, SideRecording
from rtwin.bridge.request import Outcome, Request, Staging
from rtwin.calls.requests import Requests
from rtwin.errors import RtwinError
from rtwin.files.formats import READERS, suffix
from rtwin.message import Message, Name, message_of
from rtwin.results import journal
from rtwin.sandbox import fingerprints, interpreter
from rtwin.sandbox.commands import Recorder
from rtwin.sandbox.workspace import RealFolders, Tree, Workspace
from rtwin.scripts.plan import CommandRun, Plan, Ran, require_scripts, untraceable
from rtwin.settings import Settings


class RCommands:
    """`folder` is this side's own scratch folder, which does not exist yet."""

    def __init__(self, plan: Plan, recorders: Sequence[Recorder], folder: Path, settings: Settings) -> None:
        require_scripts(plan.r, "R")
        if plan.replaced and settings.mode == "replay":
            raise RtwinError(Message('To change input files, R must run. Use the mode "auto" or "live".'))
        self._plan, self._folder = plan, folder
        self._settings = replace(settings, mode="live") if plan.replaced else settings
        self._recorders = tuple(recorder for recorder in recorders if recorder.r_files)
        requests = Requests(cwd=plan.cwd, workdir=None if plan.is_two_scripts else ".", base=self._settings)
        self._requests = list(map(requests.for_command, plan.r))
        assert self._requests[0].layout
        self.root = self._requests[0].layout.root
        self._tree = Tree(folder / "tree", (self.root,), self._settings)
        self._recording = SideRecording(self._requests, self._recorders, self._tree)

    def run(self, real_folders: RealFolders) -> Ran:
        mode = self._settings.mode
        if mode == "replay":
            return self._ran(self._recording.replay(), None, is_replayed=True)
        if mode == "auto" and (side := self._recording.reusable()):
            return self._ran(side, None, is_replayed=True)
        if mode != "live":
            self._recording.make_folder()
        side, error = self._run_live(real_folders)
        if mode != "live" and not error and all(map(answers.can_be_recorded, side.outcomes)):
            self._recording.save(side)
        return self._ran(side, error, is_replayed=False)

    def _run_live(self, real_folders: RealFolders) -> tuple[SideOutcome, RtwinError | None]:
        """The error is one that is not R's own, such as a timeout."""
        code = "\n".join(request.code for request in self._requests)
        workspace = Workspace(self._folder, [self.root], self._settings, "r", code, self._plan.replaced)
        programs = (interpreter.chosen(self._plan.interpreter).parent,)
        outcomes: list[Outcome] = []
        error = None
        workspace.start()
        for position, (command, request) in enumerate(zip(self._plan.r, self._requests, strict=True)):
            recorders = self._recorders if command.is_traceable else ()
            try:
                outcomes.append(
                    live.run(request, Staging(workspace, self._tree.record(position), recorders, programs))
                )
            except RtwinError as raised:
                error = raised
                outcomes.append(Outcome())
            answers.echo(request, outcomes[-1])
            if error or outcomes[-1].failure:
                break
        if read := real_folders.read_since():
            template = (
                "{} read {}, which {} had just written. "
                "Give each side a folder of its own, or a relative path."
            )
            raise RtwinError(
                Message(template, Name(request.name), Name(read), Name(self._plan.python[-1].name))
            )
        names = chain.from_iterable(map(answers.files_read, self._requests, outcomes))
        used = workspace.finish(request.name, map(self._settings.locate, names), real_folders)
        read_files = tuple(path for path in used.read if path not in {one.script for one in self._plan.r})
        return SideOutcome(tuple(outcomes), used.written, read_files), error or used.error

    def _ran(self, side: SideOutcome, error: RtwinError | None, *, is_replayed: bool) -> Ran:
        commands, calls = [], []
        notes: list[str] = []
        for position, (request, outcome) in enumerate(zip(self._requests, side.outcomes, strict=False)):
            command = self._plan.r[position]
            commands.append(
                CommandRun(command, self._tree.record(position) if command.is_traceable else None, request)
            )
            calls.append(answers.completed(self._call(request, is_replayed), request, outcome))
            notes += _left_by_an_earlier_run(outcome, request, side)
            if outcome.failure:
                error = messages.as_error(outcome.failure, outcome, request)
        if error:
            calls[-1] = replace(calls[-1], error=message_of(error))
        notes = [*dict.fromkeys(notes), *untraceable(commands)]
        return Ran(
            tuple(commands), self._tree, side.written, list(side.read), error, tuple(notes), tuple(calls)
        )

    def _call(self, request: Request, is_replayed: bool) -> journal.RCall:
        file = self._recording.file
        recording = self._settings.relative(file) if file.is_file() and not self._plan.replaced else None
        name = request.name if request.script else None
        return journal.RCall(request.kind, request.source, name, replayed=is_replayed, recording=recording)


def _left_by_an_earlier_run(outcome: Outcome, request: Request, side: SideOutcome) -> Iterator[Message]:
    """A note for each table that R only looked for, as in `if (!file.exists(out)) write.csv(d, out)`."""
    assert request.layout
    used = {*side.read, *(request.layout.root / name for name in side.written)}
    for path, mark in (fingerprints.located(request.base, name) for name in outcome.reads):
        if mark == fingerprints.SOUGHT and suffix(path) in READERS and path.is_file() and path not in used:
            yield Message(
                "R found {}, and neither read nor wrote it. "
                "If an earlier run left it, remove it to have it compared.",
                Name(request.settings.relative(path)),
            )
