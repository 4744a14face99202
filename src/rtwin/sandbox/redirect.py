"""Redirect the absolute paths that code contains into the scratch copy, by rewriting its strings."""

import json
import os
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from rtwin.errors import RtwinError
from rtwin.message import Count, Message, Name
from rtwin.rcode.lexer import Language
from rtwin.sandbox import foreign_paths, literals, windows_paths
from rtwin.sandbox.fingerprints import expanded
from rtwin.sandbox.foreign_paths import Parts, parts_of
from rtwin.sandbox.literals import String
from rtwin.sandbox.scratch import FolderContents
from rtwin.settings import Settings

_MOST_LISTED = 6
_MAY_HOLD_A_PATH = re.compile(r"""["'][-(\[{]*([/~\\]|[A-Za-z]:)|Context\(|documentPath|getActiveProject""")


@dataclass(frozen=True)
class Redirection:
    file: str  # what messages call the code
    line: int
    path: str  # as written
    targets: tuple[Path, ...]  # among the user's real files; more than one is an error
    is_guess: bool  # the path does not exist here, and no setting says what to use instead

    def describe(self, settings: Settings) -> Message:
        """Raises if the path fits more than one."""
        where, path = Message("{}:{}", Name(self.file), Count(self.line)), Name(self.path)
        names = [Name(settings.relative(target)) for target in self.targets]
        if len(names) > 1:
            old, new = (
                Name(json.dumps(one.replace("\\", "/"), ensure_ascii=False)) for one in (path, names[0])
            )
            template = (
                "{}: there is no {}, and {} in the project fit it: {}. "
                "Say which, under [tool.rtwin] in pyproject.toml:\n    paths = {{{} = {}}}"
            )
            listed = Message(", ").join(names[:_MOST_LISTED])
            raise RtwinError(Message(template, where, path, Count(len(names)), listed, old, new))
        if self.is_guess:
            return Message("{}: there is no {}, so {} was used instead.", where, path, names[0])
        return Message("{}: {} was redirected to {}.", where, path, names[0])


class Redirector:
    """Knows what to use for each absolute path, given that `contents` has been copied to `copy`."""

    def __init__(self, contents: FolderContents, copy: Path, settings: Settings) -> None:
        self._contents, self._copy, self._settings = contents, copy, settings
        self.redirections: dict[Redirection, None] = {}  # a set, in order
        self.originals: dict[str, str] = {}  # each new value of a string, and the old one
        self.outputs: list[Path] = []  # in the copy, for the foreign paths that are written

    @cached_property
    def real_roots(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys([self._contents.source, self._contents.source.resolve()]))

    @cached_property
    def unmoved(self) -> tuple[Path, ...]:
        """What stays real though it is in the project: it is not copied, or is meant to be written."""
        named = map(self._settings.locate, (*self._settings.writable, *self._settings.r_libs))
        left_out = (root / name for root in self.real_roots for name in self._contents.left_out)
        return (*named, *left_out, self._copy)

    @cached_property
    def _finder(self) -> foreign_paths.Finder:
        return foreign_paths.Finder(self._contents)

    def in_copy(self, real: Path) -> Path:
        """Where the copy has this path; the path itself if it stays real."""
        if not any(map(real.is_relative_to, self.unmoved)):
            for root in filter(real.is_relative_to, self.real_roots):
                return self._copy / real.relative_to(root)
        return real

    def redirect(self, code: str, name: str, language: Language = "r", file: Path | None = None) -> str:
        """The code with its paths rewritten. `name` is for messages; `file` is where the code really is."""
        if language == "python" and sys.platform != "win32":  # R's own file functions do the same for R.
            code = windows_paths.with_slashes(code, self._contents)
        if not self._settings.paths and not _MAY_HOLD_A_PATH.search(code):
            return code
        strings = list(literals.strings(code, language))
        known = {string: (target,) for string in strings if (target := self._known_target(string.value))}
        guessed = self._guesses([string for string in strings if string not in known], strings)
        values = {}
        for string, targets in sorted((known | guessed).items(), key=lambda item: item[0].span):
            self.redirections[Redirection(name, string.line, string.value, targets, string in guessed)] = None
            if len(targets) == 1:
                slash = "/" if string.value.endswith(("/", "\\")) else ""
                values[string] = self.in_copy(targets[0]).as_posix() + slash
                self.originals[values[string]] = string.value
                if string in guessed and foreign_paths.is_written(string):
                    self.outputs.append(self.in_copy(targets[0]))
        code = literals.replaced(code, values)
        return self._answer_for_rstudio(code, file) if file and language == "r" else code

    def _answer_for_rstudio(self, code: str, file: Path) -> str:
        """Scripts ask RStudio where they are."""
        path, root = (literals.quoted(one.as_posix()) for one in (self.in_copy(file), self._copy))
        answers = {
            "getActiveDocumentContext": f"list(path = {path})",
            "getSourceEditorContext": f"list(path = {path})",
            "documentPath": path,
            "getActiveProject": root,
        }
        asks = rf"(?<![\w.$])(?:rstudioapi::)?({'|'.join(answers)})\(\)"
        return re.sub(asks, lambda found: answers[found[1]], code)

    def _known_target(self, value: str) -> Path | None:
        """By the setting `paths`, or because the path is in the real project."""
        parts = parts_of(value)
        for foreign, local in paths_to_redirect(self._settings, self._contents):
            head = parts_of(foreign)
            is_alike = value.startswith(("/", "\\")) == foreign.startswith(("/", "\\"))
            if is_alike and _lowered(parts[: len(head)]) == _lowered(head):
                return self._settings.locate(local).joinpath(*parts[len(head) :])
        real = Path(os.path.normpath(expanded(value)))
        return real if real.is_absolute() and self.in_copy(real) != real else None

    def _guesses(self, unknown: list[String], every: list[String]) -> dict[String, tuple[Path, ...]]:
        foreign = [
            string
            for string in unknown
            if foreign_paths.is_foreign(string)
            and not any(map(Path(string.value).is_relative_to, self.unmoved))
        ]
        fits = {string: self._finder.fits(string) for string in foreign}
        fits |= {
            string: [] for string in foreign if foreign_paths.has_a_better_rival(string, fits, self._contents)
        }
        # One path that fits shows where its neighbours are, such as an output that does not exist yet.
        moves = dict(_move(string.value, names[0]) for string, names in fits.items() if len(names) == 1)
        for string in (string for string, names in fits.items() if not names):
            names = _moved(string.value, moves) or self._home_of_the_rest(string, every)
            fits[string] = names
            moves |= [_move(string.value, names[0])] if len(names) == 1 else []
        source = self._contents.source
        return {string: tuple(source / name for name in names) for string, names in fits.items() if names}

    def _home_of_the_rest(self, string: String, every: list[String]) -> list[str]:
        """An unknown folder is the one that holds the files that the code names. Outputs go to the root."""
        if foreign_paths.changes_folder(string):
            return self._finder.homes_of(other.value for other in every) or ["."]
        name = parts_of(string.value)[-1]
        if "." in name:
            return [name] if foreign_paths.is_foreign_output(string) else []
        homes = self._finder.homes_of(other.value for other in every)
        return homes or (["."] if foreign_paths.is_foreign_output(string) else [])


def paths_to_redirect(settings: Settings, contents: FolderContents | None) -> list[tuple[str, Path]]:
    """The entries of the setting `paths` that the copy itself does not apply, the longest first."""
    applied = contents.substitutes if contents else {}
    pairs = (pair for pair in settings.paths if settings.locate(pair[0]) not in applied)
    return sorted(pairs, key=lambda pair: -len(pair[0]))


def _lowered(parts: Parts) -> Parts:
    return tuple(part.lower() for part in parts)


def _move(foreign: str, local: str) -> tuple[Parts, Parts]:
    """The two paths without the tail that they share: a folder of the old machine's, and its place here."""
    old, new = _lowered(parts_of(foreign)), parts_of(local)
    while old and new and old[-1] == new[-1].lower():
        old, new = old[:-1], new[:-1]
    return old, new


def _moved(foreign: str, moves: dict[Parts, Parts]) -> list[str]:
    parts = parts_of(foreign)
    for old in sorted(filter(None, moves), key=len, reverse=True):
        if _lowered(parts[: len(old)]) == old:
            return [PurePosixPath(*moves[old], *parts[len(old) :]).as_posix()]
    return []
