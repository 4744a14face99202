"""What is asked of R, and what came of it. A live run and a recording give the same Outcome."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from rtwin.bridge.codec import wire
from rtwin.bridge.codec.nodes import NULL, Node, text
from rtwin.message import Message
from rtwin.rcode.documents import Document
from rtwin.sandbox.commands import STARTUP_FILES, Command, Recorder
from rtwin.sandbox.layout import CopyLayout
from rtwin.sandbox.workspace import Workspace
from rtwin.settings import Settings


@dataclass(frozen=True)
class Tidier:
    """The R file that turns a model into its fields."""

    family: str
    file: Path
    version: int = 1
    members: bool = False  # the object's own elements travel beside its fields
    kit: Path | None = None  # R functions that the file may call


@dataclass(frozen=True)
class Request:
    settings: Settings
    kind: str  # "code", "script" or "dataset"
    code: str
    title: str | None = None  # stands for code that is rtwin's own, and so may change with an upgrade
    script: Path | None = None
    document: Document | None = None  # the script's chunks, if it has any; `code` is then its R text
    then: str | None = None
    command: Command | None = None  # the command line that the code stands for
    instead: str | None = None  # code of rtwin's, to run in place of the user's
    inputs: Mapping[str, Node] = field(default_factory=dict)
    keep: tuple[str, ...] | None = ()  # the variables wanted; None for all
    layout: CopyLayout | None = None  # what is copied and where R starts; None for an empty folder
    keyed_settings: tuple[str, ...] = ()  # those set for this call alone that are part of its recording's key
    tidiers: Mapping[str, Tidier] = field(default_factory=dict)  # by R class

    @property
    def name(self) -> str:
        """What messages call the code."""
        if self.script:
            return self.settings.relative(self.script)
        return self.command.name if self.command else f"<{self.kind}>"

    @property
    def folders(self) -> tuple[Path, ...]:
        """The real folders in which the files that the code names may be."""
        return (self.layout.start, *self.layout.also_from, self.layout.root) if self.layout else ()

    @cached_property
    def startup_files(self) -> tuple[Path, ...]:
        """Where R looks for .Renviron and .Rprofile, in order. Of each name, it reads the first it finds."""
        if not (self.layout and (self.script or self.command)):
            return ()
        names = self.command.startup_files if self.command else STARTUP_FILES
        folders = dict.fromkeys([self.layout.start, *self.layout.also_from])
        return tuple(folder / name for name in names for folder in folders)

    @property
    def base(self) -> Path:
        """Where the names in `Outcome.reads` start."""
        return self.layout.cwd if self.layout else self.settings.root

    @property
    def source(self) -> str:
        """The code as the user wrote it."""
        if self.command and not self.command.is_traceable:
            return self.command.text
        return self.document.files[self.script] if self.document and self.script else self.code

    def shown(self, path: Path) -> str:
        is_near = path.is_relative_to(self.settings.root) or (
            self.layout and path.is_relative_to(self.layout.root)
        )
        return self.settings.relative(path) if is_near else path.as_posix()

    @cached_property
    def input_digests(self) -> dict[str, str]:
        return {name: digest(self.inputs[name]) for name in sorted(self.inputs)}


@dataclass(frozen=True)
class Staging:
    """Where a request runs when the caller wants the files that it writes."""

    workspace: Workspace
    record: Path  # the folder that the recorders write to
    recorders: tuple[Recorder, ...] = ()
    programs: tuple[Path, ...] = ()  # folders for the start of PATH


@dataclass(frozen=True)
class Failure:
    kind: str  # "error", "syntax", "recursion", "quit", "prompt", "crash", "escape", "write" or "ambiguous"
    message: str = ""
    places: tuple[str, ...] = ()  # "file:line", from the top level inwards
    call: str | None = None
    package: str | None = None  # one that is not installed
    classes: tuple[str, ...] = ()  # of R's condition


@dataclass(frozen=True)
class Outcome:
    value: Node = NULL
    variables: Mapping[str, Node] = field(default_factory=dict)
    failure: Failure | None = None
    warnings: tuple[str, ...] = ()
    figures: tuple[bytes, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    generator: str = ""
    unseeded: bool = False
    classes: tuple[str, ...] = ()  # the first class of each object in the result
    reads: Mapping[str, str] = field(default_factory=dict)  # fingerprints, by marked name from `Request.base`
    # For each foreign path that was guessed: the code's name, the path, and the file read for it.
    guesses: tuple[tuple[str, str, str], ...] = ()
    environment: Mapping[str, str | None] = field(default_factory=dict)  # the variables that the script read
    untracked: tuple[str, ...] = ()  # what else the answer may depend on, such as "a database"
    notes: tuple[str, ...] = ()  # how the code was run, where that is not as written
    console: str = ""  # never recorded

    def with_text(self, new: Mapping[str, str]) -> "Outcome":
        """The outcome with each of these texts replaced wherever it occurs."""
        if not new:
            return self

        def in_text(old: str) -> str:
            return replaced(old, new)

        def in_node(node: Node) -> Node:
            data = node.data
            if node.type == "character":
                data = text([one and in_text(one) for one in node.tolist()]).data
            elif isinstance(data, list):
                data = list(map(in_node, data))
            elif isinstance(data, str):
                data = in_text(data)
            return Node(node.type, data, {name: in_node(one) for name, one in node.attributes.items()})

        return replace(
            self,
            value=in_node(self.value),
            variables={name: in_node(node) for name, node in self.variables.items()},
            failure=self.failure and replace(self.failure, message=in_text(self.failure.message)),
            warnings=tuple(map(in_text, self.warnings)),
            notes=tuple(map(in_text, self.notes)),
            reads={in_text(name): found for name, found in self.reads.items()},
        )


def replaced(text: str, new: Mapping[str, str]) -> str:
    """The text with each key of `new` replaced by its value, in one pass and the longest first."""
    if isinstance(text, Message):
        return Message.from_parts(part._replace(text=replaced(part.text, new)) for part in text.parts)
    if not any(old in text for old in new):
        return text
    pattern = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
    return re.sub(pattern, lambda found: new[found[0]], text)


def digest(node: Node) -> str:
    found = hashlib.sha256()
    for buffer in wire.serialize(node):
        found.update(buffer)
    return found.hexdigest()
