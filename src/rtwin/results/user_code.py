"""The words that the user's code contains. A confidential run shows no other name."""

import json
import re
import string
import sys
from functools import lru_cache
from pathlib import Path

from rtwin import settings

WORD = re.compile(rf"[^\s{re.escape(string.punctuation.replace('_', ''))}]+")
CODE_SUFFIXES = (".py", ".r", ".rmd", ".qmd", ".ipynb", ".toml")


class UserCode:
    def __init__(self, in_force: settings.Settings) -> None:
        self.words = set(WORD.findall(f"{in_force.root} {in_force.cache or ''} {Path.home()}"))
        self._root = in_force.root
        self._modules: set[str] = set()
        self._files: set[Path] = set()
        self.read(self._root / "pyproject.toml")

    def contains(self, name: str) -> bool:
        """Whether it has every word of the name. A number is not a name: it may be somebody's id."""
        words = WORD.findall(name)
        return bool(words) and all(word in self.words and not word.isdigit() for word in words)

    def read(self, file: Path) -> None:
        if file in self._files or file.suffix.lower() not in CODE_SUFFIXES:
            return
        self._files.add(file)
        self.words.update(WORD.findall(f"{file} {_code_of(file)}"))

    def read_new_modules(self) -> None:
        """Read the project's modules that were imported since the last call."""
        for name in set(sys.modules) - self._modules:
            self._modules.add(name)
            # Through __dict__, since asking a lazy module for an attribute would import it.
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            is_rtwin = name.partition(".")[0] == "rtwin"
            if isinstance(file, str) and not is_rtwin and is_in_project(Path(file), self._root):
                self.read(Path(file))


def current() -> UserCode:
    found = _of_project(settings.current().root)
    found.read_new_modules()
    return found


@lru_cache(maxsize=1)
def _of_project(root: Path) -> UserCode:
    return UserCode(settings.current())


def is_in_project(path: Path, root: Path) -> bool:
    """Whether a file is in the project, and not in an environment kept there."""
    prefixes = (Path(prefix) for prefix in (sys.prefix, sys.base_prefix) if root in Path(prefix).parents)
    installed = "site-packages" in path.parts[len(root.parts) :]
    return path.is_relative_to(root) and not installed and not any(map(path.is_relative_to, prefixes))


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
