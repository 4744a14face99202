"""What can be told from R code without running it."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.rcode import documents
from rtwin.sandbox.literals import without_comments
from rtwin.settings import Settings
from rtwin.settings.rules import PACKAGE_NAME

_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_COMMENT_OR_STRING = re.compile(rf"#[^\n]*|({_STRING})", re.DOTALL)
_LOADS = rf"""(?:library|require)\(\s*["']?({PACKAGE_NAME})["']?\s*(?:\)|,(?![^()]*character\.only))"""
_PACKAGE = re.compile(rf"{_STRING}|(?<![\w.])(?:{_LOADS}|({PACKAGE_NAME})::)", re.DOTALL)
_PACMAN = re.compile(r"\bp_load\(((?![^()]*char)[^()]*)\)")
_VECTOR = re.compile(r"\b(?:c|list)\(([^()]*)\)")
_CODE_FILE = re.compile(r"(?i)[\w./-]+\.(?:r|rmd|qmd)\b")
# With any of these, which package loads, or how, is settled only as the code runs.
_STEERS_LOADING = re.compile(
    r"\.libPaths|lib\.loc|character\.only|Sys\.setenv|setHook|[uU]nload|install\.packages|renv|"
    r"java\.parameters|loadedNamespaces|isNamespaceLoaded"
)
_ALWAYS_LOADED = {"base", "compiler", "datasets", "graphics", "grDevices", "methods", "stats", "utils"}
# Loading the tidyverse does little. The second that it takes goes to these, which it loads as it is attached.
_ATTACHES = {"tidyverse": ("ggplot2", "tibble", "tidyr", "readr", "purrr", "dplyr", "stringr", "forcats")}


def is_package_name(text: str) -> bool:
    return re.fullmatch(PACKAGE_NAME, text) is not None


def _strings(code: str) -> list[str]:
    return [string[1:-1] for string in _COMMENT_OR_STRING.findall(code) if string]


def _loaded_by(code: str) -> tuple[str, ...]:
    names = (found[1] or found[2] for found in _PACKAGE.finditer(code))
    return tuple(dict.fromkeys(name for name in names if name and name not in _ALWAYS_LOADED))


def packages_named(code: str) -> tuple[str, ...]:
    """The packages to load ahead of the code, in its own order."""
    code = without_comments(code)
    named = () if _STEERS_LOADING.search(code) else _loaded_by(code)
    return tuple(dict.fromkeys(one for name in named for one in (name, *_ATTACHES.get(name, ()))))


def packages_needed(code: str, folders: Sequence[Path], settings: Settings) -> set[str]:
    """The packages that the code loads by name, and those of the R files in `folders` that it names.

    Any that this misses are installed when R looks for them. These are known in time to be solved together,
    to be named together if they are lacking, and to be found by another R that the code starts.
    """
    found: set[str] = set()
    for text in map(without_comments, _with_its_files(code, folders, settings, set())):
        listed = (name.strip(" \t\n\"'") for names in _PACMAN.findall(text) for name in names.split(","))
        found.update(_loaded_by(text), filter(is_package_name, listed))
    return found


def _with_its_files(code: str, folders: Sequence[Path], settings: Settings, seen: set[Path]) -> Iterator[str]:
    yield code
    for name in _CODE_FILE.findall(" ".join(_strings(code))) if folders else ():
        # here("R", "a.R") spells only the end of its path.
        places = (file for folder in folders for file in (folder / name, folder / "R" / name))
        with contextlib.suppress(RtwinError, OSError):  # R will say so, if it comes to read the file.
            file = next((file.resolve() for file in places if file.is_file()), None)
            if file and file not in seen:
                seen.add(file)
                text = documents.r_text(file, settings)
                yield from _with_its_files(text, [*folders, file.parent], settings, seen)


def looked_for(code: str, packages: Iterable[str]) -> set[str]:
    """Those of `packages` that the code spells and may seek in a listing, or have a cluster's Rs load."""
    return set(packages) & set(_strings(code)) if ".packages" in code or "makeCluster" in code else set()


def listed_with(package: str, code: str) -> set[str]:
    """The packages that stand in one vector with this one, as for lapply(c("a", "b"), library, ...)."""
    vectors = (_strings(inside) for inside in _VECTOR.findall(without_comments(code)))
    return {name for names in vectors if package in names for name in names if is_package_name(name)}


def climbs(code: str) -> list[str]:
    """The paths in the code that start with `..`."""
    return [string for string in _strings(code) if string == ".." or string.startswith("../")]
