"""Progress on standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

FIRST_SECONDS = 4  # work that is quicker than this prints nothing
LONGEST_PAUSE = 30  # seconds between two lines; the pause doubles up to this

# Within `with progress.uncaptured():` output goes to the terminal. The pytest plugin replaces this.
uncaptured: Callable[[], AbstractContextManager[object]] = nullcontext


@dataclass
class Task:
    """Work in progress. Set `title` and `done` as it goes. The title must hold no data."""

    title: str
    total: int | None = None
    done: int = 0


def say(line: str) -> None:
    """Print a line that reaches the terminal even while pytest captures a test's output."""
    with uncaptured():
        print(line, file=sys.stderr, flush=True)


@contextmanager
def task(title: str, total: int | None = None) -> Iterator[Task]:
    """While the block runs, say now and then how far it is: "rtwin: running R, 3 of 8 (12 s)"."""
    state, finished, started = Task(title, total), threading.Event(), time.monotonic()

    def report() -> None:
        pause = FIRST_SECONDS
        while not finished.wait(pause):
            share = f", {state.done:,} of {state.total:,}" if state.total else ""
            # Not through `say`: pytest's capture belongs to the main thread.
            print(f"rtwin: {state.title}{share} ({time.monotonic() - started:.0f} s)", file=sys.stderr)
            pause = min(2 * pause, LONGEST_PAUSE)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield state
    finally:
        finished.set()
