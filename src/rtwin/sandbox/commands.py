"""A command line of either side, read so that rtwin can run its code itself, and record it."""

import os
import re
import shlex
import sys
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words

STARTUP_FILES = (".Renviron", ".Rprofile")

_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", re.DOTALL)
_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`*?\[~#\n]|^\s*\w+=")
_EXPANDED_IN_QUOTES = re.compile(r"""(?<!\\)(\$[\w{(]|`)""")
_R_OPTIONS = {  # each with the startup files that it turns off
    "--vanilla": STARTUP_FILES,
    "--no-environ": (".Renviron",),
    "--no-init-file": (".Rprofile",),
    **dict.fromkeys(("--no-site-file", "--no-save", "--no-restore", "--no-echo", "--slave", "--quiet"), ()),
}
_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?")
_PYTHON_OPTION = re.compile(r"-[uBObsq]+|-[WX].+")


@dataclass(frozen=True)
class Command:
    text: str
    # "code" is `Rscript -e` or `python -c`. "shell" is any command whose code rtwin does not run itself.
    kind: Literal["script", "code", "module", "console script", "shell"]
    target: str = ""  # the code, the module's name, or the console script's path
    script: Path | None = None
    arguments: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # of Rscript or Python itself
    until: str | None = None  # the last chunk of a document to run
    skip: tuple[str, ...] = ()  # the chunks to leave out

    @property
    def is_traceable(self) -> bool:
        return self.kind != "shell"

    @property
    def name(self) -> str:
        """What messages call it."""
        if self.script:
            return self.script.name
        return "<command>" if self.kind == "code" else self.text

    @property
    def startup_files(self) -> tuple[str, ...]:
        """The names of the files that R reads before the code. Under a shell, each R reads them itself."""
        turned_off = {name for option in self.options for name in _R_OPTIONS[option]}
        return tuple(name for name in STARTUP_FILES if name not in turned_off and self.is_traceable)


@dataclass(frozen=True)
class Recorder:
    """Code of rtwin's that runs ahead of each command, and writes to the command's record folder.

    `r_files` are sourced into an environment that holds `folder` and the options. The module `in_port` has a
    function `start(job)`, which gets the same, and returns a function that rewrites `(tree, file, source)`.
    If it has `finish(variables)`, that is called once the code has ended without an error.
    """

    name: str  # a part of the recording's key, so it must change when the format of the records does
    r_files: tuple[Path, ...] = ()
    in_port: str | None = None
    options: Mapping[str, str | float] = field(default_factory=dict)
    is_local: bool = False  # its records are large, so their recording is kept out of version control
    # Given the files that R wrote, the names of those records that a recording need not hold.
    unneeded: Callable[[Iterable[Path]], Iterable[str]] = lambda written: ()


def of_r(text: str, folder: Path) -> Command:
    """`folder` is where the command starts."""
    program, *words = _words(text) or [""]
    options, code = [], []
    if program.removesuffix(".exe") != "Rscript":
        return Command(text, "shell")
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if option == "-e" and words:
            code.append(words.pop(0))
        elif option in _R_OPTIONS and not code:
            options.append(option)
        elif code:  # After the code, the rest is the script's.
            words.insert(0, option)
            break
        else:
            return Command(text, "shell")
    if code:
        return Command(text, "code", "\n".join(code), arguments=tuple(words), options=tuple(options))
    return _of_script(text, words, options, folder)


def of_python(text: str, folder: Path, python: Path) -> Command:
    """`python` is the port's, beside which its console scripts are installed."""
    program, *words = _words(text) or [""]
    if not _PYTHON.fullmatch(program):
        if program.endswith(".py") and (folder / program).is_file():
            return _of_script(text, [program, *words], [], folder)
        if installed := _console_script(program, python):
            return Command(text, "console script", str(installed), arguments=tuple(words))
        return Command(text, "shell")
    options = []
    while words and (words[0] in ("-W", "-X") or _PYTHON_OPTION.fullmatch(words[0])):
        length = 2 if words[0] in ("-W", "-X") else 1
        options += words[:length]
        del words[:length]
    if words[1:] and words[0] in ("-m", "-c"):
        kind: Literal["module", "code"] = "module" if words[0] == "-m" else "code"
        return Command(text, kind, words[1], arguments=tuple(words[2:]), options=tuple(options))
    if words and (words[0].startswith("-") or (folder / words[0]).is_dir()):
        return Command(text, "shell")
    return _of_script(text, words, options, folder)


def _of_script(text: str, words: list[str], options: list[str], folder: Path) -> Command:
    if not words:
        raise RtwinError(Message("The command {} names no script. Add the file to run.", Name(text)))
    script = Path(os.path.normpath(folder / words[0]))
    return Command(text, "script", script=script, arguments=tuple(words[1:]), options=tuple(options))


def _words(text: str) -> list[str] | None:
    """The words as a shell would split them, or None if a shell would do more than split."""
    if not text.strip():
        raise RtwinError(Message('A command is empty. Give a line such as "Rscript main.R".'))
    escaped = text.replace("\\", "\\\\") if sys.platform == "win32" else text  # There it separates folders.
    try:
        words = shlex.split(escaped)
    except ValueError as error:
        raise RtwinError(Message("Cannot read the command {}: {}.", Name(text), Words(str(error)))) from None
    in_double_quotes = (part for part in _QUOTED.findall(text) if part.startswith('"'))
    if _NEEDS_A_SHELL.search(_QUOTED.sub("x", text)) or any(
        map(_EXPANDED_IN_QUOTES.search, in_double_quotes)
    ):
        return None
    if any(re.search(r"\\[$`]", part) for part in _QUOTED.findall(text) if part.startswith('"')):
        return [re.sub(r"\\([$`])", r"\1", word) for word in words]  # shlex keeps these backslashes
    return words


def _console_script(name: str, python: Path) -> Path | None:
    """The launcher that pip or conda installed for a package's entry point."""
    if not re.fullmatch(r"[\w.-]+", name):
        return None
    for folder in python.parent, python.parent / "Scripts":
        if (file := folder / f"{name}.exe").is_file() and zipfile.is_zipfile(file):
            return file
        if (file := folder / name).is_file():
            with file.open("rb") as stream:
                start = stream.read(1000)
            if re.match(rb"#!.*python|#!/bin/sh\n'''exec'", start):
                return file
    return None
