"""What can be learned from R code without running it."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from rtwin.errors import RtwinError
from rtwin.rcode import documents, lexer
from rtwin.settings import Settings
from rtwin.settings.rules import PACKAGE_NAME

_INSTALLS_FROM_GIT = re.compile(r"install_(git|github|gitlab|bitbucket)|pak|pkg_install|p_(load|install)_gh")
_CODE_FILE = re.compile(r"(?i)[\w./-]+\.(?:r|rmd|qmd)\b")
# With any of these, which package loads, or how, is settled only as the code runs.
_CHANGES_LOADING = re.compile(
    r"\.libPaths|lib\.loc|character\.only|Sys\.setenv|setHook|[uU]nload|install\.packages|renv|"
    r"java\.parameters|loadedNamespaces|isNamespaceLoaded"
)
_ALWAYS_LOADED = {"base", "compiler", "datasets", "graphics", "grDevices", "methods", "stats", "utils"}
# Loading the tidyverse does little. The second that it takes goes to these, which it loads as it is attached.
_ATTACHES = {"tidyverse": ("ggplot2", "tibble", "tidyr", "readr", "purrr", "dplyr", "stringr", "forcats")}


def is_package_name(text: str) -> bool:
    return re.fullmatch(PACKAGE_NAME, text) is not None


def _loaded_by(code: str) -> tuple[str, ...]:
    """The packages in library(a), require("a") and a::f, in the code's order."""
    tokens = lexer.code_tokens(code)
    named = [token for token, after in pairwise(tokens) if after.text in ("::", ":::")]
    for call in lexer.calls(code):
        if call.name in ("library", "require") and not call.is_method:
            named += _package_arguments(call)[:1]
    names = (token.value for token in sorted(named, key=lambda token: token.start))
    return tuple(dict.fromkeys(one for one in names if is_package_name(one) and one not in _ALWAYS_LOADED))


def _package_arguments(call: lexer.CallSite) -> list[lexer.Token]:
    """The arguments of library() or p_load() that are a package's name, and not a variable that holds one."""
    arguments = call.arguments
    if any(argument.name.startswith("char") for argument in arguments):
        return []
    return [one.tokens[0] for one in arguments if one.name in ("", "package") and len(one.tokens) == 1]


def packages_named(code: str) -> tuple[str, ...]:
    """The packages to load ahead of the code, in its own order."""
    named = () if _CHANGES_LOADING.search(lexer.without_comments(code)) else _loaded_by(code)
    return tuple(dict.fromkeys(one for name in named for one in (name, *_ATTACHES.get(name, ()))))


def packages_needed(code: str, folders: Sequence[Path], settings: Settings) -> set[str]:
    """The packages that the code loads by name, and those of the R files in `folders` that it names.

    Any that this misses are installed when R looks for them. These are known in time to be solved together,
    to be named together if they are lacking, and to be found by another R that the code starts.
    """
    found: set[str] = set()
    for text in _with_its_files(code, folders, settings, set()):
        pacman = (call for call in lexer.calls(text) if call.name == "p_load")
        listed = (token.value for call in pacman for token in _package_arguments(call))
        found.update(_loaded_by(text), filter(is_package_name, listed))
    return found


def from_git(code: str) -> list[str]:
    """The repositories that the code installs packages from, such as "acme/abind@v0.1"."""
    found = []
    for call in (call for call in lexer.calls(code) if _INSTALLS_FROM_GIT.fullmatch(call.name)):
        strings = {
            argument.name: [token.value for token in argument.tokens if token.kind == "string"]
            for argument in reversed(call.arguments)
        }
        revision = "".join(f"@{one}" for one in strings.get("ref", ()))
        named = (one for name in ("", "repo", "url", "pkg") for one in strings.get(name, ()))
        found += [one + revision for one in named if "/" in one]
    return found


def _with_its_files(code: str, folders: Sequence[Path], settings: Settings, seen: set[Path]) -> Iterator[str]:
    yield code
    for name in _CODE_FILE.findall(" ".join(lexer.strings(code))) if folders else ():
        # here("R", "a.R") contains only the end of its path.
        places = (file for folder in folders for file in (folder / name, folder / "R" / name))
        with contextlib.suppress(RtwinError, OSError):  # R will say so, if it comes to read the file.
            file = next((file.resolve() for file in places if file.is_file()), None)
            if file and file not in seen:
                seen.add(file)
                text = documents.r_text(file, settings)
                yield from _with_its_files(text, [*folders, file.parent], settings, seen)


def looked_for(code: str, packages: Iterable[str]) -> set[str]:
    """Those of `packages` that the code names and may look for in a listing, or have a cluster's Rs load."""
    return set(packages) & set(lexer.strings(code)) if ".packages" in code or "makeCluster" in code else set()


def listed_with(package: str, code: str) -> set[str]:
    """The packages that are in one vector with this one, as for lapply(c("a", "b"), library, ...)."""
    vectors = (
        [token.value for token in call.inside if token.kind == "string"]
        for call in lexer.calls(code)
        if call.name in ("c", "list") and not any(token.kind == "opening" for token in call.inside)
    )
    return {name for names in vectors if package in names for name in names if is_package_name(name)}


def climbs(code: str) -> list[str]:
    """The paths in the code that start with `..`."""
    return [string for string in lexer.strings(code) if string == ".." or string.startswith("../")]
