"""What the listener gathers of each test, and of the process that ran them."""

from binascii import a2b_base64, b2a_base64
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from rtwin.results.journal import Check, Entry

if TYPE_CHECKING:
    from rtwin.pytest_plugin.generated import Examples
    from rtwin.report.cases import Case

Phase = tuple[pytest.TestReport | pytest.CollectReport, BaseException | None]

# These are plain classes, since making a dataclass would cost every pytest run a millisecond.


class Activity:
    """What a test, a shared fixture or an import did."""

    def __init__(self, *parts: "Activity") -> None:
        entries = {id(entry): entry for part in parts for entry in part.entries}
        self.entries: list[Entry] = list(entries.values())
        self.figures: list[bytes] = [figure for part in parts for figure in part.figures]
        self.files: set[Path] = {file for part in parts for file in part.files}  # run or read by Python


class Attempt:
    """One attempt at a test, from its setup to its teardown. A plugin may give a failed test another."""

    def __init__(self, earlier: tuple[Check, ...] = ()) -> None:
        self.earlier = earlier  # the checks that differed in its earlier attempts
        self.relayed: list[Check] = []  # from its child processes
        self.phases: list[Phase] = []
        self.fixtures: list[pytest.FixtureDef[Any]] = []
        self.examples: Examples | None = None
        self.figures_before: set[int] = set()

    @property
    def has_failed(self) -> bool:
        return any(report.failed for report, _ in self.phases)


class ProcessFacts:
    """What one pytest process found that belongs to no single test."""

    def __init__(self) -> None:
        self.recordings: set[str] = set()
        self.files: set[str] = set()  # collected, from the root
        self.tests: list[str] = []  # collected, whether or not they were then selected
        self.uncollected: list[Case] = []
        self.partial = False  # some test was left out, so its recordings may seem unused


def pack(value: object) -> str:
    """As text, which pytest-xdist can carry from this run's own workers. It is never stored."""
    import pickle

    return b2a_base64(pickle.dumps(value)).decode()


def unpack(text: str) -> Any:
    import pickle

    return pickle.loads(a2b_base64(text))
