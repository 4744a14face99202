"""Finds the Python that a test uses: its own function, and what that names in the project's files."""

import ast
import inspect
import linecache
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from rtwin.pytest_plugin.descriptions import is_mark
from rtwin.report.cases import Excerpt
from rtwin.results.user_code import is_in_project

_RTWIN = Path(__file__).resolve().parents[1]
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class _File:
    """A module's top-level statements, by the names that they bind."""

    def __init__(self, module: ModuleType, path: Path, root: Path) -> None:
        self.module = module
        self.name = path.relative_to(root).as_posix()
        self.lines = linecache.getlines(str(path))
        self.binding: dict[str, list[ast.stmt]] = {}
        for statement in ast.parse("".join(self.lines)).body:
            for name in set(_bound(statement)):
                self.binding.setdefault(name, []).append(statement)

    def excerpt(self, statement: ast.stmt) -> Excerpt:
        """The statement with the comment above it, and without the mark that the report shows anyway."""
        decorators = getattr(statement, "decorator_list", [])
        first = min(node.lineno for node in (statement, *decorators))
        while first > 1 and self.lines[first - 2].startswith("#"):
            first -= 1
        hidden = {
            line for node in decorators if is_mark(node) for line in range(node.lineno, node.end_lineno + 1)
        }
        numbers = range(first, (statement.end_lineno or first) + 1)
        return Excerpt(
            self.name, first, "".join(self.lines[n - 1] for n in numbers if n not in hidden).rstrip()
        )


def used_by(
    tests: ModuleType, name: str, fixtures: Iterable[Callable[..., Any]], root: Path
) -> tuple[tuple[Excerpt, ...], set[Path]]:
    """The statements behind a test (or its class) and its fixtures, and the files that it reaches into."""
    starts = [(tests, name), *filter(None, map(_definition_of, fixtures))]
    found = [_closure(*place_defined, tests, root) for place_defined in starts]
    excerpts = {excerpt for some, _ in found for excerpt in some}
    names = [name for _, some in found for name in some]
    in_order = sorted(excerpts, key=lambda excerpt: (names.index(excerpt.path), excerpt.line))
    return tuple(in_order), {root / name for name in names}


def _definition_of(value: object) -> tuple[ModuleType, str] | None:
    """The module of a function or class, and the top-level name that it has there."""
    if not inspect.isroutine(value) and not inspect.isclass(value):
        return None
    module = sys.modules.get(getattr(value, "__module__", None) or "")
    return (module, getattr(value, "__qualname__", "").partition(".")[0]) if module else None


@cache
def _file(module: ModuleType, root: Path) -> _File | None:
    """None unless the module is the project's own."""
    path = Path(getattr(module, "__file__", None) or "")
    if not is_in_project(path, root) or path.suffix != ".py" or path.resolve().is_relative_to(_RTWIN):
        return None
    try:
        return _File(module, path, root)
    except (OSError, SyntaxError):  # edited or removed since it was imported
        return None


@cache
def _closure(
    module: ModuleType, name: str, tests: ModuleType, root: Path
) -> tuple[frozenset[Excerpt], tuple[str, ...]]:
    excerpts: set[Excerpt] = set()
    files: dict[str, None] = {}
    seen: set[tuple[ModuleType, str]] = set()
    waiting = [(module, name)]
    while waiting:
        module, name = place = waiting.pop(0)
        if place in seen or not (file := _file(module, root)):
            continue
        seen.add(place)
        for statement in file.binding.get(name, []):
            files[file.name] = None
            # Another module's constants may be passwords, or data.
            if module is tests or isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom)):
                excerpts.add(file.excerpt(statement))
            waiting += _named(statement, module)
        if name in file.binding and (place_defined := _definition_of(vars(module).get(name))):
            waiting.append(place_defined)
    return frozenset(excerpts), tuple(files)


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, _DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
        yield from (inner.id for inner in ast.walk(node.value) if isinstance(inner, ast.Name))
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


def _named(statement: ast.stmt, module: ModuleType) -> Iterator[tuple[ModuleType, str]]:
    """Each name that the statement reads, with the module to look for it in."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield module, node.id
        elif isinstance(node, ast.Attribute) and (owner := _module_at(node.value, module)):
            yield owner, node.attr


def _module_at(node: ast.expr, module: ModuleType) -> ModuleType | None:
    value = None
    if isinstance(node, ast.Name):
        value = vars(module).get(node.id)
    elif isinstance(node, ast.Attribute) and (owner := _module_at(node.value, module)):
        value = vars(owner).get(node.attr)
    return value if isinstance(value, ModuleType) else None
