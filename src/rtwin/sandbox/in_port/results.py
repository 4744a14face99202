"""Write down what the port prints, and the variables that it ends with.

rtwin/scripts/results/record.py describes the format.
"""

from __future__ import annotations

import ast
import builtins
import importlib.util
import itertools
import json
import math
import numbers
import os
import re
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from . import transfer
from .mark_prints import HOOK, PrintMark, mark_prints
from .transfer_fits import is_from_modelling_library
from .transfer_kinds import library_of

_PLOTTING = {"altair", "bokeh", "matplotlib", "plotly", "plotnine", "seaborn", "IPython"}


def start(job: dict[str, Any]) -> Callable[[ast.Module, str, bytes], ast.Module]:
    recorder = ResultRecorder(job)
    setattr(builtins, HOOK, recorder)
    return recorder.rewrite


def finish(main_globals: dict[str, Any]) -> None:
    getattr(builtins, HOOK).finish(main_globals)


class ResultRecorder:
    """The marked code calls this with a mark's number and a value, and goes on with what it returns."""

    def __init__(self, job: dict[str, Any]) -> None:
        self._folder, self._most_prints = job["folder"], job["most_prints"]
        self._log = Path(job["folder"], "results").open("ab", buffering=0)  # noqa: SIM115
        self._values = Path(job["folder"], "values").open("ab", buffering=0)  # noqa: SIM115
        self._pid, self._lock = os.getpid(), threading.RLock()
        self._marks: list[PrintMark] = []
        self._numbers: dict[tuple[str, int], int] = {}  # of the statements, by file and line
        self._prints: Counter[int] = Counter()
        self._clock = itertools.count(1)
        self._as_text: list[tuple[str, Any]] = []  # the tables that were made into text since the last print
        self._last_fit: dict[str, Any] = {}  # by variable, so that a fit is not saved for each number shown
        self._main_locals: dict[str, Any] = {}
        self._is_busy = False
        self._most_cells, self._pictures = job["most_cells"], job["pictures"]
        self._start, self._began = Path.cwd(), time.time()
        self._has_written: bool | None = None

    def __reduce__(self) -> Any:
        """joblib sends a function to another process with its globals. There this only returns the value."""
        return getattr, ({}, "get")

    def rewrite(self, tree: ast.Module, file: str, source: bytes) -> ast.Module:
        code = importlib.util.decode_source(source)
        with Path(self._folder, "followed").open("a", encoding="utf-8") as followed:
            followed.write(f"{file}\n")
        self._write({"code": code})
        return mark_prints(tree, file, code, self._marks)

    def __call__(self, number: int, value: Any) -> Any:
        mark = self._marks[number]
        if mark.kind == "main":
            self._main_locals = dict(value)
        elif self._is_busy or os.getpid() != self._pid or self._prints[number] > self._most_prints:
            pass
        elif mark.kind in ("print", "log"):
            return self._printer(number, value, sys._getframe(1))
        elif mark.kind == "as_text":
            return self._text_maker(value)
        elif mark.kind == "formatted":
            if not _is_text(value):
                self._as_text.append((format(value), value))
        elif mark.kind == "expression" or _is_fit(value):
            self._record(number, [value], "", sys._getframe(1))
        return value

    def finish(self, main_globals: dict[str, Any]) -> None:
        files = main_globals.get("__file__"), *(mark.file for mark in self._marks if mark.kind == "main")
        loops = (mark for mark in self._marks if mark.kind == "counters" and mark.file in files)
        counters = {name for mark in loops for name in mark.names}
        for name, value in {**main_globals, **self._main_locals}.items():
            if not name.startswith("_") and name not in counters and _is_data(value):
                is_kept = _cells_in(value) <= self._most_cells or not self._has_written_files()
                self._write({"variable": name, "value": self._save(value) if is_kept else None})

    def _has_written_files(self) -> bool:
        if self._has_written is None:
            files = (Path(folder, name) for folder, _, names in os.walk(self._start) for name in names)
            outputs = (file for file in files if not re.search(self._pictures, file.name, re.IGNORECASE))
            self._has_written = any(file.lstat().st_mtime > self._began for file in outputs)
        return self._has_written

    def _printer(self, number: int, function: Callable[..., Any], frame: Any) -> Callable[..., Any]:
        def printer(*values: Any, **keywords: Any) -> Any:
            if keywords.get("file") in (None, sys.stdout, sys.stderr):
                shown = list(values)
                if self._marks[number].kind == "log":
                    shown = _log_message(values)
                separator = keywords.get("sep")
                end = keywords.get("end")
                spaced = [part for one in shown for part in (" " if separator is None else separator, one)]
                self._record(number, spaced[1:], "\n" if end is None else end, frame)
            return function(*values, **keywords)

        return printer

    def _text_maker(self, method: Any) -> Callable[..., Any]:
        def make(*arguments: Any, **keywords: Any) -> Any:
            text = method(*arguments, **keywords)
            if isinstance(text, str) and hasattr(method, "__self__"):
                self._as_text.append((text, method.__self__))
            return text

        return make

    def _record(self, number: int, values: list[Any], end: str, frame: Any) -> None:
        with self._lock:
            self._is_busy = True  # Formatting a value may run the port's own code.
            try:
                self._write_printed(number, values, end, frame)
            finally:
                self._is_busy, self._as_text = False, []

    def _write_printed(self, number: int, values: list[Any], end: str, frame: Any) -> None:
        mark = self._marks[number]
        parts = [part for value in values for part in self._split(value) if _is_data(part)]
        if not parts:
            return
        statement = self._statement(mark)
        self._prints[number] += 1
        if self._prints[number] > self._most_prints:
            self._write({"too_many": statement})
            return

        def write(**content: Any) -> None:
            bare = {"bare": True} if mark.kind == "expression" else {}
            self._write({"printed": statement, "time": next(self._clock), **bare, **content})

        for is_text, run in itertools.groupby([*parts, end], _is_text):
            if not is_text:
                for value in run:
                    write(value=self._save(value))
            elif any(pieces := list(map(_as_piece, run))) or 0 in pieces:
                write(text=pieces)
        # A statement that prints a part of a fit, such as fit.params, shows that fit.
        for name in mark.names:
            value = frame.f_locals.get(name, frame.f_globals.get(name))
            is_whole = any(value is part for part in parts)
            if _is_fit(value) and not is_whole and self._last_fit.get(name) is not value:
                write(value=self._save(value), behind=name)
            # A bare model.fit(X, y) gives the model, newly fitted, and may not show it.
            is_refitted = is_whole and mark.kind == "expression"
            self._last_fit[name] = value if _is_fit(value) and not is_refitted else None

    def _split(self, value: Any) -> list[Any]:
        """Text that holds a table, as in f"Totals:\\n{totals}", as text and that table."""
        if isinstance(value, str):
            for text, table in self._as_text:
                before, found, after = value.partition(text) if text else (value, "", "")
                if found:
                    return [*self._split(before), table, *self._split(after)]
        return [value]

    def _statement(self, mark: PrintMark) -> int:
        place = mark.file, mark.line
        if place not in self._numbers:
            self._numbers[place] = len(self._numbers) + 1
            about = {"file": mark.file, "line": mark.line, "code": mark.code, "origins": mark.origins}
            self._write({"statement": self._numbers[place], **about})
        return self._numbers[place]

    def _save(self, value: Any) -> int:
        """Where the value starts in the file of values."""
        content, start = transfer.dumps(value), self._values.tell()
        self._values.write(len(content).to_bytes(8, "little"))
        self._values.write(content)
        return start

    def _write(self, line: dict[str, Any]) -> None:
        self._log.write(f"{json.dumps(line)}\n".encode())


def _log_message(arguments: tuple[Any, ...]) -> list[Any]:
    try:
        return [arguments[0] % arguments[1:]] if len(arguments) > 1 else list(arguments)
    except (TypeError, ValueError):  # logging reports this itself, and goes on
        return list(arguments)


def _cells_in(value: Any) -> int:
    if library_of(type(value)) in ("numpy", "pandas", "polars", "pyarrow"):
        return math.prod(getattr(value, "shape", ()))
    return len(value) if isinstance(value, (list, tuple, dict, set)) else 0


def _is_text(value: Any) -> bool:
    """Whether it is one number or word, and so a piece of a line of text."""
    is_numpy_scalar = library_of(type(value)) == "numpy" and getattr(value, "ndim", 1) == 0
    return isinstance(value, (str, numbers.Number, os.PathLike)) or is_numpy_scalar


def _as_piece(value: Any) -> str | float:
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return str(value)


def _is_fit(value: Any) -> bool:
    return is_from_modelling_library(type(value)) and _is_data(value)


def _is_data(value: Any) -> bool:
    if isinstance(value, (list, tuple)) and value:
        value = value[-1]  # ax.plot() returns a list of lines
    kind = type(value)
    # A summary is text about a fit. The fit itself is recorded where `.summary` is asked for.
    is_summary = is_from_modelling_library(kind) and kind.__name__ in ("Summary", "SimpleTable")
    is_code = isinstance(value, (ModuleType, type)) or (
        callable(value) and not is_from_modelling_library(kind)
    )
    return not (value is None or is_code or is_summary or library_of(kind) in _PLOTTING)
