"""Lead the absolute paths that code spells out into the scratch copy, by rewriting its strings."""

import json
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from rtwin.errors import RtwinError
from rtwin.rcode.lexer import Language
from rtwin.sandbox import dead_paths, literals
from rtwin.sandbox.dead_paths import Parts, parts_of
from rtwin.sandbox.literals import String
from rtwin.sandbox.reads import expanded
from rtwin.sandbox.scratch import Contents
from rtwin.settings import Settings

_MAY_HOLD_A_PATH = re.compile(r"""["'][-(\[{]*([/~\\]|[A-Za-z]:)|Context\(|documentPath|getActiveProject""")


@dataclass(frozen=True)
class Redirection:
    file: str  # what messages call the code
    line: int
    path: str  # as written
    targets: tuple[Path, ...]  # among the user's real files; more than one is an error
    is_guess: bool  # it was dead, and no setting says where it leads

    def describe(self, settings: Settings) -> str:
        """Raises if the path fits more than one."""
        where, names = f"{self.file}:{self.line}", [settings.relative(target) for target in self.targets]
        if len(names) > 1:
            dead, live = (
                json.dumps(one.replace("\\", "/"), ensure_ascii=False) for one in (self.path, names[0])
            )
            raise RtwinError(
                f"{where}: there is no {self.path}, and {len(names)} in the project fit it: "
                f"{', '.join(names[:6])}. Say which, under [tool.rtwin] in pyproject.toml:\n"
                f"    paths = {{{dead} = {live}}}"
            )
        if self.is_guess:
            return f"{where}: there is no {self.path}, so {names[0]} was taken for it."
        return f"{where}: {self.path} was led to {names[0]}."


class Router:
    """Knows where each absolute path leads, given that `contents` has been copied to `copy`."""

    def __init__(self, contents: Contents, copy: Path, settings: Settings) -> None:
        self._contents, self._copy, self._settings = contents, copy, settings
        self.redirections: dict[Redirection, None] = {}  # a set, in order
        self.originals: dict[str, str] = {}  # each new value of a string, and the old one
        self.outputs: list[Path] = []  # in the copy, for dead paths that are written

    @cached_property
    def real_roots(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys([self._contents.source, self._contents.source.resolve()]))

    @cached_property
    def unmoved(self) -> tuple[Path, ...]:
        """What stays real though it lies in the project: it is not copied, or is meant to be written."""
        named = map(self._settings.locate, (*self._settings.writable, *self._settings.r_libs))
        left_out = (root / name for root in self.real_roots for name in self._contents.left_out)
        return (*named, *left_out, self._copy)

    @cached_property
    def _finder(self) -> dead_paths.Finder:
        return dead_paths.Finder(self._contents)

    def in_copy(self, real: Path) -> Path:
        """Where the copy has this path; the path itself if it stays real."""
        if not any(map(real.is_relative_to, self.unmoved)):
            for root in filter(real.is_relative_to, self.real_roots):
                return self._copy / real.relative_to(root)
        return real

    def lead(self, code: str, name: str, language: Language = "r", file: Path | None = None) -> str:
        """The code with its paths rewritten. `name` is for messages; `file` is where the code really lies."""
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
                if string in guessed and dead_paths.is_written(string):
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
        for dead, live in paths_to_redirect(self._settings, self._contents):
            head = parts_of(dead)
            is_alike = value.startswith(("/", "\\")) == dead.startswith(("/", "\\"))
            if is_alike and _lowered(parts[: len(head)]) == _lowered(head):
                return self._settings.locate(live).joinpath(*parts[len(head) :])
        real = Path(os.path.normpath(expanded(value)))
        return real if real.is_absolute() and self.in_copy(real) != real else None

    def _guesses(self, unknown: list[String], every: list[String]) -> dict[String, tuple[Path, ...]]:
        dead = [
            string
            for string in unknown
            if dead_paths.is_dead(string) and not any(map(Path(string.value).is_relative_to, self.unmoved))
        ]
        fits = {string: self._finder.fits(string) for string in dead}
        fits |= {string: [] for string in dead if dead_paths.is_outdone(string, fits, self._contents)}
        # One path that fits shows where its neighbours lead, such as an output that does not exist yet.
        moves = dict(_move(string.value, names[0]) for string, names in fits.items() if len(names) == 1)
        for string in (string for string, names in fits.items() if not names):
            names = _moved(string.value, moves) or self._home_of_the_rest(string, every)
            fits[string] = names
            moves |= [_move(string.value, names[0])] if len(names) == 1 else []
        source = self._contents.source
        return {string: tuple(source / name for name in names) for string, names in fits.items() if names}

    def _home_of_the_rest(self, string: String, every: list[String]) -> list[str]:
        """An unknown folder is the one that holds the files that the code names. Outputs go to the root."""
        if dead_paths.changes_folder(string):
            return self._finder.homes_of(other.value for other in every) or ["."]
        name = parts_of(string.value)[-1]
        if "." in name:
            return [name] if dead_paths.is_foreign_output(string) else []
        homes = self._finder.homes_of(other.value for other in every)
        return homes or ["."] * dead_paths.is_foreign_output(string)


def paths_to_redirect(settings: Settings, contents: Contents | None) -> list[tuple[str, Path]]:
    """The entries of the setting `paths` that the copy itself does not apply, the longest first."""
    applied = contents.substitutes if contents else {}
    pairs = (pair for pair in settings.paths if settings.locate(pair[0]) not in applied)
    return sorted(pairs, key=lambda pair: -len(pair[0]))


def _lowered(parts: Parts) -> Parts:
    return tuple(part.lower() for part in parts)


def _move(dead: str, live: str) -> tuple[Parts, Parts]:
    """The two paths without the tail that they share: a folder of the old machine's, and its place here."""
    old, new = _lowered(parts_of(dead)), parts_of(live)
    while old and new and old[-1] == new[-1].lower():
        old, new = old[:-1], new[:-1]
    return old, new


def _moved(dead: str, moves: dict[Parts, Parts]) -> list[str]:
    parts = parts_of(dead)
    for old in sorted(filter(None, moves), key=len, reverse=True):
        if _lowered(parts[: len(old)]) == old:
            return [PurePosixPath(*moves[old], *parts[len(old) :]).as_posix()]
    return []
