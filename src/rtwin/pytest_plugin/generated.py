"""Folds the many examples of a Hypothesis test into one entry."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import hypothesis
import pytest
from hypothesis.errors import UnsatisfiedAssumption

from rtwin import settings
from rtwin.message import Message
from rtwin.pytest_plugin.figures import Figures
from rtwin.pytest_plugin.tracebacks import causes
from rtwin.report.cases import Case, Generated
from rtwin.results.journal import Check, Entry, RCall

NOT_REPLAYED = Message("generated inputs need a live R, and this run replays recordings")


class Examples:
    """Keeps one example: the last that failed, which is the smallest, or else the worst that passed."""

    def __init__(self, entries: list[Entry], figures: Figures | None) -> None:
        """`entries` is the running test's list, to which the journal adds."""
        self._entries = entries
        self._figures = figures
        self._replaying = settings.current().mode == "replay"
        self._running = False
        self._passed = 0
        self._kept: list[Entry] = []
        self._kept_rank = (-1, 0.0)

    def skip_if_replayed(self, entry: Entry) -> None:
        __tracebackhide__ = True
        if self._running and self._replaying and isinstance(entry, RCall):
            pytest.skip(NOT_REPLAYED)

    @contextmanager
    def running(self, test: Any) -> Iterator[None]:
        # No later run would ask for the same inputs, so nothing is recorded.
        mode = "replay" if self._replaying else "live"
        before = settings.activate(replace(settings.current(), mode=mode))
        self._running = True
        with pytest.MonkeyPatch.context() as patch:
            handle = getattr(test, "hypothesis", None)  # a state machine's test has none
            if handle and not inspect.iscoroutinefunction(handle.inner_test):
                patch.setattr(handle, "inner_test", self._counting(handle.inner_test))
            if _uses_rtwin(test):
                _adapt_settings(test, patch)
            try:
                yield
            finally:
                self._running = False
                settings.activate(before)
                self._entries += self._kept

    def _counting(self, inner_test: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(inner_test)
        def one_example(*args: Any, **named: Any) -> Any:
            __tracebackhide__ = True
            if self._figures:
                self._figures.discard()
            start = len(self._entries)
            try:
                result = inner_test(*args, **named)
            except UnsatisfiedAssumption:
                raise
            except (Exception, pytest.fail.Exception, pytest.skip.Exception):
                self._keep_if_worst(self._entries[start:], raised=True)
                raise
            else:
                self._keep_if_worst(self._entries[start:], raised=False)
            finally:
                del self._entries[start:]
            return result

        return one_example

    def _keep_if_worst(self, entries: list[Entry], raised: bool) -> None:
        checks = [entry for entry in entries if isinstance(entry, Check)]
        if raised or not all(check.passed for check in checks):
            rank = (3 if raised else 2, 0.0)
        elif checks:
            self._passed += 1
            measured = [c.comparison.digits for c in checks if c.comparison is not None and c.reason is None]
            rank = (1, -min((digits for digits in measured if digits is not None), default=0.0))
        else:
            rank = (0, 0.0)
        if rank >= self._kept_rank:
            self._kept, self._kept_rank = entries, rank

    def fold_into(self, case: Case, errors: Sequence[BaseException]) -> Case:
        if case.ending == "skipped" and case.message == NOT_REPLAYED:
            # The call that found no recording is not the test's fault.
            return replace(case, calls=(), generated=Generated(0))
        # Hypothesis attaches the smallest input to the exception, as a call of the test.
        notes = [
            note for error in errors for cause in causes(error) for note in getattr(cause, "__notes__", ())
        ]
        code = [_as_code(note) for note in notes if note.startswith(("Failing ", "Falsifying ", "Draw "))]
        return replace(case, generated=Generated(self._passed, "\n".join(code) or None))


def _uses_rtwin(test: Any) -> bool:
    names = vars(sys.modules[test.__module__]).values() if test.__module__ in sys.modules else ()
    modules = (
        value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "") for value in names
    )
    return any(str(module).partition(".")[0] == "rtwin" for module in modules)


def _adapt_settings(test: Any, patch: pytest.MonkeyPatch) -> None:
    """Change the defaults that assume a quick example.

    Starting R passes the deadline, which would fail a right port. The explain phase calls R hundreds
    of times more, to point at lines of rtwin's own source.
    """
    # There is no public way; Hypothesis's own pytest plugin changes a test's settings by this name.
    name, function = "_hypothesis_internal_use_settings", getattr(test, "__func__", test)
    if (chosen := getattr(function, name, None)) is None:
        return
    default = hypothesis.settings.get_profile("default")
    phases = [phase for phase in chosen.phases if phase is not hypothesis.Phase.explain]
    adapted = hypothesis.settings(
        chosen,
        deadline=None if chosen.deadline == default.deadline else chosen.deadline,
        phases=phases if chosen.phases == default.phases else chosen.phases,
        suppress_health_check={*chosen.suppress_health_check, hypothesis.HealthCheck.too_slow},
    )
    patch.setattr(function, name, adapted)


def _as_code(note: str) -> str:
    label, _, value = note.partition(": ")
    return f"# {label}\n{value}" if label.startswith("Draw ") else value
