"""rtwin's end of the transfer of values to and from the port's process.

A fit arrives as an object with the same class names, whose attributes and methods are answered by a
process of the port's own Python. So a model family reads it as it would the fit itself, whatever
libraries rtwin's Python has. That process starts at the first question, and may write no file.
"""

import atexit
import builtins
import os
import subprocess
import sys
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.sandbox import guard
from rtwin.sandbox.in_port import transfer, transfer_server
from rtwin.sandbox.in_port.transfer import dumps
from rtwin.sandbox.in_port.transfer_kinds import NotCarried

__all__ = ["NotCarried", "dumps", "loads"]

_CACHES = ("TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR", "NUMBA_CACHE_DIR")


_BY_PARTS = Message("Compare its parts instead, such as the table of coefficients.")
_servers: dict[Path, "_FitServer"] = {}  # by the port's Python


def loads(data: bytes, python: Path, resolve: Callable[[Any], Any] | None = None) -> Any:
    """The value that the port's process wrote with `dumps`. `python` is the program that ran the port."""
    return transfer.loads(data, resolve, partial(_SavedFit, python))


class _RemoteObject:
    """Passes the questions about one object to the server that holds it."""

    def __init__(self, server: "_FitServer", address: int) -> None:
        self.server, self.address = server, address
        weakref.finalize(self, server.unused.append, address)

    def __call__(self, request: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self.server.ask(self.address, request, arguments, keywords)


class _SavedFit:
    """Is opened at the first question, and again if its server has stopped since."""

    def __init__(self, python: Path, saved: bytes) -> None:
        self._python, self._saved = python, saved
        self._opened: _RemoteObject | None = None

    def __call__(self, request: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._open()(request, *arguments, **keywords)

    @property
    def address(self) -> int:
        return self._open().address

    def _open(self) -> _RemoteObject:
        if self._opened is None or self._opened.server.has_stopped:
            if self._python not in _servers or _servers[self._python].has_stopped:
                _servers[self._python] = _FitServer(self._python)
            server = _servers[self._python]
            try:
                self._opened = _RemoteObject(server, server.ask(self._saved, "open", (), {}))
            except RtwinError:
                raise
            except Exception as error:
                template = "The port's fit could not be opened again ({}). {}"
                raise RtwinError(Message(template, Words(type(error).__name__), _BY_PARTS)) from error
        return self._opened


class _FitServer:
    """A guarded process of the port's Python, which runs `transfer_server`."""

    def __init__(self, python: Path) -> None:
        self.unused: deque[int] = deque()  # the addresses of objects that it may drop
        self._python, self._timeout = python, settings.current().timeout
        self._lock = threading.Lock()
        self._process = self._start()

    @property
    def has_stopped(self) -> bool:
        return self._process.poll() is not None

    def ask(self, address: bytes | int, request: str, arguments: Any, keywords: Any) -> Any:
        unused = [self.unused.popleft() for _ in range(len(self.unused))]
        data = self._exchange(dumps((unused, address, request, arguments, keywords), _address_of))
        error, answer = transfer.loads(data, None, partial(_RemoteObject, self))
        if error == "LeftOut":
            template = "The fit needs {}, which could not be saved with it. {}"
            raise RtwinError(Message(template, Name(answer), _BY_PARTS))
        if error:
            raise _error_class(error)(answer)
        return answer

    def _exchange(self, question: bytes) -> bytes:
        """A fit may hold the port's own code, such as a likelihood, so the answer has a time limit."""
        process, answer = self._process, None
        assert process.stdin
        assert process.stdout
        timer = threading.Timer(min(self._timeout, threading.TIMEOUT_MAX), process.kill)
        with self._lock:
            timer.start()
            try:
                with suppress(OSError):
                    transfer_server.send(process.stdin, question)
                    answer = transfer_server.receive(process.stdout)
            finally:
                timer.cancel()
                if answer is None:  # also after an interrupt, when the next answer would be this one's
                    process.kill()
                    process.wait()
        if answer is None:
            template = "{} stopped, or ran past the setting timeout, while it read the port's fit. {}"
            raise RtwinError(Message(template, Name(self._python), _BY_PARTS))
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        folder = tempfile.TemporaryDirectory(prefix="rtwin-fits-", ignore_cleanup_errors=True)
        search = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
        environment = {
            **os.environ,
            **dict.fromkeys(_CACHES, folder.name),
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in search),
            "PYTHONDONTWRITEBYTECODE": "1",
            "MPLBACKEND": "Agg",
        }
        guarded = [sys.executable, "-I", "-S", guard.__file__, folder.name, "--"]
        process = subprocess.Popen(
            [*guarded, str(self._python), transfer_server.__file__],
            cwd=folder.name,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(_stop, process, folder)
        return process


def _stop(process: subprocess.Popen[bytes], folder: tempfile.TemporaryDirectory[str]) -> None:
    process.kill()
    with suppress(OSError):  # a question may be left unsent
        process.communicate()
    folder.cleanup()


def _address_of(value: Any) -> int | None:
    fit = getattr(value, "_rtwin_ask", None)
    return fit.address if isinstance(fit, _SavedFit | _RemoteObject) else None


def _error_class(name: str) -> type[Exception]:
    kind = getattr(builtins, name, None)
    is_plain = isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, UnicodeError)
    return kind if is_plain else RuntimeError  # type: ignore[return-value]
