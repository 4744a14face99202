"""Gathers the cases of every process into one `Run`, then reports it and sets the exit code."""

import gc
from collections.abc import Generator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pytest

from rtwin.errors import RtwinError
from rtwin.pytest_plugin.activity import unpack
from rtwin.pytest_plugin.listener import Listener

if TYPE_CHECKING:
    from rtwin.report.cases import Case
    from rtwin.report.provenance import Provenance, RunKind
    from rtwin.report.run import Run

# The command that the user typed and what it runs, when it was not pytest.
COMMAND: "pytest.StashKey[tuple[str, RunKind]]" = pytest.StashKey()
RUN = pytest.StashKey["Run"]()
_STOPPED = (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR)


class Reporter:
    def __init__(self, config: pytest.Config, listener: Listener) -> None:
        self._config = config
        self._listener = listener
        self._processes = [listener.process]
        self._packed: dict[str, str] = {}
        self._failures: dict[str, str] = {}
        self._finished: set[str] = set()

        self._closing_lines: list[str] = []
        self._provenance: Provenance | None = None
        folder = config.getoption("rtwin_report")
        idle = any(config.getoption(name, False) for name in ("collectonly", "showfixtures", "setuponly"))
        self._folder = config.invocation_params.dir / folder if folder and not idle else None

    def pytest_sessionstart(self) -> None:
        if self._folder:
            from rtwin.report import folder, provenance
            from rtwin.results import confidential

            typed = provenance.as_typed(["pytest", *map(str, self._config.invocation_params.args)])
            command, kind = self._config.stash.get(COMMAND, (typed, "tests"))
            self._provenance = provenance.gather(self._listener.settings.root, command, kind)
            try:
                folder.write_unfinished(self._provenance, self._folder)
            except RtwinError as error:
                raise pytest.UsageError(confidential.error(error)) from None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if packed := getattr(report, "rtwin_case", None):
            self._packed[report.nodeid] = packed
        if report.failed:
            self._failures[report.nodeid] = report.longreprtext
        elif report.when == "setup":  # a plugin may be running a failed test again
            self._failures.pop(report.nodeid, None)
        if report.when == "teardown" or report.failed:
            self._finished.add(report.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._failures[report.nodeid] = report.longreprtext

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if packed := getattr(node, "workeroutput", {}).get("rtwin"):
            self._processes.append(unpack(packed))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        yield
        # A large run's report makes many objects and no cycle, and would set off full collections.
        collecting = gc.isenabled()
        gc.disable()
        try:
            self._finish(session)
        finally:
            if collecting:
                gc.enable()

    def _finish(self, session: pytest.Session) -> None:
        used = {name for process in self._processes for name in process.recordings}
        if not (self._packed or used or self._folder or self._config.getoption("rtwin_remove_unused")):
            return
        from rtwin.report.run import Run

        run = Run(self._cases(), self._listener.settings.mode, self._listener.settings.confidential)
        run = self._with_selection(self._with_ending(session, run))
        run = self._config.stash[RUN] = self._with_unused(session, run, used)
        if self._folder and self._provenance:
            from rtwin.report import folder

            session.exitstatus = run.exit_code
            try:
                self._closing_lines.append(f"Report: {folder.write(run, self._provenance, self._folder)}")
            except RtwinError as error:
                self._closing_lines.append(f"No report was written: {error}")
                session.exitstatus = 2

    def _with_unused(self, session: pytest.Session, run: "Run", used: set[str]) -> "Run":
        from rtwin.pytest_plugin import unused

        clean = not (session.exitstatus or run.problems or any(one.partial for one in self._processes))
        root = self._listener.settings.root
        files = {root / name for process in self._processes for name in process.files}
        tests_folder = root / "comparisons" if self._config.getoption("rtwin_catalogue") else root
        left, self._closing_lines = unused.list_or_remove(
            self._config, self._listener.settings, used, clean, files, tests_folder
        )
        return replace(run, unused_recordings=left)

    def _cases(self) -> "tuple[Case, ...]":
        from rtwin.report.cases import FAULTS, Case
        from rtwin.results import confidential

        cases = {case.id: case for process in self._processes for case in process.uncollected}
        cases |= {nodeid: unpack(packed) for nodeid, packed in self._packed.items()}
        # A failure that the listener did not see, such as the crash of a worker, still counts.
        for nodeid, text in self._failures.items():
            case = cases.get(nodeid, Case(nodeid))
            is_known = case.verdict in FAULTS or case.ending in ("error", "failed")
            if not is_known and (self._folder or nodeid in cases):
                message = confidential.data(text)
                cases[nodeid] = replace(
                    case, ending="error", message=message, summary=message.partition("\n")[0]
                )
        return tuple(cases.values())

    def _with_selection(self, run: "Run") -> "Run":
        """A merge needs these to tell that a shard is missing."""
        collected = dict.fromkeys(test for process in self._processes for test in process.tests)
        return replace(
            run,
            deselected=tuple(test for test in collected if test not in self._finished),
            passed_over=tuple(sorted(self._finished - {case.id for case in run.cases})),
        )

    def _with_ending(self, session: pytest.Session, run: "Run") -> "Run":
        status, left = int(session.exitstatus), session.testscollected - len(self._finished)
        if 0 < (self._config.getoption("maxfail") or 0) <= session.testsfailed and run.exit_code:
            return replace(run, left_out=max(left, 0))
        if left > 0:
            problem = f"The run was cut short: {left:,} of {session.testscollected:,} tests did not finish."
        elif status in _STOPPED or (status == pytest.ExitCode.TESTS_FAILED and not run.exit_code):
            problem = f"pytest ended with exit code {status}; its own output has the cause."
        else:
            return run
        return replace(run, problems=(problem,))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        yield
        if not (run := self._config.stash.get(RUN, None)):
            return
        from rtwin.report import terminal

        lines = [*(terminal.summary(run) if self._folder else terminal.notices(run)), *self._closing_lines]
        if lines:
            terminalreporter.section("rtwin")
            for line in lines:
                terminalreporter.write_line(line)
