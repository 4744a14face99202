"""The words that are known to be no data: the phrases of rtwin's source, and the words of the user's code."""

import builtins
import json
import re
import string
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from rtwin import settings

WORD = re.compile(rf"[^\s{re.escape(string.punctuation.replace('_', ''))}]+")
CODE_SUFFIXES = (".py", ".r", ".rmd", ".qmd", ".ipynb", ".toml")

_RTWIN = Path(__file__).parents[1]
_BLANK = re.compile(r"\{[^{}]*\}|%[sdg]")  # where a template takes its values
_NOBODYS = ("R", "Python", "Exception", "Warning")  # any other capitalised word, alone, may be a surname
_R_TOKEN = re.compile(r'#.*|"((?:[^"\\]|\\.)*)"|([\w.]+)')


class Vocabulary:
    """A word of rtwin's counts only within its phrase, so a person named Long is not let through by prose."""

    def __init__(self, in_force: settings.Settings) -> None:
        self.users = set(WORD.findall(f"{in_force.root} {in_force.cache or ''} {Path.home()}"))
        self._root = in_force.root
        self._phrases: dict[str, set[tuple[str, ...]]] = {}  # by their first word
        self._modules: set[str] = set()
        self._files: set[Path] = set()
        self._learn(name for name, value in vars(builtins).items() if isinstance(value, type))
        for file in _RTWIN.rglob("*.R"):
            if "catalogue" not in file.relative_to(_RTWIN).parts:
                self._learn(text or name for text, name in _R_TOKEN.findall(file.read_text("utf-8")))
        self.read(self._root / "pyproject.toml")

    def contains(self, name: str) -> bool:
        """A number is no name. Nor does a capital of rtwin's count: Welch and Cox may be patients too."""
        words = WORD.findall(name)
        return bool(words) and all(
            known and not word.isdigit() and (word in self.users or not word.istitle())
            for word, known in zip(words, self.covered(words), strict=True)
        )

    def _is_rtwins(self, word: str) -> bool:
        return not word.isdigit() and any(
            (form,) in self._phrases.get(form, ()) for form in (word, word.removesuffix("s"))
        )

    def covered(self, words: Sequence[str]) -> list[bool]:
        """For each word, whether the user's code or a phrase of rtwin's spells it. Numbers need a phrase."""
        known = [(word in self.users and not word[0].isdigit()) or self._is_rtwins(word) for word in words]
        for at, word in enumerate(words):
            for phrase in self._phrases.get(word, ()):
                if len(phrase) > 1 and tuple(words[at : at + len(phrase)]) == phrase:
                    known[at : at + len(phrase)] = [True] * len(phrase)
        return known

    def read(self, file: Path) -> None:
        """Count the words of a file of the user's code."""
        if file in self._files or file.suffix.lower() not in CODE_SUFFIXES:
            return
        self._files.add(file)
        self.users.update(WORD.findall(f"{file} {_code_of(file)}"))

    def catch_up(self) -> None:
        """Read the modules that were imported since the last time."""
        if new := set(sys.modules) - self._modules:
            self._learn(_names_below(BaseException))
        for name in new:
            self._modules.add(name)
            module = getattr(sys.modules.get(name), "__dict__", {})  # a lazy module must not be woken
            file, loader = module.get("__file__"), module.get("__loader__")
            if not isinstance(file, str):
                continue
            if name.partition(".")[0] == "rtwin":
                code = loader.get_code(name) if isinstance(loader, SourceFileLoader) else None
                self._learn(_constants(code or compile(Path(file).read_bytes(), file, "exec")))
            elif is_projects(Path(file), self._root):
                self.read(Path(file))

    def _learn(self, literals: Iterable[str]) -> None:
        for literal in literals:
            if literal.isalpha() and literal.istitle() and literal not in _NOBODYS:
                continue
            for piece in (literal, *_BLANK.split(literal)):
                if words := tuple(WORD.findall(piece)):
                    self._phrases.setdefault(words[0], set()).add(words)


def current() -> Vocabulary:
    found = _of_project(settings.current().root)
    found.catch_up()
    return found


@lru_cache(maxsize=1)
def _of_project(root: Path) -> Vocabulary:
    return Vocabulary(settings.current())


def is_projects(path: Path, root: Path) -> bool:
    """Whether a file is in the project, and not in an environment kept there."""
    prefixes = (Path(prefix) for prefix in (sys.prefix, sys.base_prefix) if root in Path(prefix).parents)
    installed = "site-packages" in path.parts[len(root.parts) :]
    return path.is_relative_to(root) and not installed and not any(map(path.is_relative_to, prefixes))


def _names_below(kind: type[BaseException]) -> Iterator[str]:
    yield kind.__name__
    for below in kind.__subclasses__():
        yield from _names_below(below)


def _constants(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, CodeType | tuple | frozenset):
        for inner in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(inner)


def _code_of(file: Path) -> str:
    """A notebook's outputs and a document's prose may hold results, so only their code counts."""
    try:
        text = file.read_text("utf-8", errors="replace")
        if file.suffix == ".ipynb":
            cells = json.loads(text)["cells"]
            return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except (OSError, LookupError, TypeError, ValueError):
        return ""
    if file.suffix.lower() in (".rmd", ".qmd"):
        return "\n".join(re.findall(r"(?ms)^\s*```+\s*\{(.*?)^\s*```", text))
    return text
