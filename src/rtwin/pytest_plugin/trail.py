"""The files behind a test, for the audit trail: the code that it runs or imports, and its data."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from rtwin import settings
from rtwin.pytest_plugin.opened import OpenedFiles
from rtwin.report.cases import Excerpt
from rtwin.report.provenance import digest
from rtwin.results.user_code import is_in_project

_RTWIN = Path(__file__).resolve().parents[1]


def hashes(excerpts: Iterable[Excerpt], files: Iterable[Path], opened: OpenedFiles) -> dict[str, str]:
    """SHA-256 by path. A module is imported once, so what it imports and reads then counts for every test."""
    root, found = opened.root, {}
    waiting = [_path(root, name) for name in dict.fromkeys(excerpt.path for excerpt in excerpts)]
    waiting += [file for excerpt in excerpts for file in _named_in(excerpt, root)]
    waiting += sorted(files)
    for file in waiting:  # which grows
        if file not in found and (hashed := digest(file)):
            found[file] = hashed
            waiting += [*_imported_by(file, root), *sorted(opened.at_import.get(file, ()))]
    return {_name(file, root): hashed for file, hashed in found.items()}


def scripts(files: Iterable[Path], opened: OpenedFiles) -> Iterator[Excerpt]:
    """Each file that was run and not imported, as by runpy. It is shown whole."""
    if run := opened.run.intersection(files):
        modules = {getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())}
        for file in sorted(run):
            if str(file) not in modules and file.is_file():
                yield Excerpt(_name(file, opened.root), 1, file.read_text("utf-8-sig", "replace").rstrip())


@cache
def _path(root: Path, name: str) -> Path:
    return root / name


@cache
def _name(file: Path, root: Path) -> str:
    return settings.current().relative(file) if file.is_relative_to(root) else file.as_posix()


@cache
def _named_in(excerpt: Excerpt, root: Path) -> list[Path]:
    """The files that its text names. polars, Arrow and SQLite open files unseen by Python."""
    folders = dict.fromkeys((root, (root / excerpt.path).parent))
    texts = [
        node.value
        for node in _nodes(excerpt.text)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and 0 < node.value.find(".") < 200
    ]
    named = (folder / text for text in texts for folder in folders if ".." not in text)
    return [file for file in named if is_in_project(file, root) and digest(file)]


@cache
def _imported_by(file: Path, root: Path) -> list[Path]:
    if file.suffix != ".py":
        return []
    loaded = {getattr(one, "__dict__", {}).get("__file__"): one for one in list(sys.modules.values())}
    package = getattr(loaded.get(str(file)), "__package__", None) or ""
    names = [name for node in _nodes(file.read_bytes()) for name in _modules_named(node, package)]
    with_parents = (name.rsplit(".", depth)[0] for name in names for depth in range(name.count(".") + 1))
    files = (getattr(sys.modules.get(name), "__file__", None) for name in with_parents)
    paths = map(Path, dict.fromkeys(filter(None, files)))
    return [path for path in paths if is_in_project(path, root) and not path.is_relative_to(_RTWIN)]


def _modules_named(node: ast.AST, package: str) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.level <= len(package and package.split(".")):
        package_name = resolve_name("." * node.level + (node.module or ""), package)
        return [f"{package_name}.{alias.name}" for alias in node.names]
    return []


def _nodes(code: str | bytes) -> Iterator[ast.AST]:
    try:
        return ast.walk(ast.parse(code))
    except (SyntaxError, ValueError):
        return iter(())
