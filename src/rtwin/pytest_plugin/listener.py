"""Collects each test's R calls, checks, figures and files, and attaches them to its pytest report.

R calls and checks arrive as entries of `results.journal`. Under pytest-xdist, each worker has a listener.
"""

import sys
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from itertools import groupby
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from rtwin import progress, settings
from rtwin.pytest_plugin.activity import Activity, Attempt, ProcessFacts, pack
from rtwin.results import journal
from rtwin.results.child_processes import Relay
from rtwin.results.journal import Check, Entry, RCall

if TYPE_CHECKING:
    from rtwin.pytest_plugin.figures import Figures
    from rtwin.pytest_plugin.opened import OpenedFiles

# How many checks of one test function (over its parameters, or in a loop) keep their values for the report.
# Later ones that pass keep only their counts and largest difference: their values add little, and formatting
# them would take longer than comparing them.
MOST_WITH_CELLS = 100


class Listener:
    """Owns all that the plugin changes in this process, and puts it back when the run ends."""

    def __init__(self, config: pytest.Config, in_force: settings.Settings) -> None:
        self.settings = in_force
        self.process = ProcessFacts()
        self._config = config
        self._closing = ExitStack()
        config.add_cleanup(self._closing.close)
        # `activate` returns the previous settings, which the callback restores.
        self._closing.callback(settings.activate, settings.activate(in_force))
        self._closing.callback(setattr, progress, "uncaptured", progress.uncaptured)
        progress.uncaptured = self._uncaptured
        self._relay = Relay()  # receives the checks made in a test's child processes
        self._closing.callback(self._relay.close)
        self._entries = self._closing.enter_context(journal.listening(self._on_entry))
        self._figures: Figures | None = None  # only when a report is wanted
        self._opened: OpenedFiles | None = None
        # What was done while importing a test file, or setting up a fixture that several tests share.
        self._shared: dict[Path | pytest.FixtureDef[Any], Activity] = {}
        self._positions: dict[pytest.Item, int] = {}
        self._ranks: dict[pytest.Item, int] = {}  # position among the tests of the same function
        self._checks_so_far = 0  # of the running function; each earlier test of it counts as one
        self._attempt = Attempt()
        # The last test and, if it failed, its checks that differed. A rerun must not hide them by passing.
        self._last_failure: tuple[pytest.Item | None, tuple[Check, ...]] = (None, ())

    def activate(self, chosen: settings.Settings) -> None:
        if chosen != self.settings:
            self.settings = chosen
            settings.activate(chosen)

    def collect_for_report(self) -> None:
        """Keep what only a report needs: figures, Python code, and tests that broke before any check."""
        from rtwin.pytest_plugin.figures import Figures

        self._figures = Figures()
        self._closing.enter_context(self._figures.watching())
        self.watch_files()

    def watch_files(self) -> None:
        from rtwin.pytest_plugin.opened import OpenedFiles

        self._opened = self._opened or self._closing.enter_context(OpenedFiles(self.settings.root))

    def _uncaptured(self) -> AbstractContextManager[object]:
        capture = self._config.pluginmanager.get_plugin("capturemanager")
        return capture.global_and_fixture_disabled() if capture else nullcontext()

    def _on_entry(self, entry: Entry) -> Entry:
        __tracebackhide__ = True
        if isinstance(entry, Check) and self._figures:
            from rtwin.report.evidence import kept

            self._checks_so_far += 1
            is_routine = self._checks_so_far > MOST_WITH_CELLS and entry.passed and not self._attempt.examples
            # Take the values now, since the test may go on to change them.
            return kept(entry, with_cells=not is_routine)
        if isinstance(entry, RCall):
            if entry.recording:
                self.process.recordings.add(entry.recording)
            if self._attempt.examples:
                self._attempt.examples.skip_if_replayed(entry)
        return entry

    @contextmanager
    def _sharing(self, source: Path | pytest.FixtureDef[Any]) -> Iterator[None]:
        """Keep what the block does, to show it with every test that uses `source`."""
        start, done = len(self._entries), Activity()
        try:
            with (
                self._figures.apart(done.figures) if self._figures else nullcontext(),
                self._opened.apart(done.files) if self._opened else nullcontext(),
            ):
                yield
        finally:
            done.entries = self._entries[start:]
            self._shared.pop(source, None)
            if done.entries or done.figures or done.files:
                self._shared[source] = done

    def _activity(self, item: pytest.Item) -> Activity:
        """The test's own activity, after that of its module and its shared fixtures."""
        in_test = Activity()
        in_test.entries = [*self._attempt.earlier, *self._entries, *self._attempt.relayed]
        sources = (item.path, *self._attempt.fixtures)
        return Activity(*(self._shared[source] for source in sources if source in self._shared), in_test)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        with self._sharing(collector.path) if isinstance(collector, pytest.File) else nullcontext():
            report = yield
        if self._figures:
            self.process.tests += [one.nodeid for one in report.result if isinstance(one, pytest.Item)]
        if self._figures and not report.passed:
            from rtwin.pytest_plugin.cases import uncollected

            activity = self._shared.get(collector.path, Activity())
            self.process.uncollected.append(uncollected(collector, report, activity))
        if isinstance(collector, pytest.File):
            self.process.files.add(collector.nodeid)
        self.process.partial |= not report.passed
        return report

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.process.partial |= bool(items)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._positions = {item: position for position, item in enumerate(session.items)}
        if self._figures:
            for _, items in groupby(session.items, lambda item: item.nodeid.partition("[")[0]):
                self._ranks |= {item: rank for rank, item in enumerate(items)}

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, object, object]:
        __tracebackhide__ = True
        if fixturedef.scope == "function":
            return (yield)
        with self._sharing(fixturedef):
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        self._entries.clear()
        self._relay.receive_here()
        self._checks_so_far = self._ranks.get(item, 0)
        self._attempt = Attempt(self._last_failure[1] if self._last_failure[0] is item else ())
        self._attempt.figures_before = _open_figures()
        yield
        if item.get_closest_marker("rtwin"):
            from rtwin.pytest_plugin.descriptions import validate

            validate(item)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        # A hint may read the journal, and must see a fixture's R calls in every test that uses it.
        if self._shared:
            earlier = set(map(id, self._attempt.earlier))
            self._entries[:] = [entry for entry in self._activity(item).entries if id(entry) not in earlier]
        test, hypothesis = getattr(item, "obj", None), sys.modules.get("hypothesis")
        if not (hypothesis and hypothesis.is_hypothesis_test(test) is True):
            return (yield)
        from rtwin.pytest_plugin.generated import Examples

        self._attempt.examples = Examples(self._entries, self._figures)
        with self._attempt.examples.running(test):
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report, attempt = (yield), self._attempt
        if call.when == "call":
            attempt.relayed += self._relay.take()
        has_entries = self._entries or self._shared or attempt.relayed or attempt.earlier
        if report.passed and not (has_entries or self._figures):
            return report
        error = call.excinfo.value if call.excinfo else None
        if has_entries or self._figures:
            from rtwin.pytest_plugin.amending import amend

            # A failed check that the test caught fails the test only when a report is being written.
            counted = self._entries if self._figures else ()
            error = amend(report, error, attempt, counted, bool(self._config.option.rtwin_catalogue))
        attempt.phases.append((report, error))
        # A test that stopped early may have left a recording unused; one on generated inputs has none.
        self.process.partial |= not report.passed and not attempt.examples
        if call.when == "teardown":
            self._finish(item, report)
        else:
            # pytest has no public list of the fixtures in use that includes those of getfixturevalue.
            attempt.fixtures = list(getattr(getattr(item, "_request", None), "_fixture_defs", {}).values())
        return report

    def _finish(self, item: pytest.Item, report: pytest.TestReport) -> None:
        """Attach the test's activity to its teardown report, if it has any to show, and reset."""
        attempt, activity = self._attempt, self._activity(item)
        checks = (entry for entry in activity.entries if isinstance(entry, Check))
        differed = tuple(check for check in checks if check.comparison is not None and not check.passed)
        self._last_failure = (item, differed if attempt.has_failed else ())
        is_reported = bool(activity.entries)
        if self._opened:
            activity.files |= self._opened.take()
        if self._figures:
            activity.figures += self._figures.take()
            is_reported |= bool(item.get_closest_marker("rtwin")) or not all(
                r.passed for r, _ in attempt.phases
            )
        elif activity.entries:
            # Drawn for a report that is not being written. Left open, they would pile up.
            for number in _open_figures() - attempt.figures_before:
                sys.modules["matplotlib.pyplot"].close(number)
        if is_reported:
            from rtwin.pytest_plugin.cases import finished

            opened = self._opened if self._figures else None
            case = finished(item, self._positions.get(item, 0), attempt, activity, opened)
            report.rtwin_case = pack(case)  # type: ignore[attr-defined]
        self._entries.clear()
        self._attempt = Attempt()

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["rtwin"] = pack(self.process)


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if isinstance(pyplot, ModuleType) else set()
