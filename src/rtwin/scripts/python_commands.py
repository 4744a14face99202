"""The port's side of a run: its commands in order, in one scratch copy."""

import re
from collections.abc import Sequence
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.rcode import notebooks
from rtwin.sandbox import interpreter, layout
from rtwin.sandbox.commands import Command, Recorder
from rtwin.sandbox.port import PortProcess, Sandbox
from rtwin.sandbox.workspace import RealFolders, Workspace, climbs
from rtwin.scripts.plan import CommandRun, Plan, Ran, require_scripts, untraceable
from rtwin.settings import Settings


class PythonCommands:
    """`folder` is this side's own scratch folder, which does not exist yet. R's side copies `r_root`."""

    def __init__(
        self, plan: Plan, recorders: Sequence[Recorder], folder: Path, settings: Settings, r_root: Path
    ) -> None:
        require_scripts(plan.python, "Python")
        python = interpreter.chosen(plan.interpreter)
        self._plan, self._recorders, self._settings = plan, recorders, settings
        self._code = {one.script: notebooks.code_of(one.script) for one in plan.python if one.script}
        roots, start = self._folders(r_root)
        code = "\n".join(self._code.values())
        self._workspace = Workspace(folder, roots, settings, "python", code, plan.replaced)
        for script in self._code:
            self._prepare(script)
        self._redirections()  # A path that fits two files is refused before anything runs.
        self.sandbox = Sandbox(self._workspace, python, start)

    def _folders(self, r_root: Path) -> tuple[list[Path], Path]:
        """The folders to copy, the script's first, and the one to start in."""
        cwd = self._plan.cwd
        if cwd is None:
            [(script, code)] = self._code.items()
            found = layout.of(script, code, self._settings, "python")
            is_below_r = climbs(code) and found.root.is_relative_to(r_root)
            return [r_root if is_below_r else found.root], found.start
        # The script that runs is a copy too: many write beside their own __file__.
        folders = [*(script.parent for script in self._code), cwd]
        roots = [one for one in dict.fromkeys(folders) if not set(one.parents) & set(folders)]
        for script, code in self._code.items() if self._plan.is_two_scripts else ():
            # From the top of the copy `../` is outside it, so such a script was written for its own folder.
            if script.is_relative_to(cwd) and re.search(r"""["']\.\.["'/]""", code):
                return roots, script.parent
        return roots, cwd

    def _prepare(self, script: Path) -> None:
        copied = self._workspace.inside(script)
        if not copied.is_file():
            raise RtwinError(Message("{} is in a folder that scratch copies leave out.", Name(script)))
        if notebooks.is_notebook(script):
            redirector = next(
                copy.redirector for copy in self._workspace.copies if script.is_relative_to(copy.root)
            )
            copied.write_text(
                redirector.redirect(self._code[script], self._settings.relative(script), "python"), "utf-8"
            )

    def _redirections(self) -> list[str]:
        scripts = list(map(self._settings.relative, self._code))
        return [
            one.describe(self._settings)
            for copy in self._workspace.copies
            for one in copy.redirections(scripts)
        ]

    def run(self, real_folders: RealFolders) -> Ran:
        workspace = self._workspace
        commands, opened, version = [], set[Path](), ""
        workspace.start()
        for position, command in enumerate(self._plan.python):
            record = workspace.tree.record(position) if command.is_traceable else None
            ended = (
                self._start(command, record) if record else self.sandbox.start_shell(command.text)
            ).wait()
            commands.append(CommandRun(command, record))
            opened.update(ended.read)
            version = version or ended.version
            if ended.error:
                break
        used = workspace.finish(command.name, opened, real_folders)
        where = Message("The port ran in Python {} at {}.", Words(version), self.sandbox.python)
        return Ran(
            tuple(commands),
            workspace.tree,
            used.written,
            [path for path in used.read if path not in self._code],
            ended.error or used.error,
            (*([where] if version else []), *self._redirections(), *untraceable(commands)),
            interpreter=self.sandbox.python,
        )

    def _start(self, command: Command, record: Path) -> PortProcess:
        job = {
            "kind": command.kind,
            "target": str(self._workspace.inside(command.script)) if command.script else command.target,
            "arguments": command.arguments,
            "notebook": bool(command.script and notebooks.is_notebook(command.script)),
            "recorders": [
                (one.in_port, {"folder": str(record), **one.options})
                for one in self._recorders
                if one.in_port
            ],
        }
        return self.sandbox.start("command", job, name=command.name, options=command.options)
