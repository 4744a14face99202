"""Mark the places in a module's syntax tree where the port shows a value. Lines keep their numbers.

A marked expression `x` becomes `HOOK(number, x)`, which has the same value.
"""

from __future__ import annotations

import ast
from typing import Any, NamedTuple

HOOK = "__rtwin_shown__"

_PRINTERS = {"print", "display", "pprint", "pp", "echo"}
_LOGGERS = {"logging", "logger", "log", "LOGGER", "LOG", "_logger", "_log", "stdout", "stderr"}
_LOG_METHODS = {"info", "warning", "write"}
_SUMMARIES = {"summary", "summary2", "print_summary", "tidy"}
_TEXT_MAKERS = {"to_string", "to_markdown"}
# numba compiles a function's own byte code, and would refuse the recorder's calls.
_COMPILERS = {"jit", "njit", "vectorize", "guvectorize", "cfunc", "stencil"}


class PrintMark(NamedTuple):
    """`kind` says what the marked expression is.

    print, log: the function in a call that prints. as_text: a method that makes a table into text.
    expression: a bare expression at the top level. formatted: a value in an f-string.
    summarised: what `.summary` is asked of. main: the local variables of main(), as it ends.
    counters: no expression; its `names` are the variables that the module's loops leave behind.
    """

    kind: str
    file: str
    line: int  # of the statement
    code: str
    names: tuple[str, ...]
    origins: dict[str, str]  # for some of those names, the code that last assigns to it above this line


def mark_prints(tree: ast.Module, file: str, source: str, marks: list[PrintMark]) -> ast.Module:
    """The tree with its marks, which are also appended to `marks`."""
    marker = _Marker(file, source, marks)
    marked: ast.Module = marker.visit(tree)
    marks.append(PrintMark("counters", file, 0, "", tuple(marker.counters), {}))
    return with_builtins(marked, HOOK)


def with_builtins(tree: ast.Module, *names: str) -> ast.Module:
    """The module with these built-in names imported, and ready to be compiled.

    joblib sends a function to another process with the globals that it names, but with no builtins.
    """
    futures = [at for at, one in enumerate(tree.body) if getattr(one, "module", None) == "__future__"]
    start = max([int(ast.get_docstring(tree) is not None), *(at + 1 for at in futures)])
    tree.body.insert(start, ast.ImportFrom("builtins", [ast.alias(name, None) for name in names], 0))
    return ast.fix_missing_locations(tree)


def is_compiled(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    parts = [part for decorator in function.decorator_list for part in ast.walk(decorator)]
    return any(_last_name(part) in _COMPILERS for part in parts)


def _last_name(node: ast.AST) -> str:
    return getattr(node, "attr", getattr(node, "id", ""))


class _Marker(ast.NodeTransformer):
    def __init__(self, file: str, source: str, marks: list[PrintMark]) -> None:
        self._file, self._lines, self._marks = file, source.split("\n"), marks
        self._statement: Any = None
        self._assigned: dict[str, str] = {}
        self.counters: set[str] = set()
        self._is_kept = True  # outside any function but main()
        self._is_top_level = True  # outside any function or loop
        self._is_printed = False  # within the arguments of a call that prints

    def visit(self, node: ast.AST) -> Any:
        before = self._statement, self._is_top_level
        if isinstance(node, ast.stmt):
            self._statement = node
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.For, ast.While)):
            self._is_top_level = False
        found = super().visit(node)
        self._statement, self._is_top_level = before
        return found

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        if is_compiled(node):
            return node
        was_kept, self._is_kept = self._is_kept, node.name == "main"
        self.generic_visit(node)
        self._is_kept = was_kept
        if node.name == "main":
            start = int(ast.get_docstring(node) is not None)
            its_locals = self._marked("main", ast.Call(ast.Name("locals", ast.Load()), [], []))
            # As a condition, the mark is not a statement that a trace would record.
            body = ast.Try(node.body[start:] or [ast.Pass()], [], [], [ast.If(its_locals, [ast.Pass()], [])])
            node.body[start:] = [ast.copy_location(body, node.body[0])]
        return node

    def visit_Assign(self, node: ast.Assign) -> Any:
        self.generic_visit(node)
        for target in node.targets:
            for name in target.elts if isinstance(target, ast.Tuple) else [target]:
                if isinstance(name, ast.Name):
                    self._assigned[name.id] = self._code(node)
                    if self._is_kept:
                        self.counters.discard(name.id)
        return node

    def visit_For(self, node: ast.For) -> Any:
        if self._is_kept:
            self.counters.update(part.id for part in ast.walk(node.target) if isinstance(part, ast.Name))
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        is_call = isinstance(node.value, ast.Call)
        is_shown_already = is_call and self._printing_kind(node.value) is not None
        self.generic_visit(node)
        if self._is_top_level and not is_shown_already and not isinstance(node.value, ast.Constant):
            node.value = self._marked("expression", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        kind, was_printed = self._printing_kind(node), self._is_printed
        self._is_printed = was_printed or kind is not None
        self.generic_visit(node)
        self._is_printed = was_printed
        if kind:
            node.func = self._marked(kind, node.func)
        elif was_printed and isinstance(node.func, ast.Attribute) and node.func.attr in _TEXT_MAKERS:
            node.func = self._marked("as_text", node.func)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        self.generic_visit(node)
        if self._is_printed and node.format_spec is None:
            node.value = self._marked("formatted", node.value)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if node.attr in _SUMMARIES and isinstance(node.ctx, ast.Load):
            node.value = self._marked("summarised", node.value)
        return node

    @staticmethod
    def _printing_kind(call: Any) -> str | None:
        name = _last_name(call.func)
        if name in _PRINTERS:
            return "print"
        is_logged = name in _LOG_METHODS and _last_name(getattr(call.func, "value", call)) in _LOGGERS
        return "log" if is_logged else None

    def _code(self, statement: Any) -> str:
        last = statement.lineno if hasattr(statement, "body") else statement.end_lineno
        return "\n".join(self._lines[statement.lineno - 1 : last]).strip()

    def _marked(self, kind: str, node: ast.expr) -> ast.expr:
        statement = self._statement
        found = (part.id for part in ast.walk(statement) if isinstance(part, ast.Name) and part.id != HOOK)
        names = tuple(dict.fromkeys(found))
        origins = {name: self._assigned[name] for name in names if name in self._assigned}
        self._marks.append(
            PrintMark(kind, self._file, statement.lineno, self._code(statement), names, origins)
        )
        call = ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(len(self._marks) - 1), node], [])
        return ast.copy_location(call, node) if hasattr(node, "lineno") else call
