"""For `rtwin report`: a line for each test as it ends, in place of pytest's dots."""

from collections.abc import Generator
from typing import Any

import pytest

from rtwin import settings
from rtwin.pytest_plugin.activity import unpack
from rtwin.report.cases import FAULTS
from rtwin.report.kinds import KINDS


class Progress:
    def __init__(self) -> None:
        self._done = 0

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        session.config.get_terminal_writer().line(f"Collecting tests ({settings.current().mode} mode)")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, Any]:
        category, _, word = yield
        return category, "", word

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._done += report.when == "teardown"
        if not (packed := getattr(report, "rtwin_case", None)):
            return
        case, total = unpack(packed), self._session.testscollected
        _, bracket, parameters = case.name.partition("[")
        name = f"{case.description.title} {bracket}{parameters}" if case.description.title else case.id
        colour = "red" if case.verdict in FAULTS else "green" if case.verdict == "agrees" else "yellow"
        label = case.verdict if case.verdict in ("known", "expected") else KINDS[case.kind].label.lower()
        terminal = self._session.config.get_terminal_writer()
        terminal.write(f"{self._done:>{len(str(total))}}/{total}  ")
        terminal.write(f"{label:<10} ", **{colour: True})
        terminal.line(name.rstrip())
        terminal.flush()
