"""The engine wherever rpy2 cannot be forked: a new Rscript for each call, started while the last one runs."""

from __future__ import annotations

import itertools
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from ...sandbox import guard, supervisor
from .protocol import START_FILE, MessagePipe, WorkerCall, Writable, preparation

_numbers = itertools.count()


def quoted(text: str) -> str:
    """Text as an R string in ASCII, which reads the same under any console's code page."""
    content = text.encode("utf-8", "surrogateescape")
    return '"' + re.sub(rb"[^\w /.:=-]", lambda byte: b"\\x%02x" % ord(byte[0]), content).decode() + '"'


def _vector(texts: Iterable[str]) -> str:
    return "as.character(c(" + ", ".join(map(quoted, texts)) + "))"


def _setting(changes: Mapping[str, str | None]) -> str:
    values = {name: value for name, value in changes.items() if value is not None}
    unset = changes.keys() - values.keys()
    return f"set_variables({_vector(values)}, {_vector(values.values())}, {_vector(unset)})"


class RscriptProcess:
    """An Rscript that reads its program from a pipe, and so waits at no cost to be told more."""

    def __init__(self, program: str, writable: Writable) -> None:
        self.writable = writable
        self.prepared_for = ""
        self.folder = Path(f"r-{next(_numbers)}").absolute()
        self.folder.mkdir()
        self._unread, writing = os.pipe()
        self._commands = os.fdopen(writing, "wb", buffering=0)
        with (self.folder / "console").open("ab") as console:
            self.process = subprocess.Popen(
                [program, "--no-save", "--no-restore", "--no-site-file", "--no-init-file", "-"],
                stdin=self._unread,
                stdout=console,
                stderr=console,
                env={**os.environ, **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self.folder))},
                preexec_fn=partial(guard.confine, writable) if guard.available() else None,
            )
        # rtwin's functions wait in an option, which each command takes out of the script's sight.
        self._commands.write(
            f"options(rtwin = local({{ sys.source({quoted(START_FILE.as_posix())}, environment(), "
            f"keep.source = FALSE); start({quoted(START_FILE.parent.as_posix())}); environment() }}, "
            "new.env(parent = baseenv())))\n".encode()
        )
        self._do("rehearse()", self._mark("started"))

    def _do(self, *calls: str) -> None:
        """The calls go in a file, since R's console cuts a long line, even within an escape."""
        file = self.folder / f"{next(_numbers)}.R"
        file.write_text("\n".join(calls), "ascii")
        code = f"parse({quoted(file.as_posix())}, keep.source = FALSE)"
        self._commands.write(f"invisible(eval({code}, getOption('rtwin')))\n".encode())

    def _mark(self, name: str, if_true: str = "TRUE") -> str:
        return f"if ({if_true}) file.create({quoted((self.folder / name).as_posix())})"

    def reaches(self, mark: str) -> bool:
        """Wait until R has left the mark, or has ended without."""
        began = time.monotonic()
        while not (self.folder / mark).exists():
            if self.process.poll() is not None:
                return (self.folder / mark).exists()
            time.sleep(min(0.001 + (time.monotonic() - began) / 100, 0.05))  # adds 1% to a long wait
        return True

    def prepare(self, call: WorkerCall) -> None:
        self.prepared_for = preparation(call)
        loading = f"load_ahead({_vector(call['packages'])})"
        self._do(_setting(call["libraries"]), self._mark("fit", loading), self._mark("prepared"))

    def is_fit(self) -> bool:
        return self.reaches("prepared") and (self.folder / "fit").exists()

    def begin(self, call: WorkerCall) -> None:
        folder = Path(call["folder"])
        os.link(self.folder / "console", folder / "console")
        self._do(
            self._mark("begun"),
            "options(rtwin = NULL)",
            _setting({**call["environment"], **call["libraries"]}),
            f"run_call({quoted(folder.as_posix())})",
            self._mark("ended"),
            "repeat Sys.sleep(60)",  # R is then killed, as a fork is: no exit hook runs on either engine.
        )
        # R has now read all of its program. Only the script can read what comes after.
        if self.reaches("begun"):
            self._commands.write(b"\n")
        self._commands.close()

    def finish(self, call: WorkerCall) -> int:
        status = 0 if self.reaches("ended") else self.process.wait()
        if not os.read(self._unread, 1):
            Path(call["folder"], "read-stdin").touch()
        return status

    def discard(self) -> None:
        supervisor.kill(self.process)
        self._commands.close()
        os.close(self._unread)
        supervisor.remove(self.folder)


class Spares:
    """The Rs that wait: a bare one, and one with the last call's packages, which the next often names too."""

    def __init__(self, program: str) -> None:
        self.program = program
        self.waiting: list[RscriptProcess] = []
        self.unfit = {""}

    def take(self, call: WorkerCall) -> RscriptProcess:
        key = preparation(call)
        if key not in self.unfit:
            r = self._pop(key, call) or self._bare(call)
            if not r.prepared_for:
                r.prepare(call)
            if r.is_fit():
                return r
            self.unfit.add(key)
            r.discard()
        return self._bare(call)

    def restock(self, call: WorkerCall) -> None:
        wanted = {"", preparation(call)} - (self.unfit - {""})
        for r in list(self.waiting):
            if r.prepared_for not in wanted or r.writable != call["writable"] or r.process.poll() is not None:
                self.waiting.remove(r)
                r.discard()
        for key in wanted - {r.prepared_for for r in self.waiting}:
            self.waiting.append(RscriptProcess(self.program, call["writable"]))
            if key:
                self.waiting[-1].prepare(call)

    def _bare(self, call: WorkerCall) -> RscriptProcess:
        return self._pop("", call) or RscriptProcess(self.program, call["writable"])

    def _pop(self, key: str, call: WorkerCall) -> RscriptProcess | None:
        for r in self.waiting:
            if (r.prepared_for, r.writable, r.process.poll()) == (key, call["writable"], None):
                self.waiting.remove(r)
                return r
        return None


def serve(pipe: MessagePipe, program: str) -> None:
    writable = pipe.receive()
    supervisor.adopt_orphans()
    spares = Spares(program)
    first = RscriptProcess(program, writable)
    if not first.reaches("started"):
        sys.exit((first.folder / "console").read_text("utf-8", errors="replace"))
    spares.waiting.append(first)
    pipe.send({"versions": {}})
    for call in pipe.calls():
        r = spares.take(call)
        r.begin(call)
        spares.restock(call)
        status = r.finish(call)
        r.discard()
        supervisor.kill_children([spare.process.pid for spare in spares.waiting])
        pipe.send(status)
