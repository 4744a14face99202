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
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.sandbox import guard
from rtwin.sandbox.in_port import transfer, transfer_server
from rtwin.sandbox.in_port.transfer import dumps
from rtwin.sandbox.in_port.transfer_kinds import NotCarried

__all__ = ["NotCarried", "dumps", "loads"]

_CACHES = ("TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR", "NUMBA_CACHE_DIR")


def loads(data: bytes, python: Path, resolve: Callable[[Any], Any] | None = None) -> Any:
    """The value that the port's process wrote with `dumps`. `python` is the program that ran the port."""
    return transfer.loads(data, resolve, _server(python).open_fit)


class _Fit:
    """Passes the questions about one object to the server. A saved fit is opened at the first."""

    def __init__(self, server: "_Server", address: bytes | int) -> None:
        self._server, self._address = server, address

    @property
    def address(self) -> int:
        if isinstance(self._address, bytes):
            try:
                self._address = int(self._server.ask(self._address, "open", (), {}))
            except RtwinError:
                raise
            except Exception as error:
                why = Words(type(error).__name__)
                raise RtwinError(
                    Message("The port's fit could not be opened again ({}). {}", why, _BY_PARTS)
                ) from error
        return self._address

    def __call__(self, request: str, /, *arguments: Any, **keywords: Any) -> Any:
        # numpy and copy ask every object for special methods. Those that it has are already on its class.
        if request == "__getattr__" and arguments[0].startswith("__"):
            raise AttributeError(arguments[0])
        return self._server.ask(self.address, request, arguments, keywords)


_BY_PARTS = Message("Compare its parts instead, such as the table of coefficients.")


class _Server:
    def __init__(self, python: Path) -> None:
        self._python = python
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def open_fit(self, address: bytes | int) -> _Fit:
        return _Fit(self, address)

    def ask(self, address: bytes | int, request: str, arguments: Any, keywords: Any) -> Any:
        question = dumps((address, request, arguments, keywords), _address_of)
        with self._lock:
            process = self._process = self._process or self._start()
            assert process.stdin and process.stdout  # noqa: PT018
            try:
                transfer_server.send(process.stdin, question)
                data = transfer_server.receive(process.stdout)
            except OSError:
                data = None
        if data is None:
            raise RtwinError(Message("{} stopped while it read a fit. {}", Name(self._python), _BY_PARTS))
        error, answer = transfer.loads(data, None, self.open_fit)
        if error == "LeftOut":
            text = "The fit needs {}, which could not be saved with it. {}"
            raise RtwinError(Message(text, Name(answer), _BY_PARTS))
        if error:
            raise _error_class(error)(answer)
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
    process.communicate()
    folder.cleanup()


@cache
def _server(python: Path) -> _Server:
    return _Server(python)


def _address_of(value: Any) -> int | None:
    fit = getattr(value, "_rtwin_ask", None)
    return fit.address if isinstance(fit, _Fit) else None


def _error_class(name: str) -> type[Exception]:
    kind = getattr(builtins, name, None)
    is_plain = isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, UnicodeError)
    return kind if is_plain else RuntimeError  # type: ignore[return-value]
