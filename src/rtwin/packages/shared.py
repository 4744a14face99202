"""One R for a long run of small calls of one function, since a clean start costs far more than the call.

It answers only calls that return quietly. One that stops, warns or draws is left to a clean R.
"""

import contextlib
import io
import math
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.bridge import live
from rtwin.bridge.codec import wire
from rtwin.bridge.codec.nodes import NULL, Node, text
from rtwin.bridge.installation.runtime import inherited
from rtwin.bridge.request import Request
from rtwin.calls import api, conversion
from rtwin.errors import RTimeout, RtwinError
from rtwin.message import Gap, Message
from rtwin.packages.outcomes import Answer
from rtwin.packages.pipes import POLL_SECONDS, Pipe
from rtwin.rcode import source

_CALLS_BEFORE_SHARING = 3
_IDLE_SECONDS = 1.0  # After this the R ends, so it holds no worker, and nothing that it loaded grows stale.
_R_FILES = Path(__file__).with_name("R")
_free_slots = threading.Semaphore(2)  # shared Rs at a time, so that clean calls always find a worker


class SharedR:
    def __init__(self, r: api.R, r_function: str) -> None:
        self._r, self._r_function = r, r_function
        self._lock = threading.Lock()
        self._session: _Session | None = None
        self._streak, self._last = 0, -math.inf

    def __del__(self) -> None:
        self._end()

    def _end(self) -> None:
        if self._session:
            self._session.end()

    def answer_to(self, names: Sequence[str], inputs: Mapping[str, Any]) -> Answer | None:
        """None if the call is one for a clean R. `names` has R's name for each input, or else ""."""
        with self._lock:
            self._streak = self._streak + 1 if time.monotonic() - self._last < _IDLE_SECONDS else 0
            if not (self._session and self._session.is_current()):
                self._end()
                self._session = self._started() if self._streak >= _CALLS_BEFORE_SHARING else None
            try:
                return self._session.answer_to(names, inputs) if self._session else None
            finally:
                self._last = time.monotonic()

    def _started(self) -> "_Session | None":
        request = api.code_request(self._r, self._r_function, {})
        may_share = request.settings.mode == "live" and not request.settings.echo and hasattr(os, "mkfifo")
        return _Session(request) if may_share and _free_slots.acquire(blocking=False) else None


class _SharedREnded(Exception):
    """The shared R has ended, so the call is left to a clean one."""


class _Session:
    def __init__(self, request: Request) -> None:
        self._settings, self._environment = request.settings, _environment_now()
        self._folder = Path(tempfile.mkdtemp(prefix="rtwin-shared-")).resolve()
        self._asked = Pipe(self._folder / "asked", self._check_alive)
        self._answered = io.BufferedReader(Pipe(self._folder / "answered", self._check_alive))
        self._busy, self._ended = threading.Lock(), threading.Event()
        self._used = time.monotonic()
        self._thread = threading.Thread(target=self._serve, args=(request,), daemon=True)
        self._thread.start()
        threading.Thread(target=self._end_when_idle, daemon=True).start()

    def _serve(self, request: Request) -> None:
        server = "\n".join((_R_FILES / f"{name}.R").read_text("utf-8") for name in ("state", "shared"))
        # As an input, since the bridge loads no package ahead of code that mentions what state.R does.
        serve = "eval(parse(text = c(.server, 'serve'), keep.source = FALSE), new.env(parent = baseenv()))"
        code = f"{serve}({request.code}, .named, .folder)"
        inputs = {
            ".server": text([server]),
            ".named": text(source.packages_named(request.code)),
            ".folder": text([str(self._folder)]),
        }
        endless = replace(self._settings, timeout=math.inf, writable=(*self._settings.writable, self._folder))
        # A clean R will meet the same fault, and report it.
        with contextlib.suppress(RtwinError, OSError, ValueError):
            live.run(replace(request, settings=endless, code=code, inputs=inputs))

    def _end_when_idle(self) -> None:
        while not self._ended.wait(POLL_SECONDS):
            with self._busy:
                if time.monotonic() - self._used > _IDLE_SECONDS:
                    self._ended.set()
        with contextlib.suppress(_SharedREnded, RTimeout):
            self._asked.send(b"".join(wire.serialize(NULL)))
        self._thread.join()
        self._asked.close()
        self._answered.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        _free_slots.release()

    def end(self) -> None:
        self._ended.set()

    def is_current(self) -> bool:
        return not self._ended.is_set() and self._environment == _environment_now()

    def answer_to(self, names: Sequence[str], inputs: Mapping[str, Any]) -> Answer | None:
        nodes = conversion.to_nodes(self._settings, inputs)
        message = Node("list", [_text(*names), *nodes.values()], {"names": _text("", *nodes)})
        # A clean R says why a value cannot cross.
        with self._busy, contextlib.suppress(_SharedREnded):
            answer = self._answer(message)
            with contextlib.suppress(RtwinError):
                return Answer(conversion.to_python(self._settings, answer, "result"))
        return None

    def _answer(self, message: Node) -> Node:
        if self._ended.is_set():
            raise _SharedREnded
        self._used = time.monotonic()
        try:
            self._asked.send(b"".join(wire.serialize(message)))
            return wire.read(self._answered)
        except BaseException:
            self._ended.set()
            if self._thread.is_alive():
                with contextlib.suppress(OSError, ValueError):
                    os.kill(int((self._folder / "pid").read_text()), signal.SIGKILL)
            raise
        finally:
            self._used = time.monotonic()

    def _check_alive(self) -> None:
        if not self._thread.is_alive():
            raise _SharedREnded
        if time.monotonic() - self._used > self._settings.timeout:
            raise RTimeout(
                Message("R was still running after {} s, and was stopped.", Gap(self._settings.timeout, "g"))
            )


def _environment_now() -> tuple[object, ...]:
    """What a clean R would take from this process, were it started now."""
    variables = inherited()
    variables.pop("PYTEST_CURRENT_TEST", None)  # or else no two tests could share
    return settings.current(), variables, os.getpid()


@lru_cache(maxsize=64)
def _text(*values: str) -> Node:
    return text(values)
