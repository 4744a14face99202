"""Add calls of trace's recorder to a module's syntax tree. Lines keep their numbers."""

from __future__ import annotations

import ast
from typing import Any

from .mark_prints import HOOK, is_compiled, with_builtins
from .recorder import LIVE, NAME, TraceRecorder

_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr)
_LOOPS = (ast.For, ast.While)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def start(job: dict[str, Any]) -> Any:
    """Start a recorder, and return the function that rewrites the port's code for it."""
    recorder = TraceRecorder(job)
    return lambda tree, file, source: instrumented(tree, file, recorder)


def instrumented(tree: ast.Module, file: str, recorder: TraceRecorder) -> ast.Module:
    tree.body = _Rewriter(file, recorder).block(tree.body, [])
    return with_builtins(tree, NAME, LIVE)


def _names(node: ast.AST) -> list[str]:
    names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    return [name for name in dict.fromkeys(names) if name != HOOK]


def _targets(node: ast.AST) -> list[str]:
    """The variables that a statement assigns to, or to a part of."""
    found = []
    for part in ast.walk(node):
        if isinstance(getattr(part, "ctx", None), ast.Store):
            while isinstance(part, (ast.Attribute, ast.Subscript)):
                part = part.value
            found += [part.id] if isinstance(part, ast.Name) else []
    return found


def _code(text: str, place: ast.stmt) -> Any:
    statement = ast.parse(text).body[0]
    for part in ast.walk(statement):
        ast.copy_location(part, place)
    return statement


class _Rewriter:
    """`within` is always the lines of the `if` and `for` heads around the code at hand."""

    def __init__(self, file: str, recorder: TraceRecorder) -> None:
        self._file, self._recorder = file, recorder

    def block(self, statements: list[ast.stmt], within: list[int]) -> list[ast.stmt]:
        return [new for statement in statements for new in self._statement(statement, within)]

    def _statement(self, node: ast.stmt, within: list[int]) -> list[ast.stmt]:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return [node]  # a docstring
        if isinstance(node, _SIMPLE):
            number = self._declare(node, "statement", within, _names(node))
            return self._while_live(number, node, [node, _code(f"{NAME}.end({number})", node)])
        if isinstance(node, ast.Return) and node.value:
            number = self._declare(node, "statement", within, _names(node))
            call = _code(f"{NAME}.returned({number})", node).value
            call.args.append(node.value)
            return self._while_live(number, node, [ast.copy_location(ast.Return(call), node)])
        if isinstance(node, _FUNCTIONS):
            self._function(node)
        elif isinstance(node, _LOOPS):
            number = self._declare(node, "loop", within, _names(node))
            self._inside(node, [*within, node.lineno])
            return self._around(node, number)
        elif isinstance(node, ast.ClassDef):
            for method in node.body:
                if isinstance(method, _FUNCTIONS):
                    self._function(method)
        else:
            self._inside(node, [*within, node.lineno] if isinstance(node, (ast.If, ast.With)) else within)
        return [node]

    def _inside(self, node: ast.AST, within: list[int]) -> None:
        for name in "body", "orelse", "finalbody":
            if hasattr(node, name):
                setattr(node, name, self.block(getattr(node, name), within))
        for branch in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            self._inside(branch, within)

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        if is_compiled(node):
            return
        parameters = [part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)]
        number = self._recorder.declare(self._file, node.lineno, node.lineno, "entry", [], parameters, [])
        node.body = self.block(node.body, [])
        entry = _code(f"if {LIVE}[{number}]: {NAME}.entered({number})", node)
        node.body.insert(int(ast.get_docstring(node) is not None), entry)

    def _declare(self, node: ast.stmt, kind: str, within: list[int], names: list[str]) -> int:
        last = node.end_lineno or node.lineno
        return self._recorder.declare(self._file, node.lineno, last, kind, within, names, _targets(node))

    def _while_live(self, number: int, node: ast.stmt, recorded: list[ast.stmt]) -> list[ast.stmt]:
        """Once the statement has run often enough, it costs only one `if`."""
        choice = _code(f"if {LIVE}[{number}]: {NAME}.begin({number})", node)
        choice.body += recorded
        choice.orelse = [node]
        return [choice]

    def _around(self, node: ast.stmt, number: int) -> list[ast.stmt]:
        begin, end = (
            _code(f"if {LIVE}[{number}]: {NAME}.{moment}({number})", node) for moment in ("begin", "end")
        )
        return [begin, node, end]
