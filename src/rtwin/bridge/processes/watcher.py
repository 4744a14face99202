"""A thread that watches a call while its caller waits: its time, its output, and R's requests for packages.

R asks for packages by a file NAME.ask in the call's folder, and waits for NAME.answer. R may write nowhere
else, and the packages are installed here, by the process that holds the settings.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rtwin.bridge.installation import cache

Answer = Callable[[Sequence[str]], Mapping[str, str]]

_MOST_CONSOLE_BYTES = 16_000_000
_POLL_SECONDS = 0.02


class Watcher(threading.Thread):
    def __init__(
        self, console: Path, timeout: float, stop: Callable[[], None], answer: Answer | None
    ) -> None:
        super().__init__(daemon=True)
        self.ended = threading.Event()
        self.error: Exception | None = None  # why it stopped the worker
        self._console, self._stop_worker, self._answer = console, stop, answer
        self._deadline = time.monotonic() + timeout

    def run(self) -> None:
        try:
            while not self.ended.wait(min(_POLL_SECONDS, self._deadline - time.monotonic())):
                if time.monotonic() >= self._deadline:
                    raise TimeoutError
                with contextlib.suppress(OSError):  # Endless printing must not fill the disk.
                    if self._console.stat().st_size > _MOST_CONSOLE_BYTES:
                        os.truncate(self._console, 0)
                self._supply_packages()
        except Exception as error:
            if not self.ended.is_set():
                self.error = error
                self._stop_worker()

    def _supply_packages(self) -> None:
        for ask in self._console.parent.glob("*.ask"):
            assert self._answer
            began = time.monotonic()
            variables = self._answer(ask.read_text("utf-8", errors="replace").split())
            ask.unlink()
            lines = "".join(f"{name}={value}\n" for name, value in variables.items())
            cache.write(ask.with_suffix(".answer"), os.fsencode(lines))
            self._deadline += time.monotonic() - began  # Installing does not count towards the limit.
