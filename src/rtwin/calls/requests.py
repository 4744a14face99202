"""Make the request for a piece of R code, a script or a command. Nothing runs here."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rtwin import models, settings
from rtwin.bridge.request import Request
from rtwin.calls.conversion import to_nodes
from rtwin.errors import RtwinError
from rtwin.message import Message, Name
from rtwin.rcode import documents, source
from rtwin.rcode.text import checked_code
from rtwin.sandbox import layout, literals
from rtwin.sandbox.commands import Command
from rtwin.sandbox.layout import CopyLayout
from rtwin.settings import Settings

__tracebackhide__ = True

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Requests:
    """Makes requests under the options that `r.options` was given."""

    changes: Mapping[str, Any] = field(default_factory=dict)  # of settings
    cwd: StrPath | None = None
    workdir: StrPath | None = None
    base: Settings | None = None  # in place of the settings in force

    def for_code(self, code: str, inputs: Mapping[str, Any]) -> Request:
        in_force = (self.base or settings.current()).changed("r.options()", self.changes)
        folder = in_force.locate(self.cwd) if self.cwd else None
        workdir = Path(os.path.normpath(self.workdir or "."))
        is_within = folder and not workdir.anchor and ".." not in workdir.parts
        if workdir.parts and not (folder and is_within and (folder / workdir).is_dir()):
            template = "workdir must be a folder within cwd, and relative to it; {} is not."
            raise RtwinError(Message(template, Name(workdir)))
        return Request(
            in_force,
            "code",
            code,
            inputs=to_nodes(in_force, inputs),
            layout=CopyLayout(folder, folder / workdir) if folder else None,
            keyed_settings=tuple(name for name in ("r_version", "r_date") if name in self.changes),
            tidiers=models.tidiers(),
        )

    def for_script(
        self, script: Path, inputs: Mapping[str, Any], until: str | None = None, skip: Iterable[str] = ()
    ) -> Request:
        request = replace(self, cwd=self.cwd or script.parent).for_code("", inputs)
        document = documents.read(script, request.settings, until, skip)
        code = document.r_text(script) if document else documents.r_text(script, request.settings)
        found = request.layout
        assert found
        if not (self.cwd or self.workdir):
            found = layout.of(script, code, request.settings)
        elif self.workdir is None and source.climbs(code) and script.is_relative_to(found.root):
            # From the top of the copy `../` is outside it, so such a script was written for its own folder.
            found = CopyLayout(found.root, script.parent)
        return replace(request, kind="script", code=code, script=script, document=document, layout=found)

    def for_command(self, command: Command) -> Request:
        if command.script:
            request = self.for_script(command.script, {}, command.until, command.skip)
        elif command.kind == "code":
            request = self.for_code(checked_code(command.target, "The code"), {})
        else:
            run = f"(if (.Platform$OS.type == 'windows') shell else system)({literals.quoted(command.text)})"
            request = self.for_code(f"quit(status = {run})", {})
        return replace(request, command=command)
