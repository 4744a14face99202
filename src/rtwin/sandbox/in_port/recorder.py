"""Write down what each statement of the port makes. trace/log.py describes the format."""

from __future__ import annotations

import builtins
import itertools
import json
import os
import sys
import threading
import time
import warnings
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any

from .tables import TableMaker
from .vectors import Vectors

# The rewritten code finds the recorder, and its list `live`, by these names.
NAME, LIVE = "__rtwin__", "__rtwin_live__"
RETURNED = "<returned>"


class TraceRecorder:
    def __init__(self, job: dict[str, Any]) -> None:
        self.live: list[bool] = []  # for each statement, whether its runs are still recorded
        self._statements: list[tuple[dict[str, Any], list[str], list[str]]] = []
        self._runs: list[int] = []
        self._most_runs = job["most_runs"]
        self._log = os.open(Path(job["folder"], "log"), os.O_WRONLY | os.O_CREAT)
        self._cells = Path(job["folder"], "cells").open("wb", buffering=0)  # noqa: SIM115
        self._vectors = itertools.count()
        self._tables = TableMaker(Vectors(self._keep), self._is_port_class)
        self._files: set[str] = set()
        self._serials = itertools.count(1)
        self._begun: dict[tuple[int, int], int] = {}  # by frame and statement
        self._scopes: dict[int, int] = {}  # by frame
        self._owner: tuple[int, int] | None = os.getpid(), threading.get_ident()
        setattr(builtins, NAME, self)
        setattr(builtins, LIVE, self.live)

    def __reduce__(self) -> Any:
        """joblib sends a function to another process with its globals. There nothing is recorded."""
        return SimpleNamespace, (), {"begin": int, "end": int, "entered": int, "returned": {}.get}

    def declare(
        self,
        file: str,
        first: int,
        last: int,
        kind: str,
        within: list[int],
        names: list[str],
        targets: list[str],
    ) -> int:
        """Returns the number by which the rewritten code names this statement."""
        place = {"file": file, "first": first, "last": last, "kind": kind, "within": within}
        self._statements.append((place, names, targets))
        self._files.add(file)
        self._runs.append(0)
        self.live.append(True)
        return len(self.live) - 1

    def begin(self, number: int) -> None:
        self._begin(number, sys._getframe(1))

    def end(self, number: int) -> None:
        self._end(number, sys._getframe(1), {})

    def entered(self, number: int) -> None:
        frame = sys._getframe(1)
        self._scopes[id(frame)] = next(self._serials)
        self._begin(number, frame)
        self._end(number, frame, {})

    def returned(self, number: int, value: Any) -> Any:
        self._end(number, sys._getframe(1), {RETURNED: value})
        return value

    def _begin(self, number: int, frame: FrameType) -> None:
        if self._owner == (os.getpid(), threading.get_ident()):
            serial = self._begun[id(frame), number] = next(self._serials)
            scope = 0 if frame.f_locals is frame.f_globals else self._scopes.get(id(frame), serial)
            self._write({"begin": serial, "scope": scope, **self._statements[number][0]})

    def _end(self, number: int, frame: FrameType, more: dict[str, Any]) -> None:
        serial = self._begun.pop((id(frame), number), None)
        self._runs[number] += 1
        self.live[number] = self._runs[number] < self._most_runs
        if serial is None or self._owner != (os.getpid(), threading.get_ident()):
            return
        ended = time.time()
        _, names, targets = self._statements[number]
        local, others = {**frame.f_locals, **more}, frame.f_globals
        owner, self._owner = self._owner, None  # Looking at a lazy value may run the port's functions.
        try:
            values = [
                {
                    "name": name,
                    "target": name in targets or name in more,
                    "local": name in local,
                    "tables": tables,
                }
                for name in (*names, *more)
                if (tables := self._look_at(local[name] if name in local else others.get(name)))
            ]
        finally:
            self._owner = owner
        self._write({"end": serial, "time": ended, "values": values})

    def _look_at(self, value: Any) -> list[dict[str, Any]]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return self._tables.of(value)

    def _is_port_class(self, kind: type) -> bool:
        return getattr(sys.modules.get(kind.__module__), "__file__", None) in self._files

    def _keep(self, kind: str, length: int, content: bytes) -> None:
        at = self._cells.tell()
        self._cells.write(content)
        self._write(
            {"vector": next(self._vectors), "kind": kind, "length": length, "at": at, "size": len(content)}
        )

    def _write(self, line: dict[str, Any]) -> None:
        os.write(self._log, f"{json.dumps(line)}\n".encode())
