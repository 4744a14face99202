"""What to run on each side, and what came of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from rtwin import settings
from rtwin.bridge.request import Request
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.results import confidential, journal
from rtwin.sandbox import commands
from rtwin.sandbox.commands import Command
from rtwin.sandbox.interpreter import chosen as chosen_python
from rtwin.sandbox.workspace import Tree, Written
from rtwin.settings import Settings

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Plan:
    """The commands of both sides. Paths are absolute."""

    r: tuple[Command, ...]
    python: tuple[Command, ...]
    cwd: Path | None = None  # the folder to copy and run in; None for each script's own project
    interpreter: StrPath | None = None  # the port's Python or environment; None for the active one
    data: Mapping[str, StrPath] = field(default_factory=dict)  # more entries for the setting `paths`
    replaced: Mapping[Path, bytes] = field(default_factory=dict)  # other bytes for some files, in the copies
    name: str = ""  # for progress
    is_two_scripts: bool = False  # named without command lines, so each starts where its paths work

    @classmethod
    def of_scripts(
        cls,
        r: Path,
        port: Path,
        cwd: Path | None = None,
        interpreter: StrPath | None = None,
        until: str | None = None,
        skip: Sequence[str] = (),
    ) -> Self:
        for script, language, wrong in (r, "R", (".py",)), (port, "Python", (".r",)):
            if script.suffix.lower() in wrong:
                template = "{} is no {} script. R's comes first, then Python's."
                raise RtwinError(Message(template, Name(script.name), Words(language)))
        in_r = Command(f"Rscript {r.name}", "script", script=r, until=until, skip=tuple(skip))
        in_python = Command(f"python {port.name}", "script", script=port)
        return cls((in_r,), (in_python,), cwd, interpreter, is_two_scripts=True)

    @classmethod
    def of_commands(
        cls,
        r: Sequence[str],
        python: Sequence[str],
        cwd: Path | None = None,
        interpreter: StrPath | None = None,
    ) -> Self:
        """Every command starts in `cwd`, by default the project's root."""
        if not (r and python):
            raise RtwinError(Message("Each side needs at least one command."))
        confidential.learn(typed=" ".join([*r, *python]))
        folder, program = cwd or settings.current().root, chosen_python(interpreter)
        in_r = tuple(commands.of_r(text, folder) for text in r)
        return cls(
            in_r, tuple(commands.of_python(text, folder, program) for text in python), folder, interpreter
        )

    def settings_in_force(self) -> Settings:
        """Those in force, with this plan's data."""
        in_force = settings.current()
        for place, substitute in self.data.items():
            if not in_force.locate(substitute).exists():
                template = "There is no {} to use in place of {}. Paths start at the project's root."
                raise RtwinError(Message(template, Name(substitute), Name(place)))
        paths = dict(in_force.paths) | {place: Path(substitute) for place, substitute in self.data.items()}
        return replace(in_force, paths=tuple(paths.items()))


def require_scripts(side: Sequence[Command], language: str) -> None:
    for command in side:
        if command.script and not command.script.is_file():
            raise RtwinError(Message("There is no {} script {}.", Words(language), Name(command.script)))


@dataclass(frozen=True)
class CommandRun:
    command: Command
    record: Path | None  # the folder that the recorders wrote to; None if the command cannot be traced
    request: Request | None = None  # what R was asked


@dataclass(frozen=True)
class Ran:
    """What one side did."""

    commands: tuple[CommandRun, ...]  # up to the first that failed
    tree: Tree
    written: Written
    inputs: list[Path]  # the user's files that it read
    error: RtwinError | None
    notes: tuple[str, ...] = ()
    calls: tuple[journal.RCall, ...] = ()  # one for each command of R's
    interpreter: Path | None = None  # the port's Python

    @property
    def records(self) -> list[Path]:
        return [command.record for command in self.commands if command.record]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(warning for call in self.calls for warning in call.warnings))

    @property
    def replayed(self) -> bool:
        return any(call.replayed for call in self.calls)

    def real(self, path: Path) -> Path:
        """The user's file, for one in the scratch copy."""
        return self.tree.real(path)


def untraceable(side: Sequence[CommandRun]) -> list[Message]:
    template = "{} was run by a shell, so only the files that it writes are seen, and it cannot be traced."
    return [Message(template, Name(one.command.text)) for one in side if not one.command.is_traceable]
